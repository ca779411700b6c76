//! What there is to see of a reply that has not finished.

use std::ops::{Deref, Range};

use super::growing::{Event, Growing};
use crate::json::{Doc, Json, Kind, ScanError, scan};
use crate::reply::text::bare_calls;
use crate::reply::text::marks::{self, Mark};

/// A value from a reply that is still streaming: fit to show, not to act on.
///
/// The reply may yet be cut, refused or corrected. No function that takes an
/// [`Accepted`](crate::Accepted) takes this.
#[derive(Clone, Debug, PartialEq)]
pub struct Preview<T>(pub(crate) T);

impl<T> Preview<T> {
    /// The value.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Preview<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Finds the first bracket after any reasoning, in a text that grows. It reads each byte about
/// once.
///
/// Unlike a check, it does not know a closing tag in a quotation from a real one.
#[derive(Clone, Default)]
pub(crate) struct Opening {
    /// Where to go on. While reasoning is open, this is where its mark stands.
    at: usize,
    /// How far the open reasoning has been searched for its end.
    searched: usize,
    /// Where the words start that have not been searched for a call.
    prose: usize,
    /// The words were those of a call, so nothing after them is shown.
    has_call: bool,
}

impl Opening {
    pub(crate) fn after(end: usize) -> Self {
        Self {
            at: end,
            searched: end,
            prose: end,
            has_call: false,
        }
    }

    pub(crate) fn find(&mut self, text: &str) -> Option<usize> {
        if self.at == 0 {
            self.pass_stripped_mark(text)?;
        }
        loop {
            let unread = text.get(self.at..)?;
            self.at += unread.find(['{', '[', '<', '◁']).unwrap_or(unread.len());
            let rest = &text[self.at..];
            let first = rest.chars().next()?;
            self.has_call |= holds_call(text, self.prose..self.at);
            self.prose = self.at;
            if self.has_call || marks::may_be_unfinished(rest) {
                return None;
            } else if let Some((mark, length)) = marks::at_start_of(rest) {
                self.at = self.end_of(mark, length, text)?;
                self.prose = self.at;
            } else if starts_json(rest)? {
                return Some(self.at);
            } else {
                self.at += first.len_utf8();
            }
        }
    }

    /// Goes past the reasoning that a text starts with if a server has stripped its marks.
    fn pass_stripped_mark(&mut self, text: &str) -> Option<()> {
        // The first words end where a character does.
        let first_words = (0..=32).rev().find_map(|end| text.get(..end))?;
        if let Some(mark) = marks::stripped(first_words) {
            self.at = self.end_of(mark, 0, text)?;
            self.prose = self.at;
        } else if marks::may_become_stripped(text) {
            return None;
        }
        Some(())
    }

