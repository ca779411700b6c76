//! The client's loops over a conversation: what they store, what they tell, and how they go on.

use std::future::pending;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use contract_client::{Client, ErrorKind, Event, Provider, Script};
use contract_core::{
    Api, Call, Checkpoint, Completion, Conversation, LlmContract, LlmTools, Prompt, Turn,
};
use contract_tests::server::{Answer, Server};
use futures_util::{FutureExt, StreamExt};
use serde_json::{Value, json};

#[derive(Debug, LlmTools)]
enum Bank {
    /// Pays.
    Pay { cents: u32 },
    /// Closes the account.
    #[tool(approval)]
    Close,
}

type Talk = Conversation<Bank, bool>;

/// A store that compares revisions, and a ledger of the calls that reached the handler.
#[derive(Clone, Default)]
struct World(Arc<Mutex<Facts>>);

#[derive(Default)]
struct Facts {
    revision: u64,
    text: String,
    writes: usize,
    failing_write: Option<usize>,
    started: Vec<String>,
}

impl World {
    fn facts(&self) -> std::sync::MutexGuard<'_, Facts> {
        self.0.lock().unwrap()
    }

    fn write(&self, point: Checkpoint) -> Result<(), &'static str> {
        let mut facts = self.facts();
        facts.writes += 1;
        if facts.failing_write == Some(facts.writes) || facts.revision != point.replaces {
            return Err("postgres://secret");
        }
        (facts.revision, facts.text) = (point.revision, point.text);
        Ok(())
    }

    /// The store can be interrupted both before and after it has written.
    fn keep(&self, talk: Talk) -> Talk {
        let world = self.clone();
        talk.store_with(move |point| {
            let world = world.clone();
            async move {
                tokio::task::yield_now().await;
                let written = world.write(point);
                tokio::task::yield_now().await;
                written
            }
        })
    }

    fn load(&self) -> Talk {
        let text = self.facts().text.clone();
        Conversation::resume(Bank::toolbox(), bool::checker(), &text).unwrap()
    }

    /// The store must already know that the call may have run.
    fn pay(&self, call: &Call<Bank>) -> Result<&'static str, String> {
        let id = call.id().unwrap();
        assert!(self.load().finish(id, Ok::<_, String>("")).is_ok());
        self.facts().started.push(id.to_string());
        Ok("paid")
    }

    fn distinct_calls(&self) -> usize {
        let mut ids = self.facts().started.clone();
        ids.dedup();
        ids.len()
    }
}

fn start(script: &Script) -> (Client, Talk) {
    let client = Client::scripted(Api::Chat, script);
    let talk = client.conversation(Bank::toolbox(), bool::checker(), "Pay.");
    (client, talk.unwrap())
}

fn two_payments() -> Script {
    let calls = [1, 2].map(|cents| ("pay", json!({ "cents": cents })));
    // A reply that is dropped while it streams is asked for again.
    Script::new().calls(calls).reply("true").reply("true")
}

fn results(talk: &Talk) -> Vec<&Value> {
    let results = talk
        .history()
        .iter()
        .filter(|message| message["role"] == "tool");
    results.map(|message| &message["content"]).collect()
}

#[tokio::test]
async fn whichever_write_fails_no_call_runs_unstored_or_twice() {
    // The start, two calls with their results, and the answer.
    for (write, calls_before) in (1..).zip([0, 0, 1, 1, 2, 2]) {
        let (world, script) = (World::default(), two_payments());
        world.facts().failing_write = Some(write);
        let (client, talk) = start(&script);
        let mut talk = world.keep(talk);
        let pay = async |call| world.pay(&call);
        let error = client.converse(&mut talk, pay).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Store);
        assert!(!error.to_string().contains("secret"));
        assert!(
            std::error::Error::source(&error)
                .unwrap()
                .to_string()
                .contains("secret")
        );
        assert_eq!(world.facts().started.len(), calls_before);

        assert!(**client.converse(&mut talk, pay).await.unwrap().value());
        assert_eq!(
            (world.facts().started.len(), script.requests().len()),
            (2, 2)
        );
        assert!(matches!(world.load().advance(), Turn::Answer(_)));
    }
}

#[tokio::test]
async fn a_future_that_is_dropped_at_any_point_leaves_a_conversation_that_goes_on() {
    for polls in 0.. {
        let world = World::default();
        let (client, talk) = start(&two_payments());
        let mut talk = world.keep(talk);
        let pay = async |call| {
            let paid = world.pay(&call);
            tokio::task::yield_now().await;
            paid
        };
        let mut run = Box::pin(client.converse(&mut talk, pay));
        if (0..polls).any(|_| run.as_mut().now_or_never().is_some()) {
            assert!(polls > 12);
            break;
        }
        drop(run);
        assert!(**client.converse(&mut talk, pay).await.unwrap().value());
        assert_eq!(world.distinct_calls(), 2);
        assert_eq!(results(&world.load()), ["paid", "paid"]);
    }
}

