//! Puts an amount together from its digits and what stands around them.

use std::ops::Range;

use super::after::{self, After};
use super::before::{Before, Sign};
use super::digits::{Parting, Run, run_length, spaced_length, value_of};
use super::reader::Reader;
use super::table::Reading;
use super::value::Number;
use super::vocabulary::{
    JOINING_WORDS, MEASURES, RANGE_WORDS, REFERENCE_WORDS, is_among, is_dash, is_digit,
    is_fine_currency, is_letter, split_last_word, split_start, unspaced,
};

impl<'a> Reader<'a> {
    /// Reads the amount whose digits start at `start`, and gives its end.
    pub(super) fn amount(&mut self, start: usize) -> usize {
        let text = &self.text[start..];
        let is_part = start < self.parting.end;
        let mut end = start + run_length(text, !(is_part && self.parting.by_commas));
        let start = self.with_leading_point(start..end);
        let has_words_after = self.text[end..]
            .trim_start_matches(|c| c != '\n' && !is_letter(c) && !is_digit(c))
            .starts_with(is_letter);
        let before = Before::read(&self.text[..start], self.last_end, has_words_after);
        self.note_broken(start..end, before.currency.is_some());
        if is_part {
            return self.read_amount(start..end, &before, self.parting.is_sure);
        }
        let is_plain = !before.is_touched && self.text[start..].starts_with(is_digit);
        let spaced = spaced_length(text).filter(|_| is_plain);
        let run = match spaced {
            Some(length) => {
                end = start + length;
                self.judge_spaces(start..end, &before)
            }
            None => self.judge_commas(start..end, &before),
        };
        let by_commas = spaced.is_none();
        if matches!(run, Run::One | Run::LikelyOne) {
            self.keep_amount_whole(start..end);
        }
        match run {
            Run::One => self.read_amount(start..end, &before, true),
            Run::LikelyOne => {
                self.may_be_parts(start..end, if by_commas { ',' } else { ' ' }, &before);
                self.read_amount(start..end, &before, true)
            }
            Run::Several | Run::Open => {
                let (is_sure, last_end) = (matches!(run, Run::Several), self.last_end);
                self.read_amount(start..end, &before, false);
                self.last_end = last_end;
                self.parting = Parting {
                    end,
                    by_commas,
                    is_sure,
                };
                if !is_sure && !by_commas {
                    self.may_be_parts(start..end, ' ', &before);
                }
                self.amount(self.offset(text))
            }
        }
    }

    /// Takes in the point of `.5`, but not that of `No.5` or `...5`.
    fn with_leading_point(&self, run: Range<usize>) -> usize {
        let ends_something = |c: char| c.is_alphanumeric() || ".)]%\"".contains(c);
        match self.text[..run.start].strip_suffix('.') {
            Some(before) if !before.ends_with(ends_something) => before.len(),
            _ => run.start,
        }
    }

    /// Notes each number that some neighbouring parts of a run make.
    fn may_be_parts(&mut self, range: Range<usize>, mark: char, before: &Before<'_>) {
        let run = &self.text[range.clone()];
        let marks = || run.match_indices(mark).map(|(at, _)| at).take(12);
        for start in [0].into_iter().chain(marks().map(|at| at + 1)) {
            for end in marks().chain([run.len()]).filter(|&end| end > start) {
                let part = &run[start..end];
                if part.len() < run.len() && (part.len() == 1 || !part.starts_with('0')) {
                    let is_negative = start == 0 && before.sign == Sign::Minus;
                    let value = value_of(part, false).or(value_of(part, true));
                    self.may_be(value.map(|it| it.signed(is_negative)), range.clone());
                }
            }
        }
    }

