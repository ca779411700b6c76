//! Spells out `\b` and `\B`. In ECMA-262 a word has only ASCII letters, while the backtracking
//! engine takes those of every script, and has no switch for that.

use crate::shape::pattern::{Symbol, tokens};

const WORD: &str = "[A-Za-z0-9_]";

/// Gives the pattern with look-arounds in place of its word boundaries.
pub(crate) fn with_ascii_boundaries(pattern: &str) -> String {
    let mut written = String::new();
    for token in tokens(pattern) {
        match token.symbol {
            Symbol::Escaped('b') if !token.is_in_class => {
                written += &format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))");
            }
            Symbol::Escaped('B') if !token.is_in_class => {
                written += &format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))");
            }
            Symbol::Escaped(c) => written.extend(['\\', c]),
            Symbol::Plain(c) => written.push(c),
        }
    }
    written
}
