//! The finished elements of a list, while the rest of it streams.

use std::any::Any;
use std::fmt;
use std::ops::{Deref, Range};

use crate::check::extract::Extract;
use crate::checker::Checker;
use crate::json::DEEPEST;
use crate::llm_contract::Checkable;
use crate::model::verdict::Rejection;
use crate::reply::TextId;
use crate::reply::stream::preview::Opening;
use crate::reply::stream::{Preview, Stream};

/// Takes each element of a streamed list as it finishes, checked as a `T`. It reads each byte once.
///
/// ```
/// use contract_core::{LlmContract, Stream};
///
/// let (mut stream, mut sizes) = (Stream::new(), u8::checker().elements().in_field("sizes"));
/// stream.feed_text(r#"{"tags": [7], "sizes": [10, 20, 3"#);
/// let so_far: Vec<u8> = sizes.take(&stream).into_iter().map(|size| *size.unwrap()).collect();
/// assert_eq!(so_far, [10, 20]);
/// ```
pub struct Elements<T, P = &'static ()> {
    checker: Checker<T, P>,
    cursor: Cursor,
    /// The text that the cursor is in.
    text: Option<TextId>,
}

impl<T, P> Checker<T, P> {
    /// Follows the first list of a streamed reply, whose elements are of this contract.
    pub fn elements(self) -> Elements<T, P> {
        Elements {
            checker: self.extract(Extract::Off),
            cursor: Cursor::default(),
            text: None,
        }
    }
}

impl<T, P> Elements<T, P> {
    /// Follows the first list that is the value of this key, at any depth.
    #[must_use]
    pub fn in_field(mut self, key: &str) -> Self {
        self.cursor.field = Some(key.to_owned());
        self
    }

    /// Whether the elements taken so far are of another reply than this stream's, so that they should be cleared.
    ///
    /// That is so after a retry, which has a new stream, and when a provider takes back text that it streamed. The
    /// next [`take`](Self::take) then starts from the first element.
    ///
    /// ```
    /// use contract_core::{LlmContract, Stream};
    ///
    /// let mut sizes = u8::checker().elements();
    /// let mut shown = Vec::new();
    /// for reply in ["[1, 2]", "[3]"] {
    ///     let mut stream = Stream::new();
    ///     stream.feed_text(reply);
    ///     if sizes.is_stale(&stream) {
    ///         shown.clear();
    ///     }
    ///     shown.extend(sizes.take(&stream).into_iter().flatten().map(|size| *size));
    /// }
    /// assert_eq!(shown, [3]);
    /// ```
    pub fn is_stale(&self, stream: &Stream) -> bool {
        self.text.is_some_and(|text| text != stream.text_id())
    }
}

impl<T: Checkable<C>, C: Any, P: Deref<Target = C>> Elements<T, P> {
    /// The elements that have finished since the last call, in order.
    ///
    /// On a new stream it starts again: see [`is_stale`](Self::is_stale).
    /// A rejection's paths start at the element.
    pub fn take(&mut self, stream: &Stream) -> Vec<Result<Preview<T>, Rejection>> {
        if self.is_stale(stream) {
            self.cursor = Cursor {
                field: self.cursor.field.take(),
                ..Cursor::default()
            };
        }
        self.text = Some(stream.text_id());
        let text = stream.text();
        let spans = std::iter::from_fn(|| self.cursor.next(text));
        let check = |element| {
            self.checker
                .check(element)
                .map(|accepted| Preview(accepted.into_inner()))
        };
        spans.filter_map(|span| text.get(span)).map(check).collect()
    }
}

impl<T, P> fmt::Debug for Elements<T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Elements")
            .field("field", &self.cursor.field)
            .finish_non_exhaustive()
    }
}

#[derive(Default)]
struct Cursor {
    field: Option<String>,
    opening: Opening,
    /// The next byte to read, once the JSON has started.
    at: Option<usize>,
    depth: usize,
    /// Where the open string starts.
    string: Option<usize>,
    escaped: bool,
    last_string: Range<usize>,
    /// The depth inside the list.
    list: Option<usize>,
    /// Where the open element starts.
    element: Option<usize>,
    done: bool,
}

impl Cursor {
    fn next(&mut self, text: &str) -> Option<Range<usize>> {
        while !self.done {
            let at = self.at.or_else(|| self.opening.find(text))?;
            self.at = Some(at);
            let byte = *text.as_bytes().get(at)?;
            self.at = Some(at + 1);
            if let Some(element) = self.step(text, at, byte) {
                return Some(element);
            }
        }
        None
    }

    /// Reads one byte, and gives the element that it ends.
    fn step(&mut self, text: &str, at: usize, byte: u8) -> Option<Range<usize>> {
        let in_list = self.list == Some(self.depth);
        if let Some(start) = self.string {
            if self.escaped || byte != b'"' {
                self.escaped = !self.escaped && byte == b'\\';
                return None;
            }
            (self.string, self.last_string) = (None, start + 1..at);
            return in_list
                .then(|| self.element.take())
                .flatten()
                .map(|start| start..at + 1);
        }
        match byte {
            b' ' | b'\n' | b'\r' | b'\t' => {}
            b',' if in_list => return self.element.take().map(|start| start..at),
            b']' | b'}' if in_list => {
                self.done = true;
                return self.element.take().map(|start| start..at);
            }
            b']' | b'}' => {
                self.depth = self.depth.saturating_sub(1);
                if self.depth == 0 {
                    // JSON without the list, such as an example in the prose.
                    (self.at, self.opening) = (None, Opening::after(at + 1));
                }
                let closed = self.list == Some(self.depth);
                return closed
                    .then(|| self.element.take())
                    .flatten()
                    .map(|start| start..at + 1);
            }
            _ => {
                if in_list {
                    self.element.get_or_insert(at);
                }
                self.string = (byte == b'"').then_some(at);
                self.depth += usize::from(matches!(byte, b'[' | b'{'));
                self.done = self.depth > DEEPEST;
                let named = |key: &String| {
                    text.get(self.last_string.clone()) == Some(key)
                        && text[..at].trim_end().ends_with(':')
                };
                if byte == b'[' && self.list.is_none() && self.field.as_ref().is_none_or(named) {
                    self.list = Some(self.depth);
                }
            }
        }
        None
    }
}
