//! One call of the present turn, and its stored state.

use serde::{Deserialize, Serialize};

use crate::ask::tools::Call;
use crate::check::defaults::Defaults;
use crate::reply::ToolCall;
use crate::request::api::ToolResult;
use crate::verdict::CallId;

/// How far a call has come. It is stored, is never worked out again, and only moves down this list.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum State {
    /// It needs no approval.
    Ready,
    Waiting,
    Approved,
    /// It will not run, and the model is told this.
    Denied(String),
    /// It may have run.
    HandedOut,
    /// It has its output, or an error.
    Done(Result<String, String>),
}

/// What this process has of a call that has no result. None of it is stored.
pub(super) enum Hold<S> {
    Unchecked,
    Checked(Call<S>),
    /// The caller has it, and owes its result.
    Lent,
    /// It has its result, or it may have run and cannot be handed out again.
    Nothing,
}

pub(super) struct Pending<S> {
    pub(super) id: CallId,
    pub(super) call: ToolCall,
    /// The tool's own name. The name that the model knows may mean another tool after a restart.
    pub(super) tool: String,
    /// The defaults that the call took when it was last checked. Format 1 has none.
    pub(super) defaults: Option<Defaults>,
    /// Whether it has ever waited for approval. No later call starts before such a one has ended.
    pub(super) has_waited: bool,
    /// Whether the history has the turn that made the call.
    pub(super) is_in_history: bool,
    pub(super) state: State,
    pub(super) hold: Hold<S>,
}

impl<S> Pending<S> {
    /// Holds a call that has passed its check with these `defaults`. Says whether it now waits anew.
    pub(super) fn take_checked(
        &mut self,
        mut call: Call<S>,
        defaults: Defaults,
        seed: &str,
    ) -> bool {
        let is_other_value = self
            .defaults
            .as_ref()
            .is_some_and(|it| !defaults.is_same_as(it));
        let waits_anew = match self.state {
            State::Ready => call.needs_approval(),
            State::Waiting | State::Approved => is_other_value,
            // It may have run with one value, and must not run with another under the same id.
            State::HandedOut if is_other_value => {
                self.hold = Hold::Nothing;
                return false;
            }
            _ => false,
        };
        if waits_anew {
            (self.state, self.has_waited) = (State::Waiting, true);
        }
        if waits_anew && is_other_value {
            let content = serde_json::json!([self.id, defaults]).to_string();
            self.id = self.id.sealed(seed, &content);
        }
        let details = match &mut call {
            Call::Typed(arguments) => arguments.details_mut(),
            Call::Dynamic { arguments, .. } => arguments.details_mut(),
        };
        details.call_id = Some(self.id);
        details.needs_approval |= self.has_waited;
        (self.defaults, self.hold) = (Some(defaults), Hold::Checked(call));
        waits_anew
    }

    pub(super) fn is_over(&self) -> bool {
        matches!(self.state, State::Denied(_) | State::Done(_))
    }

    pub(super) fn is_in_doubt(&self) -> bool {
        self.state == State::HandedOut && matches!(self.hold, Hold::Nothing)
    }

    /// Whether the calls after it must wait.
    pub(super) fn holds_up_the_rest(&self) -> bool {
        self.is_in_doubt() || (self.has_waited && !self.is_over())
    }

    pub(super) fn end(&mut self, result: Result<String, String>) {
        (self.state, self.hold) = (State::Done(result), Hold::Nothing);
    }

    /// Ends the call with a text that says that it did not run, unless it may have.
    pub(super) fn deny(&mut self, text: impl Into<String>) {
        if matches!(self.state, State::Ready | State::Waiting | State::Approved) {
            (self.state, self.hold) = (State::Denied(text.into()), Hold::Nothing);
        }
    }

    /// All that can truly be said of the call now.
    pub(super) fn result(&self) -> ToolResult {
        match &self.state {
            State::Done(Ok(output)) => self.call.result(output.clone()),
            State::Done(Err(text)) | State::Denied(text) => self.call.error(text.clone()),
            State::HandedOut => self
                .call
                .error("The tool was started, and it is not known whether it ran."),
            State::Ready | State::Waiting | State::Approved => {
                self.call.error("The tool has not been started yet.")
            }
        }
    }
}
