//! Keeps a reply in which the model wrote a client's key from being accepted or sent back.

use super::draft::Problem;
use super::{Completion, Draft};

impl Completion {
    /// Rejects the reply if the model wrote a secret, such as your API key, in its text, its calls or
    /// its reasoning. `clean` gives a text without its secrets, or `None` if it had none.
    ///
    /// Only the cleaned text is then kept of what the model wrote, and a session sends the same
    /// request again. A refusal stays a refusal, with its text cleaned. A provider's error is not
    /// searched, so clean the body before you read it too.
    ///
    /// ```
    /// use contract_core::{Completion, State};
    ///
    /// let clean = |text: &str| text.contains("sk-123").then(|| text.replace("sk-123", "[key]"));
    /// let reply = Completion::from_text("It is sk-123.").without_secrets(clean);
    /// assert_eq!((reply.state(), reply.text()), (State::Provider, "It is [key]."));
    /// ```
    #[must_use]
    pub fn without_secrets(mut self, clean: impl Fn(&str) -> Option<String>) -> Self {
        if let Some(refusal) = self.refusal().and_then(&clean) {
            self.draft.refusal = Some(refusal);
        }
        let clean_text = clean(self.raw());
        if clean_text.is_none() && !self.has_key_beside_text(|text| clean(text).is_some()) {
            return self;
        }
        let old = std::mem::take(&mut self.draft);
        self.draft = without_turn(old, clean_text);
        self
    }

    fn has_key_beside_text(&self, has_key: impl Fn(&str) -> bool) -> bool {
        let in_calls = self.calls().iter().any(|call| {
            has_key(call.id().unwrap_or_default())
                || has_key(call.name())
                || has_key(call.arguments())
        });
        // Reasoning goes into the history with the turn, and only the turn has its pieces joined.
        let in_reasoning = || self.turn().iter().any(|turn| has_key(&turn.to_string()));
        in_calls || (self.draft.reasoning_apart && in_reasoning())
    }
}

fn without_turn(old: Draft, clean_text: Option<String>) -> Draft {
    let mut draft = Draft::default();
    let own_problem = (!old.is_refused()).then_some(Problem::HeldKey);
    draft.problem = old.problem.or(own_problem);
    draft.text = clean_text.unwrap_or(old.text);
    draft.refusal = old.refusal;
    draft.end = old.end;
    draft.usage = old.usage;
    draft.receipt = old.receipt;
    draft
}
