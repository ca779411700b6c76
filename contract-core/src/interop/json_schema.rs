//! Gives a contract's schema to schemars, so that it can stand alone or inside another type's.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::Value;

use super::Checked;
use crate::check::registry;
use crate::llm_contract::LlmContract;
use crate::shape::Kind;

impl<T: LlmContract> JsonSchema for Checked<T> {
    // A `$ref` at the root would not be an object to rmcp.
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        registry::compiled::<T>().title().unwrap_or("answer").into()
    }

    fn schema_id() -> Cow<'static, str> {
        std::any::type_name::<Self>().into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let contract = registry::compiled::<T>();
        let mut schema = contract.plain_schema(&&());
        move_definitions(&mut schema, &contract.schema_hash()[..8], generator);

        let shape = contract.shape();
        let is_object = shape
            .leaves(&shape.root)
            .iter()
            .all(|leaf| matches!(leaf.kind, Kind::Object(_)));
        if is_object && let Value::Object(keywords) = &mut schema {
            keywords.shift_insert(0, "type".to_owned(), "object".into());
        }
        Schema::try_from(schema).unwrap_or_else(|_| false.into())
    }
}

/// Moves the schema's `$defs` to the generator. Each name gets a `suffix`, since the generator may
/// have another type of that name.
fn move_definitions(schema: &mut Value, suffix: &str, generator: &mut SchemaGenerator) {
    let home = generator
        .settings()
        .definitions_path
        .trim_matches(['#', '/'])
        .to_owned();
    redirect(schema, &|name| format!("#/{home}/{name}_{suffix}"));
    let definitions = schema
        .as_object_mut()
        .and_then(|keywords| keywords.shift_remove("$defs"));
    if let Some(Value::Object(definitions)) = definitions {
        for (name, definition) in definitions {
            generator
                .definitions_mut()
                .insert(format!("{name}_{suffix}"), definition);
        }
    }
}

/// Points each reference to a definition at the place that `target` gives for its name.
fn redirect(schema: &mut Value, target: &dyn Fn(&str) -> String) {
    match schema {
        Value::Object(keywords) => {
            if let Some(Value::String(reference)) = keywords.get_mut("$ref")
                && let Some(name) = reference.strip_prefix("#/$defs/")
            {
                *reference = target(name);
            }
            keywords
                .values_mut()
                .for_each(|value| redirect(value, target));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| redirect(item, target)),
        _ => {}
    }
}
