//! Sets up the HTTP client: its time limits, its use of proxies, and the redirects that it follows.

use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use reqwest::redirect::Policy;

use crate::Error;
use crate::endpoint::Endpoint;
use crate::http::Limits;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The most addresses that one request may visit, the first one included.
const MOST_HOPS: usize = 5;

pub(crate) fn http_client(
    endpoint: &Endpoint,
    headers: HeaderMap,
    limits: Limits,
) -> Result<reqwest::Client, Error> {
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("llm-contract/", env!("CARGO_PKG_VERSION")))
        .default_headers(headers)
        .redirect(redirects(endpoint))
        .connect_timeout(limits.stall.min(CONNECT_TIMEOUT))
        .read_timeout(limits.stall)
        .timeout(limits.timeout);
    if endpoint.is_loopback() {
        builder = builder.no_proxy();
    }
    builder
        .build()
        .map_err(|error| Error::config(format!("the HTTP client could not start: {error}")))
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
