//! `gate`.

use crate::{Folder, STEPS};

const KEEP: &str = "gate steps.yaml --step keep-answer --slates out";
const LIST: &str = "out/Notes/lists/all.md";

#[test]
fn a_gate_says_where_to_go() {
    let review = |options, reply| {
        Folder::new().run(&format!("gate steps.yaml --step review{options}"), reply)
    };
    assert_eq!(review("", r#"{"grade": 7}"#).says(0, &[]).out, "continue\n");
    assert_eq!(review("", "It is fine.").says(1, &[]).out, "jump rewrite\n");
    assert_eq!(
        review(" --json", r#"{"grade": 7, "x": 1}"#)
            .says(1, &[])
            .json()["next"],
        "jump rewrite"
    );
}

#[test]
fn only_what_matched_is_written() {
    let folder = Folder::new();
    folder.run(KEEP, "[1]").says(1, &["continue"]);
    folder
        .run(&format!("{KEEP} --finish length"), r#"["a"]"#)
        .says(1, &[]);
    assert!(!folder.0.path().join("out").exists());
    folder.run(KEEP, r#"Here: ["a", "b"]. Enjoy!"#).says(0, &[]);
    folder.run(KEEP, r#"["c"]"#).says(0, &[]);
    assert_eq!(folder.read(LIST).unwrap(), "[\"a\",\"b\"]\n[\"c\"]\n");
    folder.run(
        "gate steps.yaml --step keep-lesson --slates out",
        r#"{"lesson": "Say \"no\"", "certainty": 0.9}"#,
    );
    assert_eq!(
        folder.read("out/Notes/lessons/main.md").unwrap(),
        "Say \"no\"\n"
    );
}

#[test]
fn parallel_writes_never_mix() {
    for (on, entries) in [("append", 12), ("replace", 1)] {
        let folder = Folder::new().with("steps.yaml", STEPS.replace("append", on));
        let entry = |number: usize| format!("[\"{}\"]", format!("{number:02}").repeat(100_000));
        let start = |number| {
            folder
                .command(KEEP, entry(number))
                .stdout(std::process::Stdio::null())
                .spawn()
                .unwrap()
        };
        let children: Vec<_> = (0..12).map(start).collect();
        children
            .into_iter()
            .for_each(|mut child| assert!(child.wait().unwrap().success()));
        let slate = folder.read(LIST).unwrap();
        assert_eq!(slate.lines().count(), entries);
        assert_eq!(
            (0..12)
                .filter(|number| slate.lines().any(|line| line == entry(*number)))
                .count(),
            entries
        );
    }
}

#[test]
fn a_fault_anywhere_in_the_file_is_exit_2_with_its_line_and_no_write() {
    for (old, new, line) in [
        ("folder: lessons", "folder: ../..", 16),
        ("    field:", "    feild:", 17),
        ("stepId: rewrite", "stepId: rewrit", 7),
        ("type: integer", "type: int", 5),
        ("  slateWrite", "  slatewrite", 15),
    ] {
        let folder = Folder::new().with("steps.yaml", STEPS.replace(old, new));
        folder
            .run(KEEP, r#"["a"]"#)
            .says(2, &[&format!("steps.yaml:{line}:")]);
        assert_eq!(folder.read(LIST), None);
    }
    Folder::new()
        .run("gate steps.yaml --step nope", "")
        .says(2, &["review, keep-answer"]);
}

#[test]
#[cfg(unix)]
fn a_link_does_not_lead_out_of_the_slates() {
    let (folder, outside) = (Folder::new(), tempfile::tempdir().unwrap());
    std::fs::create_dir(folder.0.path().join("out")).unwrap();
    std::os::unix::fs::symlink(outside.path(), folder.0.path().join("out/Notes")).unwrap();
    folder.run(KEEP, r#"["a"]"#).says(2, &["link"]);
    assert_eq!(outside.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_lax_gate_is_warned_of_and_no_is_a_string() {
    let step =
        "if:\n  jsonMatches:\n    properties: { a: { minimum: 1 }, b: { enum: [no, on] } }\n";
    let folder = Folder::new().with("step.yaml", step);
    folder
        .run("gate step.yaml", r#"{"a": 1, "b": "no"}"#)
        .says(0, &["warning", "step.yaml:2", "required"]);
    for reply in ["{}", r#"{"a": "x"}"#] {
        folder.run("gate step.yaml", reply).says(1, &[]);
        folder.run("gate step.yaml --plain", reply).says(0, &[]);
    }
    folder
        .run("lint step.yaml", "")
        .says(1, &["warning", "required"]);
}
