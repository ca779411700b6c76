//! A run-time schema with this crate's defaults written out, for other validators to read.

use serde_json::Value;

use super::Judge;
use super::graph::Sub;

/// The document with its objects closed.
///
/// A definition that is used both alone and as part of a composition stays open here, though the check closes it.
pub(crate) fn closed(judge: &Judge) -> Value {
    let (graph, mut document) = (&judge.graph, judge.document.clone());
    if !judge.defaults.closed {
        return document;
    }
    let composes = |sub: &Sub| {
        let sources = [
            sub.properties.is_some(),
            sub.reference.is_some(),
            !sub.any_of.is_empty(),
            !sub.one_of.is_empty(),
        ];
        sources.into_iter().filter(|&present| present).count() > 1
            || !(sub.all_of.is_empty() && sub.dependent.is_empty() && sub.condition.is_none())
    };
    let tests = graph
        .subs
        .iter()
        .flat_map(|sub| [sub.condition, sub.not, sub.contains])
        .flatten();
    let tests = graph.reach(tests, |sub| sub.parts().chain(sub.children()));
    let parts = graph.reach(
        graph
            .subs
            .iter()
            .filter(|sub| composes(sub))
            .flat_map(Sub::parts),
        Sub::parts,
    );
    for (id, sub) in graph.subs.iter().enumerate() {
        if tests.binary_search(&id).is_ok() || parts.binary_search(&id).is_ok() {
            continue;
        }
        let whole = if composes(sub) {
            graph.whole(id)
        } else {
            vec![sub]
        };
        if whole.iter().any(|sub| sub.properties.is_some())
            && !whole.iter().any(|sub| sub.rules_other_keys())
            && let Some(Value::Object(keywords)) = document.pointer_mut(&sub.pointer)
        {
            let keyword = if composes(sub) {
                "unevaluatedProperties"
            } else {
                "additionalProperties"
            };
            keywords.insert(keyword.to_owned(), false.into());
        }
    }
    document
}

/// The closed document, inside `{"value"}` if `wrap` says so, and with `"type": "object"` if `object` does.
pub(crate) fn whole(judge: &Judge, wrap: bool, object: bool) -> Value {
    let mut document = closed(judge);
    if !wrap {
        if let Some(root) = document.as_object_mut().filter(|_| object) {
            root.insert("type".to_owned(), "object".into());
        }
        return document;
    }
    // A schema with an `$id` stays a resource of its own, and the references in it keep their meaning.
    let id = if judge.settings.draft == jsonschema::Draft::Draft4 {
        "id"
    } else {
        "$id"
    };
    let named = |sub: &&Sub| {
        sub.plain
            .get(id)
            .and_then(Value::as_str)
            .is_some_and(|id| !id.starts_with('#'))
    };
    let resources: Vec<_> = judge
        .graph
        .subs
        .iter()
        .filter(named)
        .map(|sub| format!("{}/", sub.pointer))
        .collect();
    for (sub, keyword) in judge
        .graph
        .subs
        .iter()
        .flat_map(|sub| [(sub, "$ref"), (sub, "$dynamicRef")])
    {
        let pointer = format!("{}/{keyword}", sub.pointer);
        if let Some(Value::String(target)) = document.pointer_mut(&pointer)
            && (target == "#" || target.starts_with("#/"))
            && !resources
                .iter()
                .any(|resource| pointer.starts_with(resource))
        {
            target.insert_str(1, "/properties/value");
        }
    }
    let draft = document
        .as_object_mut()
        .and_then(|root| root.shift_remove("$schema"));
    let mut wrapper = serde_json::json!({
        "type": "object", "properties": { "value": document }, "required": ["value"], "additionalProperties": false,
    });
    draft
        .into_iter()
        .for_each(|draft| wrapper["$schema"] = draft);
    wrapper
}
