//! The reader of JSON that is still growing, on which previews, partial values and the elements of
//! a list are built.

use crate::json::{Kind, scan};

/// What has just come of a value.
#[derive(Clone, Copy)]
pub(crate) enum Event<'t> {
    /// A value starts.
    Opened(Kind),
    /// A key is finished, and this is its JSON.
    Key(&'t str),
    /// The open string has gained this text, as it was written. It ends in no half of an escape.
    Text(&'t str),
    /// A value is finished, and this is its JSON.
    Closed(&'t str),
}

/// A place in a text that grows. It reads each byte once, and stops for good at the end of the
/// value, or at the first token that is not JSON. Only a comma before a closing bracket is let by.
#[derive(Clone)]
pub(crate) struct Growing {
    position: usize,
    state: State,
    /// Where the key, the string or the literal that is being read starts.
    start: usize,
    /// The containers that are open, each with its start.
    open: Vec<(Kind, usize)>,
    max_depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    BeforeValue,
    BeforeKey,
    BeforeColon,
    AfterValue,
    InKey,
    /// The text before this offset has been passed on.
    InString(usize),
    InLiteral,
    Stopped,
}

impl Growing {
    /// Follows the value that starts at or after `position`.
    pub(crate) fn new(position: usize, max_depth: usize) -> Self {
        Self {
            position,
            state: State::BeforeValue,
            start: position,
            open: Vec::new(),
            max_depth,
        }
    }

    /// The next byte to read.
    pub(crate) fn position(&self) -> usize {
        self.position
    }

    /// How many containers are open.
    pub(crate) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(crate) fn has_stopped(&self) -> bool {
        self.state == State::Stopped
    }

    pub(crate) fn stop(&mut self) {
        self.state = State::Stopped;
    }

    /// The number or the word that the text ends in.
    pub(super) fn open_literal<'t>(&self, text: &'t str) -> Option<&'t str> {
        text.get(self.start..)
            .filter(|_| self.state == State::InLiteral)
    }

    /// The marks that would close all that is open.
    pub(super) fn closers(&self) -> impl Iterator<Item = char> {
        let quote = matches!(self.state, State::InString(_)).then_some('"');
        let bracket = |(kind, _): &(Kind, usize)| if *kind == Kind::Array { ']' } else { '}' };
        quote.into_iter().chain(self.open.iter().rev().map(bracket))
    }

    /// Reads on to the next event. Gives `None` if the text ends first, or the reader stops.
    pub(crate) fn next<'t>(&mut self, text: &'t str) -> Option<Event<'t>> {
        loop {
            match self.state {
                State::Stopped => return None,
                State::InKey => {
                    self.position = self.closing_quote(text)? + 1;
                    return self.token(text, State::BeforeColon).map(Event::Key);
                }
                State::InString(shown) => return self.go_on_in_string(text, shown),
                State::InLiteral => {
                    let rest = text.get(self.position..)?;
                    let length = rest.find([',', ']', '}', ' ', '\n', '\r', '\t']);
                    self.position += length.unwrap_or(rest.len());
                    length?;
                    return self.token(text, self.after_value()).map(Event::Closed);
                }
                _ => {
                    let byte = *text.as_bytes().get(self.position)?;
                    if let Some(event) = self.take_byte(byte, text) {
                        return Some(event);
                    }
                }
            }
        }
    }

    /// Reads a byte between tokens. The reader does not pass one that it stops at.
    fn take_byte<'t>(&mut self, byte: u8, text: &'t str) -> Option<Event<'t>> {
        self.start = self.position;
        let inside = self.open.last().map(|(kind, _)| *kind);
        self.state = match (self.state, byte, inside) {
            (state, b' ' | b'\n' | b'\r' | b'\t', _) => state,
            (State::BeforeKey | State::AfterValue, b'}', Some(Kind::Object))
            | (State::BeforeValue | State::AfterValue, b']', Some(Kind::Array)) => {
                let (_, start) = self.open.pop()?;
                self.position += 1;
                self.state = self.after_value();
                return text.get(start..self.position).map(Event::Closed);
            }
            (State::BeforeValue, ..) => return self.open_value(text),
            (State::BeforeKey, b'"', _) => State::InKey,
            (State::AfterValue, b',', Some(Kind::Object)) => State::BeforeKey,
            (State::BeforeColon, b':', _) | (State::AfterValue, b',', _) => State::BeforeValue,
            _ => State::Stopped,
        };
        self.position += usize::from(!self.has_stopped());
        None
    }

    fn open_value<'t>(&mut self, text: &'t str) -> Option<Event<'t>> {
        self.stop();
        let kind = Kind::starting(text.get(self.start..=self.start)?)?;
        if matches!(kind, Kind::Array | Kind::Object) {
            if self.depth() == self.max_depth {
                return None;
            }
            self.open.push((kind, self.start));
        }
        self.position += 1;
        self.state = match kind {
            Kind::Array => State::BeforeValue,
            Kind::Object => State::BeforeKey,
            Kind::String => State::InString(self.position),
            _ => State::InLiteral,
        };
        Some(Event::Opened(kind))
    }

    fn after_value(&self) -> State {
        if self.open.is_empty() {
            State::Stopped
        } else {
            State::AfterValue
        }
    }

    /// Gives the token that has just ended and goes on to `next`, or stops if that token is wrong.
    fn token<'t>(&mut self, text: &'t str, next: State) -> Option<&'t str> {
        let json = text.get(self.start..self.position)?;
        let is_valid = scan::measure(json, 0) == Ok(json.len());
        self.state = if is_valid { next } else { State::Stopped };
        is_valid.then_some(json)
    }

    fn go_on_in_string<'t>(&mut self, text: &'t str, shown: usize) -> Option<Event<'t>> {
        let quote = self.closing_quote(text);
        let end = match quote {
            Some(quote) => quote,
            None => shown + whole_escapes(text.get(shown..)?),
        };
        if end > shown {
            self.state = State::InString(end);
            return text.get(shown..end).map(Event::Text);
        }
        self.position = quote? + 1;
        self.token(text, self.after_value()).map(Event::Closed)
    }

    /// Moves to the quotation mark that ends a string, or else as far as the text goes.
    fn closing_quote(&mut self, text: &str) -> Option<usize> {
        loop {
            match text.as_bytes().get(self.position..)? {
                [] | [b'\\'] => return None,
                [b'\\', _, ..] => self.position += 2,
                [b'"', ..] => return Some(self.position),
                _ => self.position += 1,
            }
        }
    }
}

/// The length of an open string without the escape, or the half of a surrogate pair, that it may
/// end in.
fn whole_escapes(string: &str) -> usize {
    let mut at = 0;
    while let Some(found) = string.get(at..).and_then(|rest| rest.find('\\')) {
        let escape = &string.as_bytes()[at + found..];
        let length = escape_length(escape);
        if escape.len() < length {
            return at + found;
        }
        at += found + length;
    }
    string.len()
}

/// How many bytes must have come for the escape at the start of `escape` to be whole.
fn escape_length(escape: &[u8]) -> usize {
    const UNICODE: usize = r"\u0000".len();
    if escape.get(1) != Some(&b'u') {
        return r"\n".len();
    }
    let is_high_surrogate = matches!(
        escape.get(2..4),
        Some([b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B'])
    );
    // The first half of a surrogate pair is no character until the second half has come.
    if is_high_surrogate && escape.len() < 2 * UNICODE {
        2 * UNICODE
    } else {
        UNICODE
    }
}
