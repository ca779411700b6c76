//! `#[contract(opaque)]`: a field whose schema comes from schemars.
//!
//! The schema is imported into the shape of the type that holds the field, and [`named_rules`]
//! finds the invariants of the derived types inside it. The keywords that a shape has no place for
//! are judged by [`keywords`](super::keywords).

pub(crate) mod named_rules;

use std::marker::PhantomData;

use jsonschema::Draft;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::import::import;
use super::schema::Defaults;
use super::schema::load::graph::Graph;
use crate::model::shape::Node;
use crate::model::shape::build::Builder;
use crate::model::types::Shaped;

/// Gives the shape of the schema that schemars writes for `T`.
pub fn opaque<T: JsonSchema>(builder: &mut Builder) -> Node {
    let document = generator().into_root_schema_for::<T>().to_value();
    let defaults = Defaults {
        closed: true,
        formats: true,
    };
    let mut node = match Graph::new(&document, Draft::Draft202012) {
        Ok(graph) => import(builder, &document, &graph, defaults),
        Err(_) => Node::unsayable(
            "the opaque type's `$ref`s loop or lead outside its schema",
            "use `as` in its place",
        ),
    };
    // Nothing says that the type's `Deserialize` is as strict as its schema.
    node.unsure = true;
    node
}

fn generator() -> SchemaGenerator {
    SchemaSettings::draft2020_12()
        .for_deserialize()
        .into_generator()
}

/// A contract with the shape of an opaque field of type `T`, by which `validate` checks the JSON of
/// such a field. It keeps no value.
#[derive(Deserialize)]
#[serde(transparent, bound = "")]
pub struct Opaque<T> {
    _value: IgnoredAny,
    _type: PhantomData<T>,
}

#[diagnostic::do_not_recommend]
impl<T: JsonSchema + 'static> Shaped for Opaque<T> {
    crate::model::types::parts::appears_whole!();

    fn __shape(builder: &mut Builder) -> Node {
        named_rules::with_named_rules::<T>(builder, opaque::<T>)
    }
}
