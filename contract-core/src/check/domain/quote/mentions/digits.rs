//! Finds where a run of digits and separators ends, and what its separators mean.

use std::ops::Range;

use super::after;
use super::before::{Before, Sign};
use super::date_parts::starts_with_date_or_time;
use super::plain::{OPEN_COMMA, SURE_POINT};
use super::reader::Reader;
use super::value::Number;
use super::vocabulary::{is_among, is_digit, split_last_word, split_start, unspaced};

/// No type holds a number with more groups, so more are the columns of a table.
const MOST_GROUPS: usize = 13;

const COMMAS: [char; 2] = [',', OPEN_COMMA];

/// After these, `2 100` is likely to be a count and a price.
const COUNT_WORDS: &str = "qty quantity count item no nr x menge anzahl pos qté quantité cantidad";

/// A run of digits that holds several numbers, or may.
#[derive(Clone, Copy, Default)]
pub(super) struct Parting {
    pub(super) end: usize,
    pub(super) by_commas: bool,
    /// Whether its parts are surely numbers of their own.
    pub(super) is_sure: bool,
}

/// How a run is to be read.
pub(super) enum Run {
    /// As one number.
    One,
    /// As one number, though it may be several.
    LikelyOne,
    /// As several numbers, though it may be one.
    Several,
    /// Nothing says which.
    Open,
}

/// Gives the length of the digits and separators at the start of `text`.
pub(super) fn run_length(text: &str, with_commas: bool) -> usize {
    let mut rest = text.trim_start_matches(is_digit);
    while let Some(mark) = rest.chars().next() {
        let next = &rest[mark.len_utf8()..];
        let (group, beyond) = split_start(next, is_digit);
        let joins = match mark {
            '.' | SURE_POINT => true,
            ',' | OPEN_COMMA => with_commas && !starts_with_date_or_time(next),
            '\'' | '_' => group.len() == 3,
            _ => false,
        };
        if group.is_empty() || !joins {
            break;
        }
        rest = beyond;
    }
    text.len() - rest.len()
}

/// Gives the length of the groups at the start of `text` that single spaces part, as in `1 250,50`.
pub(super) fn spaced_length(text: &str) -> Option<usize> {
    let (first, mut rest) = split_start(text, is_digit);
    if first.len() > 3 || first.starts_with('0') {
        return None;
    }
    let mut length = None;
    while let Some(next) = rest.strip_prefix(' ') {
        let (group, beyond) = split_start(next, is_digit);
        let (run, after_run) = next.split_at(run_length(next, true));
        let is_group = group.len() == 3 && run.matches(|c| !is_digit(c)).count() <= 1;
        if !is_group
            || after_run
                .strip_prefix(['/', ':'])
                .is_some_and(|it| it.starts_with(is_digit))
        {
            break;
        }
        (length, rest) = (Some(text.len() - after_run.len()), beyond);
    }
    length
}

/// Reads a run in which the decimal mark is a comma, or else a point.
pub(super) fn value_of(run: &str, has_decimal_comma: bool) -> Option<Number> {
    let is_point = |c| match c {
        ',' | OPEN_COMMA => has_decimal_comma,
        '.' => !has_decimal_comma,
        _ => c == SURE_POINT,
    };
    let (whole, fraction) = run.split_once(is_point).unwrap_or((run, ""));
    let is_whole = match whole.chars().find(|&c| !is_digit(c)) {
        Some(mark) => are_groups(whole, mark),
        None => true,
    };
    (is_whole && fraction.chars().all(is_digit)).then(|| Number::of_digits(whole, fraction))?
}

/// Whether digits are grouped in threes, or in the Indian way, as in `1,25,000`.
fn are_groups(whole: &str, mark: char) -> bool {
    let mut groups = whole.split(mark);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else {
        return false;
    };
    let is_grouped_by =
        |size| (1..=size).contains(&first.len()) && groups.clone().all(|it| it.len() == size);
    whole.chars().all(|c| is_digit(c) || c == mark)
        && !first.starts_with('0')
        && last.len() == 3
        && (is_grouped_by(3) || COMMAS.contains(&mark) && is_grouped_by(2))
}

