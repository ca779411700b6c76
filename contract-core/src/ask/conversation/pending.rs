//! The calls of the last turn, from their check to their results.

use std::fmt::Display;
use std::ops::Deref;

use serde::Serialize;

use super::{CallId, Conversation, ConversationError};
use crate::ask::retry::Stop;
use crate::ask::tools::{Call, Callable};
use crate::llm_contract::Checkable;
use crate::reply::{Completion, ToolCall};
use crate::request::api::ToolResult;
use crate::verdict::Rejection;

pub(super) struct Pending<S> {
    pub(super) call: ToolCall,
    /// The tool's own name. The name that the model knows may mean another tool after a restart.
    pub(super) tool: String,
    pub(super) is_approved: bool,
    /// Whether the call was handed out before the conversation was parked, and so may have run.
    pub(super) may_have_run: bool,
    /// Whether the history has the turn that made the call.
    pub(super) is_in_history: bool,
    pub(super) state: State<S>,
}

pub(super) enum State<S> {
    Unchecked,
    Unapproved(Call<S>),
    Ready(Call<S>),
    HandedOut,
    Done(ToolResult),
}

impl<S, T, P, Q> Conversation<S, T, P, Q>
where
    S: Callable<P::Target>,
    T: Checkable<Q::Target>,
    P: Deref<Target: 'static>,
    Q: Deref<Target: 'static>,
{
    /// Gives a call its result, which is sent to the model as text.
    ///
    /// A string is sent as it is, and any other value as JSON. An error is sent as its `Display`, so
    /// put into it only what the model may read. It does not count against the retries.
    ///
    /// # Errors
    /// Fails unless the call has been handed out, and has no result yet.
    pub fn finish(
        &mut self,
        id: CallId,
        result: Result<impl Serialize, impl Display>,
    ) -> Result<(), ConversationError> {
        let pending = self.find(id, |state| matches!(state, State::HandedOut))?;
        pending.state = State::Done(match result {
            Ok(output) => pending.call.result(as_text(&output)),
            Err(error) => pending.call.error(not_blank(error.to_string())),
        });
        self.send_results_once_whole();
        Ok(())
    }

    /// Lists the calls that wait for [`approve`](Self::approve) or [`deny`](Self::deny). Each has
    /// passed its check.
    pub fn awaiting_approval(&self) -> Vec<(CallId, &Call<S>)> {
        let mut waiting = Vec::new();
        for (index, pending) in self.pending.iter().enumerate() {
            if let State::Unapproved(call) = &pending.state {
                waiting.push((self.id_of(index), call));
            }
        }
        waiting
    }

    /// Lets a call be handed out.
    ///
    /// # Errors
    /// Fails unless the call waits for approval. After [`resume`](Self::resume) it no longer does if
    /// it has failed its new check.
    pub fn approve(&mut self, id: CallId) -> Result<(), ConversationError> {
        let pending = self.find(id, |state| matches!(state, State::Unapproved(_)))?;
        if let State::Unapproved(call) = std::mem::replace(&mut pending.state, State::Unchecked) {
            pending.state = State::Ready(call);
            pending.is_approved = true;
        }
        Ok(())
    }

    /// Tells the model that a call will not run, and why. That does not count against the retries.
    ///
    /// # Errors
    /// Fails as [`approve`](Self::approve) does.
    pub fn deny(&mut self, id: CallId, reason: impl Display) -> Result<(), ConversationError> {
        let pending = self.find(id, |state| matches!(state, State::Unapproved(_)))?;
        let denial = format!("The call was denied, so the tool did not run: {reason}");
        pending.state = State::Done(pending.call.error(denial));
        self.send_results_once_whole();
        Ok(())
    }

    /// The name of the tool that a call of the present turn is to.
    pub fn tool_of(&self, id: CallId) -> Option<&str> {
        let pending = self.pending.get(id.call)?;
        (id == self.id_of(id.call)).then_some(&pending.tool)
    }

    fn id_of(&self, call: usize) -> CallId {
        CallId {
            turn: self.session.attempts().len(),
            call,
        }
    }

    fn find(
        &mut self,
        id: CallId,
        is_waiting: fn(&State<S>) -> bool,
    ) -> Result<&mut Pending<S>, ConversationError> {
        let is_of_this_turn = id == self.id_of(id.call);
        match self.pending.get_mut(id.call) {
            Some(pending) if is_of_this_turn && is_waiting(&pending.state) => Ok(pending),
            _ => Err(ConversationError::NotWaiting(id)),
        }
    }

    /// Takes the first call that may run.
    pub(super) fn hand_out(&mut self) -> Option<(CallId, Call<S>)> {
        let is_ready = |pending: &Pending<S>| matches!(pending.state, State::Ready(_));
        let index = self.pending.iter().position(is_ready)?;
        match std::mem::replace(&mut self.pending[index].state, State::HandedOut) {
            State::Ready(call) => Some((self.id_of(index), call)),
            _ => None,
        }
    }

    /// Holds the calls of a reply, none of which has been checked.
    pub(super) fn hold_calls(&mut self, completion: &Completion) {
        let api = self.session.target().api();
        let is_in_history = completion.replays_calls(api);
        if is_in_history {
            self.session.add_to_history(completion.turn_for(api));
        }
        for call in completion.calls() {
            let tool = self.toolbox.tool(call.name());
            self.pending.push(Pending {
                tool: tool.map_or(call.name(), |tool| &tool.name).to_owned(),
                call: call.clone(),
                is_approved: false,
                may_have_run: false,
                is_in_history,
                state: State::Unchecked,
            });
        }
    }

    /// Checks every call that is unchecked. If that stops the model, none of them runs.
    pub(super) fn check_calls(&mut self) {
        let mut rejections = Vec::new();
        let mut turn = Completion::from_text("");
        let mut is_in_doubt = false;
        for index in 0..self.pending.len() {
            let pending = &self.pending[index];
            if !matches!(pending.state, State::Unchecked) {
                continue;
            }
            turn = turn.with_call(pending.call.clone());
            self.pending[index].state = self.check_call(pending).unwrap_or_else(|rejection| {
                is_in_doubt |= pending.may_have_run;
                let error = if pending.may_have_run {
                    pending
                        .call
                        .error("The tool was started, and it is not known whether it ran.")
                } else {
                    pending.call.rejected(&rejection)
                };
                rejections.push(rejection);
                State::Done(error)
            });
        }
        let verdict = self.session.weigh_calls(rejections, &turn);
        if is_in_doubt {
            // The model might make the call again, under an id that no handler has seen.
            return self.drop_calls_and_stop(Stop::Domain);
        }
        match verdict {
            Ok(()) => self.send_results_once_whole(),
            Err(stop) => self.drop_calls_and_stop(stop),
        }
    }

    fn check_call(&self, pending: &Pending<S>) -> Result<State<S>, Rejection> {
        let arguments = pending.call.arguments();
        if self.session.answer_tool() == Some(&pending.tool) {
            return Err(self.session.reject_early_answer(arguments));
        }
        let call = self.toolbox.check_any(&pending.tool, arguments)?;
        let tool = self.toolbox.tool(&pending.tool);
        // After a restart, the name may be only another tool's second name.
        let is_approved = pending.is_approved && tool.is_some_and(|tool| tool.name == pending.tool);
        if tool.is_none_or(|tool| tool.needs_approval) && !is_approved {
            return Ok(State::Unapproved(call));
        }
        Ok(State::Ready(call))
    }

    pub(super) fn drop_calls_and_stop(&mut self, stop: Stop) {
        self.answer_the_rest(|call| {
            call.error("The tool did not run, because this turn was stopped.")
        });
        self.session.stop(stop);
    }

    /// Gives each call that has no result one, since a provider refuses a history that lacks any.
    pub(super) fn answer_the_rest(&mut self, result: fn(&ToolCall) -> ToolResult) {
        for pending in &mut self.pending {
            if !matches!(pending.state, State::Done(_)) {
                pending.state = State::Done(result(&pending.call));
            }
        }
        self.send_results_once_whole();
    }

    /// Moves the results into the history, in the order of their calls, once every call has one.
    fn send_results_once_whole(&mut self) {
        if !self
            .pending
            .iter()
            .all(|pending| matches!(pending.state, State::Done(_)))
        {
            return;
        }
        let api = self.session.target().api();
        let mut results = Vec::new();
        for pending in std::mem::take(&mut self.pending) {
            let State::Done(result) = pending.state else {
                continue;
            };
            if pending.is_in_history {
                results.push(result);
            } else {
                self.session.add_to_history(pending.call.as_turn(api));
                self.session.add_to_history(api.tool_results(&[result]));
            }
        }
        self.session.add_to_history(api.tool_results(&results));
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
