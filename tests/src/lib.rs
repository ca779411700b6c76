//! What the tests share: a gallery of types, generators, and the way to the public test data.

pub mod gallery;
pub mod gateway;
pub mod generate;
pub mod laws;
pub mod order;
pub mod server;

use std::path::PathBuf;

use contract_core::Api;
use serde_json::Value;

/// Every API that has a model to ask.
pub const APIS: [Api; 6] = [
    Api::Chat,
    Api::Responses,
    Api::Anthropic,
    Api::Gemini,
    Api::Bedrock,
    Api::Ollama,
];

/// A path in the folder of public test data, which stands beside the checkout. Tests that use it are ignored.
pub fn shared(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../shared", path]
        .iter()
        .collect()
}

/// The rows of a JSON Lines file.
pub fn rows(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).expect("a JSON row"))
        .collect()
}

/// Each row of the recordings' index, with the bytes of its recording.
pub fn recordings() -> Vec<(Value, Vec<u8>)> {
    let index = std::fs::read_to_string(shared("cases/envelopes/index.jsonl"))
        .expect("the recordings' index");
    rows(&index)
        .into_iter()
        .map(|row| {
            (
                row.clone(),
                recording(row["file"].as_str().expect("a file name")),
            )
        })
        .collect()
}

/// One recording.
pub fn recording(file: &str) -> Vec<u8> {
    std::fs::read(shared("cases/envelopes").join(file)).expect("a recording")
}

/// A verdict in brief: `accept`, or the layer and each violation's path and code.
pub fn brief<T>(verdict: Result<T, contract_core::Rejection>) -> String {
    let Err(rejection) = verdict else {
        return "accept".to_owned();
    };
    let each: Vec<_> = rejection
        .violations()
        .iter()
        .map(|v| format!("{} {}", v.path(), v.code()))
        .collect();
    format!("{}: {}", rejection.layer(), each.join(", "))
}

/// Runs the Rust examples of the README and the docs.
#[cfg(doctest)]
mod docs {
    #[doc = include_str!("../../README.md")]
    struct Readme;
    #[doc = include_str!("../../docs/guide.md")]
    struct Guide;
}
