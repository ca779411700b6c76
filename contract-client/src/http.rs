//! Sends a request, reads its body within the limits, and sends it again where that can help.

use std::time::Duration;

use contract_core::{Api, Completion, State};
use reqwest::header::HeaderMap;
use reqwest::{StatusCode, Url};
use serde_json::Value;

use crate::body::{Body, Unread};
use crate::endpoint::{Delivery, Endpoint};
use crate::secrets::Secrets;
use crate::setback::{BadResponse, Resend, Setback, excerpt};
use crate::watch::Watch;
use crate::{Error, wait};

/// The limits that the methods of [`ClientBuilder`](crate::ClientBuilder) set and describe.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) timeout: Duration,
    pub(crate) stall: Duration,
    pub(crate) max_response_bytes: usize,
    pub(crate) retries: u32,
    pub(crate) max_wait: Duration,
}

pub(crate) struct Http {
    pub(crate) client: reqwest::Client,
    pub(crate) api: Api,
    pub(crate) endpoint: Endpoint,
    pub(crate) secrets: Secrets,
    pub(crate) limits: Limits,
}

impl Http {
    pub(crate) async fn send(
        &self,
        model: &str,
        body: &Value,
        watcher: &mut impl Watch,
    ) -> Result<Completion, Error> {
        let delivery = if watcher.wants_stream() {
            Delivery::Streamed
        } else {
            Delivery::Whole
        };
        let url = self.endpoint.url(model, delivery)?;
        let mut retries = 0;
        loop {
            let setback = match self.send_once(url.clone(), body, watcher).await {
                Ok(completion) => return Ok(self.secrets.redact_completion(completion)),
                Err(setback) => setback,
            };
            tokio::time::sleep(self.wait_or_give_up(&setback, retries)?).await;
            watcher.begin().await;
            retries += 1;
        }
    }

    /// Gives the time to wait before the next try, or the error if there will be none.
    fn wait_or_give_up(&self, setback: &Setback, retries: u32) -> Result<Duration, Error> {
        let wait = match setback.resend {
            Resend::Never => return Err(self.give_up(setback, &times_sent(retries))),
            Resend::AfterBackoff => wait::backoff(retries).min(self.limits.max_wait),
            Resend::After(wait) => wait,
        };
        if wait > self.limits.max_wait {
            let seconds = wait.as_secs();
            let note = format!(" (it asks for a wait of {seconds} s, which passes the limit)");
            return Err(self.give_up(setback, &note));
        }
        if retries >= self.limits.retries {
            return Err(self.give_up(setback, &times_sent(retries)));
        }
        Ok(wait)
    }

    /// Makes the error for the caller. Each text of the setback is redacted on its way there.
    fn give_up(&self, setback: &Setback, note: &str) -> Error {
        let error = Error::new(setback.kind, self.secrets.redact(&setback.message) + note);
        match &setback.cause {
            Some(cause) => error.caused_by(self.secrets.redact(cause)),
            None => error,
        }
    }

    async fn send_once(
        &self,
        url: Url,
        body: &Value,
        watcher: &mut impl Watch,
    ) -> Result<Completion, Setback> {
        let request = self.client.post(url).body(body.to_string());
        let response = request.send().await.map_err(|error| self.lost(error))?;
        let status = response.status();
        let headers = response.headers().clone();
        let body = Body::new(response, self.limits.max_response_bytes);

        if status.is_success() && watcher.wants_stream() {
            let completion = body
                .stream(self.api, watcher)
                .await
                .map_err(|why| self.unread(why))?;
            return Ok(with_compression_named(completion, &headers));
        }
        let body = body.whole().await.map_err(|why| self.unread(why))?;
        let completion = with_compression_named(Completion::read_as(self.api, &body), &headers);
        // Azure's filter and Groq's bad generations come as HTTP 400, and are for the loop to act
        // on.
        let is_for_the_loop = completion.state() == State::Refusal || completion.should_resend();
        if status.is_success() || (status == StatusCode::BAD_REQUEST && is_for_the_loop) {
            return Ok(completion);
        }
        let response = BadResponse {
            status,
            headers: &headers,
            body: &body,
            completion: &completion,
        };
        Err(Setback::bad_status(&response, &self.endpoint.base))
    }

    fn unread(&self, why: Unread) -> Setback {
        match why {
            Unread::Lost(error) => self.lost(error),
            Unread::TooLarge => Setback::too_large(self.limits.max_response_bytes),
        }
    }

    fn lost(&self, error: reqwest::Error) -> Setback {
        Setback::lost(error, &self.endpoint.base, self.limits)
    }
}

/// The note that says how often a request was sent, if that was more than once.
fn times_sent(retries: u32) -> String {
    match retries {
        0 => String::new(),
        _ => format!(" (sent {} times)", u64::from(retries) + 1),
    }
}

pub(crate) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

/// Names compression as the cause where a body could not be read. Otherwise the error would say
/// only that the body is no known response.
fn with_compression_named(completion: Completion, headers: &HeaderMap) -> Completion {
    let encoding = header(headers, "content-encoding")
        .unwrap_or_default()
        .to_ascii_lowercase();
    let is_compressed = ["gzip", "deflate", "br", "zstd"]
        .iter()
        .any(|name| encoding.contains(name));
    if is_compressed && completion.state() == State::Provider {
        let encoding = excerpt(&encoding);
        return Completion::from_error(format!(
            "the response is compressed ({encoding}), and this client asks for and \
             reads only uncompressed ones"
        ));
    }
    completion
}
