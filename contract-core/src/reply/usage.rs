//! What a reply cost.

use std::iter::Sum;
use std::ops::Add;

use serde::{Deserialize, Serialize};

/// Token counts, where the provider reported them. They mean the same for every API.
///
/// ```
/// use contract_core::Completion;
///
/// let completion = Completion::read(r#"{
///     "type": "message",
///     "content": [{"type": "text", "text": "7"}],
///     "stop_reason": "end_turn",
///     "usage": {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 2}
/// }"#);
/// assert_eq!(completion.usage().input_tokens, Some(100));
/// assert_eq!(completion.usage().output_tokens, Some(2));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// The tokens of the prompt, including any that were cached.
    pub input_tokens: Option<u64>,
    /// The tokens of the reply, including its reasoning.
    pub output_tokens: Option<u64>,
    /// How many of the input tokens were read from a cache.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached_tokens: Option<u64>,
    /// How many of the input tokens were written to a cache.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write_tokens: Option<u64>,
    /// How many of the output tokens were reasoning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning_tokens: Option<u64>,
}

impl Usage {
    /// Takes each count that `later` has. A stream's counts only grow, so a smaller one is partial.
    pub(super) fn update(&mut self, later: Self) {
        self.input_tokens = later.input_tokens.max(self.input_tokens);
        self.output_tokens = later.output_tokens.or(self.output_tokens);
        self.cached_tokens = later.cached_tokens.max(self.cached_tokens);
        self.cache_write_tokens = later.cache_write_tokens.max(self.cache_write_tokens);
        self.reasoning_tokens = later.reasoning_tokens.max(self.reasoning_tokens);
    }
}

/// Adds up those of these counts that `usage` has.
pub(super) fn total(usage: crate::json::Item<'_>, keys: &[&str]) -> Option<u64> {
    keys.iter()
        .filter_map(|key| usage.get(key).u64())
        .reduce(u64::saturating_add)
}

/// Adds the counts. A sum is unknown only if both of its parts are.
impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = |a: Option<u64>, b: Option<u64>| match (a, b) {
            (Some(a), Some(b)) => Some(a.saturating_add(b)),
            _ => a.or(b),
        };
        Self {
            input_tokens: sum(self.input_tokens, other.input_tokens),
            output_tokens: sum(self.output_tokens, other.output_tokens),
            cached_tokens: sum(self.cached_tokens, other.cached_tokens),
            cache_write_tokens: sum(self.cache_write_tokens, other.cache_write_tokens),
            reasoning_tokens: sum(self.reasoning_tokens, other.reasoning_tokens),
        }
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), Self::add)
    }
}
