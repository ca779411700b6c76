//! Decides what a rejection calls for, and when a model has had enough tries.

use super::Stop;
use crate::reply::{Completion, End};
use crate::verdict::{Layer, Rejection};

/// What to do about a rejected reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// Send the same request again.
    Resend,
    /// Send a paused turn back, so that the model goes on with it.
    Resume,
    /// Send the same request with the token by which the provider goes on with a paused reply.
    Continue,
    /// Send the same request with more tokens to spend.
    RaiseBudget,
    /// Send the model's turn back, followed by what was wrong with it.
    Feedback,
    /// Say what was wrong, without the model's turn.
    FeedbackAlone,
    /// Ask this model no more.
    Stop(Stop),
}

/// The limits on asking one model again, and how much of them is used.
pub(super) struct Policy {
    max_retries: u32,
    /// A longer turn is not sent back to the model, since that would cost much and mend nothing.
    max_turn_bytes: usize,
    pub(super) retries: u32,
    /// How often in a row the provider has failed. That is no fault of the model's.
    outages: u32,
    /// The content of the reply that the last feedback was about.
    last_corrected: Option<String>,
}

impl Policy {
    pub(super) fn new(max_retries: u32, max_turn_bytes: usize) -> Self {
        Self {
            max_retries,
            max_turn_bytes,
            retries: 0,
            outages: 0,
            last_corrected: None,
        }
    }

    /// Forgets the replies so far, so that the next model or the next step gets all the retries.
    pub(super) fn restart(&mut self) {
        (self.retries, self.outages) = (0, 0);
        self.last_corrected = None;
    }

    /// Decides what to do about a rejected reply, and counts that as a retry. `turn_bytes` is the
    /// size of the model's whole turn, with any paused parts.
    pub(super) fn decide(
        &mut self,
        rejection: &Rejection,
        completion: &Completion,
        turn_bytes: usize,
    ) -> Action {
        let mut action = remedy(rejection, completion);
        let outages = std::mem::take(&mut self.outages);
        if action == Action::Resend && !completion.is_models_slip() {
            if outages >= self.max_retries {
                return Action::Stop(Stop::Provider);
            }
            self.outages = outages + 1;
            return action;
        }
        if let Action::Stop(_) = action {
            return action;
        }
        if turn_bytes > self.max_turn_bytes
            && matches!(action, Action::Resume | Action::Continue | Action::Feedback)
        {
            action = Action::FeedbackAlone;
        }
        if matches!(action, Action::Feedback | Action::FeedbackAlone) {
            let content = Some(content_of(completion));
            if content == self.last_corrected {
                return Action::Stop(Stop::Repeated);
            }
            self.last_corrected = content;
        }
        if self.retries >= self.max_retries {
            return Action::Stop(Stop::Retries);
        }
        self.retries += 1;
        action
    }
}

/// What could mend this rejection, leaving the limits aside.
fn remedy(rejection: &Rejection, completion: &Completion) -> Action {
    match rejection.layer() {
        Layer::Provider if completion.should_resend() => Action::Resend,
        Layer::Provider => Action::Stop(Stop::Provider),
        Layer::Refusal => Action::Stop(Stop::Refusal),
        Layer::Empty | Layer::Truncation => remedy_for_unfinished(completion),
        Layer::Extract | Layer::Parse | Layer::Schema => Action::Feedback,
        // To ask the same model again would only draw until it is lucky.
        Layer::Domain if rejection.probability().is_some() => Action::Stop(Stop::Unsure),
        Layer::Domain if rejection.allows_retry() => Action::Feedback,
        Layer::Domain => Action::Stop(Stop::Domain),
    }
}

fn remedy_for_unfinished(completion: &Completion) -> Action {
    let end = completion.end();
    // A larger budget would not make room in a full context window.
    if completion.finish_reason() == Some("model_context_window_exceeded") {
        return Action::Stop(Stop::Budget);
    }
    if end == Some(End::Paused)
        && completion.draft.continuation.is_some()
        && completion.calls().is_empty()
    {
        return Action::Continue;
    }
    if end == Some(End::Cut) {
        return Action::RaiseBudget;
    }
    if end == Some(End::Paused) && completion.finish_reason() == Some("pause_turn") {
        return Action::Resume;
    }
    if completion.fault().is_some() {
        // The reply broke off on the provider's side, so the model has nothing to correct.
        return Action::Resend;
    }
    Action::Feedback
}

/// A reply's text and calls as one string, to tell whether the model repeats itself.
fn content_of(completion: &Completion) -> String {
    let mut content = completion.text().trim().to_owned();
    for call in completion.calls() {
        content += call.name();
        content += call.arguments();
    }
    content
}

#[cfg(test)]
mod tests {
    use super::{Action, Policy, Stop};
    use crate::llm_contract::LlmContract;
    use crate::reply::Completion;

    fn decide(policy: &mut Policy, completion: &Completion) -> Action {
        let rejection = u8::checker().check_completion(completion).unwrap_err();
        policy.decide(&rejection, completion, completion.raw().len())
    }

    #[test]
    fn each_rejection_has_its_action() {
        let text = Completion::from_text;
        let rows = [
            (text("300"), Action::Feedback),
            (text(""), Action::Feedback),
            (text("a reply past the limit"), Action::FeedbackAlone),
            (text("3").with_finish_reason("length"), Action::RaiseBudget),
            (text("3").with_finish_reason("pause_turn"), Action::Resume),
            (text("").with_refusal("No."), Action::Stop(Stop::Refusal)),
            (Completion::from_error("down"), Action::Stop(Stop::Provider)),
        ];
        for (completion, expected) in rows {
            let action = decide(&mut Policy::new(2, 10), &completion);
            assert_eq!(action, expected, "{completion:?}");
        }
    }

    #[test]
    fn a_model_gets_only_so_many_tries() {
        let rows = [
            (["300", " 300 "], Stop::Repeated),
            (["300", "400"], Stop::Retries),
        ];
        for (replies, stop) in rows {
            let [first, second] = replies.map(Completion::from_text);
            let mut policy = Policy::new(1, 10);
            assert_eq!(decide(&mut policy, &first), Action::Feedback);
            assert_eq!(decide(&mut policy, &second), Action::Stop(stop));
            policy.restart();
            assert_eq!(decide(&mut policy, &second), Action::Feedback);
        }
    }
}
