//! The questions about a value that a shape cannot answer, and puts to the Rust type.

use serde::de::DeserializeOwned;

use super::build::{Audience, Builder};
use super::object::is_option;
use super::{Kind, Node, Presence, Prop, Shape};
use crate::json;
use crate::json::de::{DeError, read};
use crate::json::path::Path;
use crate::shape::types::derived::{self, OwnRules};
use crate::shape::walk::Walk;

/// Runs the invariants of a type on its JSON.
pub(crate) type RulesOnJson = fn(&str, &Path<'_>, &mut Walk<'_>);

/// A question that only the Rust type can answer, asked of a value's own JSON.
#[derive(Clone)]
pub(crate) struct Probe {
    pub(crate) test: Test,
    /// Keys of the same object that belong to another type.
    pub(crate) hidden: Vec<String>,
}

/// What a [`Probe`] asks.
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
    Rules(RulesOnJson),
    /// Is the object free of these keys? They are those of skipped fields, which a flattened map
    /// would take, and would write in the field's name.
    Lacks(&'static [&'static str]),
}

impl Node {
    /// Adds a probe.
    pub(crate) fn probed(mut self, test: Test) -> Self {
        self.probes.push(Probe {
            test,
            hidden: Vec::new(),
        });
        self
    }

    /// Asks `holds` whether the type takes a value that has the right shape.
    ///
    /// The shape may be that of another type, whose parser a single pass would never run.
    pub fn holding(mut self, holds: fn(&str) -> Result<(), DeError>) -> Self {
        self.unsure |= !self.suits_any_type();
        self.probed(Test::Holds(holds))
    }

    /// Asks `T` itself.
    pub fn held_by<T: DeserializeOwned>(self) -> Self {
        self.holding(|text| read::<T>(text).map(drop))
    }

    /// Asks `T`, which serde converts from the type that has this shape. That type's own parser
    /// does run.
    pub fn converted_to<T: DeserializeOwned>(self) -> Self {
        self.probed(Test::Holds(|text| read::<T>(text).map(drop)))
    }

    /// Keeps the keys of skipped fields out of any map that is flattened beside them.
    pub fn skipping(self, builder: &Builder, keys: &'static [&'static str]) -> Self {
        match builder.audience {
            Audience::Storage => self,
            Audience::Model | Audience::Hash => self.probed(Test::Lacks(keys)),
        }
    }

    /// Marks a branch of an untagged enum. `pick` gives the index of the variant that serde reads.
    pub fn variant(self, pick: fn(&str) -> Option<usize>, index: usize) -> Self {
        Self {
            buffered: true,
            unsure: true,
            ..self
        }
        .probed(Test::Variant(pick, index))
    }

    /// Whether a value that has this shape is right whatever Rust type reads it. A form is enforced
    /// by its own type's parser, and what a float, a set or a map would lose also depends on the
    /// type.
    pub(crate) fn suits_any_type(&self) -> bool {
        match &self.kind {
            Kind::Null | Kind::Boolean | Kind::Integer(_) | Kind::String(None) => true,
            Kind::Union(branches) => branches.iter().all(Self::suits_any_type),
            _ => false,
        }
    }

    fn has_own_rules(&self) -> bool {
        self.own_rules().next().is_some()
    }

    fn own_rules(&self) -> impl Iterator<Item = RulesOnJson> {
        self.probes.iter().filter_map(|probe| match probe.test {
            Test::Rules(rules) => Some(rules),
            _ => None,
        })
    }

    /// Takes `null` if `T` is an `Option`.
    pub fn nullable_like<T: DeserializeOwned>(self) -> Self {
        if is_option::<T>() {
            self.or_null()
        } else {
            self
        }
    }
}

impl Shape {
    /// Whether a value is read through a type whose invariants run on its JSON.
    pub(crate) fn is_read_through(&self) -> bool {
        self.nodes().any(Node::has_own_rules)
    }

    /// Whether it has a rule from schemars, or a type whose rules take at least as much as `least`.
    pub(crate) fn has_rules(&self, least: OwnRules) -> bool {
        let mut types = self.types.iter().filter_map(|name| derived::find(name));
        types.any(|derived| derived.rules >= least) || self.has_opaque_rules
    }

    /// The rules to run on `null` when the key of `prop` is missing, since serde then reads the
    /// field as it would read `null`.
    pub(crate) fn rules_for_missing(&self, prop: &Prop) -> Vec<RulesOnJson> {
        let mut rules = Vec::new();
        if prop.presence != Presence::Optional || !self.takes(&prop.node, json::Kind::Null) {
            return rules;
        }
        let mut next = Some(&prop.node);
        while let Some(node) = next {
            rules.extend(node.own_rules());
            next = self.inner_reader_of_null(node);
        }
        rules
    }

    /// The node that `node` hands a `null` on to, if there is one.
    fn inner_reader_of_null<'a>(&'a self, node: &'a Node) -> Option<&'a Node> {
        if let Kind::Ref(def) = node.kind {
            return Some(&self.defs[def].node);
        }
        // An `Option` reads `null` through its inner type only when that was given with `as`.
        node.present()
            .filter(|inner| inner.has_own_rules() && self.takes(inner, json::Kind::Null))
    }
}
