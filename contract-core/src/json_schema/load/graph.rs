//! A schema document as a list of subschemas that point at each other.

use std::collections::BTreeSet;

use jsonschema::Draft;
use serde_json::Value;

use super::subschema::Subschema;
use super::{loader, loops};
use crate::verdict::SchemaError;

/// An index into [`Graph::subs`].
pub(crate) type Id = usize;

/// The id of the document's root.
pub(crate) const ROOT: Id = 0;

/// How deep a schema document may nest.
const MAX_DEPTH: usize = 128;

#[derive(Default)]
pub(crate) struct Graph {
    pub(crate) subs: Vec<Subschema>,
    /// The most subschemas that apply to one value in a row.
    pub(crate) longest_chain: usize,
    pub(crate) has_dynamic_references: bool,
    /// Whether a subschema has `"x-quote": true`.
    pub(crate) has_quotes: bool,
    /// Whether the document has a keyword that its draft does not know, and that `jsonschema`
    /// therefore passes over.
    pub(crate) has_foreign_keywords: bool,
}

impl Graph {
    /// Loads the document as it is written, so that a dynamic reference leads nowhere. The schema's
    /// hash rests on this.
    pub(crate) fn new(document: &Value, draft: Draft) -> Result<Self, SchemaError> {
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

    /// Gives a subschema and all the parts that may add to the shape of its value.
    pub(crate) fn with_parts(&self, id: Id) -> Vec<&Subschema> {
        let ids = self.reach([id], Subschema::parts);
        ids.into_iter().map(|id| &self.subs[id]).collect()
    }

    /// Gives a subschema and those that always apply with it, through `$ref` and `allOf`.
    pub(crate) fn always_with(&self, id: Id) -> impl Iterator<Item = &Subschema> {
        let ids = self.reach([id], |sub| sub.reference.iter().chain(&sub.all_of).copied());
        ids.into_iter().map(|id| &self.subs[id])
    }

    /// Gives the subschemas in `start`, and all that they lead to through `next`.
    pub(crate) fn reach<'a, I>(
        &'a self,
        start: impl IntoIterator<Item = Id>,
        next: impl Fn(&'a Subschema) -> I,
    ) -> BTreeSet<Id>
    where
        I: Iterator<Item = Id>,
    {
        let mut seen = BTreeSet::new();
        let mut pending = Vec::from_iter(start);
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                pending.extend(next(&self.subs[id]));
            }
        }
        seen
    }
}

fn is_deeper_than(value: &Value, limit: usize) -> bool {
    let passes = |child| limit == 0 || is_deeper_than(child, limit - 1);
    match value {
        Value::Array(items) => items.iter().any(passes),
        Value::Object(members) => members.values().any(passes),
        _ => false,
    }
}
