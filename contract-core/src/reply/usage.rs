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
        }
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), Self::add)
    }
}
