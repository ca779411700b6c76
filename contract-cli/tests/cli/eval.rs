//! `eval`.

use contract_tests::{rows, shared};
use serde_json::json;

use crate::{Folder, GOOD, ORDERS};

#[test]
fn the_report_has_the_rate_the_layers_and_the_paths() {
    let report = [
        "accepted 2 of 4 (50.0%)",
        "as expected 4 of 4",
        "truncation  █",
        "$.quantity  type",
        "schema_hash",
    ];
    Folder::new()
        .run("eval orders.jsonl --schema order.yaml", "")
        .says(0, &report);
}

#[test]
fn a_mismatch_is_listed_and_exit_1() {
    let cases = ORDERS
        .replace(r#""expect": "schema""#, r#""expect": "accept""#)
        .replace(r#""quantity": 1"#, r#""quantity": 2"#);
    let listed = [
        ":2: \"prose\": the value differs at $.quantity",
        ":3: \"quoted\": expected accept",
    ];
    Folder::new()
        .run("eval - --schema order.yaml", cases)
        .says(1, &listed);
}

#[test]
fn rows_stay_in_order_round_a_broken_line() {
    let line = |id| {
        if id == 1500 {
            "{oops\n".to_owned()
        } else {
            format!("{}\n", json!({ "id": id, "text": GOOD }))
        }
    };
    let run = Folder::new().run(
        "eval - --schema order.yaml --json",
        (1..=3000).map(line).collect::<String>(),
    );
    let ids = rows(&run.says(2, &["input:1500: not valid JSON"]).out)
        .into_iter()
        .map(|row| row["id"].as_i64().unwrap());
    assert!(ids.eq((1..=3000).filter(|id| *id != 1500)));
}

#[test]
fn batch_output_is_read_and_rejects_can_be_read_again() {
    let body =
        json!({ "choices": [{ "message": { "content": GOOD }, "finish_reason": "length" }] });
    let batch = json!({ "id": "b1", "custom_id": "mine", "response": { "status_code": 200, "body": body }, "error": null });
    let folder = Folder::new();
    folder
        .run(
            "eval - --schema order.yaml --rejects bad.jsonl",
            format!("{ORDERS}{batch}"),
        )
        .says(0, &["2 of 5"]);
    let again = rows(&folder.run("eval bad.jsonl --json", "").out);
    let again: Vec<_> = again
        .iter()
        .map(|row| [&row["id"], &row["reject_layer"]])
        .collect();
    assert_eq!(
        json!(again),
        json!([
            ["quoted", "schema"],
            ["cut", "truncation"],
            ["mine", "truncation"]
        ])
    );
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(
            &folder.0.path().join("bad.jsonl").metadata().unwrap()
        ) & 0o777,
        0o600
    );
    folder
        .run("eval bad.jsonl --rejects bad.jsonl", "")
        .says(2, &["would overwrite"]);
    let piped = std::fs::File::open(folder.0.path().join("bad.jsonl")).unwrap();
    let output = folder
        .command("eval - --rejects bad.jsonl", "")
        .stdin(piped)
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("would overwrite"));
}

#[test]
#[ignore = "needs ../shared"]
fn the_public_suites_agree() {
    for (file, options, count) in [
        ("json-schema-suite", "--plain --no-extract", "1250 of 1250"),
        ("valid-json", "--plain --no-extract", "95 of 95"),
    ] {
        let cases = std::fs::read(shared(&format!("cases/{file}.jsonl"))).unwrap();
        Folder::new()
            .run(&format!("eval - {options}"), cases)
            .says(0, &[&format!("as expected {count}")]);
    }
    // One row expects the string "null" to pass where `null` may stand, which is debris by our rules.
    let replies = std::fs::read(shared("cases/replies.jsonl")).unwrap();
    let expected = [
        r#""coercion-10": expected accept"#,
        "as expected 149 of 150",
    ];
    Folder::new()
        .run("eval - --repair", replies)
        .says(1, &expected);
}

#[test]
fn an_envelope_in_a_row_keeps_the_rows_finish() {
    let body = json!({ "choices": [{ "message": { "content": GOOD }, "finish_reason": "stop" }] });
    for (finish, expect) in [
        ("length", "truncation"),
        ("content_filter", "refusal"),
        ("stop", "accept"),
    ] {
        let row = json!({ "text": body.to_string(), "finish": finish, "expect": expect });
        Folder::new()
            .run("eval - --schema order.yaml --envelope", row.to_string())
            .says(0, &["expected 1 of 1"]);
    }
}

#[test]
fn a_killed_run_leaves_no_rejects_behind() {
    use std::io::{Read, Write};
    use std::process::Stdio;

    let folder = Folder::new();
    let count_files = || folder.0.path().read_dir().unwrap().count();
    let before = count_files();
    let mut command = folder.command("eval - --schema order.yaml --rejects bad.jsonl --json", "");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    // The first verdicts show that a batch is judged. The input stays open, so the run cannot end.
    child
        .stdin
        .as_mut()
        .unwrap()
        .write_all("{\"text\":\"no\"}\n".repeat(1100).as_bytes())
        .unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(count_files(), before);
}
