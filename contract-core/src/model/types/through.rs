//! Fields and types whose JSON is that of another type: `as`, `from`, `flatten` and `opaque`.

use super::LlmContract;
use super::nested::run_on_text;
use crate::json::de::read;
use crate::model::shape::build::Builder;
use crate::model::shape::{Node, Test};

/// The shape of `T`, for a value that is read through it. The invariants of `T` run too.
pub fn through<T: LlmContract>(builder: &mut Builder) -> Node {
    let node = T::__shape(builder);
    if node.references().is_empty() {
        return node;
    }
    node.probed(Test::Rules(run_on_text::<T>))
}

/// The index that `index_of` gives for the variant of `T` that serde reads.
pub fn variant_of<T: LlmContract>(text: &str, index_of: fn(&T) -> usize) -> Option<usize> {
    read::<T>(text).ok().as_ref().map(index_of)
}

/// The shape that schemars gives for `T`.
#[cfg(feature = "schemars")]
pub fn opaque<T: schemars::JsonSchema>(builder: &mut Builder) -> Node {
    let settings = schemars::generate::SchemaSettings::draft2020_12().for_deserialize();
    let document = settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    let node = match crate::runtime::schema::graph::Graph::new(
        &document,
        jsonschema::Draft::Draft202012,
    ) {
        Ok(graph) => crate::runtime::import::import(builder, &document, &graph, true),
        Err(_) => Node::unsayable(
            "the opaque type's `$ref`s loop or lead outside its schema",
            "use `as` in its place",
        ),
    };
    Node {
        unsure: true,
        ..node
    }
}
