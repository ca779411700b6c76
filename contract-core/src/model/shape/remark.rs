//! What a derived type says of its own invariants, for `lint` to report.

use super::{Node, Shape};
use crate::json;
use crate::json::path::KeySegment;
use crate::model::{Finding, Severity};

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
}

impl Shape {
    /// Adds to `findings` the remarks on `node`, which stands at `path`.
    pub(crate) fn add_remarks(&self, node: &Node, path: &str, findings: &mut Vec<Finding>) {
        for remark in &node.remarks {
            if !self.meets(remark.condition, node) {
                continue;
            }
            let mut path = path.to_owned();
            path.extend(remark.keys.iter().map(|key| KeySegment(key).to_string()));
            let finding = Finding::new(remark.severity, &path, &remark.message, Some(remark.fix));
            if !findings.contains(&finding) {
                findings.push(finding);
            }
        }
    }

    fn meets(&self, condition: Condition, node: &Node) -> bool {
        match condition {
            Condition::Always => true,
            Condition::TakesNoneOf(kinds) => !kinds.iter().any(|&kind| self.takes(node, kind)),
            Condition::IsReadThroughRules(shape) => {
                shape().defs.iter().any(|def| def.node.has_rules_inside())
            }
        }
    }
}
