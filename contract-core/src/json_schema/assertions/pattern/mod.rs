//! Patterns that `jsonschema` would match by backtracking: those with a look-around, `\b` or a
//! back-reference.
//!
//! Its engine limits the backtracking of one match, but not the text that is read again, nor the
//! sum over a reply.

mod automaton;
mod boundary;
mod build;

use std::sync::OnceLock;

use fancy_regex::{Assertion, Expr, Regex, RegexBuilder};

use crate::json_schema::judge::budget;
use automaton::Automaton;
pub(crate) use boundary::with_ascii_boundaries;

/// The engine does not say how often it backtracked, so a match is tried with each of these limits
/// in turn, and each try is paid for in full. The last is the limit that `jsonschema` has.
const BACKTRACK_LIMITS: [usize; 8] = [64, 256, 1024, 4096, 16_384, 65_536, 262_144, 1_000_000];

pub(crate) struct HardPattern {
    /// The pattern as the backtracking engine takes it.
    source: String,
    /// There is none for a pattern with a back-reference, which no automaton can match.
    automaton: Option<Automaton>,
    backtrackers: [OnceLock<Option<Regex>>; BACKTRACK_LIMITS.len()],
}

impl HardPattern {
    /// Gives `None` for a pattern that `jsonschema` matches in linear time, and for one that it
    /// refuses.
    pub(crate) fn new(pattern: &str) -> Option<Self> {
        if !pattern.contains(['(', '\\', '+']) {
            return None;
        }
        let source = jsonschema_regex::to_rust_regex(pattern).ok()?;
        let tree = Expr::parse_tree(&source).ok()?;
        if !tree.expr.has_descendant_or_self(needs_backtracking) {
            return None;
        }
        let spelt_out = with_ascii_boundaries(pattern);
        let pattern = Self {
            automaton: build::automaton(&tree.expr),
            source: jsonschema_regex::to_rust_regex(&spelt_out)
                .ok()?
                .into_owned(),
            backtrackers: Default::default(),
        };
        if pattern.automaton.is_none() {
            pattern.backtracker(0)?;
        }
        Some(pattern)
    }

    #[cfg(test)]
    pub(crate) fn is_linear(&self) -> bool {
        self.automaton.is_some()
    }

    /// Says whether the pattern is found in `text`. The answer means nothing if the search used up
    /// the budget.
    pub(crate) fn is_match(&self, text: &str) -> bool {
        match &self.automaton {
            Some(automaton) => automaton.is_match(text),
            None => self.is_match_by_backtracking(text),
        }
    }

    /// Matches as `jsonschema` does, and pays the most that this can have cost.
    pub(crate) fn is_match_by_backtracking(&self, text: &str) -> bool {
        // Each step back, and each character, may have the rest of the text read again.
        let price_of_step = 4 + text.len() / 64;
        for (tier, limit) in BACKTRACK_LIMITS.into_iter().enumerate() {
            if limit < text.len() {
                continue;
            }
            if !budget::spend(limit.saturating_mul(price_of_step)) {
                break;
            }
            if let Some(Ok(answer)) = self.backtracker(tier).map(|regex| regex.is_match(text)) {
                return answer;
            }
        }
        budget::give_up();
        false
    }

    fn backtracker(&self, tier: usize) -> Option<&Regex> {
        let build = || {
            RegexBuilder::new(&self.source)
                .backtrack_limit(BACKTRACK_LIMITS[tier])
                .build()
                .ok()
        };
        self.backtrackers[tier].get_or_init(build).as_ref()
    }
}

fn needs_backtracking(expr: &Expr) -> bool {
    !matches!(
        expr,
        Expr::Empty
            | Expr::Any { .. }
            | Expr::Literal { .. }
            | Expr::Delegate { .. }
            | Expr::Concat(_)
            | Expr::Alt(_)
            | Expr::Group(_)
            | Expr::Repeat { .. }
            | Expr::Assertion(
                Assertion::StartText
                    | Assertion::EndText
                    | Assertion::StartLine { .. }
                    | Assertion::EndLine { .. }
            )
    )
}
