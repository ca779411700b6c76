//! Finds the values of an answer that the model had already written in a draft.
//!
//! A model that copies JSON from its own reasoning is sure of every token. Its doubt shows where it
//! first wrote the value, so the lower of the two probabilities counts.

use crate::json::{DEEPEST, Doc, Item, ScanError, stack};
use crate::reply::tokens::Tokens;

/// Gives the probability of any value of one answer.
pub(super) struct Likelihood<'a> {
    tokens: &'a Tokens,
    /// Where the answer starts among the bytes of the tokens.
    start: usize,
    /// The offset of each scalar that a draft was less sure of, in order. With it goes the sum, up
    /// to there, of what the drafts take off the logarithms.
    doubts: Vec<(usize, f64)>,
}

impl<'a> Likelihood<'a> {
    pub(super) fn of(answer: Item<'_>, tokens: &'a Tokens, start: usize) -> Self {
        let mut likelihood = Self {
            tokens,
            start,
            doubts: Vec::new(),
        };
        let mut at = 0;
        for chunk in tokens.bytes_before(start).utf8_chunks() {
            if answer.is_container() {
                likelihood.read_drafts(answer, chunk.valid(), at);
            } else {
                likelihood.read_mentions(answer, chunk.valid(), at);
            }
            at += chunk.valid().len() + chunk.invalid().len();
        }
        likelihood.sum_up_doubts();
        likelihood
    }

    pub(super) fn probability(&self, value: Item<'_>) -> f64 {
        let doubt_before = |offset| {
            let count = self.doubts.partition_point(|(at, _)| *at < offset);
            self.doubts[..count].last().map_or(0.0, |(_, sum)| *sum)
        };
        let doubt = doubt_before(value.offset() + value.raw().len()) - doubt_before(value.offset());
        (self.logarithm(value, self.start) + doubt).exp()
    }

    /// The logarithm of a value whose document starts at `start` among the bytes of the tokens.
    fn logarithm(&self, value: Item<'_>, start: usize) -> f64 {
        let start = start + value.offset();
        self.tokens.logarithm(start..start + value.raw().len())
    }

    /// Compares each object and list in `text`, which starts at `start`, with the answer.
    fn read_drafts(&mut self, answer: Item<'_>, text: &str, start: usize) {
        let mut at = 0;
        while let Some(skipped) = memchr::memchr2(b'{', b'[', &text.as_bytes()[at..]) {
            at += skipped;
            at += match Doc::prefix(&text[at..], DEEPEST) {
                Ok((draft, length)) => {
                    self.compare(answer, draft.root(), start + at);
                    length
                }
                Err(ScanError::Bad { at, .. } | ScanError::Deep { at }) => at.max(1),
                Err(ScanError::Cut) => return,
            };
        }
    }

    /// Notes each scalar that `draft` has at the same path as `value` does.
    fn compare(&mut self, value: Item<'_>, draft: Item<'_>, start: usize) {
        if value.exists() && !value.is_container() && value.raw() == draft.raw() {
            self.note(value, self.logarithm(draft, start));
        }
        for (item, drafted) in value.items().zip(draft.items()) {
            stack::deeper(|| self.compare(item, drafted, start));
        }
        for (key, drafted) in draft.members() {
            stack::deeper(|| self.compare(value.get(&key), drafted, start));
        }
    }

    /// An answer that is one scalar has no keys to go by, so its first mention is its draft.
    fn read_mentions(&mut self, answer: Item<'_>, text: &str, start: usize) {
        let is_whole = |(at, found): &(usize, &str)| {
            !text[..*at].ends_with(char::is_alphanumeric)
                && !text[at + found.len()..].starts_with(char::is_alphanumeric)
        };
        // Searching costs as much as the answer is long, which a short text must not have to pay.
        if text.len() >= answer.raw().len()
            && let Some((at, found)) = text.match_indices(answer.raw()).find(is_whole)
        {
            let span = start + at..start + at + found.len();
            self.note(answer, self.tokens.logarithm(span));
        }
    }

    fn note(&mut self, value: Item<'_>, drafted: f64) {
        let doubt = drafted - self.logarithm(value, self.start);
        if doubt < 0.0 {
            self.doubts.push((value.offset(), doubt));
        }
    }

    /// Keeps the greatest doubt of each value, and turns the doubts into running sums.
    fn sum_up_doubts(&mut self) {
        self.doubts
            .sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        self.doubts.dedup_by_key(|(offset, _)| *offset);
        let mut sum = 0.0;
        for (_, doubt) in &mut self.doubts {
            sum += *doubt;
            *doubt = sum;
        }
    }
}
