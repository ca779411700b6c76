//! Compiles the `pattern` of an invariant.

use std::ops::RangeInclusive;

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use regex_syntax::utf8::Utf8Sequences;

use super::parsed::ParsedPattern;

/// The largest [`size`] that is compiled. It takes about 120 MB.
const MAX_SIZE: usize = 2_000_000;
/// Up to this [`size`], a pattern is cheap to compile as it stands.
const SMALL_SIZE: usize = 10_000;
/// The `regex` crate's own limit is set well above what `MAX_SIZE` allows, so that `lint` can tell
/// whether a pattern is usable without compiling it.
const MAX_BYTES: usize = 1 << 30;

/// A compiled pattern.
pub(crate) struct Matcher {
    regex: Regex,
    /// How many characters the text must have, where the regular expression leaves that out.
    characters: Option<RangeInclusive<usize>>,
}

impl Matcher {
    /// Compiles a pattern. The result is `None` if the pattern is invalid or too large.
    pub(crate) fn new(pattern: &str) -> Option<Self> {
        let Prepared {
            pattern,
            characters,
        } = prepare(pattern)?;
        let regex = RegexBuilder::new(&pattern)
            .size_limit(MAX_BYTES)
            .build()
            .ok()?;
        Some(Self { regex, characters })
    }

    /// Whether `text` has a match anywhere.
    #[inline]
    pub(crate) fn matches(&self, text: &str) -> bool {
        if let Some(characters) = &self.characters
            && !characters.contains(&text.chars().count())
        {
            return false;
        }
        self.regex.is_match(text)
    }
}

/// Whether [`Matcher::new`] takes the pattern. This does not compile it.
pub(crate) fn is_usable(pattern: &str) -> bool {
    prepare(pattern).is_some()
}

/// A [`Matcher`] before it is compiled.
struct Prepared {
    pattern: String,
    characters: Option<RangeInclusive<usize>>,
}

/// Makes `\d` and `\w` mean ASCII, as they do in the schema, and keeps the compiled size in bounds.
fn prepare(pattern: &str) -> Option<Prepared> {
    // Brackets nest in Rust's syntax, so one spelling serves inside and outside a class.
    let pattern =
        ParsedPattern::new(pattern)?.replace_shorthands(|class| Some(class.in_brackets()));
    let hir = regex_syntax::parse(&pattern).ok()?;
    let size = size(&hir);
    if size > SMALL_SIZE
        && let Some(counted) = as_counted_class(&hir)
    {
        return Some(counted);
    }
    if size > MAX_SIZE {
        return None;
    }
    Some(Prepared {
        pattern,
        characters: None,
    })
}

/// About how many states the compiled pattern has. A count such as `{1,500}` copies what it repeats
/// that often.
fn size(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => 1,
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Bytes(class)) => class.ranges().len().max(1),
        HirKind::Class(Class::Unicode(class)) => class
            .iter()
            .map(|range| Utf8Sequences::new(range.start(), range.end()).count())
            .sum(),
        HirKind::Repetition(repetition) => {
            let copies = repetition.max.unwrap_or(repetition.min).max(1);
            size(&repetition.sub).saturating_mul(copies as usize)
        }
        HirKind::Capture(capture) => size(&capture.sub),
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(size).fold(0, usize::saturating_add)
        }
    }
}

/// Splits `^class{min,max}$` into `^class*$` and a count of characters. That compiles to a small
/// program for any `max`.
fn as_counted_class(hir: &Hir) -> Option<Prepared> {
    let HirKind::Concat(parts) = hir.kind() else {
        return None;
    };
    let kinds: Vec<_> = parts.iter().map(Hir::kind).collect();
    let [
        HirKind::Look(Look::Start),
        HirKind::Repetition(repetition),
        HirKind::Look(Look::End),
    ] = kinds[..]
    else {
        return None;
    };
    if !matches!(repetition.sub.kind(), HirKind::Class(_)) {
        return None;
    }
    let most = repetition.max.map_or(usize::MAX, |max| max as usize);
    Some(Prepared {
        pattern: format!("^{}*$", repetition.sub),
        characters: Some(repetition.min as usize..=most),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_and_word_characters_are_ascii_wherever_they_stand() {
        // A pattern, a text that it matches, and one that it does not.
        let table = [
            (r"^\d+$", "42", "٣"),
            (r"^\D$", "٣", "3"),
            (r"^\w+$", "a_1", "é"),
            (r"^\W$", "é", "e"),
            (r"^[^\W_]+$", "e3", "é"),
            (r"^[^\D]$", "3", "٣"),
            (r"^[\D]$", "٣", "3"),
            (r"^[\W\d]+$", "é3", "e"),
            (r"^[]\d]+$", "]3", "٣"),
            (r"^[[:alpha:]\d]+$", "a3", "٣"),
            (r"^[\w&&[^\d]]$", "a", "é"),
            (r"^[\p{L}--\w]$", "é", "e"),
            (r"^\\d$", r"\d", "3"),
            (r"^é\d\s\w$", "é3\u{a0}x", "é3 é"),
            ("(?x) ^ \\d # [ \n \\d $", "33", "3٣"),
        ];
        for (pattern, good, bad) in table {
            let matcher = Matcher::new(pattern).unwrap();
            assert!(matcher.matches(good), "{pattern} on {good}");
            assert!(!matcher.matches(bad), "{pattern} on {bad}");
        }
    }

    #[test]
    fn large_counts_hold_at_both_ends() {
        // A pattern, a character of its class, one outside it, and the least and most that it takes.
        let table = [
            (r"^\p{L}{1,255}$", "é", "1", 1, 255),
            (r"^[\p{L}\p{N} ]{2,500}$", "٣", "!", 2, 500),
            (r"^.{1,20000}$", "😀", "\n", 1, 20_000),
            (r"(?i)^[a-z\-\]]{30000}$", "Q", "^", 30_000, 30_000),
            (r"^\p{Lu}\p{L}{0,20}$", "É", "1", 1, 21),
        ];
        for (pattern, inside, outside, least, most) in table {
            let matcher = Matcher::new(pattern).unwrap();
            assert!(matcher.matches(&inside.repeat(least)), "{pattern}");
            assert!(matcher.matches(&inside.repeat(most)), "{pattern}");
            assert!(!matcher.matches(&inside.repeat(least - 1)), "{pattern}");
            assert!(!matcher.matches(&inside.repeat(most + 1)), "{pattern}");
            assert!(
                !matcher.matches(&(inside.repeat(most - 1) + outside)),
                "{pattern}"
            );
        }
    }

    #[test]
    fn only_what_is_invalid_or_huge_is_unusable() {
        let table = [
            (r"^\p{Lu}[\p{L} ]{0,1000}$", true),
            (r"^x\w{1,100000}$", true),
            (r"^\p{L}{1,1000000}$", true),
            (r"^(\p{L}{1,100} ){1,100}$", false),
            (r"(((a{4000000000}){4000000000}){4000000000})", false),
            (r"[a-", false),
        ];
        for (pattern, usable) in table {
            assert_eq!(is_usable(pattern), usable, "{pattern}");
        }
    }
}
