//! The probability of a value's tokens, and minimums on it.

use std::collections::BTreeMap;

use contract_core::{
    Api, Completion, Contract, Dialect, LlmContract, Mode, Prompt, Session, Step, Stop,
};
use contract_tests::brief;
use serde_json::{Value, json};

#[derive(Debug, PartialEq, serde::Deserialize, LlmContract)]
struct Ticket {
    #[serde(alias = "subject")]
    topic: String,
    note: Option<String>,
    #[serde(default)]
    sizes: BTreeMap<u8, (u8, Vec<u8>)>,
}

/// Cuts `marked` at each `|`. A piece that starts with `?` has the probability 0.5, and any other 1.
fn pieces(marked: &str) -> Vec<(&str, f64)> {
    let cut = marked.split('|');
    cut.map(|piece| {
        piece
            .strip_prefix('?')
            .map_or((piece, 0.0), |text| (text, 0.5_f64.ln()))
    })
    .collect()
}

fn body(text: &str, tokens: Vec<Value>) -> Completion {
    let choice = json!({ "message": { "content": text }, "finish_reason": "stop", "logprobs": { "content": tokens } });
    Completion::read(json!({ "choices": [choice] }).to_string())
}

fn reply(marked: &str) -> Completion {
    let tokens = pieces(marked)
        .into_iter()
        .map(|(text, logprob)| json!({ "token": text, "logprob": logprob }));
    body(&marked.replace(['|', '?'], ""), tokens.collect())
}

fn percent(probability: Option<f64>) -> Option<i32> {
    probability.map(|probability| (100.0 * probability).round() as i32)
}

const UNSURE: &str = r#"{"topic": |"|?ca|rd"|?,| "note": |null|}"#;

