//! The client against servers on loopback that fail in each way.

use std::time::Duration;

use contract_client::{Client, ClientBuilder, Error, ErrorKind, Provider, Script};
use contract_core::{
    Api, Completion, Dialect, Layer, LlmContract, Outcome, Prompt, Step, Violation,
};
use contract_tests::order::{GOOD, Order};
use contract_tests::server::{Answer, Server};
use serde_json::json;

const KEY: &str = "sk-0123456789abcdef";

/// A provider of each API, with its path and its key's header.
pub(crate) const PROVIDERS: [(Provider, &str, &str); 7] = [
    (
        Provider::OpenAi,
        "/v1/chat/completions",
        "authorization: bearer ",
    ),
    (
        Provider::Responses,
        "/v1/responses",
        "authorization: bearer ",
    ),
    (Provider::Azure, "/openai/v1/chat/completions", "api-key: "),
    (Provider::Anthropic, "/v1/messages", "x-api-key: "),
    (
        Provider::Gemini,
        "/v1beta/models/a%2Fb:generateContent",
        "x-goog-api-key: ",
    ),
    (
        Provider::Bedrock,
        "/model/a%2Fb/converse",
        "authorization: bearer ",
    ),
    (Provider::Ollama, "/api/chat", "authorization: bearer "),
];

pub(crate) fn builder(provider: Provider, server: &Server) -> ClientBuilder {
    Client::builder(provider, "a/b")
        .base_url(&server.url)
        .api_key(KEY)
        .max_wait(Duration::from_millis(5))
}

fn ask(builder: ClientBuilder) -> Result<usize, Error> {
    Ok(builder
        .build()?
        .into_blocking()?
        .ask::<Order>("An order")?
        .validation_attempts())
}

fn good() -> Answer {
    Answer::ok(
        json!({ "choices": [{ "message": { "content": GOOD }, "finish_reason": "stop" }] })
            .to_string(),
    )
}

fn status(code: u16, headers: &str) -> Answer {
    let body = json!({ "error": { "message": format!("no luck with {KEY}") } });
    Answer::Reply(code, headers.to_owned(), body.to_string().into())
}

#[test]
fn each_failure_ends_with_its_cause_and_without_the_key() {
    for (provider, path, key_header) in PROVIDERS {
        for (answer, kind, cause, sent) in [
            (status(429, ""), ErrorKind::Status(429), "429", 3),
            (status(500, ""), ErrorKind::Status(500), "no luck", 3),
            (status(401, ""), ErrorKind::Status(401), "401", 1),
            (
                status(429, "retry-after: 3600\r\n"),
                ErrorKind::Status(429),
                "3600 s",
                1,
            ),
            (Answer::Stall, ErrorKind::Timeout, "timed out", 1),
            (
                Answer::Drop(b"{".into()),
                ErrorKind::Connection,
                "dropped",
                3,
            ),
            (Answer::Endless, ErrorKind::TooLarge, "size limit", 1),
            (
                Answer::ok("<html>Bad gateway</html>"),
                ErrorKind::Provider,
                "HTML",
                1,
            ),
            (status(200, ""), ErrorKind::Provider, "no luck", 1),
        ] {
            let stall = Duration::from_millis(if kind == ErrorKind::Timeout {
                300
            } else {
                30_000
            });
            let server = Server::start([answer]);
            let error = ask(builder(provider, &server)
                .stall_timeout(stall)
                .max_response_bytes(1 << 20))
            .unwrap_err();
            let shown = format!("{error} {error:?} {}", json!(error.failure()));
            assert_eq!(
                (error.kind(), server.requests().len()),
                (kind, sent),
                "{provider}: {shown}"
            );
            assert!(
                error.to_string().contains(cause) && !shown.contains(KEY),
                "{provider}: {shown}"
            );
            let request = &server.requests()[0];
            assert!(request.path.starts_with(path), "{}", request.path);
            assert!(
                request.headers.contains(&format!("{key_header}{KEY}")),
                "{provider}"
            );
        }
    }
}

