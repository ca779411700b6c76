//! Reads what stands after the digits of an amount: an exponent, a scale, a unit and a sign.

use super::before::{Before, Sign};
use super::scales::{exponent, scale};
use super::value::{Number, Sum};
use super::vocabulary::{
    CELL_GAP, DOZENS, is_among, is_currency_sign, is_currency_word, is_dash, is_digit, is_harmless,
    is_letter, is_unit, is_unspaced, split_start, unspaced,
};
use crate::shape::locale::Locale;

/// No number is written in more parts than `1兆2千3百4十5億..` has.
const MOST_PARTS: usize = 16;

/// These follow the hour of a time.
const CLOCK_WORDS: &str = "am pm a.m p.m uhr o'clock";

#[derive(Default)]
pub(super) struct After<'a> {
    /// The value of the digits with their exponent and scales.
    pub(super) value: Option<Number>,
    /// Another value that they may have.
    pub(super) other: Option<Number>,
    /// The power of ten of the first scale.
    pub(super) scale: Option<i32>,
    /// The text after the digits, the exponent, the scales and a sign.
    pub(super) rest: &'a str,
    /// The text after the unit or the currency too.
    pub(super) beyond: &'a str,
    pub(super) currency: Option<&'a str>,
    pub(super) sign: Sign,
    pub(super) has_bracket: bool,
    pub(super) is_unsure: bool,
    /// Whether a word follows that may be a scale.
    pub(super) is_scalable: bool,
}

impl<'a> After<'a> {
    /// Reads the `text` after a `run` of digits, whose value is `bare`.
    pub(super) fn read(
        run: &str,
        text: &'a str,
        bare: Number,
        before: &Before<'_>,
        locale: Option<Locale>,
    ) -> Self {
        // What is raised after a price is its cents, or calls a footnote.
        let may_be_raised = before.currency.is_none() || !text.starts_with('^');
        let (power, rest) = exponent(text, bare)
            .filter(|_| may_be_raised)
            .unwrap_or((Some(0), text));
        let mut found = Self {
            value: power.and_then(|power| bare.shifted(power)),
            rest,
            ..Self::default()
        };
        // A scale may stand outside the brackets, as in `$(1.2) million`.
        if let Some(outside) = rest.strip_prefix(')').filter(|_| before.has_bracket)
            && scale(outside, before.currency.is_some(), locale).is_some_and(|it| it.is_sure)
        {
            (found.has_bracket, found.rest) = (true, outside);
        }
        if found
            .read_scales(before.currency.is_some(), locale)
            .is_none()
        {
            found.value = None;
        }
        if let Some(power) = before.scale.filter(|_| found.scale.is_none()) {
            // The word may only head a column, so the bare digits may be right too.
            (found.scale, found.other) = (Some(power), found.value);
            found.value = found.value.and_then(|it| it.shifted(power));
        }
        let has_cents = matches!(run.as_bytes(), [.., b'.' | b',', _, _]);
        found.read_minus(bare.is_round() && !has_cents);
        found.read_unit();
        found.is_unsure |= before.has_angle && found.beyond.starts_with('>');
        found.has_bracket |= before.has_bracket && found.closes_bracket();
        found
    }

    fn read_scales(&mut self, has_currency: bool, locale: Option<Locale>) -> Option<()> {
        let Some(mut next) = scale(self.rest, has_currency, locale) else {
            return Some(());
        };
        self.scale = Some(next.power);
        self.other = self.value.filter(|_| next.may_be_unit);
        let mut sum = Sum::default();
        sum.add(self.value?);
        for _ in 0..MOST_PARTS {
            sum.scale(next.power)?;
            let (power, is_tight) = (next.power, self.rest.starts_with(is_unspaced));
            (self.rest, self.is_unsure) = (next.rest, self.is_unsure || !next.is_sure);
            let word_scale = |text| scale(text, false, locale).filter(|it| !it.may_be_unit);
            if let Some(larger) = word_scale(self.rest).filter(|it| it.power > power) {
                // Only Spanish and Portuguese put `mil` before a larger scale.
                (self.is_unsure, next) = (self.is_unsure && power != 3, larger);
                continue;
            }
            let (digits, rest) = split_start(unspaced(self.rest), |c| is_digit(c) || c == ',');
            let has_digits = digits.starts_with(is_digit) && digits.ends_with(is_digit);
            let (part, touches) = (
                Number::of_digits(digits, "")?,
                self.rest.starts_with(is_digit),
            );
            match word_scale(rest) {
                Some(later) if has_digits && (later.power < power || is_tight && touches) => {
                    next = later
                }
                _ if has_digits && is_tight && touches => {
                    // In Chinese, `1万5` is 15,000.
                    self.is_unsure |= digits.len() == 1;
                    self.other = sum
                        .total()?
                        .plus(part.shifted(power - 1)?)
                        .filter(|_| self.is_unsure);
                    sum.add(part);
                    self.rest = rest;
                    break;
                }
                _ => break,
            }
            sum.add(part);
        }
        self.value = sum.total();
        Some(())
    }

