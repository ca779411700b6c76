//! What a derived type says of its own invariants, for `lint` and for the reader of replies.

use super::{Ints, Kind, Node, Presence, Prop, Shape, Test};
use crate::json;
use crate::json::path::{KeySegment, Path};
use crate::model::keyword::Keyword;
use crate::model::walk::Walk;
use crate::model::{Finding, Severity};

/// Runs the invariants of a type on its JSON.
type Rules = fn(&str, &Path<'_>, &mut Walk<'_>);

/// A finding about a type or one of its fields. It is never written into a schema.
#[derive(Clone)]
pub struct Remark {
    pub(crate) severity: Severity,
    /// The keys that lead from the node to the field.
    pub(crate) keys: &'static [&'static str],
    pub(crate) message: String,
    pub(crate) fix: &'static str,
    pub(crate) condition: Condition,
}

/// When a [`Remark`] holds. It is asked when the shape is finished.
#[derive(Clone, Copy)]
pub(crate) enum Condition {
    Always,
    /// The node takes none of these kinds.
    TakesNoneOf(&'static [json::Kind]),
    /// This other shape has invariants that run on its JSON, and not on its value.
    IsReadThroughRules(fn() -> Shape),
}

impl Remark {
    pub(crate) fn new(severity: Severity, message: impl Into<String>, fix: &'static str) -> Self {
        Self {
            severity,
            keys: &[],
            message: message.into(),
            fix,
            condition: Condition::Always,
        }
    }
}

impl Node {
    /// Adds a remark, if there is one, on the value that `keys` lead to.
    pub fn remark(&mut self, keys: &'static [&'static str], remark: Option<Remark>) {
        self.remarks
            .extend(remark.map(|remark| Remark { keys, ..remark }));
    }

    /// The integers that both the type and its `range` take, in words.
    pub(crate) fn integers_in_words(&self, ints: Ints) -> String {
        let bounds = |wanted: Keyword| {
            let hints = self
                .hints
                .iter()
                .filter(move |(keyword, _)| *keyword == wanted);
            hints.filter_map(|(_, bound)| bound.as_number()?.as_i128())
        };
        let least = bounds(Keyword::Minimum).fold(ints.min, i128::max);
        let ends = bounds(Keyword::Maximum)
            .chain(bounds(Keyword::ExclusiveMaximum).map(|bound| bound - 1));
        // The type's own end may be beyond `i128`, and that of a rule below zero.
        let greatest = match ends.min() {
            Some(end) if end < 0 || end.unsigned_abs() < ints.max => end.to_string(),
            _ => ints.max.to_string(),
        };
        let zero = if ints.zero || least > 0 {
            ""
        } else {
            ", and not 0"
        };
        format!("an integer from {least} to {greatest}{zero}")
    }
}

impl Shape {
    /// Adds to `findings` the remarks on `node`, which stands at `path`.
    pub(crate) fn add_remarks(&self, node: &Node, path: &str, findings: &mut Vec<Finding>) {
        for remark in &node.remarks {
            let holds = match remark.condition {
                Condition::Always => true,
                Condition::TakesNoneOf(kinds) => !kinds.iter().any(|&kind| self.takes(node, kind)),
                Condition::IsReadThroughRules(shape) => {
                    shape().defs.iter().any(|def| has_rules_inside(&def.node))
                }
            };
            if !holds {
                continue;
            }
            let steps: String = remark
                .keys
                .iter()
                .map(|key| KeySegment(key).to_string())
                .collect();
            let finding = Finding::new(
                remark.severity,
                &format!("{path}{steps}"),
                &remark.message,
                Some(remark.fix),
            );
            if !findings.contains(&finding) {
                findings.push(finding);
            }
        }
    }

    /// The rules to run on `null` when the key of `prop` is missing, since serde then reads the field as from that.
    pub(crate) fn rules_for_missing(&self, prop: &Prop) -> Vec<Rules> {
        let mut rules = Vec::new();
        if prop.presence != Presence::Optional || !self.takes(&prop.node, json::Kind::Null) {
            return rules;
        }
        let mut node = &prop.node;
        loop {
            rules.extend(own_rules(node));
            node = match (&node.kind, node.present()) {
                (Kind::Ref(def), _) => &self.defs[*def].node,
                // This is `as` on an `Option`. The `None` of any other `Option` is not read through its inner type.
                (_, Some(inner))
                    if own_rules(inner).next().is_some() && self.takes(inner, json::Kind::Null) =>
                {
                    inner
                }
                _ => return rules,
            };
        }
    }
}

fn has_rules_inside(node: &Node) -> bool {
    own_rules(node).next().is_some() || node.children().into_iter().any(has_rules_inside)
}

fn own_rules(node: &Node) -> impl Iterator<Item = Rules> {
    node.probes.iter().filter_map(|probe| match probe.test {
        Test::Rules(rules) => Some(rules),
        _ => None,
    })
}
