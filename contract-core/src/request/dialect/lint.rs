//! The report on how a contract fares in one dialect.

use std::fmt;

use serde::Serialize;

use super::Dialect;
use crate::model::{Finding, SchemaError, Severity};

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
