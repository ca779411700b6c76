//! Adds a node's title, default and examples to its description.

use serde_json::Value;

use super::Schema;
use crate::shape::{Annotation, Node, Shape, show};

/// A longer default or example would cost more tokens than it is worth.
const MAX_BYTES: usize = 400;

/// A default that is empty tells the model nothing.
const EMPTY: [&str; 4] = ["null", "[]", "{}", "\"\""];

pub(super) fn write(shape: &Shape, node: &Node, path: &str, schema: &mut Schema) {
    let (mut title, mut default, mut examples) = (None, None, Vec::new());
    // That of a field comes after that of its type, and so replaces it.
    for annotation in &node.annotations {
        match annotation {
            Annotation::Title(text) => title = Some(text.as_str()),
            Annotation::Default(value) => default = show(shape, node, value),
            Annotation::Example(value) => examples.extend(show(shape, node, value)),
        }
    }
    examples.retain(|text| text.len() <= MAX_BYTES);
    let description = schema.get("description").and_then(Value::as_str);

    let mut lines = Vec::new();
    if let Some(title) = title
        && adds_to(title, path, description.unwrap_or_default())
    {
        lines.push(title.to_owned());
    }
    lines.extend(description.map(str::to_owned));
    if let Some(default) = default
        && default.len() <= MAX_BYTES
        && !EMPTY.contains(&default.as_str())
    {
        lines.push(format!("Default: {default}"));
    }
    if !examples.is_empty() {
        lines.push(format!("Examples: {}", examples.join(", ")));
    }
    if !lines.is_empty() {
        let has_type = schema.contains_key("type") || schema.contains_key("$ref");
        schema.shift_remove("description");
        schema.shift_insert(
            usize::from(has_type),
            "description".to_owned(),
            lines.join("\n").into(),
        );
    }
}

/// Whether a title says more than the key and the description do. Pydantic gives `first_name` the
/// title "First Name", and the root's title is already sent as its name.
fn adds_to(title: &str, path: &str, description: &str) -> bool {
    let letters = |text: &str| {
        text.replace(|c: char| !c.is_alphanumeric(), "")
            .to_lowercase()
    };
    let key = path.rsplit(['.', '[']).next().unwrap_or_default();
    path != "$" && letters(key) != letters(title) && !description.starts_with(title)
}
