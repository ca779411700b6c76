//! One checked type, through the real crates of other people, on loopback or a pipe.

mod with_async_openai;
mod with_axum;
mod with_genai;
mod with_rig;
mod with_rmcp;

#[path = "../../../tests/src/server.rs"]
#[allow(dead_code, reason = "these tests need only plain answers")]
mod server;

use contract_core::LlmContract;
use serde_json::{Value, json};

#[derive(Debug, serde::Deserialize, LlmContract)]
struct Refund {
    #[invariant(range = 1..=5000, retry)]
    cents: u32,
}

const GOOD: &str = r#"{"cents": 1999}"#;
const TOO_MUCH: &str = r#"{"cents": 199900}"#;

/// A response of Chat Completions.
fn answer(mut message: Value, finish_reason: &str) -> server::Answer {
    message["role"] = json!("assistant");
    let choice = json!({ "index": 0, "message": message, "finish_reason": finish_reason });
    let usage = json!({ "prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2 });
    let body = json!({ "id": "a", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": usage });
    server::Answer::Reply(
        200,
        "content-type: application/json\r\n".into(),
        body.to_string().into(),
    )
}

fn text(content: &str, finish_reason: &str) -> server::Answer {
    answer(json!({ "content": content }), finish_reason)
}

/// A server that gives a good reply, a bad one, and a good one that was cut.
fn three_replies() -> server::Server {
    server::Server::start([
        text(GOOD, "stop"),
        text(TOO_MUCH, "stop"),
        text(GOOD, "length"),
    ])
}

#[test]
fn each_line_of_the_readme_is_in_its_example() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../../");
    let read = |path: &str| std::fs::read_to_string(format!("{root}{path}")).unwrap();
    let readme = read("README.md");
    let (_, section) = readme.split_once("| You use |").unwrap();
    let rows: Vec<_> = section
        .lines()
        .skip(2)
        .take_while(|line| line.starts_with('|'))
        .collect();
    assert!(rows.len() >= 6);
    for row in rows {
        let (path, line) = (
            row.split(['(', ')', '#']).nth(1).unwrap(),
            row.split('`').nth(1).unwrap(),
        );
        assert!(read(path).contains(line), "{row}");
    }
}