#[test]
fn a_value_is_found_under_its_own_path_in_any_spelling() {
    let marked = r#"?Sure: |{"subject": |?"a"|, "sizes": [{"key": 1, "value": {"_0": |?2|, "_1": [3,|?4|]}}]}"#;
    let ticket = Ticket::checker().check_completion(&reply(marked)).unwrap();
    let table = [
        ("$", Some(13)),
        ("$.topic", Some(50)),
        (r#"$.sizes["1"]"#, Some(25)),
        (r#"$.sizes["1"][1][0]"#, Some(100)),
        (r#"$.sizes["1"][1][1]"#, Some(50)),
        ("$.note", None),
        ("topic", None),
    ];
    for (path, expected) in table {
        let found = ticket
            .probability(path)
            .map(|probability| probability + 1e-9);
        assert_eq!(percent(found), expected, "{path}");
    }

    let contract = Contract::new(json!({ "type": "array" })).unwrap();
    let checker = contract.checker().sent_as(Dialect::Mcp);
    let list = checker
        .check_completion(&reply(r#"?{"value": |[{"a": |?1|}]|}"#))
        .unwrap();
    assert_eq!(
        ["$", "$[0].a"].map(|path| percent(list.probability(path))),
        [Some(50); 2]
    );
}

#[test]
fn every_api_that_has_them_is_read_whole_and_streamed() {
    let text = UNSURE.replace(['|', '?'], "");
    let pieces = pieces(UNSURE);
    let list = |pieces: &[(&str, f64)], key: &str| -> Value {
        pieces
            .iter()
            .map(|(text, logprob)| json!({ "token": text, key: logprob }))
            .collect()
    };
    let chat = |text: &str, pieces: &_| json!({ "choices": [{ "delta": { "content": text }, "logprobs": { "content": list(pieces, "logprob") } }] });
    let gemini = |text: &str, pieces: &_| {
        let tokens = json!({ "chosenCandidates": list(pieces, "logProbability") });
        json!({ "candidates": [{ "content": { "parts": [{ "text": text }] }, "logprobsResult": tokens }] })
    };
    let ollama = |text: &str, pieces: &_| json!({ "message": { "content": text }, "done": false, "logprobs": list(pieces, "logprob") });
    let responses = |text: &str, pieces: &_| json!({ "type": "response.output_text.delta", "delta": text, "logprobs": list(pieces, "logprob") });
    let completed = |logprobs| {
        let part = json!({ "type": "output_text", "text": text, "logprobs": logprobs });
        let response =
            json!({ "status": "completed", "output": [{ "type": "message", "content": [part] }] });
        json!({ "type": "response.completed", "response": response })
    };
    type Event<'a> = &'a dyn Fn(&str, &[(&'static str, f64)]) -> Value;
    let apis: [(Event<'_>, Value); 5] = [
        (
            &chat,
            json!({ "choices": [{ "delta": {}, "finish_reason": "stop" }] }),
        ),
        (
            &gemini,
            json!({ "candidates": [{ "finishReason": "STOP" }] }),
        ),
        (
            &ollama,
            json!({ "message": {}, "done": true, "done_reason": "stop" }),
        ),
        (&responses, completed(list(&pieces, "logprob"))),
        (&responses, completed(json!([]))),
    ];
    for (event, last) in apis {
        let streamed = pieces
            .chunks(1)
            .map(|piece| event(piece[0].0, piece))
            .collect();
        for events in [vec![event(&text, &pieces)], streamed] {
            let stream: String = events
                .iter()
                .chain([&last])
                .map(|event| format!("data: {event}\n\n"))
                .collect();
            let ticket = Ticket::checker()
                .check_completion(&Completion::read(&stream))
                .unwrap();
            let found = ["$.topic", "$.note", "$"].map(|path| percent(ticket.probability(path)));
            assert_eq!(found, [Some(50), Some(100), Some(25)], "{stream}");
        }
    }
}

#[test]
fn tokens_count_only_if_their_bytes_add_up_to_the_reply() {
    let token = |bytes: &[u8], logprob: Value| json!({ "token": "\u{fffd}", "bytes": bytes, "logprob": logprob });
    let whole = |last| {
        let tokens = vec![token(b"\"\xc3", json!(0.5_f64.ln())), last];
        percent(
            String::checker()
                .check_completion(&body("\"é\"", tokens))
                .unwrap()
                .probability("$"),
        )
    };
    assert_eq!(whole(token(b"\xa9\"", json!(0.5_f64.ln()))), Some(25));
    assert_eq!(whole(token(b"\xa9\"", json!(-1e308))), Some(0));
    assert_eq!(whole(token(b"\xa8\"", json!(0))), None);
    assert_eq!(whole(token(b"\xa9", json!(0))), None);
    assert_eq!(whole(token(b"\xa9\"", json!(null))), None);
    assert_eq!(whole(token(b"\xa9\"", json!(0.9))), None);
}

#[test]
fn a_minimum_passes_only_what_is_shown_to_reach_it() {
    let lists = r#"{"topic": "a", "sizes": {"1": [1, [|2|,|?3|]]}}"#;
    let table = [
        ("$", 0.2, UNSURE, "accept"),
        ("$", 0.3, UNSURE, "domain: $ probability"),
        ("$.topic", 0.4, UNSURE, "accept"),
        ("$.topic", 0.6, UNSURE, "domain: $.topic probability"),
        ("$.note", 1.0, UNSURE, "accept"),
        ("$.note", 0.6, lists, "domain: $.note probability"),
        (
            r#"$.sizes["1"][1][*]"#,
            0.6,
            lists,
            r#"domain: $.sizes["1"][1][1] probability"#,
        ),
        ("$.topik", 0.0, UNSURE, "domain: $ bad_rule"),
        ("$", f64::NAN, UNSURE, "domain: $ bad_rule"),
        ("$", 0.0, r#"{"topic": "a",}"#, "domain: $ no_probability"),
    ];
    for (path, minimum, marked, expected) in table {
        let checker = Ticket::checker()
            .repair(true)
            .min_probability_at(path, minimum);
        assert_eq!(
            brief(checker.check_completion(&reply(marked))),
            expected,
            "{path} {minimum}"
        );
    }
    let checker = Ticket::checker().min_probability(0.0);
    let text = r#"{"topic": "a"}"#;
    let verdicts = [
        checker.check(text),
        checker.check_arguments(text),
        checker.check_completion(&Completion::from_text(text)),
    ];
    assert_eq!(verdicts.map(brief), ["domain: $ no_probability"; 3]);
}

#[test]
fn an_unsure_model_is_never_asked_again() {
    let start = |prompt| {
        Session::new(
            Ticket::checker().min_probability(0.9),
            Api::Chat,
            "small",
            prompt,
        )
        .unwrap()
    };
    for prompt in [
        Prompt::from("Help"),
        Prompt::from("Help").fallback_model("small"),
    ] {
        let step = start(prompt).receive(&reply(UNSURE));
        assert!(matches!(step, Step::Failed(failure) if failure.stop() == Stop::Unsure));
    }
    let mut session = start(Prompt::from("Help").fallback_model("large"));
    assert!(matches!(session.receive(&reply(UNSURE)), Step::Retry));
    assert_eq!(
        (session.model(), &session.request()["logprobs"]),
        ("large", &json!(true))
    );
    assert!(matches!(
        session.receive(&reply(r#"{"topic": "a"}"#)),
        Step::Accepted(_)
    ));
}

#[test]
fn a_parked_answer_keeps_its_probability() {
    use contract_core::{Conversation, Toolbox, Turn};

    let checker = || u8::checker().min_probability(0.4);
    let mut talk = Conversation::new(Toolbox::default(), checker(), Api::Chat, "m", "x").unwrap();
    assert!(matches!(talk.receive(&reply("1|?2")), Turn::Answer(_)));
    let mut talk = Conversation::resume(Toolbox::default(), checker(), &talk.park()).unwrap();
    let Turn::Answer(outcome) = talk.advance() else {
        panic!("the answer still reaches the minimum");
    };
    assert_eq!(percent(outcome.value().probability("$")), Some(50));
}

#[test]
fn a_minimum_that_no_reply_could_meet_is_an_error_before_sending() {
    let start = |api, mode| {
        let checker = Ticket::checker().min_probability(0.5);
        Session::new(checker, api, "m", Prompt::from("Help").mode(mode))
    };
    for api in [Api::Chat, Api::Responses, Api::Gemini, Api::Ollama] {
        let request = start(api, Mode::Structured).unwrap().request();
        assert!(
            request.to_string().to_lowercase().contains("logprobs"),
            "{api}"
        );
        assert!(start(api, Mode::Tool).is_err());
    }
    for api in [Api::Anthropic, Api::Bedrock] {
        assert!(start(api, Mode::Structured).is_err());
        assert!(
            Session::new(
                Ticket::checker(),
                api,
                "m",
                Prompt::new().probabilities(true)
            )
            .is_ok()
        );
    }
}

/// The probability of the whole answer `text`, whose tokens are `marked`.
fn of_run(text: &str, marked: &str) -> Option<i32> {
    let tokens = pieces(marked)
        .into_iter()
        .map(|(text, logprob)| json!({ "token": text.replace('!', "|"), "logprob": logprob }));
    let completion = body(text, tokens.collect());
    let accepted = Value::checker().check_completion(&completion).unwrap();
    percent(accepted.probability("$"))
}

#[test]
fn the_text_is_found_as_the_last_run_of_the_tokens() {
    let table = [
        ("[5]", "[|?5|]|?<!im_end!>", Some(50)),
        ("[5]", "[|?5|]|?\n|?</s>|?<!endoftext!>", Some(50)),
        ("[5]\n", "[|?5|]|\n|?\n|[e~[]", Some(50)),
        ("[5]", "?Hm.|</think>|\n\n[|?5|]", Some(50)),
        ("[5]", "[|5|]|</think>|[|?5|]|<!im_end!>", Some(50)),
        ("[5]", "[|5|]|</think>|[|6|]", None),
        ("[5]", "[|5|]| or so", None),
        ("[5]", "[|5|]|[6]", None),
        ("5", "15", None),
        (
            r#"["é", "à b"]"#,
            "[\"|?\u{fffd}|\u{fffd}|\", \"|\u{fffd}|?\u{fffd} b|\"]|<!end!>",
            Some(25),
        ),
        (r#"["éa"]"#, "[\"|\u{fffd}|\"]", None),
    ];
    for (text, marked, expected) in table {
        assert_eq!(of_run(text, marked), expected, "{marked}");
    }
}

#[test]
fn a_value_keeps_the_doubt_of_its_draft() {
    let draft = r#"?<think>|{"topic": |?"a"|, "note": |?"x"|}|</think>|"#;
    let marked = format!(r#"{draft}{{"note": |"y"|, "topic": |"a"|}}"#);
    let ticket = Ticket::checker().check_completion(&reply(&marked)).unwrap();
    let found = ["$.topic", "$.note", "$"].map(|path| percent(ticket.probability(path)));
    assert_eq!(found, [Some(50), Some(100), Some(50)]);

    assert_eq!(of_run("[5]", "[|?5|]|</think>|[|5|]"), Some(50));
    assert_eq!(of_run("5", "15, or |?5|</think>|5"), Some(50));
}

#[test]
fn together_and_groq_are_asked_and_read_in_their_own_ways() {
    use contract_client::Provider;

    let server = contract_tests::server::Server::start([]);
    let session = |provider, checker| {
        let client = crate::client::builder(provider, &server).build().unwrap();
        client.session(checker, Prompt::from("Help").probabilities(true))
    };
    let asked = |provider| session(provider, u8::checker()).unwrap().request()["logprobs"].take();
    assert_eq!(asked(Provider::Together), json!(1));
    assert_eq!(asked(Provider::Groq), json!(null));
    assert!(session(Provider::Groq, u8::checker().min_probability(0.5)).is_err());

    let chunk = |(text, logprob): (&str, f64)| {
        let finish = text.is_empty().then_some("eos");
        let choice =
            json!({ "delta": { "content": text }, "logprobs": logprob, "finish_reason": finish });
        format!("data: {}\n\n", json!({ "choices": [choice] }))
    };
    let stream: String = pieces("[|?5|]|?").into_iter().map(chunk).collect();
    let list = Vec::<u8>::checker().check_completion(&Completion::read(stream));
    assert_eq!(percent(list.unwrap().probability("$")), Some(50));
}

#[test]
fn a_stored_outcome_and_a_stored_failure_keep_what_the_check_learned() {
    #[derive(Debug, serde::Serialize, serde::Deserialize, LlmContract)]
    #[contract(context = str)]
    struct Evidence {
        #[invariant(quote_of = ctx, warn)]
        found: String,
        #[invariant(quote_of = ctx, warn)]
        invented: String,
    }
    let step = |minimum| {
        let checker = Evidence::checker()
            .context("a fee")
            .min_probability(minimum);
        let mut session = Session::new(checker, Api::Chat, "m", "Why?").unwrap();
        session.receive(&reply(r#"{"found":"fee",|?"invented":"tax"}"#))
    };
    let (Step::Accepted(outcome), Step::Failed(failure)) = (step(0.1), step(0.9)) else {
        panic!("the reply has the probability 0.5");
    };
    let stored = json!(outcome);
    assert_eq!(stored["warnings"][0]["path"], "$.invented");
    assert_eq!(
        stored["quotes"],
        json!([{ "path": "$.found", "start": 2, "end": 5 }])
    );
    assert_eq!(percent(stored["probability"].as_f64()), Some(50));

    let failure: contract_core::Failure = serde_json::from_value(json!(failure)).unwrap();
    assert_eq!(
        percent(failure.rejection().unwrap().probability()),
        Some(50)
    );
}
