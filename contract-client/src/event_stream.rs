//! Bedrock's binary event stream, turned into the decoded events that a `Stream` takes.

use aws_smithy_eventstream::frame::read_message_from;
use aws_smithy_eventstream::smithy::parse_response_headers;
use contract_core::Stream;
use serde_json::json;

#[derive(Default)]
pub(crate) struct EventStream {
    pending: Vec<u8>,
}

impl EventStream {
    pub(crate) fn feed(&mut self, bytes: &[u8], stream: &mut Stream) {
        self.pending.extend_from_slice(bytes);
        let mut rest = &self.pending[..];
        // A frame starts with its own length, which is never less than 16.
        while let Some((frame, after)) = rest
            .first_chunk()
            .and_then(|length| rest.split_at_checked(u32::from_be_bytes(*length).max(16) as usize))
        {
            let damaged =
                || json!({ "error": "a frame of the event stream is damaged" }).to_string();
            stream.feed_event(&decode(frame).unwrap_or_else(damaged));
            rest = after;
        }
        self.pending.drain(..self.pending.len() - rest.len());
    }
}

fn decode(frame: &[u8]) -> Option<String> {
    let message = read_message_from(frame).ok()?;
    let name = json!(parse_response_headers(&message).ok()?.smithy_type.as_str());
    Some(format!(
        "{{{name}:{}}}",
        str::from_utf8(message.payload()).ok()?
    ))
}
