//! A conversation as text, to store and to resume in another process.
//!
//! The text is `{"format", "version", "checksum", "state"}`. The state is JSON inside a string, so
//! that a database which sorts keys or respells numbers cannot change it.

use std::ops::Deref;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::pending::{Pending, State};
use super::{Conversation, ConversationError, Limits};
use crate::ask::retry::{SavedSession, Session};
use crate::ask::tools::{Callable, Toolbox};
use crate::checker::Checker;
use crate::json::Doc;
use crate::llm_contract::Checkable;
use crate::reply::ToolCall;

const FORMAT: &str = "llm-contract conversation";
pub(super) const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
struct Parked {
    session: SavedSession,
    limits: Limits,
    calls_made: usize,
    calls: Vec<ParkedCall>,
}

#[derive(Serialize, Deserialize)]
struct ParkedCall {
    id: String,
    name: String,
    arguments: String,
    tool: String,
    is_approved: bool,
    may_have_run: bool,
    is_in_history: bool,
    result: Option<Result<String, String>>,
}

impl<S, T, P, Q> Conversation<S, T, P, Q>
where
    S: Callable<P::Target>,
    T: Checkable<Q::Target>,
    P: Deref<Target: 'static>,
    Q: Deref<Target: 'static>,
{
    /// Writes the conversation as JSON text, for [`resume`](Self::resume).
    ///
    /// It holds the messages, the settings and each call's progress, and no key. Its checksum finds
    /// damage and not forgery, so keep it where only your program can write.
    pub fn park(&self) -> String {
        let state = json!(Parked {
            session: self.session.save(),
            limits: self.limits,
            calls_made: self.calls_made,
            calls: self.pending.iter().map(ParkedCall::of).collect(),
        })
        .to_string();
        json!({ "format": FORMAT, "version": VERSION, "checksum": checksum(&state), "state": state }).to_string()
    }

    /// Goes on with a conversation that was [parked](Self::park).
    ///
    /// Each call that has no result is checked again, by this toolbox and its context, even if it
    /// was approved. A call that has its result is never handed out again. One that was handed out
    /// and has none is, under the same [`CallId`](crate::CallId). If the conversation had its
    /// answer, that is checked again too, and is the next turn.
    ///
    /// # Errors
    /// Fails if the text is damaged or of a later format, or as [`new`](Self::new) does.
    pub fn resume(
        toolbox: Toolbox<S, P>,
        checker: Checker<T, Q>,
        parked: &str,
    ) -> Result<Self, ConversationError> {
        let parked = read(parked)?;
        let toolbox = toolbox.sent_as(parked.session.target().dialect());
        let session = Session::restore(parked.session, &toolbox, checker);
        let mut conversation = Self {
            session: session.map_err(ConversationError::Schema)?,
            toolbox,
            limits: parked.limits,
            calls_made: parked.calls_made,
            pending: parked.calls.into_iter().map(ParkedCall::restore).collect(),
            has_resumed: true,
        };
        conversation.check_calls();
        Ok(conversation)
    }
}

fn read(text: &str) -> Result<Parked, ConversationError> {
    let doc = Doc::trusted(crate::reply::text::trim(text)).ok_or(ConversationError::Damaged)?;
    let envelope = doc.root();
    if envelope.get("format").text() != FORMAT {
        return Err(ConversationError::Damaged);
    }
    let version = envelope.get("version").u64();
    match version {
        Some(1..=VERSION) => {}
        Some(later) if later > VERSION => return Err(ConversationError::LaterFormat(later)),
        _ => return Err(ConversationError::Damaged),
    }
    let state = envelope.get("state").text();
    if envelope.get("checksum").text() != checksum(&state) {
        return Err(ConversationError::Damaged);
    }
    // The arguments of a call may nest deeper than serde_json reads from text.
    let state = Doc::trusted(&state).ok_or(ConversationError::Damaged)?;
    let mut state = state.root().to_value();
    if version == Some(1)
        && let Some(Value::Array(attempts)) = state.pointer_mut("/session/attempts")
    {
        attempts.iter_mut().for_each(flatten_attempt);
    }
    serde_json::from_value(state).map_err(|_| ConversationError::Damaged)
}

/// Format 1 has the same keys of an attempt, with some of them in objects of their own.
fn flatten_attempt(attempt: &mut Value) {
    let Value::Object(keys) = attempt else { return };
    keys.insert("violations".to_owned(), json!([]));
    for holder in ["receipt", "rejection", "fault"] {
        if let Some(Value::Object(inner)) = keys.shift_remove(holder) {
            keys.extend(inner);
        }
    }
}

fn checksum(state: &str) -> String {
    hmac_sha256::Hash::hash(state.as_bytes())
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

impl ParkedCall {
    fn of<S>(pending: &Pending<S>) -> Self {
        Self {
            id: pending.call.id().unwrap_or_default().to_owned(),
            name: pending.call.name().to_owned(),
            arguments: pending.call.arguments().to_owned(),
            tool: pending.tool.clone(),
            is_approved: pending.is_approved,
            may_have_run: pending.may_have_run || matches!(pending.state, State::HandedOut),
            is_in_history: pending.is_in_history,
            result: match &pending.state {
                State::Done(result) if result.is_error => Some(Err(result.content.clone())),
                State::Done(result) => Some(Ok(result.content.clone())),
                _ => None,
            },
        }
    }

    fn restore<S>(self) -> Pending<S> {
        let call = ToolCall::new(self.id, self.name, self.arguments);
        Pending {
            state: match self.result {
                Some(Ok(output)) => State::Done(call.result(output)),
                Some(Err(error)) => State::Done(call.error(error)),
                None => State::Unchecked,
            },
            call,
            tool: self.tool,
            is_approved: self.is_approved,
            may_have_run: self.may_have_run,
            is_in_history: self.is_in_history,
        }
    }
}
