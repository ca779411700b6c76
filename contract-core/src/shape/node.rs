//! One place in a shape.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::{Annotation, Choice, Flat, Form, Ints, Object, Probe, Remark, Rest, kind_of};
use crate::json;
use crate::shape::keyword::Keyword;
use crate::shape::list::ListRule;
use crate::shape::source::SchemaJudge;

/// The shape of one value.
#[derive(Clone, Default)]
pub struct Node {
    pub(crate) kind: Kind,
    pub(crate) description: Option<String>,
    /// JSON Schema keywords that the `schema` layer judges.
    pub(crate) keywords: Vec<(Keyword, Value)>,
    /// The test of `keywords` alone. It is compiled when a reading first needs it, which is after
    /// the shape is finished.
    pub(crate) keyword_judge: OnceLock<Option<Arc<dyn SchemaJudge>>>,
    /// Keywords that only tell the model what an invariant or the Rust type enforces.
    pub(crate) hints: Vec<(Keyword, Value)>,
    /// Rules that only tell the model the same way, but in words, since no keyword says them.
    pub(crate) notes: Vec<String>,
    pub(crate) annotations: Vec<Annotation>,
    /// The `one_of` rule on the value. Its list is read when a schema is written.
    pub(crate) list: Option<ListRule>,
    /// The value must be copied from a source text.
    pub(crate) is_quote: bool,
    /// For each `origin` rule on the value, the tools and the paths that it names.
    pub(crate) origins: Vec<&'static [(&'static str, &'static str)]>,
    /// No string in the value is searched for debris.
    pub(crate) is_verbatim: bool,
    /// A rule on the value has neither `retry` nor `warn`.
    pub(crate) has_final_rule: bool,
    /// The questions that are put to the Rust type.
    pub(crate) probes: Vec<Probe>,
    /// What `lint` says of the invariants here.
    pub(crate) remarks: Vec<Remark>,
    /// serde copies the value into a buffer before the type sees it.
    pub(crate) buffered: bool,
    /// serde's own verdict on the value cannot be relied on, so a single pass must not accept it.
    pub(crate) unsure: bool,
    /// How the value is flattened into an object, until the two are merged. The key of a map can
    /// only be `Doubled`.
    pub(crate) flat: Option<Flat>,
    /// This is a union that was made by flattening an enum or an `Option`, so each branch has a
    /// copy of the object's named fields.
    pub(crate) shares_fields: bool,
    /// The value is a `Json`, whose numbers must not be rounded.
    pub(crate) keeps_digits: bool,
    /// Why no schema can say this, and the fix.
    pub(crate) unsayable: Option<(&'static str, &'static str)>,
}

/// The structure of a value.
#[derive(Clone, Default)]
pub(crate) enum Kind {
    #[default]
    Any,
    Never,
    Null,
    Boolean,
    /// An integer. One from a run-time schema has no Rust type to give it a range.
    Integer(Option<Ints>),
    Number {
        /// The number is read into an `f32`.
        single: bool,
    },
    /// A string of digits. A number is read as its digits.
    #[cfg_attr(not(feature = "rust_decimal"), expect(dead_code))]
    Decimal(Form),
    String(Option<Form>),
    Enum(Vec<Choice>),
    Array {
        item: Box<Node>,
        length: Option<usize>,
    },
    Tuple(Vec<Node>),
    Object(Object),
    Union(Vec<Node>),
    /// The definition with this index.
    Ref(usize),
    /// Parts still to be merged. None is left in a finished shape.
    All(Vec<Node>),
}

impl Kind {
    /// Whether a JSON value of this kind can fit. The answer is no for a union or a reference, which
    /// only [`Shape::takes`](super::Shape::takes) can look into.
    pub(super) fn takes_itself(&self, kind: json::Kind) -> bool {
        match self {
            Self::Any => true,
            Self::Null => kind == json::Kind::Null,
            Self::Boolean => kind == json::Kind::Boolean,
            Self::Integer(_) | Self::Number { .. } => kind == json::Kind::Number,
            Self::Decimal(_) => matches!(kind, json::Kind::String | json::Kind::Number),
            Self::String(_) => kind == json::Kind::String,
            Self::Enum(choices) => choices.iter().any(|choice| kind_of(&choice.value) == kind),
            Self::Array { .. } | Self::Tuple(_) => kind == json::Kind::Array,
            Self::Object(_) => kind == json::Kind::Object,
            Self::Never | Self::Union(_) | Self::Ref(_) | Self::All(_) => false,
        }
    }
}

