//! The retry loop, with no client.

use contract_core::{
    Api, Completion, Failure, Layer, LlmContract, Mode, Outcome, Prompt, Session, Step, Stop,
    ToolCall, Violation,
};
use contract_tests::order::{GOOD, Order};
use serde_json::{Value, json};

fn session(prompt: impl Into<Prompt>) -> Session<Order> {
    Session::new(Order::checker(), Api::Chat, "small", prompt).unwrap()
}

fn ask() -> Prompt {
    Prompt::from("Three of AB-1234")
}

/// The end, and each request. Every reply must be used.
fn run(
    mut session: Session<Order>,
    replies: &[Completion],
) -> (Result<Outcome<Order>, Failure>, Vec<Value>) {
    let mut requests = Vec::new();
    for reply in replies {
        requests.push(session.request());
        let end = match session.receive(reply) {
            Step::Retry => continue,
            Step::Accepted(outcome) => Ok(outcome),
            Step::Failed(failure) => Err(failure),
        };
        assert_eq!(requests.len(), replies.len(), "ended early: {end:?}");
        return (end, requests);
    }
    panic!("asked once more");
}

fn with(old: &str, new: &str) -> Completion {
    Completion::from_text(GOOD.replace(old, new))
}

fn good() -> Completion {
    Completion::from_text(GOOD)
}

fn cut(tokens: u32) -> Completion {
    let choice = json!({ "message": { "content": "{\"sku\"" }, "finish_reason": "length" });
    Completion::read(
        json!({ "choices": [choice], "usage": { "completion_tokens": tokens } }).to_string(),
    )
}

fn each(requests: &[Value], key: &str) -> Value {
    requests
        .iter()
        .map(|request| request[key].clone())
        .collect()
}

