//! One request: sending it, reading its body within limits, and sending it again where that can help.

use std::time::Duration;

use contract_core::{Api, Completion, State, Stream};
use reqwest::header::HeaderMap;
use reqwest::{StatusCode, Url};
use serde_json::Value;

use crate::body::{Body, Unread};
use crate::endpoint::Endpoint;
use crate::secrets::Secrets;
use crate::{Error, ErrorKind, wait};

/// The most characters of a server's own words that an error shows.
const EXCERPT_LENGTH: usize = 300;

/// Sees a stream each time that it grows.
pub(crate) type Watcher<'a> = Option<&'a mut (dyn FnMut(&Stream) + Send + 'a)>;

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

/// A request that failed.
struct Setback {
    kind: ErrorKind,
    message: String,
    resend: Resend,
}

/// Whether a failed request may be sent again.
enum Resend {
    Never,
    AfterBackoff,
    /// After the wait that the server asked for.
    After(Duration),
}

impl Http {
    pub(crate) async fn send(
        &self,
        model: &str,
        body: &Value,
        watcher: &mut Watcher<'_>,
    ) -> Result<Completion, Error> {
        let url = self.endpoint.url(model, watcher.is_some())?;
        let mut retries = 0;
        loop {
            let setback = match self.once(url.clone(), body, watcher).await {
                Ok(completion) => return Ok(self.secrets.redact_completion(completion)),
                Err(setback) => setback,
            };
            let wait = match setback.resend {
                Resend::Never => None,
                Resend::AfterBackoff => Some(wait::backoff(retries).min(self.limits.max_wait)),
                Resend::After(wait) => Some(wait),
            };
            let mut message = self.secrets.redact(&setback.message);
            match wait {
                Some(wait) if wait > self.limits.max_wait => {
                    message += &format!(
                        " (it asks for a wait of {} s, which passes the limit)",
                        wait.as_secs()
                    );
                }
                Some(wait) if retries < self.limits.retries => {
                    tokio::time::sleep(wait).await;
                    if let Some(watch) = watcher {
                        watch(&Stream::new());
                    }
                    retries += 1;
                    continue;
                }
                _ if retries > 0 => message += &format!(" (sent {} times)", u64::from(retries) + 1),
                _ => {}
            }
            return Err(Error::new(setback.kind, message));
        }
    }

    async fn once(
        &self,
        url: Url,
        body: &Value,
        watcher: &mut Watcher<'_>,
    ) -> Result<Completion, Setback> {
        let request = self.client.post(url).body(body.to_string());
        let response = request.send().await.map_err(|error| self.lost(error))?;
        let status = response.status();
        let headers = response.headers().clone();
        let body = Body::new(response, self.limits.max_response_bytes);

        if status.is_success()
            && let Some(watch) = watcher
        {
            let completion = body
                .stream(self.api, watch)
                .await
                .map_err(|why| self.unread(why))?;
            return Ok(with_compression_named(completion, &headers));
        }
        let body = body.whole().await.map_err(|why| self.unread(why))?;
        let completion = with_compression_named(Completion::read_as(self.api, &body), &headers);
        // Azure's filter and Groq's bad generations come as HTTP 400, and are for the loop to act on.
        let is_for_the_loop = completion.state() == State::Refusal
            || contract_core::__private::should_resend(&completion);
        if status.is_success() || (status == StatusCode::BAD_REQUEST && is_for_the_loop) {
            return Ok(completion);
        }
        Err(self.bad_status(status, &headers, &body, &completion))
    }

    fn bad_status(
        &self,
        status: StatusCode,
        headers: &HeaderMap,
        body: &[u8],
        completion: &Completion,
    ) -> Setback {
        let detail = if status.is_redirection() {
            self.unfollowed_redirect(headers)
        } else if let Some(text) = plain_text(headers, body) {
            excerpt(text)
        } else {
            completion
                .error()
                .unwrap_or_default()
                .replacen("the provider sent an error", "", 1)
        };
        // Waiting does not bring credit back.
        let may_pass =
            matches!(status.as_u16(), 408 | 429 | 500..) && !detail.contains("insufficient_quota");
        let resend = if may_pass && header(headers, "x-should-retry") != Some("false") {
            wait::asked_for(headers, body).map_or(Resend::AfterBackoff, Resend::After)
        } else {
            Resend::Never
        };
        let separator = if detail.starts_with([':', ' ']) || detail.is_empty() {
            ""
        } else {
            ": "
        };
        let message = format!("HTTP {status}{separator}{detail}");
        Setback {
            kind: ErrorKind::Status(status.as_u16()),
            message,
            resend,
        }
    }

    fn unfollowed_redirect(&self, headers: &HeaderMap) -> String {
        let target =
            header(headers, "location").and_then(|location| self.endpoint.base.join(location).ok());
        let Some(target) = target else {
            return "a redirect with no valid address".to_owned();
        };
        // The query and the user's name are left out, since they may hold a token.
        let place = excerpt(&(target.origin().ascii_serialization() + target.path()));
        format!(
            "the redirect to {place} is not followed, as only a few of 303, 307 or 308 on the same host are; \
             check the base URL"
        )
    }

    fn unread(&self, why: Unread) -> Setback {
        match why {
            Unread::Lost(error) => self.lost(error),
            Unread::TooLarge => {
                let message = format!(
                    "the response passes the size limit of {} bytes",
                    self.limits.max_response_bytes
                );
                Setback {
                    kind: ErrorKind::TooLarge,
                    message,
                    resend: Resend::Never,
                }
            }
        }
    }

    fn lost(&self, error: reqwest::Error) -> Setback {
        let host = self.endpoint.base.origin().ascii_serialization();
        if error.is_timeout() && !error.is_connect() {
            let Limits { timeout, stall, .. } = self.limits;
            let message = format!(
                "the request to {host} timed out (the limits are {timeout:?} in all, and {:?} of silence)",
                stall.min(timeout)
            );
            // The model may still be at work, and billing.
            return Setback {
                kind: ErrorKind::Timeout,
                message,
                resend: Resend::Never,
            };
        }
        let what = if error.is_connect() {
            "could not be made"
        } else {
            "was dropped"
        };
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| {
            error.source()
        });
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        Setback {
            kind: ErrorKind::Connection,
            message: format!("the connection to {host} {what}: {cause}"),
            resend: Resend::AfterBackoff,
        }
    }
}

pub(crate) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

/// A compressed body reads as no envelope. This names the real cause.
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
            "the response is compressed ({encoding}), and this client asks for and reads only uncompressed ones"
        ));
    }
    completion
}

/// The body of an error, if it is neither JSON, a page nor a stream. Gateways send such lines as `no healthy upstream`.
fn plain_text<'a>(headers: &HeaderMap, body: &'a [u8]) -> Option<&'a str> {
    let text = str::from_utf8(body)
        .ok()?
        .trim_start_matches('\u{feff}')
        .trim();
    let is_structured = ["{", "[", "<", "data:", "event:"]
        .iter()
        .any(|start| text.starts_with(start));
    if is_structured || headers.contains_key("content-encoding") {
        return None;
    }
    Some(text)
}

/// The start of `text`, on one line, with nothing that a terminal would act on.
fn excerpt(text: &str) -> String {
    let mut out = String::new();
    let mut chars = text.chars();
    for c in chars.by_ref().take(EXCERPT_LENGTH) {
        match c {
            '"' | '\'' | '\\' => out.push(c),
            _ => out.extend(c.escape_debug()),
        }
    }
    if chars.next().is_some() {
        out.push('…');
    }
    out
}
