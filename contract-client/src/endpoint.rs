//! Makes the URL of a request from a base URL and the route of an API.

use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reqwest::Url;

use crate::address::{Address, azure, base_url, variable};
use crate::route::{HttpRoute, PathPrefix};
use crate::{Error, Provider};

/// The characters to escape in a model's name, so that the name stays one segment of a path.
const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'@');

/// How a reply is asked to come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Delivery {
    Whole,
    Streamed,
}

pub(crate) struct Endpoint {
    pub(crate) base: Url,
    pub(crate) route: HttpRoute,
}

impl Endpoint {
    pub(crate) fn new(provider: Provider, given_url: Option<&str>) -> Result<Self, Error> {
        let Some(mut route) = provider.host().route else {
            return Err(Error::config(format!("{provider} has no model to ask")));
        };
        let mut base = base_url(provider, given_url, &variable)?;
        if provider.host().address == Address::AzureEndpoint {
            azure::settle(&mut base, &mut route, &variable);
        }
        Ok(Self { base, route })
    }

    /// The `Authorization` header for a user's name and password in the base URL.
    pub(crate) fn login(&self) -> Option<String> {
        if self.base.username().is_empty() && self.base.password().is_none() {
            return None;
        }
        let login = format!(
            "{}:{}",
            self.base.username(),
            self.base.password().unwrap_or_default()
        );
        let login: Vec<u8> = percent_decode_str(&login).collect();
        Some(format!("Basic {}", BASE64_STANDARD.encode(login)))
    }

    /// Whether the host is this machine. A server that listens on all addresses is often named by
    /// `0.0.0.0`, and a connection to that stays here too.
    pub(crate) fn is_loopback(&self) -> bool {
        let host = self.base.host_str().unwrap_or_default();
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
            Err(_) => host == "localhost",
        }
    }

    /// Whether requests cross a network as plain HTTP.
    pub(crate) fn is_exposed(&self) -> bool {
        self.base.scheme() == "http" && !self.is_loopback()
    }

    pub(crate) fn url(&self, model: &str, delivery: Delivery) -> Result<Url, Error> {
        // As a segment of a path, `.` and `..` would lead somewhere else.
        if model.trim_matches('.').is_empty() {
            return Err(Error::config("the model has no name"));
        }
        let (path, query) = match delivery {
            Delivery::Whole => (self.route.path, &[][..]),
            Delivery::Streamed => (self.route.stream_path, self.route.stream_query),
        };
        let model = model.strip_prefix("publishers/google/").unwrap_or(model);
        // Gemini keeps tuned models in a collection of their own.
        let (path, model) = match model.strip_prefix("tunedModels/") {
            Some(name) if path.starts_with("/models/") => {
                (path.replacen("models", "tunedModels", 1), name)
            }
            _ => (
                path.to_owned(),
                model.strip_prefix(self.route.model_prefix).unwrap_or(model),
            ),
        };
        let path = path.replace("{model}", &utf8_percent_encode(model, SEGMENT).to_string());
        let base = self.base.path().trim_end_matches('/');
        let prefix = missing_prefix(base, self.route.prefix);

        let mut url = self.base.clone();
        // The login goes in a header. Only a URL with no host could refuse this.
        let _ = (url.set_username(""), url.set_password(None));
        url.set_path(&format!("{base}{prefix}{path}"));
        for (name, value) in query {
            url.query_pairs_mut().append_pair(name, value);
        }
        Ok(url)
    }
}

/// The start of the API's paths, unless the path of the base URL already takes its place.
fn missing_prefix(base: &str, prefix: PathPrefix) -> &'static str {
    match prefix {
        PathPrefix::ForBareHost(prefix) if base.is_empty() => prefix,
        PathPrefix::OneOf(known) if !known.iter().any(|prefix| base.ends_with(prefix)) => {
            known.first().copied().unwrap_or_default()
        }
        PathPrefix::None | PathPrefix::ForBareHost(_) | PathPrefix::OneOf(_) => "",
    }
}

