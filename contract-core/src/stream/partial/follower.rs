//! Follows JSON as it streams, and says what has come of which value. It reads each byte once, and
//! stops for good at the first that is not strict JSON.

use super::place::Place;
use crate::json::{Doc, Kind, scan};
use crate::reply::stream::preview::whole_escapes;
use crate::shape::types::parts::Segment;

/// A deeper reply is followed no further.
const MAX_DEPTH: usize = 128;

/// What has just come of a value.
#[derive(Clone, Copy)]
pub(crate) enum News<'a> {
    Opened(Kind),
    Text(&'a str),
    /// The value is finished, and this is its JSON.
    Closed(&'a str),
    /// The value is an object, and has a key that names none of its fields.
    UnknownKey(&'a str),
}

/// Takes the news of each value whose place is known, with the way to that place.
pub(crate) type Listener<'l> = &'l mut dyn FnMut(&[Segment], Place, News<'_>);

#[derive(Clone)]
pub(crate) struct Follower {
    position: usize,
    state: State,
    /// The containers that are open.
    open: Vec<Container>,
    /// The place of the value that is being read, or that comes next.
    place: Option<Place>,
    segments: Vec<Segment>,
}

#[derive(Clone, Copy)]
enum State {
    BeforeValue,
    BeforeKey,
    BeforeColon,
    AfterValue,
    InKey {
        start: usize,
    },
    /// The text before `shown` has been passed on.
    InString {
        start: usize,
        shown: usize,
    },
    InLiteral {
        start: usize,
    },
    Stopped,
}

#[derive(Clone)]
struct Container {
    kind: Kind,
    start: usize,
    place: Option<Place>,
    /// How many segments lead to it.
    depth: usize,
    items: usize,
}

impl Follower {
    /// Follows the value that starts at or after `position`. `segments` lead to that value.
    pub(crate) fn new(position: usize, root: Place, segments: Vec<Segment>) -> Self {
        Self {
            position,
            state: State::BeforeValue,
            open: Vec::new(),
            place: Some(root),
            segments,
        }
    }

    /// Reads what `text` has gained since the last call.
    pub(crate) fn read(&mut self, text: &str, listener: Listener<'_>) {
        while self.step(text, listener).is_some() {}
    }

    /// Reads one token, or gives `None` if the text ends first.
    fn step(&mut self, text: &str, listener: Listener<'_>) -> Option<()> {
        self.state = match self.state {
            State::Stopped => return None,
            State::InKey { start } => {
                self.find_closing_quote(text)?;
                self.take_key(text.get(start..self.position)?, listener)
            }
            State::InString { start, shown } => {
                return self.go_on_in_string(text, start, shown, listener);
            }
            State::InLiteral { start } => {
                let rest = text.get(self.position..)?;
                let length = rest.find([',', ']', '}', ' ', '\n', '\r', '\t']);
                self.position += length.unwrap_or(rest.len());
                length?;
                self.close_scalar(text.get(start..self.position)?, listener)
            }
            _ => {
                let byte = *text.as_bytes().get(self.position)?;
                self.position += 1;
                self.take_byte(byte, text, listener)
            }
        };
        Some(())
    }

    fn take_byte(&mut self, byte: u8, text: &str, listener: Listener<'_>) -> State {
        let start = self.position - 1;
        let inside = self.open.last().map(|container| container.kind);
        match (self.state, byte, inside) {
            (state, b' ' | b'\n' | b'\r' | b'\t', _) => state,
            (State::BeforeKey | State::AfterValue, b'}', Some(Kind::Object))
            | (State::BeforeValue | State::AfterValue, b']', Some(Kind::Array)) => {
                self.close_container(text, listener)
            }
            (State::BeforeKey, b'"', _) => State::InKey { start },
            (State::BeforeColon, b':', _) => State::BeforeValue,
            (State::AfterValue, b',', Some(Kind::Object)) => State::BeforeKey,
            (State::AfterValue, b',', Some(Kind::Array)) => self.next_item(),
            (State::BeforeValue, b'{', _) => self.open_container(Kind::Object, start, listener),
            (State::BeforeValue, b'[', _) => self.open_container(Kind::Array, start, listener),
            (State::BeforeValue, b'"', _) => {
                self.tell(News::Opened(Kind::String), listener);
                State::InString {
                    start,
                    shown: start + 1,
                }
            }
            (State::BeforeValue, b'-' | b'0'..=b'9' | b't' | b'f' | b'n', _) => {
                State::InLiteral { start }
            }
            _ => State::Stopped,
        }
    }

    fn tell(&self, news: News<'_>, listener: Listener<'_>) {
        if let Some(place) = self.place
            && let Some(news) = place.read(news)
        {
            listener(&self.segments, place, news);
        }
    }

    fn open_container(&mut self, kind: Kind, start: usize, listener: Listener<'_>) -> State {
        if self.open.len() == MAX_DEPTH {
            return State::Stopped;
        }
        self.tell(News::Opened(kind), listener);
        self.open.push(Container {
            kind,
            start,
            place: self.place,
            depth: self.segments.len(),
            items: 0,
        });
        match kind {
            Kind::Array => self.next_item(),
            _ => State::BeforeKey,
        }
    }

    /// Goes back to the innermost container, and gives it.
    fn back_to_container(&mut self) -> Option<&mut Container> {
        let container = self.open.last_mut()?;
        self.segments.truncate(container.depth);
        self.place = container.place;
        Some(container)
    }

    fn next_item(&mut self) -> State {
        let Some(list) = self.back_to_container() else {
            return State::Stopped;
        };
        let index = list.items;
        list.items += 1;
        self.place = self.place.and_then(Place::item);
        self.segments.push(Segment::Index(index));
        State::BeforeValue
    }

    fn take_key(&mut self, written: &str, listener: Listener<'_>) -> State {
        let (Some(doc), Some(_)) = (Doc::trusted(written), self.back_to_container()) else {
            return State::Stopped;
        };
        let key = doc.root().text();
        let field = self.place.and_then(|object| object.field(&key));
        if field.is_none() {
            self.tell(News::UnknownKey(&key), listener);
        }
        self.place = field.map(|(_, place)| place);
        self.segments.extend(field.and_then(|(segment, _)| segment));
        State::BeforeColon
    }

    fn close_container(&mut self, text: &str, listener: Listener<'_>) -> State {
        self.back_to_container();
        let json = self
            .open
            .pop()
            .and_then(|container| text.get(container.start..self.position));
        match json {
            Some(json) => self.close(json, listener),
            None => State::Stopped,
        }
    }

    fn close_scalar(&mut self, json: &str, listener: Listener<'_>) -> State {
        if scan::measure(json, 0) != Ok(json.len()) {
            return State::Stopped;
        }
        self.close(json, listener)
    }

    fn close(&mut self, json: &str, listener: Listener<'_>) -> State {
        self.tell(News::Closed(json), listener);
        if self.open.is_empty() {
            State::Stopped
        } else {
            State::AfterValue
        }
    }

    fn go_on_in_string(
        &mut self,
        text: &str,
        start: usize,
        shown: usize,
        listener: Listener<'_>,
    ) -> Option<()> {
        let is_closed = self.find_closing_quote(text).is_some();
        let end = if is_closed {
            self.position - 1
        } else {
            shown + whole_escapes(text.get(shown..)?)
        };
        if end > shown {
            let piece = format!("\"{}\"", text.get(shown..end)?);
            let Some(doc) = Doc::trusted(&piece) else {
                self.state = State::Stopped;
                return None;
            };
            self.tell(News::Text(&doc.root().text()), listener);
        }
        if !is_closed {
            self.state = State::InString { start, shown: end };
            return None;
        }
        self.state = self.close_scalar(text.get(start..self.position)?, listener);
        Some(())
    }

    /// Moves past the quotation mark that ends a string, or else as far as the text goes.
    fn find_closing_quote(&mut self, text: &str) -> Option<()> {
        loop {
            match text.as_bytes().get(self.position..)? {
                [] | [b'\\'] => return None,
                [b'\\', _, ..] => self.position += 2,
                [b'"', ..] => {
                    self.position += 1;
                    return Some(());
                }
                _ => self.position += 1,
            }
        }
    }
}
