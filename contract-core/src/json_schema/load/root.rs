//! What the root of a hand-written schema is taken to mean.

use serde_json::Value;

use super::graph::{Graph, Id, ROOT};
use crate::verdict::SchemaError;

/// Refuses a provider's response format or tool in place of its schema. As a schema, it would pass
/// any JSON.
pub(crate) fn refuse_wrapper(document: &Value) -> Result<(), SchemaError> {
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
    if SHAPES.iter().any(|keyword| document.get(keyword).is_some()) {
        return Ok(());
    }
    let Some(key) = HOLDERS.iter().find(|key| document[key].is_object()) else {
        return Ok(());
    };
    Err(SchemaError::new(
        format!("#/{key}"),
        "this is a wrapper round a schema, and would check nothing",
        format!("give only what stands under `{key}`"),
    ))
}

/// Adds `"type": "object"` to a root that has no type and lists properties, itself or in its
/// parts. Without the type, any string or number would pass. Says whether it was added.
pub(crate) fn make_object(document: &mut Value, graph: &Graph) -> bool {
    let Some(root) = document.as_object_mut() else {
        return false;
    };
    if root.contains_key("type") {
        return false;
    }
    let has_untyped_properties = graph
        .with_parts(ROOT)
        .iter()
        .any(|sub| sub.properties.is_some() && sub.types().is_empty());
    let is_object =
        root.contains_key("properties") || (has_untyped_properties && implies_object(graph, ROOT));
    if is_object {
        root.shift_insert(0, "type".to_owned(), "object".into());
    }
    is_object
}

/// Whether the subschema describes only objects. The recursion is bounded, because loading has
/// refused any loop of parts and any long chain.
fn implies_object(graph: &Graph, id: Id) -> bool {
    let sub = &graph.subs[id];
    let types = sub.types();
    if !types.is_empty() {
        return types == ["object"];
    }
    let implies = |id: &Id| implies_object(graph, *id);
    let all_imply = |branches: &[Id]| !branches.is_empty() && branches.iter().all(implies);
    sub.properties.is_some()
        || sub.reference.iter().chain(&sub.all_of).any(implies)
        || all_imply(&sub.any_of)
        || all_imply(&sub.one_of)
}
