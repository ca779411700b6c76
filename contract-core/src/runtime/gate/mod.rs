//! Gates for workflows: verify and branch, verify and persist. Decisions only; the caller does the writing.

mod parse;
mod step;

use std::fmt;

use serde_json::Value;

pub use step::{Decision, GateStep, Next, SlateWrite, WriteMode};

use crate::checker::Checker;
use crate::contract::Contract;
use crate::json::Json;
use crate::model::Finding;
use crate::model::SchemaError;
use crate::model::verdict::Rejection;

/// A yes-or-no question about a reply. It never fails on one: no JSON is simply "no".
///
/// ```
/// use contract_core::{Gate, Layer};
/// use serde_json::json;
///
/// let gate = Gate::new(json!({ "required": ["grade"], "properties": { "grade": { "type": "integer", "minimum": 7 } } }))?;
/// assert!(gate.matches(r#"I give it {"grade": 8}"#));
/// assert_eq!(gate.why_not("It is fine.").unwrap().layer(), Layer::Extract);
/// # Ok::<(), contract_core::SchemaError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gate(Checker<Json>);

impl Gate {
    /// A gate with the defaults of [`Contract::new`], so objects are closed.
    ///
    /// # Errors
    /// If the schema is invalid.
    pub fn new(schema: Value) -> Result<Self, SchemaError> {
        Contract::new(schema).map(|contract| Self(contract.checker()))
    }

    /// Whether the reply's answer fits.
    pub fn matches(&self, reply: &str) -> bool {
        self.why_not(reply).is_none()
    }

    /// Why the reply does not match; `None` if it does.
    pub fn why_not(&self, reply: &str) -> Option<Rejection> {
        self.0.check(reply).err()
    }

    /// Where the gate lets through more than its author likely meant, each with the fix.
    pub fn warnings(&self) -> Vec<Finding> {
        self.0.contract.warnings()
    }
}

/// A gate with a checker's options.
impl From<Checker<Json>> for Gate {
    fn from(checker: Checker<Json>) -> Self {
        Self(checker)
    }
}

/// The gates of a workflow: a list of steps, or one bare step. Keys that are not ours are left alone.
///
/// ```
/// use contract_core::{Next, Workflow};
/// use serde_json::json;
///
/// let workflow = Workflow::new(&json!([
///     { "id": "rewrite", "systemPrompt": "Improve the draft." },
///     { "id": "review", "if": { "jsonMatches": { "const": true }, "else": { "jump": { "stepId": "rewrite" } } } },
/// ]))?;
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
    /// For a misspelt key in a gate, an invalid schema, a jump to no step of a list, or a name that would leave the
    /// slates' folder.
    pub fn new(steps: &Value) -> Result<Self, GateError> {
        Self::with(steps, Gate::new)
    }

    /// Like [`new`](Self::new), with `gate` making each gate from its schema, to give it other options.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn with(
        steps: &Value,
        gate: impl Fn(Value) -> Result<Gate, SchemaError>,
    ) -> Result<Self, GateError> {
        parse::steps(steps, &gate).map(|steps| Self { steps })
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

/// A fault in a workflow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GateError {
    pointer: String,
    message: String,
}

impl GateError {
    /// Where it is, as a JSON Pointer into the steps, such as `/1/if/then`.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// What is wrong, and what to do.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for GateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}: {}", self.pointer, self.message)
    }
}

impl std::error::Error for GateError {}
