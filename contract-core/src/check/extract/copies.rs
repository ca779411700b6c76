//! Recognises a copy of the schema, which a model may repeat from its instructions.

use super::root::Root;
use crate::json::{Item, Kind};

const SCHEMA_KEYS: &[&str] = &[
    "type",
    "properties",
    "required",
    "items",
    "anyOf",
    "oneOf",
    "allOf",
    "$ref",
    "$schema",
    "$defs",
    "enum",
    "additionalProperties",
    "definitions",
    "$id",
    "title",
    "description",
    "prefixItems",
    "minItems",
    "maxItems",
    "uniqueItems",
    "propertyNames",
    "patternProperties",
    "unevaluatedProperties",
    "examples",
];

/// Whether JSON text could be a copy of the schema, going by its first key alone.
pub(super) fn may_be_schema(text: &str) -> bool {
    let first_key = text
        .strip_prefix('{')
        .and_then(|rest| rest.split('"').nth(1));
    first_key.is_some_and(|key| SCHEMA_KEYS.contains(&key))
}

/// Whether an object is a copy of the schema, whole or in part.
pub(super) fn is_schema(object: Item<'_>, root: &Root) -> bool {
    let has_only_keywords = object
        .members()
        .all(|(key, _)| SCHEMA_KEYS.contains(&&*key));
    // A model that puts its values under `properties` is answering, though wrongly.
    let describes_properties = object
        .get("properties")
        .members()
        .all(|(_, value)| value.kind() == Kind::Object);
    if !has_only_keywords || !describes_properties {
        return false;
    }
    if names_the_roots_keys(object, root) {
        return true;
    }
    let has_type =
        matches!(&*object.get("type").text(), "object" | "array") && object.members().count() > 1;
    let has_keyword = ["$schema", "$defs", "anyOf", "oneOf", "allOf"]
        .iter()
        .any(|key| object.get(key).exists());
    // A contract may itself ask for `type` and `items`. Then only the root's own key names give a copy away.
    let could_answer =
        root.takes(Kind::Object) && object.members().all(|(key, _)| root.has_key(&key));
    let describes_map = object.get("additionalProperties").exists() && root.takes_any_key();
    (has_type || has_keyword) && (!could_answer || describes_map)
}

/// Whether a schema lists or requires some keys, and all of them are the root's.
fn names_the_roots_keys(schema: Item<'_>, root: &Root) -> bool {
    let listed = schema.get("properties").members().map(|(key, _)| key);
    let mut names = listed
        .chain(schema.get("required").items().map(Item::text))
        .peekable();
    !root.takes_any_key() && names.peek().is_some() && names.all(|name| root.has_key(&name))
}
