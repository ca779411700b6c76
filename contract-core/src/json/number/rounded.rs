//! A number as serde takes it: a 64-bit integer if it is written as one, or else the nearest `f64`.

use serde::de::{Error, Visitor};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rounded {
    Unsigned(u64),
    Negative(i64),
    /// A finite float. `-0` is one too, since no integer keeps its sign.
    Float(f64),
}

/// Every integer of this many digits fits in an `i64`.
const INTEGER_DIGITS: usize = 18;
/// Every integer of this many digits is below 2^53, so an `f64` holds it exactly.
const FLOAT_DIGITS: usize = 15;
/// The powers of ten that a short fraction is divided by. An `f64` holds each exactly.
const POWERS: [f64; FLOAT_DIGITS] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14,
];

impl Rounded {
    /// Reads `raw`, which must be a JSON number. Gives `None` if it is beyond an `f64`.
    pub(crate) fn of(raw: &str) -> Option<Self> {
        if let Ok(unsigned) = raw.parse() {
            return Some(Self::Unsigned(unsigned));
        }
        if let Ok(negative @ ..0) = raw.parse() {
            return Some(Self::Negative(negative));
        }
        match raw.parse::<f64>() {
            Ok(float) if float.is_finite() => Some(Self::Float(float)),
            _ => None,
        }
    }

    /// Scans and reads the number at `start` in one go, and says where it ends.
    ///
    /// This takes the common numbers, which are short and have no exponent, and gives what
    /// [`of`](Self::of) would. For all other text, right or wrong, it gives `None`.
    #[inline(always)]
    pub(crate) fn short(bytes: &[u8], start: usize) -> Option<(Self, usize)> {
        let is_negative = bytes.get(start) == Some(&b'-');
        let first = start + usize::from(is_negative);
        let (whole, point) = append_digits(0, bytes, first);
        let length = point - first;
        let has_leading_zero = length > 1 && bytes[first] == b'0';
        if length == 0 || length > INTEGER_DIGITS || has_leading_zero {
            return None;
        }
        match bytes.get(point) {
            Some(b'.') => {}
            Some(b'e' | b'E') => return None,
            _ => return Some((Self::integer(whole, is_negative), point)),
        }
        let (digits, end) = append_digits(whole, bytes, point + 1);
        let places = end - (point + 1);
        let has_exponent = matches!(bytes.get(end), Some(b'e' | b'E'));
        if places == 0 || length + places > FLOAT_DIGITS || has_exponent {
            return None;
        }
        // Both operands are exact, and IEEE 754 rounds a quotient correctly, so this is the nearest.
        let size = digits as f64 / POWERS[places];
        Some((Self::Float(if is_negative { -size } else { size }), end))
    }

    #[inline]
    fn integer(size: u64, is_negative: bool) -> Self {
        match (is_negative, size) {
            (false, _) => Self::Unsigned(size),
            (true, 0) => Self::Float(-0.0),
            (true, _) => Self::Negative(-size.cast_signed()),
        }
    }

    pub(crate) fn as_i64(self) -> Option<i64> {
        match self {
            Self::Unsigned(value) => value.try_into().ok(),
            Self::Negative(value) => Some(value),
            Self::Float(_) => None,
        }
    }

    #[inline]
    pub(crate) fn visit<'de, V: Visitor<'de>, E: Error>(self, visitor: V) -> Result<V::Value, E> {
        match self {
            Self::Unsigned(value) => visitor.visit_u64(value),
            Self::Negative(value) => visitor.visit_i64(value),
            Self::Float(value) => visitor.visit_f64(value),
        }
    }
}

/// Appends the digits from `at` on to `value`, and says where they end. Too many digits make the
/// value wrap round, so the caller must count them.
#[inline(always)]
fn append_digits(mut value: u64, bytes: &[u8], mut at: usize) -> (u64, usize) {
    while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
        value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        at += 1;
    }
    (value, at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_number_is_read_as_the_standard_library_reads_it() {
        let mut state = 1_u64;
        for _ in 0..500 {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            let digits = (100_000_000_000_000 + (state >> 8) % 900_000_000_000_000).to_string();
            for point in 1..digits.len() {
                let (whole, fraction) = digits.split_at(point);
                for raw in [
                    format!("{whole}.{fraction}"),
                    format!("-0.{fraction}"),
                    format!("-{whole}"),
                ] {
                    let expected = (Rounded::of(&raw).unwrap(), raw.len());
                    assert_eq!(Rounded::short(raw.as_bytes(), 0), Some(expected), "{raw}");
                }
            }
        }
    }

    #[test]
    fn what_is_long_or_is_no_number_is_not_short() {
        let table = [
            "",
            "-",
            "+1",
            "01",
            "-01",
            ".5",
            "1.",
            "1.e2",
            "1e2",
            "1.5E2",
            "1234567890123456789",
            "1.234567890123456",
            "0.00000000000000000000000000001",
        ];
        for raw in table {
            assert_eq!(Rounded::short(raw.as_bytes(), 0), None, "{raw}");
        }
    }

    #[test]
    fn a_negative_zero_keeps_its_sign() {
        for raw in ["-0", "-0.0"] {
            let (short, _) = Rounded::short(raw.as_bytes(), 0).unwrap();
            assert_eq!(format!("{short:?}"), "Float(-0.0)");
            assert_eq!(format!("{:?}", Rounded::of(raw).unwrap()), "Float(-0.0)");
        }
    }
}
