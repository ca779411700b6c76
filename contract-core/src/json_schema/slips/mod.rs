//! Refuses a hand-written schema whose author plainly meant a check that would not happen.
//!
//! JSON Schema passes over all that it does not know, so such a schema is valid, and accepts too
//! much. [`misspelt`] finds keywords that are nearly right, [`misplaced`] finds those that are in
//! the wrong place or are missing, and [`formats`] finds formats that are not checked.
//!
//! Real schemas carry many keywords of other tools, which check nothing and were never meant to. A
//! new refusal must leave those alone, so measure it on the sample that `benches/README.md` names.

mod formats;
mod misplaced;
mod misspelt;

use super::Judge;
use super::load::graph::ROOT;
use super::load::subschema::Subschema;
use crate::verdict::SchemaError;

/// Fails with the first slip. A definition that nothing refers to loses no check, so it may have any.
pub(crate) fn refuse(judge: &Judge) -> Result<(), SchemaError> {
    let graph = judge.checked_graph();
    for id in graph.reach([ROOT], Subschema::successors) {
        let sub = &graph.subs[id];
        misspelt::refuse_curly_quotes(sub)?;
        misspelt::refuse_keywords(sub)?;
        misplaced::refuse_keywords(sub)?;
        formats::refuse_unchecked(graph, id)?;
    }
    misplaced::refuse_root_without_checks(&judge.document)
}
