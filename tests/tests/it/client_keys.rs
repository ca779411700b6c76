//! A key reaches no record and no other host, and no value has a stand-in in its place.

use contract_client::reqwest::redirect::Policy;
use contract_client::{Client, ClientBuilder, Error, ErrorKind, Provider, blocking, reqwest};
use contract_core::{Call, LlmContract, Outcome, Prompt, Toolbox};
use contract_tests::server::{Answer, Server};
use serde_json::{Value, json};

use crate::client::builder;

const KEY: &str = "sk-Abc/def+0123456789xyzSECRET";

fn client(server: &Server) -> blocking::Client {
    built(builder(Provider::OpenAi, server).api_key(KEY))
}

fn built(builder: ClientBuilder) -> blocking::Client {
    builder.build().unwrap().into_blocking().unwrap()
}

fn body(message: Value) -> Value {
    json!({ "choices": [{ "message": message, "finish_reason": "stop" }] })
}

fn says(text: &str) -> Value {
    body(json!({ "content": json!({ "value": text }).to_string() }))
}

fn start(bodies: impl IntoIterator<Item = Value>) -> Server {
    Server::start(bodies.into_iter().map(|body| Answer::ok(body.to_string())))
}

fn events(deltas: impl IntoIterator<Item = Value>) -> String {
    let event = |choice: Value| format!("data: {}\n\n", json!({ "choices": [choice] }));
    let deltas = deltas.into_iter().map(|delta| json!({ "delta": delta }));
    let end = json!({ "delta": {}, "finish_reason": "stop" });
    deltas.chain([end]).map(event).collect::<String>() + "data: [DONE]\n\n"
}

fn prompt() -> Prompt {
    Prompt::from("Say something.").keep_raw(true)
}

fn shown(error: &Error) -> String {
    let history = error.failure().map(|failure| failure.history());
    format!("{error} {error:?} {}", json!([error.failure(), history]))
}

#[track_caller]
fn assert_clean(text: &str) {
    assert!(!text.contains("SECRET"), "{text}");
}

fn call(arguments: &str) -> Value {
    let function = json!({ "name": "note", "arguments": arguments });
    json!({ "tool_calls": [{ "index": 0, "id": "a", "function": function }] })
}

fn notes() -> Toolbox<()> {
    let schema = json!({ "properties": { "text": { "type": "string" } }, "required": ["text"] });
    Toolbox::default().with_tool("note", "", schema).unwrap()
}

#[test]
fn a_reply_that_held_the_key_is_asked_for_again_and_never_accepted() {
    let escaped = r#"{"value": "\u0073k-Abc\/def+0123456789xyzSECRET"}"#;
    for reply in [
        says(KEY),
        says("sk-Abc%2Fdef%2B0123456789xyzSECRET"),
        body(json!({ "content": escaped })),
    ] {
        let error = client(&start([reply.clone()])).ask::<String>(prompt());
        let error = shown(&error.unwrap_err());
        assert!(error.contains("key_in_reply"), "{error}");
        assert_clean(&error);

        let outcome = client(&start([reply, says("[redacted]")])).ask::<String>(prompt());
        let outcome = outcome.unwrap();
        assert_eq!(outcome.validation_attempts(), 2);
        assert_eq!(**outcome.value(), "[redacted]");
    }
}