#[test]
fn http_retries_wait_as_asked_and_are_counted_apart() {
    let server = Server::start([
        status(429, "retry-after: 0.2\r\n"),
        status(408, "retry-after: 0\r\n"),
        good(),
    ]);
    let start = std::time::Instant::now();
    assert_eq!(
        ask(builder(Provider::OpenAi, &server).max_wait(Duration::from_secs(1))).unwrap(),
        1
    );
    assert!(start.elapsed() >= Duration::from_millis(200));
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_redirect_is_followed_only_on_the_same_host() {
    let other = Server::start([good()]);
    let server = Server::start([status(307, &format!("location: {}/v1\r\n", other.url))]);
    assert!(
        ask(builder(Provider::Azure, &server))
            .unwrap_err()
            .to_string()
            .contains("redirect")
    );
    assert!(other.requests().is_empty());
    let server = Server::start([status(307, "location: /moved\r\n"), good()]);
    assert_eq!(ask(builder(Provider::Azure, &server)).unwrap(), 1);
}

#[test]
fn history_fields_and_headers_are_passed_through() {
    let server = Server::start([good()]);
    let client = builder(Provider::Groq, &server)
        .header("X-Team", "shop")
        .build()
        .unwrap();
    assert!(!format!("{client:?}").contains(KEY));
    let prompt = Prompt::new()
        .system("s")
        .user("a")
        .assistant("b")
        .user("c")
        .field("seed", 7)
        .max_tokens(9);
    client
        .into_blocking()
        .unwrap()
        .ask::<Order>(prompt)
        .unwrap();
    let request = &server.requests()[0];
    let roles: Vec<_> = request.body["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|m| &m["role"])
        .collect();
    assert_eq!(json!(roles), json!(["system", "user", "assistant", "user"]));
    assert_eq!(
        (&request.body["seed"], &request.body["max_tokens"]),
        (&json!(7), &json!(9))
    );
    assert!(request.headers.contains(&"x-team: shop".to_owned()));
}

#[test]
fn a_header_cannot_add_another() {
    let server = Server::start([good()]);
    let error =
        ask(builder(Provider::OpenAi, &server).api_key("secret\r\nx-admin: 1")).unwrap_err();
    assert!(error.kind() == ErrorKind::Config && !error.to_string().contains("secret"));
}

#[test]
fn a_stream_that_is_dropped_is_never_accepted() {
    let event = format!(
        "data: {}\n\n",
        json!({ "choices": [{ "delta": { "content": GOOD } }] })
    );
    for (answer, layer) in [
        (Answer::Drop(event.clone().into()), Layer::Provider),
        (Answer::ok(event), Layer::Truncation),
    ] {
        let client = builder(Provider::OpenAi, &Server::start([answer]))
            .build()
            .unwrap()
            .into_blocking()
            .unwrap();
        let (mut session, mut shown) = (
            client.session(Order::checker(), "An order").unwrap(),
            String::new(),
        );
        let error = client
            .stream(&mut session, |stream| shown = stream.text().to_owned())
            .unwrap_err();
        assert_eq!(
            (error.failure().unwrap().reject_layer(), &*shown),
            (layer, GOOD)
        );
    }
}

#[test]
fn bedrocks_binary_stream_is_decoded() {
    use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
    let mut body = Vec::new();
    for (name, payload) in [
        ("messageStart", json!({ "role": "assistant" })),
        (
            "contentBlockDelta",
            json!({ "contentBlockIndex": 0, "delta": { "text": GOOD } }),
        ),
        ("messageStop", json!({ "stopReason": "end_turn" })),
    ] {
        let header =
            |name, value: &'static str| Header::new(name, HeaderValue::String(value.into()));
        let headers = vec![
            header(":message-type", "event"),
            header(":event-type", name),
        ];
        let message = Message::new_from_parts(headers, payload.to_string());
        aws_smithy_eventstream::frame::write_message_to(&message, &mut body).unwrap();
    }
    let stream = |body: &[u8]| {
        let kind = "content-type: application/vnd.amazon.eventstream\r\n".to_owned();
        let server = Server::start([Answer::Reply(200, kind, body.into())]);
        let client = builder(Provider::Bedrock, &server)
            .build()?
            .into_blocking()?;
        client.stream(&mut client.session(Order::checker(), "An order")?, |_| {})
    };
    assert_eq!(stream(&body).unwrap().value().quantity, 3);
    assert_eq!(
        stream(&body[..body.len() - 1])
            .unwrap_err()
            .failure()
            .unwrap()
            .reject_layer(),
        Layer::Truncation
    );
    let digit = body.windows(4).position(|bytes| bytes == b": 3,").unwrap() + 2;
    body[digit] = b'9';
    assert!(stream(&body).unwrap_err().to_string().contains("damaged"));
}

#[tokio::test]
async fn an_async_check_of_the_callers_goes_back_to_the_model() {
    let script = Script::new().reply(GOOD).reply(GOOD.replace("AB", "CD"));
    let client = Client::scripted(Api::Anthropic, &script);
    let task = tokio::spawn(async move {
        let mut session = client.session(Order::checker(), "An order").unwrap();
        loop {
            let order = client.run(&mut session).await.unwrap().into_accepted();
            if async { order.sku == "CD-1234" }.await {
                return session.attempts().len();
            }
            assert!(matches!(
                session.reject([Violation::new("is unknown").at("sku").retry()]),
                Step::Retry
            ));
        }
    });
    assert_eq!(task.await.unwrap(), 2);
    assert!(
        script.requests()[1]
            .to_string()
            .contains("$.sku: is unknown")
    );
}

#[test]
fn a_dropped_stream_is_sent_again() {
    let event = |end| {
        format!(
            "data: {}\n\n",
            json!({ "choices": [{ "delta": { "content": GOOD }, "finish_reason": end }] })
        )
    };
    let server = Server::start([
        Answer::Drop(event(None).into()),
        Answer::ok(event(Some("stop"))),
    ]);
    let client = builder(Provider::OpenAi, &server)
        .build()
        .unwrap()
        .into_blocking()
        .unwrap();
    let outcome = client
        .stream(
            &mut client.session(Order::checker(), "An order").unwrap(),
            |_| (),
        )
        .unwrap();
    assert_eq!(
        (outcome.validation_attempts(), server.requests().len()),
        (1, 2)
    );
}

#[test]
fn an_error_body_may_ask_for_a_wait_or_refuse() {
    let fail = |provider, status, error: serde_json::Value| {
        let body = json!({ "error": error }).to_string().into();
        ask(builder(
            provider,
            &Server::start([Answer::Reply(status, String::new(), body)]),
        ))
        .unwrap_err()
    };
    assert!(
        fail(
            Provider::Gemini,
            429,
            json!({ "details": [{ "retryDelay": "3600s" }] })
        )
        .to_string()
        .contains("3600 s")
    );
    let refused = fail(
        Provider::Azure,
        400,
        json!({ "code": "content_filter", "message": format!("No, {KEY}") }),
    );
    assert_eq!(
        refused.failure().unwrap().rejection().unwrap().refusal(),
        Some("No, [redacted]")
    );
}

#[test]
fn a_session_that_has_ended_sends_nothing() {
    let script = Script::new()
        .completion(Completion::from_text("").with_refusal("No."))
        .reply("[8]");
    let client = Client::scripted(Api::Chat, &script)
        .into_blocking()
        .unwrap();
    let mut session = client.session(Vec::<u8>::checker(), "x").unwrap();
    client.run(&mut session).unwrap_err();
    for error in [
        client.run(&mut session).unwrap_err(),
        client.stream(&mut session, |_| ()).unwrap_err(),
    ] {
        assert!(
            error.to_string().contains("already ended") && error.to_string().contains("refus"),
            "{error}"
        );
        assert_eq!(error.failure().unwrap().validation_attempts(), 1);
    }
    assert_eq!(script.requests().len(), 1);
}

#[test]
fn a_fallbacks_value_comes_from_the_callers_last_rejection() {
    let script = Script::new()
        .reply("[7]")
        .reply("[7,1]")
        .reply("[7,2]")
        .reply("[8]");
    let client = Client::scripted(Api::Chat, &script)
        .into_blocking()
        .unwrap();
    let mut session = client
        .session(Vec::<u8>::checker(), "x")
        .unwrap()
        .fallback(|_| Some(vec![9]));
    let mut outcome = client.run(&mut session).unwrap();
    while outcome.value()[0] == 7 {
        outcome = match session.reject([Violation::new("is taken").retry()]) {
            Step::Retry => client.run(&mut session).unwrap(),
            Step::Accepted(fallback) => fallback,
            Step::Failed(failure) => panic!("{failure}"),
        };
    }
    assert_eq!(**outcome.value(), [9]);
    client.run(&mut session).unwrap_err();
    assert_eq!(script.requests().len(), 3);
}

fn chat_event(delta: &str, finish: Option<&str>) -> String {
    format!(
        "data: {}\n\n",
        json!({ "choices": [{ "delta": { "content": delta }, "finish_reason": finish }] })
    )
}

const CHAT_USAGE: &str = "data: {\"choices\": [], \"usage\": {\"completion_tokens\": 21}}\n\n";
const DONE: &str = "data: [DONE]\n\n";

/// With no limit on time, a client that waits for the end of a lingering body never returns.
fn stream(builder: ClientBuilder) -> Result<Outcome<Order>, Error> {
    let client = builder
        .timeout(Duration::MAX)
        .stall_timeout(Duration::MAX)
        .build()?
        .into_blocking()?;
    client.stream(
        &mut client.session(Order::checker(), Prompt::from("An order").max_tokens(9))?,
        |_| (),
    )
}

#[test]
fn a_finished_stream_is_kept_with_its_usage_however_the_connection_ends() {
    let answer = chat_event(GOOD, Some("stop"));
    let gemini = json!({
        "candidates": [{ "content": { "parts": [{ "text": GOOD }] }, "finishReason": "STOP" }],
        "usageMetadata": { "candidatesTokenCount": 21 }
    });
    let gemini = format!("data: {gemini}\n\n");
    let chat = format!("{answer}{CHAT_USAGE}{DONE}");
    for (provider, answer) in [
        (Provider::OpenAi, Answer::Drop(chat.clone().into())),
        (Provider::OpenAi, Answer::Linger(vec![chat.into()])),
        (
            Provider::OpenAi,
            Answer::Linger(vec![answer.into(), format!("{CHAT_USAGE}{DONE}").into()]),
        ),
        (Provider::Gemini, Answer::Drop(gemini.clone().into())),
        (Provider::Gemini, Answer::Linger(vec![gemini.into()])),
    ] {
        let server = Server::start([answer]);
        let outcome = stream(builder(provider, &server)).unwrap();
        assert_eq!(
            outcome.attempts()[0].usage().output_tokens,
            Some(21),
            "{provider}"
        );
        assert_eq!(server.requests().len(), 1, "{provider}");
    }
}

#[test]
fn what_follows_the_end_of_a_stream_is_still_judged() {
    let finished = chat_event(GOOD, Some("stop")) + DONE;
    let error = "data: {\"error\": {\"message\": \"upstream failed\"}}\n\n";
    let second_reply = chat_event(&GOOD.replace(": 3", ": 4"), Some("stop"));
    for rest in [error, &error[..20], &second_reply] {
        let body = format!("{finished}{rest}").into_bytes();
        for answer in [Answer::Drop(body.clone()), Answer::Linger(vec![body])] {
            let error = stream(builder(Provider::OpenAi, &Server::start([answer]))).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Provider, "{error}");
        }
    }
}

#[test]
fn any_duration_can_be_set_or_asked_for() {
    let unlimited = |server: &Server| {
        let builder = builder(Provider::OpenAi, server);
        builder
            .timeout(Duration::MAX)
            .stall_timeout(Duration::MAX)
            .max_wait(Duration::MAX)
    };
    assert_eq!(ask(unlimited(&Server::start([good()]))).unwrap(), 1);

    let in_body = json!({ "error": { "details": [{ "retryDelay": "1e30s" }] } }).to_string();
    for answer in [
        status(429, "retry-after: 1e30\r\n"),
        status(429, "retry-after: 18446744073709551615\r\n"),
        status(429, "retry-after-ms: inf\r\n"),
        status(429, "retry-after: Fri, 31 Dec 9999 23:59:59 GMT\r\n"),
        Answer::Reply(429, String::new(), in_body.into()),
    ] {
        let error = ask(unlimited(&Server::start([answer]))).unwrap_err();
        assert!(error.to_string().contains("passes the limit"), "{error}");
    }
}

#[test]
fn another_dialect_leaves_the_host_as_it_is() {
    for (provider, dialect, budget) in [
        (Provider::OpenAi, Dialect::Plain, "max_completion_tokens"),
        (Provider::Azure, Dialect::Plain, "max_completion_tokens"),
        (Provider::Vllm, Dialect::OpenAi, "max_tokens"),
    ] {
        let server = Server::start([Answer::ok(chat_event(GOOD, Some("stop")))]);
        stream(builder(provider, &server)).unwrap();
        stream(builder(provider, &server).dialect(dialect)).unwrap();
        let [own, other] = [0, 1].map(|index| server.requests().remove(index).body);
        assert_eq!(other[budget], 9, "{provider}");
        assert_eq!(other["stream_options"], own["stream_options"], "{provider}");
    }
}

#[test]
fn a_key_that_the_model_repeats_reaches_no_record() {
    let long_key = format!("sk-proj-{}", "0123456789".repeat(12));
    for key in [KEY, &long_key] {
        let reply = json!({ key: 1, "sku": key }).to_string();
        let body =
            json!({ "choices": [{ "message": { "content": reply }, "finish_reason": "stop" }] });
        let server = Server::start([Answer::ok(body.to_string())]);
        let client = builder(Provider::OpenAi, &server)
            .api_key(key)
            .build()
            .unwrap()
            .into_blocking()
            .unwrap();
        let mut session = client
            .session(Order::checker(), Prompt::from("x").keep_raw(true))
            .unwrap();
        let error = client.run(&mut session).unwrap_err();
        let shown = format!("{error} {error:?} {} {session:?}", json!(error.failure()));
        assert!(
            shown.contains("[redacted]") && !shown.contains("0123456789"),
            "{shown}"
        );
    }
}

#[test]
fn an_error_names_its_cause() {
    let reply =
        |status, headers: &str, body: &[u8]| Answer::Reply(status, headers.to_owned(), body.into());
    let gzip = [0x1f, 0x8b, 8, 0, 0xff];
    for (answer, cause) in [
        (
            reply(401, "", format!("Bad key {KEY}\n").as_bytes()),
            "401 Unauthorized: Bad key [redacted]",
        ),
        (
            reply(503, "", b"no healthy\nupstream\x1b[2J"),
            r"no healthy\nupstream\u001b[2J",
        ),
        (
            reply(200, "content-encoding: gzip\r\n", &gzip),
            "compressed (gzip)",
        ),
        (
            reply(500, "content-encoding: gzip\r\n", &gzip),
            "compressed (gzip)",
        ),
        (
            reply(301, "location: /v2/chat?token=abc\r\n", b""),
            "/v2/chat is not followed",
        ),
        (
            reply(302, "location: /login\r\n", b""),
            "/login is not followed",
        ),
    ] {
        let server = Server::start([answer]);
        for error in [
            ask(builder(Provider::OpenAi, &server)).unwrap_err(),
            stream(builder(Provider::OpenAi, &server)).unwrap_err(),
        ] {
            assert!(error.to_string().contains(cause), "{error}");
        }
        assert!(
            server.requests()[0]
                .headers
                .contains(&"accept-encoding: identity".to_owned())
        );
    }
}

#[tokio::test]
async fn the_blocking_client_works_where_a_thread_may_block() {
    let server = Server::start([good()]);
    let in_async_code = || ask(builder(Provider::OpenAi, &server)).unwrap_err().kind();
    assert_eq!(in_async_code(), ErrorKind::Config);

    let builder = builder(Provider::OpenAi, &server);
    let task = tokio::task::spawn_blocking(|| ask(builder));
    assert_eq!(task.await.unwrap().unwrap(), 1);
}
