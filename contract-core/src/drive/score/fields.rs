//! Compares one value with its label, as a whole and field by field.

use std::collections::BTreeMap;

use crate::json::path::Path;
use crate::json::{Item, Kind};

/// Whether a value is right, and whether each of its fields is.
pub(super) struct Comparison {
    pub(super) is_right: bool,
    pub(super) fields: BTreeMap<String, bool>,
}

impl Comparison {
    pub(super) fn of(value: Item<'_>, label: Item<'_>) -> Self {
        let mut fields = BTreeMap::new();
        let is_right = compare_fields(value, label, &Path::Root, &mut fields);
        Self { is_right, fields }
    }
}

/// Says whether the two are the same, and notes that of each field below `path`.
fn compare_fields(
    value: Item<'_>,
    label: Item<'_>,
    path: &Path<'_>,
    fields: &mut BTreeMap<String, bool>,
) -> bool {
    if value.kind() != Kind::Object && label.kind() != Kind::Object {
        return is_same(value, label);
    }
    let mut all_are_right = value.kind() == label.kind();
    for (key, [in_value, in_label]) in paired_members(value, label) {
        let path = path.key(&key);
        let is_right = compare_fields(in_value, in_label, &path, fields);
        // A path shows only the start of a long key, so two fields may share one.
        *fields.entry(path.written()).or_insert(true) &= is_right;
        all_are_right &= is_right;
    }
    all_are_right
}

fn is_same(a: Item<'_>, b: Item<'_>) -> bool {
    match (a.kind(), b.kind()) {
        // An absent item has this kind too.
        (Kind::Null, Kind::Null) => true,
        (Kind::Object, Kind::Object) => {
            let mut pairs = paired_members(a, b).into_values();
            pairs.all(|[a, b]| is_same(a, b))
        }
        (Kind::Array, Kind::Array) => {
            a.items().count() == b.items().count()
                && a.items().zip(b.items()).all(|(a, b)| is_same(a, b))
        }
        _ => a.fingerprint() == b.fingerprint(),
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
