//! From a shape to the subset of JSON Schema that a provider takes.

mod advice;
mod constraints;
mod defs;
mod limits;
mod lint;
mod profile;
pub(crate) mod prompt;
mod traps;
mod write;

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};
use serde_json::Value;

pub(crate) use defs::safe_name;
pub(crate) use limits::{check_request, check_tool};
pub use lint::{LimitUse, Lint};
pub(crate) use profile::Spellings;

use crate::model::name::{UnknownName, parse_name};
use crate::model::shape::Shape;
pub(crate) use crate::model::{Finding, Severity};

/// The subset of JSON Schema that a provider takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// OpenAI's strict mode.
    OpenAi,
    /// Azure OpenAI, which documents an older and smaller subset.
    Azure,
    /// Anthropic's structured outputs and strict tools.
    Anthropic,
    /// Gemini's `responseJsonSchema`.
    Gemini,
    /// Amazon Bedrock's Converse API.
    Bedrock,
    /// Ollama's `format`.
    Ollama,
    /// The llama.cpp server.
    LlamaCpp,
    /// vLLM with xgrammar.
    Vllm,
    /// The Model Context Protocol: JSON Schema 2020-12 with an object at the root.
    Mcp,
    /// JSON Schema 2020-12, with nothing left out.
    Plain,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Self] = &[
        Self::OpenAi,
        Self::Azure,
        Self::Anthropic,
        Self::Gemini,
        Self::Bedrock,
        Self::Ollama,
        Self::LlamaCpp,
        Self::Vllm,
        Self::Mcp,
        Self::Plain,
    ];

    /// The name on the command line, such as `llama-cpp`.
    pub fn as_str(self) -> &'static str {
        self.profile().name
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Dialect {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        parse_name("dialect", name, Self::ALL, Self::as_str)
    }
}

impl Serialize for Dialect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// What a schema is sent as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The format of the model's answer.
    Answer,
    /// The arguments of a tool, which are an object in every dialect.
    Tool,
}

/// The schema in a dialect, and all that there is to say about it. It is only of use if nothing was refused.
pub(crate) fn translate(shape: &Shape, dialect: Dialect, purpose: Purpose) -> (Value, Lint) {
    let profile = dialect.profile();
    let attempt = |inline| {
        let (schema, mut findings) = write::write(shape, profile, purpose, inline);
        let limits = limits::measure(&schema, dialect, &mut findings);
        (
            schema,
            Lint {
                dialect,
                findings,
                limits,
            },
        )
    };
    let mut written = attempt(true);
    // Depth is counted within each definition, so a deep type may fit once its parts have their own.
    if written.1.limits.iter().any(LimitUse::is_exceeded) {
        written = Some(attempt(false))
            .filter(|(_, lint)| lint.error().is_none())
            .unwrap_or(written);
    }
    advice::advise(shape, dialect, &mut written.1.findings);
    written
}

/// The items under a keyword of a written schema; none if it is not there.
fn list<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    schema[keyword].as_array().map_or(&[], Vec::as_slice)
}
