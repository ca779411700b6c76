//! An accepted reply as data, so that a parked conversation can check its answer again.

use serde::{Deserialize, Serialize};

use super::tokens::{SavedToken, Tokens};
use super::{Completion, ToolCall};

/// All that a check reads of a reply that has finished. Users store this, so each key stays.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedReply {
    text: String,
    /// The name and the arguments of the call that gave the answer.
    call: Option<(String, String)>,
    reasoning_apart: bool,
    tokens: Vec<SavedToken>,
}

impl SavedReply {
    pub(crate) fn of(reply: &Completion) -> Self {
        let call = reply.calls().first();
        Self {
            text: reply.raw().to_owned(),
            call: call.map(|call| (call.name.clone(), call.arguments.clone())),
            reasoning_apart: reply.draft.reasoning_apart,
            tokens: reply.draft.tokens.save(),
        }
    }

    pub(crate) fn restore(self) -> Completion {
        let mut reply = Completion::from_text(self.text);
        reply.draft.reasoning_apart = self.reasoning_apart;
        reply.draft.tokens = Tokens::restore(self.tokens);
        match self.call {
            Some((name, arguments)) => reply.with_call(ToolCall::new("", name, arguments)),
            None => reply,
        }
    }
}