impl Node {
    pub(crate) fn of(kind: Kind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }

    /// A node that no schema can say, and that every dialect therefore refuses.
    pub(crate) fn unsayable(problem: &'static str, fix: &'static str) -> Self {
        Self {
            unsayable: Some((problem, fix)),
            ..Self::of(Kind::Never)
        }
    }

    /// Whether a union must keep this branch: a value may fit it, or there is a reason to report
    /// why none can.
    pub(crate) fn counts_as_branch(&self) -> bool {
        !matches!(self.kind, Kind::Never) || self.unsayable.is_some()
    }

    pub(crate) fn list(item: Self, length: Option<usize>) -> Self {
        Self::of(Kind::Array {
            item: Box::new(item),
            length,
        })
    }

    pub(crate) fn map(key: Self, value: Self) -> Self {
        Self::of(Kind::Object(Object {
            props: Vec::new(),
            rest: Rest::Entries(Box::new((key, value))),
        }))
    }

    /// Takes on all that `other` says beside its kind. Its description comes first.
    pub(crate) fn absorb(&mut self, other: &Self) {
        self.description = match (&other.description, self.description.take()) {
            (Some(outer), Some(inner)) if *outer != inner => Some(format!("{outer}\n{inner}")),
            (outer, inner) => inner.or_else(|| outer.clone()),
        };
        self.keywords.extend_from_slice(&other.keywords);
        self.hints.extend_from_slice(&other.hints);
        self.notes.extend_from_slice(&other.notes);
        self.annotations.extend_from_slice(&other.annotations);
        self.list = self.list.or(other.list);
        self.origins.extend_from_slice(&other.origins);
        self.is_quote |= other.is_quote;
        self.has_final_rule |= other.has_final_rule;
        self.is_verbatim |= other.is_verbatim;
        self.probes.extend_from_slice(&other.probes);
        self.remarks.extend_from_slice(&other.remarks);
        self.buffered |= other.buffered;
        self.unsure |= other.unsure;
        self.flat = other.flat.or(self.flat);
        self.shares_fields |= other.shares_fields;
        self.keeps_digits |= other.keeps_digits;
        self.unsayable = self.unsayable.or(other.unsayable);
    }

    /// The node of the element at `index`, if this is a list or a tuple that has one.
    pub(crate) fn element(&self, index: usize) -> Option<&Self> {
        match &self.kind {
            Kind::Array { item, .. } => Some(item),
            Kind::Tuple(items) => items.get(index),
            _ => None,
        }
    }

    /// The nodes directly inside this one.
    pub(crate) fn children(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Array { item, .. } => vec![item],
            Kind::Tuple(nodes) | Kind::Union(nodes) | Kind::All(nodes) => nodes.iter().collect(),
            Kind::Object(object) => {
                let mut nodes: Vec<_> = object.props.iter().map(|prop| &prop.node).collect();
                if let Rest::Entries(entry) = &object.rest {
                    nodes.extend([&entry.0, &entry.1]);
                }
                nodes
            }
            _ => Vec::new(),
        }
    }

    /// This node and all inside it, without following references.
    pub(crate) fn descendants(&self) -> Vec<&Self> {
        let mut nodes = vec![self];
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            nodes.extend(node.children());
            next += 1;
        }
        nodes
    }

    /// Each definition that this node refers to, once for each reference.
    pub(crate) fn references(&self) -> Vec<usize> {
        match self.kind {
            Kind::Ref(def) => vec![def],
            _ => self
                .children()
                .into_iter()
                .flat_map(Self::references)
                .collect(),
        }
    }

    /// Whether a strict dialect sends the node's values, or some of them, as JSON text.
    pub(crate) fn may_be_json_text(&self) -> bool {
        match &self.kind {
            Kind::Any => true,
            Kind::Enum(choices) => choices.iter().any(|choice| {
                matches!(
                    kind_of(&choice.value),
                    json::Kind::Array | json::Kind::Object
                )
            }),
            _ => false,
        }
    }
}
