//! What a derived type says of its own invariants, for `lint` to report.

use std::sync::{Arc, LazyLock};

use super::{Node, Shape};
use crate::json;
use crate::json::path::KeySegment;
use crate::verdict::{Finding, Severity};

/// The fix for a rule that would not run.
const REACH_THE_RULES: &str = "derive `LlmContract` on each type in between, and hold it with no \
    `as` or `opaque`; if your own code runs those rules, write `#[contract(checked_elsewhere)]`";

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
#[derive(Clone)]
pub(crate) enum Condition {
    Always,
    /// The node takes none of these kinds.
    TakesNoneOf(&'static [json::Kind]),
    /// A rule would not run, for the reason that this gives. No value is accepted then.
    Refusal(Arc<LazyLock<Option<String>, Problem>>),
}

type Problem = Box<dyn FnOnce() -> Option<String> + Send>;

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

    /// Makes the remark that refuses a contract, if `problem` names a rule that would not run.
    pub(crate) fn refusal(problem: impl FnOnce() -> Option<String> + Send + 'static) -> Self {
        Self {
            condition: Condition::Refusal(Arc::new(LazyLock::new(Box::new(problem)))),
            ..Self::new(Severity::Refused, "", REACH_THE_RULES)
        }
    }
}

/// Adds to `findings` the remarks on `node`, which stands at `path`.
pub(crate) fn add_remarks(shape: &Shape, node: &Node, path: &str, findings: &mut Vec<Finding>) {
    for remark in &node.remarks {
        let Some(message) = message_of(shape, remark, node) else {
            continue;
        };
        let mut path = path.to_owned();
        path.extend(remark.keys.iter().map(|key| KeySegment(key).to_string()));
        let finding = Finding::new(remark.severity, &path, message, Some(remark.fix));
        if !findings.contains(&finding) {
            findings.push(finding);
        }
    }
}

/// Gives the message of a remark on `node`, if its condition is met.
fn message_of<'r>(shape: &Shape, remark: &'r Remark, node: &Node) -> Option<&'r str> {
    match &remark.condition {
        Condition::TakesNoneOf(kinds) if kinds.iter().any(|&kind| shape.takes(node, kind)) => None,
        Condition::Always | Condition::TakesNoneOf(_) => Some(&remark.message),
        Condition::Refusal(problem) => problem.as_deref(),
    }
}
