//! Streams and their previews.

mod calls;

use contract_core::{Api, Completion, LlmContract, State, Stream};
use contract_tests::gallery::Line;
use contract_tests::gateway::sse;
use contract_tests::{brief, recordings};
use serde_json::{Value, json};

fn summary(completion: &Completion) -> String {
    let calls: Vec<_> = completion
        .calls()
        .iter()
        .map(|call| (call.id(), call.name(), call.arguments()))
        .collect();
    format!(
        "{:?}",
        (
            completion.state(),
            completion.text(),
            calls,
            completion.usage(),
            completion.turn()
        )
    )
}

#[test]
#[ignore = "needs ../shared"]
fn every_recorded_stream_reads_the_same_in_any_split_and_never_when_cut() {
    let streams: Vec<_> = recordings()
        .into_iter()
        .filter(|(row, _)| row["stream"] == true)
        .collect();
    assert!(streams.len() > 25);
    let mut rng = fastrand::Rng::with_seed(4);
    for (row, bytes) in streams {
        let whole = Completion::read(&bytes);
        for largest in [1, 7, 100, 5000] {
            let (mut stream, mut rest) = (Stream::new(), &bytes[..]);
            while !rest.is_empty() {
                let (piece, after) = rest.split_at(rng.usize(1..=largest).min(rest.len()));
                stream.feed(piece);
                rest = after;
            }
            assert_eq!(
                summary(&stream.finish()),
                summary(&whole),
                "{}",
                row["file"]
            );
        }
        // The first place where the recording says that it has finished, found without the reader.
        let text = String::from_utf8_lossy(&bytes);
        let marks = [
            "\"finish_reason\":\"",
            "\"finish_reason\": \"",
            "\"finishReason\"",
            "\"stop_reason\":\"",
            "\"done\":true",
            "\"response.completed\"",
        ];
        let finish = marks
            .iter()
            .filter_map(|mark| text.find(mark))
            .min()
            .unwrap_or(bytes.len());
        let mut stream = Stream::new();
        for (at, byte) in bytes[..finish].iter().enumerate() {
            assert_ne!(
                stream.clone().finish().state(),
                State::Complete,
                "{} cut at {at}",
                row["file"]
            );
            stream.feed(&[*byte]);
        }
    }
}

fn verdict(body: &str) -> String {
    brief(Vec::<u8>::checker().check_completion(&Completion::read(body)))
}

#[test]
fn a_stream_that_ends_early_is_truncation_though_its_json_parses() {
    let delta = |text| json!({ "choices": [{ "delta": { "content": text } }] });
    let stop = json!({ "choices": [{ "delta": {}, "finish_reason": "stop" }] });
    let good = sse(&[delta("[1"), delta("]"), stop.clone()]);
    for body in [
        good.clone(),
        good.replace('\n', "\r\n"),
        good.replace('\n', "\r"),
        format!("\u{feff}: hi\n\n{good}data: [DONE]"),
        good.trim().to_owned(),
        format!("{good}: bye"),
    ] {
        assert_eq!(verdict(&body), "accept", "{body:?}");
    }
    assert_eq!(
        verdict(&(sse(&[delta("[1]")]) + "data: [DONE]\n\n")),
        "truncation: $ unfinished"
    );
    assert_eq!(
        verdict(&format!("{good}data: {{\"err")),
        "truncation: $ unfinished"
    );
    assert_eq!(
        verdict(&sse(&[delta("[1]"), stop.clone(), delta(" no,")])),
        "truncation: $ unfinished"
    );
    assert_eq!(
        verdict(&format!(
            "{}data: {{lost\n\n{}",
            sse(&[delta("[1")]),
            sse(&[delta("]"), stop])
        )),
        "provider: $ not_an_envelope"
    );
}