#[tokio::test]
async fn a_stream_that_is_dropped_during_a_call_starts_it_again_under_the_same_id() {
    let world = World::default();
    let (client, talk) = start(&two_payments());
    let mut talk = world.keep(talk);
    let mut events = client.converse_events(&mut talk, async |call| {
        world.pay(&call)?;
        pending::<Result<(), String>>().await
    });
    assert!(matches!(
        events.next().await,
        Some(Ok(Event::CallStarted { .. }))
    ));
    assert!(events.next().now_or_never().is_none());
    drop(events);
    client
        .converse(&mut talk, async |call| world.pay(&call))
        .await
        .unwrap();
    assert_eq!(world.facts().started.len(), 3);
    assert_eq!(world.distinct_calls(), 2);
}

#[tokio::test]
async fn of_two_workers_with_one_approval_only_one_runs_the_call() {
    let world = World::default();
    let (client, talk) = start(&Script::new().call("close", "{}").reply("true"));
    let error = client.turn(&mut world.keep(talk)).await;
    assert!(matches!(error, Ok(Turn::Waiting)));
    let mut kinds = Vec::new();
    for talk in [world.load(), world.load()] {
        let mut talk = world.keep(talk);
        talk.approve(talk.awaiting_approval()[0].0).unwrap();
        let result = client
            .converse(&mut talk, async |call| world.pay(&call))
            .await;
        kinds.push(result.err().map(|error| error.kind()));
    }
    assert_eq!(kinds, [None, Some(ErrorKind::Store)]);
    assert_eq!(world.facts().started.len(), 1);
}

#[test]
fn the_store_of_a_blocking_loop_may_await_and_may_block() {
    for way in 0..4 {
        let world = World::default();
        let (client, talk) = start(&two_payments());
        let (client, store) = (client.into_blocking().unwrap(), world.clone());
        let mut talk = talk.store_with(move |point| {
            let store = store.clone();
            async move {
                tokio::time::sleep(Duration::from_millis(1)).await;
                // The blocking drivers of databases do this.
                let own = tokio::runtime::Builder::new_current_thread()
                    .build()
                    .unwrap();
                own.block_on(async { store.write(point) })
            }
        });
        let pay = |call| world.pay(&call);
        match way {
            0 => drop(client.converse(&mut talk, pay).unwrap()),
            1 => drop(client.converse_with_events(&mut talk, pay, drop).unwrap()),
            _ => loop {
                let turn = match way {
                    2 => client.turn(&mut talk),
                    _ => client.stream_turn(&mut talk, |_| ()),
                };
                let Turn::Run(id, call) = turn.unwrap() else {
                    break;
                };
                talk.finish(id, pay(call)).unwrap();
            },
        }
        assert_eq!(world.facts().writes, 6);
        assert_eq!(world.distinct_calls(), 2);
        assert!(matches!(world.load().advance(), Turn::Answer(_)));
    }
}

