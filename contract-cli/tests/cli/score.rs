//! `score`.

use serde_json::json;

use crate::{Folder, TRIPS};

#[test]
fn it_counts_rows_fields_and_cutoffs() {
    let saved = format!("\u{feff}{}", TRIPS.replace('\n', "\r\n\r\n"));
    let folder = Folder::new().with("saved.jsonl", saved);
    let score = folder
        .run("score verdicts.jsonl --labels saved.jsonl --json", "")
        .says(0, &[])
        .json();
    assert_eq!(
        ["rows", "right", "accepted_wrong", "rejected"].map(|key| &score[key]),
        [4, 2, 1, 1]
    );
    assert_eq!(score["fields"]["$.city"]["accepted_wrong"], 1);
    // This is the Wilson interval of 2 in 4.
    assert!((score["intervals"]["right"][0].as_f64().unwrap() - 0.150_04).abs() < 1e-5);
    let cutoff = &score["cutoffs"][1];
    assert_eq!(
        ["min_probability", "kept", "right"].map(|key| &cutoff[key]),
        [&json!(0.81), &json!(2), &json!(2)]
    );
}

#[test]
fn rows_that_cannot_be_joined_are_never_passed_over_in_silence() {
    let run = |verdicts: &str| Folder::new().run("score - --labels trips.jsonl", verdicts);
    let rejected = "{\"id\": \"a\", \"ok\": false}\n";
    run(rejected).says(0, &["3 of 4 labelled rows have no verdict"]);
    run(&rejected.repeat(2)).says(2, &[":2", "earlier verdict"]);
    run(r#"{"id": "z", "ok": false}"#).says(2, &["no labelled row"]);
    run(TRIPS).says(2, &["no `ok`"]);
    run("").says(2, &["no rows"]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_figures_of_many_fields_are_printed_in_little_memory() {
    let value = serde_json::Value::from_iter((0..40_000).map(|index| (format!("k{index}"), 1)));
    let row = json!({ "ok": true, "value": value }).to_string();
    let folder = Folder::new().with("rows.jsonl", row);
    let script = "ulimit -d 100000 && exec \"$0\" score rows.jsonl --labels rows.jsonl --json";
    let output = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_llm-contract")])
        .current_dir(folder.0.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{:?}", output.status);
    assert!(
        String::from_utf8(output.stdout)
            .unwrap()
            .contains("$.k39999")
    );
}
