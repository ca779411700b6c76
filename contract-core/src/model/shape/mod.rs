//! JSON Schema as a typed tree.
//!
//! A derived type builds one, and a run-time schema is imported into one. Every dialect is written from it,
//! and a reply's strict spellings are read back by it.

pub(crate) mod build;
mod merge;
mod node;
mod recursion;
mod remark;

use serde_json::Value;

pub(crate) use node::Kind;
pub use node::{Choice, Node, Presence, Prop};
pub(crate) use node::{Flat, Form, Ints, Object, Probe, Rest, Test};
pub(crate) use recursion::Fork;
pub(crate) use remark::{Condition, Remark};

use crate::json;
use crate::model::source::{KeywordCompiler, Source};

/// How a map is sent to a provider.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Maps {
    /// As an object with free keys.
    AsObjects,
    /// As a list of `{"key", "value"}`.
    AsEntries,
}

pub(crate) struct Def {
    pub(crate) name: String,
    pub(crate) node: Node,
    /// The size of the Rust type, or 0 if that is not known.
    pub(crate) size: usize,
}

pub(crate) struct Shape {
    pub(crate) root: Node,
    pub(crate) defs: Vec<Def>,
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

    /// Whether a value of this JSON kind can fit, in the type's own JSON.
    pub(crate) fn takes(&self, node: &Node, kind: json::Kind) -> bool {
        match &self.resolve(node).kind {
            Kind::Any => true,
            Kind::Null => kind == json::Kind::Null,
            Kind::Boolean => kind == json::Kind::Boolean,
            Kind::Integer(_) | Kind::Number { .. } => kind == json::Kind::Number,
            Kind::Decimal(_) => matches!(kind, json::Kind::String | json::Kind::Number),
            Kind::String(_) => kind == json::Kind::String,
            Kind::Enum(choices) => choices.iter().any(|choice| kind_of(&choice.value) == kind),
            Kind::Array { .. } | Kind::Tuple(_) => kind == json::Kind::Array,
            Kind::Object(_) => kind == json::Kind::Object,
            Kind::Union(branches) => branches.iter().any(|branch| self.takes(branch, kind)),
            Kind::Never | Kind::Ref(_) | Kind::All(_) => false,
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
        while let (None, Kind::Ref(def)) = (&node.description, &node.kind) {
            node = &self.defs[*def].node;
        }
        node.description.as_deref()
    }
}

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
