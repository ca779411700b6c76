//! A whole agent turn: calls, their results, the limits and the answer.

use std::sync::Arc;

use contract_client::{Client, Error, Script};
use contract_core::{
    Api, Call, Completion, Dialect, LlmContract, LlmTools, Outcome, Prompt, Stop, ToolCall, Toolbox,
};
use contract_core::{Conversation, Turn};
use contract_tests::recording;
use contract_tests::server::{Answer, Server};
use serde_json::{Value, json};

use crate::client::{PROVIDERS, builder};

#[derive(Debug, PartialEq, LlmTools)]
enum Desk {
    /// Finds an order.
    Find {
        #[invariant(range = 1.., retry)]
        id: u8,
    },
    /// Pays.
    Pay {
        #[invariant(range = ..=50)]
        euros: u8,
    },
}

#[derive(Clone, Debug, PartialEq, serde::Deserialize, LlmContract)]
pub(crate) struct Done {
    pub(crate) ok: bool,
}

pub(crate) const DONE: &str = r#"{"ok": true}"#;

pub(crate) fn calls(calls: &[(&str, &str)]) -> Completion {
    let add = |reply: Completion, (index, (name, arguments)): (usize, &(&str, &str))| {
        reply.with_call(ToolCall::new(format!("c{index}"), *name, *arguments))
    };
    calls
        .iter()
        .enumerate()
        .fold(Completion::from_text(""), add)
}

