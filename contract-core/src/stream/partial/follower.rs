//! Follows JSON as it streams, and says what has come of which place in a type.

use super::place::{News, Place};
use crate::json::{Doc, Kind};
use crate::reply::stream::growing::{Event, Growing};
use crate::reply::stream::preview::DEPTH;
use crate::shape::types::parts::Segment;

/// Takes the news of each value whose place is known, with the way to that place.
pub(crate) type Listener<'l> = &'l mut dyn FnMut(&[Segment], Place, News<'_>);

#[derive(Clone)]
pub(crate) struct Follower {
    reader: Growing,
    /// The containers that are open.
    open: Vec<Container>,
    /// The place of the value that is being read, or that comes next.
    place: Option<Place>,
    segments: Vec<Segment>,
}

#[derive(Clone)]
struct Container {
    place: Option<Place>,
    /// How many segments lead to it.
    depth: usize,
    /// How many items have started, if it is a list.
    items: Option<usize>,
}

impl Follower {
    /// Follows the value that starts at or after `position`. `segments` lead to that value.
    pub(crate) fn new(position: usize, root: Place, segments: Vec<Segment>) -> Self {
        Self {
            reader: Growing::new(position, DEPTH),
            open: Vec::new(),
            place: Some(root),
            segments,
        }
    }

    /// Reads what `text` has gained since the last call.
    pub(crate) fn read(&mut self, text: &str, listener: Listener<'_>) {
        while let Some(event) = self.reader.next(text) {
            if self.take(event, listener).is_none() {
                self.reader.stop();
            }
        }
    }

    /// Gives `None` for a string that is not JSON.
    fn take(&mut self, event: Event<'_>, listener: Listener<'_>) -> Option<()> {
        match event {
            Event::Opened(kind) => self.open_value(kind, listener),
            Event::Key(json) => self.take_key(&Doc::trusted(json)?.root().text(), listener),
            Event::Text(piece) => {
                let json = format!("\"{piece}\"");
                self.tell(News::Text(&Doc::trusted(&json)?.root().text()), listener);
            }
            Event::Closed(json) => {
                if self.reader.depth() < self.open.len() {
                    self.back_to_container();
                    self.open.pop();
                }
                self.tell(News::Closed(json), listener);
            }
        }
        Some(())
    }

    fn tell(&self, news: News<'_>, listener: Listener<'_>) {
        if let Some(place) = self.place
            && let Some(news) = place.read(news)
        {
            listener(&self.segments, place, news);
        }
    }

    fn open_value(&mut self, kind: Kind, listener: Listener<'_>) {
        if let Some(items) = self.open.last_mut().and_then(|list| list.items.as_mut()) {
            let index = *items;
            *items += 1;
            self.back_to_container();
            self.place = self.place.and_then(Place::item);
            self.segments.push(Segment::Index(index));
        }
        // A number or a word is news only once it is whole.
        if matches!(kind, Kind::Array | Kind::Object | Kind::String) {
            self.tell(News::Opened(kind), listener);
        }
        if matches!(kind, Kind::Array | Kind::Object) {
            self.open.push(Container {
                place: self.place,
                depth: self.segments.len(),
                items: (kind == Kind::Array).then_some(0),
            });
        }
    }

    fn take_key(&mut self, key: &str, listener: Listener<'_>) {
        self.back_to_container();
        let field = self.place.and_then(|object| object.field(key));
        if field.is_none() {
            self.tell(News::UnknownKey(key), listener);
        }
        self.place = field.map(|(_, place)| place);
        self.segments.extend(field.and_then(|(segment, _)| segment));
    }

    /// Goes back to the place of the innermost container.
    fn back_to_container(&mut self) {
        if let Some(container) = self.open.last() {
            self.segments.truncate(container.depth);
            self.place = container.place;
        }
    }
}
