//! What a provider sent, in one form for all APIs.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::{Api, Draft, End, ToolCall};
use crate::json::visible::quoted;
use crate::model::verdict::{Fault, Layer};
use crate::reply::text::{self, Reasoning, reasoning};

/// One reply of a model: its state, text, tool calls and token usage.
///
/// Get one from a response body with [`read`](Self::read), from a [`Stream`](crate::Stream), or from another
/// client's fields with [`from_text`](Self::from_text). `Debug` shows none of its content.
#[derive(Clone)]
pub struct Completion {
    pub(crate) api: Option<Api>,
    pub(crate) draft: Draft,
}

/// What the envelope alone says of a reply. Each fault is the [`Layer`] of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// The model finished, with text or tool calls. The text need not be JSON.
    Complete,
    /// An error, a reply that is still queued, or an unknown finish reason.
    Provider,
    /// The model or a filter declined.
    Refusal,
    /// No text and no call.
    Empty,
    /// Cut or paused.
    Truncation,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Complete => "complete",
            Self::Provider => Layer::Provider.as_str(),
            Self::Refusal => Layer::Refusal.as_str(),
            Self::Empty => Layer::Empty.as_str(),
            Self::Truncation => Layer::Truncation.as_str(),
        })
    }
}

/// Token counts, where the provider reported them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// The prompt, with its cached part.
    pub input_tokens: Option<u64>,
    /// The reply, with its reasoning.
    pub output_tokens: Option<u64>,
}

impl Completion {
    /// A text that another client received, taken to have ended normally.
    ///
    /// ```
    /// use contract_core::{Completion, Layer, LlmContract};
    ///
    /// let cut = Completion::from_text("[1, 2]").with_finish_reason("length");
    /// assert_eq!(Vec::<u8>::checker().check_completion(&cut).unwrap_err().layer(), Layer::Truncation);
    /// ```
    pub fn from_text(text: impl Into<String>) -> Self {
        let mut draft = Draft::default();
        draft.text = text.into();
        draft.end_with(End::Complete, "");
        Self { api: None, draft }
    }

    /// A request that failed before there was a reply, such as one that timed out. It rejects at `provider`.
    ///
    /// The message goes to logs, so keep keys out of it.
    pub fn from_error(message: impl Into<String>) -> Self {
        let mut draft = Draft::default();
        draft.fail("error", message.into());
        Self { api: None, draft }
    }

    /// Adds a finish reason of any API, in any letter case. One that is not known rejects at `provider`, and
    /// none undoes a fault that the completion already has.
    #[must_use]
    pub fn with_finish_reason(mut self, reason: &str) -> Self {
        let end = End::of_any(reason);
        if !(end == End::Complete && self.end() == Some(End::Calls)) {
            self.draft.end_with(end, reason);
        }
        self
    }

    /// Adds the provider's refusal text. An empty one is no refusal.
    #[must_use]
    pub fn with_refusal(mut self, refusal: &str) -> Self {
        self.draft.refuse(refusal);
        self
    }

    /// Adds a tool call that another client received.
    #[must_use]
    pub fn with_call(mut self, call: ToolCall) -> Self {
        self.draft.calls.push(call);
        self
    }

    /// The API whose shape the reply has. A bare error body has none.
    pub fn api(&self) -> Option<Api> {
        self.api
    }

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

    /// The first choice's text, without reasoning.
    pub fn text(&self) -> &str {
        reasoning::answer(self.raw(), self.reasoning()).unwrap_or(self.raw())
    }

    /// The calls for the client to run. They are not checked yet, and may be cut: see [`Toolbox`](crate::Toolbox).
    pub fn calls(&self) -> &[ToolCall] {
        &self.draft.calls
    }

    /// The finish reason as the provider spelled it.
    pub fn finish_reason(&self) -> Option<&str> {
        self.draft
            .end
            .as_ref()
            .map(|(_, reason)| &**reason)
            .filter(|reason| !reason.is_empty())
    }

    /// The provider's refusal text.
    pub fn refusal(&self) -> Option<&str> {
        self.draft.refusal.as_deref()
    }

    /// What went wrong, if the state is `provider`.
    pub fn error(&self) -> Option<String> {
        let fault = self
            .fault()
            .filter(|fault| fault.layer == Layer::Provider)?;
        fault
            .violations
            .first()
            .map(|violation| violation.message().to_owned())
    }

    /// The token counts.
    pub fn usage(&self) -> Usage {
        self.draft.usage
    }

