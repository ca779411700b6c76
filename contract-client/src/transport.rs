//! What carries one HTTP request.

use futures_util::future::BoxFuture;
use reqwest::{Request, Response};

use crate::error::BoxedError;

/// Sends one HTTP request, and gives its response. Implement it to record requests, or to carry them
/// in a way of your own.
///
/// It stands below the client's resends, limits and credentials, so it sees each try, with its key.
/// The request goes wherever the transport takes it, and a redirect that it gives back is an error.
/// A [`reqwest::Client`] is a transport, and `Response::from` makes a response of an `http::Response`.
///
/// ```
/// use contract_client::{Client, Provider, Transport, reqwest};
///
/// struct Logged(reqwest::Client);
///
/// impl Transport for Logged {
///     async fn send(
///         &self,
///         request: reqwest::Request,
///     ) -> Result<reqwest::Response, Box<dyn std::error::Error + Send + Sync>> {
///         println!("sending to {}", request.url().path());
///         Ok(self.0.execute(request).await?)
///     }
/// }
///
/// let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build()?;
/// let client = Client::builder(Provider::Ollama, "gemma3").transport(Logged(http)).build();
/// assert!(client.is_ok());
/// # Ok::<(), reqwest::Error>(())
/// ```
pub trait Transport: Send + Sync + 'static {
    /// Sends `request`. An error counts as a lost connection, so the request may be sent again.
    fn send(
        &self,
        request: Request,
    ) -> impl Future<Output = Result<Response, Box<dyn std::error::Error + Send + Sync>>> + Send;
}

impl Transport for reqwest::Client {
    async fn send(&self, request: Request) -> Result<Response, BoxedError> {
        Ok(self.execute(request).await?)
    }
}

/// A [`Transport`] as a trait object.
pub(crate) trait AnyTransport: Send + Sync {
    fn carry(&self, request: Request) -> BoxFuture<'_, Result<Response, BoxedError>>;
}

impl<T: Transport> AnyTransport for T {
    fn carry(&self, request: Request) -> BoxFuture<'_, Result<Response, BoxedError>> {
        Box::pin(self.send(request))
    }
}
