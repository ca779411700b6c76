//! What the JSON grammar allows and an answer may not hold.

use std::borrow::Cow;
use std::collections::HashSet;

use super::{Doc, Item, Kind, number, text};

pub(crate) struct Flaw {
    pub(crate) at: usize,
    pub(crate) code: &'static str,
    pub(crate) message: &'static str,
}

/// Which integers an answer may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Integers {
    /// Any, because a later layer holds each integer to the range of its own type.
    AnyWidth,
    /// Only those that an `i64` or a `u64` holds, because a `serde_json::Value` rounds the others.
    Within64Bits,
}

impl Doc<'_> {
    /// The first repeated key, lone surrogate or number out of range.
    pub(crate) fn flaw(&self, integers: Integers) -> Option<Flaw> {
        let mut keys = Vec::new();
        self.tokens.iter().enumerate().find_map(|(index, token)| {
            let item = self.root().token_at(index);
            let (at, raw) = (item.offset(), item.raw());
            let (at, code, message) = match token.kind {
                Kind::Object => (
                    repeated_key(item, &mut keys)?,
                    "duplicate_key",
                    "this key is repeated",
                ),
                Kind::String if token.escaped && raw.contains("\\u") && !text::unescape(raw).1 => (
                    at,
                    "lone_surrogate",
                    "a `\\u` escape is half of a surrogate pair",
                ),
                Kind::Number if is_infinite(raw) => {
                    (at, "number_range", "the number is beyond a 64-bit float")
                }
                Kind::Number
                    if integers == Integers::Within64Bits && number::is_past_64_bits(raw) =>
                {
                    (at, "number_range", "the integer is beyond 64 bits")
                }
                _ => return None,
            };
            Some(Flaw { at, code, message })
        })
    }
}

fn is_infinite(raw: &str) -> bool {
    let large = raw.len() > 300 || raw.bytes().any(|byte| matches!(byte, b'e' | b'E'));
    large && !raw.parse().is_ok_and(f64::is_finite)
}

/// The offset of the first key that `object` has twice. `keys` is scratch space.
fn repeated_key<'a>(object: Item<'a>, keys: &mut Vec<Cow<'a, str>>) -> Option<usize> {
    const FEW: usize = 16;
    keys.clear();
    let mut many = None;
    for key in object.children(Kind::Object).step_by(2) {
        let name = key.text();
        if keys.contains(&name) {
            return Some(key.offset());
        } else if keys.len() < FEW {
            keys.push(name);
        } else if !many.get_or_insert_with(HashSet::new).insert(name) {
            return Some(key.offset());
        }
    }
    None
}
