//! Finds the first place where two JSON values differ.

use std::collections::BTreeMap;

use crate::json::path::Path;
use crate::json::{Item, Json, Kind};

/// How a member that is `null` compares with one that is missing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NullMembers {
    /// They are the same, as they are to a Rust type.
    SameAsMissing,
    /// They differ, as they do to a JSON Schema.
    Distinct,
}

/// The path of the first difference, or `None` if the values are equal.
pub(super) fn first_difference(a: &Json, b: &Json, nulls: NullMembers) -> Option<String> {
    a.with(|a| b.with(|b| in_values(a, b, &Path::Root, nulls)))
}

fn in_values(a: Item<'_>, b: Item<'_>, path: &Path<'_>, nulls: NullMembers) -> Option<String> {
    if a.exists() == b.exists() && a.fingerprint() == b.fingerprint() {
        return None;
    }
    // A missing item reads as `null` too.
    if nulls == NullMembers::SameAsMissing && a.is_null() && b.is_null() {
        return None;
    }
    match (a.kind(), b.kind()) {
        (Kind::Object, Kind::Object) => in_objects(a, b, path, nulls),
        (Kind::Array, Kind::Array) => in_arrays(a, b, path, nulls),
        _ => Some(path.to_string()),
    }
}

fn in_objects(a: Item<'_>, b: Item<'_>, path: &Path<'_>, nulls: NullMembers) -> Option<String> {
    let a: BTreeMap<_, _> = a.members().collect();
    let b: BTreeMap<_, _> = b.members().collect();
    a.keys().chain(b.keys()).find_map(|key| {
        let in_a = a.get(key).copied().unwrap_or(Item::ABSENT);
        let in_b = b.get(key).copied().unwrap_or(Item::ABSENT);
        in_values(in_a, in_b, &path.key(key), nulls)
    })
}

fn in_arrays(a: Item<'_>, b: Item<'_>, path: &Path<'_>, nulls: NullMembers) -> Option<String> {
    if a.items().count() != b.items().count() {
        return Some(path.to_string());
    }
    let mut pairs = a.items().zip(b.items()).enumerate();
    pairs.find_map(|(index, (a, b))| in_values(a, b, &path.index(index), nulls))
}

#[cfg(test)]
mod tests {
    use super::NullMembers::{Distinct, SameAsMissing};
    use super::{Json, first_difference};
    use crate::json::Doc;

    #[test]
    fn the_first_difference_is_named() {
        let rows = [
            (r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#, Distinct, None),
            (r#"{"a":[1,2]}"#, r#"{"a":[1,3]}"#, Distinct, Some("$.a[1]")),
            ("[1]", "[1,2]", Distinct, Some("$")),
            (r#"{"a":null}"#, "{}", Distinct, Some("$.a")),
            (r#"{"a":null}"#, "{}", SameAsMissing, None),
            ("{}", r#"{"a":0}"#, SameAsMissing, Some("$.a")),
        ];
        let json = |text| Json::of(Doc::trusted(text).unwrap().root());
        for (a, b, nulls, expected) in rows {
            let found = first_difference(&json(a), &json(b), nulls);
            assert_eq!(found.as_deref(), expected, "{a} and {b}");
        }
    }
}
