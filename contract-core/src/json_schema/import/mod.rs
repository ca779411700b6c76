//! Turns a JSON Schema document into a shape, so that it can be written in any dialect.
//!
//! This module joins a subschema with its references and unions. [`own`] reads what the subschema
//! says itself, and [`object`] reads the members of an object. What a shape has no place for stays
//! a keyword of its node; to keep one more, add it to `shape::keyword`. [`implied`] then gives a
//! type to the nodes that have only keywords.

mod implied;
mod object;
mod own;

use std::collections::HashMap;

use serde_json::Value;

use crate::json_schema::Defaults;
use crate::json_schema::load::graph::{Graph, Id, ROOT};
use crate::json_schema::load::subschema::Subschema;
use crate::shape::build::{Builder, Mark};
use crate::shape::{Annotation, Kind, MergeRules, Node, Shown};

pub(super) use implied::imply_types;

/// How many of a subschema's `examples` the model is shown.
const MAX_EXAMPLES: usize = 5;

/// Adds the definitions of a document to `builder`, and gives a reference to its root.
pub(crate) fn import(
    builder: &mut Builder,
    document: &Value,
    graph: &Graph,
    defaults: Defaults,
) -> Node {
    builder.keyword_compiler = Some(&crate::json_schema::keywords::Keywords);
    let first = builder.defs.len();
    let mut importer = Importer {
        builder,
        document,
        graph,
        defaults,
        defs: HashMap::new(),
        pending: Vec::new(),
    };
    let root = importer.reference(ROOT);
    while let Some((id, def)) = importer.pending.pop() {
        importer.builder.defs[def].node = importer.node(id);
    }
    builder.merge_from(first, MergeRules::AllOf);
    root
}

struct Importer<'a> {
    builder: &'a mut Builder,
    document: &'a Value,
    graph: &'a Graph,
    defaults: Defaults,
    /// The definition that stands for each subschema that a reference leads to.
    defs: HashMap<Id, usize>,
    /// The definitions that have a name but no node yet. Filling them in later ends recursion.
    pending: Vec<(Id, usize)>,
}

impl Importer<'_> {
    fn reference(&mut self, id: Id) -> Node {
        let def = *self.defs.entry(id).or_insert_with(|| {
            let name = self.graph.subs[id]
                .pointer
                .rsplit('/')
                .next()
                .filter(|name| !name.is_empty());
            let def = self.builder.define(name.unwrap_or("Root"), Node::default());
            self.pending.push((id, def));
            def
        });
        Node::of(Kind::Ref(def))
    }

    /// Gives the target of a subschema that has a `$ref`, or else the subschema itself.
    fn target(&self, id: Id) -> &Subschema {
        &self.graph.subs[self.graph.subs[id].reference.unwrap_or(id)]
    }

    /// Gives that same target as the document has it.
    fn written(&self, id: Id) -> &Value {
        self.document
            .pointer(&self.target(id).pointer)
            .unwrap_or(&Value::Null)
    }

    fn nodes(&mut self, ids: &[Id]) -> Vec<Node> {
        ids.iter().map(|&id| self.node(id)).collect()
    }

    fn node(&mut self, id: Id) -> Node {
        crate::json::stack::deeper(|| self.with_parts(id))
    }

    /// Reads what a subschema says, together with the parts that it refers to.
    fn with_parts(&mut self, id: Id) -> Node {
        let sub = &self.graph.subs[id];
        if self.allows_nothing(sub) {
            return Node::of(Kind::Never);
        }
        let own = self.own(sub);
        let mut parts = Vec::from_iter(sub.reference.map(|target| self.reference(target)));
        parts.extend(self.nodes(&sub.all_of));
        for branches in [&sub.any_of, &sub.one_of]
            .into_iter()
            .filter(|branches| !branches.is_empty())
        {
            let mut branches = self.nodes(branches);
            branches.retain(Node::counts_as_branch);
            parts.push(Node::union(branches));
        }
        if parts.is_empty() || !matches!(own.kind, Kind::Any) || !own.keywords.is_empty() {
            parts.insert(0, own);
        }
        let mut node = if parts.len() == 1 {
            parts.remove(0)
        } else {
            self.builder.all(parts)
        };
        if sub.one_of.len() > 1 && !self.is_tagged(&sub.one_of) {
            node.tell("must match exactly one of the alternatives");
        }
        if let Some(sibling) = sub.quoted_sibling() {
            node.tell_quote_of(sibling);
        } else if sub.is_quote() {
            node.tell_quote();
        }
        for mark in self.builder.marks_at(&sub.pointer) {
            if let Mark::Rules(probe) = mark {
                node.probes.push(probe.clone());
            }
        }
        node.annotations.extend(self.annotations(sub));
        match sub.plain.get("description").and_then(Value::as_str) {
            Some(text) => node.doc(text),
            None => node,
        }
    }

    fn annotations(&self, sub: &Subschema) -> Vec<Annotation> {
        let written = self.document.pointer(&sub.pointer).unwrap_or(&Value::Null);
        let shown = |value: &Value| Shown::Given(value.to_string());
        let mut all = Vec::new();
        // The title of a document is its name, which is no news where the document is a field.
        if !sub.pointer.is_empty() {
            all.extend(
                written["title"]
                    .as_str()
                    .map(|title| Annotation::Title(title.to_owned())),
            );
        }
        all.extend(written.get("default").map(shown).map(Annotation::Default));
        let examples = written["examples"].as_array().into_iter().flatten();
        all.extend(
            examples
                .take(MAX_EXAMPLES)
                .map(shown)
                .map(Annotation::Example),
        );
        all
    }

    /// Whether no value fits. Besides `false`, zod writes `{"not": {}}` for a missing value.
    fn allows_nothing(&self, sub: &Subschema) -> bool {
        let allows_anything = |id| {
            let schema = self.written(id);
            *schema == true || *schema == serde_json::json!({})
        };
        sub.never || sub.not.is_some_and(allows_anything)
    }

    /// Whether each branch is a constant or has one as a member. The model then need not be told
    /// to match only one.
    fn is_tagged(&self, branches: &[Id]) -> bool {
        let is_constant = |id: Id| constants(self.target(id)).is_some();
        branches.iter().all(|&branch| {
            let mut members = self.target(branch).properties.iter().flatten();
            is_constant(branch) || members.any(|(_, member)| is_constant(*member))
        })
    }
}

/// Gives the values that `const` or `enum` allows, if the subschema has either.
fn constants(sub: &Subschema) -> Option<Vec<Value>> {
    match sub.plain.get("const") {
        Some(only) => Some(vec![only.clone()]),
        None => sub.plain.get("enum")?.as_array().cloned(),
    }
}
