//! A support agent with typed tools, the tools of an MCP server, a refund that waits for approval
//! across a restart, and a streamed, typed ending. A script plays the model, so it needs no key.

use contract_client::{Client, ErrorKind, Event, Script};
use contract_core::{Accepted, Api, Call, Conversation, LlmContract, LlmTools};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, LlmTools)]
enum Support {
    /// Looks up an order.
    FindOrder {
        #[invariant(pattern = "^ORD-[0-9]+$", retry)]
        id: String,
    },
    /// Says where the parcel of an order is.
    TrackParcel { order: String },
    /// Searches the help pages.
    SearchHelp { words: String },
    /// Pays money back to the customer.
    #[tool(approval)]
    Refund(Accepted<Refund>),
    /// Hands the customer over to a person.
    Escalate,
}

#[derive(Debug, Deserialize, LlmContract)]
struct Refund {
    order: String,
    #[invariant(range = 1..=5000, retry)]
    cents: u32,
}

/// How the customer's request ended.
#[derive(Debug, Deserialize, LlmContract)]
#[contract(partial)]
struct Resolution {
    #[invariant(length = 1..=200)]
    summary: String,
    refunded_cents: u32,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = Client::scripted(Api::Anthropic, &model()).into_blocking()?;
    let toolbox = || Support::toolbox().with_mcp_tools(&crm_tools());
    let question = "The mug in ORD-7 came broken.";
    let mut talk = client.conversation(toolbox()?, Resolution::checker(), question)?;
    let outcome = loop {
        match client.converse_with_events(&mut talk, run, show) {
            Err(error) if error.kind() == ErrorKind::Waiting => {}
            result => break result?,
        }
        let stored = talk.park(); // The program can stop here, and another can go on.
        talk = Conversation::resume(toolbox()?, Resolution::checker(), &stored)?;
        talk.approve(talk.awaiting_approval()[0].0)?;
    };
    println!("done: {:?}", **outcome.value());
    Ok(())
}

/// Runs one call, which has passed its check and, if it needs that, its approval.
fn run(call: Call<Support>) -> Result<String, &'static str> {
    let output = match call {
        Call::Typed(tool) => match tool.into_inner() {
            Support::FindOrder { id } => format!("{id}: one mug, 1999 cents"),
            Support::TrackParcel { order } => format!("{order} has been delivered"),
            Support::SearchHelp { words } => format!("no page is about {words}"),
            Support::Refund(refund) => format!("paid {} cents on {}", refund.cents, refund.order),
            Support::Escalate => return Err("nobody is at the desk"),
        },
        // A real agent passes these two to its MCP client.
        Call::Dynamic { name, arguments } => format!("{name} took {}", *arguments),
    };
    println!("ran: {output}");
    Ok(output)
}

fn show(event: Event<Resolution, Support>) {
    if let Event::Partial(resolution) = event {
        println!("so far: {resolution:?}");
    }
}

/// What an MCP server gives for `tools/list`.
fn crm_tools() -> Value {
    let names = ["find", "create", "update", "merge", "tag", "note"];
    let text = json!({ "type": "string" });
    let schema =
        json!({ "properties": { "contact": text, "text": text }, "required": ["contact"] });
    json!({ "tools": names.map(|name| json!({ "name": format!("crm.{name}"), "inputSchema": schema })) })
}

/// The model asks for too large a refund, and mends that after it is told.
fn model() -> Script {
    Script::new()
        .call("find_order", json!({ "id": "ORD-7" }))
        .call("refund", json!({ "order": "ORD-7", "cents": 199_900 }))
        .call("refund", json!({ "order": "ORD-7", "cents": 1999 }))
        .call(
            "crm_note",
            json!({ "contact": "ada", "text": "Refunded a mug." }),
        )
        .reply(r#"{"summary": "Refunded the broken mug.", "refunded_cents": 1999}"#)
}
