//! The parts of a model's text, as far as they can be told without a schema: reasoning, marks,
//! quotations, fences and brackets.
//!
//! `reader` goes through a text once and gives its `blocks`. The `extract` layer then chooses among
//! them. A new model's reasoning tags or control tokens are one more row in the table in `marks`.

pub(crate) mod attempt;
pub(crate) mod bare_calls;
pub(crate) mod blocks;
mod brackets;
pub(crate) mod fences;
mod lookahead;
pub(crate) mod loose;
pub(crate) mod marks;
mod quotations;
pub(crate) mod reader;
pub(crate) mod strip;

use std::ops::Range;

use crate::verdict::{Fault, Layer};

/// What the envelope shows of the model's reasoning.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reasoning {
    /// The text may start inside reasoning that the chat template opened.
    MayBeInline,
    /// The envelope gave the reasoning apart, so the text does not start inside it.
    CameApart,
}

/// `text` without a byte order mark and outer white space.
#[inline]
pub(crate) fn trim(text: &str) -> &str {
    if let [b'!'..=b'~', .., b'!'..=b'~'] = text.as_bytes() {
        return text;
    }
    text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
        .trim_end()
}

/// The part of `range` that is left after trimming.
pub(crate) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let piece = text.get(range.clone()).unwrap_or_default();
    let kept = trim(piece);
    let start = range.start + (kept.as_ptr().addr() - piece.as_ptr().addr());
    start..start + kept.len()
}

pub(crate) fn empty() -> Fault {
    Fault::new(Layer::Empty, "empty", "the reply holds no answer")
}
