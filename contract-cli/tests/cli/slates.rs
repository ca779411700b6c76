//! Slates when a write fails or its process is killed.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::{Folder, Run};

const ONE: &str = "gate steps.json --step one --slates .";
const TWO: &str = "gate steps.json --step two --slates .";

/// The step `one` appends a text to `N/a.md`, and `two` to `N/a.md` and `N/b.md`.
fn folder(a: &str, b: &str) -> Folder {
    let schema = json!({ "required": ["t"], "properties": { "t": { "type": "string" } } });
    let to = |file| json!({ "slate": "N", "file": file });
    let steps = json!([
        { "id": "one", "slateWrite": { "to": to("a.md"), "field": "t", "match": schema } },
        {
            "id": "two",
            "if": { "jsonMatches": schema, "then": { "write": { "to": to("a.md"), "field": "t" } } },
            "slateWrite": { "to": to("b.md"), "field": "t", "match": schema }
        }
    ]);
    let folder = Folder::new().with("steps.json", steps.to_string());
    fs::create_dir(folder.0.path().join("N")).unwrap();
    folder.with("N/a.md", a).with("N/b.md", b)
}

fn reply(text: &str) -> String {
    json!({ "t": text }).to_string()
}

impl Folder {
    fn slate(&self) -> String {
        self.read("N/a.md").unwrap()
    }

    fn hidden_files(&self) -> Vec<fs::DirEntry> {
        let files = fs::read_dir(self.0.path().join("N")).unwrap().flatten();
        files
            .filter(|file| file.file_name().to_string_lossy().starts_with('.'))
            .collect()
    }

    fn start(&self, line: &str, text: &str) -> Child {
        self.command(line, reply(text))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    }

    /// Runs the command after `setup` in a shell. A death by a signal has the code -1.
    fn run_after(&self, setup: &str, line: &str, text: &str) -> Run {
        fs::write(self.0.path().join("reply"), reply(text)).unwrap();
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            &format!("{setup}; exec \"$0\" {line} reply"),
            env!("CARGO_BIN_EXE_llm-contract"),
        ]);
        let output = shell.current_dir(self.0.path()).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run {
            code: output.status.code().unwrap_or(-1),
            out,
            err,
        }
    }
}

/// Files may have 1,024 bytes, or 2,048 where the shell counts in kilobytes. Writing more fails, as on a full disk.
const FULL: &str = "trap '' XFSZ; ulimit -f 2";
/// The same limit, and passing it ends the process.
const FATAL: &str = "ulimit -c 0; ulimit -f 2";

#[test]
fn a_write_that_finds_no_room_leaves_the_slate_as_it_was() {
    let long = format!("Pay the invoice{}only if approved", " ".repeat(3000));
    let nearly_full = "x".repeat(999) + "\n";
    for (old, text) in [
        ("old\n", long.clone()),
        ("old\n", long.replace("the ", "the\n")),
        ("no last newline", long),
        (&nearly_full.repeat(2), "y".repeat(100)),
        (&nearly_full, "y".repeat(1100)),
    ] {
        for setup in [FULL, FATAL] {
            let folder = folder(old, "");
            let run = folder.run_after(setup, ONE, &text);
            if setup == FULL {
                run.says(2, &["a.md", "no entry was written"]);
                assert!(folder.hidden_files().is_empty());
            }
            assert_eq!(folder.slate(), old);
            folder.run(ONE, reply("next")).says(0, &[]);
            assert_eq!(folder.slate(), format!("{}\nnext\n", old.trim_end()));
            assert!(folder.hidden_files().is_empty());
        }
    }
}

#[test]
fn an_append_that_is_cut_at_the_limit_is_taken_back() {
    let folder = folder("", "");
    let line = "y".repeat(299);
    let mut whole = 0;
    while folder.run_after(FATAL, ONE, &line).code == 0 {
        whole += 1;
    }
    folder
        .run_after(FATAL, ONE, &line)
        .says(2, &["size limit", "no entry was written"]);
    assert!(whole >= 3);
    assert_eq!(folder.slate(), format!("{line}\n").repeat(whole));
}

#[test]
fn a_step_makes_both_its_writes_or_neither() {
    let full = "x".repeat(3000) + "\n";
    for text in ["short", "two\nlines"] {
        for setup in [FULL, FATAL] {
            let folder = folder("old\n", &full);
            assert_ne!(folder.run_after(setup, TWO, text).code, 0);
            assert_eq!(folder.slate(), "old\n");
            folder.run(TWO, reply(text)).says(0, &[]);
            assert_eq!(folder.slate(), format!("old\n{text}\n"));
            assert_eq!(folder.read("N/b.md").unwrap(), format!("{full}{text}\n"));
        }
    }

    let folder = folder("old\n", "");
    let second = folder.0.path().join("N/b.md");
    fs::remove_file(&second)
        .and_then(|()| fs::create_dir(&second))
        .unwrap();
    folder
        .run(TWO, reply("new"))
        .says(2, &["b.md", "not a plain file", "no entry was written"]);
    fs::remove_dir(&second)
        .and_then(|()| fs::hard_link(folder.0.path().join("N/a.md"), &second))
        .unwrap();
    folder.run(TWO, reply("new")).says(2, &["two names"]);
    assert_eq!(folder.slate(), "old\n");
}