#[test]
fn a_conversation_runs_no_call_that_held_the_key_and_parks_without_it() {
    let (start, end) = KEY.split_at(9);
    let more = json!({ "arguments": format!(r#"{end}"}}"#) });
    let thought = |text: &str| json!({ "reasoning_content": text });
    for reply in [
        body(call(&json!({ "text": KEY }).to_string())).to_string(),
        body(json!({ "content": format!("No JSON, but {KEY}") })).to_string(),
        events([
            call(&format!(r#"{{"text": "{start}"#)),
            json!({ "tool_calls": [{ "index": 0, "function": more }] }),
        ]),
        events([thought(start), thought(end), call(r#"{"text": "a"}"#)]),
    ] {
        let client = client(&Server::start([Answer::ok(reply)]));
        let mut talk = client
            .conversation(notes(), bool::checker(), prompt())
            .unwrap();
        let handler = |call: Call<()>| -> Result<(), String> { panic!("{call:?} must not run") };
        assert_clean(&shown(&client.converse(&mut talk, handler).unwrap_err()));
        assert_clean(&talk.park());
    }
}

#[test]
fn a_key_that_is_split_over_chunks_or_events_is_never_shown() {
    let text = |text: &str| json!({ "content": text });
    let whole = events([text(&json!({ "value": KEY }).to_string())]);
    let (first, second) = whole.split_at(whole.find("0123").unwrap());
    let (start, end) = KEY.split_at(9);
    for answer in [
        Answer::Linger(vec![first.into(), second.into()]),
        Answer::ok(events([r#"{"value": ""#, start, end, r#""}"#].map(text))),
    ] {
        let client = client(&Server::start([answer]));
        let mut session = client
            .session(String::checker(), prompt().retries(0))
            .unwrap();
        let result = client.stream(&mut session, |stream| assert_clean(stream.text()));
        assert_clean(&shown(&result.unwrap_err()));
    }
}

#[test]
fn a_key_beside_the_answer_is_taken_out_and_the_answer_is_kept() {
    let mut reply = says("fine");
    (reply["model"], reply["id"]) = (KEY.into(), KEY.into());
    let header = format!("x-request-id: {KEY}\r\n");
    let server = Server::start([Answer::Reply(200, header, reply.to_string().into())]);
    let outcome = client(&server).ask::<String>(prompt()).unwrap();
    assert_eq!(**outcome.value(), "fine");
    assert_eq!(outcome.attempts()[0].served_model(), Some("[redacted]"));
    assert_clean(&format!("{outcome:?} {}", json!(outcome)));
}

#[test]
fn what_a_base_url_carries_is_taken_out_of_an_error() {
    for (login, query, echo, secret) in [
        (
            "",
            "?key=a%2Fb1-SECRET",
            "no /v1?key=a%2Fb1-SECRET",
            "SECRET",
        ),
        ("", "?key=a%2Fb1-SECRET", "bad key a/b1-SECRET", "SECRET"),
        ("", "?key=s3cret", "no /v1?key=s3cret", "s3cret"),
        ("u:pw0123456@", "", "bad Basic dTpwdzAxMjM0NTY=", "dTpw"),
        ("u:p%40ss-SECRET@", "", "bad password p@ss-SECRET", "SECRET"),
        ("t0ken-SECRET@", "", "bad user t0ken-SECRET", "SECRET"),
    ] {
        for body in [echo.to_owned(), json!({ "error": echo }).to_string()] {
            let server = Server::start([Answer::Reply(404, String::new(), body.into())]);
            let url = server.url.replace("//", &format!("//{login}")) + query;
            let client = built(builder(Provider::OpenAi, &server).base_url(url));
            let error = shown(&client.ask::<String>(prompt()).unwrap_err());
            assert!(error.contains("[redacted]"), "{error}");
            assert!(!error.contains(secret), "{error}");
        }
    }
}

#[test]
fn a_placeholder_or_a_setting_spoils_no_reply() {
    let tenant = "7f3a9c2e-41d8";
    let text = format!("ollama not-needed lm-studio content application/json {tenant}");
    let server = start([says(&text)]);
    for key in ["ollama", "not-needed", "lm-studio", "content"] {
        let builder = builder(Provider::OpenAi, &server)
            .api_key(key)
            .header("accept", "application/json")
            .header("x-tenant", tenant);
        let outcome = built(builder).ask::<String>(format!("I am of {tenant}."));
        assert_eq!(**outcome.unwrap().value(), text);
    }
}

fn ask_by(policy: Policy, builder: ClientBuilder) -> Result<Outcome<String>, Error> {
    let http = reqwest::Client::builder().no_proxy().redirect(policy);
    let client = builder.http_client(http.build().unwrap()).build()?;
    client.into_blocking()?.ask(prompt())
}

#[test]
fn no_key_follows_a_redirect_with_a_client_of_the_callers() {
    let other = start([says("fine")]);
    for status in [301, 302, 303, 307, 308] {
        let location = format!("location: {}/v1\r\n", other.url);
        let server = Server::start([Answer::Reply(status, location, Vec::new())]);
        let azure = || builder(Provider::Azure, &server);
        let fetch = || async { Ok::<_, Error>(KEY.to_owned()) };
        for builder in [azure(), azure().api_key_from(fetch)] {
            let error = ask_by(Policy::default(), builder).unwrap_err();
            assert!(error.to_string().contains("Policy::none()"), "{error}");
        }
        let error = ask_by(Policy::none(), azure()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Status(status));
    }
    assert!(other.requests().is_empty());

    ask_by(Policy::none(), builder(Provider::Azure, &other)).unwrap();
    let keyless = Client::builder(Provider::Compatible, "m").base_url(&other.url);
    ask_by(Policy::default(), keyless).unwrap();
}
