//! How the requests of an API travel over HTTP.

use contract_core::Api;

/// Where the requests of an API go, and which headers they carry.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HttpRoute {
    /// What stands between the path of the base URL and [`path`](Self::path).
    pub(crate) prefix: PathPrefix,
    /// The path of a request for a whole reply. `{model}` stands for the model's name.
    pub(crate) path: &'static str,
    /// The path of a request for a stream.
    pub(crate) stream_path: &'static str,
    /// The pairs that a request for a stream adds to the query.
    pub(crate) stream_query: &'static [(&'static str, &'static str)],
    /// A start of a model's name that the path already holds, and that is not written twice.
    pub(crate) model_prefix: &'static str,
    /// How the key is sent.
    pub(crate) key: KeyHeader,
    /// The headers that every request needs.
    pub(crate) headers: &'static [(&'static str, &'static str)],
}

/// The start of an API's paths, such as `/v1`. People give a base URL with it or without it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PathPrefix {
    /// The API's paths follow the base URL directly.
    None,
    /// This is added to a base URL with no path. Hosts that copy the API have paths of their own.
    ForBareHost(&'static str),
    /// The first of these is added, unless the base URL ends with one of them.
    OneOf(&'static [&'static str]),
}

/// The header that carries the key.
#[derive(Clone, Copy, Debug)]
pub(crate) enum KeyHeader {
    /// The key is sent as `Authorization: Bearer <key>`.
    Bearer,
    /// The key is the whole value of the header with this name.
    Named(&'static str),
}

impl HttpRoute {
    /// A route with one path and a bearer token, which is what most APIs have.
    fn new(prefix: PathPrefix, path: &'static str) -> Self {
        Self {
            prefix,
            path,
            stream_path: path,
            stream_query: &[],
            model_prefix: "",
            key: KeyHeader::Bearer,
            headers: &[],
        }
    }
}

/// The route of an API, or `None` if the API has no model to ask.
pub(crate) fn route(api: Api) -> Option<HttpRoute> {
    use PathPrefix::{ForBareHost, OneOf};
    Some(match api {
        Api::Chat => HttpRoute::new(ForBareHost("/v1"), "/chat/completions"),
        Api::Responses => HttpRoute::new(ForBareHost("/v1"), "/responses"),
        Api::Anthropic => HttpRoute {
            key: KeyHeader::Named("x-api-key"),
            headers: &[("anthropic-version", "2023-06-01")],
            ..HttpRoute::new(OneOf(&["/v1"]), "/messages")
        },
        Api::Gemini => HttpRoute {
            stream_path: "/models/{model}:streamGenerateContent",
            stream_query: &[("alt", "sse")],
            model_prefix: "models/",
            key: KeyHeader::Named("x-goog-api-key"),
            ..HttpRoute::new(
                OneOf(&[
                    "/v1beta",
                    "/v1",
                    "/v1alpha",
                    "/v1beta1",
                    "/publishers/google",
                ]),
                "/models/{model}:generateContent",
            )
        },
        Api::Bedrock => HttpRoute {
            stream_path: "/model/{model}/converse-stream",
            ..HttpRoute::new(PathPrefix::None, "/model/{model}/converse")
        },
        Api::Ollama => HttpRoute::new(OneOf(&["/api"]), "/chat"),
        // A test in `provider` fails if any API but MCP comes here.
        _ => return None,
    })
}
