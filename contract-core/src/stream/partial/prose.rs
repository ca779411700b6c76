//! Follows an answer in plain text.

use std::ops::Range;

use crate::json::Doc;
use crate::reply::stream::growing::{Event, Growing};
use crate::reply::stream::preview::Words;
use crate::shape::types::parts::Growth;

/// How the JSON form of a string starts, in the wrapper that some dialects need.
const WRAPPERS: [&str; 2] = ["{\"value\":", "{ \"value\":"];

#[derive(Clone, Default)]
pub(super) struct Prose {
    words: Words,
    /// The part of the text that has been passed on.
    shown: Range<usize>,
    /// Reads the answer for as long as it may be the JSON form of a string.
    json: Option<Growing>,
    /// Where that JSON has ended.
    json_end: Option<usize>,
}

impl Prose {
    /// Passes on what `text` has gained.
    pub(super) fn read(&mut self, text: &str, grow: &mut dyn FnMut(Growth<'_>)) -> Option<()> {
        self.words.read(text);
        let (start, end) = (self.words.start, self.words.end);
        let words = text.get(start..end)?;
        if self.shown.is_empty() || self.shown.start != start {
            if WRAPPERS.iter().any(|wrapper| wrapper.starts_with(words)) {
                return None;
            }
            let is_json = words.starts_with('"') || WRAPPERS.iter().any(|it| words.starts_with(it));
            (self.json, self.json_end) = (is_json.then(|| Growing::new(start, 2)), None);
            self.shown = start..start;
            grow(Growth::Opened);
        }
        self.read_json(&text[..end], grow);
        if self.json_end.take_if(|json_end| *json_end < end).is_some() {
            // More has come, so the string was only a quotation.
            (self.json, self.shown.end) = (None, start);
            grow(Growth::Opened);
        }
        if self.json.is_none() && self.shown.end < end {
            grow(Growth::Text(&text[self.shown.end..end]));
        }
        self.shown.end = end;
        Some(())
    }

    fn read_json(&mut self, text: &str, grow: &mut dyn FnMut(Growth<'_>)) -> Option<()> {
        let reader = self.json.as_mut()?;
        while self.json_end.is_none() {
            match reader.next(text)? {
                Event::Text(piece) => {
                    let json = format!("\"{piece}\"");
                    grow(Growth::Text(&Doc::trusted(&json)?.root().text()));
                }
                Event::Closed(_) if reader.depth() == 0 => self.json_end = Some(reader.position()),
                _ => {}
            }
        }
        Some(())
    }
}
