//! Warns of places where a schema may let through more than its author meant. Many sound schemas
//! have these too, so they are not refused as [`slips`](super::slips) are.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::Judge;
use super::load::graph::{Graph, Id};
use super::load::subschema::Subschema;
use super::vocabulary::{allows, is_extension, is_keyword, type_of_keyword};
use crate::json::visible::quoted;
use crate::verdict::{SchemaError, list};

pub(crate) fn warnings(judge: &Judge) -> Vec<SchemaError> {
    let graph = &judge.graph;
    let additions = additions(graph);
    let mut found = Vec::new();
    for (id, sub) in graph.subs.iter().enumerate() {
        found.extend(unknown_keywords(sub));
        if !additions.contains(&id) {
            found.extend(keywords_for_another_type(sub));
            found.extend(nothing_required(graph, id));
        }
    }
    found.extend(empty_schema(&judge.document));
    found
}

/// Finds the parts and tests that add to a typed schema. These need no `required` of their own.
fn additions(graph: &Graph) -> BTreeSet<Id> {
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

fn unknown_keywords(sub: &Subschema) -> impl Iterator<Item = SchemaError> {
    sub.plain.keys().filter_map(|name| {
        let fix = if strsim::osa_distance(name, "x-quote") == 1 {
            "did you mean `x-quote`?"
        } else if is_keyword(name) || is_extension(name) {
            return None;
        } else if name == "nullable" {
            "add `\"null\"` to a list in `type`"
        } else {
            "remove it, or move it under `properties` if it is a field"
        };
        let problem = format!("{} is no keyword, so it checks nothing", quoted(name));
        Some(SchemaError::new(sub.path_of(name), problem, fix))
    })
}

fn keywords_for_another_type(sub: &Subschema) -> impl Iterator<Item = SchemaError> {
    let types = sub.types();
    // Generators give numbers a `format` too, such as `int32`, and mean it as a note.
    let plain = sub.plain.keys().filter(|name| *name != "format");
    let names = (plain.map(String::as_str))
        .chain(sub.properties.is_some().then_some("properties"))
        .chain(sub.items.is_some().then_some("items"));
    names.filter_map(move |name| {
        let only = type_of_keyword(name).filter(|only| !allows(&types, only))?;
        let problem =
            format!("`{name}` applies to the type `{only}` only, so it checks nothing here");
        let fix = "remove it, or move it to a value of that type";
        Some(SchemaError::new(sub.path_of(name), problem, fix))
    })
}

/// Warns of an object that lists properties and requires none of them.
fn nothing_required(graph: &Graph, id: Id) -> Option<SchemaError> {
    let sub = &graph.subs[id];
    let properties = sub.properties.as_ref()?;
    let requires = |part: &Subschema| {
        part.plain.contains_key("required") || part.plain.contains_key("minProperties")
    };
    if properties.is_empty() || graph.with_parts(id).into_iter().any(requires) {
        return None;
    }
    let names = list(properties.iter().map(|(name, _)| name.clone()));
    let problem = "with no `required`, each field may be left out";
    let fix = format!("add `required: [{names}]`, or `required: []` if that is meant");
    Some(SchemaError::new(sub.path(), problem, fix))
}

fn empty_schema(document: &Value) -> Option<SchemaError> {
    let is_empty = *document == true || document.as_object().is_some_and(Map::is_empty);
    let fix = "add `type`, `properties` and `required`";
    is_empty.then(|| SchemaError::new("#", "an empty schema passes any JSON", fix))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::json_schema::Defaults;

    #[test]
    fn each_doubt_gets_one_warning_at_its_place() {
        #[rustfmt::skip]
        let table = [
            (json!({ "type": "integer", "unit": "kg" }), "#/unit", "no keyword"),
            (json!({ "type": "string", "x-qoute": true }), "#/x-qoute", "no keyword"),
            (json!({ "type": "array", "required": ["a"] }), "#/required", "`object` only"),
            (json!({ "properties": { "a": true } }), "#", "no `required`"),
            (json!({}), "#", "empty schema"),
        ];
        for (schema, path, words) in table {
            let warnings = warnings(&Judge::new(schema.clone(), Defaults::ALL).unwrap());
            assert_eq!(warnings.len(), 1, "{schema}");
            assert_eq!(warnings[0].path(), path, "{schema}");
            assert!(warnings[0].message().contains(words), "{schema}");
        }
    }
}
