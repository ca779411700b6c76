//! Finds the first place where two JSON values differ.

use std::collections::BTreeMap;

use super::places::Place;
use crate::json::path::Path;
use crate::json::{Doc, Item, Json, Kind};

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
    a.with(|a| b.with(|b| difference(a, b, &Place::default(), &Path::Root, nulls)))
}

/// The same for two values that stand at `path`, which is `place` in their type.
pub(super) fn difference(
    a: Item<'_>,
    b: Item<'_>,
    place: &Place<'_>,
    path: &Path<'_>,
    nulls: NullMembers,
) -> Option<String> {
    let is_same = match (a.kind(), b.kind()) {
        // A missing item has this kind too.
        (Kind::Null, Kind::Null) => nulls == NullMembers::SameAsMissing || a.exists() == b.exists(),
        (Kind::Object, Kind::Object) => {
            let place = place.narrowed_to(b);
            return paired_members(a, b).into_iter().find_map(|(key, [a, b])| {
                difference(a, b, &place.member(&key), &path.key(&key), nulls)
            });
        }
        (Kind::Array, Kind::Array) if a.items().count() == b.items().count() => {
            let mut pairs = a.items().zip(b.items()).enumerate();
            return pairs.find_map(|(index, (a, b))| {
                difference(a, b, &place.element(index), &path.index(index), nulls)
            });
        }
        (Kind::String, Kind::String) if place.is_decimal() => is_same_decimal(&a.text(), &b.text()),
        _ => a.fingerprint() == b.fingerprint(),
    };
    (!is_same).then(|| path.to_string())
}

/// A decimal is written as a string, which keeps the zeros at its end.
fn is_same_decimal(a: &str, b: &str) -> bool {
    match (Doc::trusted(a), Doc::trusted(b)) {
        (Some(a), Some(b)) if a.root().kind() == Kind::Number => {
            a.root().fingerprint() == b.root().fingerprint()
        }
        _ => a == b,
    }
}

/// Each key that either side has, with its member on both sides.
pub(super) fn paired_members<'a>(a: Item<'a>, b: Item<'a>) -> BTreeMap<String, [Item<'a>; 2]> {
    let mut pairs = BTreeMap::new();
    for (side, object) in [a, b].into_iter().enumerate() {
        for (key, member) in object.members() {
            pairs.entry(key.into_owned()).or_insert([Item::ABSENT; 2])[side] = member;
        }
    }
    pairs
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
