//! The one pass: it reads the text, holds each value to the [`Plan`] and drives the type's own
//! `Deserialize`, all at once.
//!
//! The pass never rejects. It accepts a reply that is *sure*, which means that the full reading
//! would accept it too and give the same value. On anything else it gives up, and the full reading
//! decides. Giving up is therefore always safe, and costs only time.
//!
//! serde alone would take an unknown key, an array for a struct, `{"High": null}` for a unit
//! variant and a repeated map key. The plan is what stops each of those.
//!
//! - [`plan`] says what is sure at each place in a reply, and [`planner`] works that out once.
//! - [`cursor`] moves through the text, and notes when the pass has given up.
//! - [`value`] is the `Deserializer`. It leaves containers to [`list`] and [`object`].

mod cursor;
mod list;
mod object;
mod plan;
mod planner;
mod value;

use serde::de::DeserializeOwned;

pub(crate) use plan::Plan;

use crate::json::{Doc, stack};
use cursor::Cursor;
use plan::{Expected, SHALLOW, Wrapper};
use value::ValueReader;

/// The pass gives up on a reply that nests this deep. A checker with a lower limit must skip it.
pub(crate) const DEPTH: usize = 128;

/// Gives `then` the value and its own JSON, if `text` is sure to pass `parse` and `schema`.
#[inline]
pub(crate) fn read<T: DeserializeOwned, R>(
    plan: &Plan,
    text: &str,
    then: impl FnOnce(T, &str) -> R,
) -> Option<R> {
    let text = match plan.wrapper {
        Wrapper::Own => text,
        Wrapper::Spelling | Wrapper::Either => unwrapped(plan.wrapper, text)?,
    };
    match &plan.shallow {
        None => read_by(&plan.places, text, then),
        Some(shallow) => read_recursive(plan, shallow, text, then),
    }
}

#[inline]
fn read_by<T: DeserializeOwned, R>(
    places: &[Expected],
    text: &str,
    then: impl FnOnce(T, &str) -> R,
) -> Option<R> {
    let mut cursor = Cursor::new(text, places);
    let root = ValueReader {
        cursor: &mut cursor,
        expected: places.first()?,
    };
    match T::deserialize(root) {
        Ok(value) if cursor.has_read_all() => Some(then(value, text)),
        _ => None,
    }
}

/// Reads a type that can nest to any depth, and so can overflow the stack.
///
/// Most replies are shallow, so the first try is by a plan that gives up below [`SHALLOW`] levels.
/// Only a deeper reply pays for measuring its depth and making room on the stack.
#[inline(never)]
fn read_recursive<T: DeserializeOwned, R>(
    plan: &Plan,
    shallow: &[Expected],
    text: &str,
    then: impl FnOnce(T, &str) -> R,
) -> Option<R> {
    let tries_shallow = stack::has_room(plan.load.stack(SHALLOW));
    if tries_shallow && let Some(value) = read_by(shallow, text, |value, _| value) {
        return Some(then(value, text));
    }
    let depth = Doc::parse(text.trim_ascii(), DEPTH).ok()?.depth();
    if tries_shallow && depth <= SHALLOW {
        // Depth was not why the first try gave up, so a second would give up too.
        return None;
    }
    if !plan.load.allows(depth) {
        return None;
    }
    stack::with_room(plan.load.stack(depth), || read_by(&plan.places, text, then))
}

/// Takes `{"value": ..}` off the root. Gives `None` where the wrapper could be the type's own JSON.
fn unwrapped(wrapper: Wrapper, text: &str) -> Option<&str> {
    const SPACE: [char; 4] = [' ', '\n', '\r', '\t'];
    const KEY: &str = "\"value\"";
    let Some(inside) = text.strip_prefix('{') else {
        return Some(text);
    };
    let members = inside.trim_start_matches(SPACE);
    let Some(after_key) = members.strip_prefix(KEY) else {
        // A backslash this early could be part of `value` written with escapes.
        if members.bytes().take(KEY.len()).any(|byte| byte == b'\\') {
            return None;
        }
        return Some(text);
    };
    if wrapper == Wrapper::Either {
        return None;
    }
    // If there is a second member, what is left is not one JSON value, and the pass gives up.
    let value = after_key.trim_start_matches(SPACE).strip_prefix(':')?;
    value.strip_suffix('}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_wrapper_with_one_meaning_is_taken_off() {
        let table = [
            (Wrapper::Spelling, r#"{ "value" :[1]}"#, Some("[1]")),
            (Wrapper::Spelling, "[1]", Some("[1]")),
            (Wrapper::Spelling, r#"{"other":1}"#, Some(r#"{"other":1}"#)),
            (Wrapper::Spelling, r#"{"valu\u0065":1}"#, None),
            (Wrapper::Spelling, r#"{"value" 1}"#, None),
            (Wrapper::Spelling, r#"{"value":1"#, None),
            (Wrapper::Either, r#"{"value":1}"#, None),
        ];
        for (wrapper, text, expected) in table {
            assert_eq!(unwrapped(wrapper, text), expected, "{text}");
        }
    }
}
