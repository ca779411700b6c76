//! Tells a block that may be an attempt to answer from the other brackets of a text.

use super::blocks::{Block, Place, Syntax};
use super::loose;
use crate::json::Kind;

/// Whether a block may be an attempt to answer under some schema, unlike `{name}` or `[see below]`.
pub(crate) fn is_attempt(text: &str, block: &Block) -> bool {
    if matches!(block.syntax, Syntax::Json | Syntax::Cut) {
        return true;
    }
    let text = loose::significant(text);
    if is_template(text) {
        return false;
    }
    if matches!(block.place, Place::Fence | Place::ForeignFence) {
        return true;
    }
    let inside = inside_of(text);
    match Kind::starting(text) {
        Some(Kind::Object) => {
            is_quoted(inside) || inside.starts_with(['{', '[']) || loose::starts_with_key(inside)
        }
        Some(Kind::Array) => {
            first_item(text).is_some()
                || ["True", "False", "None", "NaN"].contains(&&inside[..loose::word(inside)])
        }
        _ => true,
    }
}

/// What follows the bracket that `text` starts with.
fn inside_of(text: &str) -> &str {
    loose::significant(text.get(1..).unwrap_or_default())
}

fn is_quoted(text: &str) -> bool {
    text.starts_with(|c| loose::closing_quote(c).is_some())
}

/// The kind of the first item of the list that `text` starts.
pub(crate) fn first_item(text: &str) -> Option<Kind> {
    let inside = inside_of(text);
    if is_quoted(inside) {
        Some(Kind::String)
    } else {
        Kind::starting(inside)
    }
}

/// Whether every value in the text is a bare `...` or `<…>`.
fn is_template(mut text: &str) -> bool {
    let mut has_placeholder = false;
    while let Some(c) = text.chars().next() {
        let length = if c.is_whitespace() || "{}[],:".contains(c) {
            c.len_utf8()
        } else if matches!(c, '.' | '…') {
            has_placeholder = true;
            c.len_utf8()
        } else if c == '<' {
            has_placeholder = true;
            text.find('>').map_or(text.len(), |end| end + 1)
        } else if loose::starts_with_key(text) {
            loose::string(text).unwrap_or_else(|| loose::word(text))
        } else {
            return false;
        };
        text = &text[length..];
    }
    has_placeholder
}
