//! Where a request goes, and how its key is sent.

use contract_core::Api;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Url;

use crate::{Error, Provider};

/// What is escaped in a model's name, so that it stays one segment of a path.
const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// An environment variable that is set and not blank.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

#[derive(Clone)]
pub(crate) struct Endpoint {
    provider: Provider,
    pub(crate) base: Url,
}

impl Endpoint {
    pub(crate) fn new(provider: Provider, base_url: Option<String>) -> Result<Self, Error> {
        let missing =
            |what| Error::config(format!("{provider} has no address: give a base URL{what}"));
        let base = match (base_url, provider) {
            (Some(url), _) => url,
            (None, Provider::Azure) => variable("AZURE_OPENAI_ENDPOINT")
                .ok_or_else(|| missing(", or set AZURE_OPENAI_ENDPOINT"))?,
            (None, Provider::Bedrock) => {
                let region = variable("AWS_REGION").or_else(|| variable("AWS_DEFAULT_REGION"));
                let region = region.filter(|region| {
                    region
                        .chars()
                        .all(|c| c.is_ascii_alphanumeric() || c == '-')
                });
                format!(
                    "https://bedrock-runtime.{}.amazonaws.com",
                    region.ok_or_else(|| missing(", or set AWS_REGION"))?
                )
            }
            (None, Provider::Compatible) => return Err(missing("")),
            (None, _) => match variable("OLLAMA_HOST").filter(|_| provider == Provider::Ollama) {
                Some(url) if url.contains("://") => url,
                Some(host) => format!(
                    "http://{host}{}",
                    if host.contains(':') { "" } else { ":11434" }
                ),
                None => provider.facts().base_url.to_owned(),
            },
        };
        // The text is not quoted, since a URL may hold a password.
        let base = Url::parse(base.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut base = base.ok_or_else(|| {
            Error::config("the base URL is not valid; it must start with http:// or https://")
        })?;
        if provider == Provider::Azure && !base.query_pairs().any(|(name, _)| name == "api-version")
        {
            let version = variable("OPENAI_API_VERSION");
            base.query_pairs_mut()
                .append_pair("api-version", version.as_deref().unwrap_or("2024-10-21"));
        }
        Ok(Self { provider, base })
    }

    pub(crate) fn is_loopback(&self) -> bool {
        let host = self
            .base
            .host_str()
            .unwrap_or_default()
            .trim_matches(['[', ']']);
        host == "localhost"
            || host
                .parse::<std::net::IpAddr>()
                .is_ok_and(|address| address.is_loopback())
    }

    /// The header that carries the key, and what stands before the key in it.
    pub(crate) fn key_header(&self) -> (&'static str, &'static str) {
        match self.provider {
            Provider::Azure => ("api-key", ""),
            Provider::Anthropic => ("x-api-key", ""),
            Provider::Gemini => ("x-goog-api-key", ""),
            _ => ("authorization", "Bearer "),
        }
    }

    pub(crate) fn url(&self, model: &str, stream: bool) -> Result<Url, Error> {
        if model.trim_matches('.').is_empty() {
            return Err(Error::config("the model has no name"));
        }
        let base = self.base.path().trim_end_matches('/');
        let segment = |name| utf8_percent_encode(name, SEGMENT);
        // People give a base with or without its version, so both work.
        let under =
            |version: &str| format!("{}{version}", base.strip_suffix(version).unwrap_or(base));
        let versioned = if base.is_empty() && self.provider != Provider::DeepSeek {
            "/v1"
        } else {
            base
        };
        let mut url = self.base.clone();
        url.set_path(&match self.provider.target().api() {
            _ if self.provider == Provider::Azure => {
                format!(
                    "{}/deployments/{}/chat/completions",
                    under("/openai"),
                    segment(model)
                )
            }
            Api::Responses => format!("{versioned}/responses"),
            Api::Anthropic => format!("{}/messages", under("/v1")),
            Api::Gemini => {
                let version = if base.ends_with("/v1") {
                    base.to_owned()
                } else {
                    under("/v1beta")
                };
                let method = if stream {
                    "streamGenerateContent"
                } else {
                    "generateContent"
                };
                format!(
                    "{version}/models/{}:{method}",
                    segment(model.strip_prefix("models/").unwrap_or(model))
                )
            }
            Api::Bedrock => {
                format!(
                    "{base}/model/{}/converse{}",
                    segment(model),
                    if stream { "-stream" } else { "" }
                )
            }
            Api::Ollama => format!("{}/chat", under("/api")),
            _ => format!("{versioned}/chat/completions"),
        });
        if stream && self.provider == Provider::Gemini {
            url.query_pairs_mut().append_pair("alt", "sse");
        }
        Ok(url)
    }
}
