//! One thing that is worth telling a developer about a contract.

use std::fmt;

use serde::Serialize;

use crate::json::visible::excerpt;

/// How many characters of a path, a message or a fix are printed.
const LONGEST_SHOWN: usize = 300;

/// How much a [`Finding`] matters. The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The dialect cannot take the schema.
    Refused,
    /// The schema is taken, but likely does not do what was meant.
    Warning,
    /// A constraint is in a description, so the provider does not enforce it. The check does.
    Described,
    /// Something else that the check enforces and the schema does not say.
    Note,
}

/// One line of a [`Lint`](crate::Lint), or one warning about a run-time schema.
///
/// ```
/// use contract_core::{Contract, Severity};
/// use serde_json::json;
///
/// let contract = Contract::new(json!({ "properties": { "name": { "type": "string" } } }))?;
/// let warnings = contract.warnings();
/// assert_eq!(warnings[0].severity, Severity::Warning);
/// assert!(warnings[0].fix().is_some_and(|fix| fix.contains("required")));
/// # Ok::<(), contract_core::SchemaError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// A JSONPath into the value, or a JSON Pointer into a run-time schema.
    pub path: String,
    /// What was found.
    pub message: String,
    /// What to do about it.
    pub fix: Option<String>,
}

impl Finding {
    pub(crate) fn new(severity: Severity, path: &str, message: &str, fix: Option<&str>) -> Self {
        Self {
            severity,
            path: path.to_owned(),
            message: message.to_owned(),
            fix: fix.map(str::to_owned),
        }
    }

    /// A JSONPath into the value, or a JSON Pointer into a run-time schema.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What was found.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it, if there is something to do.
    pub fn fix(&self) -> Option<&str> {
        self.fix.as_deref()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self.severity {
            Severity::Refused => "refused",
            Severity::Warning => "warning",
            Severity::Described => "in description",
            Severity::Note => "note",
        };
        let path = excerpt(&self.path, LONGEST_SHOWN);
        let message = excerpt(&self.message, LONGEST_SHOWN);
        write!(f, "{label}: {path}: {message}")?;
        if let Some(fix) = &self.fix {
            write!(f, "; {}", excerpt(fix, LONGEST_SHOWN))?;
        }
        Ok(())
    }
}
