//! Input whose cost must grow no faster than its size.

use std::collections::{HashMap, HashSet};

use contract_core::{Completion, Contract, LlmContract, Stream};
use serde::Deserialize;
use serde_json::json;

use crate::replies::{Order, Region, region};

/// Makes its input at full size (10) or a tenth of it (1), and checks it.
pub struct Awkward {
    pub name: &'static str,
    pub input: fn(usize) -> String,
    /// Gives `accept`, or the layer.
    pub check: fn(&str) -> &'static str,
}

#[derive(Deserialize, LlmContract, PartialEq, Eq, Hash)]
struct Small {
    a: u32,
}

#[derive(Deserialize, LlmContract)]
#[serde(tag = "op")]
enum Tagged {
    Leaf { value: u8 },
    Not { of: Box<Tagged> },
    Neg { of: Box<Tagged> },
}

fn verdict<T: contract_core::Checkable>(text: &str) -> &'static str {
    T::checker()
        .repair(true)
        .check(text)
        .map_or_else(|rejection| rejection.layer().as_str(), |_| "accept")
}

/// What the user's own collection costs, since a hash table slows as it outgrows the processor's cache.
fn unchecked<T: contract_core::Checkable>(text: &str) -> &'static str {
    serde_json::from_str::<T>(text).map_or("parse", |_| "accept")
}

fn at_run_time(schema: serde_json::Value, text: &str) -> &'static str {
    Contract::new(schema)
        .unwrap()
        .check(text)
        .map_or_else(|rejection| rejection.layer().as_str(), |_| "accept")
}

/// A tenth of the size limit, `scale` times.
fn filled(piece: &str, scale: usize) -> String {
    piece.repeat((16 << 20) / 10 / piece.len() * scale)
}

fn joined(scale: usize, item: fn(usize) -> String) -> String {
    (100_000..100_000 + 10_000 * scale)
        .map(item)
        .collect::<Vec<_>>()
        .join(",")
}

fn objects(scale: usize) -> String {
    format!("[{}]", joined(scale, |n| format!("{{\"a\":{n}}}")))
}

fn strings(scale: usize) -> String {
    format!("[{}]", joined(scale, |n| format!("\"s{n}\"")))
}

fn keys(scale: usize) -> String {
    format!("{{{}}}", joined(scale, |n| format!("\"k{n}\":1")))
}

/// A list of 100 values, each 12 levels deep for each step of `scale`.
fn deep(scale: usize, leaf: &str) -> String {
    let value = format!(
        "{}{{\"op\":\"Leaf\",\"value\":{leaf}}}{}",
        r#"{"op":"Neg","of":"#.repeat(12 * scale),
        "}".repeat(12 * scale)
    );
    format!("[{}]", vec![value; 100].join(","))
}

/// A long list under 100 long keys, so that each value has a path of 6 kB.
fn under_long_keys(scale: usize) -> String {
    let key = format!("{{\"{}\":", "k".repeat(60));
    let list = vec!["1"; 100_000 * scale].join(",");
    format!("{}[{list}]{}", key.repeat(100), "}".repeat(100))
}

fn quoted(text: &str) -> &'static str {
    let contract = Contract::new(json!({ "type": "object", "x-quote": true })).unwrap();
    let source = format!("1 {}", "k".repeat(60));
    let accepted = contract.checker().source(source).check(text).unwrap();
    assert!(accepted.quotes().len() >= 100_000);
    "accept"
}

/// Checks a response in which one token is the whole text. The response counts towards the peak.
fn with_probabilities(text: &str) -> &'static str {
    let logprobs = json!({ "content": [{ "token": text, "logprob": -0.1 }] });
    let choice =
        json!({ "message": { "content": text }, "finish_reason": "stop", "logprobs": logprobs });
    let completion = Completion::read(json!({ "choices": [choice] }).to_string());
    let schema = json!({
        "type": ["object", "array"],
        "additionalProperties": { "$ref": "#" },
        "items": { "type": "integer" },
    });
    let checker = Contract::new(schema).unwrap().checker();
    assert!(
        checker
            .check_completion(&completion)
            .unwrap()
            .probability("$")
            .is_some()
    );
    "accept"
}

/// Feeds 4-byte deltas, and takes each finished element.
fn streamed(text: &str) -> &'static str {
    let (mut stream, mut orders, mut taken) = (
        Stream::new(),
        Order::checker().elements().in_field("orders"),
        0,
    );
    for delta in text.as_bytes().chunks(4) {
        stream.feed_text(str::from_utf8(delta).unwrap());
        taken += orders.take(&stream).into_iter().flatten().count();
    }
    let region = Region::checker().check_completion(&stream.finish().with_finish_reason("stop"));
    assert!(taken > 100 && region.is_ok());
    "accept"
}

/// Feeds 4-byte deltas, and grows the typed partial value after each.
fn grown(text: &str) -> &'static str {
    let (mut stream, mut partials) = (Stream::new(), Region::checker().partials());
    let mut shown = None;
    for delta in text.as_bytes().chunks(4) {
        stream.feed_text(str::from_utf8(delta).unwrap());
        partials.update(&stream, &mut shown);
    }
    let orders = shown.and_then(|region| region.orders);
    assert!(orders.is_some_and(|orders| orders.len() >= 290));
    "accept"
}

pub fn all() -> Vec<Awkward> {
    let case = |name, input, check| Awkward { name, input, check };
    vec![
        case(
            "stream, 4-byte deltas",
            |scale| region(290 * scale).to_string(),
            streamed,
        ),
        case(
            "partial values, 4-byte deltas",
            |scale| region(290 * scale).to_string(),
            grown,
        ),
        case("all `{`", |scale| filled("{", scale), verdict::<Order>),
        case("all `[`", |scale| filled("[", scale), verdict::<Order>),
        case(
            "all backticks",
            |scale| filled("`", scale),
            verdict::<Order>,
        ),
        case(
            "unclosed tags",
            |scale| filled("<think>", scale),
            verdict::<Order>,
        ),
        case(
            "unclosed fences",
            |scale| filled("```json\n{", scale),
            verdict::<Order>,
        ),
        case(
            "unclosed brackets in prose",
            |scale| filled("[a ", scale),
            verdict::<Order>,
        ),
        case(
            "objects in prose",
            |scale| joined(scale, |_| r#"{"a":1} and"#.into()),
            verdict::<Small>,
        ),
        case("small objects", objects, verdict::<Vec<Small>>),
        case("small objects, all wrong", objects, verdict::<Vec<Order>>),
        case("keys of a map", keys, verdict::<HashMap<String, u8>>),
        case(
            "the same, serde alone",
            keys,
            unchecked::<HashMap<String, u8>>,
        ),
        case("unknown keys", keys, verdict::<Order>),
        case("a quote for each value", under_long_keys, quoted),
        case(
            "a probability for each value",
            under_long_keys,
            with_probabilities,
        ),
        case("set of strings", strings, verdict::<HashSet<String>>),
        case(
            "the same, serde alone",
            strings,
            unchecked::<HashSet<String>>,
        ),
        case("set of objects", objects, verdict::<HashSet<Small>>),
        case("`uniqueItems` at run time", objects, |text| {
            at_run_time(json!({ "uniqueItems": true }), text)
        }),
        case(
            "deep recursive enum",
            |scale| deep(scale, "1"),
            verdict::<Vec<Tagged>>,
        ),
        case(
            "deep recursive enum, wrong leaf",
            |scale| deep(scale, "-1"),
            verdict::<Vec<Tagged>>,
        ),
    ]
}
