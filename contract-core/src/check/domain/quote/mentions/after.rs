//! Reads what stands after the digits of an amount: an exponent, a scale, a unit and a sign.

use super::before::{Before, Sign};
use super::value::{Number, Sum};
use super::vocabulary::{
    self, DOZENS, is_among, is_currency_sign, is_currency_word, is_dash, is_digit, is_harmless,
    is_letter, is_unit, is_unspaced, split_start, unspaced,
};
use crate::shape::locale::Locale;

/// No number is written in more parts than `1兆2千3百4十5億..` has.
const MOST_PARTS: usize = 16;

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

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
    pub(super) fn read(
        text: &'a str,
        bare: Number,
        before: &Before<'_>,
        locale: Option<Locale>,
    ) -> Self {
        let (power, rest) = exponent(text, bare).unwrap_or((Some(0), text));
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
        found.read_minus(bare.is_round());
        found.read_unit();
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
            let minus = beyond.strip_prefix(is_dash);
            if minus.is_some_and(|it| it.is_empty() || it.starts_with(char::is_whitespace)) {
                self.sign = Sign::Minus;
            }
        } else if let Some(beyond) = next.strip_prefix(['%', '‰']) {
            let places = if next.starts_with('%') { -2 } else { -3 };
            (self.other, self.beyond) = (self.value.and_then(|it| it.shifted(places)), beyond);
        } else if is_among("percent prozent pct", word) || next.starts_with("per cent") {
            self.other = self.value.and_then(|it| it.shifted(-2));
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
        !has_unit && unspaced(self.beyond).starts_with(')')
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

/// Reads `e-3`, `×10^6`, or the `^6` after a ten. The power is `None` if it has too many digits.
fn exponent(text: &str, bare: Number) -> Option<(Option<i32>, &str)> {
    let times_ten = unspaced(text).strip_prefix(['×', 'x', '*', '·', '⋅']);
    let times_ten = times_ten.and_then(|rest| unspaced(rest).strip_prefix("10"));
    let of_ten = (bare == Number::whole(10) && times_ten.is_none()).then_some(text);
    let (raised, less) = (times_ten.or(of_ten), i32::from(of_ten.is_some()));
    let (power, less) = match (text.strip_prefix(['e', 'E']), raised) {
        (Some(power), _) => (power, 0),
        (_, Some(raised)) if raised.starts_with('^') => (&raised[1..], less),
        (_, Some(raised)) => {
            let (marks, rest) = split_start(raised, |c| c == '⁻' || SUPERSCRIPTS.contains(c));
            let digit =
                |c| char::from_digit(SUPERSCRIPTS.chars().position(|it| it == c)? as u32, 10);
            let power: String = marks.chars().map(|c| digit(c).unwrap_or('-')).collect();
            return Some((power.parse::<i32>().ok()?.checked_sub(less), rest));
        }
        _ => return None,
    };
    let unsigned = power
        .strip_prefix(|c| is_dash(c) || c == '+')
        .unwrap_or(power);
    let (digits, rest) = split_start(unsigned, is_digit);
    let sign = if power.starts_with(is_dash) { -1 } else { 1 };
    let power = digits
        .parse::<i32>()
        .ok()
        .and_then(|power| (sign * power).checked_sub(less));
    (!digits.is_empty()).then_some((power, rest))
}

struct Scale<'a> {
    power: i32,
    rest: &'a str,
    is_sure: bool,
    /// Whether it is a letter that may also be a unit, as in `300K`.
    may_be_unit: bool,
}

/// Gives the power of ten that a letter or two stand for beside a currency.
pub(super) fn letter_scale(word: &str) -> Option<i32> {
    match word {
        "k" | "K" => Some(3),
        "m" | "M" | "mm" | "MM" | "mi" => Some(6),
        "cr" | "Cr" => Some(7),
        "b" | "B" | "bi" => Some(9),
        "T" => Some(12),
        _ => None,
    }
}

fn scale(text: &str, has_currency: bool, locale: Option<Locale>) -> Option<Scale<'_>> {
    let next = text.strip_prefix([' ', '-', '\n']).unwrap_or(text);
    let is_tight = next.len() == text.len();
    let (word, rest) = match next.chars().next().filter(|&c| is_unspaced(c)) {
        Some(c) => next.split_at(c.len_utf8()),
        None => split_start(next, is_letter),
    };
    let speaks = |languages| locale.is_some_and(|locale| locale.speaks(languages));
    let is_money = has_currency || currency(unspaced(rest)).is_some();
    let is_metric = ["克", "米", "瓦", "卡", "帕", "赫", "字节", "分"]
        .iter()
        .any(|unit| rest.starts_with(unit));
    let is_apart = text.starts_with(['-', '\n']);
    let (power, is_sure, may_be_unit) = match (vocabulary::scale(word), letter_scale(word)) {
        _ if word.is_empty() || is_metric && word != "万" => return None,
        _ if word.starts_with(is_letter) && rest.starts_with(is_digit) => return None,
        _ if is_among("mil", word) => (3, speaks("es pt ca gl"), false),
        (Some(9), _) if is_among("billion billions", word) && speaks("de fr da") => {
            (12, true, false)
        }
        // These are also names of states, people and elements, and the article of a Korean law.
        (Some(power), _) if is_among("mn md mds mia tn tis lac mill mila 조", word) => {
            let is_name = word.starts_with(char::is_uppercase) && !is_tight;
            if is_name && !is_money || is_apart {
                return None;
            }
            (power, is_money || is_among("mn tn mila", word), true)
        }
        (Some(power), _) => (
            power,
            !text.starts_with('\n') || word.starts_with(char::is_lowercase),
            text.starts_with('\n'),
        ),
        _ if is_apart => return None,
        (_, Some(12)) if rest.starts_with('€') => (3, true, false),
        (_, Some(power)) if is_money => {
            let is_sure = is_tight && power != 7
                || is_among("k m mm", word)
                || rest.starts_with(is_currency_sign);
            (power, is_sure, !is_sure)
        }
        (_, Some(power)) if is_tight && !is_among("mi cr", word) && word != "mm" => {
            (power, matches!(word, "k" | "K" | "M"), true)
        }
        _ => return None,
    };
    // The point of `5 Mio. EUR` ends no sentence.
    let after_point = rest
        .strip_prefix('.')
        .filter(|it| word.len() <= 6 && (it.starts_with(')') || currency(unspaced(it)).is_some()));
    Some(Scale {
        power,
        rest: after_point.unwrap_or(rest),
        is_sure,
        may_be_unit,
    })
}
