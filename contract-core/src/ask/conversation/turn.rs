//! What a conversation asks of its caller, and how the caller names a call.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ask::retry::{Failure, Outcome};
use crate::ask::tools::Call;
use crate::verdict::SchemaError;

/// What a [`Conversation`](crate::Conversation) needs next. There will never be another case, so a
/// `match` needs no `_`.
#[derive(Debug)]
#[must_use]
pub enum Turn<S, T> {
    /// Send its [`request`](crate::Conversation::request), and give the reply to
    /// [`receive`](crate::Conversation::receive).
    Ask,
    /// Run this call, and give its result to [`finish`](crate::Conversation::finish).
    Run(CallId, Call<S>),
    /// Each call that is left waits for its [approval](crate::Conversation::awaiting_approval), or
    /// has been handed out and waits for its result.
    Waiting,
    /// The model has given its answer, and the answer has passed.
    Answer(Outcome<T>),
    /// The conversation has ended with no answer.
    Failed(Failure),
}

/// Names one call of a conversation. It stays the same across parking, so you can store it with an
/// approval, or make an idempotency key of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallId {
    pub(super) turn: usize,
    pub(super) call: usize,
}

impl fmt::Display for CallId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.turn, self.call)
    }
}

/// Why a conversation cannot resume, or cannot take a result or a decision.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ConversationError {
    /// The text is no parked conversation, or has been changed since it was parked.
    Damaged,
    /// The conversation was parked by a later release, in the format with this version.
    LaterFormat(u64),
    /// Today's tools or answer cannot be written for the provider.
    Schema(SchemaError),
    /// The call is not waiting for this. It may already have its result, or its decision.
    NotWaiting(CallId),
}

impl fmt::Display for ConversationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged => f.write_str("this is no parked conversation, or it is damaged"),
            Self::LaterFormat(version) => write!(
                f,
                "the conversation was parked in format {version}, and this release reads up to {}; upgrade llm-contract",
                super::parked::VERSION
            ),
            Self::Schema(error) => error.fmt(f),
            Self::NotWaiting(id) => write!(f, "the call {id} is not waiting for this"),
        }
    }
}

impl std::error::Error for ConversationError {}
