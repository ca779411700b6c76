//! Checks each element of a list as it finishes, while the rest of the list still streams.
//!
//! `cursor` finds where each element stands in the text, and this file runs the check on it.

mod cursor;

use std::fmt;
use std::ops::Deref;

use crate::check::extract::Extract;
use crate::checker::Checker;
use crate::llm_contract::Checkable;
use crate::reply::TextId;
use crate::reply::stream::{Preview, Stream};
use crate::verdict::Rejection;
use cursor::ListCursor;

/// Gives each element of a streamed list as soon as it is finished, checked as a `T`.
///
/// Make one with [`Checker::elements`], and call [`take`](Self::take) whenever the stream has
/// grown. That is cheap, because it goes on from where it stopped.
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
            cursor: ListCursor::default(),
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
            self.cursor.restart();
        }
        self.text = Some(stream.text_id());

        let text = stream.text();
        let mut verdicts = Vec::new();
        while let Some(span) = self.cursor.next_element(text) {
            if let Some(element) = text.get(span) {
                // An element is only a preview, because the reply around it may still fail.
                let verdict = self.checker.check(element);
                verdicts.push(verdict.map(|accepted| Preview(accepted.into_inner())));
            }
        }
        verdicts
    }
}

impl<T, P> fmt::Debug for Elements<T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Elements")
            .field("field", &self.cursor.field)
            .finish_non_exhaustive()
    }
}
