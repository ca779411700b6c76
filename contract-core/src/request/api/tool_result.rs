//! What a request tells the model about a tool that it called.

/// The answer to one [`ToolCall`](crate::ToolCall), whose methods make it.
///
/// [`Api::tool_results`](crate::Api::tool_results) writes a turn's answers as messages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolResult {
    pub(crate) id: Option<String>,
    pub(crate) name: String,
    pub(crate) content: String,
    pub(crate) is_error: bool,
}
