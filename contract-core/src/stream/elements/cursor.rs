//! Finds the elements of a list in a text that is still growing.

use std::ops::Range;

use crate::json::DEEPEST;
use crate::reply::stream::preview::Opening;

/// A place in a streamed text. It follows only strings and brackets, and leaves it to the check to
/// say whether an element is valid JSON.
#[derive(Default)]
pub(super) struct ListCursor {
    /// The key whose value is the list. With none, the first list is followed.
    pub(super) field: Option<String>,
    /// The search for the start of the JSON, past any prose and reasoning.
    opening: Opening,
    /// The next byte to read, once the JSON has started.
    position: Option<usize>,
    /// How many brackets are open.
    depth: usize,
    /// Where the open string starts, if the cursor is in one.
    string_start: Option<usize>,
    /// Whether the last byte was a backslash that escapes the next one.
    escaped: bool,
    /// The inside of the last string that closed, which may be the key of a list.
    last_string: Range<usize>,
    /// The depth just inside the list, once the list has been found.
    list_depth: Option<usize>,
    /// Where the unfinished element starts.
    element_start: Option<usize>,
    done: bool,
}

impl ListCursor {
    /// Goes back to the start, in order to read another text.
    pub(super) fn restart(&mut self) {
        *self = Self {
            field: self.field.take(),
            ..Self::default()
        };
    }

    /// Reads on to the end of the next element. Gives `None` if `text` has no more finished ones.
    pub(super) fn next_element(&mut self, text: &str) -> Option<Range<usize>> {
        while !self.done {
            if self.position.is_none() {
                self.position = self.opening.find(text);
            }
            let at = self.position?;
            let byte = *text.as_bytes().get(at)?;
            self.position = Some(at + 1);

            let element = match self.string_start {
                Some(start) => self.read_in_string(start, at, byte),
                None => self.read_outside_strings(text, at, byte),
            };
            if element.is_some() {
                return element;
            }
        }
        None
    }

    /// Reads one byte of the string that opened at `start`, and gives the element that it ends.
    fn read_in_string(&mut self, start: usize, at: usize, byte: u8) -> Option<Range<usize>> {
        if self.escaped {
            self.escaped = false;
            return None;
        }
        if byte != b'"' {
            self.escaped = byte == b'\\';
            return None;
        }
        self.string_start = None;
        self.last_string = start + 1..at;
        self.end_element(at + 1)
    }

    /// Reads one byte that is in no string, and gives the element that it ends.
    fn read_outside_strings(&mut self, text: &str, at: usize, byte: u8) -> Option<Range<usize>> {
        match byte {
            b' ' | b'\n' | b'\r' | b'\t' => None,
            b',' if self.is_directly_in_list() => self.end_element(at),
            b']' | b'}' => self.close_bracket(at),
            _ => {
                self.read_content(text, at, byte);
                None
            }
        }
    }

    fn close_bracket(&mut self, at: usize) -> Option<Range<usize>> {
        if self.is_directly_in_list() {
            self.done = true;
            return self.end_element(at);
        }
        self.depth = self.depth.saturating_sub(1);
        if self.depth == 0 {
            // This JSON did not hold the list. It may be an example in the prose, so search on.
            self.position = None;
            self.opening = Opening::after(at + 1);
        }
        self.end_element(at + 1)
    }

    /// Reads a byte that ends nothing, but may start an element, a string or the list itself.
    fn read_content(&mut self, text: &str, at: usize, byte: u8) {
        if self.is_directly_in_list() && self.element_start.is_none() {
            self.element_start = Some(at);
        }
        match byte {
            b'"' => self.string_start = Some(at),
            b'[' | b'{' => self.depth += 1,
            _ => {}
        }
        if self.depth > DEEPEST {
            self.done = true;
        }
        if byte == b'[' && self.list_depth.is_none() && self.is_wanted_list(text, at) {
            self.list_depth = Some(self.depth);
        }
    }

    /// Whether the list that opens at `at` is the one to follow.
    fn is_wanted_list(&self, text: &str, at: usize) -> bool {
        let Some(field) = &self.field else {
            return true;
        };
        text.get(self.last_string.clone()) == Some(field) && text[..at].trim_end().ends_with(':')
    }

    /// Whether the cursor is in the list, and not within the brackets of one of its elements.
    fn is_directly_in_list(&self) -> bool {
        self.list_depth == Some(self.depth)
    }

    /// Ends the unfinished element at `end`, unless the cursor is still within its brackets.
    fn end_element(&mut self, end: usize) -> Option<Range<usize>> {
        if !self.is_directly_in_list() {
            return None;
        }
        let start = self.element_start.take()?;
        Some(start..end)
    }
}

#[cfg(test)]
mod tests {
    use super::ListCursor;

    #[test]
    fn only_finished_elements_are_found() {
        let rows: [(Option<&str>, &str, &[&str]); 5] = [
            (None, "[1, 2, 3", &["1", "2"]),
            (None, "[]", &[]),
            (None, r#"["a\"],", "b\\", "c"#, &[r#""a\"],""#, r#""b\\""#]),
            (None, r#"[{"a": [1]}, [2], {"#, &[r#"{"a": [1]}"#, "[2]"]),
            (Some("b"), r#"{"a": ["b", [1]], "b": [2]}"#, &["2"]),
        ];
        for (field, text, expected) in rows {
            let mut cursor = ListCursor {
                field: field.map(str::to_owned),
                ..ListCursor::default()
            };
            let spans = std::iter::from_fn(|| cursor.next_element(text));
            let found: Vec<_> = spans.map(|span| &text[span]).collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}
