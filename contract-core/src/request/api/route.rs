//! How the requests of an API travel over HTTP.
//!
//! This crate sends nothing. The facts stand here, beside the rest of each API, so that the client
//! never matches on [`Api`]. Such a match would need a default arm, which a new API would take.

use super::Api;

/// Where the requests of an API go, and which headers they carry.
#[derive(Clone, Copy, Debug)]
pub struct HttpRoute {
    /// What stands between the path of the base URL and [`path`](Self::path).
    pub prefix: PathPrefix,
    /// The path of a request for a whole reply. `{model}` stands for the model's name.
    pub path: &'static str,
    /// The path of a request for a stream.
    pub stream_path: &'static str,
    /// The pairs that a request for a stream adds to the query.
    pub stream_query: &'static [(&'static str, &'static str)],
    /// A start of a model's name that the path already holds, and that is not written twice.
    pub model_prefix: &'static str,
    /// How the key is sent.
    pub key: KeyHeader,
    /// The headers that every request needs.
    pub headers: &'static [(&'static str, &'static str)],
}

/// The start of an API's paths, such as `/v1`. People give a base URL with it or without it.
#[derive(Clone, Copy, Debug)]
pub enum PathPrefix {
    /// The API's paths follow the base URL directly.
    None,
    /// This is added to a base URL with no path. Hosts that copy the API have paths of their own.
    ForBareHost(&'static str),
    /// The first of these is added, unless the base URL ends with one of them.
    OneOf(&'static [&'static str]),
}

/// The header that carries the key.
#[derive(Clone, Copy, Debug)]
pub enum KeyHeader {
    /// The key is sent as `Authorization: Bearer <key>`.
    Bearer,
    /// The key is the whole value of the header with this name.
    Named(&'static str),
}

/// The route of an API, or `None` if the API has no model to ask.
pub fn route(api: Api) -> Option<HttpRoute> {
    api.writer().route()
}
