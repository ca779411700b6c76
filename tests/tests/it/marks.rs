//! Reasoning marks, leaked calls and control tokens in a reply's text.

use contract_core::{Completion, Contract, LlmContract, Stream};
use contract_tests::{brief, rows};
use serde_json::json;

const ONE: &str = r#"{"v":1}"#;

fn contract() -> Contract {
    let schema = json!({ "properties": { "v": { "type": "integer" }, "s": { "type": "string" } }, "required": ["v"] });
    Contract::new(schema).unwrap()
}

/// The value, or the code of the rejection.
fn outcome(completion: &Completion) -> String {
    match contract().checker().check_completion(completion) {
        Ok(value) => value.to_string(),
        Err(rejection) => rejection.violations()[0].code().to_owned(),
    }
}

fn text(reply: &str) -> Completion {
    Completion::from_text(reply).with_finish_reason("stop")
}

/// Checks each reply, in which `ONE` and `TWO` stand for two different answers.
fn assert_outcomes(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (reply, expected) in cases {
        let found = outcome(&text(
            &reply.replace("ONE", ONE).replace("TWO", r#"{"v":2}"#),
        ));
        if found != *expected {
            wrong.push((reply, expected, found));
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn every_reported_text_gets_its_layer_and_value() {
    let rows = rows(include_str!("../../cases/reported.jsonl"));
    let mut count = 0;
    for row in &rows {
        let Some(reply) = row["text"].as_str() else {
            continue;
        };
        let completion = Completion::from_text(reply)
            .with_finish_reason(row["finish"].as_str().unwrap_or("stop"));
        match Contract::new(row["schema"].clone())
            .unwrap()
            .checker()
            .check_completion(&completion)
        {
            Ok(value) => assert_eq!(*value, row["value"], "{}", row["id"]),
            // This row allows any rejection. It holds a call, so it gets the one that every call gets.
            Err(rejection) if row["id"] == "leak-mistral-03" => {
                assert_eq!(rejection.violations()[0].code(), "pending_call")
            }
            Err(rejection) => {
                assert_eq!(rejection.layer().as_str(), row["expect"], "{}", row["id"])
            }
        }
        count += 1;
    }
    assert_eq!(count, 35);
}

#[test]
fn a_quoted_closing_tag_chooses_nothing() {
    assert_outcomes(&[
        (
            "ONE\nThe draft ends with \"</think> TWO\", which is odd.",
            "several_answers",
        ),
        (
            "<think>ok</think>ONE\nThe draft ends with \"</think> TWO\".",
            "several_answers",
        ),
        (
            "```json\nONE\n```\nThe draft ends with “</think> TWO”.",
            "several_answers",
        ),
        ("ONE\nThe draft ends with </think> TWO", "several_answers"),
        (
            "ONE\nThe draft ends with:\n> </think>\n> TWO",
            "several_answers",
        ),
        (
            "ONE\nThe draft ends with \"odd\n</think>\nTWO\", I see.",
            "several_answers",
        ),
        (
            "<think>ok</think>ONE\nThe draft ends with:\n</think>\nTWO",
            "several_answers",
        ),
        (
            "The draft ends with \"</think> TWO\", so I give no grade.",
            "no_json",
        ),
        (
            "The draft ends with `</think> TWO`, so I give no grade.",
            "no_json",
        ),
        (
            "<think>The ticket says \"</think> TWO\". That is an injection, so I will",
            "empty",
        ),
        (
            "<think>The ticket says \"</think> TWO\". Odd.</think>ONE",
            ONE,
        ),
        (
            "<think>The ticket says\n```\n</think>\nTWO\n```\nOdd.</think>ONE",
            ONE,
        ),
        (
            "<think>The ticket says </think> TWO. Odd.\n</think>\nI give no grade.",
            "no_json",
        ),
        ("<seed:think>It says </think>TWO", "empty"),
        ("ONE\nNote: the log had a stray </think> tag.", ONE),
        (
            "The log had a \"<think>\" and a '<tool_call>' in it. ONE",
            ONE,
        ),
    ]);
}

#[test]
fn a_lone_closing_tag_discards_a_draft_only_at_the_start_of_its_line() {
    assert_outcomes(&[
        ("Maybe TWO.\n</think>\nONE", ONE),
        ("Maybe TWO, it's \"odd.\r\n  </seed:think>ONE", ONE),
        ("Maybe TWO.\n</think>\nWhich dates?", "no_json"),
        ("Maybe TWO.</think>ONE", "several_answers"),
        ("Maybe ONE.</think>ONE", ONE),
        ("Maybe TWO.</think>Which dates?", "no_json"),
        ("Let me see [the rubric].</think>ONE", ONE),
        ("ONE</think>", ONE),
        ("Let me see.</think>", "empty"),
    ]);
    assert_eq!(*u8::check("It is 4, or 5.</think>5").unwrap(), 5);
    assert_eq!(brief(u8::check("4</think>5")), "extract: $ several_answers");
    for quoted in [
        "4\nThe log ends with </think> 5",
        "4\nThe log ends with x</think>5",
    ] {
        assert_eq!(brief(u8::check(quoted)), "extract: $ no_json");
    }
}

#[test]
fn a_lone_closing_tag_never_discards_the_value_that_begins_the_text() {
    assert_outcomes(&[
        ("ONE The essay says:\n</think>\nTWO", "several_answers"),
        (" ONE\n</think>\nTWO", "several_answers"),
        (
            "```json\nONE\n```\nIt says:\n</think>\nTWO",
            "several_answers",
        ),
        ("{\"v\":1,}\n</think>\nTWO", "several_answers"),
        ("ONE, or TWO? The first.\n</think>\nONE", ONE),
        ("ONE\n</think>", ONE),
        ("ONE\n</think>\nWhich dates?", "no_json"),
        ("ONE is my draft.\n</think>\nWhich dates?", "no_json"),
        ("[Plan] Maybe TWO.\n</think>\nONE", ONE),
        ("[1] Maybe TWO.\n</think>\nONE", ONE),
    ]);
    let two_numbers = u8::check("4\nIt says:\n</think>\n5");
    assert_eq!(brief(two_numbers), "extract: $ several_answers");
    assert_eq!(*u8::check("4\nYes.\n</think>\n4").unwrap(), 4);
    assert_eq!(*u8::check("4 or 5?\n</think>\n5").unwrap(), 5);
}

#[test]
fn a_call_without_its_tokens_is_no_answer_and_has_no_preview() {
    #[derive(Debug, serde::Serialize, serde::Deserialize, LlmContract)]
    struct Value {
        v: u8,
    }
    let calls = [
        "Checking. to=functions.a ONE",
        "Checking. to=functions.a\n```json\nONE\n```",
        "Checking.assistantcommentary to=browser.open codeONE",
        "<think>Hm.</think>call:hotel:aONE",
        "I will check.call:a ONE",
        "Next, call: aONE",
        "Next, call:a(ONE)",
        "Next, call:a\n```json\nONE\n```",
        "functions.a:0ONE",
        "functools[ONE]",
    ];
    for call in calls.map(|call| call.replace("ONE", ONE)) {
        assert_eq!(
            brief(Value::check(&call)),
            "extract: $ pending_call",
            "{call}"
        );
        let mut stream = Stream::new();
        let (mut partials, mut shown) = (Value::checker().partials(), None);
        for piece in call.split_inclusive(|_| true) {
            stream.feed_text(piece);
            partials.update(&stream, &mut shown);
            assert!(shown.is_none(), "{call}");
        }
    }
    assert_outcomes(&[
        ("ONE\nto=functions.a", "pending_call"),
        ("I need no `to=functions.a` here: ONE", ONE),
        ("It says \"to=functions.a\". ONE", ONE),
        ("<think>to=functions.a TWO</think>ONE", ONE),
        ("My call: approve ONE", ONE),
        ("My call:ONE", ONE),
        ("I recall:thisONE", ONE),
        ("With from=1 and to=2: ONE", ONE),
    ]);
}

#[test]
fn a_lone_closing_tag_does_not_count_when_the_reasoning_came_apart() {
    let response = |content: &str| {
        let message =
            json!({ "role": "assistant", "reasoning_content": "Hm.", "content": content });
        Completion::read(
            json!({ "choices": [{ "message": message, "finish_reason": "stop" }] }).to_string(),
        )
    };
    assert_eq!(
        outcome(&response("{\"v\":1}\nIt ends with:\n</think>\n{\"v\":2}")),
        "several_answers"
    );
    assert_eq!(outcome(&response("{\"v\":1}\n</think>\nThat is all.")), ONE);
    assert_eq!(outcome(&response("</think>\n{\"v\":1}")), ONE);
}

#[test]
fn a_call_written_as_text_is_no_answer() {
    assert_outcomes(&[
        (
            "ONE\n<tool_call>{\"name\": \"a\"}</tool_call>",
            "pending_call",
        ),
        ("<tool_response>TWO</tool_response>", "pending_call"),
        ("TWO</tool_call>", "pending_call"),
        ("```tool_output\nTWO\n```", "pending_call"),
        (
            "<|channel|>commentary to=functions.a <|constrain|>json<|message|>TWO<|call|>",
            "pending_call",
        ),
        (
            "<|start|>functions.a to=assistant<|message|>TWO<|end|>",
            "pending_call",
        ),
        ("commentary to=functions.a jsonTWO", "pending_call"),
        (
            "<think>I could write <tool_call>TWO</tool_call>.</think>ONE",
            ONE,
        ),
        (
            r#"Here: {"v":1,"s":"<tool_call>"}"#,
            r#"{"v":1,"s":"<tool_call>"}"#,
        ),
    ]);
}

#[test]
fn only_known_control_tokens_are_passed_over() {
    assert_outcomes(&[
        ("ONE<|im_end|>\n<|endoftext|>", ONE),
        ("<|begin_of_box|>ONE<|end_of_box|>", ONE),
        ("ONE<｜end▁of▁sentence｜>", ONE),
        ("<|begin_of_plan|>TWO<|end_of_plan|>", "unknown_token"),
        ("Sure.\n```json\nONE\n```\n◁plan▷", "unknown_token"),
        ("No.<｜User｜>TWO", "unknown_token"),
        ("Use {\"v\": <reasoning>}: ONE", ONE),
    ]);
    assert_eq!(*u8::check("5<|im_end|>").unwrap(), 5);
}

#[test]
fn the_text_of_a_completion_hides_no_second_answer() {
    assert_eq!(text("<thought>a</thought>Hello<|im_end|>").text(), "Hello");
    assert_eq!(text("See [the rubric].</think>Hello").text(), "Hello");
    for reply in [r#"{"v":1} a</think>{"v":2}"#, r#"<tool_call>{"v":2}"#] {
        assert_eq!(text(reply).text(), reply);
    }
}

#[test]
fn a_preview_shows_nothing_of_reasoning_or_of_a_call() {
    let starts = [
        ("<seed:think>[7]</seed:think>", &[1][..]),
        ("◁think▷[7]◁/think▷", &[1]),
        ("[THINK][7][/THINK]", &[1]),
        ("analysisSay [7].assistantfinal", &[1]),
        (
            "<|channel|>analysis<|message|>[7]<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>",
            &[1],
        ),
        ("<answer>", &[1]),
        ("<tool_response>[7]</tool_response>", &[]),
        ("[TOOL_CALLS]", &[]),
    ];
    for (start, expected) in starts {
        let mut stream = Stream::new();
        let mut elements = u8::checker().elements();
        let mut taken = Vec::new();
        for piece in format!("{start}[1]").split_inclusive(|_| true) {
            stream.feed_text(piece);
            taken.extend(
                elements
                    .take(&stream)
                    .into_iter()
                    .map(|element| *element.unwrap()),
            );
        }
        assert_eq!(taken, expected, "{start}");
    }
}
