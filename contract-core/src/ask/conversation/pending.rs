//! Takes the calls of a turn from their check to their place in the history.

use std::ops::Deref;

use serde_json::{Value, json};

use super::Conversation;
use super::call::{Hold, Pending, State};
use crate::ask::retry::Stop;
use crate::ask::tools::{Call, Callable};
use crate::check::defaults::Defaults;
use crate::llm_contract::Checkable;
use crate::reply::Completion;
use crate::verdict::{CallId, Rejection};

impl<S, T, P, Q> Conversation<S, T, P, Q>
where
    S: Callable<P::Target>,
    T: Checkable<Q::Target>,
    P: Deref<Target: 'static>,
    Q: Deref<Target: 'static>,
{
    /// Holds the calls of a reply, none of which has been checked.
    pub(super) fn hold_calls(&mut self, completion: &Completion) {
        let api = self.session.target().api();
        let is_in_history = completion.replays_calls(api);
        if is_in_history {
            self.session.add_to_history(completion.turn_for(api));
        }
        self.chat.steps = self.chat.steps.saturating_add(1);
        for (index, call) in completion.calls().iter().enumerate() {
            let tool = self.toolbox.tool(call.name());
            let tool = tool.map_or(call.name(), |tool| &tool.name).to_owned();
            // The provider's id is left out, so that a call which is made again after a crash is known.
            let content = json!([tool, call.arguments()]).to_string();
            self.pending.push(Pending {
                id: CallId::unsealed(self.chat.steps, index).sealed(&self.chat.seed, &content),
                call: call.clone(),
                tool,
                defaults: Some(Defaults::default()),
                has_waited: false,
                is_in_history,
                state: State::Ready,
                hold: Hold::Unchecked,
            });
        }
    }

    /// Checks every call that is unchecked, and says whether all passed. If a rejection stops the
    /// model, no call is started.
    pub(super) fn check_calls(&mut self) -> bool {
        let approved = self.pending.iter().filter(|it| it.state == State::Approved);
        let mut approved: Vec<_> = approved.map(|pending| pending.id).collect();
        let mut rejections = Vec::new();
        let mut turn = Completion::from_text("");
        for index in 0..self.pending.len() {
            if !matches!(self.pending[index].hold, Hold::Unchecked) {
                continue;
            }
            let mut defaults = self.pending[index].defaults.clone().unwrap_or_default();
            let verdict = self.check_call(&self.pending[index], &mut defaults);
            let pending = &mut self.pending[index];
            turn = turn.with_call(pending.call.clone());
            match verdict {
                Ok(call) => {
                    if pending.take_checked(call, defaults, &self.chat.seed) {
                        self.chat.note_change();
                    }
                }
                // What it did may be just why it fails now, so the model is told nothing.
                Err(_) if pending.state == State::HandedOut => pending.hold = Hold::Nothing,
                Err(rejection) => {
                    pending.deny(pending.call.rejected(&rejection).content);
                    rejections.push(rejection);
                }
            }
        }
        if rejections.is_empty() {
            return true;
        }
        self.chat.note_change();
        match self.session.weigh_calls(rejections, &turn) {
            Ok(()) => self.end_turn_once_whole(),
            Err(stop) => self.drop_calls_and_stop(stop),
        }
        // Whoever gave an approval must be able to learn that nothing came of it.
        approved.retain(|id| !self.pending.iter().any(|it| it.id == *id && !it.is_over()));
        let message = "was approved, and did not run because its turn failed a new check";
        let dropped = approved.into_iter().map(|id| (id, message.to_owned()));
        self.tool_errors.extend(dropped);
        false
    }

    fn check_call(
        &self,
        pending: &Pending<S>,
        defaults: &mut Defaults,
    ) -> Result<Call<S>, Rejection> {
        let arguments = pending.call.arguments();
        if self.session.answer_tool() == Some(&pending.tool) {
            return Err(self.session.reject_early_answer(arguments));
        }
        self.toolbox.check_any(&pending.tool, arguments, defaults)
    }

    /// Takes the first call that may run.
    pub(super) fn hand_out(&mut self) -> Option<(CallId, Call<S>)> {
        let mut is_held_up = false;
        let pending = self.pending.iter_mut().find(|pending| {
            let may_start = matches!(pending.state, State::Ready | State::Approved) && !is_held_up;
            is_held_up |= pending.holds_up_the_rest();
            matches!(pending.hold, Hold::Checked(_))
                && (may_start || pending.state == State::HandedOut)
        })?;
        let Hold::Checked(call) = std::mem::replace(&mut pending.hold, Hold::Lent) else {
            return None;
        };
        pending.state = State::HandedOut;
        // This is a change even the second time, so that only one of two workers can store it.
        self.chat.note_change();
        Some((pending.id, call))
    }

    /// A call that has been handed out still gets its result.
    pub(super) fn drop_calls_and_stop(&mut self, stop: Stop) {
        for pending in &mut self.pending {
            pending.deny("The tool did not run, because this turn was stopped.");
        }
        self.session.stop(stop);
        self.end_turn_once_whole();
    }

    /// Moves the results into the history once every call has one, and then what the user has said
    /// in the meantime.
    pub(super) fn end_turn_once_whole(&mut self) {
        if !self.pending.iter().all(Pending::is_over) {
            return;
        }
        self.session.add_to_history(self.results());
        self.note_origins();
        self.pending.clear();
        for text in std::mem::take(&mut self.chat.said) {
            self.begin_user_turn(&text);
        }
    }

    /// The messages that answer each call of the turn, in order. A provider refuses a history that
    /// lacks one.
    pub(super) fn results(&self) -> Vec<Value> {
        let api = self.session.target().api();
        let (mut messages, mut results) = (Vec::new(), Vec::new());
        for pending in &self.pending {
            if pending.is_in_history {
                results.push(pending.result());
            } else {
                messages.extend(pending.call.as_turn(api));
                messages.extend(api.tool_results(&[pending.result()]));
            }
        }
        messages.extend(api.tool_results(&results));
        messages
    }
}
