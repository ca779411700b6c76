//! Why a line of a case file cannot be read.

use std::fmt;

/// Why a line of a case file is not a [`Case`](crate::Case).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaseError {
    message: String,
    concerns_file: bool,
}

impl CaseError {
    pub(super) fn of_row(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            concerns_file: false,
        }
    }

    pub(super) fn of_file(message: &str) -> Self {
        Self {
            message: message.to_owned(),
            concerns_file: true,
        }
    }

    /// Whether the line opens JSON that goes on over the next lines. If it is the first line of a
    /// file, then the file is not made of rows, and each of its other lines would be an error too.
    ///
    /// ```
    /// use contract_core::Case;
    ///
    /// assert!(Case::parse("[").unwrap_err().concerns_file());
    /// assert!(!Case::parse(r#"{"text": 1}"#).unwrap_err().concerns_file());
    /// ```
    pub fn concerns_file(&self) -> bool {
        self.concerns_file
    }
}

impl fmt::Display for CaseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for CaseError {}
