//! A pattern as it is written into a schema, and whether a provider takes it.
//!
//! This works on the text, and not on the tree of `regex-syntax`, for two reasons. The pattern of a run-time schema
//! is ECMA-262, whose lookaround and backreferences that crate does not parse. And the results enter the schema's
//! hash, so they must not change with a crate's release, even for odd patterns.

/// One piece of a pattern.
#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Plain(char),
    Escaped(char),
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    InClass,
    Outside,
}

/// Each piece with its place. As in ECMA-262, classes do not nest.
fn pieces(pattern: &str) -> Vec<(Piece, Place)> {
    let mut chars = pattern.chars();
    let mut place = Place::Outside;
    let mut pieces = Vec::new();
    while let Some(c) = chars.next() {
        let piece = if c == '\\' {
            Piece::Escaped(chars.next().unwrap_or('\\'))
        } else {
            Piece::Plain(c)
        };
        pieces.push((piece, place));
        match piece {
            Piece::Plain('[') => place = Place::InClass,
            Piece::Plain(']') => place = Place::Outside,
            _ => {}
        }
    }
    pieces
}

/// Spells out `\d` and `\w`, which some providers read as Unicode. `\D` and `\W` have no spelling inside a class.
pub(crate) fn ascii(pattern: &str) -> String {
    let mut out = String::new();
    for piece in pieces(pattern) {
        match piece {
            (Piece::Escaped('d'), Place::InClass) => out.push_str("0-9"),
            (Piece::Escaped('w'), Place::InClass) => out.push_str("A-Za-z0-9_"),
            (Piece::Escaped('d'), Place::Outside) => out.push_str("[0-9]"),
            (Piece::Escaped('w'), Place::Outside) => out.push_str("[A-Za-z0-9_]"),
            (Piece::Escaped('D'), Place::Outside) => out.push_str("[^0-9]"),
            (Piece::Escaped('W'), Place::Outside) => out.push_str("[^A-Za-z0-9_]"),
            (Piece::Escaped(c), _) => out.extend(['\\', c]),
            (Piece::Plain(c), _) => out.push(c),
        }
    }
    out
}

/// How much of the syntax a reader takes. Each level takes less than the one before.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Syntax {
    /// ECMA-262, as JSON Schema says.
    Ecma,
    /// No lookaround and no backreference.
    Regular,
    /// Nor `\b`, Unicode classes or large counts.
    Simple,
    /// Anchored at both ends, with only the escapes that llama.cpp's grammars know.
    Grammar,
}

/// Whether a reader of `syntax` takes the pattern.
pub(crate) fn is_within(pattern: &str, syntax: Syntax) -> bool {
    let pieces = pieces(pattern);
    let mut limits = (0..pieces.len()).filter_map(|index| first_to_refuse(&pieces, index));
    if limits.any(|limit| syntax >= limit) {
        return false;
    }
    syntax < Syntax::Grammar || is_anchored(&pieces)
}

/// The first level that does not take the piece at `index`.
fn first_to_refuse(pieces: &[(Piece, Place)], index: usize) -> Option<Syntax> {
    let (piece, place) = pieces[index];
    let in_class = place == Place::InClass;
    let ahead = |by: usize| pieces.get(index + by).map(|(piece, _)| *piece);
    let next_is = |c| ahead(1) == Some(Piece::Plain(c));
    match piece {
        Piece::Escaped('A' | 'z' | '<' | '>') => Some(Syntax::Ecma),
        Piece::Escaped('x' | 'u' | 'U') if next_is('{') => Some(Syntax::Ecma),
        Piece::Escaped('p' | 'P') if !next_is('{') => Some(Syntax::Ecma),
        Piece::Escaped('1'..='9' | 'k') => Some(Syntax::Regular),
        Piece::Escaped('b' | 'B' | 'p' | 'P') => Some(Syntax::Simple),
        Piece::Escaped('.' | '+' | '*' | '?' | '(' | ')') if !in_class => None,
        Piece::Escaped(_) | Piece::Plain('"') => Some(Syntax::Grammar),
        Piece::Plain('[') if in_class && next_is(':') => Some(Syntax::Ecma),
        Piece::Plain('&') if in_class && next_is('&') => Some(Syntax::Ecma),
        Piece::Plain(_) if in_class => None,
        Piece::Plain('(') if next_is('?') => match ahead(2) {
            Some(Piece::Plain(':')) => Some(Syntax::Grammar),
            Some(Piece::Plain('=' | '!' | '<')) => Some(Syntax::Regular),
            _ => Some(Syntax::Ecma),
        },
        Piece::Plain('{') if is_large_count(&pieces[index..]) => Some(Syntax::Simple),
        Piece::Plain('*' | '+' | '?' | '}') if next_is('?') => Some(Syntax::Grammar),
        Piece::Plain('^') if index > 0 => Some(Syntax::Grammar),
        Piece::Plain('$') if index + 1 < pieces.len() => Some(Syntax::Grammar),
        Piece::Plain(_) => None,
    }
}

