//! Signs Bedrock's requests with AWS's own crates.

use std::time::{Duration, SystemTime};

use aws_config::Region;
use aws_config::default_provider::credentials::DefaultCredentialsChain;
use aws_credential_types::Credentials;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider};
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use reqwest::{Body, Request};
use tokio::sync::{Mutex, OnceCell};

use super::insert_secret;
use crate::Error;
use crate::error::BoxedError;
use crate::secrets::Secrets;

/// Credentials are fetched anew this long before they expire.
const MARGIN: Duration = Duration::from_secs(5 * 60);

pub(crate) struct Signer {
    region: String,
    /// Unless the caller gave one, this becomes AWS's default chain on first use.
    provider: OnceCell<SharedCredentialsProvider>,
    /// Credentials that have an end. Fetching those takes a request.
    temporary: Mutex<Option<Credentials>>,
}

impl Signer {
    pub(crate) fn new(region: String, provider: Option<SharedCredentialsProvider>) -> Self {
        Self {
            region,
            provider: OnceCell::new_with(provider),
            temporary: Mutex::new(None),
        }
    }

    pub(super) async fn sign(
        &self,
        request: &mut Request,
        secrets: &mut Secrets,
    ) -> Result<(), Error> {
        let credentials = self.credentials().await.map_err(Error::of_credentials)?;
        secrets.add_key(credentials.secret_access_key());
        if let Some(token) = credentials.session_token() {
            secrets.add_key(token);
        }
        for (name, value) in self
            .headers(request, credentials)
            .map_err(Error::of_credentials)?
        {
            insert_secret(request.headers_mut(), &name, &value)?;
        }
        Ok(())
    }

    async fn credentials(&self) -> Result<Credentials, BoxedError> {
        let mut kept = self.temporary.lock().await;
        let lasts = |credentials: &&Credentials| {
            credentials
                .expiry()
                .is_some_and(|end| end > SystemTime::now() + MARGIN)
        };
        if let Some(credentials) = kept.as_ref().filter(lasts) {
            return Ok(credentials.clone());
        }
        let default_chain = async || {
            let chain = DefaultCredentialsChain::builder().region(Region::new(self.region.clone()));
            SharedCredentialsProvider::new(chain.build().await)
        };
        let provider = self.provider.get_or_init(default_chain).await;
        Ok(kept.insert(provider.provide_credentials().await?).clone())
    }

    /// Gives the headers that sign `request` at the present time.
    fn headers(
        &self,
        request: &Request,
        credentials: Credentials,
    ) -> Result<Vec<(String, String)>, BoxedError> {
        let identity = credentials.into();
        let parameters = SigningParams::builder()
            .identity(&identity)
            .region(&self.region)
            .name("bedrock")
            .time(SystemTime::now())
            .settings(SigningSettings::default())
            .build()?
            .into();
        // A proxy may change the other headers, and AWS needs only these to be signed.
        let headers = request.headers().iter().filter_map(|(name, value)| {
            let must_be_signed = name == "content-type" || name.as_str().starts_with("x-amz-");
            must_be_signed.then_some((name.as_str(), value.to_str().ok()?))
        });
        let body = SignableBody::Bytes(request.body().and_then(Body::as_bytes).unwrap_or_default());
        let signable = SignableRequest::new(
            request.method().as_str(),
            request.url().as_str(),
            headers,
            body,
        )?;
        let (instructions, _) = sign(signable, &parameters)?.into_parts();
        Ok(instructions
            .headers()
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect())
    }
}