    /// Reads the minus of `842.10-`. That of `3- to 5-day` is none, so a round number needs more.
    fn read_minus(&mut self, is_round: bool) {
        let Some(rest) = self.rest.strip_prefix(is_dash) else {
            return;
        };
        let ends_in_currency =
            currency(rest).is_some_and(|(_, it)| !unspaced(it).starts_with(is_digit));
        let joins = |c: char| c.is_alphanumeric() || is_dash(c) || is_currency_sign(c);
        if rest.starts_with(joins) && (is_round || !ends_in_currency) {
            return;
        }
        let next = unspaced(rest);
        let goes_on = next.starts_with(char::is_alphanumeric) || rest.starts_with([',', '/']);
        if is_round && goes_on && currency(next).is_none() {
            self.sign = Sign::Open;
        } else {
            (self.sign, self.rest) = (Sign::Minus, rest);
        }
    }

    fn read_unit(&mut self) {
        self.beyond = self.rest;
        let next = unspaced(self.rest);
        let (word, beyond) = split_start(next, is_letter);
        let is_tight = next.len() == self.rest.len();
        if let Some((currency, beyond)) = currency(next) {
            // In `5 $6`, the currency is that of the next amount.
            if is_tight || !beyond.starts_with(is_digit) {
                (self.currency, self.beyond) = (Some(currency), beyond);
            }
            if currency == "¢" {
                self.other = self.value.and_then(|it| it.shifted(-2));
            }
            let minus = beyond.strip_prefix(is_dash);
            if minus.is_some_and(|it| it.is_empty() || it.starts_with(char::is_whitespace)) {
                self.sign = Sign::Minus;
            }
        } else if let Some(beyond) = next.strip_prefix(['%', '‰']) {
            let places = if next.starts_with('%') { -2 } else { -3 };
            (self.other, self.beyond) = (self.value.and_then(|it| it.shifted(places)), beyond);
        } else if is_among("percent prozent pct", word) || next.starts_with("per cent") {
            self.other = self.value.and_then(|it| it.shifted(-2));
        } else if let Some(beyond) = next.strip_prefix("and a half") {
            let power = scale(beyond, false, None).map_or(0, |it| it.power);
            self.other = self
                .value
                .and_then(|it| it.plus(Number::parse("0.5")?)?.shifted(power));
            self.is_unsure = true;
        } else if is_among(DOZENS, word) {
            (self.other, self.is_unsure) = (self.value.and_then(|it| it.times(12)), true);
        } else if let Some(beyond) = self.rest.strip_prefix('°') {
            self.beyond = beyond.trim_start_matches(['C', 'F']);
        } else if !word.is_empty() {
            let (dotted, _) = split_start(next, |c| is_letter(c) || c == '.' || c == '\'');
            let is_hour = self
                .value
                .and_then(Number::to_float)
                .is_some_and(|it: f64| it <= 24.0);
            let is_known = is_unit(word) && !beyond.starts_with(is_digit) || is_times(word, beyond);
            // In German, `am` is a word of its own.
            let is_german =
                word == "am" && !is_tight && unspaced(beyond).starts_with(char::is_alphanumeric);
            self.is_unsure |=
                is_hour && !is_german && is_among(CLOCK_WORDS, dotted.trim_end_matches('.'));
            self.is_unsure |= is_tight && !is_known && !is_among("CR DR", word);
            self.is_scalable = !is_unit(word);
            self.beyond = if is_tight { beyond } else { self.rest };
        } else {
            self.is_unsure |= is_touched_by(self.rest);
            self.is_scalable = next.starts_with(|c| is_unspaced(c) && c.is_alphabetic());
            if let Some(beyond) = self
                .rest
                .strip_prefix(|c| is_unspaced(c) && c.is_alphabetic())
            {
                self.beyond = beyond;
            }
        }
    }

    /// An amount with a unit other than a currency or a percent sign is not alone in its brackets.
    fn closes_bracket(&self) -> bool {
        let has_unit = self.currency.is_none()
            && self
                .rest
                .starts_with(|c: char| c.is_alphabetic() || c == '°');
        let next = self.beyond.trim_start_matches(CELL_GAP);
        !has_unit && (next.starts_with(')') || next.starts_with("%)"))
    }
}

/// Whether `word` ends in the `x` of `2x3` or `20cmx30cm`.
fn is_times(word: &str, beyond: &str) -> bool {
    let unit = word.strip_suffix(['x', 'X']);
    unit.is_some_and(|unit| unit.is_empty() || is_unit(unit)) && beyond.starts_with(is_digit)
}

/// Whether the mark at the start of `text` makes the digits before it a part of something else.
fn is_touched_by(text: &str) -> bool {
    let mut chars = text.chars();
    match (chars.next(), chars.next().unwrap_or(' ')) {
        (None, _) => false,
        (Some('_' | '@'), next) => is_letter(next) || is_digit(next) && text.starts_with('_'),
        (Some('-'), next) => {
            next.is_uppercase()
                && !chars
                    .next()
                    .is_some_and(|c| c.is_lowercase() || next == 'U')
        }
        (Some(mark), _) => !is_harmless(mark) && mark != '−',
    }
}

/// Splits a text after the currency at its start.
pub(super) fn currency(text: &str) -> Option<(&str, &str)> {
    let (word, rest) = split_start(text, is_letter);
    match rest.strip_prefix(is_currency_sign) {
        Some(beyond) if word.is_empty() || is_among("US R", word) => {
            Some(text.split_at(text.len() - beyond.len()))
        }
        _ => is_currency_word(word).then_some((word, rest)),
    }
}
