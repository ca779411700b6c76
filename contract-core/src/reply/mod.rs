//! Each provider's wire protocol: what a request holds, and how a reply is read. One module for each API.

mod anthropic;
mod bedrock;
mod blocks;
mod call;
mod chat;
mod completion;
mod draft;
pub(crate) mod envelope;
mod failure;
mod gemini;
mod join;
mod mcp;
pub(crate) mod nesting;
mod ollama;
mod responses;
pub(crate) mod stream;
pub(crate) mod text;
mod wire;

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};
use serde_json::Value;

pub(crate) use call::or_no_arguments;
pub use call::{ToolCall, ToolResult};
pub use completion::{Completion, State, Usage};
pub(crate) use draft::{Draft, End, TextId};
pub(crate) use wire::{Format, Parts, Role, Wire, merge};

use crate::model::name::{UnknownName, parse_name};
use crate::request::dialect::Dialect;

/// A wire protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Api {
    /// OpenAI's Chat Completions, and the hosts that copy it.
    Chat,
    /// OpenAI's Responses.
    Responses,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's `generateContent`.
    Gemini,
    /// Amazon Bedrock's Converse.
    Bedrock,
    /// Ollama's `/api/chat`.
    Ollama,
    /// The tools and tool results of the Model Context Protocol.
    Mcp,
}

impl Api {
    /// Every API.
    pub const ALL: &[Self] = &[
        Self::Chat,
        Self::Responses,
        Self::Anthropic,
        Self::Gemini,
        Self::Bedrock,
        Self::Ollama,
        Self::Mcp,
    ];

    /// The name on the command line, such as `chat`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Chat => "chat",
            Self::Responses => "responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Bedrock => "bedrock",
            Self::Ollama => "ollama",
            Self::Mcp => "mcp",
        }
    }

    /// The dialect that this API takes by default.
    pub fn dialect(self) -> Dialect {
        match self {
            Self::Chat | Self::Responses => Dialect::OpenAi,
            Self::Anthropic => Dialect::Anthropic,
            Self::Gemini => Dialect::Gemini,
            Self::Bedrock => Dialect::Bedrock,
            Self::Ollama => Dialect::Ollama,
            Self::Mcp => Dialect::Mcp,
        }
    }

    /// The messages that answer a turn's tool calls, to append after [`Completion::turn`]. Answer every call.
    pub fn tool_results(self, results: &[ToolResult]) -> Vec<Value> {
        if results.is_empty() {
            Vec::new()
        } else {
            self.wire().results(results)
        }
    }

    pub(crate) fn wire(self) -> &'static dyn Wire {
        match self {
            Self::Chat => &chat::Chat,
            Self::Responses => &responses::Responses,
            Self::Anthropic => &anthropic::Anthropic,
            Self::Gemini => &gemini::Gemini,
            Self::Bedrock => &bedrock::Bedrock,
            Self::Ollama => &ollama::Ollama,
            Self::Mcp => &mcp::Mcp,
        }
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Api {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        parse_name("API", name, Self::ALL, Self::as_str)
    }
}

impl Serialize for Api {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// Where a request goes: an API, and the dialect of its schemas.
///
/// Make one from an [`Api`], from a [`Dialect`], or from both: `(Api::Responses, Dialect::Azure)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub(crate) api: Api,
    pub(crate) dialect: Dialect,
    pub(crate) compatible: bool,
}

impl Target {
    /// The wire protocol.
    pub fn api(self) -> Api {
        self.api
    }

    /// The dialect of the schemas.
    pub fn dialect(self) -> Dialect {
        self.dialect
    }

    /// The same host, with schemas in another dialect.
    ///
    /// `(Api::Chat, Dialect::Plain)` names a host that copies OpenAI's API. This names OpenAI itself:
    ///
    /// ```
    /// use contract_core::{Api, Dialect, Target};
    ///
    /// let openai = Target::from(Api::Chat).with_dialect(Dialect::Plain);
    /// assert_ne!(openai, openai.compatible_host());
    /// ```
    #[must_use]
    pub fn with_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// For a host that copies OpenAI's Chat API, where the budget is `max_tokens` and not `max_completion_tokens`.
    #[must_use]
    pub fn compatible_host(self) -> Self {
        Self {
            compatible: true,
            ..self
        }
    }
}

impl From<(Api, Dialect)> for Target {
    fn from((api, dialect): (Api, Dialect)) -> Self {
        Self {
            api,
            dialect,
            compatible: dialect.profile().implies_compatible_host,
        }
    }
}

impl From<Api> for Target {
    fn from(api: Api) -> Self {
        (api, api.dialect()).into()
    }
}

impl From<Dialect> for Target {
    fn from(dialect: Dialect) -> Self {
        (
            Api::ALL
                .iter()
                .copied()
                .find(|api| api.dialect() == dialect)
                .unwrap_or(Api::Chat),
            dialect,
        )
            .into()
    }
}
