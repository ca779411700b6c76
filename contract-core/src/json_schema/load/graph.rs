//! A schema document as a list of subschemas that point at each other.

use std::collections::BTreeSet;

pub(crate) use super::subschema::Id;
use super::subschema::Subschema;

/// The id of the document's root.
pub(crate) const ROOT: Id = 0;

#[derive(Default)]
pub(crate) struct Graph {
    pub(crate) subs: Vec<Subschema>,
    /// The most subschemas that apply to one value in a row.
    pub(crate) longest_chain: usize,
    pub(crate) has_dynamic_references: bool,
    /// Whether a subschema has an `x-quote` that is not `false`.
    pub(crate) has_quotes: bool,
    /// Whether the document has a keyword that its draft does not know, and that `jsonschema`
    /// therefore passes over.
    pub(crate) has_foreign_keywords: bool,
}

impl Graph {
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