/// Whether the count that `pieces` start with has a number of three digits or more.
fn is_large_count(pieces: &[(Piece, Place)]) -> bool {
    let mut digits = 0;
    for (piece, _) in pieces.iter().take(12) {
        match piece {
            Piece::Plain('}') => break,
            Piece::Plain('0'..='9') => digits += 1,
            _ => digits = 0,
        }
        if digits == 3 {
            return true;
        }
    }
    false
}

/// Whether `^` and `$` stand at the ends, and hold for every alternative.
fn is_anchored(pieces: &[(Piece, Place)]) -> bool {
    let mut depth = 0_usize;
    for piece in pieces {
        match piece {
            (Piece::Plain('('), Place::Outside) => depth += 1,
            (Piece::Plain(')'), Place::Outside) => depth = depth.saturating_sub(1),
            (Piece::Plain('|'), Place::Outside) if depth == 0 => return false,
            _ => {}
        }
    }
    matches!(
        pieces,
        [
            (Piece::Plain('^'), _),
            ..,
            (Piece::Plain('$'), Place::Outside)
        ]
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_written_text_is_fixed() {
        let table = [
            (r"^\d\w\D\W\s$", r"^[0-9][A-Za-z0-9_][^0-9][^A-Za-z0-9_]\s$"),
            (r"[\d\w]", "[0-9A-Za-z0-9_]"),
            (r"[^\W_\D]", r"[^\W_\D]"),
            (r"\\d\[\d", r"\\d\[[0-9]"),
            (r"[[:alpha:]\d]", "[[:alpha:][0-9]]"),
            (r"(?=\d)(a)\1", r"(?=[0-9])(a)\1"),
        ];
        for (pattern, written) in table {
            assert_eq!(ascii(pattern), written);
        }
    }

    #[test]
    fn each_level_takes_less() {
        // A pattern, and the last level that takes it.
        let table = [
            (r"^(a|b)[|]\.{1,99}$", Some(Syntax::Grammar)),
            ("^a|b$", Some(Syntax::Simple)),
            ("^a", Some(Syntax::Simple)),
            ("^(?:a)$", Some(Syntax::Simple)),
            ("^a+?$", Some(Syntax::Simple)),
            (r"^\s$", Some(Syntax::Simple)),
            ("^a{1,100}$", Some(Syntax::Regular)),
            (r"^\p{L}$", Some(Syntax::Regular)),
            (r"\ba", Some(Syntax::Regular)),
            ("(?!a)", Some(Syntax::Ecma)),
            (r"(a)\1", Some(Syntax::Ecma)),
            ("(?i)a", None),
            (r"\Aa\z", None),
            (r"\pL", None),
            ("[[:alpha:]]", None),
            ("[a&&b]", None),
        ];
        for (pattern, last) in table {
            for syntax in [
                Syntax::Ecma,
                Syntax::Regular,
                Syntax::Simple,
                Syntax::Grammar,
            ] {
                assert_eq!(
                    is_within(pattern, syntax),
                    Some(syntax) <= last,
                    "{pattern} in {syntax:?}"
                );
            }
        }
    }
}
