//! Reads and compares the schemas that schemars writes.

use serde_json::{Map, Value};

use crate::json_schema::pointer::pointer_to;
use crate::shape::keyword::Keyword;

/// A subschema, with its JSON Pointer.
pub(super) type Subschema<'a> = (String, &'a Value);

/// Whether a document has a keyword besides those by which schemars describes a Rust type.
pub(super) fn has_rules(document: &Value) -> bool {
    let definitions = document["$defs"]
        .as_object()
        .into_iter()
        .flat_map(Map::values);
    let mut all = definitions
        .chain([document])
        .flat_map(|top| subschemas((String::new(), top)));
    all.any(|(_, schema)| {
        let mut members = schema.as_object().into_iter().flatten();
        members.any(|(name, value)| is_rule(schema, name, value))
    })
}

fn is_rule(schema: &Value, name: &str, value: &Value) -> bool {
    let (least, most) = match schema["format"].as_str().unwrap_or_default() {
        "int8" => (Some(i8::MIN.into()), Some(i8::MAX.into())),
        "int16" => (Some(i16::MIN.into()), Some(i16::MAX.into())),
        "uint8" => (Some(0), Some(u8::MAX.into())),
        "uint16" => (Some(0), Some(u16::MAX.into())),
        format => (format.starts_with("uint").then_some(0), None),
    };
    let is_own_limit = |limit: Option<i64>| limit.is_some() && limit == value.as_i64();
    match Keyword::from_name(name) {
        None | Some(Keyword::Enum | Keyword::Const) => false,
        Some(Keyword::Format) => includes(&schema["type"], &"string".into()),
        Some(Keyword::Minimum) => !is_own_limit(least),
        Some(Keyword::Maximum) => !is_own_limit(most),
        Some(Keyword::MinItems | Keyword::MaxItems) => schema.get("prefixItems").is_none(),
        Some(_) => true,
    }
}

/// Lists `top` and the subschemas that are written inside it.
pub(super) fn subschemas(top: Subschema<'_>) -> Vec<Subschema<'_>> {
    let mut all = vec![top];
    let mut next = 0;
    while let Some((pointer, schema)) = all.get(next).cloned() {
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            let inside = |step: &str| pointer_to(&format!("{pointer}/{keyword}"), step);
            match (keyword.as_str(), value) {
                ("properties" | "patternProperties", Value::Object(members)) => {
                    all.extend(members.iter().map(|(key, member)| (inside(key), member)));
                }
                ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(items)) => {
                    let items = items.iter().enumerate();
                    all.extend(items.map(|(index, item)| (inside(&index.to_string()), item)));
                }
                ("items" | "additionalProperties" | "unevaluatedProperties", Value::Object(_)) => {
                    all.push((format!("{pointer}/{keyword}"), value));
                }
                _ => {}
            }
        }
        next += 1;
    }
    all
}

/// Lists the keys of the object `whole` that the flattened `part` does not have.
pub(super) fn keys_beside(whole: &Value, part: &Value) -> Vec<String> {
    let keys = whole["properties"]
        .as_object()
        .into_iter()
        .flat_map(Map::keys);
    let beside = keys.filter(|key| part["properties"].get(key).is_none());
    beside.cloned().collect()
}

/// Whether `schema` is that of an object with all these keys.
pub(super) fn has_properties(schema: &Value, keys: &[&str]) -> bool {
    includes(&schema["type"], &"object".into())
        && keys
            .iter()
            .all(|key| schema["properties"].get(key).is_some())
}

/// Whether `whole` may be a `part`, or an object that a `part` is flattened into.
pub(super) fn is_like(whole: &Value, part: &Value) -> bool {
    let only_whole_has = |keyword| whole.get(keyword).is_some() && part.get(keyword).is_none();
    // Flattening keeps a description if there is no other, and a tag is no string of the user's.
    let has_lost_its_doc = part.get("description").is_some() && whole.get("description").is_none();
    includes(whole, part)
        && !has_lost_its_doc
        && !only_whole_has("const")
        && !only_whole_has("enum")
}

/// Whether `whole` says all that `part` does, but for what flattening or an `Option` changes.
fn includes(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => part
            .iter()
            .all(|(keyword, value)| includes_keyword(whole, keyword, value)),
        (Value::Array(whole), Value::Array(part)) => part.iter().all(|item| {
            // A flattened unit variant turns from a string into an object.
            item["type"] == "string" || whole.iter().any(|other| includes(other, item))
        }),
        (Value::Array(whole), _) => whole.contains(part),
        _ => whole == part,
    }
}

fn includes_keyword(whole: &Map<String, Value>, keyword: &str, value: &Value) -> bool {
    let own = whole.get(keyword).unwrap_or(&Value::Null);
    match keyword {
        "properties" => {
            let mut members = value.as_object().into_iter().flatten();
            members.all(|(key, member)| {
                includes(&own[key], member) && own[key]["description"] == member["description"]
            })
        }
        "type" | "format" | "const" | "enum" | "$ref" | "items" | "prefixItems" | "oneOf"
        | "anyOf" | "allOf" => includes(own, value),
        _ => true,
    }
}
