//! What a conversation asks of its caller, and why it refuses something.

use std::fmt;

use crate::ask::retry::{Failure, Outcome};
use crate::ask::tools::Call;
use crate::verdict::{CallId, SchemaError};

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
    /// There is no answer to what the user said last. After [`Stop::Provider`](crate::Stop::Provider)
    /// that is only a pause, and the next [`advance`](crate::Conversation::advance) goes on.
    Failed(Failure),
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
    /// What the user said has no words.
    Blank,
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
            Self::Blank => f.write_str("the message is blank"),
            Self::NotWaiting(id) => write!(f, "the call {id} is not waiting for this"),
        }
    }
}

impl std::error::Error for ConversationError {}
