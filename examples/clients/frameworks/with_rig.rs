use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use contract_core::{Checked, LlmContract};
use contract_rig::ContractHook;
use rig_agent::AgentBuilder;
use rig_agent::tool::{Tool, ToolContext};
use rig_core::providers::openai::{OpenAIConfig, wire::LLAMACPP};
use serde_json::{Value, json};

use crate::server::{Answer, Server};
use crate::{GOOD, Refund, TOO_MUCH, answer, text};

#[derive(Clone, Default)]
struct Pay(Arc<Mutex<Vec<u32>>>);

impl Tool for Pay {
    const NAME: &'static str = "pay";
    type Args = Checked<Refund>;
    type Output = String;
    type Error = Infallible;

    fn description(&self) -> String {
        "Pays money back.".to_owned()
    }

    fn parameters(&self) -> Value {
        rmcp::schemars::schema_for!(Self::Args).to_value()
    }

    async fn call(&self, _: &mut ToolContext, refund: Self::Args) -> Result<String, Infallible> {
        self.0.lock().unwrap().push(refund.cents);
        Ok("paid".to_owned())
    }
}

fn builder(server: &Server) -> AgentBuilder {
    AgentBuilder::new(
        OpenAIConfig::with_key(&LLAMACPP, "none")
            .with_base_url(&server.url)
            .client()
            .chat("m"),
    )
}

fn call(id: &str, arguments: &str, finish_reason: &str) -> Answer {
    let call = json!({ "id": id, "type": "function", "function": { "name": "pay", "arguments": arguments } });
    answer(json!({ "tool_calls": [call] }), finish_reason)
}

#[tokio::test]
async fn the_agent_mends_its_answer_after_the_feedback() {
    let server = Server::start([
        text(TOO_MUCH, "stop"),
        text(GOOD, "length"),
        text(GOOD, "stop"),
    ]);
    let agent = builder(&server)
        .add_hook(ContractHook::new(Refund::checker()))
        .build();
    let response = agent.prompt("Refund my mug.").max_turns(5).await.unwrap();

    assert_eq!(Refund::check(&response.output()).unwrap().cents, 1999);
    let requests = server.requests();
    assert_eq!(requests.len(), 3);
    assert!(requests[1].body.to_string().contains("$.cents"));
}

#[tokio::test]
async fn no_call_runs_of_a_cut_turn_or_with_a_bad_argument() {
    let cut = call("a", r#"{"cents": 19}"#, "length");
    let server = Server::start([
        cut,
        call("b", TOO_MUCH, "tool_calls"),
        call("c", GOOD, "tool_calls"),
        text(GOOD, "stop"),
    ]);
    let pay = Pay::default();
    let agent = builder(&server)
        .tool(pay.clone())
        .add_hook(ContractHook::new(Refund::checker()))
        .build();
    agent.prompt("Refund my mug.").max_turns(5).await.unwrap();

    assert_eq!(*pay.0.lock().unwrap(), [1999]);
    let history = server.requests()[3].body.to_string();
    assert!(
        history.contains("did not finish") && history.contains("$.cents"),
        "{history}"
    );
}

#[tokio::test]
async fn a_rule_without_retry_reads_its_context_and_stops_the_run() {
    #[derive(Debug, serde::Deserialize, LlmContract)]
    #[contract(context = u32)]
    struct Capped {
        #[invariant(range = ..=*ctx)]
        cents: u32,
    }
    let server = Server::start([text(GOOD, "stop")]);
    let hook = ContractHook::new(Capped::checker().context(Arc::new(500)));
    let error = builder(&server)
        .add_hook(hook)
        .build()
        .prompt("Refund.")
        .max_turns(5)
        .await
        .unwrap_err();
    assert!(error.to_string().contains("$.cents"), "{error}");
    assert_eq!(server.requests().len(), 1);
}
