//! Branching and storing in a workflow, by whether a reply fits a schema.
//!
//! A [`Gate`] asks a yes-or-no question about a reply. A [`Workflow`] reads a list of steps that
//! have such gates, and each [`GateStep`] turns a reply into a [`Decision`].
//!
//! ```
//! use contract_core::gate::{Next, Workflow};
//! use serde_json::json;
//!
//! let good_grade = json!({
//!     "properties": { "grade": { "type": "integer", "minimum": 7 } },
//!     "required": ["grade"],
//! });
//! let workflow = Workflow::new(&json!([
//!     { "id": "rewrite", "systemPrompt": "Improve the draft." },
//!     {
//!         "id": "review",
//!         "if": { "jsonMatches": good_grade, "else": { "jump": { "stepId": "rewrite" } } },
//!     },
//! ]))?;
//!
//! let review = workflow.step("review").unwrap();
//! assert_eq!(review.decide(r#"I give it {"grade": 8}."#).next, Next::Continue);
//! assert_eq!(review.decide(r#"I give it {"grade": 4}."#).next, Next::Jump("rewrite".into()));
//! # Ok::<(), contract_core::GateError>(())
//! ```
//!
//! A decision says with [`Next`] where the workflow goes. If the reply matched, it also lists each
//! [`SlateWrite`]: an entry for a slate, which is a plain file of notes. This crate only decides,
//! so you do the writing. The `llm-contract gate` command does both.
//!
//! A gate never fails on a reply. A reply with no JSON in it simply does not match, and
//! [`Gate::why_not`] gives the reason. A mistake in the workflow itself is a [`GateError`] when you
//! read the workflow. [`Gate::warnings`] points out a schema that lets through more than its author
//! likely meant.

// `parse` reads a workflow's steps through `located` values, and `step` turns a reply into a
// `Decision`. To add a key to a gate, list it among the known keys in `parse`, keep its value in a
// `step::Branch`, and act on it in `GateStep::decide_completion`.

mod decision;
mod error;
mod located;
mod parse;
mod step;

use serde_json::Value;

pub use decision::{Decision, Next, SlateWrite, WriteMode};
pub use error::GateError;
pub use step::GateStep;

use crate::checker::Checker;
use crate::contract::Contract;
use crate::json::Json;
use crate::reply::Completion;
use crate::shape::source::Source;
use crate::verdict::{Accepted, Fault, Finding, Layer, Rejection, SchemaError};

/// A yes-or-no question about a reply. No reply makes it fail: one with no JSON is simply a "no".
/// So is `{}`, even if the schema requires nothing.
///
/// ```
/// use contract_core::{Gate, Layer};
/// use serde_json::json;
///
/// let gate = Gate::new(json!({
///     "required": ["grade"],
///     "properties": { "grade": { "type": "integer", "minimum": 7 } },
/// }))?;
/// assert!(gate.matches(r#"I give it {"grade": 8}"#));
/// assert!(!gate.matches(r#"I give it {"grade": 4}"#));
/// assert_eq!(gate.why_not("It is fine.").unwrap().layer(), Layer::Extract);
/// # Ok::<(), contract_core::SchemaError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gate {
    checker: Checker<Json>,
}

impl Gate {
    /// Makes a gate with the defaults of [`Contract::new`], so objects are closed.
    ///
    /// # Errors
    /// Fails where [`Contract::new`] does.
    pub fn new(schema: Value) -> Result<Self, SchemaError> {
        Ok(Self::from(Contract::new(schema)?.checker()))
    }

    /// Says whether the reply's answer fits the schema.
    pub fn matches(&self, reply: &str) -> bool {
        self.why_not(reply).is_none()
    }

    /// Says why the reply does not match, or gives `None` if it does.
    pub fn why_not(&self, reply: &str) -> Option<Rejection> {
        self.check(&Completion::from_text(reply)).err()
    }

    /// A schema that requires nothing takes `{}`, but a model that has said nothing has not passed.
    fn check(&self, completion: &Completion) -> Result<Accepted<Json>, Rejection> {
        let answer = self.checker.check_completion(completion)?;
        if answer.as_str() == "{}" && !self.means_to_pass_empty() {
            let message = "has no fields; a gate needs at least one";
            let fault = Fault::new(Layer::Schema, "min_properties", message);
            return Err(self.checker.run().reject(fault, completion.raw()));
        }
        Ok(answer)
    }

    /// Whether the schema is read as plain JSON Schema, or asks for an empty object in so many words.
    fn means_to_pass_empty(&self) -> bool {
        match self.checker.contract.compiled().source() {
            Source::Given(schema) if schema.is_plain() => true,
            Source::Given(schema) => {
                let root = schema.closed();
                root["const"].is_object() || root["enum"].is_array() || root["maxProperties"] == 0
            }
            Source::Derived(_) => false,
        }
    }

    /// Lists the places where the gate may let through more than its author meant.
    pub fn warnings(&self) -> Vec<Finding> {
        self.checker.contract.warnings()
    }
}

/// Makes a gate with a checker's options.
impl From<Checker<Json>> for Gate {
    fn from(checker: Checker<Json>) -> Self {
        Self { checker }
    }
}

/// The gates of a workflow, which is a list of steps or a single step.
///
/// Only the keys `id`, `if` and `slateWrite` of a step are read. Its other keys belong to the
/// program that runs the workflow, and are left alone.
///
/// ```
/// use contract_core::{Next, Workflow};
/// use serde_json::json;
///
/// let workflow = Workflow::new(&json!([
///     { "id": "rewrite", "systemPrompt": "Improve the draft." },
///     { "id": "review", "if": {
///         "jsonMatches": { "const": true },
///         "else": { "jump": { "stepId": "rewrite" } },
///     } },
/// ]))?;
/// assert!(workflow.step("rewrite").is_none()); // That step has no gate.
///
/// let decision = workflow.step("review").unwrap().decide("false");
/// assert_eq!(decision.next, Next::Jump("rewrite".into()));
/// # Ok::<(), contract_core::GateError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Workflow {
    steps: Vec<GateStep>,
}

impl Workflow {
    /// Reads the steps, as any YAML or JSON parser gives them.
    ///
    /// # Errors
    /// Fails on a misspelt key in a gate, an invalid schema, a jump to a step that is not in the
    /// list, or a name that would leave the slates' folder.
    pub fn new(steps: &Value) -> Result<Self, GateError> {
        Self::with(steps, Gate::new)
    }

    /// Reads the steps, and calls `gate` to make each gate from its schema. Use it to give the
    /// gates other options.
    ///
    /// # Errors
    /// Fails as [`new`](Self::new) does.
    pub fn with(
        steps: &Value,
        gate: impl Fn(Value) -> Result<Gate, SchemaError>,
    ) -> Result<Self, GateError> {
        let steps = parse::steps(steps, &gate)?;
        Ok(Self { steps })
    }

    /// The steps that have a gate.
    pub fn steps(&self) -> &[GateStep] {
        &self.steps
    }

    /// The step with this id, if it has a gate.
    pub fn step(&self, id: &str) -> Option<&GateStep> {
        self.steps.iter().find(|step| step.id() == Some(id))
    }
}
