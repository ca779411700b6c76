//! `x-quote` and `--min-probability`, on saved replies.

use serde_json::json;

use crate::Folder;

const OSLO: &str = r#"{"city": "Oslo"}"#;

#[test]
fn check_looks_in_the_source_and_needs_one() {
    let folder = Folder::new().with("mail.txt", "\u{feff}To Oslo\r\n");
    let line = "check --schema trip.yaml --source mail.txt --json";
    assert_eq!(
        folder.run(line, OSLO).says(0, &[]).json()["quotes"],
        json!([{ "path": "$.city", "start": 3, "end": 7 }])
    );
    folder
        .run(line, r#"{"city": "Rome"}"#)
        .says(1, &["domain", "quote"]);
    folder
        .run("check --schema trip.yaml", OSLO)
        .says(2, &["--source"]);

    let step =
        json!({ "if": { "jsonMatches": { "properties": { "city": { "x-quote": true } } } } })
            .to_string();
    let folder = folder.with("step.json", step);
    folder
        .run("gate step.json --source mail.txt", OSLO)
        .says(0, &[]);
    folder.run("gate step.json", OSLO).says(2, &["--source"]);
}

#[test]
fn the_locale_settles_a_separator_and_must_be_known() {
    let schema = json!({ "type": "number", "x-quote": true }).to_string();
    let folder = Folder::new().with("load.json", schema);
    let folder = folder.with("note.txt", "1.250 kg, zwölf Kisten");
    let line = "check --schema load.json --source note.txt --json";
    folder.run(line, "1250").says(1, &["ambiguous_number"]);
    for reply in ["1250", "12"] {
        folder
            .run(&format!("{line} --locale de"), reply)
            .says(0, &[]);
    }
    folder
        .run(&format!("{line} --locale german"), "1250")
        .says(2, &["locale is unknown"]);

    let row = json!({ "input": "1.250 kg", "text": "1250", "expect": "accept" });
    folder
        .run("eval - --schema load.json --locale de", row.to_string())
        .says(0, &["1 of 1"]);
}

#[test]
fn eval_looks_in_the_input_of_each_row() {
    let rows = [
        json!({ "input": "To Oslo", "text": OSLO, "expect": "accept" }),
        json!({ "input": "To Rome", "text": OSLO, "expect": "domain" }),
    ];
    let folder = Folder::new();
    let line = "eval - --schema trip.yaml --rejects bad.jsonl";
    folder
        .run(line, format!("{}\n{}", rows[0], rows[1]))
        .says(0, &["as expected 2 of 2"]);
    folder.run("eval bad.jsonl", "").says(0, &["$.city  quote"]);
    folder
        .run(line, json!({ "text": OSLO }).to_string())
        .says(2, &["no `input`"]);
}

#[test]
fn a_minimum_rejects_an_unsure_reply_and_needs_probabilities() {
    let tokens = json!({ "content": [{ "token": crate::GOOD, "logprob": 0.5_f64.ln() }] });
    let choice = json!({ "message": { "content": crate::GOOD }, "finish_reason": "stop", "logprobs": tokens });
    let body = json!({ "choices": [choice] }).to_string();
    let run = |minimum: &str, body: &str| {
        Folder::new().run(
            &format!("check --schema order.yaml --envelope --json --min-probability {minimum}"),
            body,
        )
    };
    assert_eq!(run("0.4", &body).says(0, &[]).json()["probability"], 0.5);
    let verdict = run("0.6", &body).says(1, &[]).json();
    assert_eq!(
        (&verdict["violations"][0]["code"], &verdict["probability"]),
        (&json!("probability"), &json!(0.5))
    );
    run("0.4", &body.replace("logprobs", "other")).says(2, &["no log probabilities"]);
    run("90", &body).says(2, &["from 0 to 1"]);
}

/// The paths of this reply's values would take 300 MB if each were written out.
#[cfg(target_os = "linux")]
#[test]
fn quotes_and_probabilities_share_their_paths() {
    let opening = format!("{{\"{}\":", "k".repeat(60)).repeat(100);
    let reply = format!("{opening}{:?}{}", vec![1; 60_000], "}".repeat(100));
    let logprobs = json!({ "content": [{ "token": reply, "logprob": -0.5 }] });
    let message = json!({ "content": reply });
    let choice = json!({ "message": message, "finish_reason": "stop", "logprobs": logprobs });
    let folder = Folder::new()
        .with("all.json", r#"{"type": "object", "x-quote": true}"#)
        .with("source.txt", format!("1 {}", "k".repeat(60)))
        .with("body.json", json!({ "choices": [choice] }).to_string());
    let script = r#"ulimit -d 150000 && exec "$0" "$@""#;
    let output = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_llm-contract")])
        .args("check --schema all.json --source source.txt --envelope body.json".split(' '))
        .current_dir(folder.0.path())
        .output()
        .unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && messages.contains("0.60"),
        "{messages}"
    );
}
