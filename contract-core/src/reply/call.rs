//! Tool calls, and their results.

use std::fmt;

use serde_json::{Value, json};

use crate::json::Doc;
use crate::request::api::{Api, ToolResult};
use crate::verdict::Rejection;

/// A call to a tool, as the model made it. `Debug` leaves out the arguments.
///
/// The call is not checked yet. Give the completion to a [`Toolbox`](crate::Toolbox) before you act
/// on it. Then answer it with [`result`](Self::result), [`error`](Self::error) or
/// [`rejected`](Self::rejected).
///
/// ```
/// use contract_core::{Api, ToolCall};
///
/// let call = ToolCall::new("call_1", "weather", r#"{"city": "Oslo"}"#);
/// assert_eq!(call.name(), "weather");
///
/// let messages = Api::Chat.tool_results(&[call.result("Rain")]);
/// assert_eq!(messages[0]["tool_call_id"], "call_1");
/// assert_eq!(messages[0]["content"], "Rain");
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct ToolCall {
    pub(super) id: Option<String>,
    pub(super) name: String,
    pub(super) arguments: String,
    pub(super) input: Input,
}

/// What a tool takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Input {
    #[default]
    Json,
    /// Free text, as OpenAI's custom tools do.
    Text,
}

/// Hosts spell "no arguments" as nothing, or as `null`.
pub(crate) fn or_no_arguments(arguments: &str) -> &str {
    if matches!(arguments.trim(), "" | "null") {
        "{}"
    } else {
        arguments
    }
}

impl ToolCall {
    /// A call that another client received. `arguments` is JSON text.
    pub fn new(
        id: impl Into<String>,
        name: impl Into<String>,
        arguments: impl Into<String>,
    ) -> Self {
        Self {
            id: Some(id.into()).filter(|id| !id.is_empty()),
            name: name.into(),
            arguments: arguments.into(),
            input: Input::Json,
        }
    }

    /// The id to answer. Gemini and Ollama may give none.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments exactly as they came, unchecked. Empty or `null` if the call has none.
    pub fn arguments(&self) -> &str {
        &self.arguments
    }

    /// The tool's output, as the answer to this call.
    pub fn result(&self, output: impl Into<String>) -> ToolResult {
        ToolResult {
            id: self.id.clone(),
            name: self.name.clone(),
            content: output.into(),
            is_error: false,
        }
    }

    /// An error for the model to see, as the answer to this call.
    pub fn error(&self, message: impl Into<String>) -> ToolResult {
        ToolResult {
            is_error: true,
            ..self.result(message)
        }
    }

    /// A rejection's feedback, as the answer to this call.
    pub fn rejected(&self, rejection: &Rejection) -> ToolResult {
        self.error(rejection.feedback())
    }

    /// The call as a turn of its own, for a reply that did not come in the form of `api`.
    pub(crate) fn as_turn(&self, api: Api) -> Option<Value> {
        let arguments = serde_json::from_value(self.to_object()).ok()?;
        Some(
            api.writer()
                .call(self.id().unwrap_or_default(), &self.name, &arguments),
        )
    }

    /// The arguments for an API that replays them as an object.
    pub(super) fn to_object(&self) -> Value {
        Doc::trusted(&self.arguments)
            .map(|doc| doc.root().to_value())
            .filter(Value::is_object)
            .unwrap_or(json!({}))
    }
}

impl fmt::Debug for ToolCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolCall")
            .field("id", &self.id)
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