#[test]
fn bedrock_events() {
    let mut stream = Stream::of(Api::Bedrock);
    let input = |piece| json!({ "contentBlockDelta": { "contentBlockIndex": 1, "delta": { "toolUse": { "input": piece } } } });
    let events = [
        json!({ "messageStart": { "role": "assistant" } }),
        json!({ "contentBlockDelta": { "contentBlockIndex": 0, "delta": { "reasoningContent": { "text": "hm" } } } }),
        json!({ "contentBlockStart": { "contentBlockIndex": 1, "start": { "toolUse": { "toolUseId": "t", "name": "add" } } } }),
        input("{\"a\":"),
        input("1}"),
    ];
    events
        .iter()
        .for_each(|event| stream.feed_event(&event.to_string()));
    assert_eq!(stream.clone().finish().state(), State::Truncation);
    let mut throttled = stream.clone();
    throttled.feed_event(r#"{"throttlingException": {"message": "Slow down"}}"#);
    assert_eq!(throttled.finish().state(), State::Provider);
    stream.feed_event(r#"{"messageStop": {"stopReason": "tool_use"}}"#);
    stream.feed_event(r#"{"metadata": {"usage": {"inputTokens": 3, "outputTokens": 4}}}"#);
    let completion = stream.finish();
    assert_eq!(
        (
            completion.state(),
            completion.calls()[0].arguments(),
            completion.usage().output_tokens
        ),
        (State::Complete, "{\"a\":1}", Some(4))
    );
    assert_eq!(
        completion.turn()[0]["content"],
        json!([
            { "reasoningContent": { "reasoningText": { "text": "hm" } } },
            { "toolUse": { "toolUseId": "t", "name": "add", "input": { "a": 1 } } },
        ])
    );
}

#[test]
fn text_deltas_need_a_finish_reason() {
    let mut stream = Stream::new();
    stream.feed_text("[1]");
    let check = |completion| brief(Vec::<u8>::checker().check_completion(&completion));
    assert_eq!(check(stream.clone().finish()), "truncation: $ unfinished");
    assert_eq!(check(stream.finish().with_finish_reason("stop")), "accept");
}

#[test]
fn the_preview_grows_and_is_always_json() {
    let reply = r#"<think>{"x": 1}</think>Here: {"a": "é\n\ud83d\ude00", "b": [10, true, {"c": null}]} Done"#;
    let (mut stream, mut seen) = (Stream::new(), Vec::new());
    for c in reply.chars() {
        stream.feed_text(&c.to_string());
        seen.extend(stream.preview().map(|json| json.to_value().to_string()));
    }
    seen.dedup();
    let tails = [
        "[]",
        "[10]",
        "[10,true]",
        "[10,true,{}]",
        r#"[10,true,{"c":null}]"#,
    ]
    .map(|b| format!(r#"{{"a":"é\n😀","b":{b}}}"#));
    assert_eq!(
        seen[..5],
        [
            "{}",
            r#"{"a":""}"#,
            r#"{"a":"é"}"#,
            r#"{"a":"é\n"}"#,
            r#"{"a":"é\n😀"}"#
        ]
    );
    assert_eq!(seen[5..], tails);
}

#[test]
fn each_element_comes_once_as_soon_as_it_is_whole_and_checked() {
    let reply = r#"[THINK][1][/THINK]Like {"a": 1}: {"value": [{"name": "]\"}\\", "qty": 1}, {"name": "", "qty": 0}, {"name": "cut""#;
    let (mut stream, mut lines, mut seen) = (Stream::new(), Line::checker().elements(), Vec::new());
    for c in reply.chars() {
        stream.feed_text(&c.to_string());
        seen.extend(lines.take(&stream).into_iter().map(|line| {
            (
                c,
                line.map_or_else(|r| r.layer().to_string(), |line| line.name.clone()),
            )
        }));
    }
    assert_eq!(
        seen,
        [('}', "]\"}\\".to_owned()), ('}', "domain".to_owned())]
    );
}

#[test]
fn an_error_event_counts_whatever_it_holds() {
    let good =
        sse(&[json!({ "choices": [{ "delta": { "content": "[1]" }, "finish_reason": "stop" }] })]);
    for error in [
        "event: error\ndata: {\"code\": 500}\n\n",
        "error: {\"message\": \"boom\"}\n\n",
    ] {
        assert_eq!(verdict(&format!("{good}{error}")), "provider: $ error");
    }
}

#[test]
fn a_call_that_is_half_made_is_never_complete() {
    let state = |events: &[Value]| Completion::read(sse(events)).state();
    let call = |index, end: Value| json!({ "choices": [{ "delta": { "tool_calls": [{ "index": index, "function": { "name": "f" } }] }, "finish_reason": end }] });
    assert_eq!(
        state(&[call(0, json!("tool_calls")), call(1, Value::Null)]),
        State::Truncation
    );

    let start = json!({ "type": "message_start", "message": {} });
    let open = json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "tool_use", "name": "f", "input": {} } });
    let close = json!({ "type": "content_block_stop", "index": 0 });
    let end = [
        json!({ "type": "message_delta", "delta": { "stop_reason": "tool_use" } }),
        json!({ "type": "message_stop" }),
    ];
    let ended = |events: &[&Value]| {
        state(
            &events
                .iter()
                .copied()
                .chain(&end)
                .cloned()
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(ended(&[&start, &open, &close]), State::Complete);
    assert_eq!(ended(&[&start, &open]), State::Truncation);
    assert_eq!(
        ended(&[&start, &open, &start, &open, &close]),
        State::Provider
    );

    let item =
        json!({ "type": "function_call", "name": "f", "arguments": "", "status": "incomplete" });
    let completed = json!({ "type": "response.completed", "response": { "status": "completed", "output": [] } });
    assert_eq!(
        state(&[
            json!({ "type": "response.output_item.done", "item": item }),
            completed
        ]),
        State::Truncation
    );

    let failed =
        json!({ "type": "response.failed", "response": { "status": "completed", "output": [] } });
    assert_eq!(state(&[failed]), State::Provider);

    let part = json!({ "functionCall": { "name": "f", "willContinue": true } });
    assert_eq!(
        state(&[
            json!({ "candidates": [{ "content": { "parts": [part] }, "finishReason": "STOP" }] })
        ]),
        State::Provider
    );
}

#[test]
fn two_replies_are_not_joined() {
    let body =
        |text| json!({ "choices": [{ "message": { "content": text }, "finish_reason": "stop" }] });
    assert_eq!(
        verdict(&sse(&[body("[1"), body("2]")])),
        "provider: $ not_an_envelope"
    );
    assert_eq!(
        verdict(&sse(&[
            json!({ "choices": [{ "delta": { "content": "[1]" } }] }),
            body("[1]")
        ])),
        "accept"
    );
}

#[test]
fn elements_come_from_the_answers_own_list() {
    let text =
        r#"Sure, 1 < 2. <think>{"items": [9]}</think>{"tags": ["items", [8]], "items": [1]}"#;
    for size in [1, 3, 100] {
        let (mut stream, mut items, mut taken) = (
            Stream::new(),
            u8::checker().elements().in_field("items"),
            Vec::new(),
        );
        for piece in text.as_bytes().chunks(size) {
            stream.feed_text(str::from_utf8(piece).unwrap());
            taken.extend(items.take(&stream).into_iter().map(|item| *item.unwrap()));
        }
        assert_eq!(taken, [1]);
    }
}

fn chunk(text: &str, reason: Value) -> Value {
    json!({ "choices": [{ "delta": { "content": text }, "finish_reason": reason }] })
}

#[test]
fn events_need_no_blank_line_between_them() {
    let events = [chunk("[1", Value::Null), chunk("]", json!("stop"))];
    let lines = |event: &Value| {
        format!("{event:#}")
            .lines()
            .map(|line| format!("data: {line}\n"))
            .collect::<String>()
    };
    assert_eq!(
        verdict(&events.iter().map(lines).collect::<String>()),
        "accept"
    );
    let mut stream = Stream::new();
    stream.feed(sse(&events).replace("\n\n", "\n").as_bytes());
    assert_eq!((stream.text(), stream.has_ended()), ("[1]", false));
    stream.feed(b"data: [DONE]\n");
    assert!(stream.has_ended());
}

#[test]
fn a_piece_that_may_have_held_some_of_the_answer_is_not_passed_over() {
    let around = |lost: &str| {
        verdict(&format!(
            "{}{lost}\n\n{}",
            sse(&[chunk("[1", Value::Null)]),
            sse(&[chunk("]", json!("stop"))])
        ))
    };
    let lost = chunk("0", Value::Null);
    let content = |content| {
        format!(
            "data: {}",
            json!({ "choices": [{ "delta": { "content": content } }] })
        )
    };
    for piece in [
        format!(": pingdata: {lost}"),
        format!("ata: {lost}"),
        format!(
            "data: {}",
            json!({ "type": "response.output_text.delta", "delta": "0" })
        ),
        content(json!(0)),
        content(json!([{ "type": "future", "text": "0" }])),
        "data: [DONE]".to_owned(),
    ] {
        assert_eq!(around(&piece), "provider: $ not_an_envelope", "{piece}");
    }
    for harmless in [
        ": {\"cost\": 1}",
        "ping",
        "data: {\"type\": \"ping\"}",
        "data: {\"usage\": {}}",
    ] {
        assert_eq!(around(harmless), "accept", "{harmless}");
    }
}

#[test]
fn a_stop_reason_finishes_a_message_unless_more_comes() {
    let text = |text| json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": text } });
    let end = json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" } });
    assert_eq!(verdict(&sse(&[text("[1]"), end.clone()])), "accept");
    assert_eq!(
        verdict(&sse(&[text("[1]"), end.clone(), text(" no,")])),
        "truncation: $ unfinished"
    );
    assert_eq!(
        verdict(&sse(&[text("[1]"), json!({ "type": "message_stop" })])),
        "truncation: $ unfinished"
    );
    let future =
        json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "future_delta" } });
    assert_eq!(
        verdict(&sse(&[text("[1]"), future, end])),
        "provider: $ not_an_envelope"
    );
}

#[test]
fn an_end_turn_beside_text_may_not_be_the_end() {
    let early = chunk("[1]", json!("end_turn"));
    assert_eq!(
        verdict(&sse(&[early.clone(), chunk("", json!("stop"))])),
        "accept"
    );
    let early = sse(&[early]);
    assert_eq!(verdict(&format!("{early}data: [DONE]")), "accept");
    assert_eq!(verdict(&early), "truncation: $ unfinished");
}

#[test]
fn groq_says_in_a_field_of_its_own_why_it_stopped() {
    let mut last = chunk("[1]", json!("stop"));
    last["x_groq"] = json!({ "error": "over_capacity", "usage": { "completion_tokens": 3 } });
    let completion = Completion::read(sse(&[last]));
    assert!(completion.error().unwrap().ends_with("over_capacity"));
    assert_eq!(completion.usage().output_tokens, Some(3));
}

#[test]
fn the_closing_events_of_a_message_count_when_the_final_output_is_empty() {
    let done = |part| json!({ "type": "response.output_item.done", "item": { "type": "message", "content": [part] } });
    let text = |text| done(json!({ "type": "output_text", "text": text }));
    let delta = |text| json!({ "type": "response.output_text.delta", "delta": text });
    let end = json!({ "type": "response.completed", "response": { "status": "completed", "output": [] } });
    let with = |events: &[Value]| verdict(&(sse(events) + &sse(&[end.clone(), end.clone()])));
    assert_eq!(with(&[text("[1]")]), "accept");
    assert_eq!(with(&[delta("[1"), text("[1]"), text("[1]")]), "accept");
    assert_eq!(
        with(&[delta("[1]"), text("[10]")]),
        "provider: $ not_an_envelope"
    );
    assert_eq!(
        with(&[
            delta("[1]"),
            done(json!({ "type": "refusal", "refusal": "No" }))
        ]),
        "refusal: $ refusal"
    );
    assert_eq!(
        with(&[
            delta("[1]"),
            json!({ "type": "response.refusal.done", "refusal": "No" })
        ]),
        "refusal: $ refusal"
    );
    assert_eq!(
        Completion::read(sse(&[delta("1"), text("1"), delta("2"), text("2"), end])).text(),
        "1\n2"
    );
}

#[test]
fn elements_start_again_when_the_text_is_taken_back() {
    let mut sizes = u8::checker().elements().in_field("sizes");
    let mut stream = Stream::new();
    stream.feed_event(
        &json!({ "type": "response.output_text.delta", "delta": r#"{"sizes": [1, 2]}"# })
            .to_string(),
    );
    assert_eq!(sizes.take(&stream).len(), 2);
    assert!(!sizes.is_stale(&stream.clone()));
    let text = json!({ "type": "output_text", "text": r#"{"a": [9], "sizes": [3]}"# });
    let output = json!([{ "type": "message", "content": [text] }]);
    stream.feed_event(
        &json!({ "type": "response.completed", "response": { "output": output } }).to_string(),
    );
    assert!(sizes.is_stale(&stream));
    assert_eq!(
        sizes
            .take(&stream)
            .into_iter()
            .map(|size| *size.unwrap())
            .collect::<Vec<_>>(),
        [3]
    );
    assert!(!sizes.is_stale(&stream));
}

#[test]
fn reasoning_is_no_preview_wherever_its_characters_end() {
    for lead in ["", "a", "aa"] {
        let mut stream = Stream::new();
        stream.feed_text(&format!(
            r#"analysisA{lead} 用户想要一个对象也许 {{"a":1}}"#
        ));
        assert!(stream.preview().is_none(), "{lead}");
    }
}
