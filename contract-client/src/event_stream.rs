//! Bedrock's binary event stream, turned into the decoded events that a `Stream` takes.

use aws_smithy_eventstream::frame::read_message_from;
use aws_smithy_eventstream::smithy::parse_response_headers;
use contract_core::Stream;
use serde_json::json;

/// The length of a frame with no headers and no payload.
const SHORTEST_FRAME: u32 = 16;

#[derive(Default)]
pub(crate) struct EventStream {
    /// The start of a frame whose end has not come.
    pending: Vec<u8>,
}

impl EventStream {
    pub(crate) fn feed(&mut self, bytes: &[u8], stream: &mut Stream) {
        self.pending.extend_from_slice(bytes);
        let mut rest = &self.pending[..];
        while let Some((frame, after)) = split_frame(rest) {
            match decode(frame) {
                Some(event) => stream.feed_event(&event),
                None => stream.feed_event(r#"{"error":"a frame of the event stream is damaged"}"#),
            }
            rest = after;
        }
        self.pending.drain(..self.pending.len() - rest.len());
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
    let message = read_message_from(frame).ok()?;
    let name = json!(parse_response_headers(&message).ok()?.smithy_type.as_str());
    let payload = str::from_utf8(message.payload()).ok()?;
    Some(format!("{{{name}:{payload}}}"))
}
