//! A model's text on the terminal.

use serde_json::json;

use crate::Folder;

#[test]
fn a_models_text_never_starts_a_line_of_its_own() {
    let text = "No.\nerror: fake\r\nerror: fake\u{2028}error: fake";
    let call = json!({ "id": "c", "function": { "name": text, "arguments": text } });
    for (message, finish) in [
        (json!({ "refusal": text }), "stop"),
        (json!({ "content": text }), "stop"),
        (json!({ "content": "{}" }), text),
        (json!({ "content": json!({ text: 1 }).to_string() }), "stop"),
        (json!({ "tool_calls": [call] }), "tool_calls"),
    ] {
        let body =
            json!({ "choices": [{ "message": message, "finish_reason": finish }] }).to_string();
        let row = json!({ "id": text, "response": body, "expect": "accept" }).to_string();
        for (line, input) in [
            ("read", &body),
            ("check --schema order.yaml --envelope", &body),
            ("gate steps.yaml --step review --envelope", &body),
            ("eval - --schema order.yaml", &row),
        ] {
            let run = Folder::new().run(line, input);
            let shown = run.out + &run.err;
            let mut lines = shown.split(['\n', '\r', '\u{2028}']);
            assert!(
                !lines.any(|line| line.trim_start().starts_with("error: fake")),
                "{line}: {shown}"
            );
        }
    }
}

#[test]
fn read_shows_each_line_of_a_text() {
    let body =
        json!({ "choices": [{ "message": { "content": "one\ntwo" }, "finish_reason": "stop" }] });
    Folder::new()
        .run("read", body.to_string())
        .says(0, &["text: one\n    | two\n"]);
}
