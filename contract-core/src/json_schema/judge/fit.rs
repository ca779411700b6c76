//! Whether a value fits a subschema as plain JSON Schema, with its objects open.
//!
//! Unlike `jsonschema`, this knows each keyword in every draft, and compares numbers by their
//! digits.

use std::collections::{HashMap, HashSet};

use jsonschema::Draft;
use jsonschema::json::Json as _;
use serde_json::Value;

use super::budget;
use super::lookup::Lookup;
use super::tape::{Tape, View};
use crate::json::stack;
use crate::json::{Item, Kind, number};
use crate::json_schema::assertions::format::Settings;
use crate::json_schema::load::graph::{Graph, Id};
use crate::json_schema::load::subschema::Subschema;

/// The outcome of a test is kept if it applied more subschemas than this. Keeping all would cost
/// much memory.
pub(super) const WORTH_KEEPING: usize = 64;

/// The branches of a `oneOf` that closing has ruled out, each for one value of the reply.
#[derive(Clone, Default)]
pub(super) struct Settled(HashSet<(Id, usize)>);

impl Settled {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn rule_out(&mut self, origin: Id, item: Item<'_>) {
        self.0.insert((origin, item.offset()));
    }

    pub(super) fn rules_out(&self, origin: Id, item: Item<'_>) -> bool {
        // A key is judged as a document of its own, so its offset could be taken for the root's.
        item.is_container() && self.0.contains(&(origin, item.offset()))
    }
}

/// Our own test of values against subschemas. Once the budget is spent, its answers mean nothing.
pub(super) struct Fit<'a> {
    graph: &'a Graph,
    settings: Settings,
    settled: &'a Settled,
    /// How many subschemas have been applied.
    steps: usize,
    /// The outcome of each costly test, without which recursive unions take exponential time.
    known: HashMap<(Id, usize), bool>,
}

impl<'a> Fit<'a> {
    pub(super) fn new(graph: &'a Graph, settings: Settings, settled: &'a Settled) -> Self {
        Self {
            graph,
            settings,
            settled,
            steps: 0,
            known: HashMap::new(),
        }
    }

    pub(super) fn steps(&self) -> usize {
        self.steps
    }

    pub(super) fn fits(&mut self, id: Id, item: Item<'_>) -> bool {
        let sub = &self.graph.subs[id];
        self.steps += 1;
        if !budget::spend(budget::SUBSCHEMA) || sub.never || !self.has_type(&sub.types(), item) {
            return false;
        }
        if !item.is_container() {
            return stack::deeper(|| self.fits_keywords(sub, item));
        }
        if let Some(&known) = self.known.get(&(id, item.offset())) {
            return known;
        }
        let before = self.steps;
        let fits = stack::deeper(|| self.fits_keywords(sub, item));
        if self.steps - before > WORTH_KEEPING {
            self.known.insert((id, item.offset()), fits);
        }
        fits
    }

    /// Whether the value has one of `types`. An empty list allows any type.
    pub(super) fn has_type(&self, types: &[&str], item: Item<'_>) -> bool {
        if types.is_empty() || types.contains(&item.kind().name()) {
            return true;
        }
        if item.kind() != Kind::Number
            || !types.contains(&"integer")
            || !budget::spend_on(item.raw())
        {
            return false;
        }
        match self.settings.draft {
            Draft::Draft4 => number::is_plain_integer(item.raw()),
            _ => number::is_integer(item.raw()),
        }
    }

    fn fits_keywords(&mut self, sub: &'a Subschema, item: Item<'_>) -> bool {
        if !sub
            .assertions
            .iter()
            .all(|assertion| assertion.holds(self.settings, item))
        {
            return false;
        }
        let fits_content = match item.kind() {
            Kind::Object => self.fits_object(sub, item),
            Kind::Array => self.fits_array(sub, item),
            _ => true,
        };
        fits_content && self.fits_parts(sub, item) && self.fits_unevaluated(sub, item)
    }

    fn fits_parts(&mut self, sub: &'a Subschema, item: Item<'_>) -> bool {
        self.required_parts(sub, item)
            .into_iter()
            .all(|part| self.fits(part, item))
            && (sub.any_of.is_empty() || sub.any_of.iter().any(|&branch| self.fits(branch, item)))
            && (sub.one_of.is_empty() || self.fitting(&sub.one_of, item).len() == 1)
            && !sub.not.is_some_and(|not| self.fits(not, item))
    }

    /// Gives the parts that `item` must fit as well. Those are all that apply to it, except the
    /// branches of unions.
    pub(super) fn required_parts(&mut self, sub: &Subschema, item: Item<'_>) -> Vec<Id> {
        let mut parts = Vec::from_iter(sub.reference);
        parts.extend(&sub.all_of);
        if let Some(condition) = sub.condition {
            parts.extend(if self.fits(condition, item) {
                sub.then
            } else {
                sub.otherwise
            });
        }
        let object = Lookup::new(item);
        parts.extend(
            sub.dependent
                .iter()
                .filter(|(key, _)| object.has(key))
                .map(|(_, id)| *id),
        );
        parts
    }

    /// The branches of a union that `item` fits.
    pub(super) fn fitting(&mut self, branches: &[Id], item: Item<'_>) -> Vec<Id> {
        let mut fitting = branches.to_vec();
        fitting.retain(|&id| {
            !self.settled.rules_out(self.graph.subs[id].origin, item) && self.fits(id, item)
        });
        fitting
    }

