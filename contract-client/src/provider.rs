//! The providers that the client knows: their API, address and key.

use std::fmt;
use std::str::FromStr;

use contract_core::{Api, Dialect, Target, UnknownName};

/// Who serves the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI's Chat Completions. The key is `OPENAI_API_KEY`.
    OpenAi,
    /// OpenAI's Responses. The key is `OPENAI_API_KEY`.
    Responses,
    /// Azure OpenAI at `AZURE_OPENAI_ENDPOINT`, with the deployment as the model. The key is `AZURE_OPENAI_API_KEY`,
    /// and `OPENAI_API_VERSION` may name the API's version.
    Azure,
    /// Anthropic. The key is `ANTHROPIC_API_KEY`.
    Anthropic,
    /// Gemini. The key is `GEMINI_API_KEY` or `GOOGLE_API_KEY`.
    Gemini,
    /// Amazon Bedrock in `AWS_REGION`. The API key is `AWS_BEARER_TOKEN_BEDROCK`.
    Bedrock,
    /// Ollama at `OLLAMA_HOST`, or on this machine. `OLLAMA_API_KEY` is sent if it is set.
    Ollama,
    /// A llama.cpp server, by default on this machine. `LLAMA_API_KEY` is sent if it is set.
    LlamaCpp,
    /// A vLLM server, by default on this machine. `VLLM_API_KEY` is sent if it is set.
    Vllm,
    /// Groq. The key is `GROQ_API_KEY`.
    Groq,
    /// Mistral. The key is `MISTRAL_API_KEY`.
    Mistral,
    /// DeepSeek, which takes no schema: use [`Mode::Prompt`](contract_core::Mode). The key is `DEEPSEEK_API_KEY`.
    DeepSeek,
    /// xAI. The key is `XAI_API_KEY`.
    Xai,
    /// OpenRouter. The key is `OPENROUTER_API_KEY`.
    OpenRouter,
    /// Any other host of the Chat API. Give its base URL, and its key if it needs one.
    Compatible,
}

pub(crate) struct Facts {
    name: &'static str,
    api: Api,
    dialect: Dialect,
    /// Empty where the address depends on the account.
    pub(crate) base_url: &'static str,
    pub(crate) key_variables: &'static [&'static str],
}

impl Provider {
    /// Every provider.
    pub const ALL: &[Self] = &[
        Self::OpenAi,
        Self::Responses,
        Self::Azure,
        Self::Anthropic,
        Self::Gemini,
        Self::Bedrock,
        Self::Ollama,
        Self::LlamaCpp,
        Self::Vllm,
        Self::Groq,
        Self::Mistral,
        Self::DeepSeek,
        Self::Xai,
        Self::OpenRouter,
        Self::Compatible,
    ];

    /// The name on the command line, such as `llama-cpp`.
    pub fn as_str(self) -> &'static str {
        self.facts().name
    }

    /// The API that it speaks, and the dialect that it takes.
    pub fn target(self) -> Target {
        let target = Target::from((self.facts().api, self.facts().dialect));
        if matches!(self, Self::OpenAi | Self::Azure) {
            target
        } else {
            target.compatible_host()
        }
    }

    pub(crate) fn facts(self) -> Facts {
        let own = |name, api: Api, base_url, key_variables| Facts {
            name,
            api,
            dialect: api.dialect(),
            base_url,
            key_variables,
        };
        let chat = |name, base_url, key_variables| own(name, Api::Chat, base_url, key_variables);
        match self {
            Self::OpenAi => chat("openai", "https://api.openai.com/v1", &["OPENAI_API_KEY"]),
            Self::Responses => Facts {
                name: "responses",
                api: Api::Responses,
                ..Self::OpenAi.facts()
            },
            Self::Azure => Facts {
                dialect: Dialect::Azure,
                ..chat("azure", "", &["AZURE_OPENAI_API_KEY"])
            },
            Self::Anthropic => own(
                "anthropic",
                Api::Anthropic,
                "https://api.anthropic.com",
                &["ANTHROPIC_API_KEY"],
            ),
            Self::Gemini => own(
                "gemini",
                Api::Gemini,
                "https://generativelanguage.googleapis.com",
                &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            ),
            Self::Bedrock => own("bedrock", Api::Bedrock, "", &["AWS_BEARER_TOKEN_BEDROCK"]),
            Self::Ollama => own(
                "ollama",
                Api::Ollama,
                "http://localhost:11434",
                &["OLLAMA_API_KEY"],
            ),
            Self::LlamaCpp => Facts {
                dialect: Dialect::LlamaCpp,
                ..chat("llama-cpp", "http://localhost:8080/v1", &["LLAMA_API_KEY"])
            },
            Self::Vllm => Facts {
                dialect: Dialect::Vllm,
                ..chat("vllm", "http://localhost:8000/v1", &["VLLM_API_KEY"])
            },
            Self::Groq => chat("groq", "https://api.groq.com/openai/v1", &["GROQ_API_KEY"]),
            Self::Mistral => chat("mistral", "https://api.mistral.ai/v1", &["MISTRAL_API_KEY"]),
            Self::DeepSeek => chat(
                "deepseek",
                "https://api.deepseek.com",
                &["DEEPSEEK_API_KEY"],
            ),
            Self::Xai => chat("xai", "https://api.x.ai/v1", &["XAI_API_KEY"]),
            Self::OpenRouter => chat(
                "openrouter",
                "https://openrouter.ai/api/v1",
                &["OPENROUTER_API_KEY"],
            ),
            Self::Compatible => chat("compatible", "", &[]),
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
