//! Finds the invariants of the derived types that an `opaque` field holds, by their place in its
//! schema.

use percent_encoding::percent_decode_str;
use schemars::{JsonSchema, SchemaGenerator};

use crate::check::registry;
use crate::json::Doc;
use crate::json::path::Path;
use crate::model::shape::build::Builder;
use crate::model::shape::{Kind, Node, Prop, Shape, Test};
use crate::model::types::Shaped;
use crate::model::types::derived::{self, Naming};
use crate::model::types::nested::Of;
use crate::model::types::through::run_on_text;
use crate::model::verdict::Violation;
use crate::model::walk::Walk;

impl<T: Shaped + JsonSchema> Of<T> {
    /// Says how to find `T` in a schema.
    pub fn naming(&self) -> Option<Naming> {
        // Where one such type holds another, both find what is wrong with the inner one.
        let rules = Test::Rules(|text, path, walk| {
            walk.without_repeats(|walk| run_on_text::<T>(text, path, walk));
        });
        let rules_for_replies = Test::Rules(|text, path, walk| {
            walk.without_repeats(|walk| {
                refuse_hidden_fields(registry::compiled::<T>().shape(), text, path, walk);
                run_on_text::<T>(text, path, walk);
            });
        });
        Some(Naming {
            rules_for_replies,
            type_name: std::any::type_name::<T>(),
            definition: definition::<T>,
            rules,
        })
    }
}

/// schemars does not know of `#[contract(hidden)]`, so its schema lets a model set such a field.
fn refuse_hidden_fields(shape: &Shape, json: &str, path: &Path<'_>, walk: &mut Walk<'_>) {
    let hidden: Vec<_> = shape
        .leaves(&shape.root)
        .into_iter()
        .flat_map(hidden_props)
        .collect();
    let Some(doc) = (!hidden.is_empty()).then(|| Doc::trusted(json)).flatten() else {
        return;
    };
    for (key, value) in doc.root().members() {
        if !value.is_null() && hidden.iter().any(|prop| prop.is_named(&key)) {
            walk.findings.add(|| {
                Violation::of(
                    &path.key(&key),
                    "not_allowed",
                    "is hidden, so the model may not set it",
                )
            });
        }
    }
}

fn hidden_props(node: &Node) -> Vec<&Prop> {
    match &node.kind {
        Kind::Object(object) => object.props.iter().filter(|prop| prop.is_hidden).collect(),
        _ => Vec::new(),
    }
}

/// Gives the name of the definition of `T`. schemars tells two types of one name apart by a number
/// after it, so only the generator can say which is which.
fn definition<T: JsonSchema>(generator: &mut SchemaGenerator) -> Option<String> {
    let own_name = T::schema_name();
    let mut names = generator.definitions().keys();
    if !names.any(|name| name.starts_with(&*own_name)) {
        return None;
    }
    let schema = generator.subschema_for::<T>();
    let pointer = percent_decode_str(schema.get("$ref")?.as_str()?).decode_utf8_lossy();
    Some(pointer.rsplit('/').next()?.to_owned())
}

/// Lists the derived types that have a definition in the schema of `T`, each with the name of that
/// definition.
fn defined_in<T: JsonSchema>() -> Vec<(String, &'static Naming)> {
    let mut generator = super::generator();
    generator.root_schema_for::<T>();
    // Asking for a type's definition makes one if there is none, so the names are taken first.
    let defined: Vec<_> = generator
        .definitions()
        .keys()
        .map(|name| name.replace('~', "~0").replace('/', "~1"))
        .collect();
    let mut found = Vec::new();
    for naming in derived::namings() {
        if let Some(name) = (naming.definition)(&mut generator)
            && defined.contains(&name)
        {
            found.push((name, naming));
        }
    }
    found
}

/// Gives the shape that `opaque` gives for `T`, with the invariants of each derived type that it
/// refers to.
pub fn with_named_rules<T: JsonSchema>(
    builder: &mut Builder,
    opaque: fn(&mut Builder) -> Node,
) -> Node {
    let is_stored = builder.is_for_stored_values;
    builder.rules_by_name = defined_in::<T>()
        .into_iter()
        .map(|(name, naming)| {
            (
                name,
                if is_stored {
                    naming.rules
                } else {
                    naming.rules_for_replies
                },
            )
        })
        .collect();
    let node = opaque(builder);
    builder.rules_by_name.clear();
    node
}

/// Lists the Rust names of the types whose invariants [`with_named_rules`] runs.
pub fn named_in_schema<T: JsonSchema>() -> Vec<&'static str> {
    defined_in::<T>()
        .into_iter()
        .map(|(_, naming)| naming.type_name)
        .collect()
}
