//! Keeps the record that `origin` rules look values up in.
//!
//! A conversation notes each text of the user and each result as it goes into the history, so a call
//! is never checked against what the model has not seen. Only what happened before it started is read
//! from messages, by `transcript`.

use std::ops::Deref;

use super::call::State;
use super::{Conversation, transcript};
use crate::ask::retry::Prompt;
use crate::ask::tools::{Callable, Toolbox};
use crate::check::domain::origin::seen::{Seen, json_in};
use crate::llm_contract::Checkable;
use crate::request::api::Api;
use crate::verdict::SchemaError;

/// The record of a conversation that starts with `prompt`.
pub(super) fn at_start<S, P>(
    toolbox: &Toolbox<S, P>,
    api: Api,
    prompt: &Prompt,
) -> Result<Option<Seen>, SchemaError> {
    let Some(mut seen) = toolbox.watch_origins()? else {
        return Ok(None);
    };
    let examples = Vec::from_iter(prompt.example_inputs());
    let messages = Vec::from_iter(prompt.raw_messages());
    transcript::read(&messages, &examples, api, toolbox, &mut seen);
    prompt.user_texts().for_each(|text| seen.note_user(text));
    Ok(Some(seen))
}

/// Where an API has no mark for an error, one that is JSON would pass for a result in the history.
pub(super) fn unlike_a_result(error: String, api: Api) -> String {
    if transcript::marks_errors(api) || json_in(&error).is_none() {
        return error;
    }
    format!("Error: {error}")
}

impl<S, T, P, Q> Conversation<S, T, P, Q>
where
    S: Callable<P::Target>,
    T: Checkable<Q::Target>,
    P: Deref<Target: 'static>,
    Q: Deref<Target: 'static>,
{
    /// Sets the record of a conversation that resumes. The history gives what `parked` lacks.
    pub(super) fn restore_origins(&mut self, parked: Option<Seen>) -> Result<(), SchemaError> {
        let Some(mut seen) = self.toolbox.watch_origins()? else {
            return Ok(());
        };
        let history = Vec::from_iter(self.history());
        transcript::read(&history, &[], self.target().api(), &self.toolbox, &mut seen);
        if let Some(parked) = parked {
            seen.restore(parked);
        }
        self.toolbox.seen = Some(seen);
        Ok(())
    }

    /// Notes the results of a turn that is whole, and what the user has said since its calls.
    pub(super) fn note_origins(&mut self) {
        let Some(seen) = &mut self.toolbox.seen else {
            return;
        };
        for pending in &self.pending {
            if let State::Done(Ok(output)) = &pending.state {
                seen.note_result(&pending.tool, output);
            }
        }
        self.chat.said.iter().for_each(|text| seen.note_user(text));
    }
}
