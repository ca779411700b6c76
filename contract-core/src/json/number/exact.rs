//! A number at its exact value, however many digits it has.

use std::cmp::Ordering;
use std::fmt;

/// A number as `digits` times ten to the `exponent`, with no zero at either end of the digits.
pub(crate) struct Exact {
    negative: bool,
    digits: String,
    exponent: i64,
}

impl Exact {
    /// Reads `raw`, which must be a JSON number.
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
        // An exponent that is too long to parse is as far out as an exponent can be.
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

    pub(super) fn is_integer(&self) -> bool {
        self.exponent >= 0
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

    /// A key that orders numbers without their signs: the place of the first digit, and then the
    /// digits. Zero has no key, which puts it before all others.
    fn size(&self) -> Option<(i64, &str)> {
        if self.digits.is_empty() {
            return None;
        }
        Some((
            self.exponent.saturating_add(self.digits.len() as i64),
            &self.digits,
        ))
    }

    /// Uses long division. `step` must be above zero, with digits that fit in 64 bits.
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

    /// The number written without an exponent. Gives `None` past 40 digits or 40 places, so that
    /// `1e999999999` is never written out.
    pub(crate) fn plain(&self) -> Option<String> {
        const MOST: usize = 40;
        let places = usize::try_from(self.exponent.unsigned_abs()).ok()?;
        let digits = &self.digits;
        if places > MOST || digits.len() > MOST {
            return None;
        }
        if digits.is_empty() {
            return Some("0".to_owned());
        }
        let sign = self.sign();
        if self.is_integer() {
            return Some(format!("{sign}{digits}{}", "0".repeat(places)));
        }
        let padded = format!("{digits:0>width$}", width = places + 1);
        let (whole, fraction) = padded.split_at(padded.len() - places);
        Some(format!("{sign}{whole}.{fraction}"))
    }

    fn sign(&self) -> &'static str {
        if self.negative { "-" } else { "" }
    }
}

/// Writes one spelling for each value, so that equal numbers give equal text.
impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}e{}", self.sign(), self.digits, self.exponent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_ordered_by_their_exact_value() {
        let rising = [
            "-1e99999999999999999999",
            "-10",
            "-9.5",
            "-1e-400",
            "0",
            "1e-400",
            "0.1",
            "0.10000000000000000001",
            "9007199254740992",
            "9007199254740993",
            "1e400",
        ];
        for (i, a) in rising.into_iter().enumerate() {
            for (j, b) in rising.into_iter().enumerate() {
                assert_eq!(
                    Exact::new(a).compare(&Exact::new(b)),
                    i.cmp(&j),
                    "{a} and {b}"
                );
            }
        }
    }

    #[test]
    fn multiples_are_found_without_rounding() {
        let table = [
            ("0.3", "0.1", true),
            ("19.99", "0.01", true),
            ("-6", "1.5", true),
            ("0", "7", true),
            ("1e300", "1024", true),
            ("1e300", "3", false),
            ("0.305", "0.01", false),
            ("9007199254740993", "2", false),
        ];
        for (number, step, expected) in table {
            let found = Exact::new(number).is_multiple_of(&Exact::new(step));
            assert_eq!(found, expected, "{number} by {step}");
        }
    }

    #[test]
    fn a_plain_spelling_has_no_exponent_and_no_spare_zeros() {
        let table = [
            ("-0.0e5", Some("0")),
            ("1.50", Some("1.5")),
            ("-12E2", Some("-1200")),
            ("12e-4", Some("0.0012")),
            ("1e41", None),
            ("1e-41", None),
        ];
        for (raw, expected) in table {
            assert_eq!(Exact::new(raw).plain().as_deref(), expected, "{raw}");
        }
    }
}
