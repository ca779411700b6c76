//! Judges a reply by its envelope alone, before any of its text is read as JSON.

use std::fmt;

use serde::Serialize;

use super::{Completion, End, text};
use crate::json::visible::quoted;
use crate::verdict::{Fault, Layer};

/// What the provider's response says of a reply, before its text is checked.
///
/// A check rejects each state but `Complete` at the [`Layer`] of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// The model finished, with text or tool calls. The text need not be JSON.
    Complete,
    /// The provider sent an error, a reply that is still queued, or an unknown finish reason.
    Provider,
    /// The model or a filter declined.
    Refusal,
    /// The reply has no text and no call.
    Empty,
    /// The reply was cut or paused.
    Truncation,
}

impl State {
    /// The name that `Display` and `Serialize` write, such as `truncation`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::Provider => Layer::Provider.as_str(),
            Self::Refusal => Layer::Refusal.as_str(),
            Self::Empty => Layer::Empty.as_str(),
            Self::Truncation => Layer::Truncation.as_str(),
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Completion {
    /// What the envelope says of the reply.
    pub fn state(&self) -> State {
        match self.fault().map(|fault| fault.layer) {
            Some(Layer::Refusal) => State::Refusal,
            Some(Layer::Empty) => State::Empty,
            Some(Layer::Truncation) => State::Truncation,
            Some(_) => State::Provider,
            None if self.is_blank() => State::Empty,
            None => State::Complete,
        }
    }

    /// The first fault of the envelope. A blank text after a normal stop is not one, because the
    /// check of the text reports that.
    pub(crate) fn fault(&self) -> Option<Fault> {
        if let Some(fault) = self.provider_fault() {
            return Some(fault);
        }
        if self.draft.is_refused() {
            let message = "the model or a filter declined to answer";
            return Some(Fault::new(Layer::Refusal, "refusal", message));
        }
        // This is the only way to pass: the provider gave a normal reason, and nothing that came
        // with it or after it showed that more was due.
        if self.draft.ends_normally() && !self.draft.unfinished {
            return None;
        }
        if self.is_blank() {
            return Some(text::empty());
        }
        Some(self.truncation())
    }

    fn provider_fault(&self) -> Option<Fault> {
        if let Some(problem) = &self.draft.problem {
            return Some(problem.to_fault());
        }
        let (code, message) = match self.end()? {
            End::Unknown => (
                "unknown_finish_reason",
                format!(
                    "the finish reason {} is not known to mean complete",
                    self.quoted_reason()
                ),
            ),
            End::Failed | End::Malformed => (
                "failed",
                format!("the provider reported {}", self.quoted_reason()),
            ),
            End::Complete | End::Calls | End::Cut | End::Paused | End::Refused => return None,
        };
        Some(Fault::new(Layer::Provider, code, message))
    }

    /// Says why a reply that did not finish stops where it does.
    fn truncation(&self) -> Fault {
        let reason = self.quoted_reason();
        let (code, message) = match self.end() {
            Some(End::Cut) if self.draft.has_cut_call => (
                "unfinished",
                format!("the arguments of a call stop short, though the reply ends with {reason}"),
            ),
            Some(End::Cut) => (
                "max_tokens",
                format!("the reply was cut at the token limit ({reason})"),
            ),
            Some(End::Paused) => (
                "paused",
                format!("the provider paused the reply ({reason})"),
            ),
            _ => (
                "unfinished",
                "the reply ends before the provider said that it was finished".to_owned(),
            ),
        };
        Fault::new(Layer::Truncation, code, message)
    }

    fn quoted_reason(&self) -> String {
        quoted(self.finish_reason().unwrap_or_default())
    }

    fn is_blank(&self) -> bool {
        self.calls().is_empty() && text::strip::is_only_reasoning(self.raw(), self.reasoning())
    }
}
