//! The tokens of a reply's text, with their log probabilities.

use std::ops::Range;

use crate::json::{Item, Kind};

/// OpenAI's value for a token that is next to impossible. No lower one is kept, since it would take
/// the precision from every sum after it.
const LOWEST: f64 = -9999.0;

/// Rounding can put the logarithm of a certain token this far above zero.
const HIGHEST: f64 = 1e-4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tokens {
    /// The bytes of all tokens. One character can span several.
    bytes: Vec<u8>,
    /// For each token, where it ends in `bytes`, and the sum of the logarithms up to there.
    ends: Vec<(usize, f64)>,
    /// A token could not be read, so none of them counts.
    is_broken: bool,
}

impl Tokens {
    /// Adds a list of tokens. Each has its logarithm under `key`, and its text under `bytes` or
    /// else under `token`.
    pub(super) fn add(&mut self, list: Item<'_>, key: &str) {
        for token in list.items() {
            self.is_broken |= self.add_one(token, key).is_none();
        }
    }

    fn add_one(&mut self, token: Item<'_>, key: &str) -> Option<()> {
        let logarithm: f64 = token.get(key).raw().parse().ok()?;
        if logarithm > HIGHEST {
            return None;
        }
        let start = self.bytes.len();
        let bytes = token.get("bytes");
        if bytes.kind() == Kind::Array {
            for byte in bytes.items() {
                self.bytes.push(byte.raw().parse().ok()?);
            }
        } else {
            self.bytes.extend(token.get("token").text().bytes());
        }
        // The token that ends a reply has no text, and is no part of any value.
        if self.bytes.len() > start {
            let sum = self.sum_before(self.ends.len()) + logarithm.clamp(LOWEST, 0.0);
            self.ends.push((self.bytes.len(), sum));
        }
        Some(())
    }

    /// Whether these are the tokens of `text`, byte for byte.
    pub(crate) fn add_up_to(&self, text: &str) -> bool {
        !self.is_broken && !self.ends.is_empty() && self.bytes == text.as_bytes()
    }

    /// Gives the product over each token that has a byte in `span`.
    pub(crate) fn probability(&self, span: Range<usize>) -> f64 {
        let first = self.ends.partition_point(|(end, _)| *end <= span.start);
        let last = self.ends.partition_point(|(end, _)| *end < span.end);
        let count = (last + 1).min(self.ends.len());
        (self.sum_before(count) - self.sum_before(first)).exp()
    }

    fn sum_before(&self, index: usize) -> f64 {
        let before = index.checked_sub(1).and_then(|last| self.ends.get(last));
        before.map_or(0.0, |(_, sum)| *sum)
    }
}
