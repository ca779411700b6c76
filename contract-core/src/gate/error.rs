//! A fault in a workflow, as opposed to one in a reply.

use std::fmt;

/// A workflow that cannot be read: where the fault is, what it is, and often a way out.
///
/// ```
/// use contract_core::Workflow;
/// use serde_json::json;
///
/// let error = Workflow::new(&json!([{ "if": { "jsonMatches": true, "tehn": "continue" } }]))
///     .unwrap_err();
/// assert_eq!(error.path(), "#/0/if/tehn");
/// assert_eq!(error.pointer(), "/0/if/tehn");
/// assert_eq!(error.message(), r#"unknown key "tehn"; did you mean `then`?"#);
/// assert_eq!(error.fix(), Some("did you mean `then`?"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GateError {
    path: String,
    message: String,
    fix: Option<String>,
}

impl GateError {
    pub(super) fn new(pointer: &str, problem: impl Into<String>) -> Self {
        Self {
            path: format!("#{pointer}"),
            message: problem.into(),
            fix: None,
        }
    }

    pub(super) fn with_fix(self, fix: impl Into<String>) -> Self {
        let fix = fix.into();
        Self {
            path: self.path,
            message: format!("{}; {fix}", self.message),
            fix: Some(fix),
        }
    }

    /// Where the fault is, such as `#/1/if/then`. This is the form that
    /// [`SchemaError::path`](crate::SchemaError::path) has for an invalid schema.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The [`path`](Self::path) without its `#`, as [`serde_json::Value::pointer`] takes it.
    pub fn pointer(&self) -> &str {
        self.path.strip_prefix('#').unwrap_or(&self.path)
    }

    /// What is wrong. The message ends with the [`fix`](Self::fix), if there is one.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it. There is none where the fault says it all, as for a missing key.
    pub fn fix(&self) -> Option<&str> {
        self.fix.as_deref()
    }
}

impl fmt::Display for GateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.message)
    }
}

impl std::error::Error for GateError {}
