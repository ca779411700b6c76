//! A client's settings.

use std::fmt;
use std::time::Duration;

use contract_core::__private::KeyHeader;
use contract_core::{Dialect, Target};
use reqwest::header::{ACCEPT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};

use crate::address::{non_blank, variable};
use crate::client::{Client, Transport};
use crate::connection::http_client;
use crate::endpoint::Endpoint;
use crate::http::{Http, Limits};
use crate::secrets::{SHORTEST_KEY, Secrets};
use crate::{Error, Provider};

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
}

impl ClientBuilder {
    pub(crate) fn new(provider: Provider, model: String) -> Self {
        let limits = Limits {
            timeout: Duration::from_secs(600),
            stall: Duration::from_secs(180),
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

    /// Sets how long the server may send nothing. The default is 3 minutes; stream a reply that
    /// needs more thought.
    pub fn stall_timeout(mut self, timeout: Duration) -> Self {
        self.limits.stall = timeout.min(LONGEST);
        self
    }

    /// Sets the largest response body. The default is 64 MiB.
    pub fn max_response_bytes(mut self, bytes: usize) -> Self {
        self.limits.max_response_bytes = bytes;
        self
    }

    /// Sets how often a request is sent again after HTTP 408, 429 or 5xx, or a lost connection. The
    /// default is 2. These do not count as validation retries.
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
    pub fn build(self) -> Result<Client, Error> {
        let endpoint = Endpoint::new(self.provider, self.base_url.as_deref())?;
        let key = self.key()?;
        let headers = self.headers(&endpoint, key.as_deref())?;
        let http = Http {
            client: http_client(&endpoint, headers, self.limits)?,
            api: self.target.api(),
            secrets: self.secrets(&endpoint, key),
            endpoint,
            limits: self.limits,
        };
        Ok(Client {
            target: self.target,
            model: self.model,
            transport: Transport::Http(http.into()),
        })
    }

    /// The key that was given, or else the one in the provider's variable.
    fn key(&self) -> Result<Option<String>, Error> {
        let provider = self.provider;
        let host = provider.host();
        let key = match &self.key {
            Some(key) => non_blank(key),
            None => host.key_variables.iter().find_map(|name| variable(name)),
        };
        // A gateway at another address may need no key, and a header may carry one.
        let may_do_without = !host.needs_key || self.base_url.is_some() || !self.headers.is_empty();
        if key.is_none() && !may_do_without {
            return Err(Error::config(format!(
                "{provider} needs a key: set {}",
                host.key_variables.join(" or ")
            )));
        }
        Ok(key)
    }

    fn headers(&self, endpoint: &Endpoint, key: Option<&str>) -> Result<HeaderMap, Error> {
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        // Without this header, HTTP lets a server compress as it likes.
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        for &(name, value) in endpoint.route.headers {
            headers.insert(name, HeaderValue::from_static(value));
        }
        if let Some(key) = key {
            let (name, value) = match endpoint.route.key {
                KeyHeader::Bearer => ("authorization", format!("Bearer {key}")),
                KeyHeader::Named(name) => (name, key.to_owned()),
            };
            insert_secret(&mut headers, name, &value)?;
        }
        for (name, value) in &self.headers {
            insert_secret(&mut headers, name, value)?;
        }
        Ok(headers)
    }

    fn secrets(&self, endpoint: &Endpoint, key: Option<String>) -> Secrets {
        let mut secrets = Vec::new();
        for (_, value) in &self.headers {
            // In a value such as `Bearer abc`, the last word is the secret.
            let last_word = value.rsplit(' ').next().unwrap_or_default();
            if last_word.len() >= SHORTEST_KEY {
                secrets.push(last_word.to_owned());
            }
        }
        secrets.extend(endpoint.base.password().map(str::to_owned));
        secrets.extend(key);
        Secrets(secrets)
    }
}

fn insert_secret(headers: &mut HeaderMap, name: &str, value: &str) -> Result<(), Error> {
    let name =
        HeaderName::try_from(name).map_err(|_| Error::config("a header's name is not valid"))?;
    let mut value = HeaderValue::try_from(value).map_err(|_| {
        Error::config(format!(
            "the value for the header `{name}` has a character that HTTP does not allow"
        ))
    })?;
    value.set_sensitive(true);
    headers.insert(name, value);
    Ok(())
}

impl fmt::Debug for ClientBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientBuilder")
            .field("provider", &self.provider)
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}
