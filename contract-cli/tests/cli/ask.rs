//! `ask`, against a server on loopback.

use contract_tests::server::{Answer, Server};
use serde_json::json;

use crate::{Folder, GOOD, Run};

fn ask(answers: impl IntoIterator<Item = Answer>, options: &str) -> Run {
    let url = Server::start(answers).url;
    Folder::new().run(
        &format!("ask --schema order.yaml --provider openai --model m --base-url {url} {options}"),
        "",
    )
}

pub(crate) fn says(text: &str) -> Answer {
    Answer::ok(
        json!({ "choices": [{ "message": { "content": text }, "finish_reason": "stop" }] })
            .to_string(),
    )
}

#[test]
fn it_asks_again_and_prints_the_value() {
    assert_eq!(
        ask([says("{}"), says(GOOD)], "Order")
            .says(0, &["2 times"])
            .out,
        format!("{GOOD}\n")
    );
    let verdict = ask([says("{}"), says(GOOD)], "--json --retries 0 Order")
        .says(1, &[])
        .json();
    assert_eq!(
        (&verdict["reject_layer"], &verdict["validation_attempts"]),
        (&json!("schema"), &json!(1))
    );
}

#[test]
fn a_wrong_key_is_named_and_not_shown() {
    let run = ask(
        [Answer::Reply(
            401,
            String::new(),
            br#"{"error": "bad key sk-0123456789"}"#.into(),
        )],
        "Order",
    );
    assert!(
        !run.says(1, &["rejected[provider]", "401"])
            .err
            .contains("0123456789")
    );
}