#[cfg(test)]
mod tests {
    use super::Delivery::{Streamed, Whole};
    use super::Endpoint;
    use crate::Provider::{Anthropic, Azure, Bedrock, DeepSeek, Gemini, Ollama, OpenAi, Responses};

    #[test]
    fn each_form_of_azure_and_of_google_has_its_path() {
        use crate::Provider::{AzureResponses, Vertex, VertexAnthropic};
        let place = "/v1/projects/p/locations/global";
        let google = format!("{place}/publishers/google");
        let cases = [
            (
                Azure,
                "/openai/v1/",
                "m",
                "/openai/v1/chat/completions".to_owned(),
            ),
            (
                Azure,
                "/openai/deployments/d?api-version=1",
                "m",
                "/openai/deployments/d/chat/completions?api-version=1".to_owned(),
            ),
            (
                Azure,
                "/openai/deployments/d/chat/completions?api-version=1",
                "m",
                "/openai/deployments/d/chat/completions?api-version=1".to_owned(),
            ),
            (AzureResponses, "", "m", "/openai/v1/responses".to_owned()),
            (
                AzureResponses,
                "/openai",
                "m",
                "/openai/v1/responses".to_owned(),
            ),
            (
                AzureResponses,
                "/openai/v1",
                "m",
                "/openai/v1/responses".to_owned(),
            ),
            (
                Gemini,
                "/v1alpha",
                "tunedModels/a",
                "/v1alpha/tunedModels/a:generateContent".to_owned(),
            ),
            (
                Gemini,
                &google,
                "m",
                format!("{google}/models/m:generateContent"),
            ),
            (
                Vertex,
                place,
                "m",
                format!("{google}/models/m:generateContent"),
            ),
            (
                VertexAnthropic,
                place,
                "c@1",
                format!("{place}/publishers/anthropic/models/c@1:rawPredict"),
            ),
            (
                AzureResponses,
                "/openai/deployments/d/chat/completions?api-version=1",
                "m",
                "/openai/v1/responses".to_owned(),
            ),
            (
                Vertex,
                place,
                "publishers/google/models/m",
                format!("{google}/models/m:generateContent"),
            ),
            (
                AzureResponses,
                "/openai?a=b%20c&api-version=1&tenant=t1",
                "m",
                "/openai/v1/responses?a=b%20c&tenant=t1".to_owned(),
            ),
            (Ollama, "/v1", "m", "/api/chat".to_owned()),
        ];
        for (provider, base, model, expected) in cases {
            let endpoint = Endpoint::new(provider, Some(&format!("http://a.test{base}"))).unwrap();
            assert_eq!(
                endpoint.url(model, Whole).unwrap().as_str(),
                format!("http://a.test{expected}")
            );
        }
    }

    #[test]
    fn a_base_url_works_with_and_without_its_version() {
        let cases = [
            (OpenAi, "", Whole, "/v1/chat/completions"),
            (OpenAi, "/proxy/", Streamed, "/proxy/chat/completions"),
            (DeepSeek, "", Whole, "/chat/completions"),
            (Responses, "/v1", Whole, "/v1/responses"),
            (Anthropic, "/v1/", Whole, "/v1/messages"),
            (Anthropic, "/proxy", Whole, "/proxy/v1/messages"),
            (Gemini, "/v1", Whole, "/v1/models/m:generateContent"),
            (
                Gemini,
                "",
                Streamed,
                "/v1beta/models/m:streamGenerateContent?alt=sse",
            ),
            (Bedrock, "", Streamed, "/model/models%2Fm/converse-stream"),
            (Ollama, "/api", Whole, "/api/chat"),
            (
                Azure,
                "/openai?api-version=1",
                Whole,
                "/openai/deployments/models%2Fm/chat/completions?api-version=1",
            ),
        ];
        for (provider, base, delivery, expected) in cases {
            let endpoint = Endpoint::new(provider, Some(&format!("http://a.test{base}"))).unwrap();
            let url = endpoint.url("models/m", delivery).unwrap();
            assert_eq!(url.as_str(), format!("http://a.test{expected}"));
        }
    }
}
