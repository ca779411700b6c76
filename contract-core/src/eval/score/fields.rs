//! Compares one value with its label, as a whole and field by field.

use std::collections::BTreeMap;

use crate::eval::differ::{NullMembers, difference, paired_members};
use crate::eval::places::Place;
use crate::json::path::Path;
use crate::json::{Item, Kind};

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
        return difference(value, label, place, path, NullMembers::SameAsMissing).is_none();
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
