//! Turns `$dynamicRef` and `$recursiveRef` into plain links.
//!
//! Their target is the anchor in the outermost resource on the way to them. So a subschema is
//! copied for each set of anchors that it can be reached with, and a check need not keep track of
//! the way that it came.

use std::collections::{BTreeMap, HashMap};

use jsonschema::Draft;
use serde_json::Value;

use super::graph::{Graph, Id, ROOT};
use super::{loader, loops};
use crate::verdict::SchemaError;

/// How many subschemas the copies may add.
const MAX_COPIES: usize = 20_000;

/// The subschema that each dynamic anchor stands for.
type Scope<'a> = BTreeMap<&'a str, Id>;

/// Loads the document's graph, with the target of each dynamic reference as one more part under
/// `allOf`.
pub(crate) fn resolved(document: &Value, draft: Draft) -> Result<Graph, SchemaError> {
    let written = loader::load(document, draft, &["$ref", "$dynamicRef", "$recursiveRef"])?;
    let mut copier = Copier::new(&written);
    copier.copy_of(ROOT, &Scope::new());
    let mut graph = Graph {
        has_foreign_keywords: written.has_foreign_keywords,
        ..Graph::default()
    };
    // Making one copy asks for copies of its successors, so the list grows as it is worked off.
    while let Some((id, scope)) = copier.wanted.get(graph.subs.len()).cloned() {
        if copier.wanted.len() > written.subs.len() + MAX_COPIES {
            let problem =
                format!("its dynamic references expand to more than {MAX_COPIES} subschemas");
            return Err(SchemaError::new(
                "#",
                problem,
                "use `$ref` where the target is always the same",
            ));
        }
        let mut sub = written.subs[id].clone();
        for (anchor, first_target) in std::mem::take(&mut sub.dynamic_references) {
            let outermost = anchor.and_then(|anchor| scope.get(anchor.as_str()).copied());
            sub.all_of.push(outermost.unwrap_or(first_target));
        }
        sub.redirect(|next| copier.copy_of(next, &scope));
        graph.subs.push(sub);
    }
    graph.longest_chain = loops::longest_chain(&graph)?;
    Ok(graph)
}

struct Copier<'a> {
    written: &'a Graph,
    /// The dynamic anchors of each resource.
    anchors: HashMap<&'a str, Scope<'a>>,
    /// What each subschema of the new graph is a copy of, and for which scope.
    wanted: Vec<(Id, Scope<'a>)>,
    copies: HashMap<(Id, Scope<'a>), Id>,
}

impl<'a> Copier<'a> {
    fn new(written: &'a Graph) -> Self {
        let mut anchors: HashMap<_, Scope<'_>> = HashMap::new();
        for (id, sub) in written.subs.iter().enumerate() {
            for name in sub.dynamic_anchors() {
                anchors
                    .entry(sub.resource.as_str())
                    .or_default()
                    .entry(name)
                    .or_insert(id);
            }
        }
        Self {
            written,
            anchors,
            wanted: Vec::new(),
            copies: HashMap::new(),
        }
    }

    /// Gives the id of the copy of a subschema that is entered from the scope `outer`.
    fn copy_of(&mut self, id: Id, outer: &Scope<'a>) -> Id {
        let mut scope = self
            .anchors
            .get(self.written.subs[id].resource.as_str())
            .cloned()
            .unwrap_or_default();
        scope.extend(outer);
        *self.copies.entry((id, scope)).or_insert_with_key(|wanted| {
            self.wanted.push(wanted.clone());
            self.wanted.len() - 1
        })
    }
}
