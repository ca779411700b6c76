//! The client's dialect setting, and what its errors say about their causes.

use std::error::Error as _;

use contract_client::{Client, ClientBuilder, Error, ErrorKind, Provider, Script};
use contract_core::{Api, Dialect, Failure, LlmContract, Prompt, SchemaError};
use contract_tests::server::{Answer, Server};
use serde_json::json;

use crate::client::builder;

#[derive(Debug, serde::Deserialize, LlmContract)]
struct Note {
    text: Option<String>,
}

fn error_of(builder: ClientBuilder) -> Error {
    let client = builder.build().unwrap().into_blocking().unwrap();
    client.send(&json!({})).unwrap_err()
}

#[test]
fn a_dialect_changes_the_schema_and_nothing_else() {
    let message = json!({ "content": r#"{"text": "a"}"# });
    let body = json!({ "choices": [{ "message": message, "finish_reason": "stop" }] });
    let server = Server::start([Answer::ok(body.to_string())]);
    for dialect in [Dialect::OpenAi, Dialect::Plain] {
        let client = builder(Provider::OpenAi, &server).dialect(dialect);
        let client = client.build().unwrap().into_blocking().unwrap();
        let outcome = client.ask::<Note>(Prompt::new().user("A note").max_tokens(9));
        assert_eq!(outcome.unwrap().into_accepted().text.as_deref(), Some("a"));

        let request = server.requests().pop().unwrap().body;
        let schema = &request["response_format"]["json_schema"]["schema"];
        assert_eq!(*schema, Note::schema(dialect).unwrap());
        assert_eq!(request["max_completion_tokens"], 9);
    }
    assert_ne!(server.requests()[0].body, server.requests()[1].body);
}

#[test]
fn a_providers_error_follows_the_status_and_decides_a_resend() {
    let cases = [
        (
            json!({"code": "busy", "message": "Later"}),
            " (busy): Later (sent 3 times)",
        ),
        (json!({"message": "Later"}), ": Later (sent 3 times)"),
        (json!({}), " (sent 3 times)"),
        (
            json!({"code": "insufficient_quota"}),
            " (insufficient_quota)",
        ),
        (
            json!({"message": "upstream: insufficient_quota"}),
            ": upstream: insufficient_quota",
        ),
    ];
    for (error, detail) in cases {
        let body = json!({ "error": error }).to_string();
        let server = Server::start([Answer::Reply(429, String::new(), body.into())]);
        let error = error_of(builder(Provider::OpenAi, &server));
        assert_eq!(
            error.to_string(),
            format!("HTTP 429 Too Many Requests{detail}")
        );
    }
}

#[test]
fn the_source_of_a_lost_connection_is_redacted() {
    let server = Server::start([Answer::Drop(b"{".to_vec())]);
    // The HTTP library's own message has this word, so it stands in for a key that was echoed.
    let client = builder(Provider::OpenAi, &server).api_key("error");
    let client = client.build().unwrap().into_blocking().unwrap();
    let error = client.ask::<Note>("A note").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Connection);

    let source = error.source().unwrap();
    assert!(source.to_string().starts_with("[redacted] "), "{source}");
    assert!(source.source().is_none());
}

#[test]
fn the_source_of_a_rejection_or_a_bad_schema_keeps_its_type() {
    let error_with = |api: Api| {
        let client = Client::scripted(api, &Script::new().reply("[]"));
        let prompt = Prompt::new().user("A note").retries(0);
        client
            .into_blocking()
            .unwrap()
            .ask::<Note>(prompt)
            .unwrap_err()
    };
    assert!(error_with(Api::Chat).source().unwrap().is::<Failure>());
    assert!(error_with(Api::Mcp).source().unwrap().is::<SchemaError>());
}
