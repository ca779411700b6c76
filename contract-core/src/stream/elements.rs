//! Checks each element of a list as it finishes, while the rest of the list still streams.

use std::fmt;
use std::ops::Deref;

use crate::check::extract::Extract;
use crate::checker::Checker;
use crate::json::{DEEPEST, Doc, Kind};
use crate::llm_contract::Checkable;
use crate::reply::TextId;
use crate::reply::stream::growing::{Event, Growing};
use crate::reply::stream::preview::Opening;
use crate::reply::stream::{Preview, Stream};
use crate::verdict::Rejection;

/// Gives each element of a streamed list as soon as it is finished, checked as a `T`.
///
/// Make one with [`Checker::elements`], and call [`take`](Self::take) whenever the stream has
/// grown. That is cheap, because it goes on from where it stopped. The elements end where the
/// text stops being JSON, even if the check of the whole reply can repair it.
///
/// ```
/// use contract_core::{LlmContract, Stream};
///
/// let mut stream = Stream::new();
/// let mut sizes = u8::checker().elements().in_field("sizes");
///
/// stream.feed_text(r#"{"tags": [7], "sizes": [10, 20, 3"#);
/// let so_far: Vec<u8> = sizes.take(&stream).into_iter().map(|size| *size.unwrap()).collect();
/// assert_eq!(so_far, [10, 20]);
///
/// // The last element turns out to be 300, which is no `u8`.
/// stream.feed_text("00]}");
/// assert!(sizes.take(&stream)[0].is_err());
/// ```
pub struct Elements<T, P = &'static ()> {
    checker: Checker<T, P>,
    /// The key whose value is the list. With none, the first list is followed.
    field: Option<String>,
    cursor: ListCursor,
    /// Which text the cursor has been reading.
    text: Option<TextId>,
}

impl<T, P> Checker<T, P> {
    /// Follows the first list of a streamed reply, and checks each element against this contract.
    pub fn elements(self) -> Elements<T, P> {
        Elements {
            // An element is only a preview, and probabilities come with the whole reply.
            checker: self.extract(Extract::Off).without_minimums(),
            field: None,
            cursor: ListCursor::default(),
            text: None,
        }
    }
}

impl<T, P> Elements<T, P> {
    /// Follows the first list that is the value of this key, at any depth.
    #[must_use]
    pub fn in_field(mut self, key: &str) -> Self {
        self.field = Some(key.to_owned());
        self
    }

    /// Whether the elements taken so far belong to another reply than this stream's, so that you
    /// should clear them.
    ///
    /// That happens after a retry, which has a new stream, and when a provider takes back text that
    /// it has streamed. The next [`take`](Self::take) then starts from the first element.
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

impl<T: Checkable<C>, C: ?Sized + 'static, P: Deref<Target = C>> Elements<T, P> {
    /// The elements that have finished since the last call, in order. The paths in a rejection
    /// start at the element.
    ///
    /// On a new stream this starts again from the first element; see [`is_stale`](Self::is_stale).
    pub fn take(&mut self, stream: &Stream) -> Vec<Result<Preview<T>, Rejection>> {
        if self.is_stale(stream) {
            self.cursor = ListCursor::default();
        }
        self.text = Some(stream.text_id());

        let mut verdicts = Vec::new();
        while let Some(element) = self.cursor.next(stream.text(), self.field.as_deref()) {
            // An element is only a preview, because the reply around it may still fail.
            let verdict = self.checker.check(element);
            verdicts.push(verdict.map(|accepted| Preview(accepted.into_inner())));
        }
        verdicts
    }
}

impl<T, P> fmt::Debug for Elements<T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Elements")
            .field("field", &self.field)
            .finish_non_exhaustive()
    }
}

/// Finds the elements of a list in a text that is still growing.
#[derive(Default)]
struct ListCursor {
    /// The search for the start of the JSON, past any prose and reasoning.
    opening: Opening,
    reader: Option<Growing>,
    /// The last event was the key of the list.
    is_after_field: bool,
    /// The depth just inside the list, once the list has been found.
    list_depth: Option<usize>,
}

impl ListCursor {
    /// Reads on to the end of the next element. Gives `None` if `text` has no more finished ones.
    fn next<'t>(&mut self, text: &'t str, field: Option<&str>) -> Option<&'t str> {
        loop {
            if self.reader.is_none() {
                self.reader = Some(Growing::new(self.opening.find(text)?, DEEPEST));
            }
            let reader = self.reader.as_mut()?;
            let Some(event) = reader.next(text) else {
                if !reader.has_stopped() || self.list_depth.is_some() {
                    return None;
                }
                // This JSON did not hold the list. It may be an example in the prose, so search on.
                *self = Self {
                    opening: Opening::after(reader.position()),
                    ..Self::default()
                };
                continue;
            };
            let is_wanted = std::mem::take(&mut self.is_after_field) || field.is_none();
            match (event, self.list_depth) {
                (Event::Key(key), None) => {
                    let key = Doc::trusted(key);
                    self.is_after_field = key
                        .zip(field)
                        .is_some_and(|(key, field)| key.root().is_text(field));
                }
                (Event::Opened(Kind::Array), None) if is_wanted => {
                    self.list_depth = Some(reader.depth());
                }
                (Event::Closed(json), Some(depth)) if reader.depth() == depth => return Some(json),
                (Event::Closed(_), Some(depth)) if reader.depth() < depth => reader.stop(),
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ListCursor;

    #[test]
    fn only_finished_elements_are_found() {
        let rows: [(Option<&str>, &str, &[&str]); 9] = [
            (None, "[1, 2, 3", &["1", "2"]),
            (None, "[] [1]", &[]),
            (None, r#"["a\"],", "b\\", "c"#, &[r#""a\"],""#, r#""b\\""#]),
            (None, r#"[{"a": [1]}, [2], {"#, &[r#"{"a": [1]}"#, "[2]"]),
            (None, "{…} is how: [1]", &["1"]),
            (None, "[1, {'a': [2]}, 3]", &["1"]),
            (Some("b"), r#"{"a": ["b", [1]], "b": [2]}"#, &["2"]),
            (Some("b"), r#"{"\u0062": [1]}"#, &["1"]),
            (Some("b"), r#"{"b": [1], "c": [2]}"#, &["1"]),
        ];
        for (field, text, expected) in rows {
            let mut cursor = ListCursor::default();
            let found: Vec<_> = std::iter::from_fn(|| cursor.next(text, field)).collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}
