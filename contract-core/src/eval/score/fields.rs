//! Compares one value with its label, as a whole and field by field.

use std::collections::BTreeMap;

use super::places::Place;
use crate::json::path::Path;
use crate::json::{Doc, Item, Kind};

/// Whether a value is right, and whether each of its fields is.
pub(super) struct Comparison {
    pub(super) is_right: bool,
    pub(super) fields: BTreeMap<String, bool>,
}

impl Comparison {
    pub(super) fn of(value: Item<'_>, label: Item<'_>, place: &Place<'_>) -> Self {
        let mut fields = BTreeMap::new();
        let is_right = compare_fields(value, label, place, &Path::Root, &mut fields);
        Self { is_right, fields }
    }
}

/// Says whether the two are the same, and notes that of each field below `path`.
fn compare_fields(
    value: Item<'_>,
    label: Item<'_>,
    place: &Place<'_>,
    path: &Path<'_>,
    fields: &mut BTreeMap<String, bool>,
) -> bool {
    if value.kind() != Kind::Object && label.kind() != Kind::Object {
        return is_same(value, label, place);
    }
    let place = place.narrowed_to(label);
    let mut all_are_right = value.kind() == label.kind();
    for (key, [in_value, in_label]) in paired_members(value, label) {
        let path = path.key(&key);
        let is_right = compare_fields(in_value, in_label, &place.member(&key), &path, fields);
        // A path shows only the start of a long key, so two fields may share one.
        *fields.entry(path.written()).or_insert(true) &= is_right;
        all_are_right &= is_right;
    }
    all_are_right
}

fn is_same(a: Item<'_>, b: Item<'_>, place: &Place<'_>) -> bool {
    match (a.kind(), b.kind()) {
        // An absent item has this kind too.
        (Kind::Null, Kind::Null) => true,
        (Kind::Object, Kind::Object) => {
            let place = place.narrowed_to(b);
            let mut pairs = paired_members(a, b).into_iter();
            pairs.all(|(key, [a, b])| is_same(a, b, &place.member(&key)))
        }
        (Kind::Array, Kind::Array) => {
            let mut pairs = a.items().zip(b.items()).enumerate();
            a.items().count() == b.items().count()
                && pairs.all(|(index, (a, b))| is_same(a, b, &place.element(index)))
        }
        (Kind::String, Kind::String) if place.is_decimal() => is_same_decimal(&a.text(), &b.text()),
        _ => a.fingerprint() == b.fingerprint(),
    }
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
fn paired_members<'a>(a: Item<'a>, b: Item<'a>) -> BTreeMap<String, [Item<'a>; 2]> {
    let mut pairs = BTreeMap::new();
    for (side, object) in [a, b].into_iter().enumerate() {
        for (key, member) in object.members() {
            pairs.entry(key.into_owned()).or_insert([Item::ABSENT; 2])[side] = member;
        }
    }
    pairs
}
