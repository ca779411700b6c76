//! What the caller decides and reports about a call.

use std::fmt::Display;
use std::ops::Deref;

use serde::Serialize;

use super::call::{Hold, Pending, State};
use super::{Conversation, ConversationError, origins, tool_error};
use crate::ask::tools::{Call, Callable};
use crate::llm_contract::Checkable;
use crate::verdict::CallId;

impl<S, T, P, Q> Conversation<S, T, P, Q>
where
    S: Callable<P::Target>,
    T: Checkable<Q::Target>,
    P: Deref<Target: 'static>,
    Q: Deref<Target: 'static>,
{
    /// Gives a call its result, which is sent to the model as text. A string is sent as it is, and any
    /// other value as JSON.
    ///
    /// The model reads an error only if that is a string or a [`ForModel`](crate::ForModel). Of any
    /// other it hears that the tool failed, and you find it in [`tool_errors`](Self::tool_errors). No
    /// error counts against the retries.
    ///
    /// # Errors
    /// Fails unless the call has been handed out, and has no result yet.
    pub fn finish(
        &mut self,
        id: CallId,
        result: Result<impl Serialize, impl Display>,
    ) -> Result<(), ConversationError> {
        let index = self.index_of(id, &State::HandedOut)?;
        let result = match result {
            Ok(output) => Ok(as_text(&output)),
            Err(error) => Err(match tool_error::words_for_model(&error) {
                Some(words) => origins::unlike_a_result(not_blank(words), self.target().api()),
                None => {
                    self.tool_errors.push((id, format!("{error:#}")));
                    tool_error::FAILED.to_owned()
                }
            }),
        };
        self.pending[index].end(result);
        self.chat.note_change();
        self.end_turn_once_whole();
        Ok(())
    }

    /// The errors that were kept from the model, and each approved call that was dropped on resuming.
    /// They are never parked.
    pub fn tool_errors(&self) -> &[(CallId, String)] {
        &self.tool_errors
    }

    /// Says that a call which was handed out will get no result, as when its task was cancelled. It is
    /// checked again, and handed out under the same id. Any other id is ignored.
    pub fn hand_back(&mut self, id: CallId) {
        if let Ok(index) = self.index_of(id, &State::HandedOut)
            && matches!(self.pending[index].hold, Hold::Lent)
        {
            self.pending[index].hold = Hold::Unchecked;
        }
    }

    /// Lists the calls that may have run, and that no longer pass their check. Until you have looked
    /// each up and given it to [`finish`](Self::finish), the conversation stops with
    /// [`Stop::InDoubt`](crate::Stop::InDoubt).
    pub fn in_doubt(&self) -> Vec<CallId> {
        let doubtful = self.pending.iter().filter(|pending| pending.is_in_doubt());
        doubtful.map(|pending| pending.id).collect()
    }

    /// Lists the calls that wait for [`approve`](Self::approve) or [`deny`](Self::deny). Each has
    /// passed its check.
    pub fn awaiting_approval(&self) -> Vec<(CallId, &Call<S>)> {
        let waiting = self.pending.iter().filter_map(|pending| match pending {
            Pending {
                state: State::Waiting,
                hold: Hold::Checked(call),
                ..
            } => Some((pending.id, call)),
            _ => None,
        });
        waiting.collect()
    }

    /// Lets a call be handed out, once the calls before it that needed approval have ended.
    ///
    /// # Errors
    /// Fails unless the call waits for approval. It no longer does if the user has spoken since, or
    /// if it has failed its new check after [`resume`](Self::resume).
    pub fn approve(&mut self, id: CallId) -> Result<(), ConversationError> {
        let index = self.index_of(id, &State::Waiting)?;
        self.pending[index].state = State::Approved;
        self.chat.note_change();
        Ok(())
    }

    /// Tells the model that a call will not run, and why. That does not count against the retries.
    ///
    /// # Errors
    /// Fails as [`approve`](Self::approve) does.
    pub fn deny(&mut self, id: CallId, reason: impl Display) -> Result<(), ConversationError> {
        let index = self.index_of(id, &State::Waiting)?;
        let denial = format!("The call was denied, so the tool did not run: {reason}");
        self.pending[index].deny(denial);
        self.chat.note_change();
        self.end_turn_once_whole();
        Ok(())
    }

    /// The name of the tool that a call of the present turn is to.
    pub fn tool_of(&self, id: CallId) -> Option<&str> {
        let pending = self.pending.iter().find(|pending| pending.id == id)?;
        Some(&pending.tool)
    }

    /// The arguments of a call of the present turn, as JSON text to show to a person.
    pub fn arguments_of(&self, id: CallId) -> Option<&str> {
        let pending = self.pending.iter().find(|pending| pending.id == id)?;
        Some(crate::reply::or_no_arguments(pending.call.arguments()))
    }

    fn index_of(&self, id: CallId, state: &State) -> Result<usize, ConversationError> {
        let is_it = |pending: &Pending<S>| pending.id == id && pending.state == *state;
        let index = self.pending.iter().position(is_it);
        index.ok_or(ConversationError::NotWaiting(id))
    }
}

impl<S> Call<S> {
    /// The id of a call that came from a [`Conversation`], as each that a handler gets has. Give it to
    /// your tool as an idempotency key: a call that was interrupted comes again under the same one.
    pub fn id(&self) -> Option<CallId> {
        match self {
            Self::Typed(arguments) => arguments.details()?.call_id,
            Self::Dynamic { arguments, .. } => arguments.details()?.call_id,
        }
    }
}

fn as_text(output: &impl Serialize) -> String {
    match serde_json::to_string(output) {
        Ok(json) => not_blank(serde_json::from_str(&json).unwrap_or(json)),
        Err(_) => "The tool ran, but its result cannot be shown.".to_owned(),
    }
}

/// Bedrock refuses a blank text.
fn not_blank(text: String) -> String {
    if text.trim().is_empty() {
        return "(no output)".to_owned();
    }
    text
}