    /// Reads a run as one number, and gives the end of its amount.
    fn read_amount(&mut self, range: Range<usize>, before: &Before<'_>, is_sure: bool) -> usize {
        let (run, rest) = (&self.text[range.clone()], &self.text[range.end..]);
        let locale = self.locale;
        let read = |bare| (bare, After::read(run, rest, bare, before, locale));
        let (with_point, with_comma) = (value_of(run, false), value_of(run, true));
        let (by_point, by_comma) = (
            with_point.map(read),
            with_comma.filter(|_| with_comma != with_point).map(read),
        );
        let mut is_sure = is_sure && !before.is_touched && !self.is_in_chain(range.clone());
        is_sure &= range.start >= self.broken_end;
        if run == "000" {
            self.note_loose_scale(Some(3));
        }
        let (bare, after) = match (by_point, by_comma) {
            (Some(point), Some(comma)) => {
                let is_rate = is_rate(&point.1) && !is_english(before);
                let is_grouped = !is_rate && rules_out_decimals(run, before, &point.1);
                is_sure &=
                    !is_rate || locale.is_some() || self.habits().decimal_comma.agreed().is_some();
                let has_comma = self.settle(run, is_grouped);
                let (chosen, other) = if has_comma {
                    (comma, point)
                } else {
                    (point, comma)
                };
                self.add_amount(other.0, before, &other.1, false);
                chosen
            }
            (Some(only), None) | (None, Some(only)) => {
                is_sure &= !is_address(run) || before.currency.or(only.1.currency).is_some();
                if is_sure && !only.1.is_unsure && !is_reference(&self.text[..range.start]) {
                    self.vote(run, with_point.is_none());
                }
                only
            }
            (None, None) => {
                // A misprint such as `1.234.56` may still be an amount. A version is none.
                let parts = run
                    .rsplit_once(['.', ','])
                    .filter(|(whole, _)| whole.len() > 4);
                self.may_be(
                    parts.and_then(|(whole, it)| Number::of_digits(whole, it)),
                    range.clone(),
                );
                return range.end;
            }
        };
        let end = self.offset(after.rest);
        // The digits amid a hash or a code are no number at all.
        if before.is_touched && after.is_unsure && rest.starts_with(is_letter) {
            return range.end;
        }
        self.add_amount(bare, before, &after, is_sure);
        if is_sure && !after.is_unsure && before.sign != Sign::Open {
            self.keep_whole(before.start..end);
            self.keep_amount_whole(before.start..end);
        }
        self.last_end = Some(self.offset(after.beyond));
        end
    }

    fn add_amount(&mut self, bare: Number, before: &Before<'_>, after: &After<'_>, is_sure: bool) {
        let range = before.start..self.offset(after.rest);
        let Some(mut value) = after.value else {
            return;
        };
        let sign = if before.sign == Sign::Plus {
            after.sign
        } else {
            before.sign
        };
        let is_minus = matches!(sign, Sign::Minus | Sign::LikelyMinus);
        let is_bracketed =
            after.has_bracket && sign == Sign::Plus && !self.repeats_words(before.start, value);
        let mut is_sure = is_sure && !after.is_unsure && sign != Sign::Open;
        // A doubt of the positive covers the negative, so only a sure minus is kept.
        let signed = |number: Number| number.signed(sign == Sign::Minus);
        if let Some((power, is_range)) = self.shared_scale(bare, after) {
            self.may_be(Some(signed(value)), range.clone());
            value = value.shifted(power).unwrap_or(value);
            is_sure &= is_range;
        }
        self.may_be(after.other.map(signed), range.clone());
        if after.is_scalable || after.scale.is_some() && !is_sure {
            let unscaled = if is_sure { value } else { bare };
            self.add(Reading::Scalable(signed(unscaled)), range.clone());
        }
        if !is_sure {
            return self.may_be(Some(signed(value)), range);
        }
        self.add(
            Reading::Number(value.signed(is_minus || is_bracketed)),
            range.clone(),
        );
        if is_bracketed {
            self.add(Reading::Bracketed(value), range);
        } else if sign == Sign::LikelyMinus {
            self.may_be(Some(value), range);
        }
    }

