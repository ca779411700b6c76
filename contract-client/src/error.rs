//! Why a question got no value.

use std::fmt;

use contract_core::{Failure, SchemaError};

/// Why a question got no value. It names the cause, and never holds a key.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    failure: Option<Box<Failure>>,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The client's settings are wrong, or a key is missing. Nothing was sent.
    Config,
    /// The provider's dialect cannot express the contract. Nothing was sent.
    Schema,
    /// The connection could not be made, or was dropped.
    Connection,
    /// The server took too long.
    Timeout,
    /// The response passed the size limit.
    TooLarge,
    /// The server answered with this HTTP status.
    Status(u16),
    /// Replies came, and none was accepted; or the session had already ended.
    Rejected,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            failure: None,
        }
    }

    pub(crate) fn config(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    pub(crate) fn of_failure(kind: ErrorKind, failure: Failure) -> Self {
        Self {
            kind,
            message: failure.to_string(),
            failure: Some(Box::new(failure)),
        }
    }

    pub(crate) fn of_ended_session(failure: &Failure) -> Self {
        let message = format!("nothing was sent, because the session had already ended: {failure}");
        Self {
            kind: ErrorKind::Rejected,
            message,
            failure: Some(Box::new(failure.clone())),
        }
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Every attempt, if the loop ran. A request that failed is its last attempt, at the `provider` layer.
    pub fn failure(&self) -> Option<&Failure> {
        self.failure.as_deref()
    }
}

impl From<SchemaError> for Error {
    fn from(error: SchemaError) -> Self {
        Self::new(ErrorKind::Schema, error.to_string())
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::of_failure(ErrorKind::Rejected, failure)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