#[test]
fn feedback_follows_the_models_turn_and_carries_the_paths() {
    let (end, requests) = run(session(ask()), &[with(": 3", r#": "3""#), good()]);
    let outcome = end.unwrap();
    assert_eq!(
        (outcome.validation_attempts(), outcome.reject_layer()),
        (2, Some(Layer::Schema))
    );
    assert_eq!(outcome.schema_hash(), Order::schema_hash());
    let messages = requests[1]["messages"].as_array().unwrap();
    assert_eq!(each(messages, "role"), json!(["user", "assistant", "user"]));
    assert!(
        messages[2]["content"]
            .as_str()
            .unwrap()
            .contains("$.quantity")
    );
    assert_eq!(
        requests[0]["response_format"],
        requests[1]["response_format"]
    );
    assert_eq!(each(&requests, "temperature"), json!([null, null]));
}

#[test]
fn there_are_two_retries_and_a_set_temperature_falls() {
    let replies = ["no", "[", "{,}"].map(Completion::from_text);
    let (end, requests) = run(session(ask().temperature(0.8)), &replies);
    assert_eq!(end.unwrap_err().stop(), Stop::Retries);
    assert_eq!(each(&requests, "temperature"), json!([0.8, 0.4, 0.2]));
}

#[test]
fn some_failures_end_it_at_once() {
    let stop = |replies: &[Completion]| {
        run(session(ask().retries(9)), replies)
            .0
            .unwrap_err()
            .stop()
    };
    assert_eq!(stop(&[good().with_refusal("No.")]), Stop::Refusal);
    assert_eq!(stop(&[with(": 3", ": -3")]), Stop::Domain);
    assert_eq!(
        stop(&[with(r#"AB-1234", "quantity": 3"#, r#"ab", "quantity": 0"#)]),
        Stop::Domain
    );
    assert_eq!(
        stop(&[good().with_finish_reason("new_reason")]),
        Stop::Provider
    );
    assert_eq!(
        stop(&[with("EUR", "BTC"), with("EUR", "BTC")]),
        Stop::Repeated
    );
}

#[test]
fn an_invariant_that_says_retry_is_retried() {
    assert!(
        run(session(ask()), &[with("AB-1234", "ab"), good()])
            .0
            .is_ok()
    );
}

#[test]
fn a_cut_reply_raises_the_budget_up_to_the_cap() {
    let (end, requests) = run(session(ask()), &[cut(2000), good()]);
    assert!(end.is_ok());
    assert_eq!(
        each(&requests, "max_completion_tokens"),
        json!([null, 4000])
    );
    assert_eq!(requests[0]["messages"], requests[1]["messages"]);

    let (end, requests) = run(
        session(ask().max_tokens(5).max_tokens_cap(50)),
        &[cut(5), cut(50)],
    );
    assert_eq!(end.unwrap_err().stop(), Stop::Budget);
    assert_eq!(each(&requests, "max_completion_tokens"), json!([5, 50]));
}

#[test]
fn the_caller_can_reject_a_value() {
    let mut session = session(ask());
    assert!(matches!(session.receive(&good()), Step::Accepted(_)));
    assert!(matches!(
        session.reject([Violation::new("is not in stock").at("sku").retry()]),
        Step::Retry
    ));
    assert!(
        session.request()["messages"][2]["content"]
            .as_str()
            .unwrap()
            .contains("$.sku: is not in stock")
    );
    assert!(matches!(
        session.receive(&with("AB", "CD")),
        Step::Accepted(_)
    ));
    let Step::Failed(failure) = session.reject([Violation::new("is blocked")]) else {
        panic!()
    };
    assert_eq!(
        (failure.stop(), failure.validation_attempts()),
        (Stop::Domain, 2)
    );
}

#[test]
fn a_failure_keeps_every_attempt_and_raw_text_only_on_request() {
    let replies = [cut(7), with("EUR", "s3cret")];
    let failure = |prompt: Prompt| run(session(prompt.retries(1)), &replies).0.unwrap_err();
    let quiet = failure(ask());
    let queued = json!(quiet);
    assert_eq!(
        each(queued["attempts"].as_array().unwrap(), "reject_layer"),
        json!(["truncation", "schema"])
    );
    assert_eq!(queued["attempts"][0]["usage"]["output_tokens"], 7);
    assert_eq!(queued["attempts"][1]["violations"][0]["path"], "$.currency");
    assert!(!format!("{quiet} {quiet:?} {queued}").contains("s3cret"));
    assert_eq!(
        json!(failure(ask().keep_raw(true)))["attempts"][1]["raw"],
        replies[1].text()
    );
}

#[test]
fn a_fallback_model_starts_afresh_and_a_handlers_value_is_checked() {
    let (end, requests) = run(
        session(ask().retries(0).fallback_model("large")),
        &[with("EUR", "?"), good()],
    );
    assert_eq!(end.unwrap().attempts()[1].model(), "large");
    assert_eq!(requests[0]["messages"], requests[1]["messages"]);

    let handled = |quantity| {
        let order = Order {
            quantity,
            ..Order::check(GOOD).unwrap().into_inner()
        };
        run(
            session(ask().retries(0)).fallback(|_| Some(order)),
            &[with("EUR", "?")],
        )
        .0
    };
    assert!(handled(1).unwrap().is_from_fallback());
    assert_eq!(handled(0).unwrap_err().reject_layer(), Layer::Schema);
}

#[test]
fn tool_mode_takes_one_call_and_answers_a_bad_one() {
    let call = |name, arguments: &str| {
        Completion::from_text("").with_call(ToolCall::new("c1", name, arguments))
    };
    let two =
        call("Order", GOOD).with_call(ToolCall::new("c2", "Order", GOOD.replace(": 3", ": 4")));
    let replies = [
        call("Order", "{}"),
        call("other", GOOD),
        good(),
        two,
        call("Order", GOOD),
    ];
    let (end, requests) = run(session(ask().mode(Mode::Tool).retries(4)), &replies);
    let layers: Vec<_> = end
        .unwrap()
        .attempts()
        .iter()
        .map(|a| a.rejection().map(|r| r.layer()))
        .collect();
    assert_eq!(
        layers,
        [
            Some(Layer::Schema),
            Some(Layer::Schema),
            Some(Layer::Extract),
            Some(Layer::Extract),
            None
        ]
    );
    assert!(requests[1]["messages"].to_string().contains("$.sku"));
}

#[test]
fn events_have_the_fields_and_no_reply_text() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let subscriber = tracing_subscriber::fmt()
        .with_writer(log.reopen().unwrap())
        .finish();
    tracing::subscriber::set_global_default(subscriber).unwrap();
    assert!(
        run(session(ask()), &[with("EUR", "s3cret"), good()])
            .0
            .is_ok()
    );
    let log = std::fs::read_to_string(log.path()).unwrap();
    for field in [
        "reject_layer=\"schema\"",
        "validation_attempts=2",
        Order::schema_hash(),
        "repairs=[]",
    ] {
        assert!(log.contains(field), "{field} in {log}");
    }
    assert!(!log.contains("s3cret") && !log.contains("AB-1234"), "{log}");
}

#[test]
fn a_paused_turn_is_checked_whole() {
    let reply = |text, reason| Completion::from_text(text).with_finish_reason(reason);
    let after = |first, second| {
        let mut session = Session::new(Vec::<u8>::checker(), Api::Anthropic, "m", "Go").unwrap();
        assert!(matches!(
            session.receive(&reply(first, "pause_turn")),
            Step::Retry
        ));
        session.receive(&reply(second, "end_turn"))
    };
    assert!(matches!(after("[1,", "2]"), Step::Accepted(outcome) if **outcome.value() == [1, 2]));
    assert!(matches!(after("[1]", " [2]"), Step::Retry));
}

#[test]
fn bedrock_gets_no_two_user_messages_in_a_row() {
    let mut session = Session::new(Vec::<u8>::checker(), Api::Bedrock, "m", "Go").unwrap();
    assert!(matches!(
        session.receive(&Completion::from_text("")),
        Step::Retry
    ));
    let messages = session.request()["messages"].take();
    assert_eq!(
        (
            messages.as_array().unwrap().len(),
            messages[0]["content"].as_array().unwrap().len()
        ),
        (1, 2)
    );
}

#[test]
fn a_cut_reply_with_no_count_gets_more_room_than_it_took() {
    let text = format!("[{}", "12345,".repeat(8_000));
    let choice = json!({ "message": { "content": text }, "finish_reason": "length" });
    let counted_as_zero = json!({ "choices": [choice], "usage": { "completion_tokens": 0 } });
    let uncounted = Completion::from_text(&text).with_finish_reason("length");
    let in_a_call = Completion::from_text("")
        .with_call(ToolCall::new("c1", "Order", &text))
        .with_finish_reason("length");
    for reply in [
        uncounted,
        in_a_call,
        Completion::read(counted_as_zero.to_string()),
    ] {
        let (_, requests) = run(session(ask()), &[reply, good()]);
        assert_eq!(requests[1]["max_completion_tokens"], 32_000);
    }

    let past_the_cap = Completion::from_text(text.repeat(3)).with_finish_reason("length");
    assert_eq!(
        run(session(ask()), &[past_the_cap]).0.unwrap_err().stop(),
        Stop::Budget
    );
}

#[test]
fn a_reply_past_the_size_limit_is_not_sent_back() {
    let long = format!("[{}1]", "1,".repeat(5_000));
    let call = Completion::from_text("").with_call(ToolCall::new("c1", "Order", &long));
    for (mode, reply) in [
        (Mode::Structured, Completion::from_text(&long)),
        (
            Mode::Structured,
            Completion::from_text(&long).with_finish_reason("pause_turn"),
        ),
        (Mode::Structured, call.clone()),
        (Mode::Tool, Completion::from_text(&long)),
        (Mode::Tool, call),
    ] {
        let checker = Order::checker().max_bytes(1000);
        let mut session = Session::new(checker, Api::Chat, "m", ask().mode(mode)).unwrap();
        assert!(matches!(session.receive(&reply), Step::Retry));
        let messages = session.request()["messages"].to_string();
        assert!(
            messages.len() < 1000 && messages.contains("not accepted"),
            "{mode:?}"
        );
    }
}

#[test]
fn a_second_system_text_follows_the_first() {
    let request = session(ask().system("one").system("two")).request();
    assert_eq!(
        request["messages"][0],
        json!({ "role": "system", "content": "one\n\ntwo" })
    );
}

fn last_message(session: &Session<Order>) -> String {
    session.request()["messages"]
        .as_array()
        .unwrap()
        .last()
        .unwrap()["content"]
        .to_string()
}

#[test]
fn feedback_asks_for_a_call_only_where_a_call_is_due() {
    let call = |name, arguments: &str| {
        Completion::from_text("").with_call(ToolCall::new("c1", name, arguments))
    };
    for (mode, reply, asked) in [
        (
            Mode::Tool,
            call("Order", "{}"),
            "Correct the arguments, and call the tool again",
        ),
        (
            Mode::Tool,
            call("other", GOOD),
            "Correct the name, and call the tool again",
        ),
        (Mode::Tool, good(), "Call the tool, with"),
        (Mode::Tool, Completion::from_text(""), "Call the tool, with"),
        (
            Mode::Structured,
            call("Order", GOOD),
            "Send the whole answer again",
        ),
    ] {
        let mut session = session(ask().mode(mode));
        assert!(matches!(session.receive(&reply), Step::Retry));
        assert!(
            last_message(&session).contains(asked),
            "{}",
            last_message(&session)
        );
    }

    let mut session = session(ask().mode(Mode::Tool));
    assert!(matches!(
        session.receive(&call("Order", GOOD)),
        Step::Accepted(_)
    ));
    assert!(matches!(
        session.reject([Violation::new("is not in stock").retry()]),
        Step::Retry
    ));
    assert!(last_message(&session).contains("call the tool again"));
}

#[test]
fn a_toolbox_asks_for_a_rejected_call_again() {
    #[derive(Debug, contract_core::LlmTools)]
    enum Shop {
        Place(#[expect(dead_code, reason = "no call is accepted")] Order),
    }
    let toolbox = <Shop as contract_core::LlmTools>::toolbox();
    let turn = Completion::from_text("")
        .with_call(ToolCall::new("c1", "place", "{}"))
        .with_call(ToolCall::new("c2", "stranger", "{}"));
    let checked = toolbox.check(&turn).unwrap();
    let errors: Vec<_> = checked.iter().map(|call| call.error().unwrap()).collect();
    for message in Api::Chat.tool_results(&errors) {
        let words = message["content"].as_str().unwrap();
        assert!(
            words.contains("call the tool again") && !words.contains("answer"),
            "{words}"
        );
    }
    let cut = toolbox
        .check(&turn.with_finish_reason("length"))
        .unwrap_err();
    assert!(cut.feedback().contains("call the tool again"));
    assert!(
        Order::checker()
            .check_arguments("{}")
            .unwrap_err()
            .feedback()
            .contains("call the tool again")
    );
}

#[test]
fn an_error_of_a_schema_or_a_setting_has_its_kind() {
    use contract_core::{Api, Contract, Dialect, SchemaErrorKind, Session};

    let setting = Session::new(u8::checker(), Api::Mcp, "m", "A number?").unwrap_err();
    assert_eq!(
        (setting.kind(), setting.path()),
        (SchemaErrorKind::Setting, "")
    );
    assert!(setting.to_string().starts_with("MCP has no model"));

    let invalid = Contract::new(json!({ "$ref": "#/$defs/A" })).unwrap_err();
    assert_eq!(invalid.kind(), SchemaErrorKind::Invalid);

    let nested = Contract::new(json!({ "type": "array", "items": { "$ref": "#" } })).unwrap();
    let unsupported = nested.schema(Dialect::Anthropic).unwrap_err();
    assert_eq!(unsupported.kind(), SchemaErrorKind::Unsupported);
}
