//! A client's settings.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use contract_core::__private::KeyHeader;
use contract_core::{Dialect, Target};
use reqwest::header::{ACCEPT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderValue, USER_AGENT};

use crate::address::{non_blank, variable};
use crate::client::{Backend, Client};
use crate::connection::http_client;
use crate::credentials::{Credentials, insert_key, insert_secret};
use crate::endpoint::Endpoint;
use crate::http::{Http, Limits};
use crate::provider::Cloud;
use crate::secrets::{SHORTEST_KEY, Secrets};
use crate::transport::AnyTransport;
use crate::{Error, Provider, Transport};

/// A year, which stands for any longer duration. Adding `Duration::MAX` to the present time would
/// panic.
const LONGEST: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// The settings of a [`Client`]. `Debug` shows no key and no header.
///
/// A duration of more than a year counts as a year, so `Duration::MAX` turns a limit off.
///
/// ```
/// use std::time::Duration;
///
/// use contract_client::{Client, Provider};
/// use contract_core::Dialect;
///
/// let client = Client::builder(Provider::Compatible, "my-model")
///     .base_url("http://localhost:8000/v1")
///     .dialect(Dialect::Vllm)
///     .timeout(Duration::from_secs(30))
///     .build()?;
/// assert_eq!(client.target().dialect(), Dialect::Vllm);
/// # Ok::<(), contract_client::Error>(())
/// ```
#[must_use]
pub struct ClientBuilder {
    provider: Provider,
    target: Target,
    model: String,
    base_url: Option<String>,
    key: Option<String>,
    headers: Vec<(String, String)>,
    limits: Limits,
    // The caller's own code is only ever called, so the builder stays as unwind safe as its settings.
    credentials: AssertUnwindSafe<Option<Credentials>>,
    transport: AssertUnwindSafe<Option<Box<dyn AnyTransport>>>,
    #[cfg(feature = "aws")]
    aws_credentials:
        AssertUnwindSafe<Option<aws_credential_types::provider::SharedCredentialsProvider>>,
}

impl ClientBuilder {
    pub(crate) fn new(provider: Provider, model: String) -> Self {
        let limits = Limits {
            timeout: Duration::from_secs(600),
            stall: None,
            max_response_bytes: 64 << 20,
            retries: 2,
            max_wait: Duration::from_secs(60),
        };
        Self {
            provider,
            target: provider.target(),
            model,
            base_url: None,
            key: None,
            headers: Vec::new(),
            limits,
            credentials: AssertUnwindSafe(None),
            transport: AssertUnwindSafe(None),
            #[cfg(feature = "aws")]
            aws_credentials: AssertUnwindSafe(None),
        }
    }

    /// Sends requests here, and not to the provider's own address. The provider's key goes along if
    /// there is one.
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.base_url = Some(url.into());
        self
    }

    /// Uses this key, and not the provider's usual variable.
    pub fn api_key(mut self, key: impl Into<String>) -> Self {
        self.key = Some(key.into());
        self.credentials.0 = None;
        self
    }

    /// Calls `fetch` for the key before each request, so that the key can be rotated.
    pub fn api_key_from<F, E>(mut self, fetch: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<String, E>> + Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
    {
        let header = self
            .provider
            .host()
            .route
            .map_or(KeyHeader::Bearer, |route| route.key);
        self.credentials.0 = Some(Credentials::fetched(header, fetch));
        self
    }

    /// Calls `fetch` before each request for a token that expires, such as one of Entra ID. It is
    /// sent as `Authorization: Bearer`, in place of a key. Keep the token in `fetch` while it lasts.
    ///
    /// ```
    /// use contract_client::{Client, Provider};
    ///
    /// let client = Client::builder(Provider::Azure, "my-deployment")
    ///     .base_url("https://my-resource.openai.azure.com/openai/v1")
    ///     .bearer_token_from(|| async { std::fs::read_to_string("/run/secrets/token") })
    ///     .build();
    /// assert!(client.is_ok());
    /// ```
    pub fn bearer_token_from<F, E>(mut self, fetch: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<String, E>> + Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
    {
        self.credentials.0 = Some(Credentials::fetched(KeyHeader::Bearer, fetch));
        self
    }

    /// Signs Bedrock's requests with these credentials, and not with those of AWS's default chain.
    #[cfg(feature = "aws")]
    pub fn aws_credentials(
        mut self,
        provider: impl aws_credential_types::provider::ProvideCredentials + 'static,
    ) -> Self {
        self.aws_credentials.0 =
            Some(aws_credential_types::provider::SharedCredentialsProvider::new(provider));
        self
    }

    /// Sends requests with a client of yours, which chooses the TLS, the roots and the proxies.
    ///
    /// It also chooses which redirects are followed. Give it `redirect::Policy::none()`, since
    /// reqwest's default would take a key in a header such as `x-api-key` to another host.
    pub fn http_client(self, client: reqwest::Client) -> Self {
        self.transport(client)
    }

    /// Has `transport` carry each request.
    pub fn transport(mut self, transport: impl Transport) -> Self {
        self.transport.0 = Some(Box::new(transport));
        self
    }

    /// Adds a header to every request, in place of any of that name. Its value is kept out of
    /// errors, as a key is.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Writes schemas in this dialect, and not in the provider's own.
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.target = self.target.with_dialect(dialect);
        self
    }

    /// Sets how long one request may take in all. The default is 10 minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = timeout.min(LONGEST);
        self
    }

    /// Sets how long the server may send nothing. By default that is 5 minutes for a stream. A reply
    /// that is not streamed is silent until it is whole, so by default it has all of the timeout.
    pub fn stall_timeout(mut self, timeout: Duration) -> Self {
        self.limits.stall = Some(timeout.min(LONGEST));
        self
    }

    /// Sets the largest response body. The default is 64 MiB.
    pub fn max_response_bytes(mut self, bytes: usize) -> Self {
        self.limits.max_response_bytes = bytes;
        self
    }

    /// Sets how often a request is sent again after HTTP 408, 409, 429 or 5xx, an outage that the
    /// provider reports inside its reply, or a lost connection. The default is 2. These do not count as validation retries.
    pub fn http_retries(mut self, retries: u32) -> Self {
        self.limits.retries = retries;
        self
    }

    /// Sets the longest `Retry-After` that is waited for. A longer one is an error. The default is
    /// 1 minute.
    pub fn max_wait(mut self, wait: Duration) -> Self {
        self.limits.max_wait = wait.min(LONGEST);
        self
    }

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

impl fmt::Debug for ClientBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientBuilder")
            .field("provider", &self.provider)
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}
