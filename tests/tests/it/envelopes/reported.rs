//! Responses and streams in the forms that public bug reports show.

use contract_core::{Completion, Contract, State, Stream};
use contract_tests::gateway::listed;
use contract_tests::rows;
use serde_json::{Value, json};

/// What the row says of its reply, and what the completion gives in the same form.
fn expected_and_found(row: &Value, completion: &Completion) -> (Value, Value) {
    if let Some(calls) = row.get("calls") {
        return (
            json!([State::Complete, calls]),
            json!([completion.state(), listed(completion)]),
        );
    }
    let Some(schema) = row.get("schema") else {
        return (row["expect"].clone(), json!(completion.state()));
    };
    let found = match Contract::new(schema.clone())
        .unwrap()
        .checker()
        .check_completion(completion)
    {
        Ok(value) => json!(["accept", value.to_value()]),
        Err(rejection) => json!([rejection.layer().as_str(), null]),
    };
    (json!([row["expect"], row["value"]]), found)
}

#[test]
fn every_reported_response_reads_as_its_row_says_in_any_split() {
    let mut rows = rows(include_str!("../../../cases/reported.jsonl"));
    rows.retain(|row| row.get("response").is_some());
    assert!(rows.len() >= 45);
    let mut wrong = Vec::new();
    for row in &rows {
        let body = row["response"]
            .as_str()
            .map_or_else(|| row["response"].to_string(), str::to_owned);
        let split = |size| {
            let mut stream = Stream::new();
            body.as_bytes()
                .chunks(size)
                .for_each(|piece| stream.feed(piece));
            stream.finish()
        };
        for completion in [Completion::read(&body), split(1), split(7), split(100)] {
            let (expected, found) = expected_and_found(row, &completion);
            if expected != found {
                wrong.push(format!("{}: expected {expected}, found {found}", row["id"]));
            }
        }
    }
    wrong.dedup();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