    /// The end of the mark at `self.at`, and of any reasoning that it opens. It is `None` while
    /// that reasoning is open, and for a mark that rejects the reply.
    fn end_of(&mut self, mark: Mark<'_>, length: usize, text: &str) -> Option<usize> {
        let closer = match mark {
            Mark::Close | Mark::Frame => return Some(self.at + length),
            Mark::Call | Mark::Unknown => return None,
            Mark::Open(closer) => closer,
        };
        // The closer may have begun in the part that was searched.
        let from = self
            .searched
            .saturating_sub(closer.longest())
            .max(self.at + length);
        let end = (from..text.len()).find_map(|at| Some(at + closer.length_at(text.get(at..)?)?));
        self.searched = end.unwrap_or(text.len());
        end
    }
}

/// Finds the words of an answer in plain text, in a text that grows. It holds back what may yet
/// become a mark, and white space that nothing follows.
#[derive(Clone, Default)]
pub(crate) struct Words {
    opening: Opening,
    /// Where the answer starts.
    pub(crate) start: usize,
    /// Where what there is to show of it ends.
    pub(crate) end: usize,
}

impl Words {
    /// Reads what `text` has gained.
    pub(crate) fn read(&mut self, text: &str) -> Option<()> {
        if self.opening.at == 0 {
            self.opening.pass_stripped_mark(text)?;
        }
        loop {
            let at = self.opening.at;
            let rest = text.get(at..)?;
            let first = rest.chars().next()?;
            if matches!(first, '<' | '[' | '◁') && marks::may_be_unfinished(rest) {
                return None;
            }
            let is_empty = self.start == self.end;
            match marks::at_start_of(rest) {
                // What came before was reasoning that the chat template had opened.
                Some((Mark::Close, length)) => {
                    self.opening.at += length;
                    self.start = self.end;
                }
                Some((mark, length)) if is_empty => {
                    self.opening.at = self.opening.end_of(mark, length, text)?;
                }
                // A mark in code is a word like any other.
                Some(_) if !text[..at].ends_with('`') => return None,
                _ => {
                    self.opening.at += first.len_utf8();
                    if !first.is_whitespace() && first != '\u{feff}' {
                        self.start = if is_empty { at } else { self.start };
                        self.end = self.opening.at;
                    }
                }
            }
        }
    }
}

/// Whether `prose` holds a call. A fence may stand in it, between the call's name and its arguments.
fn holds_call(text: &str, prose: Range<usize>) -> bool {
    let Some(words) = text.get(prose.clone()) else {
        return false;
    };
    let fence = words.find("```").map(|at| prose.start + at);
    let mut ends = fence.into_iter().chain([prose.end]);
    ends.any(|end| {
        bare_calls::in_prose(text, prose.start..end)
            .next()
            .is_some()
    })
}

/// Whether `text` starts an object or a list, unlike `{name}` and `[see below]`. It is `None` until
/// that shows.
fn starts_json(text: &str) -> Option<bool> {
    match text.as_bytes() {
        [b'{' | b'['] => None,
        [b'[', b't' | b'f' | b'n', ..] => Some(true),
        [b'{' | b'[', next, ..] => Some(!next.is_ascii_alphabetic()),
        _ => Some(false),
    }
}

/// A deeper reply is shown no further.
pub(crate) const DEPTH: usize = 128;

pub(crate) fn so_far(text: &str) -> Option<Preview<Json>> {
    let json = &text[Opening::default().find(text)?..];
    let well_formed = match scan::measure(json, DEPTH) {
        Ok(end) | Err(ScanError::Bad { at: end, .. } | ScanError::Deep { at: end }) => {
            json.get(..end)?
        }
        Err(ScanError::Cut) => json,
    };
    Doc::trusted(&close(well_formed)).map(|doc| Preview(Json::of(doc.root())))
}

/// Closes a well-formed start of JSON. An open string is kept; a key with no value, and a number
/// that may grow, are not.
fn close(json: &str) -> String {
    let mut reader = Growing::new(0, DEPTH);
    // The length of the longest start that is valid once the closers follow it.
    let mut keep = 0;
    while let Some(event) = reader.next(json) {
        keep = match event {
            Event::Opened(Kind::Array | Kind::Object | Kind::String) | Event::Closed(_) => {
                reader.position()
            }
            Event::Text(piece) => keep + piece.len(),
            Event::Opened(_) | Event::Key(_) => keep,
        };
    }
    // These words cannot grow, though the reader waits for what follows them.
    if matches!(reader.open_literal(json), Some("true" | "false" | "null")) {
        keep = json.len();
    }
    json[..keep].chars().chain(reader.closers()).collect()
}

#[cfg(test)]
mod tests {
    use super::close;

    #[test]
    fn a_start_of_json_is_closed_without_what_may_still_change() {
        for (start, expected) in [
            ("[1, 2", "[1]"),
            ("[true", "[true]"),
            (r#"{"a": nul"#, "{}"),
            (r#"{"a": "x", "b"#, r#"{"a": "x"}"#),
            (r#"{"a": 1, "b":"#, r#"{"a": 1}"#),
            (r#"{"a": ["x"#, r#"{"a": ["x"]}"#),
            (r#"["x\u00"#, r#"["x"]"#),
            (r#"["x\ud83d\ud"#, r#"["x"]"#),
            (r#"["x\ud83d\ude00"#, r#"["x\ud83d\ude00"]"#),
        ] {
            assert_eq!(close(start), expected);
        }
    }
}
