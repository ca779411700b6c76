//! Facts about a JSON number, read from its digits so that no rounding can change them.
//!
//! Wherever a function takes `raw`, that must be one JSON number as it was written.

mod exact;
mod rounded;

use std::borrow::Cow;

pub(crate) use exact::Exact;
pub(crate) use rounded::Rounded;

/// Whether the number is written with no fraction and no exponent.
pub(crate) fn is_plain_integer(raw: &str) -> bool {
    !raw.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'))
}

/// Whether the number is an integer by its value, as `3.0` and `1e2` are.
pub(crate) fn is_integer(raw: &str) -> bool {
    is_plain_integer(raw) || Exact::new(raw).is_integer()
}

/// The plain digits of an integer. Gives `None` for a fraction, or an exponent far past 128 bits.
pub(crate) fn integer(raw: &str) -> Option<Cow<'_, str>> {
    if is_plain_integer(raw) && raw != "-0" {
        return Some(Cow::Borrowed(raw));
    }
    let exact = Exact::new(raw);
    if !exact.is_integer() {
        return None;
    }
    exact.plain().map(Cow::Owned)
}

/// Whether the number is a plain integer that neither `i64` nor `u64` holds.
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

/// The nearest `serde_json::Number`, or `None` if the number is beyond an `f64`.
pub(crate) fn nearest(raw: &str) -> Option<serde_json::Number> {
    match Rounded::of(raw)? {
        Rounded::Unsigned(value) => Some(value.into()),
        Rounded::Negative(value) => Some(value.into()),
        Rounded::Float(value) => serde_json::Number::from_f64(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_is_told_by_its_value() {
        // A number, whether it is an integer, and its plain digits.
        let table = [
            ("-7", true, Some("-7")),
            ("-0", true, Some("0")),
            ("3.0", true, Some("3")),
            ("1.5e1", true, Some("15")),
            ("100e-2", true, Some("1")),
            ("1e99", true, None),
            ("1e-1", false, None),
            ("1.0000000000000000001", false, None),
        ];
        for (raw, is_whole, digits) in table {
            assert_eq!(is_integer(raw), is_whole, "{raw}");
            assert_eq!(integer(raw).as_deref(), digits, "{raw}");
        }
    }

    #[test]
    fn sixty_four_bits_reach_from_the_least_i64_to_the_greatest_u64() {
        let table = [
            ("-9223372036854775809", true),
            ("-9223372036854775808", false),
            ("18446744073709551615", false),
            ("18446744073709551616", true),
            ("18446744073709551616.0", false),
        ];
        for (raw, expected) in table {
            assert_eq!(is_past_64_bits(raw), expected, "{raw}");
        }
    }

    #[test]
    fn only_one_whole_json_number_is_a_number() {
        for text in ["0", "-1.5e+3"] {
            assert!(is_number(text), "{text}");
        }
        for text in ["", " 1", "1 ", "+1", "01", "1.", "NaN", "true"] {
            assert!(!is_number(text), "{text}");
        }
    }
}
