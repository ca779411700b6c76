//! The table of the providers that the client knows.
//!
//! To add a host of an API that `contract-core` already has, add one row to the table.

mod row;

use std::fmt;
use std::str::FromStr;

use contract_core::{Api, Dialect, Target, UnknownName};
use serde::{Deserialize, Deserializer};

use crate::address::Address;
use row::{Host, azure_route, unversioned_chat_route};

/// Makes [`Provider`] and all that lists its variants from one table, so that no list can miss one.
macro_rules! providers {
    ($($(#[$doc:meta])* $variant:ident => $host:expr,)*) => {
        /// Who serves the model. It decides the API, the dialect, the address and the key's
        /// variable.
        ///
        /// A provider can be parsed or deserialized from its name, in any letter case.
        ///
        /// ```
        /// use contract_client::Provider;
        /// use contract_core::Api;
        ///
        /// let provider: Provider = serde_json::from_str(r#""Groq""#)?;
        /// assert_eq!(provider, Provider::Groq);
        /// assert_eq!(provider.target().api(), Api::Chat);
        /// # Ok::<(), serde_json::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Provider {
            $($(#[$doc])* $variant,)*
        }

        impl Provider {
            /// Every provider.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn host(self) -> Host {
                match self {
                    $(Self::$variant => $host,)*
                }
            }
        }
    };
}

providers! {
    /// OpenAI's Chat Completions. The key is `OPENAI_API_KEY`.
    OpenAi => Host {
        is_openai_chat: true,
        ..Host::chat("openai", "https://api.openai.com/v1", &["OPENAI_API_KEY"])
    },
    /// OpenAI's Responses. The key is `OPENAI_API_KEY`.
    Responses => Host::new(
        "responses",
        Api::Responses,
        Address::Fixed("https://api.openai.com/v1"),
        &["OPENAI_API_KEY"],
    ),
    /// Azure OpenAI at `AZURE_OPENAI_ENDPOINT`, with the deployment as the model. The key is
    /// `AZURE_OPENAI_API_KEY`, and `OPENAI_API_VERSION` may name the API's version.
    Azure => Host {
        dialect: Dialect::Azure,
        route: azure_route(),
        is_openai_chat: true,
        ..Host::new("azure", Api::Chat, Address::AzureEndpoint, &["AZURE_OPENAI_API_KEY"])
    },
    /// Anthropic. The key is `ANTHROPIC_API_KEY`.
    Anthropic => Host::new(
        "anthropic",
        Api::Anthropic,
        Address::Fixed("https://api.anthropic.com"),
        &["ANTHROPIC_API_KEY"],
    ),
    /// Gemini. The key is `GEMINI_API_KEY` or `GOOGLE_API_KEY`.
    Gemini => Host::new(
        "gemini",
        Api::Gemini,
        Address::Fixed("https://generativelanguage.googleapis.com"),
        &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    ),
    /// Amazon Bedrock in `AWS_REGION`. The API key is `AWS_BEARER_TOKEN_BEDROCK`.
    Bedrock => Host::new(
        "bedrock",
        Api::Bedrock,
        Address::BedrockRegion,
        &["AWS_BEARER_TOKEN_BEDROCK"],
    ),
    /// Ollama at `OLLAMA_HOST`, or on this machine. `OLLAMA_API_KEY` is sent if it is set.
    Ollama => Host {
        needs_key: false,
        ..Host::new("ollama", Api::Ollama, Address::OllamaHost, &["OLLAMA_API_KEY"])
    },
    /// A llama.cpp server, by default on this machine. `LLAMA_API_KEY` is sent if it is set.
    LlamaCpp => Host {
        dialect: Dialect::LlamaCpp,
        needs_key: false,
        ..Host::chat("llama-cpp", "http://localhost:8080/v1", &["LLAMA_API_KEY"])
    },
    /// A vLLM server, by default on this machine. `VLLM_API_KEY` is sent if it is set.
    Vllm => Host {
        dialect: Dialect::Vllm,
        needs_key: false,
        ..Host::chat("vllm", "http://localhost:8000/v1", &["VLLM_API_KEY"])
    },
    /// Groq. The key is `GROQ_API_KEY`.
    Groq => Host::chat("groq", "https://api.groq.com/openai/v1", &["GROQ_API_KEY"]),
    /// Mistral. The key is `MISTRAL_API_KEY`.
    Mistral => Host::chat("mistral", "https://api.mistral.ai/v1", &["MISTRAL_API_KEY"]),
    /// DeepSeek, which takes no schema: use [`Mode::Prompt`](contract_core::Mode). The key is
    /// `DEEPSEEK_API_KEY`.
    DeepSeek => Host {
        route: unversioned_chat_route(),
        ..Host::chat("deepseek", "https://api.deepseek.com", &["DEEPSEEK_API_KEY"])
    },
    /// xAI. The key is `XAI_API_KEY`.
    Xai => Host::chat("xai", "https://api.x.ai/v1", &["XAI_API_KEY"]),
    /// OpenRouter. The key is `OPENROUTER_API_KEY`.
    OpenRouter => Host::chat("openrouter", "https://openrouter.ai/api/v1", &["OPENROUTER_API_KEY"]),
    /// Any other host of the Chat API. Give its base URL, and its key if it needs one.
    Compatible => Host::new("compatible", Api::Chat, Address::Unknown, &[]),
}

impl Provider {
    /// The name on the command line, such as `llama-cpp`.
    pub fn as_str(self) -> &'static str {
        self.host().name
    }

    /// The API that the provider speaks, and the dialect that it takes.
    pub fn target(self) -> Target {
        let host = self.host();
        let target = Target::from((host.api, host.dialect));
        if host.is_openai_chat {
            target
        } else {
            target.compatible_host()
        }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Provider {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        contract_core::__private::parse_name("provider", name, Self::ALL, Self::as_str)
    }
}

/// Reads the provider's name, in any letter case.
impl<'de> Deserialize<'de> for Provider {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        name.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use contract_core::__private::route;
    use contract_core::Api;
    use serde_json::{from_value, json};

    use super::Provider;

    #[test]
    fn a_provider_is_read_by_its_name_in_any_letter_case() {
        for &provider in Provider::ALL {
            let name = json!(provider.as_str().to_uppercase());
            assert_eq!(from_value::<Provider>(name).unwrap(), provider);
        }
        let error = from_value::<Provider>(json!("nobody")).unwrap_err();
        assert!(error.to_string().contains("expected one of openai"));
    }

    #[test]
    fn exactly_the_apis_with_a_route_have_a_provider() {
        for &api in Api::ALL {
            let has_provider = Provider::ALL.iter().any(|each| each.host().api == api);
            assert_eq!(has_provider, route(api).is_some(), "{api}");
        }
    }
}
