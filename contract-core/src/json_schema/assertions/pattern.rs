//! Patterns that `jsonschema` would match by backtracking: those with a look-around, `\b` or a
//! back-reference.
//!
//! Its engine limits the backtracking of one match, but not the text that is read again, nor the
//! sum over a reply.

use std::sync::OnceLock;

use fancy_regex::{Assertion, Expr, Regex, RegexBuilder};

use crate::json_schema::judge::budget;
use crate::shape::pattern::{Symbol, tokens};

/// The engine does not say how often it backtracked, so a match is tried with each of these limits
/// in turn, and each try is paid for in full. The last is the limit that `jsonschema` has.
const BACKTRACK_LIMITS: [usize; 8] = [64, 256, 1024, 4096, 16_384, 65_536, 262_144, 1_000_000];

pub(crate) struct HardPattern {
    /// The pattern as the backtracking engine takes it.
    source: String,
    /// The pattern for the linear engine, if word boundaries are all that make it hard.
    linear: Option<regex::Regex>,
    backtrackers: [OnceLock<Option<Regex>>; BACKTRACK_LIMITS.len()],
}

impl HardPattern {
    /// Gives `None` for a pattern that `jsonschema` matches in linear time, and for one that it
    /// cannot parse.
    pub(crate) fn new(pattern: &str) -> Option<Self> {
        if !pattern.contains(['(', '\\', '+']) {
            return None;
        }
        let source = jsonschema_regex::to_rust_regex(pattern).ok()?;
        let tree = Expr::parse_tree(&source).ok()?;
        if !tree.expr.has_descendant_or_self(needs_backtracking) {
            return None;
        }
        let has_only_boundaries = !tree
            .expr
            .has_descendant_or_self(|expr| needs_backtracking(expr) && !is_boundary(expr));
        let linear = || {
            let ascii = with_boundaries(pattern, r"(?-u:\b)", r"(?-u:\B)");
            regex::Regex::new(&jsonschema_regex::to_rust_regex(&ascii).ok()?).ok()
        };
        let spelt_out = with_ascii_boundaries(pattern);
        Some(Self {
            linear: has_only_boundaries.then(linear).flatten(),
            source: jsonschema_regex::to_rust_regex(&spelt_out)
                .ok()?
                .into_owned(),
            backtrackers: Default::default(),
        })
    }

    /// Whether an engine takes the pattern. If none does, each match gives up.
    pub(crate) fn is_valid(&self) -> bool {
        self.linear.is_some() || self.backtracker(0).is_some()
    }

    /// Says whether the pattern is found in `text`. The answer means nothing if the search used up
    /// the budget.
    pub(crate) fn is_match(&self, text: &str) -> bool {
        match &self.linear {
            Some(regex) => budget::spend_on(text) && regex.is_match(text),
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

/// Gives the pattern with look-arounds in place of `\b` and `\B`. In ECMA-262 a word has only ASCII
/// letters, while the backtracking engine takes those of every script, and has no switch for that.
pub(crate) fn with_ascii_boundaries(pattern: &str) -> String {
    const WORD: &str = "[A-Za-z0-9_]";
    with_boundaries(
        pattern,
        &format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"),
        &format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))"),
    )
}

fn with_boundaries(pattern: &str, boundary: &str, no_boundary: &str) -> String {
    let mut written = String::new();
    for token in tokens(pattern) {
        match token.symbol {
            Symbol::Escaped('b') if !token.is_in_class => written += boundary,
            Symbol::Escaped('B') if !token.is_in_class => written += no_boundary,
            Symbol::Escaped(c) => written.extend(['\\', c]),
            Symbol::Plain(c) => written.push(c),
        }
    }
    written
}

fn is_boundary(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::Assertion(Assertion::WordBoundary | Assertion::NotWordBoundary)
    )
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

#[cfg(test)]
mod tests {
    use super::HardPattern;

    #[test]
    fn both_engines_find_the_same_word_boundaries() {
        let mut texts = vec![String::new()];
        for shorter in 0..1 + 4 + 16 + 64 {
            texts.extend(['a', '1', '-', 'é'].map(|next| format!("{}{next}", texts[shorter])));
        }
        for source in [r"\ba\B", r"\B", r"\b\d+\b", r"^\w\b.$", r"\Bé|1\b"] {
            let pattern = HardPattern::new(source).unwrap();
            assert!(pattern.linear.is_some(), "{source}");
            for text in &texts {
                let expected = pattern.is_match_by_backtracking(text);
                assert_eq!(pattern.is_match(text), expected, "{source} on {text:?}");
            }
        }
    }
}
