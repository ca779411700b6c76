//! Finds a value that the Rust type behind `as` or `opaque` would drop without an error.
//!
//! serde reads a flattened `Option` as `None` if anything in it fails, and throws the error away. A
//! derived type is asked about that, but any other type shows only the errors that it makes. So the
//! value of an optional key is spoiled, and the type reads it again. If that makes it fail in another
//! way, and no more often, the `Option` was `None` already.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::json::brake::{self, Tally};
use crate::json::de::DeError;
use crate::json::{Doc, Item, stack};
use crate::shape::{Kind, Node, Presence, Rest, Shape};

/// JSON that only a type for any JSON reads.
const SPOILED: &str = "[[[[[[[[[]]]]]]]]]";

/// The places of each optional field, by the field's address.
type Fields = BTreeMap<usize, Vec<Range<usize>>>;

/// Whether `read`, which took `json` after making the errors in `first`, dropped a part of it.
pub(super) fn is_any(
    shape: &Shape,
    node: &Node,
    json: &str,
    first: Tally,
    read: fn(&str) -> Result<(), DeError>,
) -> bool {
    if first.count == 0 || first.met_wide_integer {
        return first.met_wide_integer;
    }
    let mut fields = Fields::new();
    if let Some(doc) = Doc::trusted(json) {
        optional_fields(shape, node, doc.root(), &mut fields);
    }
    fields.values().any(|places| {
        let (result, again) = brake::tallied(|| read(&spoiled(json, places)));
        result.is_ok() && again.digest != first.digest && again.count < first.count + places.len()
    })
}

fn optional_fields(shape: &Shape, node: &Node, item: Item<'_>, fields: &mut Fields) {
    let leaves = shape.leaves(node);
    // A variant for any JSON keeps what the others fail to read.
    if !item.is_container() || leaves.iter().any(|leaf| matches!(leaf.kind, Kind::Any)) {
        return;
    }
    let inside = |node, item, fields: &mut Fields| {
        stack::deeper(|| optional_fields(shape, node, item, fields));
    };
    for (index, element) in item.items().enumerate() {
        if let Some(node) = leaves.iter().find_map(|leaf| leaf.element(index)) {
            inside(node, element, fields);
        }
    }
    let objects = leaves.iter().filter_map(|leaf| match &leaf.kind {
        Kind::Object(object) => Some(object),
        _ => None,
    });
    for (key, value) in item.members().filter(|(_, value)| !value.is_null()) {
        let mut props = objects.clone().flat_map(|object| &object.props);
        let Some(prop) = props.find(|prop| prop.name == key) else {
            for object in objects.clone().take(1) {
                if let Rest::Entries(entry) = &object.rest {
                    inside(&entry.1, value, fields);
                }
            }
            continue;
        };
        if prop.presence != Presence::Required {
            let places = fields.entry(std::ptr::from_ref(prop).addr()).or_default();
            // In a recursive type, the field may lie inside a place that is spoiled as a whole.
            if places.last().is_none_or(|last| last.end <= value.offset()) {
                places.push(value.offset()..value.offset() + value.raw().len());
            }
        }
        inside(&prop.node, value, fields);
    }
}

fn spoiled(json: &str, places: &[Range<usize>]) -> String {
    let mut out = String::with_capacity(json.len());
    let mut copied = 0;
    for place in places {
        out.extend([&json[copied..place.start], SPOILED]);
        copied = place.end;
    }
    out + &json[copied..]
}
