//! A schema or a case file that does not do what was meant is not passed over in silence.

use contract_tests::server::{Answer, Server};
use serde_json::json;

use crate::{Folder, GOOD};

#[test]
fn a_schema_that_checks_nothing_is_refused() {
    for (schema, hint) in [
        (
            "required: [q]\nproperties:\n  q: {type:integer, maximum:5}",
            "space after the colon",
        ),
        (
            "{“type”: “object”, “required”: [“q”]}",
            "straight quotation marks",
        ),
        ("Type: object\nRequired: [q]", "did you mean `type`?"),
        ("{\"q\": 3}", "pass any JSON"),
        ("openapi: 3.1.0\npaths: {}", "OpenAPI"),
    ] {
        let reply = r#"{"q":"many"}"#;
        let body =
            json!({ "choices": [{ "message": { "content": reply }, "finish_reason": "stop" }] });
        let url = Server::start([Answer::ok(body.to_string())]).url;
        let folder = Folder::new().with("lax.yaml", schema);
        for run in [
            folder.run("check --schema lax.yaml", reply),
            folder.run("eval - --schema lax.yaml", json!({ "text": reply }).to_string()),
            folder.run(
                &format!(
                    "ask --schema lax.yaml --provider openai --model m --base-url {url} --mode prompt Q"
                ),
                "",
            ),
        ] {
            run.says(2, &["error: lax.yaml:", hint]);
        }
        folder
            .run("check --schema lax.yaml --plain", reply)
            .says(0, &[reply]);
    }
    assert_eq!(Folder::new().run("check --schema order.yaml", GOOD).err, "");
}

#[test]
fn the_schemas_of_rows_are_warned_of_without_a_flood() {
    let warnings = |key_of_row: fn(usize) -> String| {
        let row =
            |index| json!({ "schema": { "type": "integer", key_of_row(index): 5 }, "text": "9" });
        let rows: Vec<_> = (0..100).map(|index| row(index).to_string()).collect();
        let run = Folder::new().run("eval -", rows.join("\n"));
        run.says(0, &[":1: the row's schema, at #/unit", "checks nothing"])
            .err
            .lines()
            .count()
    };
    assert_eq!(warnings(|_| "unit".to_owned()), 1);
    assert_eq!(warnings(|index| format!("unit{index}")), 11);
}

#[test]
fn a_misspelt_key_in_a_row_is_warned_of_and_a_note_is_not() {
    let eval = |key: &str, value: &str| {
        let row = json!({ "text": GOOD, key: value });
        Folder::new().run("eval - --schema order.yaml", format!("{row}\n{row}"))
    };
    for (key, value, meant) in [
        ("expected", "schema", "`expect`"),
        ("Expect", "schema", "`expect`"),
        ("expcet", "schema", "`expect`"),
        ("expected_value", "x", "`value`"),
        ("finish_reason", "stop", "`finish`"),
    ] {
        assert_eq!(
            eval(key, value)
                .says(0, &[key, meant, "accepted 2 of 2"])
                .err
                .lines()
                .count(),
            1
        );
    }
    eval("finish_reason", "length")
        .says(0, &["taken for `finish`", "accepted 0 of 2", "truncation"]);
    eval("stopReason", "refusal").says(0, &["accepted 0 of 2"]);
    for note in [
        "why",
        "kind",
        "report",
        "repairs",
        "schema_hash",
        "reject_layer",
        "valid",
        "model",
    ] {
        assert_eq!(eval(note, "x").err, "", "{note}");
    }
}

#[test]
fn a_file_of_another_form_gets_one_message_with_the_cause() {
    let row = json!({ "text": GOOD });
    let rows = json!([row, row]);
    for (cases, cause) in [
        (format!("{rows:#}"), "a JSON array"),
        (format!("[{row},\n{row}]"), "a JSON array"),
        (rows.to_string(), "a JSON array"),
        (format!("{row:#}"), "several lines"),
        (format!("{row}\r{row}\r"), "CR alone"),
    ] {
        let run = Folder::new().run("eval - --schema order.yaml", cases);
        assert_eq!(run.says(2, &[]).err.matches(cause).count(), 1, "{run:#?}");
        assert!(!run.err.contains("not valid JSON"), "{run:#?}");
    }
    for (schema, cause) in [
        ("// An order\n{\"type\": \"object\"}", "a comment"),
        ("/* An order */ {\"type\": \"object\"}", "a comment"),
        ("```json\n{\"type\": \"object\"}\n```", "a Markdown fence"),
    ] {
        Folder::new()
            .with("a.json", schema)
            .run("check --schema a.json", "{}")
            .says(2, &["a.json:1", cause]);
    }
}
