//! Finds the patterns and bounds that are sure to be unusable, whatever the field's type is.

use regex_syntax::hir::{Hir, HirKind};

/// The most characters and classes that a pattern may have. contract-core compiles none with more.
const MAX_PLACES: u64 = 2_000_000;

/// Returns the error message if `pattern` is not a regular expression that can be compiled.
pub(super) fn pattern_fault(pattern: &str) -> Option<String> {
    let hir = match regex_syntax::parse(pattern) {
        Ok(hir) => hir,
        Err(error) => return Some(syntax_message(&error)),
    };
    if places(&hir) > MAX_PLACES {
        let fix = "write `+` or `*` for its large counts, and add a `length`";
        return Some(format!("this pattern is too large to compile; {fix}"));
    }
    None
}

fn syntax_message(error: &regex_syntax::Error) -> String {
    // The whole error draws the pattern over several lines, and the compiler already shows it.
    let cause = match error {
        regex_syntax::Error::Parse(error) => error.kind().to_string(),
        regex_syntax::Error::Translate(error) => error.kind().to_string(),
        _ => error.to_string(),
    };
    let fix = "correct it, or use an expression for what the `regex` crate cannot say";
    format!("invalid regular expression: {cause}; {fix}")
}

/// Counts the characters and classes that a pattern has once its repetitions are written out.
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

/// Returns the error message if `text` is sure not to be a decimal, a date, a time or a duration.
pub(super) fn bound_fault(text: &str) -> Option<&'static str> {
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

/// Returns the year, month and day if `text` starts with `YYYY-MM-DD`.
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

/// Returns 0 for a month that does not exist.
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
    use super::{bound_fault, pattern_fault, places};

    fn assert_fault(input: &str, fault: Option<&str>, start: Option<&str>) {
        match (fault, start) {
            (Some(fault), Some(start)) => assert!(fault.starts_with(start), "{input}: {fault}"),
            _ => assert_eq!(fault, start, "{input}"),
        }
    }

    #[test]
    fn only_bounds_that_no_type_reads_are_refused() {
        let no_digit = Some("a string in a range is a decimal or a date");
        let comma = Some("a decimal in a range has no comma");
        let no_date = Some("there is no such date");
        let cases = [
            ("0.01", None),
            ("-1_000", None),
            ("2024-02-29", None),
            ("2000-02-29T00:00:00Z", None),
            ("2026-1-5", None),
            ("123000,5", None),
            ("PT1,5H", None),
            ("1h, 2m", None),
            ("2026-01-0é", None),
            ("", no_digit),
            ("ten", no_digit),
            ("1,000.00", comma),
            ("-12,50", comma),
            ("2026-13-45", no_date),
            ("2026-02-29", no_date),
            ("1900-02-29T00:00:00", no_date),
            ("2026-04-00", no_date),
            ("2026-04-31", no_date),
        ];
        for (text, expected) in cases {
            assert_fault(text, bound_fault(text), expected);
        }
    }

    #[test]
    fn a_pattern_is_measured_with_its_counts_written_out() {
        let cases = [
            ("^$", 0),
            ("abc", 3),
            ("[a-z]+", 1),
            ("a{5,}", 5),
            ("(ab|[0-9]){2,10}", 30),
            ("((a{4000000000}){4000000000}){4000000000}", u64::MAX),
        ];
        for (pattern, expected) in cases {
            let hir = regex_syntax::parse(pattern).unwrap();
            assert_eq!(places(&hir), expected, "{pattern}");
        }
    }

    #[test]
    fn only_patterns_that_cannot_be_compiled_are_refused() {
        let cases = [
            (r"^\p{L}+$", None),
            ("a{2000000}", None),
            ("a{2000001}", Some("this pattern is too large")),
            ("(?=a)", Some("invalid regular expression: look-around")),
            (r"\p{Nope}", Some("invalid regular expression: Unicode")),
        ];
        for (pattern, expected) in cases {
            assert_fault(pattern, pattern_fault(pattern).as_deref(), expected);
        }
    }
}
