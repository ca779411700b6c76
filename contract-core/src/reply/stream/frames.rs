//! Cuts a response body into events: SSE, one JSON value a line, or one value over many lines.

use crate::json::{Doc, ScanError};
use crate::reply::envelope::Envelope;
use crate::reply::nesting::Nesting;

/// The data of the event that closes a stream of the Chat API.
const DONE: &str = "[DONE]";

const NOT_UTF8: &str = "the response is not UTF-8 text";

/// How a body marks off its events. Its first line that is not blank decides.
#[derive(Clone, Copy, Default, PartialEq)]
enum Framing {
    #[default]
    Unknown,
    /// The body has server-sent events.
    Sse,
    /// Each line is one JSON value.
    Lines,
    /// The body is one value, or is not JSON at all. It is read at the end.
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
                Err(_) => envelope.draft.fail("not_an_envelope", NOT_UTF8),
            }
            line.clear();
            // The buffer is used again, so that each line does not need a new one.
            self.line = line;
            self.after_return = bytes[end] == b'\r';
            bytes = &bytes[end + 1..];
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
            _ => self.take_other_line(line, envelope),
        }
    }

    /// Reads a line of an SSE body that is no known field.
    fn take_other_line(&mut self, line: &str, envelope: &mut Envelope) {
        if line.trim().is_empty() {
            self.dispatch(envelope);
        } else if line.starts_with('{') {
            // A provider that fails in mid-stream may send its error with no framing.
            event(line, envelope);
        } else if line.contains(['{', '}', '"']) {
            // SSE says to skip such a line, but it may have held a piece of the answer.
            envelope.draft.not_understood("JSON outside an event");
        }
    }

    /// An event ends as soon as its data is whole, since some gateways leave out the blank line
    /// after it.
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

    /// Reads what is left when the body ends.
    pub(super) fn finish(&mut self, envelope: &mut Envelope) {
        let line = std::mem::take(&mut self.line);
        let Ok(last_line) = str::from_utf8(&line) else {
            if envelope.recognised {
                // The stream was cut in the middle of a character.
                envelope.draft.unfinished = true;
            } else {
                envelope.draft.fail("not_an_envelope", NOT_UTF8);
            }
            return;
        };
        self.take_last_line(last_line, envelope);
        self.take_last_data(envelope);
        if self.error {
            envelope.marked_as_error();
        }
    }

    /// Reads the line that no line break ended, and that may therefore be cut.
    fn take_last_line(&mut self, line: &str, envelope: &mut Envelope) {
        let starts_an_event =
            !line.starts_with("data:") && !line.starts_with(':') && !line.trim().is_empty();
        match self.framing {
            Framing::Lines => self.data.push_str(line),
            Framing::Sse if starts_an_event => envelope.draft.unfinished = true,
            Framing::Sse | Framing::Unknown | Framing::Whole => self.take(line, envelope),
        }
    }

    /// Reads the data that no event has taken. Unless it is whole, the reply is unfinished.
    fn take_last_data(&self, envelope: &mut Envelope) {
        let rest = self.data.trim();
        let nothing_is_left =
            self.data.is_empty() || (self.framing == Framing::Lines && rest.is_empty());
        match Doc::parse(rest, 2 * crate::json::DEEPEST) {
            Ok(doc) => envelope.add(doc.root()),
            Err(_) if !envelope.recognised => envelope.not_json(rest),
            Err(ScanError::Cut) if nothing_is_left => {}
            Err(_) => envelope.draft.unfinished |= rest != DONE,
        }
    }
}

/// Adds the data of one event to the envelope.
pub(super) fn event(data: &str, envelope: &mut Envelope) {
    match Doc::trusted(data) {
        Some(doc) => envelope.add(doc.root()),
        None if data.trim() == DONE => envelope.draft.closed = true,
        None if data.trim().is_empty() => {}
        // The event cannot be skipped, because it may have held a piece of the answer.
        None => envelope
            .draft
            .fail("not_an_envelope", "an event of the stream is not JSON"),
    }
}