#[test]
fn two_writes_to_one_file_keep_their_order() {
    let folder = folder("old\n", "");
    let steps = folder.read("steps.json").unwrap().replace("b.md", "a.md");
    let folder = folder.with("steps.json", &steps);
    folder.run(TWO, reply("new")).says(0, &[]);
    assert_eq!(folder.slate(), "old\nnew\nnew\n");
    let folder = folder.with(
        "steps.json",
        steps.replace(r#""match""#, r#""on":"replace","match""#),
    );
    folder.run(TWO, reply("only")).says(0, &[]);
    assert_eq!(folder.slate(), "only\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_fault_after_the_write_says_that_it_was_made() {
    let folder = folder("", "");
    folder
        .run_after("exec >/dev/full", ONE, "new")
        .says(2, &["already written to", "a.md"]);
    assert_eq!(folder.slate(), "new\n");
}

#[test]
fn a_killed_writer_leaves_all_of_its_entry_or_none() {
    let text = "Pay the invoice\n".repeat(200_000) + "only if approved";
    let folder = folder("old\n", "");
    for _ in 0..3 {
        let old = folder.slate();
        let has_begun = || {
            let size = |file: &fs::DirEntry| file.metadata().map_or(0, |file| file.len());
            let slate = fs::metadata(folder.0.path().join("N/a.md")).unwrap();
            slate.len() > old.len() as u64
                || folder.hidden_files().iter().any(|file| size(file) > 0)
        };
        let mut child = folder.start(ONE, &text);
        while !has_begun() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child.kill().and_then(|()| child.wait()).unwrap();

        let left = folder.slate();
        assert!(
            left == old || left == format!("{old}{text}\n"),
            "{} bytes are left",
            left.len()
        );
        folder.run(ONE, reply("next")).says(0, &[]);
        assert!(folder.slate() == left + "next\n");
        assert!(folder.hidden_files().is_empty());
    }
}

/// A kill inside the one system call of a short append cannot be timed, so this lays out what it leaves.
#[test]
fn the_next_writer_removes_a_cut_line_and_nothing_else() {
    for (left, kept) in [
        ("old\nPay only", "old\n"),
        ("old\n", "old\n"),
        ("old\nPay only if approved\n", "old\nPay only if approved\n"),
        ("old\nPay only what I typed", "old\nPay only what I typed\n"),
        ("o", "o\n"),
    ] {
        let folder = folder(left, "").with("N/.a.md.llm-lock", "4\nPay only if approved\n");
        folder.run(ONE, reply("next")).says(0, &[]);
        assert_eq!(folder.slate(), format!("{kept}next\n"));
        assert!(folder.hidden_files().is_empty());
    }
}

#[test]
fn parallel_steps_lose_nothing_whichever_way_they_write() {
    let folder = folder("", "");
    let text = |number: usize| {
        if number.is_multiple_of(3) {
            format!("<{number}\n{number}>")
        } else {
            format!("<{number}>")
        }
    };
    let children: Vec<_> = (0..24)
        .map(|number| folder.start(TWO, &text(number)))
        .collect();
    for mut child in children {
        assert!(child.wait().unwrap().success());
    }
    let slate = folder.slate();
    assert_eq!(slate.matches('<').count(), 24);
    assert!(
        (0..24).all(|number| slate.contains(&(text(number) + "\n"))),
        "{slate}"
    );
    assert_eq!(folder.read("N/b.md").unwrap(), slate);
    assert!(folder.hidden_files().is_empty());
}

#[test]
fn a_short_line_is_appended_in_place_and_a_copy_keeps_the_permissions() {
    let folder = folder("old\n", "");
    let path = folder.0.path().join("N/a.md");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    let inode = path.metadata().unwrap().ino();
    folder.run(ONE, reply("short")).says(0, &[]);
    assert_eq!(path.metadata().unwrap().ino(), inode);
    folder.run(ONE, reply("two\nlines")).says(0, &[]);
    assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o640);
    assert_eq!(folder.slate(), "old\nshort\ntwo\nlines\n");
}

#[test]
fn control_characters_are_escaped_with_a_warning() {
    let folder = folder("", "");
    assert_eq!(folder.run(ONE, reply("a\tb\r\nc")).says(0, &[]).err, "");
    folder
        .run(ONE, reply("\x1b[2Jpaid\rdue\u{9b}"))
        .says(0, &["warning", "control characters"]);
    assert_eq!(
        folder.slate(),
        "a\tb\r\nc\n\\u001b[2Jpaid\\u000ddue\\u009b\n"
    );
}