    /// The `custom_id` of a batch line.
    pub fn custom_id(&self) -> Option<&str> {
        self.draft.id.as_deref()
    }

    /// The model's turn, as messages to append to the history. Reasoning blocks and signatures are kept, since
    /// providers ask for them back. Empty if there is nothing to replay.
    pub fn turn(&self) -> Vec<Value> {
        self.turn_for(self.api.unwrap_or(Api::Chat))
    }

    pub(crate) fn turn_for(&self, api: Api) -> Vec<Value> {
        match () {
            // Providers refuse an empty message, and reasoning with nothing after it.
            _ if self.raw().trim().is_empty()
                && self.calls().is_empty()
                && self.end() != Some(End::Paused) =>
            {
                Vec::new()
            }
            _ if self.replays_calls(api) => api.wire().turn(&self.draft),
            _ if self.raw().trim().is_empty() => Vec::new(),
            _ => vec![api.wire().message(super::Role::Assistant, self.raw())],
        }
    }

    /// Whether the turn can be written for `api` with its calls. Most APIs need their own blocks for that.
    pub(crate) fn replays_calls(&self, api: Api) -> bool {
        self.api == Some(api) || (self.api.is_none() && matches!(api, Api::Chat | Api::Ollama))
    }

    /// The text with any inline reasoning.
    pub(crate) fn raw(&self) -> &str {
        &self.draft.text
    }

    /// Whether the envelope carried reasoning in a field, block or part of its own.
    pub(crate) fn reasoning(&self) -> Reasoning {
        if self.draft.reasoning_apart {
            Reasoning::CameApart
        } else {
            Reasoning::MayBeInline
        }
    }

    pub(crate) fn end(&self) -> Option<End> {
        self.draft.end.as_ref().map(|(end, _)| *end)
    }

    pub(crate) fn wants_tools(&self) -> bool {
        !self.calls().is_empty() || self.end() == Some(End::Calls)
    }

    /// Whether the provider's advice is to send the same request again.
    pub(crate) fn should_resend(&self) -> bool {
        self.draft
            .failure
            .as_ref()
            .map_or(self.end() == Some(End::Malformed), |failure| failure.resend)
    }

    fn is_blank(&self) -> bool {
        self.calls().is_empty() && reasoning::is_all(self.raw(), self.reasoning())
    }

    /// The first fault of the envelope. A blank text after a normal stop is left to the check of the text.
    pub(crate) fn fault(&self) -> Option<Fault> {
        let reason = || quoted(self.finish_reason().unwrap_or_default());
        let provider = |code, message| Some(Fault::new(Layer::Provider, code, message));
        if let Some(failure) = &self.draft.failure {
            return provider(failure.code, failure.message.clone());
        }
        let (code, message) = match self.end() {
            Some(End::Unknown) => {
                return provider(
                    "unknown_finish_reason",
                    format!(
                        "the finish reason {} is not known to mean complete",
                        reason()
                    ),
                );
            }
            Some(End::Failed | End::Malformed) => {
                return provider("failed", format!("the provider reported {}", reason()));
            }
            _ if self.draft.is_refused() => {
                return Some(Fault::new(
                    Layer::Refusal,
                    "refusal",
                    "the model or a filter declined to answer",
                ));
            }
            Some(End::Cut) if self.draft.has_cut_call => (
                "unfinished",
                format!(
                    "the arguments of a call stop short, though the reply ends with {}",
                    reason()
                ),
            ),
            Some(End::Cut) => (
                "max_tokens",
                format!("the reply was cut at the token limit ({})", reason()),
            ),
            Some(End::Paused) => (
                "paused",
                format!("the provider paused the reply ({})", reason()),
            ),
            Some(End::Complete | End::Calls) if !self.draft.unfinished => return None,
            _ => (
                "unfinished",
                "the reply ends before the provider said that it was finished".to_owned(),
            ),
        };
        Some(if self.is_blank() {
            text::empty()
        } else {
            Fault::new(Layer::Truncation, code, message)
        })
    }
}

impl Draft {
    pub(super) fn is_refused(&self) -> bool {
        self.refusal.is_some() || matches!(self.end, Some((End::Refused, _)))
    }
}

impl fmt::Debug for Completion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Completion")
            .field("api", &self.api)
            .field("state", &self.state())
            .field("text_bytes", &self.raw().len())
            .field("calls", &self.calls().len())
            .finish_non_exhaustive()
    }
}
