//! What a reply cost.

use serde::Serialize;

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// The tokens of the prompt, including any that were cached.
    pub input_tokens: Option<u64>,
    /// The tokens of the reply, including its reasoning.
    pub output_tokens: Option<u64>,
}
