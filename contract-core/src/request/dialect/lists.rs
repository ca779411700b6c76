//! Writes the lists of `one_of` rules into a schema, as far as the dialect takes them.
//!
//! The lists are read from one context, for one schema. They are never kept.

use std::collections::HashSet;

use serde_json::Value;

use super::profile::Profile;
use crate::shape::context::Context;
use crate::shape::list::{ListRule, Order};
use crate::shape::{Choice, Kind, Node, Shape};
use crate::verdict::{Finding, Severity};

/// The lists that go into one schema.
#[derive(Default)]
pub(super) struct Lists(Vec<List>);

struct List {
    /// The address of the function that reads it. Functions that share one read the same list.
    reader: usize,
    /// Each value, with its description.
    values: Vec<(Value, Option<String>)>,
    is_left_out: bool,
}

impl Lists {
    /// Reads each list of `shape` that `context` has.
    pub(super) fn read(shape: &Shape, context: &dyn Context, profile: &Profile) -> Self {
        let mut lists = Self::default();
        for rule in shape.nodes().filter_map(|node| node.list) {
            if lists.get(rule).is_none() {
                lists.0.extend(List::read(rule, context, profile));
            }
        }
        lists
    }

    /// Takes the longest list out of the schema. Gives `false` if none is left in it.
    pub(super) fn leave_out_longest(&mut self) -> bool {
        let included = self.0.iter_mut().filter(|list| !list.is_left_out);
        let Some(longest) = included.max_by_key(|list| list.values.len()) else {
            return false;
        };
        longest.is_left_out = true;
        true
    }

    fn get(&self, rule: ListRule) -> Option<&List> {
        self.0.iter().find(|list| list.reader == rule.read as usize)
    }

    /// Gives `node` with its list as an enum, or else with the rule in words.
    pub(super) fn apply(
        &self,
        rule: ListRule,
        node: &Node,
        path: &str,
        findings: &mut Vec<Finding>,
    ) -> Node {
        let mut node = Node {
            list: None,
            ..node.clone()
        };
        let Some(list) = self.get(rule) else {
            let note = "the list of `one_of` is not in this schema, which has no context";
            let fix = "write the schema with `checker().context(..)`";
            findings.push(Finding::new(Severity::Note, path, note, Some(fix)));
            node.tell("must be one of the allowed values");
            return node;
        };
        if list.values.is_empty() {
            let problem = "the list of `one_of` is empty, so no value passes";
            findings.push(Finding::new(Severity::Warning, path, problem, None));
            node.tell("no value is allowed");
        } else if list.is_left_out {
            let count = list.values.len();
            node.tell(&format!(
                "must be one of {count} values that are not listed here"
            ));
        } else {
            list.write_into(&mut node, rule);
        }
        node
    }
}

impl List {
    fn read(rule: ListRule, context: &dyn Context, profile: &Profile) -> Option<Self> {
        let mut values = Vec::new();
        let mut seen = HashSet::new();
        let mut is_left_out = false;
        let order = (rule.read)(context, &mut |label, description| match label.to_value() {
            Some(value) if seen.insert(value.clone()) => {
                is_left_out |= value
                    .as_str()
                    .is_some_and(|text| !profile.takes_in_enum(text));
                values.push((value, description.map(ToString::to_string)));
            }
            Some(_) => {}
            None => is_left_out = true,
        })?;
        if order == Order::Random {
            let number = |value: &Value| value.as_number().and_then(|number| number.as_i128());
            values.sort_by(|(a, _), (b, _)| (a.as_str(), number(a)).cmp(&(b.as_str(), number(b))));
        }
        Some(Self {
            reader: rule.read as usize,
            values,
            is_left_out,
        })
    }

    fn write_into(&self, node: &mut Node, rule: ListRule) {
        let mut lines = Vec::from_iter(node.description.take());
        for (value, description) in &self.values {
            if let Some(description) = description.as_ref().filter(|text| !text.is_empty()) {
                lines.push(format!("{value}: {description}"));
            }
        }
        if !lines.is_empty() {
            node.description = Some(lines.join("\n"));
        }

        let values = self.values.iter().map(|(value, _)| value);
        // With `as`, the JSON can be of another kind than the value that is checked.
        let is_same_kind = match node.kind {
            Kind::String(_) => values.clone().all(Value::is_string),
            Kind::Integer(_) => values.clone().all(Value::is_number),
            _ => false,
        };
        if is_same_kind && !rule.is_advice {
            node.kind = Kind::Enum(values.cloned().map(Choice::of).collect());
            // An enum says more than a pattern or a bound, and some providers refuse the two together.
            node.hints.clear();
        } else {
            let names: Vec<_> = values.map(Value::to_string).collect();
            node.tell(&format!("must be one of {}", names.join(", ")));
        }
    }
}
