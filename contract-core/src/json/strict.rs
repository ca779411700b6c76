//! What the JSON grammar allows and an answer may not hold.

use std::collections::HashSet;

use super::repeats::Digests;
use super::{Doc, Item, Kind, number, unescape};

/// Something that two JSON parsers may read as different values.
pub(crate) struct Flaw {
    /// The offset of the key or the value.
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
        let root = self.root();
        for (place, token) in self.tokens.list.iter().enumerate() {
            let flaw = match token.kind {
                Kind::Object => repeated_key(root.token_at(place)),
                Kind::String if token.has_escapes => lone_surrogate(root.token_at(place)),
                Kind::Number => out_of_range(root.token_at(place), integers),
                _ => continue,
            };
            if flaw.is_some() {
                return flaw;
            }
        }
        None
    }
}

fn lone_surrogate(string: Item<'_>) -> Option<Flaw> {
    let raw = string.raw();
    if !raw.contains("\\u") || !unescape(raw).has_lone_surrogate {
        return None;
    }
    Some(Flaw {
        at: string.offset(),
        code: "lone_surrogate",
        message: "a `\\u` escape is half of a surrogate pair",
    })
}

fn out_of_range(item: Item<'_>, integers: Integers) -> Option<Flaw> {
    let raw = item.raw();
    let message = if is_infinite(raw) {
        "the number is beyond a 64-bit float"
    } else if integers == Integers::Within64Bits && number::is_past_64_bits(raw) {
        "the integer is beyond 64 bits"
    } else {
        return None;
    };
    Some(Flaw {
        at: item.offset(),
        code: "number_range",
        message,
    })
}

fn is_infinite(raw: &str) -> bool {
    // The largest `f64` has 309 digits, so a shorter number with no exponent need not be parsed.
    let may_be = raw.len() > 300 || raw.bytes().any(|byte| matches!(byte, b'e' | b'E'));
    may_be && !raw.parse().is_ok_and(f64::is_finite)
}

/// The first key that `object` has twice, once its escapes are decoded.
fn repeated_key(object: Item<'_>) -> Option<Flaw> {
    let keys = || object.children(Kind::Object).step_by(2);
    // Most objects are small, and no two of their keys share a length and a last letter.
    let mut signs = 0_u64;
    let has_own_sign = |key: Item<'_>| {
        let name = key.text();
        let sign = 1 << ((name.len() * 7 + usize::from(name.bytes().last().unwrap_or(0))) % 64);
        let is_new = signs & sign == 0;
        signs |= sign;
        is_new
    };
    if keys().all(has_own_sign) {
        return None;
    }
    let mut digests = Digests::default();
    keys().for_each(|key| digests.note_text(&key.text()));
    if digests.all_differ() {
        return None;
    }
    let mut seen = HashSet::new();
    Some(Flaw {
        at: keys().find(|key| !seen.insert(key.text()))?.offset(),
        code: "duplicate_key",
        message: "this key is repeated",
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(text: &str, integers: Integers) -> Option<&'static str> {
        Some(Doc::trusted(text).unwrap().flaw(integers)?.code)
    }

    #[test]
    fn each_flaw_has_its_code() {
        let table = [
            (r#"{"":1,"a":{"a":1}}"#, None),
            (r#"[{"a":1,"\u0061":2}]"#, Some("duplicate_key")),
            (r#""\ud83d\ude00""#, None),
            (r#"{"\ud83d":1}"#, Some("lone_surrogate")),
            ("1e308", None),
            ("1e309", Some("number_range")),
            ("18446744073709551615", None),
            ("18446744073709551616", Some("number_range")),
        ];
        for (text, expected) in table {
            assert_eq!(code(text, Integers::Within64Bits), expected, "{text}");
        }
        assert_eq!(code("18446744073709551616", Integers::AnyWidth), None);
    }

    #[test]
    fn a_repeat_is_found_wherever_the_first_key_stands() {
        let members: String = (0..30).map(|n| format!(r#""k{n}":0,"#)).collect();
        for n in 0..=30 {
            let found = code(&format!(r#"{{{members}"k{n}":0}}"#), Integers::AnyWidth);
            assert_eq!(found.is_some(), n < 30, "k{n}");
        }
    }
}
