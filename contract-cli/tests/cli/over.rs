//! `ask --over`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use contract_tests::server::{Answer, Server};
use serde_json::{Value, json};

use crate::Folder;

const STOP: &str = "$defs: {name: {type: string, x-quote: true}}
properties: {city: {$ref: '#/$defs/name'}}
required: [city]";

/// A model that lists the cities of a piece. It refuses one with Rome while it `is_down`.
fn model(is_down: Arc<AtomicBool>) -> Server {
    Server::answering(move |_, request| {
        let question = request["messages"].as_array().unwrap().last().unwrap();
        let lines = question["content"].as_str().unwrap().lines();
        let cities: Vec<_> = lines.filter_map(|line| line.strip_prefix("To ")).collect();
        if cities.contains(&"Rome") && is_down.load(Ordering::SeqCst) {
            return Answer::Reply(400, String::new(), b"no".to_vec());
        }
        let stops: Value = cities.iter().map(|city| json!({ "city": city })).collect();
        let message = json!({ "content": stops.to_string() });
        let choice = json!({ "message": message, "finish_reason": "stop" });
        Answer::ok(json!({ "choices": [choice] }).to_string())
    })
}

fn ask(server: &Server, flags: &str) -> String {
    let host = format!("--provider compatible --model m --base-url {}", server.url);
    format!("ask {host} --over trip.txt {flags} --json Stops?")
}

#[test]
fn a_second_run_asks_only_for_the_bytes_that_the_first_names() {
    let text = "To Oslo\nTo Bern\nTo Rome\nTo Oslo\n";
    let folder = Folder::new().with("stop.yaml", STOP).with("trip.txt", text);
    let is_down = Arc::new(AtomicBool::new(true));
    let server = model(is_down.clone());
    let line = ask(&server, "--schema stop.yaml --chunk-bytes 8 --jobs 2");

    let first = folder.run(&line, "");
    first.says(1, &["not read: 16..24", "run this again"]);
    assert_eq!(first.json()["unread"], json!([{ "start": 16, "end": 24 }]));
    assert_eq!(first.json()["value"], Value::Null);

    is_down.store(false, Ordering::SeqCst);
    let verdict = folder.run(&line, "").says(0, &["resuming"]).json();
    let stops = ["Oslo", "Bern", "Rome", "Oslo"].map(|city| json!({ "city": city }));
    assert_eq!(verdict["value"], json!(stops));
    let last = json!({ "path": "$[3].city", "start": 27, "end": 31 });
    assert_eq!(verdict["quotes"][3], last);
    assert_eq!(server.requests().len(), 5);

    // A run that has ended leaves nothing behind, and a mark before the text changes nothing.
    let folder = folder.with("trip.txt", format!("\u{feff}{text}"));
    assert_eq!(folder.run(&line, "").json()["quotes"], verdict["quotes"]);
    assert_eq!(server.requests().len(), 9);
}

#[test]
fn records_with_no_quote_and_an_empty_document_are_errors() {
    let server = model(Arc::default());
    let folder = Folder::new().with("stop.yaml", STOP).with("trip.txt", "\n");
    let run = |schema| folder.run(&ask(&server, schema), "");
    run("--schema order.yaml").says(2, &["no place", "x-quote"]);
    run("--schema stop.yaml").says(2, &["the document is empty"]);
    assert!(server.requests().is_empty());
}
