//! Shows each task of a list as it streams in, and acts only on the finished list. The stream is
//! canned.

use contract_core::{Accepted, LlmContract, Stream};
use serde::Deserialize;
use serde_json::json;

#[derive(Debug, Deserialize, LlmContract)]
struct Plan {
    #[invariant(length = 1..=10)]
    tasks: Vec<Task>,
}

#[derive(Debug, Deserialize, LlmContract)]
struct Task {
    title: String,
    #[invariant(range = 1..=8)]
    hours: u8,
}

fn schedule(plan: &Accepted<Plan>) {
    println!("scheduled {} tasks", plan.tasks.len());
}

/// The body of a Chat Completions stream.
fn body() -> String {
    let reply = r#"{"tasks": [{"title": "Sand", "hours": 2}, {"title": "Prime", "hours": 1}, {"title": "Paint", "hours": 4}]}"#;
    let deltas = reply
        .split_inclusive(' ')
        .map(|piece| json!({ "delta": { "content": piece } }));
    let choices = deltas.chain([json!({ "delta": {}, "finish_reason": "stop" })]);
    choices
        .map(|choice| format!("data: {}\n\n", json!({ "choices": [choice] })))
        .collect::<String>()
        + "data: [DONE]\n\n"
}

fn main() -> Result<(), contract_core::Rejection> {
    let mut stream = Stream::new();
    let mut tasks = Task::checker().elements().in_field("tasks");
    for bytes in body().as_bytes().chunks(100) {
        stream.feed(bytes);
        for task in tasks.take(&stream) {
            let task = task?;
            println!("preview: {} ({} h)", task.title, task.hours);
            if let Some(so_far) = stream.preview() {
                println!("  so far: {}", *so_far);
            }
        }
    }
    schedule(&Plan::checker().check_completion(&stream.finish())?);
    Ok(())
}
