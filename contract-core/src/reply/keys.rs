//! Keeps a reply in which the model wrote a client's key from being accepted or sent back.

use super::draft::Problem;
use super::{Completion, Draft};

impl Completion {
    /// Rejects the reply if the model wrote a key anywhere in it, for `contract-client`. `clean`
    /// gives a text without its keys, or `None` if it had none.
    ///
    /// Only the cleaned text is kept of what the model wrote. A refusal stays a refusal.
    #[doc(hidden)]
    #[must_use]
    pub fn __without_keys(mut self, clean: impl Fn(&str) -> Option<String>) -> Self {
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
