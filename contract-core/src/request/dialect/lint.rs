//! The report on how a contract fares in one dialect.

use std::fmt;

use serde::Serialize;

use super::Dialect;
use crate::json::visible::excerpt;
use crate::model::SchemaError;

/// What a dialect refuses, what moved into descriptions, and how much of each limit is used.
///
/// `Display` prints the whole report, so a test can be `assert!(lint.is_ok(), "{lint}")`.
#[derive(Clone, Debug, Serialize)]
pub struct Lint {
    pub(crate) dialect: Dialect,
    pub(crate) findings: Vec<Finding>,
    pub(crate) limits: Vec<LimitUse>,
}

impl Lint {
    /// The dialect that this is about.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// All that was found.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// How much of each of the provider's size limits the schema uses.
    pub fn limits(&self) -> &[LimitUse] {
        &self.limits
    }

    /// Nothing is refused, and there is no warning.
    pub fn is_ok(&self) -> bool {
        self.findings
            .iter()
            .all(|finding| finding.severity > Severity::Warning)
    }

    pub(crate) fn error(&self) -> Option<SchemaError> {
        let refused = self
            .findings
            .iter()
            .find(|finding| finding.severity == Severity::Refused)?;
        Some(SchemaError::new(
            &refused.path,
            &refused.message,
            refused.fix.clone().unwrap_or_default(),
        ))
    }
}

impl fmt::Display for Lint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {}",
            self.dialect,
            if self.error().is_some() {
                "refused"
            } else {
                "accepted"
            }
        )?;
        self.findings
            .iter()
            .try_for_each(|finding| write!(f, "\n  {finding}"))?;
        self.limits.iter().try_for_each(|limit| {
            write!(
                f,
                "\n  limit: {} of {} {}",
                limit.used, limit.max, limit.name
            )
        })
    }
}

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

/// One line of a [`Lint`].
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
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self.severity {
            Severity::Refused => "refused",
            Severity::Warning => "warning",
            Severity::Described => "in description",
            Severity::Note => "note",
        };
        write!(
            f,
            "{label}: {}: {}",
            excerpt(&self.path, 300),
            excerpt(&self.message, 300)
        )?;
        self.fix
            .iter()
            .try_for_each(|fix| write!(f, "; {}", excerpt(fix, 300)))
    }
}

/// How much of one size limit a schema uses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LimitUse {
    /// What is counted, such as `properties`.
    pub name: &'static str,
    /// The count in this schema.
    pub used: usize,
    /// The most that the provider takes.
    pub max: usize,
}

impl LimitUse {
    pub(super) fn is_exceeded(&self) -> bool {
        self.used > self.max
    }
}
