//! Tool calls that come in pieces, twice, or from a model that declined.

use contract_core::{Api, Completion, State};
use contract_tests::gateway::{APIS, Reading, ending, read_random_stream, sse};
use serde_json::{Value, json};

/// Each call as `name arguments`, or the state of a reply that is not complete.
fn calls_of(completion: &Completion) -> String {
    if completion.state() != State::Complete {
        return completion.state().to_string();
    }
    let each: Vec<_> = completion
        .calls()
        .iter()
        .map(|call| format!("{} {}", call.name(), call.arguments()))
        .collect();
    each.join("; ").replace('"', "'")
}

fn read(events: &[Value]) -> String {
    calls_of(&Completion::read(sse(events)))
}

/// Reads a Chat stream whose pieces are written `index|id|name|arguments`, with ` + ` between them and `'` for `"`.
fn chat(pieces: &str) -> String {
    let chunk = |piece: &str| {
        let piece = piece.replace('\'', "\"");
        let [index, id, name, arguments] = piece.split('|').collect::<Vec<_>>()[..] else {
            panic!("{piece}")
        };
        let call = json!({ "index": index.parse::<u8>().ok(), "id": id, "function": { "name": name, "arguments": arguments } });
        json!({ "choices": [{ "delta": { "tool_calls": [call] } }] })
    };
    read(
        &pieces
            .split(" + ")
            .map(chunk)
            .chain(ending(Api::Chat, 0))
            .collect::<Vec<_>>(),
    )
}

