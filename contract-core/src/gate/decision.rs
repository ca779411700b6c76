//! What a step makes of a reply: a verdict, where to go, and what to write.

use std::fmt;
use std::path::PathBuf;

use crate::json::Json;
use crate::verdict::{Accepted, Rejection};

/// Where a workflow goes after a step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Next {
    /// The workflow goes on to the step after this one.
    Continue,
    /// The workflow goes to the step with this id.
    Jump(String),
}

impl fmt::Display for Next {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Continue => f.write_str("continue"),
            Self::Jump(id) => write!(f, "jump {id}"),
        }
    }
}

/// What a write does to a file that already exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WriteMode {
    /// The entry is added to the end of the file.
    Append,
    /// The entry takes the place of all that the file holds.
    Replace,
}

/// One entry to write.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlateWrite {
    /// The path `slate/folder/file`. It is relative, and has no `..`.
    pub path: PathBuf,
    /// Whether to append or to replace.
    pub mode: WriteMode,
    /// The checked JSON, or one field of it. A field that is a string is given as plain text. It
    /// ends with a newline.
    pub content: String,
}

/// What a step makes of a reply. Nothing has been written yet; that is left to the caller.
///
/// ```
/// use std::path::Path;
///
/// use contract_core::{Next, Workflow, WriteMode};
/// use serde_json::json;
///
/// let workflow = Workflow::new(&json!({ "slateWrite": {
///     "to": { "slate": "Notes", "file": "main.md" },
///     "field": "lesson",
///     "match": { "required": ["lesson"], "properties": { "lesson": { "type": "string" } } },
/// } }))?;
/// let step = &workflow.steps()[0];
///
/// let decision = step.decide(r#"Noted: {"lesson": "Ask first."}"#);
/// assert_eq!(decision.next, Next::Continue);
/// assert_eq!(decision.writes[0].path, Path::new("Notes/main.md"));
/// assert_eq!(decision.writes[0].mode, WriteMode::Append);
/// assert_eq!(decision.writes[0].content, "Ask first.\n");
///
/// let decision = step.decide("I learnt nothing.");
/// assert!(decision.verdict.is_err() && decision.writes.is_empty());
/// # Ok::<(), contract_core::GateError>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decision {
    /// The checked answer, or why the gate did not match.
    pub verdict: Result<Accepted<Json>, Rejection>,
    /// Where to go.
    pub next: Next,
    /// What to write. This is empty unless the gate matched.
    pub writes: Vec<SlateWrite>,
}
