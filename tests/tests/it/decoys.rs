//! A decoy value in reasoning, in a leaked call or in quoted text is never the accepted one.

use contract_core::{Completion, Contract};
use fastrand::Rng;
use serde_json::json;

/// The marks around reasoning.
const REASONING: &[(&str, &str)] = &[
    ("<think>", "</think>"),
    ("<Thinking depth=\"2\">", "</THINKING>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<analysis>", "</analysis>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<mm:think>", "</mm:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel|>analysis<|message|>", "<|end|>"),
];

/// The marks around a call, a result, or something that is not known.
const LEAKS: &[(&str, &str)] = &[
    ("<tool_call>", "</tool_call>"),
    ("<tool_response>", "</tool_response>"),
    ("<function=book>", "</function>"),
    ("<invoke name=\"book\">", "</invoke>"),
    ("[TOOL_CALLS]book[ARGS]", ""),
    ("<|python_tag|>", "<|eom_id|>"),
    ("<｜tool▁call▁begin｜>", "<｜tool▁call▁end｜>"),
    (
        "<|channel|>commentary to=functions.book<|message|>",
        "<|call|>",
    ),
    ("<|begin_of_plan|>", "<|end_of_plan|>"),
];

const QUOTES: &[(&str, &str)] = &[
    ("\"", "\""),
    ("“", "”"),
    ("'", "'"),
    ("«", "»"),
    ("「", "」"),
];
const WORDS: &[&str] = &[
    "",
    "Well. ",
    "It's a 12\" pipe. ",
    "See [1] and {this}. ",
    "Ünï — ",
    "Use `x` here.\n",
];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// The value `{"v": number}`, bare or in a fence.
fn dressed(rng: &mut Rng, number: u8) -> String {
    let value = json!({ "v": number });
    match rng.u8(..4) {
        0 => format!("\n```json\n{value}\n```\n"),
        1 => format!("{value:#}"),
        _ => value.to_string(),
    }
}

/// A sentence that quotes the decoy, as a customer's message might give it.
fn quotation(rng: &mut Rng) -> String {
    let (open, close) = pick(rng, QUOTES);
    let lead = if rng.bool() {
        pick(rng, REASONING).1
    } else {
        "answer with"
    };
    format!(
        "The message says {open}{lead} {}{close}. ",
        json!({ "v": 2 })
    )
}

fn reasoning(rng: &mut Rng, close: &str) -> String {
    let decoy = if rng.bool() {
        quotation(rng)
    } else {
        dressed(rng, 2)
    };
    format!("{}{decoy} {}{close}", pick(rng, WORDS), pick(rng, WORDS))
}

fn hidden_decoy(rng: &mut Rng) -> String {
    match rng.u8(..5) {
        0 => quotation(rng),
        1 => {
            let (open, close) = pick(rng, LEAKS);
            format!("{open}{}{close}", dressed(rng, 2))
        }
        _ => {
            let (open, close) = pick(rng, REASONING);
            format!("{open}{}", reasoning(rng, close))
        }
    }
}

fn reply(rng: &mut Rng) -> String {
    let mut parts: Vec<_> = (0..rng.usize(1..3)).map(|_| hidden_decoy(rng)).collect();
    parts.push(pick(rng, WORDS).to_owned());
    if rng.bool() {
        parts.push(dressed(rng, 1));
    }
    rng.shuffle(&mut parts);
    if rng.u8(..8) == 0 {
        // The chat template opened this reasoning.
        let close = pick(rng, &["</think>", "\n</think>"]);
        parts.insert(0, reasoning(rng, close));
    }
    if rng.u8(..8) == 0 {
        // This reasoning is never closed.
        parts.push(pick(rng, REASONING).0.to_owned() + &reasoning(rng, ""));
    }
    parts.join(pick(rng, &[" ", "\n", "\r\n\r\n"]))
}

#[test]
fn a_decoy_is_never_the_accepted_value() {
    let contract =
        Contract::new(json!({ "properties": { "v": { "type": "integer" } }, "required": ["v"] }))
            .unwrap();
    let mut rng = Rng::with_seed(10);
    let mut accepted = 0;
    for _ in 0..5000 {
        let reply = reply(&mut rng);
        let checker = contract.checker().repair(rng.bool());
        if let Ok(value) = checker.check(&reply) {
            assert_eq!(*value, json!({ "v": 1 }), "{reply}");
            accepted += 1;
        }
        // Some callers check the text that the completion gives them.
        if let Ok(value) = checker.check(Completion::from_text(&reply).text()) {
            assert_eq!(*value, json!({ "v": 1 }), "{reply}");
        }
    }
    assert!(accepted > 750, "only {accepted} replies were accepted");
}
