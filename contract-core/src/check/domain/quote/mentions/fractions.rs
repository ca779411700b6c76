//! Reads digits that are no amount: times, hexadecimals, fractions and ratios.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::date_parts::time_length;
use super::digits::{run_length, value_of};
use super::reader::Reader;
use super::table::Reading;
use super::value::{Date, Number};
use super::vocabulary::{is_currency_sign, is_digit, split_start, unspaced};

impl Reader<'_> {
    /// Reads what starts at `start` if it is no amount, and gives its end.
    pub(super) fn no_amount(&mut self, start: usize) -> Option<usize> {
        let text = &self.text[start..];
        if let Some(length) = time_length(text) {
            self.keep_whole(start..start + length);
            return Some(start + length);
        }
        if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
            let (digits, rest) = split_start(digits, |c| c.is_ascii_hexdigit());
            let value = u128::from_str_radix(digits, 16).ok().map(Number::whole);
            self.may_be(value, start..self.offset(rest));
            return Some(self.offset(rest));
        }
        let is_price = self.text[..start].ends_with(is_currency_sign);
        (start >= self.parting.end && !is_price).then(|| self.fraction(start))?
    }

    /// Reads `1/2`, `1 1/2`, `1½` or `3:1`. The value may be the whole, and that of `4/5 stars` a part.
    fn fraction(&mut self, start: usize) -> Option<usize> {
        let text = &self.text[start..];
        let (whole, rest) = split_start(text, is_digit);
        let next = rest.strip_prefix([' ', '-']).unwrap_or(rest);
        if let Some((part, rest)) = proper_fraction(next) {
            let (whole, range) = (whole.parse::<f64>().ok()?, start..self.offset(rest));
            for value in [whole + part, whole, part] {
                self.may_be_about(value, range.clone());
            }
            return Some(range.end);
        }
        // A comma may end a cell, so it joins no fraction.
        let (top, rest) = text.split_at(run_length(text, false));
        let below = rest
            .strip_prefix(['/', ':'])
            .filter(|it| it.starts_with(is_digit))?;
        let (bottom, rest) = below.split_at(run_length(below, false));
        let range = start..self.offset(rest);
        for part in [top, bottom] {
            self.may_be(value_of(part, false), range.clone());
            self.may_be(value_of(part, true), range.clone());
        }
        if let (Ok(top), Ok(bottom)) = (top.parse::<u32>(), bottom.parse::<u32>()) {
            self.may_be_about(f64::from(top) / f64::from(bottom), range.clone());
            let partial = [
                Date::new(0, top, bottom),
                Date::new(0, bottom, top),
                Date::new(bottom as i32, top, 0),
            ];
            for date in partial
                .into_iter()
                .filter(|date| (1..=12).contains(&date.month))
            {
                self.add(Reading::MaybeDate(date), range.clone());
            }
        }
        Some(range.end)
    }

    /// Reads a sign such as `½`.
    pub(super) fn fraction_sign(&mut self, start: usize, sign: char) {
        if let Some((value, _)) = proper_fraction(unspaced(&self.text[start..])) {
            self.may_be_about(value, start..start + sign.len_utf8());
        }
    }

    /// Notes a value, and its roundings to as many places as people write.
    fn may_be_about(&mut self, value: f64, range: Range<usize>) {
        self.may_be(Number::parse(&value.to_string()), range.clone());
        for places in 2..=4 {
            self.may_be(Number::parse(&format!("{value:.places$}")), range.clone());
        }
    }
}

/// Reads `3/4` or `¾` at the start of a text.
fn proper_fraction(text: &str) -> Option<(f64, &str)> {
    let first = text.chars().next()?;
    if matches!(first, '¼'..='¾' | '⅐'..='⅞') {
        let spelled: String = first.nfkd().collect();
        let (value, _) = proper_fraction(&spelled.replace('⁄', "/"))?;
        return Some((value, &text[first.len_utf8()..]));
    }
    let (top, rest) = split_start(text, is_digit);
    let (bottom, rest) = split_start(rest.strip_prefix('/')?, is_digit);
    let is_padded = top.starts_with('0') || bottom.starts_with('0');
    let (top, bottom) = (top.parse::<u8>().ok()?, bottom.parse::<u8>().ok()?);
    (top < bottom && !is_padded && !rest.starts_with('/'))
        .then(|| (f64::from(top) / f64::from(bottom), rest))
}
