//! One step's gate, and the decision that it makes of a reply.

use std::path::PathBuf;

use super::{Decision, Gate, Next, SlateWrite, WriteMode};
use crate::json::Json;
use crate::json::path::Path;
use crate::reply::Completion;
use crate::verdict::{Accepted, Fault, Finding, Layer, Rejection, Violation};

/// A step of a [`Workflow`](super::Workflow) that has `if`, `slateWrite` or both.
///
/// ```
/// use contract_core::{Completion, Layer, Next, Workflow};
/// use serde_json::json;
///
/// let workflow = Workflow::new(&json!({ "if": {
///     "jsonMatches": { "type": "integer", "minimum": 7 },
///     "else": { "jump": { "stepId": "rewrite" } },
/// } }))?;
/// let step = &workflow.steps()[0];
/// assert_eq!(step.decide("8").next, Next::Continue);
///
/// // A reply that was cut does not match, whatever its text is.
/// let decision = step.decide_completion(&Completion::from_text("8").with_finish_reason("length"));
/// assert_eq!(decision.next, Next::Jump("rewrite".into()));
/// assert_eq!(decision.verdict.unwrap_err().layer(), Layer::Truncation);
/// # Ok::<(), contract_core::GateError>(())
/// ```
#[derive(Clone, Debug)]
pub struct GateStep {
    pub(super) id: Option<String>,
    /// The `if`, or the `slateWrite` of a step that has no `if`. It says where to go.
    pub(super) first: Branch,
    /// The `slateWrite` of a step that has both.
    pub(super) second: Option<Branch>,
}

/// A gate, and what follows from each answer.
#[derive(Clone, Debug)]
pub(super) struct Branch {
    pub(super) gate: Gate,
    /// Where the schema stands in the workflow.
    pub(super) pointer: String,
    pub(super) then: Next,
    pub(super) otherwise: Next,
    pub(super) write: Option<Destination>,
}

/// Where and how a branch writes when its gate matches.
#[derive(Clone, Debug)]
pub(super) struct Destination {
    pub(super) path: PathBuf,
    pub(super) mode: WriteMode,
    /// The field to write. With none, the whole answer is written.
    pub(super) field: Option<String>,
}

impl GateStep {
    /// The step's id. A step may have none.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The hash of the gate's schema. In a step with both gates, it is that of the `if`.
    pub fn schema_hash(&self) -> &str {
        self.first.gate.checker.schema_hash()
    }

    /// Lists the places where the step may let through more than its author meant. Each path
    /// points into the workflow.
    pub fn warnings(&self) -> Vec<Finding> {
        let mut warnings = self.first.warnings();
        if let Some(second) = &self.second {
            warnings.extend(second.warnings());
        }
        warnings
    }

    /// Decides on a reply's text.
    pub fn decide(&self, reply: &str) -> Decision {
        self.decide_completion(&Completion::from_text(reply))
    }

    /// Decides on what a provider sent. A reply that was cut or refused does not match.
    ///
    /// In a step with both `if` and `slateWrite`, the `if` says where to go, and the step matches
    /// only if both do.
    pub fn decide_completion(&self, completion: &Completion) -> Decision {
        let mut writes = Vec::new();
        let mut verdict = self.first.check(completion, &mut writes);
        let next = match verdict {
            Ok(_) => self.first.then.clone(),
            Err(_) => self.first.otherwise.clone(),
        };
        if verdict.is_ok()
            && let Some(second) = &self.second
        {
            verdict = second.check(completion, &mut writes);
        }
        // Nothing is written unless the whole step matches.
        if verdict.is_err() {
            writes.clear();
        }
        Decision {
            verdict,
            next,
            writes,
        }
    }
}

impl Branch {
    /// Checks the reply. If it matches, what this branch writes is added to `writes`.
    fn check(
        &self,
        completion: &Completion,
        writes: &mut Vec<SlateWrite>,
    ) -> Result<Accepted<Json>, Rejection> {
        let checker = &self.gate.checker;
        let answer = self.gate.check(completion)?;
        if let Some(destination) = &self.write {
            match destination.write_for(&answer) {
                Ok(write) => writes.push(write),
                Err(fault) => return Err(checker.run().reject(fault, completion.raw())),
            }
        }
        Ok(answer)
    }

    fn warnings(&self) -> Vec<Finding> {
        let mut warnings = self.gate.warnings();
        for warning in &mut warnings {
            // The path is `#` and a pointer into the schema, so the schema's own pointer goes
            // between.
            warning.path.insert_str(1, &self.pointer);
        }
        warnings
    }
}

impl Destination {
    fn write_for(&self, answer: &Json) -> Result<SlateWrite, Fault> {
        let mut content = match &self.field {
            Some(name) => field_text(answer, name)?,
            None => answer.to_string(),
        };
        if !content.ends_with('\n') {
            content.push('\n');
        }
        Ok(SlateWrite {
            path: self.path.clone(),
            mode: self.mode,
            content,
        })
    }
}

/// Gives a string field as plain text, and any other as JSON. The schema may leave the field
/// optional, but without it there is nothing to write, so the reply does not match.
fn field_text(answer: &Json, name: &str) -> Result<String, Fault> {
    answer.with(|answer| {
        let field = answer.get(name);
        if !field.exists() {
            return Err(Fault::one(
                Layer::Schema,
                Violation::missing(&Path::Root, name),
            ));
        }
        match field.str() {
            Some(text) => Ok(text.into_owned()),
            None => Ok(field.raw().to_owned()),
        }
    })
}
