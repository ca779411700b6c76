//! An agent with two tools and a final answer. The model's turns are canned, so it needs no key.

use contract_core::{Accepted, Api, Completion, LlmContract, LlmTools};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, LlmTools)]
enum Support {
    /// Look up an order.
    FindOrder {
        #[invariant(pattern = "^ORD-[0-9]+$")]
        id: String,
    },
    /// Pay money back to the customer.
    Refund(Accepted<Refund>),
}

#[derive(Debug, Deserialize, LlmContract)]
struct Refund {
    order: String,
    #[invariant(range = 1..=5000)]
    cents: u32,
}

#[derive(Debug, Deserialize, LlmContract)]
struct Resolution {
    #[invariant(length = 1..=200)]
    summary: String,
}

/// The side effect. It cannot be called with arguments that were not checked.
fn refund(refund: &Accepted<Refund>) -> String {
    format!("refunded {} cents on {}", refund.cents, refund.order)
}

/// Stands in for an HTTP call to Anthropic.
fn model(request: &Value) -> Completion {
    let call =
        |id, name, input| json!({ "type": "tool_use", "id": id, "name": name, "input": input });
    let (content, stop_reason) = match request["messages"].as_array().map_or(0, Vec::len) {
        1 => (
            call("a", "find_order", json!({ "id": "ORD-7" })),
            "tool_use",
        ),
        3 => (
            call("b", "refund", json!({ "order": "ORD-7", "cents": 199_900 })),
            "tool_use",
        ),
        5 => (
            call("c", "refund", json!({ "order": "ORD-7", "cents": 1999 })),
            "tool_use",
        ),
        _ => (
            json!({ "type": "text", "text": r#"{"summary": "Refunded 19.99 for the broken mug."}"# }),
            "end_turn",
        ),
    };
    Completion::read(
        json!({ "type": "message", "content": [content], "stop_reason": stop_reason }).to_string(),
    )
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let toolbox = Support::toolbox();
    let mut request = toolbox.request_fields_with::<Resolution>(Api::Anthropic)?;
    let mut messages = vec![json!({ "role": "user", "content": "The mug in ORD-7 came broken." })];

    for _ in 0..8 {
        request["messages"] = messages.clone().into();
        let completion = model(&request);
        // A reply that was cut or refused ends here, and none of its calls run.
        let calls = toolbox.check(&completion)?;
        if calls.is_empty() {
            println!(
                "done: {}",
                Resolution::checker().check_completion(&completion)?.summary
            );
            return Ok(());
        }

        let mut results = Vec::new();
        for checked in calls {
            let output = checked.verdict.map(|call| match call.into_inner() {
                Support::FindOrder { id } => format!("{id}: one mug, 1999 cents"),
                Support::Refund(arguments) => refund(&arguments),
            });
            results.push(match output {
                Ok(output) => {
                    println!("ran {}: {output}", checked.call.name());
                    checked.call.result(output)
                }
                Err(rejection) => {
                    println!("did not run {}: {rejection}", checked.call.name());
                    checked.call.rejected(&rejection)
                }
            });
        }
        messages.extend(completion.turn());
        messages.extend(Api::Anthropic.tool_results(&results));
    }
    Err("the model did not finish".into())
}