impl Reader<'_> {
    /// Judges a run that has commas: is it a number, a list, or cells of CSV with no header?
    pub(super) fn judge_commas(&self, range: Range<usize>, before: &Before<'_>) -> Run {
        let run = &self.text[range.clone()];
        if !run.contains(COMMAS) {
            return Run::One;
        }
        let (left, right) = (&self.text[..before.start], &self.text[range.end..]);
        let is_number = value_of(run, false).or(value_of(run, true)).is_some();
        let has_padded_part = run
            .split(COMMAS)
            .any(|it| it.starts_with('0') && it[1..].starts_with(is_digit));
        let is_line = |edge: Option<char>| edge.is_none_or(|c| c == '\n');
        let (starts_line, ends_line) = (
            is_line(left.chars().next_back()),
            is_line(right.chars().next()),
        );
        let starts_cell = left.ends_with(',');
        let ends_cell = right.strip_prefix(',').is_some_and(|next| {
            next.starts_with(|c: char| c.is_alphanumeric() || c == ',' || c == '$')
                || next
                    .strip_prefix(['"', '-'])
                    .is_some_and(|it| it.starts_with(char::is_alphanumeric))
        });
        let is_list = left.ends_with('[') && right.starts_with(']');
        if run.contains(OPEN_COMMA) {
            Run::Open
        } else if (starts_cell || starts_line)
            && (ends_cell || ends_line)
            && (starts_cell || ends_cell)
        {
            if has_padded_part && is_number {
                Run::Open
            } else {
                Run::Several
            }
        } else if !is_number {
            if has_padded_part || before.currency.is_some() {
                Run::Open
            } else {
                Run::Several
            }
        } else if has_padded_part || before.currency.is_some() && !ends_cell {
            Run::One
        } else if starts_cell || ends_cell || is_list {
            Run::Open
        } else if starts_line && ends_line || value_of(run, false).is_none() || left.ends_with('(')
        {
            Run::LikelyOne
        } else {
            Run::One
        }
    }

    /// Judges groups that plain spaces part: are they one number, or columns?
    pub(super) fn judge_spaces(&mut self, range: Range<usize>, before: &Before<'_>) -> Run {
        let run = &self.text[range.clone()];
        let groups = run.split(' ').count();
        let (left, right) = (&self.text[..range.start], unspaced(&self.text[range.end..]));
        let left = left.strip_suffix(' ').unwrap_or(left);
        let follows_count = is_among(
            COUNT_WORDS,
            split_last_word(left.trim_end_matches([':', '.'])).1,
        );
        let is_in_row = left.ends_with(is_digit) || right.starts_with(is_digit) || follows_count;
        let is_money = before.currency.is_some_and(|it| it != "$")
            || after::currency(right).is_some_and(|(_, next)| !next.starts_with(is_digit));
        let looks_whole = is_money
            || before.sign == Sign::Minus
            || run
                .split_once(',')
                .is_some_and(|(_, fraction)| fraction.len() != 3)
            || groups > 2 && run.find(' ') < Some(3);
        if groups > MOST_GROUPS {
            return Run::Several;
        } else if run.contains(" 0") {
            return Run::LikelyOne;
        }
        let locale = self
            .locale
            .filter(|it| it.has_decimal_comma || it.speaks("en"));
        let by_locale = locale.map(|it| it.has_decimal_comma);
        match by_locale.or_else(|| self.habits().groups_by_spaces.agreed()) {
            Some(false) if !looks_whole || is_in_row => Run::Several,
            Some(false) => Run::Open,
            None if follows_count || run.find(' ') == Some(3) && !looks_whole => Run::Several,
            _ if is_in_row => Run::Open,
            Some(true) => Run::LikelyOne,
            None if looks_whole => Run::LikelyOne,
            None => Run::Open,
        }
    }

    /// Notes what a number that can be read in only one way shows of the source's habits.
    pub(super) fn vote(&mut self, run: &str, has_decimal_comma: bool) {
        if run.contains(['.', ',']) {
            self.seen.decimal_comma.cast(has_decimal_comma);
        }
        if run.contains(if has_decimal_comma { '.' } else { ',' }) {
            self.seen.groups_by_spaces.cast(false);
        } else if run.contains(" 0") {
            self.seen.groups_by_spaces.cast(true);
        }
    }

    /// Settles whether the decimal mark is a comma, for a run such as `1,250` or `1.250`.
    pub(super) fn settle(&mut self, run: &str, currency_rules_out_decimals: bool) -> bool {
        match self.locale {
            Some(locale) => locale.has_decimal_comma,
            None if currency_rules_out_decimals => run.contains('.'),
            None => self.habits().decimal_comma.agreed().unwrap_or(false),
        }
    }
}
