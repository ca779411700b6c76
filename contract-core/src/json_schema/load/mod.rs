//! Turns a schema document into a [`graph`] of [`subschema`]s.
//!
//! The [`loader`] reads each keyword, and [`links`] finds where each reference leads. [`loops`]
//! then refuses a graph that a check could not finish, and [`dynamic`] turns dynamic references
//! into plain ones. [`root`] says what the root of a hand-written schema means, [`siblings`]
//! makes the keywords beside a `$ref` count, [`implied`] finds the type that a bound is for, and
//! [`drafts`] knows how the drafts differ.
//!
//! To add a keyword that holds schemas, give it a field of `Subschema`, read it in the loader, and
//! list it in `Subschema::successors` and `Subschema::redirect`.

pub(crate) mod drafts;
pub(crate) mod dynamic;
pub(crate) mod graph;
mod implied;
mod links;
mod loader;
mod loops;
pub(crate) mod root;
pub(crate) mod siblings;
pub(crate) mod subschema;

use jsonschema::Draft;
use serde_json::Value;

use crate::verdict::SchemaError;
use graph::Graph;

/// How deep a schema document may nest.
const MAX_DEPTH: usize = 128;

/// Loads the document as it is written, so that a dynamic reference leads nowhere. The schema's
/// hash rests on this.
pub(crate) fn as_written(document: &Value, draft: Draft) -> Result<Graph, SchemaError> {
    if is_deeper_than(document, MAX_DEPTH) {
        let problem = format!("the schema nests deeper than {MAX_DEPTH} levels");
        return Err(SchemaError::new(
            "#",
            problem,
            "move parts of it to `$defs`",
        ));
    }
    let mut graph = loader::load(document, draft, &["$ref"])?;
    graph.longest_chain = loops::longest_chain(&graph)?;
    Ok(graph)
}

fn is_deeper_than(value: &Value, limit: usize) -> bool {
    let passes = |child| limit == 0 || is_deeper_than(child, limit - 1);
    match value {
        Value::Array(items) => items.iter().any(passes),
        Value::Object(members) => members.values().any(passes),
        _ => false,
    }
}
