//! A text without its reasoning, for those who need no schema: a completion's text, and previews.

use super::marks::{self, Mark};
use super::{Reasoning, rank, reader, trim};
use crate::json::scan;

/// Whether `text` holds nothing but reasoning and white space.
pub(crate) fn is_all(text: &str) -> bool {
    let reasoning = Reasoning::MayBeInline;
    if !may_have_marks(text) {
        return trim(text).is_empty();
    }
    reader::read(text, usize::MAX, reasoning).is_ok_and(|found| found.pieces.is_empty())
}

/// What is left of `text` without its reasoning, if that is one piece, and a check of that piece alone would pass over
/// nothing that counts.
pub(crate) fn answer(text: &str) -> Option<&str> {
    let reasoning = Reasoning::MayBeInline;
    if !may_have_marks(text) {
        return Some(text);
    }
    let found = reader::read(text, usize::MAX, reasoning).ok()?;
    if found.pieces.is_empty() {
        return Some("");
    }
    let piece = found.only_piece()?;
    let mut outside = found.blocks.iter().filter(|block| !piece.contains(&block.span.start));
    if outside.any(|block| rank::is_attempt(&text[block.span.clone()], block)) {
        return None;
    }
    Some(if piece.len() == trim(text).len() { text } else { &text[piece.clone()] })
}

fn may_have_marks(text: &str) -> bool {
    let body = trim(text);
    let has_opener = body.contains(['<', '[', '◁']) || marks::stripped(body).is_some();
    // In a text that is one JSON value, every mark is inside a string.
    has_opener && scan::measure(body, usize::MAX) != Ok(body.len())
}

/// Where the text after any leading mark and its reasoning starts. It is `None` while that reasoning is still open, and
/// after a mark that rejects the reply. An earlier call has already searched the first `searched` bytes.
///
/// This is for previews only: it does not know a closing tag in a quotation from a real one.
pub(crate) fn skip_leading(text: &str, searched: usize) -> Option<usize> {
    let start = text.len() - text.trim_start().len();
    let first_words = text.get(start..text.len().min(start + 32)).unwrap_or_default();
    let closer = match marks::at_start_of(&text[start..]).or_else(|| Some((marks::stripped(first_words)?, 0)))
    {
        None => return Some(0),
        Some((Mark::Close | Mark::Frame, length)) => return Some(start + length),
        Some((Mark::Call | Mark::Unknown, _)) => return None,
        Some((Mark::Open(closer), _)) => closer,
    };
    // The closer may have begun in the part that was searched.
    let from = searched.saturating_sub(closer.longest()).max(start + 1);
    (from..text.len()).find_map(|at| Some(at + closer.length_at(text.get(at..)?)?))
}

/// The mark that `bytes` starts with, and its length.
pub(crate) fn mark(bytes: &[u8]) -> Option<(Mark<'_>, usize)> {
    marks::at_start_of(bytes[..bytes.len().min(256)].utf8_chunks().next()?.valid())
}
