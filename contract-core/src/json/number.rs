//! Exact facts about a JSON number, read from its digits.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

/// A number as `digits` times ten to the `exponent`, with no zero at either end of the digits.
pub(crate) struct Exact {
    negative: bool,
    digits: String,
    exponent: i64,
}

impl Exact {
    /// `raw` is a JSON number.
    pub(crate) fn new(raw: &str) -> Self {
        let (mantissa, power) = raw.split_once(['e', 'E']).unwrap_or((raw, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole.trim_start_matches('-'), fraction].concat();
        let trimmed = all.trim_end_matches('0');
        let digits = trimmed.trim_start_matches('0').to_owned();
        if digits.is_empty() {
            return Self {
                negative: false,
                digits,
                exponent: 0,
            };
        }
        let beyond = if power.starts_with('-') {
            i64::MIN
        } else {
            i64::MAX
        };
        let shift = (all.len() - trimmed.len()) as i64 - fraction.len() as i64;
        let exponent = power.parse().unwrap_or(beyond).saturating_add(shift);
        Self {
            negative: raw.starts_with('-'),
            digits,
            exponent,
        }
    }

    pub(crate) fn significant_digits(&self) -> usize {
        self.digits.len()
    }

    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        let by_size = self.size().cmp(&other.size());
        match (self.negative, other.negative) {
            (false, false) => by_size,
            (true, true) => by_size.reverse(),
            (true, false) => Ordering::Less,
            (false, true) => Ordering::Greater,
        }
    }

    /// What orders numbers without their signs: the place of the first digit, then the digits. Zero has none.
    fn size(&self) -> Option<(i64, &str)> {
        if self.digits.is_empty() {
            return None;
        }
        Some((
            self.exponent.saturating_add(self.digits.len() as i64),
            &self.digits,
        ))
    }

    /// `step` is above zero, and its digits fit in 64 bits.
    pub(crate) fn is_multiple_of(&self, step: &Self) -> bool {
        if self.digits.is_empty() {
            return true;
        }
        let Ok(divisor @ 1..) = step.digits.parse::<u64>() else {
            return false;
        };
        // The digits end in no zero, so a last digit below the step's last is never divided away.
        let Ok(zeros) = usize::try_from(self.exponent.saturating_sub(step.exponent)) else {
            return false;
        };
        // The divisor has fewer than 64 factors of 2 or 5, so more zeros than that change nothing.
        let digits = self
            .digits
            .bytes()
            .map(|digit| digit - b'0')
            .chain(std::iter::repeat_n(0, zeros.min(64)));
        let mut remainder = 0;
        for digit in digits {
            remainder = (remainder * 10 + u128::from(digit)) % u128::from(divisor);
        }
        remainder == 0
    }

    /// The number without an exponent, unless that takes more than 80 characters.
    pub(crate) fn plain(&self) -> Option<String> {
        let places = usize::try_from(self.exponent.unsigned_abs())
            .ok()
            .filter(|&places| places <= 40)?;
        let (sign, digits) = (if self.negative { "-" } else { "" }, &self.digits);
        match digits.len() {
            0 => Some("0".to_owned()),
            41.. => None,
            _ if self.exponent >= 0 => Some(format!("{sign}{digits}{}", "0".repeat(places))),
            _ => {
                let padded = format!("{digits:0>width$}", width = places + 1);
                let (whole, fraction) = padded.split_at(padded.len() - places);
                Some(format!("{sign}{whole}.{fraction}"))
            }
        }
    }
}

/// One spelling for each value.
impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}e{}",
            if self.negative { "-" } else { "" },
            self.digits,
            self.exponent
        )
    }
}

/// Written with no fraction and no exponent.
pub(crate) fn is_plain_integer(raw: &str) -> bool {
    !raw.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'))
}

/// An integer by value, as `3.0` and `1e2` are.
pub(crate) fn is_integer(raw: &str) -> bool {
    is_plain_integer(raw) || Exact::new(raw).exponent >= 0
}

/// The plain digits of an integer; `None` for a fraction, or for an integer far past 128 bits.
pub(crate) fn integer(raw: &str) -> Option<Cow<'_, str>> {
    if is_plain_integer(raw) && raw != "-0" {
        return Some(Cow::Borrowed(raw));
    }
    Some(Exact::new(raw))
        .filter(|exact| exact.exponent >= 0)?
        .plain()
        .map(Cow::Owned)
}

/// A plain integer that neither `i64` nor `u64` holds.
pub(crate) fn is_past_64_bits(raw: &str) -> bool {
    raw.len() > 18
        && is_plain_integer(raw)
        && raw.parse::<i64>().is_err()
        && raw.parse::<u64>().is_err()
}

/// Whether `text` is one JSON number.
pub(crate) fn is_number(text: &str) -> bool {
    text.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        && super::scan::measure(text, 0) == Ok(text.len())
}

/// The nearest `serde_json::Number`.
pub(crate) fn nearest(raw: &str) -> Option<serde_json::Number> {
    if let Ok(unsigned) = raw.parse::<u64>() {
        Some(unsigned.into())
    } else if let Ok(signed @ ..0) = raw.parse::<i64>() {
        Some(signed.into())
    } else {
        serde_json::Number::from_f64(raw.parse().ok()?)
    }
}
