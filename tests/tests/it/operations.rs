//! What a team needs in production: credentials, transports, resends, records and spans.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use aws_smithy_eventstream::frame::write_message_to;
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use contract_client::{Client, ClientBuilder, Error, ErrorKind, Provider, Transport, reqwest};
use contract_core::{Call, Failure, Layer, LlmContract, Outcome, Prompt, Stop, Toolbox};
use contract_tests::server::{Answer, Server};
use serde_json::{Value, json};

use crate::client::builder;

fn says(message: Value) -> Answer {
    let choice = json!({ "message": message, "finish_reason": "stop" });
    let usage = json!({ "prompt_tokens": 40, "completion_tokens": 5 });
    let body = json!({ "id": "resp_1", "model": "m-2026", "choices": [choice], "usage": usage });
    Answer::Reply(
        200,
        "x-request-id: req_1\r\n".into(),
        body.to_string().into(),
    )
}

fn seven() -> Answer {
    says(json!({ "content": "7" }))
}

fn ask(builder: ClientBuilder) -> Result<Outcome<u8>, Error> {
    builder
        .max_wait(Duration::from_millis(1))
        .build()?
        .into_blocking()?
        .ask("Pick.")
}

#[test]
fn a_passing_fault_is_sent_again_whatever_its_status() {
    let inside = |error: Value| Answer::ok(json!({ "error": error }).to_string());
    let status = |status, headers: &str, error: Value| {
        Answer::Reply(
            status,
            headers.into(),
            json!({ "error": error }).to_string().into(),
        )
    };
    let table = [
        (inside(json!({ "type": "overloaded_error" })), 3),
        (inside(json!({ "code": 502, "message": "x" })), 3),
        (inside(json!({ "code": "server_error" })), 3),
        (
            Answer::ok(r#"{"modelStreamErrorException": {"message": "x"}}"#),
            3,
        ),
        (
            Answer::ok(r#"{"validationException": {"message": "x"}}"#),
            1,
        ),
        (inside(json!({ "code": 400, "message": "x" })), 1),
        (
            inside(json!({ "code": 429, "type": "insufficient_quota" })),
            1,
        ),
        (status(409, "", json!({})), 3),
        (status(400, "x-should-retry: true\r\n", json!({})), 3),
        (status(400, "", json!({ "type": "server_error" })), 1),
        (
            status(429, "", json!({ "code": "credit_balance_exhausted" })),
            1,
        ),
        (
            status(429, "", json!({ "code": "project_spend_limit_exceeded" })),
            1,
        ),
    ];
    for (index, (answer, requests)) in table.into_iter().enumerate() {
        let server = Server::start([answer]);
        let error = ask(builder(Provider::OpenAi, &server)).unwrap_err();
        assert_eq!(
            (
                server.requests().len(),
                error.failure().unwrap().validation_attempts()
            ),
            (requests, 1),
            "row {index}"
        );
    }
}

#[test]
fn an_error_frame_of_bedrock_keeps_its_words_and_a_damaged_one_is_no_reply() {
    let text = |name: &'static str, value: &'static str| {
        Header::new(name, HeaderValue::String(value.into()))
    };
    let message = Message::new("")
        .add_header(Header::new("sent", HeaderValue::Int64(1)))
        .add_header(text(":message-type", "error"))
        .add_header(text(":error-message", "no such model"));
    let mut frame = Vec::new();
    write_message_to(&message, &mut frame).unwrap();
    let mut damaged = frame.clone();
    damaged[frame.len() - 6] ^= 1;
    for (bytes, expected) in [(frame, "no such model"), (damaged, "damaged")] {
        let server = Server::start([Answer::Reply(
            200,
            "content-type: application/vnd.amazon.eventstream\r\n".into(),
            bytes,
        )]);
        let client = builder(Provider::Bedrock, &server)
            .build()
            .unwrap()
            .into_blocking()
            .unwrap();
        let error = client
            .stream(&mut client.session(u8::checker(), "Pick.").unwrap(), |_| {})
            .unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn a_token_is_fetched_for_each_try_and_reaches_no_error() {
    let server = Server::start([
        Answer::Reply(503, String::new(), "".into()),
        Answer::Reply(401, String::new(), "bad token-0001".into()),
    ]);
    let count = AtomicUsize::new(0);
    let fetch = move || {
        std::future::ready(Ok::<_, Error>(format!(
            "token-{:04}\n",
            count.fetch_add(1, Ordering::Relaxed)
        )))
    };
    let error = ask(builder(Provider::Azure, &server).bearer_token_from(fetch)).unwrap_err();
    assert!(!format!("{error:?}").contains("token-0001"), "{error:?}");
    for (index, request) in server.requests().iter().enumerate() {
        assert!(
            request
                .headers
                .contains(&format!("authorization: bearer token-000{index}"))
        );
        assert!(!request.headers.concat().contains("api-key"));
    }

    let error =
        ask(builder(Provider::Azure, &server).api_key_from(|| async { Err("the vault is shut") }))
            .unwrap_err();
    assert_eq!(
        (error.kind(), server.requests().len()),
        (ErrorKind::Credentials, 2)
    );
    assert_eq!(
        std::error::Error::source(&error).unwrap().to_string(),
        "the vault is shut"
    );
}

#[test]
fn a_transport_sees_each_try_and_keeps_the_time_limit() {
    struct Recorder(Arc<Mutex<Vec<String>>>);
    impl Transport for Recorder {
        async fn send(
            &self,
            request: reqwest::Request,
        ) -> Result<reqwest::Response, Box<dyn std::error::Error + Send + Sync>> {
            self.0.lock().unwrap().push(request.url().path().to_owned());
            if self.0.lock().unwrap().len() == 1 {
                return Err("the cable is out".into());
            }
            Ok(reqwest::Client::builder()
                .no_proxy()
                .build()?
                .execute(request)
                .await?)
        }
    }
    let (server, seen) = (Server::start([seven(), Answer::Stall]), Arc::default());
    let recorded = || builder(Provider::OpenAi, &server).transport(Recorder(Arc::clone(&seen)));
    assert_eq!(**ask(recorded()).unwrap().value(), 7);
    assert_eq!(*seen.lock().unwrap(), ["/v1/chat/completions"; 2]);
    assert_eq!(
        ask(recorded().timeout(Duration::from_millis(50)))
            .unwrap_err()
            .kind(),
        ErrorKind::Timeout
    );
}

/// The request that Claude on Vertex AI gets.
pub(crate) fn request_to_vertex() -> contract_tests::server::Request {
    let body = json!({ "type": "message", "content": [{ "type": "text", "text": "7" }], "stop_reason": "end_turn" });
    let server = Server::start([Answer::ok(body.to_string())]);
    let base = format!("{}/v1/projects/p/locations/global", server.url);
    ask(Client::builder(Provider::VertexAnthropic, "claude@1")
        .base_url(base)
        .api_key("token"))
    .unwrap();
    server.requests().remove(0)
}

#[test]
fn claude_on_vertex_has_its_model_in_the_path() {
    let request = request_to_vertex();
    assert!(
        request
            .path
            .ends_with("/global/publishers/anthropic/models/claude@1:rawPredict")
    );
    assert!(request.body["model"].is_null() && request.body["anthropic_version"].is_string());
    assert!(
        request
            .headers
            .contains(&"authorization: bearer token".to_owned())
    );
}

#[test]
fn an_outcome_and_an_error_say_who_served_them() {
    let limited = Answer::Reply(
        429,
        "retry-after: 120\r\nx-request-id: req_2\r\n".into(),
        "".into(),
    );
    let server = Server::start([seven(), limited]);
    let record = json!(ask(builder(Provider::OpenAi, &server)).unwrap());
    assert_eq!(
        (&record["value"], &record["usage"]["input_tokens"]),
        (&json!(7), &json!(40))
    );
    assert_eq!(
        ["served_model", "response_id", "request_id"].map(|key| &record["attempts"][0][key]),
        ["m-2026", "resp_1", "req_1"]
    );

    let error = ask(builder(Provider::OpenAi, &server)).unwrap_err();
    assert_eq!(
        (error.retry_after(), error.request_id()),
        (Some(Duration::from_secs(120)), Some("req_2"))
    );
    let stored = json!(error.failure());
    assert_eq!(
        json!(serde_json::from_value::<Failure>(stored.clone()).unwrap()),
        stored
    );
}

#[test]
fn a_failure_that_the_release_wrote_is_read_back_whole() {
    let stored: Value = include_str!("../../cases/failure-1.json").parse().unwrap();
    let failure: Failure = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(
        (failure.stop(), failure.reject_layer()),
        (Stop::Retries, Layer::Schema)
    );
    assert_eq!(failure.rejection().unwrap().raw(), "400");
    assert_eq!(json!(failure), stored);
}

#[test]
fn each_request_and_call_has_a_span_with_no_text() {
    let call =
        json!({ "id": "a", "function": { "name": "find", "arguments": r#"{"name": "secret"}"# } });
    let server = Server::start([says(json!({ "tool_calls": [call] })), seven()]);
    let log = tempfile::NamedTempFile::new().unwrap();
    // While there is only one subscriber, tracing asks that of whichever thread first meets a span.
    let _second = tracing::Dispatch::new(tracing_subscriber::registry());
    let subscriber = tracing_subscriber::fmt()
        .with_span_events(tracing_subscriber::fmt::format::FmtSpan::CLOSE)
        .with_writer(Arc::new(log.reopen().unwrap()))
        .finish();
    tracing::subscriber::with_default(subscriber, || {
        let client = builder(Provider::Azure, &server)
            .build()
            .unwrap()
            .into_blocking()
            .unwrap();
        let toolbox = Toolbox::default().with_tool(
            "find",
            "",
            json!({ "properties": { "name": { "type": "string" } } }),
        );
        let mut talk = client
            .conversation(toolbox.unwrap(), u8::checker(), Prompt::from("A secret."))
            .unwrap();
        client
            .converse(&mut talk, |_: Call<()>| Err::<(), _>("a secret"))
            .unwrap();
    });
    let log = std::fs::read_to_string(log.path()).unwrap();
    for (field, count) in [
        (r#"gen_ai.provider.name="azure.ai.openai""#, 2),
        (r#"gen_ai.response.model="m-2026""#, 2),
        ("gen_ai.usage.input_tokens=40", 2),
        (r#"otel.name="execute_tool find""#, 1),
        (r#"error.type="tool_error""#, 1),
        ("exception.type=", 1),
    ] {
        assert_eq!(log.matches(field).count(), count, "{field} in {log}");
    }
    assert!(!log.contains("secret"), "{log}");
}
