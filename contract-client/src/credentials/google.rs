//! Takes Vertex AI's tokens from Google's own crate, which keeps and renews them.

use std::sync::Arc;

use google_cloud_auth::credentials::{AccessTokenCredentials, Builder};
use tokio::sync::OnceCell;

use super::Credentials;
use crate::error::BoxedError;
use crate::route::KeyHeader;

const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";

/// The application default credentials. They are looked for on first use, since that needs a runtime.
pub(crate) fn application_default() -> Credentials {
    let source = Arc::new(OnceCell::new());
    Credentials::fetched(KeyHeader::Bearer, move || token(Arc::clone(&source)))
}

async fn token(source: Arc<OnceCell<AccessTokenCredentials>>) -> Result<String, BoxedError> {
    let find = async || {
        Builder::default()
            .with_scopes([SCOPE])
            .build_access_token_credentials()
    };
    Ok(source
        .get_or_try_init(find)
        .await?
        .access_token()
        .await?
        .token)
}
