//! What a streamed question or conversation tells its reader, and how that is written as JSON.

use std::fmt;
use std::sync::Arc;

use contract_core::{CallId, LlmContract, LlmTools, Outcome, Partial, PartialCall};
use serde::{Serialize, Serializer};

use crate::watch::CallNews;

/// What happens on the way to an answer of type `T`, with tools of the set `S`.
///
/// A partial value has not been checked, so show it, and never act on it. It is updated in place if
/// you have dropped the last one, and is copied if you still hold that.
///
/// An event serializes for a user interface, as an object whose `type` is the variant's name in snake
/// case. A partial or final answer is its `value`. A handler's error and the record of the attempts
/// are left out, and `call_ended` says only whether the call `failed`.
#[non_exhaustive]
pub enum Event<T: LlmContract, S: LlmTools = ()> {
    /// Another reply starts, after a retry or after the results of calls. Clear the partial values.
    Restart,
    /// The answer has grown.
    Partial(Arc<Partial<T>>),
    /// A call has grown. Only a tool set with `#[contract(partial)]` has these.
    PartialCall {
        /// The call's place among those of its reply.
        index: usize,
        /// Its tool, and its arguments so far.
        call: Arc<PartialCall<S>>,
    },
    /// A call has passed its check, and waits for approval. After the last of these, the run stops
    /// with [`ErrorKind::Waiting`](crate::ErrorKind::Waiting).
    #[non_exhaustive]
    CallWaiting {
        /// What to [`approve`](contract_core::Conversation::approve) or deny.
        id: CallId,
        /// The tool's name.
        tool: String,
        /// The arguments, as JSON text.
        arguments: String,
    },
    /// A call is about to go to the handler.
    #[non_exhaustive]
    CallStarted {
        /// The id, which is the same if the call has to start again.
        id: CallId,
        /// The tool's name.
        tool: String,
        /// The arguments, as JSON text.
        arguments: String,
    },
    /// The handler has returned.
    #[non_exhaustive]
    CallEnded {
        /// The call's id.
        id: CallId,
        /// The tool's name.
        tool: String,
        /// The handler's error, if it gave one. This is for you, and is never serialized.
        error: Option<String>,
    },
    /// The answer has passed. This is the last event.
    Answer(Outcome<T>),
}

impl<T: LlmContract, S: LlmTools> From<CallNews<'_>> for Event<T, S> {
    fn from(news: CallNews<'_>) -> Self {
        match news {
            CallNews::Held(id, tool, arguments) => Self::CallWaiting {
                id,
                tool: tool.to_owned(),
                arguments: arguments.to_owned(),
            },
            CallNews::Started(id, tool, arguments) => Self::CallStarted {
                id,
                tool: tool.to_owned(),
                arguments: arguments.to_owned(),
            },
            CallNews::Ended(id, tool, error) => Self::CallEnded {
                id,
                tool: tool.to_owned(),
                error,
            },
        }
    }
}

/// Shows only the kind of event, since the values may be private.
impl<T: LlmContract, S: LlmTools> fmt::Debug for Event<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Restart => "Restart",
            Self::Partial(_) => "Partial(..)",
            Self::PartialCall { .. } => "PartialCall { .. }",
            Self::CallWaiting { .. } => "CallWaiting { .. }",
            Self::CallStarted { .. } => "CallStarted { .. }",
            Self::CallEnded { .. } => "CallEnded { .. }",
            Self::Answer(_) => "Answer(..)",
        })
    }
}

/// The part of an event that a user may see.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Public<'a, T, P, C> {
    Restart,
    Partial {
        value: &'a P,
    },
    PartialCall {
        index: usize,
        call: &'a C,
    },
    CallWaiting {
        id: &'a CallId,
        tool: &'a str,
        arguments: &'a str,
    },
    CallStarted {
        id: &'a CallId,
        tool: &'a str,
        arguments: &'a str,
    },
    CallEnded {
        id: &'a CallId,
        tool: &'a str,
        failed: bool,
    },
    Answer {
        value: &'a T,
    },
}

impl<T: LlmContract + Serialize, S: LlmTools> Serialize for Event<T, S>
where
    Partial<T>: Serialize,
    PartialCall<S>: Serialize,
{
    fn serialize<O: Serializer>(&self, out: O) -> Result<O::Ok, O::Error> {
        let public: Public<'_, T, Partial<T>, PartialCall<S>> = match self {
            Self::Restart => Public::Restart,
            Self::Partial(value) => Public::Partial { value },
            Self::PartialCall { index, call } => Public::PartialCall {
                index: *index,
                call,
            },
            Self::CallWaiting {
                id,
                tool,
                arguments,
            } => Public::CallWaiting {
                id,
                tool,
                arguments,
            },
            Self::CallStarted {
                id,
                tool,
                arguments,
            } => Public::CallStarted {
                id,
                tool,
                arguments,
            },
            Self::CallEnded { id, tool, error } => Public::CallEnded {
                id,
                tool,
                failed: error.is_some(),
            },
            Self::Answer(outcome) => Public::Answer {
                value: outcome.value(),
            },
        };
        public.serialize(out)
    }
}
