//! Gives each value of an accepted answer the probability of its tokens. [`drafts`] lowers that of a
//! value that was only copied, and [`minimum`] tests them.

mod drafts;
mod minimum;

use std::borrow::Cow;

pub(crate) use minimum::{Minimum, fields_for_minimums, test_minimums};

use crate::check::Check;
use crate::check::schema::full::{FullReader, Places};
use crate::json::path::Path;
use crate::json::{Doc, Item};
use crate::reply::Completion;
use crate::verdict::{NotedProbabilities, Probabilities};
use drafts::Likelihood;

/// Gives the probability of each value by its path, for a completion that has been accepted.
pub(super) fn probabilities(check: Check<'_>, completion: &Completion) -> Option<Probabilities> {
    let run = completion.draft.tokens.run_of(completion.raw())?;
    let answer = check.answer_in(completion)?;
    // An offset in mended text is no offset in the reply.
    let Cow::Borrowed(text) = answer.text else {
        return None;
    };
    let doc = Doc::trusted(text)?;
    let likelihood = Likelihood::of(doc.root(), &run.tokens, run.start + answer.start);

    let mut noted = NotedProbabilities::default();
    let mut note = |path: &Path<'_>, item: Item<'_>| {
        // The key of a map is read from a text of its own, which has no tokens.
        if text
            .as_bytes()
            .as_ptr_range()
            .contains(&item.raw().as_ptr())
        {
            noted.note(path, likelihood.probability(item));
        }
    };
    let mut walk = check.walk();
    let shape = check.contract.shape();
    let mut reader = FullReader::new(shape, check.options.sent_spellings(), &mut walk);
    reader.places = Some(Places::new(&mut note));
    reader
        .answer(doc.root(), check.contract.plan().growth)
        .ok()?;
    // Making the index takes memory, so the reading gives its own back first.
    drop(reader);
    drop(doc);
    Some(noted.finish())
}
