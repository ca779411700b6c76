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

#[doc(no_inline)]
pub use crate::{Decision, Gate, GateError, GateStep, Next, SlateWrite, Workflow, WriteMode};
