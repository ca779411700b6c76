//! What a contract is: JSON Schema as a typed tree, and the Rust types that have one.
//!
//! A derived type builds a shape, and a run-time schema is imported into one. Every dialect is
//! written from it, and the strict spellings of a reply are read back by it.
//!
//! | File | Job |
//! |---|---|
//! | `node` | One place in a shape, and its kinds |
//! | `scalar`, `object` | What the kinds hold: ranges, forms, choices and fields |
//! | `build` | What the derive's output calls to describe a type |
//! | `tell` | The rules that the model is told of |
//! | `annotation` | The titles, defaults and examples that it is shown |
//! | `probe` | The questions that only the Rust type can answer |
//! | `remark` | What `lint` says of a type's invariants |
//! | `merge/` | Makes one node of `flatten`, an internal tag or `allOf` |
//! | `recursion` | Finds where a shape contains itself |
//! | `keyword`, `pattern/`, `list`, `spelling` | The keywords, patterns, lists and strict spellings of a node |
//! | `types/` | The trait that the derive implements, and the types of other crates |
//! | `walk`, `context` | One run of a value's invariants, and what they can read |
//! | `source`, `hash` | Where a shape comes from, and the name that it keeps for good |
//!
//! A new Rust type goes in `types/`, and is built of these kinds. A
//! new kind is a variant of `Kind`, and the compiler then shows where it must be written and read.
//! A new field of `Node` must also be carried over in `Node::absorb`.

mod annotation;
pub(crate) mod build;
pub(crate) mod context;
pub(crate) mod hash;
pub(crate) mod keyword;
pub(crate) mod list;
pub(crate) mod locale;
mod merge;
mod node;
mod object;
pub(crate) mod pattern;
mod probe;
mod recursion;
mod remark;
mod scalar;
pub(crate) mod source;
pub(crate) mod spelling;
mod tell;
pub(crate) mod types;
pub(crate) mod walk;

use serde_json::Value;

pub(crate) use annotation::{Annotation, Shown, show};
pub(crate) use merge::MergeRules;
pub(crate) use node::Kind;
pub use node::Node;
pub(crate) use object::{Flat, MakeDefault, Object, Rest};
pub use object::{Made, Presence, Prop};
pub(crate) use probe::{Probe, RulesOnJson, Test};
pub(crate) use recursion::Fork;
pub(crate) use remark::{Condition, Remark, add_remarks};
pub use scalar::Choice;
pub(crate) use scalar::{Form, Ints};

use crate::json;
use crate::shape::source::{KeywordCompiler, Source};

/// How a map is sent to a provider.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Maps {
    /// As an object with free keys.
    AsObjects,
    /// As a list of `{"key", "value"}`.
    AsEntries,
}

/// A named node, which others refer to by its index.
pub(crate) struct Def {
    pub(crate) name: String,
    pub(crate) node: Node,
    /// The size of the Rust type, or 0 if that is not known.
    pub(crate) size: usize,
}

/// All that is known of the values that a contract takes.
pub(crate) struct Shape {
    pub(crate) root: Node,
    pub(crate) defs: Vec<Def>,
    /// The full names of the Rust types whose rules it runs.
    pub(crate) types: Vec<&'static str>,
    /// The Rust names of the fields that are hidden.
    pub(crate) hidden: Vec<&'static str>,
    /// The defaults of the fields that serde skips, and that no JSON can therefore set.
    pub(crate) skipped_defaults: Vec<MakeDefault>,
    /// The schema of an `opaque` field rules out a value that the field's type can hold.
    pub(crate) has_opaque_rules: bool,
    pub(crate) source: Source,
    /// What compiles the nodes' keywords. Only the import of a document brings either.
    pub(crate) keyword_compiler: Option<&'static dyn KeywordCompiler>,
}

impl Shape {
    /// Whether the shape is that of a Rust type, where `null` and a missing key are the same to an
    /// `Option`.
    pub(crate) fn is_derived(&self) -> bool {
        matches!(self.source, Source::Derived(_))
    }

    /// What `node` refers to. The builder has cut every loop of references.
    pub(crate) fn resolve<'a>(&'a self, mut node: &'a Node) -> &'a Node {
        while let Kind::Ref(def) = node.kind {
            node = &self.defs[def].node;
        }
        node
    }

    /// The alternatives that `node` stands for, with references and nested unions opened.
    pub(crate) fn leaves<'a>(&'a self, node: &'a Node) -> Vec<&'a Node> {
        let node = self.resolve(node);
        match &node.kind {
            Kind::Union(branches) => branches
                .iter()
                .flat_map(|branch| self.leaves(branch))
                .collect(),
            _ => vec![node],
        }
    }

    /// Every node, once.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Node> {
        let tops = self.defs.iter().map(|def| &def.node).chain([&self.root]);
        tops.flat_map(Node::descendants)
    }

    /// Whether `node`, or a node that it stands for, passes `test`.
    pub(crate) fn stands_for(&self, node: &Node, test: fn(&Node) -> bool) -> bool {
        if test(node) {
            return true;
        }
        match &node.kind {
            Kind::Ref(def) => self.stands_for(&self.defs[*def].node, test),
            Kind::Union(branches) => branches.iter().any(|node| self.stands_for(node, test)),
            _ => false,
        }
    }

    /// Whether a value of this JSON kind can fit, in the type's own JSON.
    pub(crate) fn takes(&self, node: &Node, kind: json::Kind) -> bool {
        match &self.resolve(node).kind {
            Kind::Union(branches) => branches.iter().any(|branch| self.takes(branch, kind)),
            other => other.takes_itself(kind),
        }
    }

    /// Whether the root is sent as something else than one object, so that it may need a wrapper.
    pub(crate) fn is_bare(&self, maps: Maps) -> bool {
        match &self.resolve(&self.root).kind {
            Kind::Object(object) => maps == Maps::AsEntries && object.as_map().is_some(),
            _ => true,
        }
    }

    /// The root's description.
    pub(crate) fn description(&self) -> Option<&str> {
        let mut node = &self.root;
        while node.description.is_none()
            && let Kind::Ref(def) = node.kind
        {
            node = &self.defs[def].node;
        }
        node.description.as_deref()
    }

    /// Says which rule would not run and what to do about it, if there is such a rule.
    pub(crate) fn refusal(&self) -> Option<String> {
        let mut remarks = self.nodes().flat_map(|node| &node.remarks);
        remarks.find_map(|remark| match &remark.condition {
            Condition::Refusal(problem) => {
                Some(format!("{} ({})", problem.as_deref()?, remark.fix))
            }
            _ => None,
        })
    }
}

/// The JSON kind of a value.
pub(crate) fn kind_of(value: &Value) -> json::Kind {
    match value {
        Value::Null => json::Kind::Null,
        Value::Bool(_) => json::Kind::Boolean,
        Value::Number(_) => json::Kind::Number,
        Value::String(_) => json::Kind::String,
        Value::Array(_) => json::Kind::Array,
        Value::Object(_) => json::Kind::Object,
    }
}
