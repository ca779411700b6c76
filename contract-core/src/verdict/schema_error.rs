//! A fault in a schema or a setting, as opposed to one in a reply.

use std::fmt;

use serde::Serialize;

/// A fault in a schema, or in the settings that go with it: where, why, and a way out.
///
/// ```
/// use contract_core::{Dialect, LlmContract, SchemaErrorKind};
/// use serde::Deserialize;
///
/// #[derive(Deserialize, LlmContract)]
/// struct Comment {
///     replies: Vec<Comment>,
/// }
///
/// let error = Comment::schema(Dialect::Anthropic).unwrap_err();
/// assert_eq!(error.kind(), SchemaErrorKind::Unsupported);
/// assert_eq!(error.path(), "$.replies[*]");
/// assert!(error.message().starts_with("anthropic cannot take recursion"));
/// assert!(error.fix().starts_with("ask for a flat list"));
/// ```
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct SchemaError {
    kind: SchemaErrorKind,
    path: String,
    message: String,
    fix: String,
}

/// What a [`SchemaError`] finds fault with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SchemaErrorKind {
    /// A run-time schema is wrong in itself, whoever is asked.
    Invalid,
    /// The contract or a tool cannot be written in the dialect. Another dialect may take it.
    Unsupported,
    /// A setting of the prompt, the checker or the toolbox is wrong, or does not suit the API.
    Setting,
}

impl SchemaError {
    /// Makes the error of an invalid schema.
    pub(crate) fn new(
        path: impl Into<String>,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            kind: SchemaErrorKind::Invalid,
            path: path.into(),
            message: message.into(),
            fix: fix.into(),
        }
    }

    pub(crate) fn unsupported(message: impl Into<String>, fix: impl Into<String>) -> Self {
        let kind = SchemaErrorKind::Unsupported;
        Self {
            kind,
            ..Self::new("", message, fix)
        }
    }

    pub(crate) fn setting(message: impl Into<String>, fix: impl Into<String>) -> Self {
        let kind = SchemaErrorKind::Setting;
        Self {
            kind,
            ..Self::new("", message, fix)
        }
    }

    pub(crate) fn at(mut self, path: &str) -> Self {
        path.clone_into(&mut self.path);
        self
    }

    pub(crate) fn in_tool(mut self, name: &str) -> Self {
        self.message = format!("in the tool `{name}`: {}", self.message);
        self
    }

    /// What is at fault.
    pub fn kind(&self) -> SchemaErrorKind {
        self.kind
    }

    /// A JSON Pointer into the schema (`#/properties/sku`) for an invalid schema, or else a JSONPath
    /// into the value (`$.lines[*].sku`). It is empty if the fault has no place in either, as with
    /// most settings.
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
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        write!(f, "{}; {}", self.message, self.fix)
    }
}

/// The same as `Display`, so that `unwrap` in a test and `?` in `main` read well.
impl fmt::Debug for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SchemaError({self})")
    }
}

impl std::error::Error for SchemaError {}