    fn fits_object(&mut self, sub: &'a Subschema, item: Item<'_>) -> bool {
        let object = Lookup::new(item);
        if !sub.required().all(|key| object.has(key)) {
            return false;
        }
        let mut ids = Vec::new();
        item.members().all(|(key, value)| {
            ids.clear();
            self.add_member_schemas(sub, &key, &mut ids);
            self.allows_key(sub, &key) && ids.iter().all(|&id| self.fits(id, value))
        })
    }

    /// Adds the subschemas that `sub` itself has for the member `key`.
    pub(super) fn add_member_schemas(&self, sub: &Subschema, key: &str, ids: &mut Vec<Id>) {
        budget::spend_on(key);
        let before = ids.len();
        ids.extend(sub.by_name.get(key));
        for (pattern, id) in sub.patterns.iter().flatten() {
            if pattern.holds_for_key(self.settings, key) {
                ids.push(*id);
            }
        }
        if ids.len() == before {
            ids.extend(sub.additional);
        }
    }

    pub(super) fn allows_key(&mut self, sub: &Subschema, key: &str) -> bool {
        let Some(names) = sub.names else { return true };
        Tape::with_string_node(&mut String::new(), key, |View(name)| self.fits(names, name))
    }

    fn fits_array(&mut self, sub: &'a Subschema, item: Item<'_>) -> bool {
        for (index, element) in item.items().enumerate() {
            let Some(id) = sub.prefix.get(index).copied().or(sub.items) else {
                break;
            };
            if !self.fits(id, element) {
                return false;
            }
        }
        self.contains_enough(sub, item)
    }

    /// Whether an array has as many of the items that `contains` describes as it must.
    pub(super) fn contains_enough(&mut self, sub: &Subschema, array: Item<'_>) -> bool {
        let Some(contains) = sub.contains else {
            return true;
        };
        let count = array
            .items()
            .filter(|&element| self.fits(contains, element))
            .count() as f64;
        let (least, most) = contains_bounds(sub);
        count >= least && most.is_none_or(|most| count <= most)
    }

    fn fits_unevaluated(&mut self, sub: &'a Subschema, item: Item<'_>) -> bool {
        let Some(rule) = unevaluated_rule(sub, item) else {
            return true;
        };
        self.unevaluated(sub, item)
            .into_iter()
            .all(|child| self.fits(rule, child.value))
    }

    /// The members or elements of `item` that neither `sub` nor any part of it that applies has a
    /// schema for.
    pub(super) fn unevaluated<'v>(&mut self, sub: &'a Subschema, item: Item<'v>) -> Vec<Child<'v>> {
        let members = item.members().map(|(key, value)| Child {
            position: ChildPosition::Key(key),
            value,
        });
        let elements = item.items().enumerate().map(|(index, value)| Child {
            position: ChildPosition::Index(index),
            value,
        });
        let mut left: Vec<_> = members.chain(elements).collect();
        let mut pending = vec![sub];
        while let Some(part) = pending.pop() {
            let has_own_rule = !std::ptr::eq(part, sub) && unevaluated_rule(part, item).is_some();
            if has_own_rule || !budget::spend(budget::SUBSCHEMA + left.len()) {
                return Vec::new();
            }
            left.retain(|child| !self.evaluates(part, child));
            let parts = self.applying_parts(part, item);
            pending.extend(parts.into_iter().map(|id| &self.graph.subs[id]));
        }
        left
    }

    fn evaluates(&mut self, sub: &Subschema, child: &Child<'_>) -> bool {
        match &child.position {
            ChildPosition::Key(key) => {
                let mut ids = Vec::new();
                self.add_member_schemas(sub, key, &mut ids);
                !ids.is_empty()
            }
            ChildPosition::Index(index) => {
                *index < sub.prefix.len()
                    || sub.items.is_some()
                    || sub
                        .contains
                        .is_some_and(|contains| self.fits(contains, child.value))
            }
        }
    }

    /// The parts whose members and elements count as evaluated.
    fn applying_parts(&mut self, sub: &Subschema, item: Item<'_>) -> Vec<Id> {
        let mut parts = self.required_parts(sub, item);
        parts.extend(
            sub.condition
                .filter(|&condition| self.fits(condition, item)),
        );
        for branches in [&sub.any_of, &sub.one_of] {
            let fitting = self.fitting(branches, item);
            // With no fitting branch the value fails anyway, and its keys should not be reported as
            // unknown too.
            parts.extend(if fitting.is_empty() {
                branches
            } else {
                &fitting
            });
        }
        parts
    }
}

/// A member or an element.
pub(super) struct Child<'a> {
    position: ChildPosition<'a>,
    pub(super) value: Item<'a>,
}

enum ChildPosition<'a> {
    Key(std::borrow::Cow<'a, str>),
    Index(usize),
}

/// The `unevaluatedProperties` or `unevaluatedItems` of `sub` that is for a value of this kind.
pub(super) fn unevaluated_rule(sub: &Subschema, item: Item<'_>) -> Option<Id> {
    match item.kind() {
        Kind::Object => sub.unevaluated,
        Kind::Array => sub.unevaluated_items,
        _ => None,
    }
}

/// The least and the most items that must fit `contains`.
pub(super) fn contains_bounds(sub: &Subschema) -> (f64, Option<f64>) {
    let bound = |name| sub.plain.get(name).and_then(Value::as_f64);
    (bound("minContains").unwrap_or(1.0), bound("maxContains"))
}
