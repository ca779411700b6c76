//! Drives the server over HTTP on loopback, with a script for the model.

use std::path::Path;

use contract_client::{Client, Script, reqwest};
use contract_core::{Api, Completion, Conversation, LlmContract};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use super::{prompt, router, save, tools};

/// Dropping it stops every task of the server, so only the files are left.
struct Server {
    runtime: Runtime,
    url: String,
}

impl Server {
    fn start(script: &Script, chats: &Path) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let url = format!("http://{}/chats/1", listener.local_addr().unwrap());
        let app = router(Client::scripted(Api::Anthropic, script), chats.to_owned());
        runtime.spawn(async { axum::serve(listener, app).await });
        Self { runtime, url }
    }

    /// Gives the events, or the status if there is no stream.
    fn post(&self, input: Value) -> Result<Vec<Value>, u16> {
        self.runtime.block_on(async {
            let http = reqwest::Client::builder().no_proxy().build().unwrap();
            let request = http
                .post(&self.url)
                .header("content-type", "application/json");
            let response = request.body(input.to_string()).send().await.unwrap();
            if !response.status().is_success() {
                return Err(response.status().as_u16());
            }
            assert_eq!(response.headers()["content-type"], "text/event-stream");
            let text = response.text().await.unwrap();
            let data = text.lines().filter_map(|line| line.strip_prefix("data: "));
            Ok(data
                .map(|json| serde_json::from_str(json).unwrap())
                .collect())
        })
    }
}

/// One line for each event that is not about a growing reply.
fn outline(events: &[Value]) -> Vec<String> {
    let line = |event: &Value| {
        let kind = event["type"]
            .as_str()
            .filter(|kind| !["partial", "restart"].contains(kind))?;
        let detail = ["tool", "value", "why"]
            .iter()
            .find_map(|key| event[key].as_str())?;
        Some(format!("{kind} {detail}"))
    };
    events.iter().filter_map(line).collect()
}

#[test]
fn a_chat_lasts_through_turns_an_approval_restarts_and_an_outage() {
    let chats = tempfile::tempdir().unwrap();
    let script = Script::new()
        .reply("Which item came broken?")
        .call("find_orders", "{}")
        // No message and no result has this order, so the call never gets as far as waiting.
        .call("refund", json!({ "order": "ORD-8", "cents": 1999 }))
        .call("refund", json!({ "order": "ORD-7", "cents": 1999 }));
    let server = Server::start(&script, chats.path());
    let events = server
        .post(json!({ "say": "Something came broken." }))
        .unwrap();
    assert_eq!(events[0], json!({ "type": "partial", "value": "Which" }));
    assert_eq!(outline(&events), ["answer Which item came broken?"]);

    let events = server.post(json!({ "say": "The mug." })).unwrap();
    let expected = [
        "call_started find_orders",
        "call_ended find_orders",
        "call_waiting refund",
        "stopped Waiting",
    ];
    assert_eq!(outline(&events), expected);
    let waiting = &events[events.len() - 2];
    assert_eq!(waiting["arguments"], r#"{"order":"ORD-7","cents":1999}"#);
    let approval = json!({ "approve": waiting["id"] });
    drop(server);

    let script = Script::new().completion(Completion::from_error("overloaded"));
    let server = Server::start(&script, chats.path());
    let events = server.post(approval.clone()).unwrap();
    assert_eq!(
        outline(&events),
        [
            "call_started refund",
            "call_ended refund",
            "stopped Provider"
        ]
    );
    assert_eq!(events[0]["id"], waiting["id"]);
    drop(server);

    let script = Script::new()
        .reply("It is paid back.")
        .call("note", json!({ "text": "Happy" }))
        .reply("Goodbye.");
    let server = Server::start(&script, chats.path());
    assert_eq!(server.post(approval), Err(409));
    assert_eq!(server.post(json!({ "say": " " })), Err(400));
    assert_eq!(
        outline(&server.post(json!("go_on")).unwrap()),
        ["answer It is paid back."]
    );
    let events = server.post(json!({ "say": "Thank you." })).unwrap();
    assert_eq!(
        outline(&events),
        ["call_started note", "call_ended note", "answer Goodbye."]
    );

    let history = script.requests()[2]["messages"].to_string();
    for once in [
        "Something came broken.",
        "The mug.",
        r#"\"paid\":1999"#,
        "Thank you.",
    ] {
        assert_eq!(history.matches(once).count(), 1, "{once} in {history}");
    }
}

#[tokio::test]
async fn of_two_workers_only_the_first_can_store() {
    let chats = tempfile::tempdir().unwrap();
    let folder = chats.path().join("1");
    std::fs::create_dir(&folder).unwrap();
    let talk = Conversation::new(
        tools().unwrap(),
        String::checker(),
        Api::Chat,
        "m",
        prompt(),
    );
    let parked = talk.unwrap().park();
    let [mut first, mut second] = ["One", "Two"].map(|text| {
        let mut talk = Conversation::resume(tools().unwrap(), String::checker(), &parked).unwrap();
        talk.say(text).unwrap();
        let folder = folder.clone();
        talk.store_with(move |point| save(folder.clone(), point))
    });
    first.store().await.unwrap();
    second.store().await.unwrap_err();
    second.say("Three").unwrap();
    second.store().await.unwrap_err();
    first.say("Four").unwrap();
    first.store().await.unwrap();
}

#[test]
fn the_server_has_at_most_forty_lines() {
    let (_, code) = include_str!("main.rs").split_once("\n/// ").unwrap();
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with("//");
    let count = code.lines().skip(1).filter(is_code).count();
    assert!(count <= 40, "{count}");
}
