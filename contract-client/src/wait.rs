//! How long to wait before a request is sent again.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::http::header;

/// The wait when the server names none. It starts at half a second, and doubles with each retry up
/// to eight seconds. Up to a quarter is taken off at random, so that clients drift apart.
pub(crate) fn backoff(retries: u32) -> Duration {
    Duration::from_millis(500 << retries.min(4)).mul_f64(1.0 - fastrand::f64() / 4.0)
}

/// The wait that a response asks for.
pub(crate) fn asked_for(headers: &HeaderMap, body: &[u8]) -> Option<Duration> {
    in_milliseconds(headers)
        .or_else(|| retry_after(headers))
        .or_else(|| in_body(body))
}

fn in_milliseconds(headers: &HeaderMap) -> Option<Duration> {
    Some(seconds(header(headers, "retry-after-ms")?)? / 1000)
}

/// `Retry-After`, in seconds or as a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = header(headers, "retry-after")?;
    match httpdate::parse_http_date(value) {
        Ok(date) => Some(date.duration_since(SystemTime::now()).unwrap_or_default()),
        Err(_) => seconds(value),
    }
}

/// Gemini asks for its wait in the error, as `"retryDelay": "34s"`.
fn in_body(body: &[u8]) -> Option<Duration> {
    let body: Value = serde_json::from_slice(body).ok()?;
    let details = body.get(0).unwrap_or(&body)["error"]["details"].as_array()?;
    details
        .iter()
        .find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
}

/// A number too large for a `Duration` is still a request to wait, and passes every limit.
fn seconds(text: &str) -> Option<Duration> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use reqwest::header::{HeaderMap, HeaderValue};

    use super::asked_for;

    #[test]
    fn a_wait_is_read_in_each_form_that_a_header_has() {
        for (name, value, expected) in [
            ("retry-after", "2", Some(Duration::from_secs(2))),
            ("retry-after-ms", "250", Some(Duration::from_millis(250))),
            (
                "retry-after",
                "Sun, 06 Nov 1994 08:49:37 GMT",
                Some(Duration::ZERO),
            ),
            ("retry-after", "1e99", Some(Duration::MAX)),
            ("retry-after", "-1", None),
            ("retry-after", "soon", None),
        ] {
            let mut headers = HeaderMap::new();
            headers.insert(name, HeaderValue::from_static(value));
            assert_eq!(asked_for(&headers, b""), expected, "{value}");
        }
    }
}
