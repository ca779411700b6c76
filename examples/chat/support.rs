//! The chat's types and its tools.

use std::error::Error;
use std::path::PathBuf;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use contract_client::Client;
use contract_core::{Call, CallId, ConversationError, LlmTools, Prompt, SchemaError, Toolbox};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone)]
pub(crate) struct App {
    pub(crate) client: Client,
    /// Has a folder for each chat.
    pub(crate) chats: PathBuf,
}

/// The body of a request.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Input {
    Say(String),
    Approve(CallId),
    Deny(CallId),
    /// Goes on after an outage or a lost connection.
    GoOn,
}

/// The last event of a stream that has no answer. The error's message is not for the user.
#[derive(Serialize)]
#[serde(tag = "type", rename = "stopped")]
pub(crate) struct Stopped {
    why: String,
    retry_after: Option<u64>,
}

impl From<contract_client::Error> for Stopped {
    fn from(error: contract_client::Error) -> Self {
        eprintln!("{error}");
        Self {
            why: format!("{:?}", error.kind()),
            retry_after: error.retry_after().map(|wait| wait.as_secs()),
        }
    }
}

pub(crate) type Reply<T> = Result<T, Refused>;

/// Why a request got no stream.
pub(crate) struct Refused(Box<dyn Error>);

impl<E: Error + 'static> From<E> for Refused {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        eprintln!("{}", self.0);
        let status = match self.0.downcast_ref() {
            Some(ConversationError::NotWaiting(_)) => StatusCode::CONFLICT,
            Some(ConversationError::Blank) => StatusCode::BAD_REQUEST,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        status.into_response()
    }
}

#[derive(LlmTools)]
pub(crate) enum Support {
    /// Lists the customer's orders.
    FindOrders,
    /// Pays money back to the customer.
    #[tool(approval)]
    Refund {
        #[invariant(origin(user, find_orders = "$.orders[*].id"), retry)]
        order: String,
        #[invariant(range = 1..=5000, retry)]
        cents: u32,
    },
}

pub(crate) fn prompt() -> Prompt {
    Prompt::new().system("You help the customers of a shop for mugs.")
}

/// The shop's own tools, and those that an MCP server gave for `tools/list`.
pub(crate) fn tools() -> Result<Toolbox<Support>, SchemaError> {
    let schema = json!({ "properties": { "text": { "type": "string" } }, "required": ["text"] });
    let listed = json!({ "tools": [{ "name": "note", "inputSchema": schema }] });
    Support::toolbox().with_mcp_tools(&listed)
}

/// Runs one call, which has passed its check and, if it needs that, its approval.
pub(crate) async fn run(call: Call<Support>) -> Result<Value, String> {
    // A call that was interrupted comes again under this key, so a payment API must be given it.
    let key = call.id().map(|id| id.to_string());
    Ok(match call {
        Call::Typed(tool) => match tool.into_inner() {
            Support::FindOrders => json!({ "orders": [{ "id": "ORD-7", "cents": 1999 }] }),
            Support::Refund { order, cents } => {
                json!({ "order": order, "paid": cents, "key": key })
            }
        },
        // A real agent passes these two to its MCP client.
        Call::Dynamic { name, arguments } => json!({ "tool": name, "took": arguments }),
    })
}
