//! Writes the document that judges the keywords of a derived type's `opaque` fields.
//!
//! A value has been read by the shape before it is judged. The structure is written all the same,
//! since it leads to each keyword's place and decides which branches of a union the value can be.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::with_keywords;
use crate::json::stack;
use crate::shape::keyword::Keyword;
use crate::shape::{Kind, Node, Object, Presence, Rest, Shape};

/// Gives the structure and the keywords of `shape`, without what it only tells the model.
///
/// Definitions are named by their numbers. A `$ref` inside a keyword, such as `not`, names a
/// definition of the opaque type's own document, so it finds no target here. The document then
/// does not compile, and every reply is rejected with the code `bad_schema`.
pub(super) fn of(shape: &Shape) -> Value {
    let mut defs = Map::new();
    let mut seen = BTreeSet::new();
    let mut pending = shape.root.references();
    while let Some(def) = pending.pop() {
        if seen.insert(def) {
            let node = &shape.defs[def].node;
            defs.insert(def.to_string(), schema(node));
            pending.extend(node.references());
        }
    }
    json!({ "allOf": [schema(&shape.root)], "$defs": defs })
}

fn schema(node: &Node) -> Value {
    match stack::deeper(|| structure(&node.kind)) {
        Value::Object(structure) => with_keywords(structure, &modern(&node.keywords)),
        never => never,
    }
}

fn structure(kind: &Kind) -> Value {
    let each = |nodes: &[Node]| nodes.iter().map(schema).collect::<Vec<_>>();
    match kind {
        Kind::Any => json!({}),
        Kind::Never | Kind::All(_) => json!(false),
        Kind::Null => json!({ "type": "null" }),
        Kind::Boolean => json!({ "type": "boolean" }),
        Kind::Integer(_) => json!({ "type": "integer" }),
        Kind::Number { .. } => json!({ "type": "number" }),
        Kind::Decimal(_) | Kind::String(_) => json!({ "type": "string" }),
        Kind::Enum(choices) => {
            let values: Vec<_> = choices.iter().map(|choice| &choice.value).collect();
            json!({ "enum": values })
        }
        Kind::Array { item, length } => {
            counted(json!({ "type": "array", "items": schema(item) }), *length)
        }
        Kind::Tuple(items) => {
            let tuple = json!({ "type": "array", "prefixItems": each(items) });
            counted(tuple, Some(items.len()))
        }
        Kind::Object(fields) => object(fields),
        Kind::Union(branches) => json!({ "anyOf": each(branches) }),
        Kind::Ref(def) => json!({ "$ref": format!("#/$defs/{def}") }),
    }
}

fn counted(mut array: Value, length: Option<usize>) -> Value {
    if let Some(length) = length {
        array["minItems"] = length.into();
        array["maxItems"] = length.into();
    }
    array
}

fn object(object: &Object) -> Value {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for prop in &object.props {
        properties.insert(prop.name.clone(), schema(&prop.node));
        if prop.presence == Presence::Required {
            required.push(&prop.name);
        }
    }
    let others = match &object.rest {
        Rest::Closed => json!(false),
        Rest::Open => json!(true),
        Rest::Entries(entry) => schema(&entry.1),
    };
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": others,
    })
}

/// Rewrites draft 4's `exclusiveMinimum: true`, which a handwritten `JsonSchema` may have. It makes
/// the bound beside it exclusive.
fn modern(keywords: &[(Keyword, Value)]) -> Vec<(Keyword, Value)> {
    let mut keywords = keywords.to_vec();
    for (exclusive, inclusive) in [
        (Keyword::ExclusiveMinimum, Keyword::Minimum),
        (Keyword::ExclusiveMaximum, Keyword::Maximum),
    ] {
        let flag = (exclusive, Value::Bool(true));
        if !keywords.contains(&flag) {
            continue;
        }
        keywords.retain(|keyword| *keyword != flag);
        for (keyword, _) in &mut keywords {
            if *keyword == inclusive {
                *keyword = exclusive;
            }
        }
    }
    keywords
}
