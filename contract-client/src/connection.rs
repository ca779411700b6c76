//! Sets up the HTTP client: its roots, its use of proxies, and the redirects that it follows.

use std::time::Duration;

use reqwest::StatusCode;
use reqwest::redirect::Policy;

use crate::Error;
use crate::endpoint::Endpoint;
use crate::http::Limits;
use crate::setback::causes;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The most addresses that one request may visit, the first one included.
const MOST_HOPS: usize = 5;

pub(crate) fn http_client(endpoint: &Endpoint, limits: Limits) -> Result<reqwest::Client, Error> {
    if !cfg!(feature = "rustls") && endpoint.base.scheme() == "https" {
        return Err(Error::config(
            "HTTPS needs contract-client's feature `rustls`, or a client of your own in `http_client`",
        ));
    }
    let builder = || {
        let builder = reqwest::Client::builder()
            .redirect(redirects(endpoint))
            .connect_timeout(limits.stall.unwrap_or(CONNECT_TIMEOUT).min(CONNECT_TIMEOUT));
        if endpoint.is_loopback() {
            builder.no_proxy()
        } else {
            builder
        }
    };
    let client = builder().build();
    // The verifier does not start on a machine with no CA certificates, and plain HTTP needs none.
    #[cfg(feature = "rustls")]
    let client = match client {
        Err(_) if endpoint.base.scheme() == "http" => builder().tls_certs_only([]).build(),
        other => other,
    };
    client.map_err(|error| {
        Error::config(format!(
            "the HTTP client could not start: {}",
            causes(&error).join(": ")
        ))
    })
}

/// Whether a client of the caller's may follow redirects.
///
/// No request can forbid that. A body that cannot be cloned stops a 307 and a 308, but a 301, 302 or
/// 303 is followed with no body. reqwest shows a client's policy only in `Debug`, and if that text
/// ever changes, each client counts as one that follows.
pub(crate) fn may_follow_redirects(client: &reqwest::Client) -> bool {
    let never = format!("redirect_policy: \"{:?}\"", Policy::none());
    !format!("{client:?}").contains(&never)
}

pub(crate) fn follows_redirects() -> Error {
    Error::config(
        "your HTTP client may follow a redirect, which would take the key to another host: build \
         it with `.redirect(reqwest::redirect::Policy::none())`",
    )
}

fn redirects(endpoint: &Endpoint) -> Policy {
    let origin = endpoint.base.origin();
    Policy::custom(move |hop| {
        // On the way to another host, reqwest drops only `Authorization`. Most keys are in other
        // headers, and would go along.
        let is_same_host = hop.url().origin() == origin;
        // After a 301 or a 302, reqwest would send a GET with no body. It does so after a 303 too,
        // but there the server has asked for it.
        let loses_the_body = matches!(
            hop.status(),
            StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND
        );
        if is_same_host && !loses_the_body && hop.previous().len() < MOST_HOPS {
            hop.follow()
        } else {
            hop.stop()
        }
    })
}
