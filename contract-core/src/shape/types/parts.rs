//! What a type does with a part of a reply that is still streaming: it grows its partial twin, or
//! runs the invariants that concern that part alone.

use super::{Readable, Shaped};
use crate::json::de::read;
use crate::json::path::Path;
use crate::shape::walk::Walk;

/// One step from a value to a value inside it. A key is the field's own name, and never an alias.
#[derive(Clone, Copy)]
pub enum Segment {
    /// To a field.
    Key(&'static str),
    /// To an item of a list.
    Index(usize),
}

/// What has just come of one value.
#[derive(Clone, Copy)]
pub enum Growth<'a> {
    /// Its first bracket or quotation mark.
    Opened,
    /// More of a string.
    Text(&'a str),
    /// All of it, and it is `null`.
    Null,
    /// The last of it. The function gives its own JSON, if it has the right shape.
    Closed(&'a dyn Fn() -> Option<String>),
}

/// Fills `slot` once its value is whole.
pub fn grow_whole<T>(slot: &mut Option<T>, growth: Growth<'_>, read: impl Fn(&str) -> Option<T>) {
    match growth {
        Growth::Null => *slot = read("null"),
        Growth::Closed(own_json) => *slot = own_json().and_then(|json| read(&json)),
        Growth::Opened | Growth::Text(_) => {}
    }
}

/// Reads a part from its own JSON.
pub fn read_part<T: Readable>(json: &str) -> Option<T> {
    read(json).ok()
}

/// Runs the invariants of `T` on a whole value.
pub fn walk_whole<T: Shaped>(json: &str, path: &Path<'_>, walk: &mut Walk<'_>) {
    if let Some(value) = read_part::<T>(json) {
        value.__walk(path, walk);
    }
}

/// Gives the twin of a list or a struct, which appears when its bracket opens.
pub fn opened<'s, P>(
    slot: &'s mut Option<P>,
    segments: &[Segment],
    growth: Growth<'_>,
    empty: impl FnOnce() -> P,
) -> Option<&'s mut P> {
    if !segments.is_empty() || matches!(growth, Growth::Opened) {
        return Some(slot.get_or_insert_with(empty));
    }
    slot.as_mut()
}

pub(super) fn grow_string(slot: &mut Option<String>, growth: Growth<'_>) {
    match growth {
        Growth::Opened => *slot = Some(String::new()),
        Growth::Text(text) => slot.get_or_insert_default().push_str(text),
        Growth::Null | Growth::Closed(_) => {}
    }
}

pub(super) fn grow_list<T: Shaped>(
    slot: &mut Option<Vec<T::__Partial>>,
    segments: &[Segment],
    growth: Growth<'_>,
) {
    let list = opened(slot, segments, growth, Vec::new);
    let (Some(list), [Segment::Index(index), rest @ ..]) = (list, segments) else {
        return;
    };
    // After an item that could not be read, the list stays as it is, so that none is out of place.
    let mut item = match list.len().checked_sub(*index) {
        Some(0) => None,
        Some(1) => list.pop(),
        _ => return,
    };
    T::__grow(&mut item, rest, growth);
    list.extend(item);
}

/// Writes the items of [`Shaped`] for a type that appears only when it is whole.
macro_rules! appears_whole {
    () => {
        type __Partial = Self;

        #[inline]
        fn __grow(
            slot: &mut Option<Self>,
            segments: &[$crate::shape::types::parts::Segment],
            growth: $crate::shape::types::parts::Growth<'_>,
        ) {
            use $crate::shape::types::parts::{grow_whole, read_part};
            if segments.is_empty() {
                grow_whole(slot, growth, read_part);
            }
        }
    };
}
pub(crate) use appears_whole;

/// Writes them for a list of `$item`.
macro_rules! grows_as_list {
    ($item:ident) => {
        type __Partial = Vec<$item::__Partial>;

        fn __grow(slot: &mut Option<Self::__Partial>, segments: &[Segment], growth: Growth<'_>) {
            $crate::shape::types::parts::grow_list::<$item>(slot, segments, growth);
        }

        fn __walk_part(segments: &[Segment], json: &str, path: &Path<'_>, walk: &mut Walk<'_>) {
            match segments {
                [] => $crate::shape::types::parts::walk_whole::<Self>(json, path, walk),
                [_, rest @ ..] => $item::__walk_part(rest, json, path, walk),
            }
        }
    };
}
pub(super) use grows_as_list;
