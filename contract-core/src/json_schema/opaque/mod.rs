//! `#[contract(opaque)]`: a field whose schema comes from schemars.
//!
//! The schema is imported into the shape of the type that holds the field, and [`marks`] finds the
//! derived types inside it, with the help of [`schema`], and [`hold`] checks them. The keywords that
//! a shape has no place for are judged by [`keywords`](super::keywords).

mod hold;
mod marks;
mod schema;

use std::marker::PhantomData;

use jsonschema::Draft;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use self::marks::Search;
use super::import::import;
use crate::check::domain::reach::Place;
use crate::json_schema::Defaults;
use crate::json_schema::load;
use crate::shape::build::{Builder, Mark};
use crate::shape::types::Shaped;
use crate::shape::types::survey::reader_of;
use crate::shape::{Node, Remark};

/// Gives the shape of the schema that schemars writes for `Root`, with the rules of the derived types
/// in it. `Root` is the type of the `place`, or refers to it.
///
/// If a rule inside would not run, and it `must_run`, the contract is refused.
pub fn opaque<Root: JsonSchema>(builder: &mut Builder, place: Place, must_run: bool) -> Node {
    let mut generator = generator();
    let document = generator.root_schema_for::<Root>().to_value();
    described(builder, &document, generator, place, must_run)
}

fn described(
    builder: &mut Builder,
    document: &Value,
    generator: SchemaGenerator,
    place: Place,
    must_run: bool,
) -> Node {
    let mut search = Search::by_name(document, generator, place.name, builder.audience);
    let survey = place.survey(&search.named);
    let generic = search.by_likeness(&survey, place.name);
    builder.types.push(place.name);
    builder.types.extend(&search.named);
    builder.types.extend(&search.alike);
    builder.has_opaque_rules |= schema::has_rules(document);
    let mut node = imported(builder, document, search.marks);

    let mut known = search.named;
    known.retain(|name| !survey.keys.contains(name));
    let problem = move || {
        let survey = place.survey(&known);
        place.missed_rules(&survey, &known).or_else(|| {
            let derived = generic
                .iter()
                .find(|derived| !place.runs(derived, &known))?;
            let (inner, outer) = (derived.name, place.name);
            Some(format!(
                "the rules of the generic `{inner}` do not run inside `{outer}`"
            ))
        })
    };
    node.remark(&[], must_run.then(|| Remark::refusal(problem)));
    node
}

fn imported(builder: &mut Builder, document: &Value, marks: Vec<(String, Mark)>) -> Node {
    let defaults = Defaults {
        closed: true,
        formats: true,
    };
    builder.marks = marks;
    let mut node = match load::as_written(document, Draft::Draft202012) {
        Ok(graph) => import(builder, document, &graph, defaults),
        Err(_) => Node::unsayable(
            "the opaque type's `$ref`s loop or lead outside its schema",
            "use `as` in its place",
        ),
    };
    builder.marks.clear();
    // Nothing says that the type's `Deserialize` is as strict as its schema.
    node.unsure = true;
    node
}

/// schemars writes each default into the schema, and one may be a secret.
fn generator() -> SchemaGenerator {
    let without_default = |schema: &mut Schema| drop(schema.remove("default"));
    SchemaSettings::draft2020_12()
        .for_deserialize()
        .with_transform(RecursiveTransform(without_default))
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
impl<T: JsonSchema + DeserializeOwned + 'static> Shaped for Opaque<T> {
    crate::shape::types::parts::appears_whole!();

    fn __shape(builder: &mut Builder) -> Node {
        let place = Place::field::<T>(Some(reader_of::<T>()), None);
        opaque::<T>(builder, place, false)
    }
}
