//! A fault in a schema, as opposed to one in a reply.

use std::fmt;

use serde::Serialize;

/// A schema that is invalid, or that a dialect cannot express: where, why, and a way out.
///
/// ```
/// use contract_core::{Dialect, LlmContract};
/// use serde::Deserialize;
///
/// #[derive(Deserialize, LlmContract)]
/// struct Comment {
///     replies: Vec<Comment>,
/// }
///
/// let error = Comment::schema(Dialect::Anthropic).unwrap_err();
/// assert_eq!(error.path(), "$.replies[*]");
/// assert!(error.message().starts_with("anthropic cannot take recursion"));
/// assert!(error.fix().starts_with("ask for a flat list"));
/// ```
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct SchemaError {
    path: String,
    message: String,
    fix: String,
}

impl SchemaError {
    pub(crate) fn new(
        path: impl Into<String>,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            path: path.into(),
            message: message.into(),
            fix: fix.into(),
        }
    }

    /// A JSON Pointer into the schema (`#/properties/sku`) for an invalid schema, or a JSONPath
    /// into the value (`$.lines[*].sku`) for what a dialect cannot express.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn fix(&self) -> &str {
        &self.fix
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}; {}", self.path, self.message, self.fix)
    }
}

/// The same as `Display`, so that `unwrap` in a test and `?` in `main` read well.
impl fmt::Debug for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SchemaError({self})")
    }
}

impl std::error::Error for SchemaError {}
