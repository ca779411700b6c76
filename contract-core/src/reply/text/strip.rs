//! A text without its reasoning, for those who need no schema.

use super::{Reasoning, attempt, marks, reader, trim};
use crate::json::scan;

/// Whether `text` holds nothing but reasoning and white space.
pub(crate) fn is_only_reasoning(text: &str, reasoning: Reasoning) -> bool {
    if !may_have_marks(text) {
        return trim(text).is_empty();
    }
    reader::read(text, usize::MAX, reasoning).is_ok_and(|found| found.pieces.is_empty())
}

/// What is left of `text` without its reasoning, if that is one piece, and a check of that piece alone would pass over
/// nothing that counts.
pub(crate) fn answer(text: &str, reasoning: Reasoning) -> Option<&str> {
    if !may_have_marks(text) {
        return Some(text);
    }
    let found = reader::read(text, usize::MAX, reasoning).ok()?;
    if found.pieces.is_empty() {
        return Some("");
    }
    let piece = found.only_piece()?;
    let mut outside = found
        .blocks
        .iter()
        .filter(|block| !piece.contains(&block.span.start));
    if outside.any(|block| attempt::is_attempt(&text[block.span.clone()], block)) {
        return None;
    }
    Some(if piece.len() == trim(text).len() {
        text
    } else {
        &text[piece.clone()]
    })
}

fn may_have_marks(text: &str) -> bool {
    let body = trim(text);
    let has_opener = body.contains(['<', '[', '◁']) || marks::stripped(body).is_some();
    // In a text that is one JSON value, every mark is inside a string.
    has_opener && scan::measure(body, usize::MAX) != Ok(body.len())
}
