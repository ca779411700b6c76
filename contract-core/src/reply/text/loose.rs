//! How far a bracket reaches when what follows it is not JSON.

use super::marks::{self, Closer, Mark};
use crate::json::Kind;

/// The quote that closes a string opened by `open`.
pub(crate) fn closing_quote(open: char) -> Option<char> {
    match open {
        '"' | '\'' => Some(open),
        '“' => Some('”'),
        '‘' => Some('’'),
        _ => None,
    }
}

/// The length of the string that `text` starts with, in any quotes; `None` if it has no end.
pub(crate) fn string(text: &str) -> Option<usize> {
    let mut chars = text.char_indices();
    let close = closing_quote(chars.next()?.1)?;
    while let Some((at, c)) = chars.next() {
        if c == close {
            return Some(at + c.len_utf8());
        } else if c == '\\' {
            chars.next();
        }
    }
    None
}

/// The length of the comment that `text` starts with. One that is never closed is all of the text.
pub(crate) fn comment(text: &str) -> Option<usize> {
    if let Some(rest) = text.strip_prefix("/*") {
        return Some(rest.find("*/").map_or(text.len(), |end| end + 4));
    }
    text.starts_with("//")
        .then(|| text.find(['\n', '\r']).unwrap_or(text.len()))
}

/// `text` from its first character that is neither white space nor part of a comment.
pub(crate) fn significant(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        match comment(text) {
            Some(length) => text = &text[length..],
            None => return text,
        }
    }
}

/// The length of the bare word that `text` starts with.
pub(crate) fn word(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '$'))
        .unwrap_or(text.len())
}

/// Whether `text` starts with a key, in any quotes or none, and its colon.
pub(crate) fn starts_with_key(text: &str) -> bool {
    let start = text
        .char_indices()
        .nth(200)
        .map_or(text, |(at, _)| &text[..at]);
    let length = string(start).unwrap_or_else(|| word(start));
    length > 0 && start[length..].trim_start().starts_with(':')
}

/// Whether `after`, which follows the whole object or array `value`, reads as more of its members or items.
pub(crate) fn goes_on(value: &str, after: &str) -> bool {
    let is_object = value.starts_with('{');
    let next = after.trim_start();
    match next.strip_prefix(',').map(str::trim_start) {
        Some(more) if is_object => starts_with_key(more),
        Some(more) => Kind::starting(more).is_some(),
        None => {
            after.starts_with(|c: char| c.is_ascii_digit())
                || (is_object && next.starts_with('"') && starts_with_key(next))
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Reach {
    /// The bracket closes, and this is the length.
    Closed(usize),
    /// The bracket is still open at this offset, where a fence, a mark, the `)` of an interval or the end stands.
    Open(usize),
}

impl Reach {
    pub(crate) fn length(self) -> usize {
        let (Self::Closed(length) | Self::Open(length)) = self;
        length
    }
}

/// Follows `text` until `depth` open brackets, and its own, have closed. The offsets of those that it leaves open go
/// into `left_open`, if that is given.
pub(crate) fn reach(text: &str, mut depth: usize, mut left_open: Option<&mut Vec<u32>>) -> Reach {
    let mut at = 0;
    // A quote opens a string only where a key or a value can start, so that `it's` and `12"` do not.
    let mut may_start_value = true;
    // Only numbers have followed the bracket, as in the interval `[0, 5)`.
    let mut is_numeric = true;
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        if let Some(length) = blank_or_comment(text, at) {
            at += length;
            continue;
        }
        if (at > 0 && interrupts(rest)) || (c == ')' && is_numeric) {
            return Reach::Open(at);
        }
        if matches!(c, '{' | '[') {
            depth += 1;
            if let Some(left_open) = &mut left_open {
                left_open.push(at as u32);
            }
        } else if matches!(c, '}' | ']') {
            depth = depth.saturating_sub(1);
            if let Some(left_open) = &mut left_open {
                left_open.truncate(depth);
            }
            if depth == 0 {
                return Reach::Closed(at + 1);
            }
        }
        is_numeric &= at == 0 || c.is_ascii_digit() || matches!(c, ',' | '.' | '-');
        let starts_string = may_start_value && closing_quote(c).is_some();
        at += if starts_string {
            string(rest).unwrap_or(rest.len())
        } else {
            c.len_utf8()
        };
        may_start_value = matches!(c, '{' | '[' | ',' | ':');
    }
    Reach::Open(at)
}

/// The length of the white space character or the comment at `at`. The slashes of a URL start no comment.
fn blank_or_comment(text: &str, at: usize) -> Option<usize> {
    match text[at..].chars().next()? {
        '/' if !text[..at].ends_with([':', '/']) => comment(&text[at..]),
        c => c.is_whitespace().then_some(c.len_utf8()),
    }
}

/// Whether `text` starts with a fence or a mark, which ends any bracket. In a template such as
/// `{"why": <reasoning>}`, the tag is a placeholder and no mark.
fn interrupts(text: &str) -> bool {
    if text.starts_with("```") || text.starts_with("~~~") {
        return true;
    }
    match marks::at_start_of(text) {
        Some((Mark::Open(Closer::Tag(_)), length)) => {
            !text[length..].trim_start().starts_with([',', '}'])
        }
        other => other.is_some(),
    }
}