#[tokio::test]
async fn an_owned_stream_tells_of_each_call_and_keeps_a_private_error_from_its_json() {
    let script = Script::new().calls([("pay", r#"{"cents":5}"#), ("close", "{}")]);
    let (client, talk) = start(&script);
    let address = Arc::new(String::from("postgres://secret"));
    let events = client.converse_events_owned(World::default().keep(talk), async move |call| {
        assert!(matches!(call, Call::Typed(tool) if matches!(*tool, Bank::Pay { cents: 5 })));
        tokio::task::yield_now().await;
        Err::<(), _>(std::io::Error::other(address.to_string()))
    });
    drop(client);
    let mut events = tokio::spawn(events.collect::<Vec<_>>()).await.unwrap();
    assert_eq!(
        events.pop().unwrap().unwrap_err().kind(),
        ErrorKind::Waiting
    );
    let events: Vec<_> = events.into_iter().map(Result::unwrap).collect();
    let [
        Event::CallStarted { id: pay, .. },
        Event::CallEnded { error, .. },
        Event::CallWaiting { id: close, .. },
    ] = &events[..]
    else {
        panic!("{events:?}");
    };
    assert_eq!(error.as_deref(), Some("postgres://secret"));
    let expected = json!([
        { "type": "call_started", "id": pay, "tool": "pay", "arguments": r#"{"cents":5}"# },
        { "type": "call_ended", "id": pay, "tool": "pay", "failed": true },
        { "type": "call_waiting", "id": close, "tool": "close", "arguments": "{}" },
    ]);
    assert_eq!(json!(events), expected);
}

#[tokio::test]
async fn partial_calls_serialize() {
    #[derive(serde::Deserialize, LlmContract)]
    #[contract(partial)]
    struct Note {
        text: String,
    }
    #[derive(LlmTools)]
    #[contract(partial)]
    #[expect(dead_code, reason = "only the twin is read")]
    enum Desk {
        /// Writes.
        WriteTo { to: String, copies: u8 },
        /// Notes.
        Note(Note),
        /// Closes.
        Close,
    }
    let calls = [
        ("write_to", r#"{"to":"A B","copies":1}"#),
        ("note", r#"{"text":"x"}"#),
        ("close", "{}"),
    ];
    let client = Client::scripted(Api::Chat, &Script::new().calls(calls).reply("true"));
    let talk = client
        .conversation(Desk::toolbox(), bool::checker(), "Go.")
        .unwrap();
    let events = client.converse_events_owned(talk, async |_| Ok::<_, String>(1));
    let events: Vec<_> = events.map(|event| json!(event.unwrap())).collect().await;
    for (index, call) in [
        json!({ "write_to": { "to": "A " } }),
        json!({ "note": { "text": "x" } }),
        json!({ "close": {} }),
    ]
    .into_iter()
    .enumerate()
    {
        let event = json!({ "type": "partial_call", "index": index, "call": call });
        assert!(events.contains(&event), "{event} in {events:?}");
    }
    assert_eq!(
        events.last(),
        Some(&json!({ "type": "answer", "value": true }))
    );
}

#[tokio::test]
async fn outages_keep_their_kind_and_use_up_no_retries() {
    let refusal = |status, headers: &str, code| {
        let body = json!({ "error": { "code": code, "message": "no" } });
        Answer::Reply(status, headers.to_owned(), body.to_string().into())
    };
    let faults = [
        (
            refusal(429, "retry-after: 120\r\n", "rate_limit_exceeded"),
            ErrorKind::Status(429),
            Some(120),
        ),
        (
            refusal(429, "", "insufficient_quota"),
            ErrorKind::Status(429),
            None,
        ),
        (
            refusal(503, "", "server_error"),
            ErrorKind::Status(503),
            None,
        ),
        (refusal(200, "", "server_error"), ErrorKind::Provider, None),
        (Answer::Drop(b"{".to_vec()), ErrorKind::Connection, None),
    ];
    let reply = |text| {
        let choice = json!({ "message": { "content": text }, "finish_reason": "stop" });
        Answer::ok(json!({ "choices": [choice] }).to_string())
    };
    for has_tools in [false, true] {
        let answers = faults.iter().map(|(answer, ..)| answer.clone());
        let server = Server::start(answers.chain([reply("1"), reply("2"), reply("true")]));
        let builder = Client::builder(Provider::OpenAi, "m").base_url(&server.url);
        let client = builder
            .api_key("test-key-of-the-mock")
            .http_retries(0)
            .build()
            .unwrap();
        let mut talk = client
            .conversation(Bank::toolbox(), bool::checker(), "x")
            .unwrap();
        let mut session = client.session(bool::checker(), "x").unwrap();
        let mut run = async || match has_tools {
            true => {
                client
                    .converse(&mut talk, async |_| Ok::<_, String>(1))
                    .await
            }
            false => client.run(&mut session).await,
        };
        for (_, kind, wait) in &faults {
            let error = run().await.unwrap_err();
            assert_eq!(
                (error.kind(), error.retry_after()),
                (*kind, wait.map(Duration::from_secs))
            );
        }
        assert!(**run().await.unwrap().value());
        let requests = server.requests();
        assert_eq!((requests.len(), &requests[0].body), (8, &requests[5].body));
    }
}

#[tokio::test]
async fn an_outage_after_a_payment_does_not_repeat_it() {
    let world = World::default();
    let script = Script::new().call("pay", r#"{"cents":50}"#).usage(10, 2);
    let (client, talk) = start(
        &script
            .clone()
            .completion(Completion::from_error("HTTP 503")),
    );
    let pay = async |call| world.pay(&call);
    let error = client
        .converse(&mut world.keep(talk), pay)
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Provider);

    let script = script
        .call("pay", r#"{"cents":7}"#)
        .reply("true")
        .usage(20, 1);
    let mut talk = world.keep(world.load());
    client.converse(&mut talk, pay).await.unwrap();
    assert_eq!(
        (world.facts().started.len(), talk.usage().input_tokens),
        (2, Some(30))
    );
    let messages = &script.requests()[3]["messages"];
    assert_ne!(messages[2]["tool_call_id"], messages[4]["tool_call_id"]);
}

#[tokio::test]
async fn a_document_goes_on_after_an_outage() {
    #[derive(Debug, serde::Deserialize, LlmContract)]
    #[contract(context = str)]
    struct Duty {
        #[invariant(quote_of = ctx)]
        evidence: String,
    }
    let script = Script::new().completion(Completion::from_error("HTTP 503"));
    let client = Client::scripted(Api::Chat, &script);
    let text = "The tenant pays the rent.";
    let prompt = Prompt::from("List the duties.").over(text);
    let mut session = client
        .session(Vec::<Duty>::checker().context(text), prompt)
        .unwrap();
    let error = client.run(&mut session).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Provider);

    let _ = script.reply(json!({ "value": [{ "evidence": text }] }).to_string());
    let outcome = client.run(&mut session).await.unwrap();
    assert_eq!(outcome.value()[0].evidence, text);
}
