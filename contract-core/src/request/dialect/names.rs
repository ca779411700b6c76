//! The table of dialects, and how one is read from and written as text.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::profile::Profile;
use super::profiles;
use crate::verdict::name::UnknownName;

/// Makes the enum, its list, its names and its profiles from one table, so that a dialect cannot be
/// half added.
macro_rules! dialects {
    ($($(#[$doc:meta])* $variant:ident = $name:literal => $profile:ident,)*) => {
        /// The subset of JSON Schema that a provider takes.
        ///
        /// A constraint that a dialect has no keyword for moves into the description. The check
        /// enforces it either way.
        ///
        /// ```
        /// use contract_core::{Dialect, LlmContract};
        /// use serde::Deserialize;
        ///
        /// #[derive(Deserialize, LlmContract)]
        /// struct Review {
        ///     #[invariant(range = 1..=5)]
        ///     stars: u8,
        /// }
        ///
        /// let openai = Review::schema(Dialect::OpenAi)?;
        /// assert_eq!(openai["properties"]["stars"]["maximum"], 5);
        ///
        /// // A name is read in any letter case, by `parse` and by serde.
        /// let anthropic = Review::schema("Anthropic".parse()?)?;
        /// assert_eq!(
        ///     anthropic["properties"]["stars"]["description"],
        ///     "Rules: must be at least 1; must be at most 5",
        /// );
        /// assert_eq!(serde_json::from_str::<Dialect>(r#""llama.cpp""#)?, Dialect::LlamaCpp);
        /// # Ok::<(), Box<dyn std::error::Error>>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Dialect {
            $($(#[$doc])* $variant,)*
        }

        impl Dialect {
            /// Every dialect.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name on the command line, such as `llama-cpp`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// What the dialect takes, and all its quirks.
            pub(crate) fn profile(self) -> &'static Profile {
                match self {
                    $(Self::$variant => &profiles::$profile,)*
                }
            }
        }
    };
}

// A new dialect goes last, since a program may cast a dialect to a number.
dialects! {
    /// OpenAI's strict mode.
    OpenAi = "openai" => OPENAI,
    /// Azure OpenAI, which documents an older and smaller subset.
    Azure = "azure" => AZURE,
    /// Anthropic's structured outputs and strict tools.
    Anthropic = "anthropic" => ANTHROPIC,
    /// Gemini's `responseJsonSchema`.
    Gemini = "gemini" => GEMINI,
    /// Amazon Bedrock's Converse API.
    Bedrock = "bedrock" => BEDROCK,
    /// Ollama's `format`.
    Ollama = "ollama" => OLLAMA,
    /// The llama.cpp server.
    LlamaCpp = "llama-cpp" => LLAMA_CPP,
    /// vLLM with xgrammar.
    Vllm = "vllm" => VLLM,
    /// The Model Context Protocol: JSON Schema 2020-12 with an object at the root.
    Mcp = "mcp" => MCP,
    /// JSON Schema 2020-12, with nothing left out.
    Plain = "plain" => PLAIN,
}

impl Dialect {
    /// Plain JSON Schema with an object at the root, for a request that asks for any JSON object.
    /// MCP asks the same of a tool's schema, so the two share a profile.
    pub(crate) const PLAIN_OBJECT: Self = Self::Mcp;
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Dialect {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::look_up("dialect", name, Self::ALL, Self::as_str)
    }
}

impl Serialize for Dialect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// Reads a dialect from its name, in any letter case.
impl<'de> Deserialize<'de> for Dialect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        name.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn serde_reads_each_name_in_any_letter_case() {
        for &dialect in Dialect::ALL {
            for name in [json!(dialect), json!(dialect.as_str().to_uppercase())] {
                assert_eq!(from_value::<Dialect>(name).unwrap(), dialect);
            }
        }
    }

    #[test]
    fn serde_lists_the_names_for_an_unknown_one() {
        let error = from_value::<Dialect>(json!("opnai"))
            .unwrap_err()
            .to_string();
        assert!(error.contains("expected one of openai, azure"), "{error}");
    }
}
