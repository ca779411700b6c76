//! One place in a shape.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::Remark;
use crate::json::Item;
use crate::json::de::DeError;
use crate::json::path::Path;
use crate::model::keyword::Keyword;
use crate::model::source::SchemaJudge;
use crate::model::walk::Walk;

/// The shape of one value.
#[derive(Clone, Default)]
pub struct Node {
    pub(crate) kind: Kind,
    pub(crate) description: Option<String>,
    /// JSON Schema keywords that the `schema` layer judges.
    pub(crate) keywords: Vec<(Keyword, Value)>,
    /// Tests `keywords` alone. It is compiled when a reading first needs it, after the shape is finished.
    pub(crate) keyword_judge: OnceLock<Option<Arc<dyn SchemaJudge>>>,
    /// Keywords that only tell the model what an invariant or the Rust type enforces.
    pub(crate) hints: Vec<(Keyword, Value)>,
    /// The same, for rules that no keyword says.
    pub(crate) notes: Vec<String>,
    pub(crate) probes: Vec<Probe>,
    /// What `lint` says of the invariants here.
    pub(crate) remarks: Vec<Remark>,
    /// serde copies the value into a buffer before the type sees it.
    pub(crate) buffered: bool,
    /// serde's own verdict on the value cannot be relied on, so a single pass must not accept it.
    pub(crate) unsure: bool,
    /// How the value is flattened into an object, until the two are merged. On a map's key, only `Doubled`.
    pub(crate) flat: Option<Flat>,
    /// A union made by flattening an enum or an `Option`: each branch has a copy of the object's named fields.
    pub(crate) shares_fields: bool,
    /// The value is a `Json`, whose numbers must not be rounded.
    pub(crate) keeps_digits: bool,
    /// Why no schema can say this, and the fix.
    pub(crate) unsayable: Option<(&'static str, &'static str)>,
}

#[derive(Clone, Default)]
pub(crate) enum Kind {
    #[default]
    Any,
    Never,
    Null,
    Boolean,
    Integer(Option<Ints>),
    Number {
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
    Ref(usize),
    /// Parts still to be merged. None is left in a finished shape.
    All(Vec<Node>),
}

/// The values of a Rust integer type.
#[derive(Clone, Copy)]
pub(crate) struct Ints {
    pub(crate) min: i128,
    pub(crate) max: u128,
    pub(crate) zero: bool,
}

impl Ints {
    #[inline]
    pub(crate) fn holds_signed(self, value: i128) -> bool {
        value >= self.min
            && u128::try_from(value)
                .ok()
                .is_none_or(|value| self.holds_unsigned(value))
    }

    #[inline]
    pub(crate) fn holds_unsigned(self, value: u128) -> bool {
        value <= self.max && (value != 0 || self.zero)
    }

    /// `digits` is an integer in its one plain spelling.
    pub(crate) fn holds(self, digits: &str) -> bool {
        digits.parse().map_or_else(
            |_| digits.parse().is_ok_and(|n| self.holds_signed(n)),
            |n| self.holds_unsigned(n),
        )
    }
}

/// The spelling that a string must have, since most parsers take more than the format that was asked for.
#[derive(Clone, Copy)]
pub(crate) struct Form {
    /// As in "expected a date".
    pub(crate) what: &'static str,
    pub(crate) fits: fn(&str) -> bool,
    /// Whether the type takes a string that fits.
    pub(crate) parses: fn(&str) -> bool,
}

/// One value of an enum.
#[derive(Clone)]
pub struct Choice {
    pub(crate) value: Value,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) description: Option<&'static str>,
}

