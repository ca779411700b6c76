//! Writes a run-time schema out with this crate's defaults spelt out, for other validators to read.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Judge;
use super::load::drafts;
use super::load::graph::{Graph, Id};
use super::load::subschema::Subschema;
use crate::shape::source::RootForm;

/// Gives the document as it was given, with its objects closed. The schema's hash is taken of this.
pub(crate) fn closed(judge: &Judge) -> Value {
    match &judge.as_given {
        Some((document, graph)) => with_closed_objects(document.clone(), graph),
        None => closed_as_checked(judge),
    }
}

/// Gives the document that values are checked by, with its objects closed.
fn closed_as_checked(judge: &Judge) -> Value {
    if !judge.defaults.closed {
        return judge.document.clone();
    }
    with_closed_objects(judge.document.clone(), &judge.graph)
}

/// A definition that is used both alone and as a part of a composition stays open here, though the
/// check closes it.
fn with_closed_objects(mut document: Value, graph: &Graph) -> Value {
    let left_open = left_open(graph);
    for (id, sub) in graph.subs.iter().enumerate() {
        if !left_open.contains(&id)
            && let Some(keyword) = closing_keyword(graph, id)
            && let Some(Value::Object(keywords)) = document.pointer_mut(&sub.pointer)
        {
            keywords.insert(keyword.to_owned(), false.into());
        }
    }
    document
}

/// Whether the keys of a subschema's object may come from more than one place.
fn is_composition(sub: &Subschema) -> bool {
    let sources = [
        sub.properties.is_some(),
        sub.reference.is_some(),
        !sub.any_of.is_empty(),
        !sub.one_of.is_empty(),
    ];
    sources.into_iter().filter(|&present| present).count() > 1
        || !sub.all_of.is_empty()
        || !sub.dependent.is_empty()
        || sub.condition.is_some()
}

/// Finds the subschemas that must not be closed. Closing a test, such as an `if`, would change its
/// answer. Closing one part of a composition would refuse the keys of the other parts.
fn left_open(graph: &Graph) -> BTreeSet<Id> {
    let tests = graph
        .subs
        .iter()
        .flat_map(|sub| [sub.condition, sub.not, sub.contains]);
    let mut open = graph.reach(tests.flatten(), |sub| sub.parts().chain(sub.children()));
    let compositions = graph.subs.iter().filter(|sub| is_composition(sub));
    open.extend(graph.reach(compositions.flat_map(Subschema::parts), Subschema::parts));
    open
}

/// Chooses the keyword that closes a subschema. There is none if it lists no properties, or if it
/// already says what to do with other keys.
fn closing_keyword(graph: &Graph, id: Id) -> Option<&'static str> {
    let sub = &graph.subs[id];
    let (keyword, subs) = if is_composition(sub) {
        ("unevaluatedProperties", graph.with_parts(id))
    } else {
        ("additionalProperties", vec![sub])
    };
    let lists_keys = subs.iter().any(|sub| sub.properties.is_some());
    let rules_other_keys = subs.iter().any(|sub| sub.rules_other_keys());
    if lists_keys && !rules_other_keys {
        Some(keyword)
    } else {
        None
    }
}

/// Gives the closed document, with the kind of root that a provider takes.
pub(crate) fn with_root(judge: &Judge, root: RootForm) -> Value {
    match root {
        RootForm::AsGiven => closed_as_checked(judge),
        RootForm::Object => as_object(judge),
        RootForm::Wrapped => wrapped(judge),
    }
}

/// Gives the closed document with no property whose schema is a boolean, which clients of MCP refuse.
fn closed_for_tool(judge: &Judge) -> Value {
    let mut document = closed_as_checked(judge);
    for (_, id) in judge
        .graph
        .subs
        .iter()
        .flat_map(|sub| sub.properties.iter().flatten())
    {
        match document.pointer_mut(&judge.graph.subs[*id].pointer) {
            Some(schema @ Value::Bool(true)) => *schema = serde_json::json!({}),
            Some(schema @ Value::Bool(false)) => *schema = serde_json::json!({ "not": {} }),
            _ => {}
        }
    }
    document
}

/// Gives the closed document with `"type": "object"` at its root.
fn as_object(judge: &Judge) -> Value {
    let mut document = closed_for_tool(judge);
    if let Some(root) = document.as_object_mut() {
        root.insert("type".to_owned(), "object".into());
    }
    document
}

/// Gives the closed document as the member `value` of an object, for a provider that takes no
/// other root than an object.
fn wrapped(judge: &Judge) -> Value {
    let wrapper = json!({
        "type": "object",
        "properties": { "value": null },
        "required": ["value"],
        "additionalProperties": false,
    });
    put_into(wrapper, "/properties/value", judge, closed_for_tool(judge))
}

/// Gives the schema of a list whose items have the document's schema.
pub(crate) fn list(judge: &Judge) -> Value {
    let list = json!({ "type": "array", "items": null });
    put_into(list, "/items", judge, judge.document.clone())
}

/// Gives the document of a list with only what it says of each item. Gives `None` for any other.
pub(crate) fn without_list_rules(judge: &Judge) -> Option<Value> {
    const KEPT: &str = "$schema $id id $defs definitions title description type items x-quote";
    let mut root = judge.document.as_object()?.clone();
    let has_one_kind_of_item = !root.get("items")?.is_array() && !root.contains_key("prefixItems");
    root.retain(|keyword, _| KEPT.split(' ').any(|kept| kept == keyword));
    root.insert("type".to_owned(), "array".into());
    has_one_kind_of_item.then_some(root.into())
}

fn put_into(mut wrapper: Value, place: &str, judge: &Judge, mut document: Value) -> Value {
    point_references_at(place, judge, &mut document);
    let root = document.as_object_mut();
    if let Some(draft) = root.and_then(|root| root.shift_remove("$schema")) {
        wrapper["$schema"] = draft;
    }
    if let Some(slot) = wrapper.pointer_mut(place) {
        *slot = document;
    }
    wrapper
}

/// Mends the references that start from the root, which moves to `place`.
fn point_references_at(place: &str, judge: &Judge, document: &mut Value) {
    // A schema with an `$id` stays a resource of its own, so the references in it keep their
    // meaning.
    let id_keyword = drafts::id_keyword(judge.settings.draft);
    let mut resources = Vec::new();
    for sub in &judge.graph.subs {
        if let Some(Value::String(id)) = sub.plain.get(id_keyword)
            && !id.starts_with('#')
        {
            resources.push(format!("{}/", sub.pointer));
        }
    }
    for sub in &judge.graph.subs {
        for keyword in ["$ref", "$dynamicRef"] {
            let pointer = format!("{}/{keyword}", sub.pointer);
            if let Some(Value::String(target)) = document.pointer_mut(&pointer)
                && (target == "#" || target.starts_with("#/"))
                && !resources
                    .iter()
                    .any(|resource| pointer.starts_with(resource))
            {
                target.insert_str(1, place);
            }
        }
    }
}
