//! Refuses patterns and bounds that are sure to be unusable. What depends on the field's type is left to `lint`.

use regex_syntax::hir::{Hir, HirKind};
use syn::{Error, LitStr};

/// The most places to match that a pattern may have. contract-core compiles none with more.
const MAX_PLACES: u64 = 2_000_000;

pub(crate) fn check_pattern(literal: &LitStr) -> syn::Result<()> {
    let message = match regex_syntax::parse(&literal.value()) {
        Ok(hir) if places(&hir) <= MAX_PLACES => return Ok(()),
        Ok(_) => {
            "this pattern is too large to compile; write `+` or `*` for its large counts, and add a `length`"
                .to_owned()
        }
        Err(error) => {
            let cause = match &error {
                regex_syntax::Error::Parse(error) => error.kind().to_string(),
                regex_syntax::Error::Translate(error) => error.kind().to_string(),
                _ => error.to_string(),
            };
            let fix = "correct it, or use an expression for what the `regex` crate cannot say";
            format!("invalid regular expression: {cause}; {fix}")
        }
    };
    Err(Error::new(literal.span(), message))
}

/// How many characters and classes the pattern has, once its counts are written out.
fn places(hir: &Hir) -> u64 {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => 0,
        HirKind::Class(_) => 1,
        HirKind::Literal(literal) => literal.0.len() as u64,
        HirKind::Repetition(repetition) => {
            let copies = repetition.max.unwrap_or(repetition.min).max(1);
            places(&repetition.sub).saturating_mul(copies.into())
        }
        HirKind::Capture(capture) => places(&capture.sub),
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(places).fold(0, u64::saturating_add)
        }
    }
}

/// Why no decimal, date, time or duration is written as `text`, if that is sure.
pub(crate) fn bound_fault(text: &str) -> Option<&'static str> {
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return Some(
            "a string in a range is a decimal or a date, such as \"0.01\" or \"2026-01-31\"",
        );
    }
    if is_number_with_comma(text) {
        return Some("a decimal in a range has no comma; write it as \"1000.50\"");
    }
    if let Some((year, month, day)) = leading_date(text)
        && !(1..=days_in(year, month)).contains(&day)
    {
        return Some("there is no such date; write a real one, as \"2026-01-31\"");
    }
    None
}

/// A time may have a comma too, as in `123000,5`, but only after six digits.
fn is_number_with_comma(text: &str) -> bool {
    let is_number = text
        .chars()
        .all(|c| c.is_ascii_digit() || matches!(c, ',' | '.' | '-' | '+'));
    is_number && text.find(',').is_some_and(|comma| comma < 6)
}

/// The numbers of a `YYYY-MM-DD` at the start of `text`.
fn leading_date(text: &str) -> Option<(u32, u32, u32)> {
    let parts: Vec<_> = text.get(..10)?.split('-').collect();
    let [year, month, day] = parts[..] else {
        return None;
    };
    if year.len() != 4 || month.len() != 2 {
        return None;
    }
    Some((year.parse().ok()?, month.parse().ok()?, day.parse().ok()?))
}

/// 0 for a month that there is not.
fn days_in(year: u32, month: u32) -> u32 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 if is_leap => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::bound_fault;

    #[test]
    fn only_bounds_that_no_type_reads_are_refused() {
        let read = [
            "0.01",
            "-1_000",
            "2024-02-29",
            "2000-02-29T00:00:00Z",
            "2026-1-5",
            "123000,5",
            "PT1,5H",
            "1h, 2m",
        ];
        for text in read {
            assert_eq!(bound_fault(text), None, "{text}");
        }
        for text in [
            "",
            "ten",
            "1,000.00",
            "-12,50",
            "2026-13-45",
            "2026-02-29",
            "1900-02-29T00:00:00",
            "2026-04-00",
        ] {
            assert!(bound_fault(text).is_some(), "{text}");
        }
    }
}
