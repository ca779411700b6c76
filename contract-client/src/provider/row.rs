//! What the client knows about one provider: a row of the table in `provider`.

use contract_core::__private::{HttpRoute, KeyHeader, PathPrefix, route};
use contract_core::{Api, Dialect};

use crate::address::Address;

pub(crate) struct Host {
    /// The name on the command line.
    pub(crate) name: &'static str,
    pub(crate) api: Api,
    pub(crate) dialect: Dialect,
    /// The route of the API, with any changes that this host makes to it.
    pub(crate) route: Option<HttpRoute>,
    pub(crate) address: Address,
    /// The environment variables that may hold the key. The first one that is set counts.
    pub(crate) key_variables: &'static [&'static str],
    /// Whether the host's own address refuses a request that has no key.
    pub(crate) needs_key: bool,
    /// Whether this is OpenAI's own Chat API, which takes newer fields than its copies do.
    pub(crate) is_openai_chat: bool,
}

impl Host {
    /// A host that speaks `api` in the usual way, and needs a key.
    pub(crate) fn new(
        name: &'static str,
        api: Api,
        address: Address,
        key_variables: &'static [&'static str],
    ) -> Self {
        Self {
            name,
            api,
            dialect: api.dialect(),
            route: route(api),
            address,
            key_variables,
            needs_key: true,
            is_openai_chat: false,
        }
    }

    /// A host of the Chat API at a fixed address.
    pub(crate) fn chat(
        name: &'static str,
        base_url: &'static str,
        key_variables: &'static [&'static str],
    ) -> Self {
        Self::new(name, Api::Chat, Address::Fixed(base_url), key_variables)
    }
}

/// Azure names a deployment in the path, and takes the key in a header of its own.
pub(crate) fn azure_route() -> Option<HttpRoute> {
    const PATH: &str = "/deployments/{model}/chat/completions";
    Some(HttpRoute {
        prefix: PathPrefix::OneOf(&["/openai"]),
        path: PATH,
        stream_path: PATH,
        key: KeyHeader::Named("api-key"),
        ..route(Api::Chat)?
    })
}

/// The route of a host that serves the Chat API with no `/v1` before it.
pub(crate) fn unversioned_chat_route() -> Option<HttpRoute> {
    Some(HttpRoute {
        prefix: PathPrefix::None,
        ..route(Api::Chat)?
    })
}