    /// Finds the scale that the first number of `3-5 million` takes from the second, and says
    /// whether the two are surely a range.
    fn shared_scale(&self, bare: Number, after: &After<'_>) -> Option<(i32, bool)> {
        let next = unspaced(after.beyond);
        let (word, rest) = split_start(next, is_letter);
        let (is_range, rest) = match next.strip_prefix(|c| is_dash(c) || "~〜至到".contains(c)) {
            _ if after.scale.is_some() || after.rest.starts_with(|c| is_letter(c) || c == '%') => {
                return None;
            }
            Some(rest) => (next.len() == after.beyond.len(), rest),
            None if is_among(RANGE_WORDS, word) => (true, rest),
            None if is_among(JOINING_WORDS, word) => (false, rest),
            None => return None,
        };
        let currency = after::currency(unspaced(rest));
        let rest = unspaced(currency.map_or(rest, |(_, rest)| rest));
        let (run, rest) = rest.split_at(run_length(rest, true));
        let second = value_of(run, false)
            .or(value_of(run, true))
            .filter(|_| !run.is_empty())?;
        let first_digits = self.text[..self.offset(after.rest)]
            .trim_end_matches(|c| is_digit(c) || c == '.' || c == ',');
        let mut before = Before::read(first_digits, None, false);
        before.currency = before.currency.or(currency.map(|(currency, _)| currency));
        let theirs = After::read(run, rest, second, &before, self.locale);
        let is_rising = bare.to_float::<f64>()? < second.to_float()?;
        Some((
            theirs.scale.filter(|_| is_rising)?,
            is_range && !theirs.is_unsure,
        ))
    }

    /// Whether a run is one of the parts of a telephone number or an id, such as `555-123-4567` or
    /// `0092-100`. A range has two parts, and no padding.
    fn is_in_chain(&self, range: Range<usize>) -> bool {
        fn earlier(text: &str) -> Option<(&str, &str)> {
            let text = text.strip_suffix('-')?;
            Some(text.split_at(text.trim_end_matches(is_digit).len())).filter(|it| !it.1.is_empty())
        }
        fn later(text: &str) -> Option<(&str, &str)> {
            Some(split_start(text.strip_prefix('-')?, is_digit)).filter(|it| !it.0.is_empty())
        }
        let is_padded = |digits: &str| {
            digits.len() > 1 && digits.starts_with('0') && digits.chars().all(is_digit)
        };
        let (left, right) = (&self.text[..range.start], &self.text[range.end..]);
        let run = &self.text[range];
        match (earlier(left), later(right)) {
            (None, None) => false,
            (Some(_), Some(_)) => true,
            (Some((rest, part)), None) => {
                let is_fraction = rest.ends_with(['.', ',']);
                let follows_name = rest
                    .strip_suffix('-')
                    .unwrap_or(rest)
                    .ends_with(|c| is_letter(c) || is_digit(c));
                is_padded(run) || !is_fraction && (is_padded(part) || follows_name)
            }
            (None, Some((part, rest))) => {
                is_padded(run) || is_padded(part) || later(rest).is_some()
            }
        }
    }
}

/// Whether the currency beside a run such as `1.250` has too few decimals for it. Dollars and pounds
/// are priced to a tenth of a cent at the pump, and those who write them first use a point.
fn rules_out_decimals(run: &str, before: &Before<'_>, after: &After<'_>) -> bool {
    let currency = before.currency.or(after.currency);
    currency.is_some_and(|it| !is_fine_currency(it) && it != "R")
        && after.scale.is_none()
        && !(is_english(before) && run.contains('.'))
}

fn is_english(before: &Before<'_>) -> bool {
    (before.currency).is_some_and(|it| it.ends_with(['$', '£']) && it != "R$")
}

/// Whether money is the price of a measure or of other money, which often has three decimals.
fn is_rate(after: &After<'_>) -> bool {
    let next = unspaced(after.beyond);
    let (word, rest) = split_start(next, is_letter);
    let per = next
        .strip_prefix('/')
        .or(is_among("per pro je par por le al", word).then_some(rest));
    per.map(unspaced).is_some_and(|it| {
        after::currency(it).is_some() || is_among(MEASURES, split_start(it, is_letter).0)
    })
}

/// Whether the number after `text` names a part of a document, and so shows no decimal mark.
fn is_reference(text: &str) -> bool {
    let text = text.strip_suffix(' ').unwrap_or(text);
    let (_, word) = split_last_word(text.strip_suffix('.').unwrap_or(text));
    text.ends_with('§') || is_among(REFERENCE_WORDS, word)
}

fn is_address(run: &str) -> bool {
    run.split('.').count() == 4 && run.split('.').all(|part| part.parse::<u8>().is_ok())
}
