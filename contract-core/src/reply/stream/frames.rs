//! Cuts a response body into events: SSE, one JSON value a line, or one value over many lines.

use crate::json::{Doc, ScanError};
use crate::reply::envelope::Envelope;
use crate::reply::nesting::Nesting;

#[derive(Clone, Copy, Default, PartialEq)]
enum Framing {
    #[default]
    Unknown,
    Sse,
    Lines,
    /// One value, or no stream at all. It is read at the end.
    Whole,
}

impl Framing {
    fn of(first_line: &str) -> Self {
        const FIELDS: [&str; 5] = ["data:", "event:", "id:", "retry:", ":"];
        if first_line.is_empty() {
            Self::Unknown
        } else if FIELDS.iter().any(|field| first_line.starts_with(field)) {
            Self::Sse
        } else if Doc::trusted(first_line).is_some() {
            Self::Lines
        } else {
            Self::Whole
        }
    }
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
    /// How far the data of the current SSE event has come.
    nesting: Nesting,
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
                Err(_) => envelope.draft.fail(
                    "not_an_envelope",
                    "the response is not UTF-8 text".to_owned(),
                ),
            }
            line.clear();
            (self.line, self.after_return, bytes) = (line, bytes[end] == b'\r', &bytes[end + 1..]);
        }
    }

    fn take(&mut self, mut line: &str, envelope: &mut Envelope) {
        if self.framing == Framing::Unknown {
            line = crate::reply::text::trim(line);
            self.framing = Framing::of(line);
        }
        match self.framing {
            Framing::Unknown => {}
            Framing::Sse => self.take_field(line, envelope),
            Framing::Lines => event(line, envelope),
            Framing::Whole => self.data.extend([line, "\n"]),
        }
    }

    fn take_field(&mut self, line: &str, envelope: &mut Envelope) {
        match line.split_once(':').unwrap_or((line, "")) {
            ("data", data) => self.take_data(data, envelope),
            ("event", name) => self.error |= name.trim() == "error",
            // llama.cpp has sent this field in place of `data`.
            ("error", error) => event(&format!("{{\"error\":{error}}}"), envelope),
            ("", comment) if comment.contains("data: {") => {
                envelope.draft.not_understood("an event inside a comment")
            }
            ("" | "id" | "retry", _) if !line.is_empty() => {}
            _ if line.trim().is_empty() => self.dispatch(envelope),
            // A provider that fails in mid-stream may send its error with no framing.
            _ if line.starts_with('{') => event(line, envelope),
            _ if line.contains(['{', '}', '"']) => {
                envelope.draft.not_understood("JSON outside an event")
            }
            _ => {}
        }
    }

    /// An event ends as soon as its data is whole, since some gateways leave out the blank line after it.
    fn take_data(&mut self, data: &str, envelope: &mut Envelope) {
        if self.data.is_empty()
            && let Some(doc) = Doc::trusted(data)
            && doc.root().is_container()
        {
            return envelope.add(doc.root());
        }
        self.data.extend([data, "\n"]);
        self.nesting.feed(data);
        if self.nesting.is_whole() {
            self.dispatch(envelope);
        }
    }

    fn dispatch(&mut self, envelope: &mut Envelope) {
        event(&self.data, envelope);
        self.data.clear();
        self.nesting = Nesting::default();
    }

    pub(super) fn finish(&mut self, envelope: &mut Envelope) {
        let line = std::mem::take(&mut self.line);
        let last = match str::from_utf8(&line) {
            Ok(last) => last,
            Err(_) if envelope.recognised => return envelope.draft.unfinished = true,
            Err(_) => {
                return envelope.draft.fail(
                    "not_an_envelope",
                    "the response is not UTF-8 text".to_owned(),
                );
            }
        };
        match self.framing {
            Framing::Lines => self.data.push_str(last),
            Framing::Sse
                if !last.starts_with("data:")
                    && !last.starts_with(':')
                    && !last.trim().is_empty() =>
            {
                envelope.draft.unfinished = true
            }
            _ => self.take(last, envelope),
        }
        let rest = self.data.trim();
        match Doc::parse(rest, 2 * crate::json::DEEPEST) {
            Ok(doc) => envelope.add(doc.root()),
            Err(_) if !envelope.recognised => envelope.not_json(rest),
            Err(ScanError::Cut)
                if self.data.is_empty() || (self.framing == Framing::Lines && rest.is_empty()) => {}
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
        None => envelope.draft.fail(
            "not_an_envelope",
            "an event of the stream is not JSON".to_owned(),
        ),
    }
}
