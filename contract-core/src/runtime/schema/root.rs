//! What the root of a hand-written schema is taken to mean.

use serde_json::Value;

use super::SchemaError;
use super::graph::{Graph, Id};

/// Refuses a provider's response format or tool in place of its schema. As a schema, it would pass any JSON.
pub(super) fn refuse_wrapper(document: &Value) -> Result<(), SchemaError> {
    const HOLDERS: [&str; 6] = [
        "schema",
        "json_schema",
        "response_format",
        "parameters",
        "input_schema",
        "inputSchema",
    ];
    const SHAPES: [&str; 9] = [
        "type",
        "properties",
        "items",
        "enum",
        "const",
        "$ref",
        "allOf",
        "anyOf",
        "oneOf",
    ];
    match HOLDERS.iter().find(|key| document[key].is_object()) {
        Some(key) if SHAPES.iter().all(|keyword| document.get(keyword).is_none()) => {
            Err(SchemaError::new(
                format!("#/{key}"),
                "this is a wrapper round a schema, and would check nothing",
                format!("give only what stands under `{key}`"),
            ))
        }
        _ => Ok(()),
    }
}

/// Adds `"type": "object"` to a root that has none and lists properties, itself or in its parts. Says whether it did.
pub(super) fn make_object(document: &mut Value, graph: &Graph) -> bool {
    let Some(root) = document
        .as_object_mut()
        .filter(|root| !root.contains_key("type"))
    else {
        return false;
    };
    let untyped = graph
        .whole(0)
        .iter()
        .any(|sub| sub.properties.is_some() && sub.types().is_empty());
    let implied = root.contains_key("properties") || (untyped && implies_object(graph, 0));
    if implied {
        root.shift_insert(0, "type".to_owned(), "object".into());
    }
    implied
}

/// The graph has no loop of parts, and only so many of them.
fn implies_object(graph: &Graph, id: Id) -> bool {
    let (sub, implies) = (&graph.subs[id], |id: &Id| implies_object(graph, *id));
    let in_all = |branches: &[Id]| !branches.is_empty() && branches.iter().all(implies);
    match sub.types()[..] {
        [] => {
            sub.properties.is_some()
                || sub.reference.iter().chain(&sub.all_of).any(implies)
                || in_all(&sub.any_of)
                || in_all(&sub.one_of)
        }
        ref types => types == ["object"],
    }
}
