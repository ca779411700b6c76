//! Says why one request failed, and whether sending it again can help.

use std::time::Duration;

use contract_core::{Completion, ProviderError};
use reqwest::header::HeaderMap;
use reqwest::{StatusCode, Url};
use serde_json::json;

use crate::error::BoxedError;
use crate::http::header;
use crate::secrets::Secrets;
use crate::{Error, ErrorKind, wait};

/// The most characters of a server's own words that an error shows.
const EXCERPT_LENGTH: usize = 300;

/// One request that failed.
pub(crate) struct Setback {
    pub(crate) kind: ErrorKind,
    pub(crate) message: String,
    /// What the HTTP library said, if the failure was its own.
    pub(crate) cause: Option<String>,
    pub(crate) resend: Resend,
    pub(crate) request_id: Option<String>,
}

/// Whether a failed request may be sent again.
pub(crate) enum Resend {
    Never,
    AfterBackoff,
    /// It may be sent after the wait that the server asked for.
    After(Duration),
}

/// A response whose status is not a success.
pub(crate) struct BadResponse<'a> {
    pub(crate) status: StatusCode,
    pub(crate) headers: &'a HeaderMap,
    pub(crate) body: &'a [u8],
    /// The body, as `contract-core` read it.
    pub(crate) completion: &'a Completion,
}

impl Setback {
    /// Takes the secrets out of what the server, the HTTP library or a transport has said.
    pub(crate) fn without(self, secrets: &Secrets) -> Self {
        Self {
            message: secrets.clean_message(&self.message),
            cause: self.cause.map(|cause| secrets.clean_message(&cause)),
            ..self
        }
    }

    /// Makes the error for the caller, whose message ends with `note`.
    pub(crate) fn to_error(&self, note: &str) -> Error {
        let mut error = Error::new(self.kind, format!("{}{note}", self.message));
        if let Resend::After(wait) = self.resend {
            error.retry_after = Some(wait);
        }
        error.request_id = self.request_id.as_deref().map(Into::into);
        match &self.cause {
            Some(cause) => error.caused_by(cause.clone()),
            None => error,
        }
    }

    pub(crate) fn bad_status(response: &BadResponse<'_>, base: &Url) -> Self {
        Self {
            kind: ErrorKind::Status(response.status.as_u16()),
            message: format!("HTTP {}{}", response.status, response.detail(base)),
            cause: None,
            resend: response.resend(),
            request_id: None,
        }
    }

    pub(crate) fn too_large(limit: usize) -> Self {
        Self {
            kind: ErrorKind::TooLarge,
            message: format!("the response passes the size limit of {limit} bytes"),
            cause: None,
            resend: Resend::Never,
            request_id: None,
        }
    }

    /// The server stayed silent, or took too long.
    pub(crate) fn late(base: &Url, in_all: Duration, silence: Duration) -> Self {
        let host = base.origin().ascii_serialization();
        Self {
            kind: ErrorKind::Timeout,
            message: format!(
                "the request to {host} timed out (the limits are {in_all:?} in all, and {silence:?} of silence)"
            ),
            cause: Some("operation timed out".to_owned()),
            // The model may still be at work, and a second request would be billed too.
            resend: Resend::Never,
            request_id: None,
        }
    }

    /// The connection could not be made, or was dropped.
    pub(crate) fn lost(error: BoxedError, base: &Url) -> Self {
        // Only the origin is named, because the rest of a URL may hold a token.
        let host = base.origin().ascii_serialization();
        let (kind, what, causes) = match error
            .downcast::<reqwest::Error>()
            .map(|error| error.without_url())
        {
            Ok(error) if error.is_connect() => {
                (ErrorKind::Connection, "could not be made", causes(&error))
            }
            // The caller's own client may have time limits too.
            Ok(error) if error.is_timeout() => (ErrorKind::Timeout, "timed out", causes(&error)),
            Ok(error) => (ErrorKind::Connection, "was dropped", causes(&error)),
            Err(error) => (ErrorKind::Connection, "failed", causes(&*error)),
        };
        let root_cause = causes.last().map_or("", String::as_str);
        Self {
            kind,
            message: format!("the connection to {host} {what}: {root_cause}"),
            cause: Some(causes.join(": ")),
            resend: if kind == ErrorKind::Timeout {
                Resend::Never
            } else {
                Resend::AfterBackoff
            },
            request_id: None,
        }
    }
}

/// The messages of an error and of its sources, from the outermost to the innermost.
pub(crate) fn causes(error: &(dyn std::error::Error + 'static)) -> Vec<String> {
    std::iter::successors(Some(error), |error| error.source())
        .map(ToString::to_string)
        .collect()
}

impl BadResponse<'_> {
    /// What the message says after the status, such as ` (overloaded): try later`. It may be empty.
    fn detail(&self, base: &Url) -> String {
        if self.status.is_redirection() {
            return after_colon(&unfollowed_redirect(self.headers, base));
        }
        if let Some(error) = self.plain_text().and_then(read_as_error) {
            return after_colon(error.message().unwrap_or_default());
        }
        match self.completion.provider_error() {
            // The words of an error about a bad generation are withheld, so the completion
            // describes that one.
            Some(error) if !error.should_resend() => {
                let code = error.code().map(|code| format!(" ({code})"));
                code.unwrap_or_default() + &after_colon(error.message().unwrap_or_default())
            }
            _ => after_colon(&self.completion.error().unwrap_or_default()),
        }
    }

    fn resend(&self) -> Resend {
        let may_pass = match header(self.headers, "x-should-retry") {
            Some("true") => true,
            Some("false") => false,
            _ => matches!(self.status.as_u16(), 408 | 409 | 429 | 500..),
        };
        if !may_pass || self.is_out_of_credit() {
            return Resend::Never;
        }
        wait::asked_for(self.headers, self.body).map_or(Resend::AfterBackoff, Resend::After)
    }

    /// A gateway may pass the provider's code on in a body of any form, so all of it is searched.
    fn is_out_of_credit(&self) -> bool {
        read_as_error(&String::from_utf8_lossy(self.body))
            .is_some_and(|error| error.is_out_of_credit())
    }

    /// The body, if it is not JSON, a page or a stream. Gateways send such lines as `no healthy
    /// upstream`.
    fn plain_text(&self) -> Option<&str> {
        let text = str::from_utf8(self.body).ok()?;
        let text = text.trim_start_matches('\u{feff}').trim();
        let is_structured = ["{", "[", "<", "data:", "event:"]
            .iter()
            .any(|start| text.starts_with(start));
        if is_structured || self.headers.contains_key("content-encoding") {
            return None;
        }
        Some(text)
    }
}

/// Reads any text as the words of a provider's error, which shortens it and takes attachments out.
fn read_as_error(text: &str) -> Option<ProviderError> {
    let completion = Completion::read(json!({ "error": text }).to_string());
    completion.provider_error().cloned()
}

fn after_colon(text: &str) -> String {
    if text.is_empty() {
        String::new()
    } else {
        format!(": {text}")
    }
}

fn unfollowed_redirect(headers: &HeaderMap, base: &Url) -> String {
    let Some(Ok(target)) = header(headers, "location").map(|location| base.join(location)) else {
        return "a redirect with no valid address".to_owned();
    };
    // The query and the user's name are left out, since they may hold a token.
    let place = excerpt(&(target.origin().ascii_serialization() + target.path()));
    format!(
        "the redirect to {place} is not followed, as only a few of 303, 307 or 308 on the same \
         host are; check the base URL"
    )
}

/// The start of `text`, on one line, with nothing that a terminal would act on.
pub(crate) fn excerpt(text: &str) -> String {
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