#[track_caller]
fn assert_chat(cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .filter(|(pieces, calls)| chat(pieces) != *calls)
        .map(|case| (case, chat(case.0)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn pieces_with_one_reading_are_joined() {
    let one = "book {'n':1}";
    let two = "book {'n':1}; book {'n':2}";
    assert_chat(&[
        (
            "0||cancel_all| + 0||book|{'n':1}",
            "cancel_all ; book {'n':1}",
        ),
        (
            "0||cancel_all|{} + 0||book| + 0|||{'n':1}",
            "cancel_all {}; book {'n':1}",
        ),
        (
            "0|a|cancel_all| + 1|b|book| + 1|||{'n':1}",
            "cancel_all ; book {'n':1}",
        ),
        ("0||book|{'n':1} + 0||book|{'n':2}", two),
        ("0|a|book|{'n':1} + 1|a|book|{'n':2}", two),
        ("0|a|book| + 1|a|book| + 0|||{'n':1} + 1|||{'n':2}", two),
        ("0|a|book|{'n' + 0|b|book|{'n' + 0|a||:1} + 0|b||:2}", two),
        (
            "0|a|book| + 0|||{'n':1} + 1|b|book| + 0|||{'n' + 0|||:2}",
            two,
        ),
        ("0|a||{'n' + 1|b||{'n' + 0||book|:1} + 1||book|:2}", two),
        ("0|a|book|{'n':1} + 0|b||{'n' + 0||book|:2}", two),
        (
            "0|a|book|{'n':1} + 1|b|book|{'n':1}",
            "book {'n':1}; book {'n':1}",
        ),
        ("0|a|book| + 0|b|book|{'n' + 0|c|book|:1}", one),
        ("0|a|book| + 1|b||{'n' + 2|c||:1}", one),
        ("0||book| + 1||book|{'n' + 2||book|:1}", one),
        ("0|a|book| + 1|a|book|{'n':1}", one),
        ("0|a|bo| + 0||ok| + 0|||{'n':1}", one),
        ("0|a|bo| + 0|a|book|{'n':1}", one),
        ("0|a|book|{} + 0|a|book|{'n':1}", one),
        ("0|a|book|null + 0|||{'n':1}", one),
        ("0|a|book|{'n':1} + 0|||{}", one),
        ("0|a|book|{'n':1} + 0|||{ 'n': 1 }", one),
        ("0|a|book|{'n':1} + 0||book|{'n' + 0|||:1}", one),
        ("0|a|book|{'n':1} + 1|||", one),
        ("0|a|book|{' + 0|||{'n': + 0|||{'n':1 + 0|||{'n':1}", one),
        ("0|a|book|{'n': + 0|||{'n':1} + 0|||}", "book {'n':{'n':1}}"),
        ("0|a|book|{'n': + 0|||{} + 0|||}", "book {'n':{}}"),
        ("0|a|book|{'n':'a + 0|||  + 0|||b'}", "book {'n':'a b'}"),
        // The model's own slip is for the parse layer, which gives feedback.
        ("0|a|book|{'n':1} + 0|||}", "book {'n':1}}"),
    ]);
}

#[test]
fn pieces_with_no_reading_or_several_are_rejected() {
    let unclear = [
        "0|||{'n':1}",
        "0|a|book|{'n':1} + 1|||{'n':2}",
        "0|a|book|{'n':1} + 0|a|book|{'n':2}",
        "0|a|book|{'n':1} + 1|b||",
        "0||book|{'n':1} + 0||book|{'n':1}",
        "0|a|book| + 0|b|book|{'n':1}",
        "0|a|cancel_all| + 0|a|book| + 0|a||{'n':1}",
        "0|a|cancel_all| + 0||book|{'n':1}",
        "0|a|cancel_all| + 1|||{'n':1} + 1|b|book|",
        "0|a|cancel_all| + 1|b|book| + |||{'n':1}",
        "0|a|cancel_all| + 1|b|book|{'n':1} + |||{'n':1}",
        "0|a|book| + 1|b|book| + 1|a||{'n':1}",
        "|a|book|{'n' + |b|book|{'n' + |||:1} + |||:2}",
        "0|a|book|{'n' + 0|a|cancel_all|:1}",
    ];
    assert_chat(&unclear.map(|pieces| (pieces, "provider")));
    assert_chat(&[("0|a|book|{'n' + 1|b|book|{'n':2}", "truncation")]);
}

#[test]
fn random_streams_give_the_right_calls_or_a_rejection() {
    const STREAMS: usize = 600;
    for api in APIS {
        let mut rng = fastrand::Rng::with_seed(10);
        let right = (0..STREAMS)
            .filter(|_| read_random_stream(api, &mut rng) == Reading::Right)
            .count();
        assert!(
            right > STREAMS * 6 / 10,
            "{api}: only {right} of {STREAMS} were read"
        );
    }
}

#[test]
fn a_body_lists_each_call_once() {
    let call = json!({ "id": "a", "function": { "name": "book", "arguments": { "n": 1 } } });
    let tool_use = json!({ "type": "tool_use", "id": "a", "name": "book", "input": { "n": 1 } });
    let item = json!({ "type": "function_call", "call_id": "a", "name": "book", "arguments": "{\"n\":1}" });
    let part = json!({ "functionCall": { "id": "a", "name": "book", "args": { "n": 1 } } });
    let block = json!({ "toolUse": { "toolUseId": "a", "name": "book", "input": { "n": 1 } } });
    for body in [
        json!({ "choices": [{ "message": { "tool_calls": [call, call] }, "finish_reason": "tool_calls" }] }),
        json!({ "message": { "tool_calls": [call, call] }, "done": true, "done_reason": "stop" }),
        json!({ "type": "message", "content": [tool_use, tool_use], "stop_reason": "tool_use" }),
        json!({ "output": [item, item], "status": "completed" }),
        json!({ "candidates": [{ "content": { "parts": [part, part] }, "finishReason": "STOP" }] }),
        json!({ "output": { "message": { "content": [block, block] } }, "stopReason": "tool_use" }),
    ] {
        let completion = Completion::read(body.to_string());
        assert_eq!(calls_of(&completion), "book {'n':1}", "{body}");
        assert_eq!(
            json!(completion.turn()).to_string().matches("book").count(),
            1,
            "{body}"
        );
    }
}

#[test]
fn calls_in_further_choices_count_unless_those_are_alternatives() {
    let calls =
        json!({ "tool_calls": [{ "id": "a", "function": { "name": "book", "arguments": "{}" } }] });
    let body = |index: Value, reason| {
        let first = json!({ "message": { "content": "Booking." }, "finish_reason": reason });
        read(&[
            json!({ "choices": [first, { "index": index, "message": calls, "finish_reason": "tool_calls" }] }),
        ])
    };
    assert_eq!(body(Value::Null, "stop"), "book {}");
    assert_eq!(body(json!(1), "tool_calls"), "book {}");
    assert_eq!(body(json!(1), "stop"), "");
}

#[test]
fn a_call_of_another_form_is_kept_as_it_is_or_rejected() {
    let body = |call| {
        let choice = json!({ "message": { "tool_calls": [call] }, "finish_reason": "tool_calls" });
        Completion::read(json!({ "choices": [choice] }).to_string())
    };
    let custom =
        json!({ "id": "a", "type": "custom", "custom": { "name": "run", "input": "[1, " } });
    assert_eq!(calls_of(&body(custom.clone())), "run [1, ");
    assert_eq!(body(custom.clone()).turn()[0]["tool_calls"][0], custom);
    for call in [
        json!({ "id": "a", "type": "future", "future": { "name": "run" } }),
        json!({ "name": "book", "arguments": "{\"n\":1}" }),
        json!({ "id": "a", "function": { "name": "book", "parameters": { "n": 1 } } }),
        json!("book"),
    ] {
        assert_eq!(body(call.clone()).state(), State::Provider, "{call}");
    }
}

fn function_call(id: &str, arguments: &str) -> Value {
    json!({ "type": "function_call", "call_id": id, "name": "book", "arguments": arguments })
}

#[test]
fn the_final_list_of_a_response_may_not_drop_or_change_a_streamed_call() {
    let with = |output: Value| {
        Completion::read(sse(&[
            json!({ "type": "response.output_item.added", "output_index": 0, "item": function_call("a", "") }),
            json!({ "type": "response.function_call_arguments.delta", "output_index": 0, "delta": "{\"n\":1}" }),
            json!({ "type": "response.completed", "response": { "status": "completed", "output": output } }),
        ]))
    };
    for output in [
        json!([]),
        json!([{ "type": "reasoning" }]),
        json!([function_call("a", "")]),
        json!([function_call("a", "{}")]),
        json!([function_call("new", "{\"n\":1}")]),
    ] {
        let completion = with(output.clone());
        assert_eq!(calls_of(&completion), "book {'n':1}", "{output}");
        assert_eq!(completion.turn().last().unwrap()["arguments"], "{\"n\":1}");
    }
    assert_eq!(
        with(json!([function_call("a", "{\"n\":2}")])).state(),
        State::Provider
    );
    let other =
        json!({ "type": "function_call", "call_id": "b", "name": "quote", "arguments": "{}" });
    assert_eq!(with(json!([other])).state(), State::Provider);
}

#[test]
fn a_namespace_is_part_of_the_name_and_an_answered_call_is_not_run_again() {
    let body =
        |output| Completion::read(json!({ "status": "completed", "output": output }).to_string());
    let mut call = function_call("a", "{}");
    call["namespace"] = "crm".into();
    assert_eq!(calls_of(&body(json!([call]))), "crm.book {}");
    assert_eq!(body(json!([call])).turn(), [call.clone()]);
    let output = json!({ "type": "function_call_output", "call_id": "a", "output": "ok" });
    let message =
        json!({ "type": "message", "content": [{ "type": "output_text", "text": "Booked." }] });
    let answered = body(json!([call, output, message]));
    assert_eq!((answered.calls().len(), answered.turn().len()), (0, 3));
}

/// An Anthropic message as a body, and as a stream.
fn anthropic(content: &[Value], reason: &str) -> [Completion; 2] {
    let mut events = Vec::new();
    for (index, block) in content.iter().enumerate() {
        events
            .push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    events.push(json!({ "type": "message_delta", "delta": { "stop_reason": reason } }));
    let body = json!({ "type": "message", "content": content, "stop_reason": reason });
    [
        Completion::read(body.to_string()),
        Completion::read(sse(&events)),
    ]
}

#[test]
fn what_a_model_called_before_it_declined_is_neither_run_nor_sent_back() {
    let call = |id, n| json!({ "type": "tool_use", "id": id, "name": "book", "input": { "n": n } });
    let fallback = json!({ "type": "fallback" });
    let text = json!({ "type": "text", "text": "I would rather not" });
    for completion in anthropic(&[call("a", 1), fallback.clone(), text.clone()], "end_turn") {
        assert_eq!(calls_of(&completion), "");
    }
    let thinking = json!({ "type": "thinking", "thinking": "Hm", "signature": "s" });
    let search = json!({ "type": "server_tool_use", "id": "s", "name": "web_search", "input": {} });
    let content = [
        thinking,
        text.clone(),
        search,
        call("a", 1),
        fallback.clone(),
        call("b", 2),
    ];
    for completion in anthropic(&content, "tool_use") {
        assert_eq!(calls_of(&completion), "book {'n':2}");
        assert_eq!(
            completion.turn()[0]["content"],
            json!([text, fallback, call("b", 2)])
        );
    }
}

#[test]
fn what_a_model_wrote_before_it_declined_counts_only_as_the_start_of_the_next_models_json() {
    let text = |text| json!({ "type": "text", "text": text });
    for (before, after, expected) in [
        ("[1]", "I would rather not", Some("I would rather not")),
        ("[1]", "[2]", Some("[2]")),
        ("[1, ", "2]", Some("[1, 2]")),
        ("[see] [", "[2]]", None),
        ("1", "2", None),
    ] {
        for completion in anthropic(
            &[text(before), json!({ "type": "fallback" }), text(after)],
            "end_turn",
        ) {
            let answer = (completion.state() == State::Complete).then(|| completion.text());
            assert_eq!(answer, expected, "{before}");
        }
    }
}
