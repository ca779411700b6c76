//! Reads a `{` or `[` in the prose: how far it reaches, and whether it is a block at all.

use std::ops::Range;

use super::blocks::{Place, Syntax};
use super::loose::{self, Reach};
use super::marks;
use super::reader::Reader;
use crate::json::ScanError;

/// What the reader remembers of earlier brackets, so that it does not read the same text twice.
#[derive(Default)]
pub(super) struct Brackets {
    /// The end of the last subscript, such as `rows[0]`.
    subscript_end: Option<usize>,
    /// Up to here, no bracket closes that was not opened.
    balanced_end: usize,
    /// The offset from which `never_closed` counts.
    never_closed_base: usize,
    /// The brackets that are known never to close, in order.
    never_closed: Vec<u32>,
}

impl Brackets {
    fn is_never_closed(&self, at: usize) -> bool {
        let offset = at
            .checked_sub(self.never_closed_base)
            .and_then(|offset| u32::try_from(offset).ok());
        offset.is_some_and(|offset| self.never_closed.binary_search(&offset).is_ok())
    }
}

impl Reader<'_> {
    /// Reads the bracket at `at`, and says where to go on.
    pub(super) fn bracket(&mut self, at: usize) -> usize {
        let Some((end, syntax)) = self.extent(at) else {
            return at + 1;
        };
        if self.is_notation(at..end, syntax) {
            return end;
        }
        if syntax == Syntax::Json
            && let Some(whole_end) = self.end_of_split_value(at..end)
        {
            self.add_block(at..whole_end, Syntax::Broken, Place::Prose);
            return whole_end;
        }
        self.add_block(at..end, syntax, Place::Prose);
        end
    }

    /// The end and the syntax of the bracket at `at`. It is `None` for one that is never closed and starts no JSON.
    pub(super) fn extent(&mut self, at: usize) -> Option<(usize, Syntax)> {
        let rest = &self.ahead.text[at..];
        let well_formed = match self.ahead.end_of_json(at) {
            Ok(end) => return Some((end, Syntax::Json)),
            Err(ScanError::Cut) => return Some((self.ahead.text.len(), Syntax::Cut)),
            Err(ScanError::Bad { at, .. } | ScanError::Deep { at }) => &rest[1..at.max(1)],
        };
        let next = loose::significant(&rest[1..]);
        self.ahead.spend(rest.len() - next.len());
        let meant_as_json = (next.starts_with(['{', '[']) && marks::at_start_of(next).is_none())
            || well_formed.contains(['{', '[', '"'])
            || loose::starts_with_key(next);
        if !meant_as_json && self.brackets.is_never_closed(at) {
            return None;
        }
        let mut left_open = Vec::new();
        let reach = loose::reach(
            rest,
            0,
            if meant_as_json {
                None
            } else {
                Some(&mut left_open)
            },
        );
        self.ahead.spend(reach.length());
        match reach {
            Reach::Closed(length) => Some((at + length, Syntax::Broken)),
            Reach::Open(length) if meant_as_json => Some((at + length, Syntax::Unclosed)),
            Reach::Open(_) => {
                self.brackets.never_closed_base = at;
                self.brackets.never_closed = left_open;
                None
            }
        }
    }

    /// Whether the brackets at `span` are a subscript, a link, a check box, or an empty pair that is spoken of.
    fn is_notation(&mut self, span: Range<usize>, syntax: Syntax) -> bool {
        let text = self.ahead.text;
        let block = &text[span.clone()];
        let after = &text[span.end..];
        if block.starts_with('[') && syntax != Syntax::Unclosed && !block.contains('{') {
            let follows_name = span.start != self.piece_start
                && text[..span.start].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
            if follows_name || self.brackets.subscript_end == Some(span.start) {
                self.brackets.subscript_end = Some(span.end);
                return true;
            }
            if after.starts_with('(') || block == "[ ]" {
                return true;
            }
        }
        if syntax != Syntax::Json || !block[1..block.len() - 1].trim().is_empty() {
            return false;
        }
        let mut rest_of_line = after
            .chars()
            .take(80)
            .take_while(|c| !matches!(c, '\n' | '<' | '◁'));
        rest_of_line.any(char::is_alphanumeric)
    }

    /// The end of the value that `part` is only a part of, if a stray bracket has split that value or its opening
    /// bracket is lost. The part alone must not pass for the answer.
    fn end_of_split_value(&mut self, part: Range<usize>) -> Option<usize> {
        let text = self.ahead.text;
        let after = &text[part.end..];
        if part.end >= self.brackets.balanced_end && loose::goes_on(&text[part.clone()], after) {
            let reach = loose::reach(after, 1, None);
            self.brackets.balanced_end = part.end + reach.length();
            if let Reach::Closed(_) = reach {
                return Some(self.brackets.balanced_end);
            }
        }
        let next = after.trim_start();
        let is_value_of_member =
            next.starts_with('}') && text[..part.start].trim_end().ends_with("\":");
        (is_value_of_member || starts_another_member(next)).then_some(text.len() - next.len() + 1)
    }
}

/// Whether `text` is a comma and a quoted key, whole or cut.
fn starts_another_member(text: &str) -> bool {
    let Some(member) = text.strip_prefix(',').map(str::trim_start) else {
        return false;
    };
    let Some(key) = member.strip_prefix('"') else {
        return false;
    };
    loose::starts_with_key(member) || !key.contains(['"', '\n'])
}
