//! Typed partial values, and the client's events. `gallery.rs` holds every type's to its final value.

use contract_client::{Client, Event, Script};
use contract_core::{Api, Extract, LlmContract, LlmTools, Stream};
use futures_util::StreamExt;
use rust_decimal::Decimal;
use serde_json::json;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, LlmContract)]
enum Mood {
    Glad,
    GladEnough,
}

#[derive(Debug, serde::Deserialize, LlmContract)]
#[contract(partial)]
#[allow(dead_code, reason = "only the twin is read")]
struct Refund {
    #[serde(alias = "why")]
    note: Option<String>,
    euros: Option<Decimal>,
    #[invariant(range = ..=9, retry)]
    count: Option<u8>,
    mood: Option<Mood>,
    #[contract(as = Option<std::net::Ipv4Addr>)]
    host: Option<String>,
    #[serde(default)]
    parts: Vec<Self>,
}

#[test]
fn strings_and_lists_grow_and_all_else_appears_whole() {
    let table = [
        (r#"Sure: {""#, json!({})),
        (r#"{"count": 1"#, json!({})),
        (r#"{"count": 12,"#, json!({ "count": 12 })),
        (r#"{"euros": "19"#, json!({})),
        (r#"{"euros": 19.99 "#, json!({ "euros": "19.99" })),
        (r#"{"mood": "Glad"#, json!({})),
        (r#"{"mood": "GladEnough""#, json!({ "mood": "GladEnough" })),
        (r#"{"host": "10.0.0.1"#, json!({})),
        (r#"{"why": "a\n\ud83d"#, json!({ "note": "a\n" })),
        (r#"{"why": "\ud83d\ude00\"#, json!({ "note": "😀" })),
        (
            r#"{"parts": [{}, {"note": "b"#,
            json!({ "parts": [{}, { "note": "b" }] }),
        ),
        (
            r#"{"x": {"note": "a"}, "note": 7, "count": "7", "mood": "Sad","#,
            json!({}),
        ),
        (
            r#"<think>{"note": "a"}</think>{"note": "b"#,
            json!({ "note": "b" }),
        ),
    ];
    for (text, expected) in table {
        let (mut stream, mut partials, mut shown) =
            (Stream::new(), Refund::checker().partials(), None);
        for piece in text.split_inclusive(|_| true) {
            stream.feed_text(piece);
            partials.update(&stream, &mut shown);
        }
        assert_eq!(json!(shown), expected, "{text}");
        assert!(partials.update(&Stream::new(), &mut shown) && shown.is_none());
    }
}

#[derive(Debug, LlmTools)]
#[contract(partial)]
#[allow(dead_code, reason = "only the twin is read")]
enum Desk {
    /// Writes.
    Write { to: String, copies: u8 },
    /// Pays.
    Pay(contract_core::Accepted<Refund>),
    /// Closes.
    Close,
}

#[test]
fn the_arguments_of_each_call_grow() {
    let mut stream = Stream::new();
    let piece = |index, name: Option<&str>, arguments| {
        let call = json!({ "index": index, "function": { "name": name, "arguments": arguments } });
        json!({ "choices": [{ "delta": { "tool_calls": [call] } }] }).to_string()
    };
    let mut calls: Vec<_> = (0..3)
        .map(|index| (Desk::toolbox().partials(index), None))
        .collect();
    for event in [
        piece(0, Some("write"), r#"{"copies": 2, "to": "A"#),
        piece(1, Some("pay"), r#"{"count": 3, "note": "b"#),
        piece(0, None, "da"),
        piece(2, Some("close"), ""),
    ] {
        stream.feed_event(&event);
        for (partials, shown) in &mut calls {
            partials.update(&stream, shown);
        }
    }
    assert!(
        matches!(&calls[0].1, Some(PartialDesk::Write { to: Some(to), copies: Some(2) }) if to == "Ada")
    );
    assert!(matches!(&calls[1].1, Some(PartialDesk::Pay(Some(refund))) if refund.count == Some(3)));
    assert!(matches!(calls[2].1, Some(PartialDesk::Close)));
}

#[tokio::test]
async fn events_can_be_awaited_in_a_spawned_task_and_a_retry_starts_afresh() {
    let script = Script::new()
        .call("write", r#"{"to":"A B","copies":1}"#)
        .reply(r#"{"count":10}"#)
        .reply(r#"{"count":1}"#);
    let client = Client::scripted(Api::Chat, &script);
    let task = tokio::spawn(async move {
        let mut talk = client
            .conversation(Desk::toolbox(), Refund::checker(), "Help")
            .unwrap();
        let mut events = client.converse_events(&mut talk, async |_| Ok::<_, String>("sent"));
        let mut seen = Vec::new();
        while let Some(event) = events.next().await {
            tokio::task::yield_now().await;
            seen.push(match event.unwrap() {
                Event::Partial(refund) => json!(*refund).to_string(),
                Event::PartialCall { call, .. } => format!("{call:?}"),
                other => format!("{other:?}"),
            });
        }
        seen
    });
    let expected = [
        r#"Write { to: Some("A "), copies: None }"#,
        r#"Write { to: Some("A B"), copies: None }"#,
        r#"Write { to: Some("A B"), copies: Some(1) }"#,
        "CallStarted { .. }",
        "CallEnded { .. }",
        "Restart",
        r#"{"count":10}"#,
        "Restart",
        r#"{"count":1}"#,
        "Answer(..)",
    ];
    assert_eq!(task.await.unwrap(), expected);
}

#[tokio::test]
async fn dropping_the_events_stops_the_work() {
    let script = Script::new().reply(r#"{"count": 10}"#).reply("{}");
    let client = Client::scripted(Api::Chat, &script);
    let task = tokio::spawn(async move {
        let mut session = client
            .session(Refund::checker().extract(Extract::Off), "Help")
            .unwrap();
        let first = client.events(&mut session).next().await;
        matches!(first, Some(Ok(Event::Partial(_))))
    });
    assert_eq!((task.await.unwrap(), script.requests().len()), (true, 1));
}
