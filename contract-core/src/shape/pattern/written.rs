//! The text of a pattern as it is written into a schema. It enters the schema's hash, so it must
//! never change, even for an odd pattern.

use super::parsed::{ParsedPattern, Shorthand};
use super::tokens::{Symbol, tokens};

/// Spells out `\d` and `\w`, which some providers read as all of Unicode.
pub(crate) fn ascii(pattern: &str) -> String {
    match ParsedPattern::new(pattern) {
        Some(parsed) if parsed.reads_alike_in_ecma() => parsed.replace_shorthands(ecma_spelling),
        _ => ascii_by_tokens(pattern),
    }
}

/// The same for a pattern that only ECMA-262 reads, or that Rust's syntax reads in another way.
fn ascii_by_tokens(pattern: &str) -> String {
    let mut written = String::new();
    for token in tokens(pattern) {
        match token.symbol {
            Symbol::Plain(c) => written.push(c),
            Symbol::Escaped(c) => {
                let is_in_class = token.is_in_class;
                let shorthand = Shorthand::of(c).map(|found| Shorthand {
                    is_in_class,
                    ..found
                });
                match shorthand.and_then(ecma_spelling) {
                    Some(spelling) => written += &spelling,
                    None => written.extend(['\\', c]),
                }
            }
        }
    }
    written
}

/// Brackets do not nest in ECMA-262, so `\D` and `\W` have no spelling inside a class.
fn ecma_spelling(shorthand: Shorthand) -> Option<String> {
    if !shorthand.is_in_class {
        Some(shorthand.in_brackets())
    } else if shorthand.is_negated {
        None
    } else {
        Some(shorthand.members.to_owned())
    }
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
            (r"é\p{L}\d", r"é\p{L}[0-9]"),
            (r"\\d\[\d", r"\\d\[[0-9]"),
            // Rust's syntax reads these in another way.
            (r"[[:alpha:]\d]", "[[:alpha:][0-9]]"),
            (r"[]\d]", "[][0-9]]"),
            (r"(?x)a # \d", "(?x)a # [0-9]"),
            (r"\p{\d}", r"\p{[0-9]}"),
            // Rust's syntax does not have these.
            (r"(?=\d)(a)\1", r"(?=[0-9])(a)\1"),
            (r"[\w-.]", "[A-Za-z0-9_-.]"),
        ];
        for (pattern, written) in table {
            assert_eq!(ascii(pattern), written);
            assert_eq!(ascii_by_tokens(pattern), written);
        }
    }
}
