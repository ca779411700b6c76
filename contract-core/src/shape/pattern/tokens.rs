//! Splits a pattern into characters and escapes, as ECMA-262 reads it.
//!
//! `regex-syntax` cannot do this job. The pattern of a run-time schema may hold a lookaround, a
//! backreference, `[^]` or `[\w-.]`, none of which that crate parses.

/// One character of a pattern, with or without a backslash before it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Symbol {
    Plain(char),
    Escaped(char),
}

/// A symbol, and where it stands.
#[derive(Clone, Copy)]
pub(crate) struct PatternToken {
    pub(crate) symbol: Symbol,
    /// It stands after a `[`, up to and including the next `]`. Classes do not nest.
    pub(crate) is_in_class: bool,
}

/// The tokens of any text. A backslash at the very end is read as an escaped backslash.
pub(crate) fn tokens(pattern: &str) -> Vec<PatternToken> {
    let mut chars = pattern.chars();
    let mut is_in_class = false;
    let mut tokens = Vec::new();
    while let Some(c) = chars.next() {
        let symbol = match c {
            '\\' => Symbol::Escaped(chars.next().unwrap_or('\\')),
            _ => Symbol::Plain(c),
        };
        tokens.push(PatternToken {
            symbol,
            is_in_class,
        });
        match symbol {
            Symbol::Plain('[') => is_in_class = true,
            Symbol::Plain(']') => is_in_class = false,
            _ => {}
        }
    }
    tokens
}
