//! A schema as compact text, for a model with no schema mode.
//!
//! Small models copy a JSON Schema back. They do not copy a type sketch, and it takes fewer tokens.

use std::collections::HashSet;

use serde_json::Value;

use super::list;
use crate::model::keyword::Keyword;

/// `schema` is what the `plain` dialect writes from a shape.
pub(crate) fn prompt(schema: &Value) -> String {
    let mut out = String::from("Answer with one JSON value of this shape, and nothing else. ");
    out += "Leave out the comments. A key marked ? may be left out.\n";
    out += &format!("{}{}", sketch(schema, 0), comment(schema));
    for (name, def) in schema["$defs"].as_object().into_iter().flatten() {
        out += &format!("\n{name} = {}{}", sketch(def, 0), comment(def));
    }
    out
}

fn sketch(schema: &Value, depth: usize) -> String {
    let joined = |keyword, by: &str, each: &dyn Fn(&Value) -> String| {
        list(schema, keyword)
            .iter()
            .map(each)
            .collect::<Vec<_>>()
            .join(by)
    };
    let inner = |schema: &Value| match remarks(schema) {
        remarks if remarks.is_empty() => sketch(schema, depth),
        remarks => format!(
            "{} /* {} */",
            sketch(schema, depth),
            remarks.replace("*/", "* /")
        ),
    };
    match schema["type"].as_str() {
        _ if schema.get("enum").is_some() => joined("enum", " | ", &Value::to_string),
        _ if schema.get("anyOf").is_some() => joined("anyOf", " | ", &inner),
        Some("array") if schema.get("prefixItems").is_some() => {
            format!("[{}]", joined("prefixItems", ", ", &inner))
        }
        Some("array") => format!("[{}, ...]", inner(&schema["items"])),
        Some("object") => {
            let required: HashSet<_> = list(schema, "required").iter().collect();
            let named =
                schema["properties"]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(name, value)| {
                        let name = Value::from(name.as_str());
                        (
                            format!("{name}{}", if required.contains(&name) { "" } else { "?" }),
                            value,
                        )
                    });
            let others = schema
                .get("additionalProperties")
                .filter(|others| **others != false);
            let indent = "  ".repeat(depth);
            let line = |(key, value)| {
                format!(
                    "{indent}  {key}: {},{}\n",
                    sketch(value, depth + 1),
                    comment(value)
                )
            };
            let lines: String = named
                .chain(others.map(|value| ("<any key>".to_owned(), value)))
                .map(line)
                .collect();
            format!("{{\n{lines}{indent}}}")
        }
        Some(name) => name.to_owned(),
        None => schema["$ref"]
            .as_str()
            .map_or("any", |target| target.trim_start_matches("#/$defs/"))
            .to_owned(),
    }
}

fn comment(schema: &Value) -> String {
    Some(remarks(schema))
        .filter(|text| !text.is_empty())
        .map(|text| format!(" // {text}"))
        .unwrap_or_default()
}

/// The description and the constraints, on one line.
fn remarks(schema: &Value) -> String {
    const SHOWN: [&str; 10] = [
        "type",
        "enum",
        "anyOf",
        "$ref",
        "$defs",
        "items",
        "prefixItems",
        "properties",
        "required",
        "additionalProperties",
    ];
    let wide = |name: &str, value: &Value| {
        Keyword::from_name(name).is_some_and(Keyword::bounds_a_number)
            && value.as_f64().is_some_and(|n| {
                n.abs() >= 2_147_483_647.0 && (n.abs() + 1.0).log2().fract() < 1e-9
            })
    };
    let keywords = schema.as_object().into_iter().flatten();
    let remark = |(name, value): (&String, &Value)| match value {
        Value::String(text) if name == "description" => {
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        }
        _ => Keyword::from_name(name)
            .and_then(|keyword| keyword.in_words(value))
            .unwrap_or_else(|| format!("{name}: {value}")),
    };
    // The bounds of a wide integer type tell a model nothing.
    let remarks =
        keywords.filter(|(name, value)| !SHOWN.contains(&name.as_str()) && !wide(name, value));
    remarks.map(remark).collect::<Vec<_>>().join("; ")
}
