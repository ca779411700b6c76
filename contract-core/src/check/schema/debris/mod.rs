//! Finds debris: what a server or a model leaves in a string that is still valid JSON.
//!
//! [`markup`] knows what is left over from a tool call, and [`escapes`] knows the escapes that went
//! wrong. This file adds the word `"null"`, and goes through a value. Only the full reading knows
//! which node a string belongs to, so it notes that in [`Places`]. The one pass gives up on any
//! string that could be debris.

mod escapes;
mod markup;

use std::collections::HashSet;

use crate::json::path::Path;
use crate::json::{Item, stack};
use crate::verdict::{Violation, Violations};

/// What a parser makes of a bare `null` if it takes the field for a string.
pub(crate) const NULL_WORD: &str = "null";

/// What is wrong with a string.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Debris {
    CallMarkup,
    NulEscape,
    LatexEscape,
    NullWord,
}

impl Debris {
    /// Finds the debris that is wrong in a field of any type.
    pub(crate) fn in_text(text: &str) -> Option<Self> {
        escapes::find(text).or_else(|| markup::is_left_in(text).then_some(Self::CallMarkup))
    }

    fn message(self) -> &'static str {
        match self {
            Self::CallMarkup => {
                "holds markup that is left over from a tool call; write only the value here, and \
                 each other field under its own key"
            }
            Self::NulEscape => {
                "holds a NUL and two hex digits in place of a letter; write the letter itself, \
                 with no escape"
            }
            Self::LatexEscape => {
                "holds a form feed or a backspace in place of a backslash and a letter; write \
                 each backslash twice, as in `\\\\frac`"
            }
            Self::NullWord => "is the word null in quotes; for no value, write null without quotes",
        }
    }
}

/// Whether JSON text could hold debris. Most text is cleared by this alone.
pub(crate) fn may_be_in(json: &str) -> bool {
    let bytes = json.as_bytes();
    let is_telling = |at: usize| matches!(bytes.get(at + 1), Some(b'u' | b'f' | b'b'));
    memchr::memchr2_iter(b'<', b'\\', bytes).any(|at| bytes[at] == b'<' || is_telling(at))
        || json.contains("\"null\"")
}

/// Whether a string or a key of `value` is debris in some field.
pub(crate) fn is_suspected_in(value: Item<'_>) -> bool {
    let mut strings = value.descendants().filter_map(Item::str);
    may_be_in(value.raw())
        && strings.any(|text| text == NULL_WORD || Debris::in_text(&text).is_some())
}

/// What the shape says of some values, by the offset of each in the type's own JSON.
#[derive(Default)]
pub(crate) struct Places {
    /// The values that are `verbatim`, or that the schema itself lists.
    pub(super) exempt: HashSet<usize>,
    /// Each `"null"` that stands where `null` could.
    pub(super) null_words: HashSet<usize>,
}

impl Places {
    /// Reports the debris in `value`, which is a part of the JSON that the places were noted for.
    pub(crate) fn report(&self, value: Item<'_>, path: &Path<'_>, found: &mut Violations) {
        if self.exempt.contains(&value.offset()) {
            return;
        }
        if let Some(text) = value.str() {
            let is_null_word = self.null_words.contains(&value.offset());
            let debris = Debris::in_text(&text).or(is_null_word.then_some(Debris::NullWord));
            return add(debris, path, found);
        }
        for (index, element) in value.items().enumerate() {
            stack::deeper(|| self.report(element, &path.index(index), found));
        }
        for (key, member) in value.members() {
            add(Debris::in_text(&key), &path.key(&key), found);
            stack::deeper(|| self.report(member, &path.key(&key), found));
        }
    }
}

fn add(debris: Option<Debris>, path: &Path<'_>, found: &mut Violations) {
    if let Some(debris) = debris {
        found.add(|| Violation::of(path, "debris", debris.message()));
    }
}
