//! The report on how a contract fares in one dialect.

use std::fmt;

use serde::Serialize;

use super::Dialect;
use crate::verdict::{Finding, SchemaError, Severity};

/// What a dialect refuses, what moved into descriptions, and how much of each limit is used.
///
/// `Display` prints the whole report, so a test can be `assert!(lint.is_ok(), "{lint}")`.
///
/// ```
/// use contract_core::{Dialect, LlmContract, Severity};
/// use serde::Deserialize;
///
/// #[derive(Deserialize, LlmContract)]
/// struct Headline {
///     #[invariant(length = ..=80)]
///     text: String,
/// }
///
/// let lint = Headline::lint(Dialect::OpenAi);
/// assert!(lint.is_ok(), "{lint}");
///
/// // OpenAI has no keyword for the length, so the model is told of it in words.
/// let finding = &lint.findings()[0];
/// assert_eq!(finding.severity, Severity::Described);
/// assert_eq!(finding.path(), "$.text");
/// assert_eq!(finding.message(), "must have at most 80 characters");
///
/// let limit = &lint.limits()[0];
/// assert_eq!((limit.name, limit.used, limit.max), ("properties", 1, 5000));
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct Lint {
    pub(crate) dialect: Dialect,
    pub(crate) findings: Vec<Finding>,
    pub(crate) limits: Vec<LimitUse>,
}

impl Lint {
    /// The dialect that this report is about.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// All that was found, with the gravest first.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// How much of each of the provider's size limits the schema uses.
    pub fn limits(&self) -> &[LimitUse] {
        &self.limits
    }

    /// Whether nothing is refused and there is no warning.
    pub fn is_ok(&self) -> bool {
        let is_problem =
            |finding: &Finding| matches!(finding.severity, Severity::Refused | Severity::Warning);
        !self.findings.iter().any(is_problem)
    }

    /// The first thing that the dialect refuses.
    pub(crate) fn error(&self) -> Option<SchemaError> {
        let is_refusal = |finding: &&Finding| finding.severity == Severity::Refused;
        let refusal = self.findings.iter().find(is_refusal)?;
        let fix = refusal.fix().unwrap_or_default();
        Some(SchemaError::unsupported(refusal.message(), fix).at(refusal.path()))
    }
}

impl fmt::Display for Lint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match self.error() {
            Some(_) => "refused",
            None => "accepted",
        };
        write!(f, "{}: {verdict}", self.dialect)?;
        for finding in &self.findings {
            write!(f, "\n  {finding}")?;
        }
        for LimitUse { name, used, max } in &self.limits {
            write!(f, "\n  limit: {used} of {max} {name}")?;
        }
        Ok(())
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
