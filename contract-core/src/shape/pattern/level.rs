//! Says whether a provider takes a pattern.
//!
//! This works on tokens and not on a syntax tree, since it must judge the patterns of run-time
//! schemas too, and the constructs that matter most are those that `regex-syntax` does not parse.

use super::tokens::Symbol::{Escaped, Plain};
use super::tokens::{PatternToken, tokens};

/// How many tokens of a count such as `{1,500}` are searched for a large number.
const LONGEST_COUNT: usize = 12;

/// How much of the syntax a provider takes. Each level takes less than the one before.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum PatternLevel {
    /// ECMA-262, as JSON Schema says.
    Ecma,
    /// There is no lookaround, no backreference and no Unicode class.
    Regular,
    /// There is also no `\b` and no large count.
    Simple,
    /// The pattern is anchored at both ends, and has only the escapes that llama.cpp knows.
    Grammar,
}

/// Whether a provider at `level` takes the pattern.
pub(crate) fn is_within(pattern: &str, level: PatternLevel) -> bool {
    let tokens = tokens(pattern);
    let mut refusals = (0..tokens.len()).filter_map(|index| first_to_refuse(&tokens, index));
    if refusals.any(|first| level >= first) {
        return false;
    }
    level < PatternLevel::Grammar || is_anchored(&tokens)
}

/// The first level that does not take the construct which starts at `index`.
fn first_to_refuse(tokens: &[PatternToken], index: usize) -> Option<PatternLevel> {
    use PatternLevel::{Ecma, Grammar, Regular, Simple};

    let PatternToken {
        symbol,
        is_in_class,
    } = tokens[index];
    let ahead = |distance: usize| tokens.get(index + distance).map(|token| token.symbol);
    let next_is = |c| ahead(1) == Some(Plain(c));
    match symbol {
        // Only Rust has these anchors, `\x{..}`, `\pL`, `[[:alpha:]]` and `[a&&b]`.
        Escaped('A' | 'z' | '<' | '>') => Some(Ecma),
        Escaped('x' | 'u' | 'U') if next_is('{') => Some(Ecma),
        Escaped('p' | 'P') if !next_is('{') => Some(Ecma),
        Plain('[') if is_in_class && next_is(':') => Some(Ecma),
        Plain('&') if is_in_class && next_is('&') => Some(Ecma),
        // OpenAI tests a pattern with Python's `re`, which has no Unicode class and no `\cA`.
        Escaped('1'..='9' | 'k' | 'p' | 'P' | 'c') => Some(Regular),
        Escaped('b' | 'B') => Some(Simple),
        // A grammar knows these few escapes, and no other.
        Escaped('.' | '+' | '*' | '?' | '(' | ')') if !is_in_class => None,
        Escaped(_) | Plain('"') => Some(Grammar),
        Plain(_) if is_in_class => None,
        // This is a group that does not capture, a lookaround or a named group, or else a flag.
        Plain('(') if next_is('?') => match ahead(2) {
            Some(Plain(':')) => Some(Grammar),
            Some(Plain('=' | '!' | '<')) => Some(Regular),
            _ => Some(Ecma),
        },
        Plain('{') if is_large_count(&tokens[index..]) => Some(Simple),
        // A grammar has no lazy repetition, and no anchor in the middle.
        Plain('*' | '+' | '?' | '}') if next_is('?') => Some(Grammar),
        Plain('^') if index > 0 => Some(Grammar),
        Plain('$') if index + 1 < tokens.len() => Some(Grammar),
        Plain(_) => None,
    }
}

/// Whether the count that `tokens` start with has a number of three digits or more.
fn is_large_count(tokens: &[PatternToken]) -> bool {
    let mut digits = 0;
    for token in tokens.iter().take(LONGEST_COUNT) {
        match token.symbol {
            Plain('}') => break,
            Plain('0'..='9') => digits += 1,
            _ => digits = 0,
        }
        if digits == 3 {
            return true;
        }
    }
    false
}

/// Whether `^` and `$` stand at the ends, and hold for every alternative.
fn is_anchored(tokens: &[PatternToken]) -> bool {
    let [first, .., last] = tokens else {
        return false;
    };
    let mut depth = 0_usize;
    for token in tokens.iter().filter(|token| !token.is_in_class) {
        match token.symbol {
            Plain('(') => depth += 1,
            Plain(')') => depth = depth.saturating_sub(1),
            Plain('|') if depth == 0 => return false,
            _ => {}
        }
    }
    first.symbol == Plain('^') && last.symbol == Plain('$') && !last.is_in_class
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_level_takes_less() {
        // A pattern, and the last level that takes it.
        let table = [
            (r"^(a|b)[|]\.{1,99}$", Some(PatternLevel::Grammar)),
            ("^a|b$", Some(PatternLevel::Simple)),
            ("^a", Some(PatternLevel::Simple)),
            ("^(?:a)$", Some(PatternLevel::Simple)),
            ("^a+?$", Some(PatternLevel::Simple)),
            (r"^\s$", Some(PatternLevel::Simple)),
            ("^a{1,100}$", Some(PatternLevel::Regular)),
            (r"^\p{L}$", Some(PatternLevel::Ecma)),
            (r"\ba", Some(PatternLevel::Regular)),
            ("(?!a)", Some(PatternLevel::Ecma)),
            (r"(a)\1", Some(PatternLevel::Ecma)),
            ("(?i)a", None),
            (r"\Aa\z", None),
            (r"\pL", None),
            ("[[:alpha:]]", None),
            ("[a&&b]", None),
        ];
        for (pattern, last) in table {
            for level in [
                PatternLevel::Ecma,
                PatternLevel::Regular,
                PatternLevel::Simple,
                PatternLevel::Grammar,
            ] {
                assert_eq!(
                    is_within(pattern, level),
                    Some(level) <= last,
                    "{pattern} in {level:?}"
                );
            }
        }
    }
}