impl Choice {
    pub(crate) fn matches(&self, item: Item<'_>) -> bool {
        item.equals(&self.value)
            || item
                .str()
                .is_some_and(|name| self.aliases.contains(&&*name))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Object {
    pub(crate) props: Vec<Prop>,
    pub(crate) rest: Rest,
}

impl Object {
    pub(crate) fn has_doubled_keys(&self) -> bool {
        self.props.iter().any(|prop| prop.flat == Flat::Doubled)
            || matches!(&self.rest, Rest::Entries(entry) if entry.0.flat == Some(Flat::Doubled))
    }

    /// The key and the value of an object that has no named fields.
    pub(crate) fn as_map(&self) -> Option<(&Node, &Node)> {
        match &self.rest {
            Rest::Entries(entry) if self.props.is_empty() => Some((&entry.0, &entry.1)),
            _ => None,
        }
    }
}

/// What an object does with keys that it does not name.
#[derive(Clone, Default)]
pub(crate) enum Rest {
    #[default]
    Closed,
    /// Takes them, without asking for them.
    Open,
    /// Takes keys and values of these shapes.
    Entries(Box<(Node, Node)>),
}

/// A named field.
#[derive(Clone)]
pub struct Prop {
    pub(crate) name: String,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) node: Node,
    pub(crate) presence: Presence,
    /// Tells a union's branches apart, by being there or by its one value.
    pub(crate) tag: bool,
    pub(crate) flat: Flat,
}

/// How serde reads a key of an object that has flattened fields.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flat {
    /// As one of the object's own fields.
    Named,
    /// For a flattened type that takes the key out of the object.
    Taken,
    /// For a flattened type that leaves the key for those after it.
    Left,
    /// For a flattened type, and for a flattened map as well.
    Doubled,
}

impl Prop {
    pub(crate) fn is_named(&self, key: &str) -> bool {
        self.name == key || self.aliases.contains(&key)
    }

    /// The one value of a tag that names its variant by its value, and not by its key.
    pub(crate) fn variant_name(&self) -> Option<&Choice> {
        match &self.node.kind {
            Kind::Enum(choices) if self.tag && choices.len() == 1 => choices.first(),
            _ => None,
        }
    }
}

/// What a missing key means.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    /// It is a fault.
    Required,
    /// The same as `null`.
    Optional,
    /// Something else than `null`, such as a default.
    Defaulted,
}

/// A question that only the Rust type can answer, asked of a value's own JSON.
#[derive(Clone)]
pub(crate) struct Probe {
    pub(crate) test: Test,
    /// Keys of the same object that belong to another type.
    pub(crate) hidden: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum Test {
    /// Does the type take it?
    Holds(fn(&str) -> Result<(), DeError>),
    /// Does serde pick the variant with this index?
    Variant(fn(&str) -> Option<usize>, usize),
    /// Does serde read a flattened `Option` as `Some`?
    Present(fn(&str) -> bool),
    /// Which item of a set, or key of a map, is the first to equal an earlier one?
    Repeat(fn(&str) -> Option<usize>),
    /// Do the invariants of the type that it is read through hold?
    Rules(fn(&str, &Path<'_>, &mut Walk<'_>)),
}

impl Node {
    pub(crate) fn of(kind: Kind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }

    pub(crate) fn probed(mut self, test: Test) -> Self {
        self.probes.push(Probe {
            test,
            hidden: Vec::new(),
        });
        self
    }

    pub(crate) fn hinted(mut self, name: &str, value: impl Into<Value>) -> Self {
        if let Some(keyword) = Keyword::from_name(name) {
            self.hints.push((keyword, value.into()));
        }
        self
    }

    pub(crate) fn unsayable(problem: &'static str, fix: &'static str) -> Self {
        Self {
            unsayable: Some((problem, fix)),
            ..Self::of(Kind::Never)
        }
    }

    /// Whether a union must keep this branch: a value may fit it, or there is a reason to report why none can.
    pub(crate) fn counts_as_branch(&self) -> bool {
        !matches!(self.kind, Kind::Never) || self.unsayable.is_some()
    }

    /// Whether a value that has this shape is right whatever Rust type reads it. A form is enforced by its own
    /// type's parser, and what a float, a set or a map would lose depends on the type too.
    pub(crate) fn suits_any_type(&self) -> bool {
        match &self.kind {
            Kind::Null | Kind::Boolean | Kind::Integer(_) | Kind::String(None) => true,
            Kind::Union(branches) => branches.iter().all(Self::suits_any_type),
            _ => false,
        }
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
        self.probes.extend_from_slice(&other.probes);
        self.remarks.extend_from_slice(&other.remarks);
        self.buffered |= other.buffered;
        self.unsure |= other.unsure;
        self.flat = other.flat.or(self.flat);
        self.shares_fields |= other.shares_fields;
        self.keeps_digits |= other.keeps_digits;
        self.unsayable = self.unsayable.or(other.unsayable);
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
}
