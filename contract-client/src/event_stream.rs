//! Bedrock's binary event stream, turned into server-sent events.
//!
//! A frame has its own length, the length of its headers, a checksum of those two, the headers, the
//! payload, and a checksum of all that.

use serde_json::json;

/// The length of a frame with no headers and no payload.
const SHORTEST_FRAME: u32 = 16;

const DAMAGED: &str = r#"{"error":"a frame of the event stream is damaged"}"#;

#[derive(Default)]
pub(crate) struct EventStream {
    /// The start of a frame whose end has not come.
    pending: Vec<u8>,
}

impl EventStream {
    /// Gives an event for each frame that `bytes` complete.
    pub(crate) fn decode_events(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.pending.extend_from_slice(bytes);
        let mut text = String::new();
        let mut rest = &self.pending[..];
        while let Some((frame, after)) = split_frame(rest) {
            let event = decode(frame).unwrap_or_else(|| DAMAGED.to_owned());
            for line in event.split(['\n', '\r']) {
                text.extend(["data: ", line, "\n"]);
            }
            text.push('\n');
            rest = after;
        }
        self.pending.drain(..self.pending.len() - rest.len());
        text.into_bytes()
    }
}

/// Splits off the first frame, if all of it has come. A frame starts with its own length.
fn split_frame(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    // A damaged length of zero must still use up some bytes, or the reading would never end.
    let length = u32::from_be_bytes(*bytes.first_chunk()?).max(SHORTEST_FRAME);
    bytes.split_at_checked(length as usize)
}

/// Writes a frame as a JSON object, with the event's name as its one key.
fn decode(frame: &[u8]) -> Option<String> {
    let (prelude, rest) = checked(frame)?.split_at_checked(12)?;
    let (_, headers_length) = checked(prelude)?.split_last_chunk()?;
    let (headers, payload) = rest.split_at_checked(u32::from_be_bytes(*headers_length) as usize)?;
    let headers = text_headers(headers)?;
    let header = |name: &str| {
        headers
            .iter()
            .find(|(own, _)| *own == name.as_bytes())
            .map(|(_, value)| *value)
    };
    let name = match header(":message-type")? {
        "event" => header(":event-type")?,
        "exception" => header(":exception-type")?,
        "error" => {
            let error =
                json!({ "code": header(":error-code"), "message": header(":error-message") });
            return Some(json!({ "error": error }).to_string());
        }
        _ => return None,
    };
    Some(format!(
        "{{{}:{}}}",
        json!(name),
        str::from_utf8(payload).ok()?
    ))
}

/// Gives `bytes` without the checksum that they end with, if that is right.
fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (content, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(content) == u32::from_be_bytes(*checksum)).then_some(content)
}

/// Gives the name and the value of each header that holds a string.
fn text_headers(mut bytes: &[u8]) -> Option<Vec<(&[u8], &str)>> {
    const BYTES: u8 = 6;
    const STRING: u8 = 7;
    let mut headers = Vec::new();
    while let Some((&name_length, rest)) = bytes.split_first() {
        let (name, rest) = rest.split_at_checked(name_length.into())?;
        let (&kind, rest) = rest.split_first()?;
        let (value, rest) = if matches!(kind, BYTES | STRING) {
            let (length, rest) = rest.split_first_chunk()?;
            rest.split_at_checked(u16::from_be_bytes(*length).into())?
        } else {
            // The other kinds are true, false, four integers, a time and a UUID.
            let lengths = [0, 0, 1, 2, 4, 8, 0, 0, 8, 16];
            rest.split_at_checked(*lengths.get(usize::from(kind))?)?
        };
        if kind == STRING {
            headers.push((name, str::from_utf8(value).ok()?));
        }
        bytes = rest;
    }
    Some(headers)
}
