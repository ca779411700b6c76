//! Turns `$dynamicRef` and `$recursiveRef` into plain links.
//!
//! Their target is the anchor in the outermost resource on the way to them. So a subschema is copied for each set of
//! anchors that it can be reached with, and a check need not keep track of the way that it came.

use std::collections::{BTreeMap, HashMap};

use jsonschema::Draft;
use serde_json::Value;

use super::graph::{Graph, Id};
use super::{SchemaError, links};

/// How many subschemas the copies may add.
const MAX_COPIES: usize = 20_000;

/// The subschema that each dynamic anchor stands for.
type Scope<'a> = BTreeMap<&'a str, Id>;

/// The document's graph, with the target of each dynamic reference as one more part under `allOf`.
pub(super) fn resolved(document: &Value, draft: Draft) -> Result<Graph, SchemaError> {
    let written = Graph::following(&["$ref", "$dynamicRef", "$recursiveRef"], document, draft)?;
    let mut copier = Copier::new(&written);
    copier.copy_of(0, &Scope::new());
    let mut graph = Graph {
        has_foreign_keywords: written.has_foreign_keywords,
        ..Graph::default()
    };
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
    graph.longest_chain = links::refuse_loops(&graph)?;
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

    /// The copy of a subschema that is entered from the scope `outer`.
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
