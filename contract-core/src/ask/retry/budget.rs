//! How many tokens to allow after a reply was cut.

use crate::reply::Completion;

/// The least budget that a host is taken to have applied, if neither the request nor the reply
/// names one.
const ASSUMED_BUDGET: u64 = 4096;

/// The bytes of JSON in a token. Prose has about four, but JSON takes more tokens than prose.
const BYTES_PER_TOKEN: u64 = 3;

/// The least that a budget grows by, since doubling a tiny one would only waste a retry.
const LEAST_RAISE: u32 = 1024;

/// The budget to try after `old` ran out, or `None` if `cap` leaves no room for a larger one.
pub(super) fn raised(old: u32, cap: u32) -> Option<u32> {
    if old >= cap {
        return None;
    }
    let raise = old.max(LEAST_RAISE);
    Some(old.saturating_add(raise).min(cap))
}

/// The tokens that a reply took, as the provider reported them or else as its size suggests.
pub(super) fn tokens_spent(reply: &Completion) -> u32 {
    let tokens = match reply.usage().output_tokens {
        // Some gateways report 0 for a count that they do not have.
        None | Some(0) => (reply_bytes(reply) as u64 / BYTES_PER_TOKEN).max(ASSUMED_BUDGET),
        Some(reported) => reported,
    };
    u32::try_from(tokens).unwrap_or(u32::MAX)
}

/// The size of a reply's text and of its calls' arguments.
pub(super) fn reply_bytes(reply: &Completion) -> usize {
    let arguments = reply.calls().iter().map(|call| call.arguments().len());
    reply.raw().len() + arguments.sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::raised;

    #[test]
    fn a_budget_doubles_up_to_the_cap() {
        let rows = [
            (16, 32_768, Some(1040)),
            (4096, 32_768, Some(8192)),
            (20_000, 32_768, Some(32_768)),
            (32_768, 32_768, None),
            (50_000, 32_768, None),
            (u32::MAX - 1, u32::MAX, Some(u32::MAX)),
        ];
        for (old, cap, expected) in rows {
            assert_eq!(raised(old, cap), expected, "{old} under {cap}");
        }
    }
}