const FIND: (&str, &str) = ("find", r#"{"id": 1}"#);
const BAD_FIND: (&str, &str) = ("find", r#"{"id": 0}"#);

type Talk = Conversation<Desk, Done>;

/// Gives the result, how many calls ran, and the requests.
fn converse(
    api: Api,
    replies: Vec<Completion>,
    prompt: Prompt,
    limit: fn(Talk) -> Talk,
) -> (Result<Outcome<Done>, Error>, usize, Vec<Value>) {
    let script = replies.into_iter().fold(Script::new(), Script::completion);
    let client = Client::scripted(api, &script).into_blocking().unwrap();
    let mut talk = limit(
        client
            .conversation(Desk::toolbox(), Done::checker(), prompt)
            .unwrap(),
    );
    let mut ran = 0;
    let result = client.converse(&mut talk, |_| {
        ran += 1;
        Ok::<_, String>(json!({ "role": "system" }))
    });
    (result, ran, script.requests())
}

fn plainly(replies: Vec<Completion>) -> (Result<Outcome<Done>, Error>, usize, Vec<Value>) {
    converse(Api::Chat, replies, "Help".into(), |talk| talk)
}

fn stop_of(result: Result<Outcome<Done>, Error>) -> Stop {
    result.unwrap_err().failure().unwrap().stop()
}

#[test]
fn a_rejected_call_goes_back_as_its_error_and_the_others_run() {
    let (result, ran, requests) =
        plainly(vec![calls(&[BAD_FIND, FIND]), Completion::from_text(DONE)]);
    assert_eq!((result.unwrap().validation_attempts(), ran), (2, 1));
    let [error, output] = [2, 3].map(|index| &requests[1]["messages"][index]);
    assert!(
        error["content"]
            .as_str()
            .unwrap()
            .starts_with("The call was not accepted")
    );
    assert_eq!(
        (&output["tool_call_id"], &output["content"]),
        (&json!("c1"), &json!(r#"{"role":"system"}"#))
    );
}

#[test]
fn nothing_runs_of_a_turn_that_ends_the_conversation() {
    let other_bad = ("nope", "{}");
    let table = [
        (
            vec![calls(&[FIND, BAD_FIND, ("pay", r#"{"euros": 99}"#)])],
            Stop::Domain,
        ),
        (vec![calls(&[FIND]).with_refusal("No.")], Stop::Refusal),
        (
            vec![calls(&[FIND]).with_finish_reason("length"); 3],
            Stop::Retries,
        ),
        (vec![calls(&[BAD_FIND]), calls(&[BAD_FIND])], Stop::Repeated),
        (
            vec![
                calls(&[BAD_FIND]),
                Completion::from_text("{}"),
                calls(&[FIND, other_bad]),
            ],
            Stop::Retries,
        ),
    ];
    for (replies, stop) in table {
        let (result, ran, _) = plainly(replies);
        assert_eq!((stop_of(result), ran), (stop, 0));
    }
}

#[test]
fn a_limit_is_a_failure_that_keeps_the_history_and_the_usage() {
    let call = json!({ "id": "a", "function": { "name": "find", "arguments": FIND.1 } });
    let choice = json!({ "message": { "tool_calls": [call] }, "finish_reason": "tool_calls" });
    let body =
        json!({ "choices": [choice], "usage": { "prompt_tokens": 40, "completion_tokens": 10 } });
    type Limit = fn(Talk) -> Talk;
    let table: [(Limit, _, _, _); 4] = [
        (|talk| talk, Stop::Turns, 20, 20),
        (|talk| talk.max_turns(3), Stop::Turns, 3, 3),
        (|talk| talk.max_calls(2), Stop::Calls, 3, 2),
        (|talk| talk.max_tokens(100), Stop::Tokens, 2, 2),
    ];
    for (limit, stop, turns, runs) in table {
        let replies = vec![Completion::read(body.to_string()); 30];
        let (result, ran, requests) = converse(Api::Chat, replies, "A secret".into(), limit);
        let error = result.unwrap_err();
        let failure = error.failure().unwrap();
        assert_eq!((failure.stop(), requests.len(), ran), (stop, turns, runs));
        assert_eq!(
            (failure.history().len(), failure.usage().output_tokens),
            (1 + 2 * turns, Some(10 * turns as u64))
        );
        assert!(!format!("{error:?} {}", json!(failure)).contains("secret"));
    }
}

#[test]
fn the_answer_is_a_tool_where_the_api_takes_no_schema_beside_tools() {
    let table = [
        (Api::Chat.into(), "m", false),
        (Api::Responses.into(), "m", false),
        (Api::Anthropic.into(), "m", false),
        (Api::Bedrock.into(), "m", false),
        (Api::Gemini.into(), "gemini-3.1-pro", false),
        (Api::Gemini.into(), "gemini-2.5-pro", true),
        (Api::Ollama.into(), "m", true),
        (contract_core::Target::from(Dialect::LlamaCpp), "m", true),
    ];
    for (target, model, is_tool) in table {
        let mut talk =
            Conversation::new(Desk::toolbox(), Done::checker(), target, model, "Help").unwrap();
        // Bedrock takes the answer's schema as a string.
        let request = talk.request().to_string().replace('\\', "");
        assert!(request.contains(r#""name":"find""#) && request.contains(r#""ok""#));
        assert_eq!(
            request.contains("calling the tool `Done`"),
            is_tool,
            "{target:?}"
        );
        let reply = if is_tool {
            calls(&[("Done", DONE)])
        } else {
            Completion::from_text(DONE)
        };
        assert!(matches!(talk.receive(&reply), Turn::Answer(_)));
        assert!(matches!(talk.advance(), Turn::Failed(failure) if failure.stop() == Stop::Ended));
    }
}

#[test]
fn an_answer_beside_other_calls_is_not_taken() {
    let replies = vec![
        calls(&[("Done", DONE), FIND]),
        calls(&[("Done", r#"{"ok": false}"#)]),
    ];
    let (result, ran, requests) = converse(Api::Ollama, replies, "Help".into(), |talk| talk);
    assert_eq!((result.unwrap().value().ok, ran), (false, 1));
    assert!(requests[1].to_string().contains("must come alone"));
}

#[test]
fn a_fallback_model_goes_on_from_the_calls_that_have_run() {
    let replies = vec![
        calls(&[FIND]),
        Completion::from_text("{}"),
        Completion::from_text(DONE),
    ];
    let prompt = Prompt::from("Help").retries(0).fallback_model("large");
    let (result, ran, requests) = converse(Api::Chat, replies, prompt, |talk| talk);
    assert_eq!((result.is_ok(), ran), (true, 1));
    assert_eq!(
        (&requests[2]["model"], &requests[2]["messages"]),
        (&json!("large"), &requests[1]["messages"])
    );
}

#[test]
fn calls_can_run_side_by_side_and_each_takes_one_result() {
    let mut talk =
        Conversation::new(Desk::toolbox(), Done::checker(), Api::Chat, "m", "Help").unwrap();
    let (Turn::Run(first, _), Turn::Run(second, _)) =
        (talk.receive(&calls(&[FIND, FIND])), talk.advance())
    else {
        panic!("both calls are good");
    };
    talk.finish(second, Err::<(), _>("it is down")).unwrap();
    assert!(talk.finish(second, Ok::<_, String>("again")).is_err());
    assert!(matches!(
        talk.receive(&Completion::from_text(DONE)),
        Turn::Waiting
    ));
    talk.finish(first, Ok::<_, String>("say \"hi\"")).unwrap();
    assert!(matches!(talk.advance(), Turn::Ask));
    assert_eq!(
        [2, 3].map(|index| &talk.history()[index]["content"]),
        ["say \"hi\"", "it is down"]
    );
}

#[tokio::test]
async fn a_conversation_runs_in_a_spawned_task() {
    let client = Client::scripted(
        Api::Anthropic,
        &Script::new().call(FIND.0, FIND.1).reply(DONE),
    );
    let orders = Arc::new(vec!["a mug".to_owned()]);
    let task = tokio::spawn(async move {
        let mut talk = client.conversation(Desk::toolbox(), Done::checker(), "Help")?;
        let handler = async move |call: Call<Desk>| {
            tokio::task::yield_now().await;
            assert!(matches!(call, Call::Typed(tool) if *tool == Desk::Find { id: 1 }));
            orders.first().cloned().ok_or("none")
        };
        client.converse(&mut talk, handler).await?;
        Ok::<_, Error>(talk.history().to_vec())
    });
    assert_eq!(
        task.await.unwrap().unwrap()[2]["content"][0]["content"],
        "a mug"
    );
}

/// For each API, whole and streamed: a recording with calls, and the request that follows it.
pub(crate) fn follow_ups() -> Vec<(Api, Completion, Value)> {
    let mut all = Vec::new();
    for (provider, ..) in PROVIDERS {
        let api = provider.target().api();
        let files: &[&str] = match api {
            Api::Chat => &[
                "chat/xai-reasoning-call.json",
                "chat/openai-parallel-calls.sse",
            ],
            Api::Responses => &[
                "responses/openai-commentary-and-call.json",
                "responses/chatgpt-calls-final-output-empty.sse",
            ],
            Api::Anthropic => &[
                "anthropic/text-and-parallel-calls.json",
                "anthropic/parallel-calls.sse",
            ],
            Api::Gemini => &["gemini/parallel-calls.json", "gemini/thought-call.sse"],
            Api::Bedrock => &["bedrock/reasoning-call.json"],
            _ => &["ollama/thinking-call.json", "ollama/think-tags-call.ndjson"],
        };
        for file in files {
            let reply = Completion::read(recording(file));
            let names: std::collections::BTreeSet<_> =
                reply.calls().iter().map(ToolCall::name).collect();
            let add = |toolbox: Toolbox<()>, name| {
                toolbox
                    .with_tool(name, "A tool.", json!({ "type": "object" }))
                    .unwrap()
            };
            let toolbox = names.into_iter().fold(Toolbox::default(), add);
            let server = Server::start([Answer::ok(recording(file))]);
            let client = builder(provider, &server)
                .build()
                .unwrap()
                .into_blocking()
                .unwrap();
            let mut talk = client
                .conversation(toolbox, Done::checker(), "Help")
                .unwrap()
                .max_turns(2);
            let handler = |_| Ok::<_, String>("It worked.");
            let result = if file.ends_with(".json") {
                client.converse(&mut talk, handler)
            } else {
                client.converse_with_events(&mut talk, handler, drop)
            };
            assert_eq!(stop_of(result), Stop::Turns, "{file}");
            all.push((api, reply, server.requests().remove(1).body));
        }
    }
    all
}

#[test]
#[ignore = "needs ../shared"]
fn every_api_gets_its_own_turn_back_with_a_result_for_each_call() {
    for (api, reply, request) in follow_ups() {
        let request = request.to_string();
        assert!(
            reply
                .turn()
                .iter()
                .all(|message| request.contains(&message.to_string())),
            "{api}"
        );
        assert_eq!(
            request.matches("It worked.").count(),
            reply.calls().len(),
            "{api}"
        );
    }
}
