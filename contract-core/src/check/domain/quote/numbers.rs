//! Reads the numbers in a text, in each of the usual spellings.

use std::ops::Range;

use super::units::{may_start_number, starts_with_digit};
use crate::json::number::{Exact, is_number};

pub(super) const MINUS: [char; 2] = ['-', '−'];

/// These stand between groups of digits, and never between two numbers.
const NARROW_SPACES: [char; 3] = ['\u{a0}', '\u{2009}', '\u{202f}'];

const CURRENCY_SIGNS: [char; 5] = ['$', '€', '£', '¥', '₹'];

/// The letters that may stand directly before a number. After any others, digits are part of a name.
const PREFIXES: [&str; 17] = [
    "", "x", "AUD", "CAD", "CHF", "CNY", "DKK", "EUR", "GBP", "INR", "JPY", "NOK", "PLN", "SEK",
    "USD", "Rs", "kr",
];

/// Each way to write a number, as the mark between its groups and the mark before its fraction.
const SPELLINGS: [(char, char); 6] = [
    (',', '.'),
    ('.', ','),
    ('\'', '.'),
    ('\'', ','),
    (' ', ','),
    (' ', '.'),
];

/// No type holds a number with more groups.
const MOST_GROUPS: usize = 13;

/// One number that a text can be read as having.
pub(super) struct Reading {
    pub(super) value: String,
    pub(super) range: Range<usize>,
}

/// Writes a JSON number so that equal values give equal text.
pub(super) fn canonical(number: &str) -> Option<String> {
    is_number(number).then(|| Exact::new(number).to_string())
}

/// Lists the numbers that start in one unit of `text`. `1,250` is two: 1250 and 1.25.
pub(super) fn readings(text: &str, unit: Range<usize>) -> Vec<Reading> {
    let Some(digits) = digits_in(text, unit.clone()) else {
        return Vec::new();
    };
    let mut ends = Vec::new();
    // A plain space may part two numbers or two groups of one, so both readings count.
    let is_cut_off = continues_group(text, digits.start, &NARROW_SPACES)
        || next_group(text, digits.end, &NARROW_SPACES).is_some();
    if !is_cut_off {
        ends.push(digits.end);
    }
    let spaces = [NARROW_SPACES[0], NARROW_SPACES[1], NARROW_SPACES[2], ' '];
    if !continues_group(text, digits.start, &spaces) {
        let groups = std::iter::successors(Some(digits.end), |&end| next_group(text, end, &spaces));
        ends.extend(groups.skip(1).take(MOST_GROUPS).last());
    }

    let minus = minus_before(text, digits.start);
    let sign = if minus.is_some() { "-" } else { "" };
    let mut readings = Vec::new();
    for end in ends {
        for value in values(&text[digits.start..end]) {
            readings.extend(canonical(&format!("{sign}{value}")).map(|value| Reading {
                value,
                range: minus.unwrap_or(digits.start)..end,
            }));
        }
    }
    readings
}

/// Finds the digits and separators of a unit such as `-5`, `USD12` or `1.5kg`.
fn digits_in(text: &str, unit: Range<usize>) -> Option<Range<usize>> {
    let word = &text[unit.clone()];
    let prefix = &word[..word.find(|c: char| c.is_ascii_digit())?];
    let prefix = prefix.strip_suffix('.').unwrap_or(prefix);
    if !PREFIXES.contains(&prefix.trim_start_matches(MINUS)) {
        return None;
    }
    let without_suffix = word.trim_end_matches(char::is_alphabetic);
    Some(unit.start + prefix.len()..unit.start + without_suffix.len())
}

/// Gives the place of the minus sign of a number, which may stand before its currency sign.
fn minus_before(text: &str, digits: usize) -> Option<usize> {
    let before = &text[..digits];
    let before = before.strip_suffix(CURRENCY_SIGNS).unwrap_or(before);
    let minus = before.strip_suffix(MINUS)?.len();
    may_start_number(text, minus).then_some(minus)
}

/// Whether the digits at `start` are a group of a number that began before one of `spaces`.
fn continues_group(text: &str, start: usize, spaces: &[char]) -> bool {
    let before = text[..start].strip_suffix(spaces);
    before.is_some_and(|before| next_group(text, before.len(), spaces).is_some())
}

/// Gives the end of the three digits, with any fraction, that follow the group which ends at `end`.
fn next_group(text: &str, end: usize, spaces: &[char]) -> Option<usize> {
    let is_digit = |c: char| c.is_ascii_digit();
    let rest = text[end..].strip_prefix(spaces)?;
    let after = rest.trim_start_matches(is_digit);
    let before = text[..end].trim_end_matches(is_digit);
    let follows_fraction = before
        .strip_suffix(['.', ','])
        .is_some_and(|whole| whole.ends_with(is_digit));
    if !(1..=3).contains(&(end - before.len())) || rest.len() - after.len() != 3 || follows_fraction
    {
        return None;
    }
    let after = match after.strip_prefix(['.', ',']) {
        Some(fraction) if starts_with_digit(fraction) => fraction.trim_start_matches(is_digit),
        _ => after,
    };
    Some(text.len() - after.len())
}

/// Lists the values that digits with separators can mean, each as a JSON number.
pub(super) fn values(written: &str) -> Vec<String> {
    let written = written.replace('’', "'").replace(NARROW_SPACES, " ");
    let mut values = Vec::new();
    for (group_mark, point) in SPELLINGS {
        if let Some(value) = value_of(&written, group_mark, point)
            && !values.contains(&value)
        {
            values.push(value);
        }
    }
    values
}

fn value_of(written: &str, group_mark: char, point: char) -> Option<String> {
    let (whole, fraction) = written.split_once(point).unwrap_or((written, "0"));
    let groups: Vec<_> = whole.split(group_mark).collect();
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits(fraction) || !groups.iter().copied().all(is_digits) || !are_groups(&groups) {
        return None;
    }
    let whole = groups.concat();
    match whole.trim_start_matches('0') {
        "" => Some(format!("0.{fraction}")),
        whole => Some(format!("{whole}.{fraction}")),
    }
}

/// Whether digits are grouped in threes, or in the Indian way, as in `1,25,000`.
fn are_groups(groups: &[&str]) -> bool {
    let [first, middle @ .., last] = groups else {
        return true;
    };
    let is_grouped_by =
        |size| (1..=size).contains(&first.len()) && middle.iter().all(|group| group.len() == size);
    !first.starts_with('0') && last.len() == 3 && (is_grouped_by(3) || is_grouped_by(2))
}
