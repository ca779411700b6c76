//! Shows a provider who is asking, on each request.

#[cfg(feature = "aws")]
pub(crate) mod aws;
#[cfg(feature = "google")]
pub(crate) mod google;

use futures_util::future::BoxFuture;
use reqwest::Request;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use crate::Error;
use crate::error::BoxedError;
use crate::route::KeyHeader;
use crate::secrets::Secrets;

type Fetch = Box<dyn Fn() -> BoxFuture<'static, Result<String, BoxedError>> + Send + Sync>;

/// What may change from one request to the next. A fixed key is just one of the client's headers.
pub(crate) enum Credentials {
    /// A key that is fetched each time, and the header that carries it.
    Fetched(KeyHeader, Fetch),
    #[cfg(feature = "aws")]
    Aws(aws::Signer),
}

impl Credentials {
    pub(crate) fn fetched<F, E>(
        header: KeyHeader,
        fetch: impl Fn() -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<String, E>> + Send + 'static,
        E: Into<BoxedError>,
    {
        let boxed = move || -> BoxFuture<'static, _> {
            let key = fetch();
            Box::pin(async { key.await.map_err(Into::into) })
        };
        Self::Fetched(header, Box::new(boxed))
    }

    /// Adds the headers to `request`, and tells `secrets` of what they hold.
    pub(crate) async fn apply(
        &self,
        request: &mut Request,
        secrets: &mut Secrets,
    ) -> Result<(), Error> {
        match self {
            Self::Fetched(header, fetch) => {
                let key = fetch().await.map_err(Error::of_credentials)?;
                let key = key.trim();
                if key.is_empty() {
                    return Err(Error::of_credentials("the key is blank".into()));
                }
                secrets.add_key(key);
                insert_key(request.headers_mut(), *header, key)
            }
            #[cfg(feature = "aws")]
            Self::Aws(signer) => signer.sign(request, secrets).await,
        }
    }
}

pub(crate) fn insert_key(
    headers: &mut HeaderMap,
    header: KeyHeader,
    key: &str,
) -> Result<(), Error> {
    match header {
        KeyHeader::Bearer => insert_secret(headers, "authorization", &format!("Bearer {key}")),
        KeyHeader::Named(name) => insert_secret(headers, name, key),
    }
}

pub(crate) fn insert_secret(headers: &mut HeaderMap, name: &str, value: &str) -> Result<(), Error> {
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
