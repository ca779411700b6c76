//! Reads the replies of each API.
//!
//! Each API has one module here, which implements [`ReplyReader`]. A reader takes a whole body or
//! one event of a stream, and notes what it holds in a [`Draft`]. Readers keep no state, and they
//! leave the verdict to the draft, so all APIs fail in the same way.
//!
//! To add an API, add its row and its writer in `request/api/`, then its reader here. To read one
//! more thing from replies, give `Draft` a field and a method that notes it, and call that method
//! from the `read` of each API that has the thing.

mod anthropic;
mod bedrock;
mod chat;
mod gemini;
mod mcp;
mod ollama;
mod responses;

use serde_json::Value;

use super::{Draft, End};
use crate::json::Item;
use crate::request::api::Api;
pub(super) use responses::Items;

/// Reads the replies of one API.
pub(super) trait ReplyReader: Sync {
    /// Whether a body, or an event of a stream, has the shape of this API.
    fn recognises(&self, event: Item<'_>) -> bool;

    /// Says what a finish reason of this API means.
    fn ending(&self, reason: &str) -> End;

    /// Adds a whole body, or one event of a stream, to the draft.
    fn read(&self, event: Item<'_>, draft: &mut Draft);

    /// Makes any last changes to the draft, once the reply is over and its calls are joined.
    fn conclude(&self, _: &mut Draft) {}

    /// Writes the model's turn as the messages that replay it in a later request.
    fn turn(&self, draft: &Draft) -> Vec<Value>;
}

impl Api {
    pub(super) fn reader(self) -> &'static dyn ReplyReader {
        match self {
            Self::Chat => &chat::ChatReader,
            Self::Responses => &responses::ResponsesReader,
            Self::Anthropic => &anthropic::AnthropicReader,
            Self::Gemini => &gemini::GeminiReader,
            Self::Bedrock => &bedrock::BedrockReader,
            Self::Ollama => &ollama::OllamaReader,
            Self::Mcp => &mcp::McpReader,
        }
    }
}
