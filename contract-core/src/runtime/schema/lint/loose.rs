//! Finds schemas that leave out a `type` or a `required`, and so pass more than they seem to.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::vocabulary::{is_checking_keyword, type_of_keyword};
use crate::model::SchemaError;
use crate::runtime::schema::load::graph::{Graph, Id};
use crate::runtime::schema::load::subschema::Subschema;

/// Finds the parts and tests that get their type from the schema that they stand in. These need no
/// `type` or `required` of their own.
pub(super) fn typed_from_outside(graph: &Graph) -> BTreeSet<Id> {
    let mut starts = Vec::new();
    for (id, sub) in graph.subs.iter().enumerate() {
        if graph.always_with(id).any(|part| !part.types().is_empty()) {
            starts.extend(sub.parts());
        }
        let tests = [sub.condition, sub.then, sub.otherwise, sub.not, sub.names];
        starts.extend(tests.into_iter().flatten());
    }
    graph.reach(starts, Subschema::parts)
}

/// Warns of keywords that apply to one type only, where the subschema has no type or another one.
pub(super) fn keywords_for_another_type(
    sub: &Subschema,
    with_parts: &[&Subschema],
    found: &mut Vec<SchemaError>,
) {
    let is_typed = has_any_of(with_parts, &["type", "enum", "const"]);
    let types = sub.types();
    let mut names: Vec<&str> = sub.plain.keys().map(String::as_str).collect();
    if sub.properties.is_some() {
        names.push("properties");
    }
    if sub.items.is_some() {
        names.push("items");
    }
    for name in names {
        let Some(kind) = type_of_keyword(name) else {
            continue;
        };
        if !is_typed {
            let other_kind = if kind == "string" { "number" } else { "string" };
            let problem = format!("`{name}` without `type` passes any {other_kind}");
            found.push(SchemaError::new(
                sub.path(),
                problem,
                format!("add `type: {kind}`"),
            ));
            return;
        }
        let applies = types.contains(&kind) || (kind == "number" && types.contains(&"integer"));
        // Generators give numbers a `format` too, such as `int32`, and mean it as a note.
        if name != "format" && !types.is_empty() && !applies {
            let problem =
                format!("`{name}` applies to the type `{kind}` only, so it checks nothing here");
            found.push(SchemaError::new(
                sub.path_of(name),
                problem,
                "use this type's keyword for it",
            ));
        }
    }
}

/// Whether any of the subschemas has any of the keywords.
fn has_any_of(subs: &[&Subschema], keywords: &[&str]) -> bool {
    subs.iter()
        .any(|sub| keywords.iter().any(|name| sub.plain.contains_key(*name)))
}

/// Warns of an object that lists properties and requires none of them.
pub(super) fn nothing_required(sub: &Subschema, with_parts: &[&Subschema]) -> Option<SchemaError> {
    let properties = sub.properties.as_ref()?;
    if properties.is_empty() || has_any_of(with_parts, &["required", "minProperties"]) {
        return None;
    }
    let names = crate::model::verdict::list(properties.iter().map(|(name, _)| name.clone()));
    let fix = format!("add `required: [{names}]`, or `required: []` if that is meant");
    Some(SchemaError::new(
        sub.path(),
        "with no `required`, `{}` passes",
        fix,
    ))
}

/// Warns of a root with no keyword that checks, such as an example reply or an OpenAPI document.
pub(super) fn passes_anything(document: &Value) -> Option<SchemaError> {
    let fix = "add `type`, `properties` and `required`";
    if *document == true || document.as_object().is_some_and(Map::is_empty) {
        return Some(SchemaError::new(
            "#",
            "an empty schema passes any JSON",
            fix,
        ));
    }
    let root = document.as_object()?;
    if root.keys().any(|name| is_checking_keyword(name)) {
        return None;
    }
    let fix = if root.contains_key("openapi") || root.contains_key("swagger") {
        "give one schema from this OpenAPI document, or add a `$ref` to one at its root"
    } else {
        fix
    };
    Some(SchemaError::new(
        "#",
        "this schema checks nothing, and passes any JSON",
        fix,
    ))
}
