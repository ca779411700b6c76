//! Gives each value of an accepted answer the probability of its tokens. [`minimum`] tests those.

mod minimum;

use std::borrow::Cow;
use std::collections::HashMap;

pub(crate) use minimum::Minimum;

use crate::check::Check;
use crate::check::schema::full::FullReader;
use crate::json::Doc;
use crate::reply::Completion;

impl Check<'_> {
    /// Gives the probability of each value by its path, for a completion that has been accepted.
    pub(super) fn probabilities(self, completion: &Completion) -> Option<HashMap<String, f64>> {
        let tokens = &completion.draft.tokens;
        if !tokens.add_up_to(completion.raw()) {
            return None;
        }
        let answer = self.answer_in(completion)?;
        // An offset in mended text is no offset in the reply.
        let Cow::Borrowed(text) = answer.text else {
            return None;
        };
        let doc = Doc::trusted(text)?;
        let mut walk = self.walk();
        let shape = self.contract.shape();
        let mut reader = FullReader::new(shape, self.options.sent_spellings(), &mut walk);
        reader.places = Some(Vec::new());
        reader
            .answer(doc.root(), self.contract.plan().growth)
            .ok()?;

        let mut probabilities = HashMap::new();
        for (path, span) in reader.places? {
            let probability =
                tokens.probability(answer.start + span.start..answer.start + span.end);
            // A path shows only the start of a long key, so two values may share one.
            let lowest = probabilities.entry(path).or_insert(probability);
            *lowest = probability.min(*lowest);
        }
        Some(probabilities)
    }
}
