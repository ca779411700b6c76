//! Makes a client of its settings, and of the environment variables that fill their gaps.

use contract_core::__private::KeyHeader;
use reqwest::header::{ACCEPT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderValue, USER_AGENT};

use super::ClientBuilder;
use crate::Error;
use crate::address::{non_blank, variable};
use crate::client::{Backend, Client};
use crate::connection::http_client;
use crate::credentials::{Credentials, insert_key, insert_secret};
use crate::endpoint::Endpoint;
use crate::http::Http;
use crate::provider::Cloud;
use crate::secrets::{SHORTEST_KEY, Secrets};

impl ClientBuilder {
    /// Makes the client.
    ///
    /// # Errors
    /// If the address, the key or a header is missing or not valid.
    pub fn build(mut self) -> Result<Client, Error> {
        let base_url = self.base_url.clone().or_else(|| self.base_url_of_shell());
        let endpoint = Endpoint::new(self.provider, base_url.as_deref())?;
        let key = self.key(&endpoint);
        let mut credentials = self.credentials.take();
        if key.is_none() && credentials.is_none() {
            credentials = self.cloud_credentials(&endpoint)?;
        }
        // A gateway at another address may need no key, and a header may carry one.
        let may_do_without =
            !self.provider.host().needs_key || base_url.is_some() || !self.headers.is_empty();
        if key.is_none() && credentials.is_none() && !may_do_without {
            return Err(self.missing_key());
        }
        let http = Http {
            transport: match self.transport.take() {
                Some(transport) => transport,
                None => Box::new(http_client(&endpoint, self.limits)?),
            },
            headers: self.headers(&endpoint, key.as_ref())?,
            credentials,
            provider: self.provider,
            secrets: self.secrets(&endpoint, key.map(|(_, key)| key)),
            endpoint,
            limits: self.limits,
        };
        Ok(Client {
            target: self.target,
            model: self.model,
            backend: Backend::Http(http.into()),
        })
    }

    fn has_own_credentials(&self) -> bool {
        #[cfg(feature = "aws")]
        if self.aws_credentials.is_some() {
            return true;
        }
        self.credentials.is_some()
    }

    /// A shell that is set up for a gateway has the gateway's key in the provider's variable, and
    /// the gateway's address beside it.
    fn base_url_of_shell(&self) -> Option<String> {
        if self.key.is_some() || self.has_own_credentials() {
            return None;
        }
        let (name, path) = self.provider.host().base_variable?;
        let base = variable(name)?;
        let base = base.trim_end_matches('/');
        Some(format!("{}{path}", base.strip_suffix(path).unwrap_or(base)))
    }

    /// The key that was given, or else the one in a variable of the provider, with its header.
    fn key(&self, endpoint: &Endpoint) -> Option<(KeyHeader, String)> {
        if self.has_own_credentials() {
            return None;
        }
        if let Some(key) = &self.key {
            return Some((endpoint.route.key, non_blank(key)?));
        }
        let host = self.provider.host();
        match host.key_variables.iter().find_map(|name| variable(name)) {
            Some(key) => Some((endpoint.route.key, key)),
            None => Some((KeyHeader::Bearer, variable(host.token_variable?)?)),
        }
    }

    /// The credentials of the provider's cloud, if the feature for that is on.
    #[cfg_attr(not(feature = "aws"), expect(unused_variables))]
    fn cloud_credentials(&mut self, endpoint: &Endpoint) -> Result<Option<Credentials>, Error> {
        if self
            .headers
            .iter()
            .any(|(name, _)| name.eq_ignore_ascii_case("authorization"))
        {
            return Ok(None);
        }
        match self.provider.host().cloud {
            #[cfg(feature = "aws")]
            Some(Cloud::Aws) => {
                let region = crate::address::aws_region(&endpoint.base, &variable)?;
                let signer =
                    crate::credentials::aws::Signer::new(region, self.aws_credentials.take());
                Ok(Some(Credentials::Aws(signer)))
            }
            #[cfg(feature = "google")]
            Some(Cloud::Google) => Ok(Some(crate::credentials::google::application_default())),
            _ => Ok(None),
        }
    }

    fn missing_key(&self) -> Error {
        let host = self.provider.host();
        let variables = host.key_variables.join(" or ");
        let way = match host.cloud {
            Some(Cloud::Aws) => {
                format!("set {variables}, or build with the feature `aws` to sign requests")
            }
            Some(Cloud::Google) => {
                "give an access token, or build with the feature `google`".to_owned()
            }
            None => format!("set {variables}"),
        };
        Error::config(format!("{} needs a key: {way}", self.provider))
    }

    fn headers(
        &self,
        endpoint: &Endpoint,
        key: Option<&(KeyHeader, String)>,
    ) -> Result<HeaderMap, Error> {
        let mut headers = HeaderMap::new();
        headers.insert(
            USER_AGENT,
            HeaderValue::from_static(concat!("llm-contract/", env!("CARGO_PKG_VERSION"))),
        );
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        // Without this header, HTTP lets a server compress as it likes.
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        for &(name, value) in endpoint.route.headers {
            headers.insert(name, HeaderValue::from_static(value));
        }
        if let Some((header, key)) = key {
            insert_key(&mut headers, *header, key)?;
        }
        for (name, value) in &self.headers {
            insert_secret(&mut headers, name, value)?;
        }
        if let Some(login) = endpoint.login() {
            insert_secret(&mut headers, "authorization", &login)?;
        }
        Ok(headers)
    }

    fn secrets(&self, endpoint: &Endpoint, key: Option<String>) -> Secrets {
        let mut secrets = Vec::new();
        for (_, value) in &self.headers {
            // A server may echo only a part of a value such as `Bearer abc` or `session=abc; a=b`.
            let pieces = value
                .split([' ', ';', ','])
                .flat_map(|piece| [piece, piece.split_once('=').unwrap_or_default().1]);
            secrets.extend(
                pieces
                    .filter(|piece| piece.len() >= SHORTEST_KEY)
                    .map(str::to_owned),
            );
        }
        secrets.extend(endpoint.base.password().map(str::to_owned));
        secrets.extend(key);
        Secrets::new(secrets)
    }
}
