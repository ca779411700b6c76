//! Cuts a response body into events: SSE, one JSON value a line, or one value over many lines.

use crate::json::{Doc, Stop};
use crate::provider::envelope::Envelope;

#[derive(Clone, Copy, Default, PartialEq)]
enum Framing {
    #[default]
    Unknown,
    Sse,
    Lines,
    /// One value, or no stream at all. It is read at the end.
    Whole,
}

#[derive(Clone, Default)]
pub(super) struct Frames {
    framing: Framing,
    /// The line that has not ended yet.
    line: Vec<u8>,
    /// The last byte was a carriage return, so a line feed now ends no second line.
    after_return: bool,
    /// An SSE event was named `error`.
    error: bool,
    /// The data of the current SSE event, or all of a whole body.
    data: String,
}

impl Frames {
    pub(super) fn feed(&mut self, mut bytes: &[u8], envelope: &mut Envelope) {
        while let Some(&first) = bytes.first() {
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                bytes = &bytes[1..];
                continue;
            }
            let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) else {
                return self.line.extend_from_slice(bytes);
            };
            let mut line = std::mem::take(&mut self.line);
            line.extend_from_slice(&bytes[..end]);
            match str::from_utf8(&line) {
                Ok(line) => self.take(line, envelope),
                Err(_) => envelope.draft.fail("not_an_envelope", "the response is not UTF-8 text".to_owned()),
            }
            line.clear();
            (self.line, self.after_return, bytes) = (line, bytes[end] == b'\r', &bytes[end + 1..]);
        }
    }

    fn take(&mut self, mut line: &str, envelope: &mut Envelope) {
        if self.framing == Framing::Unknown {
            line = crate::extract::trim(line);
            self.framing = match () {
                _ if line.is_empty() => return,
                _ if ["data:", "event:", "id:", "retry:", ":"]
                    .iter()
                    .any(|field| line.starts_with(field)) =>
                {
                    Framing::Sse
                }
                _ if Doc::trusted(line).is_some() => Framing::Lines,
                _ => Framing::Whole,
            };
        }
        match (self.framing, line.strip_prefix("data:")) {
            (Framing::Lines, _) => event(line, envelope),
            (Framing::Sse, Some(data)) => self.data.extend([data, "\n"]),
            (Framing::Sse, None) if line.trim().is_empty() => {
                event(&self.data, envelope);
                self.data.clear();
            }
            // A provider that fails in mid-stream may send its error with no framing.
            (Framing::Sse, None) if line.starts_with('{') => event(line, envelope),
            (Framing::Sse, None) => match line.split_once(':') {
                Some(("event", name)) => self.error |= name.trim() == "error",
                // llama.cpp has sent this field in place of `data`.
                Some(("error", error)) => event(&format!("{{\"error\":{error}}}"), envelope),
                _ => {}
            },
            _ => self.data.extend([line, "\n"]),
        }
    }

    pub(super) fn finish(&mut self, envelope: &mut Envelope) {
        let line = std::mem::take(&mut self.line);
        let last = match str::from_utf8(&line) {
            Ok(last) => last,
            Err(_) if envelope.recognised => return envelope.draft.unfinished = true,
            Err(_) => {
                return envelope.draft.fail("not_an_envelope", "the response is not UTF-8 text".to_owned());
            }
        };
        match self.framing {
            Framing::Lines => self.data.push_str(last),
            Framing::Sse
                if !last.starts_with("data:") && !last.starts_with(':') && !last.trim().is_empty() =>
            {
                envelope.draft.unfinished = true
            }
            _ => self.take(last, envelope),
        }
        let rest = self.data.trim();
        match Doc::parse(rest, 2 * crate::json::DEEPEST) {
            Ok(doc) => envelope.add(doc.root()),
            Err(_) if !envelope.recognised => envelope.not_json(rest),
            Err(Stop::Cut) if self.data.is_empty() || (self.framing == Framing::Lines && rest.is_empty()) => {
            }
            Err(_) => envelope.draft.unfinished |= rest != DONE,
        }
        if self.error {
            envelope.marked_as_error();
        }
    }
}

const DONE: &str = "[DONE]";

pub(super) fn event(data: &str, envelope: &mut Envelope) {
    match Doc::trusted(data) {
        Some(doc) => envelope.add(doc.root()),
        None if data.trim() == DONE => envelope.draft.closed = true,
        None if data.trim().is_empty() => {}
        // It may have held a piece of the answer.
        None => envelope.draft.fail("not_an_envelope", "an event of the stream is not JSON".to_owned()),
    }
}
