//! The types that a subschema's keywords imply. JSON Schema lets `"2"` pass `minimum: 7`, which no
//! author means.

use serde_json::Value;

use super::subschema::Subschema;
use crate::json_schema::vocabulary::type_implied_by;

/// Lists each type that a keyword of the subschema is for.
pub(super) fn types_of(sub: &Subschema) -> Vec<&'static str> {
    let implied = |(name, value): (&String, &Value)| type_implied_by(name, value);
    let mut types: Vec<_> = sub.plain.iter().filter_map(implied).collect();
    if sub.properties.is_some() || sub.rules_other_keys() || sub.names.is_some() {
        types.push("object");
    }
    if sub.items.is_some() || !sub.prefix.is_empty() || sub.contains.is_some() {
        types.push("array");
    }
    types.sort_unstable();
    types.dedup();
    types
}
