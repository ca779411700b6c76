//! `check` and `read`.

use serde_json::json;

use crate::{Folder, GOOD};

#[test]
fn an_accepted_value_keeps_its_digits() {
    let folder = Folder::new().with("any.json", "true");
    assert_eq!(
        folder
            .run("check --schema order.yaml", format!("Sure: {GOOD}"))
            .says(0, &[])
            .out,
        format!("{GOOD}\n")
    );
    assert_eq!(
        folder
            .run("check --schema any.json", "[12345678901234567.890]")
            .out,
        "[12345678901234567.890]\n"
    );
}

#[test]
fn a_rejection_names_the_layer_the_path_and_the_place() {
    let run = |reply: &str| Folder::new().run("check --schema order.yaml", reply);
    let wrong = run(&GOOD.replace("3,", r#""s3cret","#));
    wrong.says(
        1,
        &[
            "rejected[schema]",
            "$.quantity: expected an integer, found a string",
        ],
    );
    assert!(wrong.out.is_empty() && !wrong.err.contains("s3cret"));
    run("So:\n{\"sku\": 1,}").says(1, &["rejected[parse]", "line 2, column 11", "--repair"]);
}

#[test]
fn options_change_the_verdict() {
    let two = format!("{GOOD} {}", GOOD.replace("EUR", "USD"));
    let body =
        json!({ "choices": [{ "message": { "content": GOOD }, "finish_reason": "length" }] })
            .to_string();
    for (options, reply, layer) in [
        ("--json", &*two, json!("extract")),
        ("--json --pick FIRST", &two, json!(null)),
        (
            "--json --no-extract",
            &format!("So {GOOD}"),
            json!("extract"),
        ),
        ("--json --repair", &GOOD.replace('"', "'"), json!(null)),
        ("--json --finish length", GOOD, json!("truncation")),
        ("--json --envelope", &body, json!("truncation")),
        (
            "--json --plain",
            &GOOD.replace('{', r#"{"x":1,"#),
            json!(null),
        ),
        ("--json --max-bytes 9", GOOD, json!("parse")),
    ] {
        let run = Folder::new().run(&format!("check --schema order.yaml {options}"), reply);
        let verdict = run.says(i32::from(!layer.is_null()), &[]).json();
        let keys: Vec<_> = verdict.as_object().unwrap().keys().collect();
        assert_eq!(
            keys,
            [
                "ok",
                "value",
                "reject_layer",
                "repairs",
                "schema_hash",
                "violations"
            ]
        );
        assert_eq!(verdict["reject_layer"], layer, "{options}");
    }
}

#[test]
fn a_wrong_schema_or_file_is_exit_2() {
    let check = |schema: &str| {
        Folder::new()
            .with("s.yaml", schema)
            .run("check --schema s.yaml", GOOD)
    };
    check("type: object\nproperties:\n  a: { type: text }")
        .says(2, &["s.yaml:3", "#/properties/a/type"]);
    check("$ref: order.yaml").says(2, &["never opens a file"]);
    check("type: object\ntype: string").says(2, &["s.yaml:2"]);
    check("").says(2, &["s.yaml"]);
    Folder::new()
        .run("check --schema order.yaml gone.txt", "")
        .says(2, &["gone.txt"]);
}

#[test]
fn no_control_character_of_a_reply_reaches_the_terminal() {
    let message = json!({ "content": "\u{1b}[2J\u{9b}", "refusal": "\u{1b}]0;x\u{7}" });
    let body = json!({ "choices": [{ "message": message, "finish_reason": "stop" }] }).to_string();
    for line in [
        "read",
        "read --json",
        "check --schema order.yaml --envelope",
    ] {
        let run = Folder::new().run(line, &body);
        assert!(
            !(run.says(1, &["u001b"]).out.clone() + &run.err)
                .contains(['\u{1b}', '\u{9b}', '\u{7}'])
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn read_gives_each_recordings_state_and_calls() {
    let folder = Folder::new();
    for (row, bytes) in contract_tests::recordings() {
        let read = folder.run("read --json", bytes).json();
        assert_eq!(read["state"], row["state"], "{}", row["file"]);
        if row["state"] == "complete" {
            assert_eq!(
                read["calls"],
                row.get("calls").cloned().unwrap_or(json!([])),
                "{}",
                row["file"]
            );
        }
    }
}
