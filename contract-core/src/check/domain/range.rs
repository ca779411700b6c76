//! The rule `range = 1..=10`, which holds a number, a decimal or a date between bounds.
//!
//! The derive knows how a bound is written, but not the type of the field. So it wraps each bound
//! in one of four types, and the impls of [`Compare`] say which of them suit which field.

use std::cmp::Ordering;
use std::convert::Infallible;
use std::num::NonZero;

use super::Tested;

/// A bound that is written as an integer.
pub struct Integer(pub i128);

/// A bound that is written with a fraction. Its digits are kept too, since a decimal must not get
/// its bound by way of a rounded float.
pub struct Fraction(pub f64, pub &'static str);

/// A bound that is written as a string, which is parsed into the field's type.
pub struct Written(pub &'static str);

/// A bound that has the field's own type, such as a constant.
pub struct Same<T>(pub T);

/// A value that `range` can compare with a bound that is written as `B`.
#[diagnostic::on_unimplemented(
    message = "this `range` does not apply to `{Self}`",
    label = "not a bound for this field",
    note = "write integers for an integer, numbers for a float, and strings for a decimal or a date: `range = \"0.01\"..`",
    note = "for a string or a list, use `length`"
)]
pub trait Compare<B> {
    /// Orders the value against the bound. It returns `None` if the value is a NaN, or if the bound
    /// is not a value of the type.
    fn compare(&self, bound: &B) -> Option<Ordering>;

    /// Returns whether the bound is a value of the type.
    fn is_bound(_: &B) -> bool {
        true
    }

    /// Tests the value against one end of a range. `inside` says which orders are within it.
    #[inline]
    fn test(&self, bound: B, inside: impl FnOnce(Ordering) -> bool) -> Tested {
        match self.compare(&bound).map(inside) {
            Some(true) => Tested::Holds,
            Some(false) => Tested::Fails,
            // The bound is sound, so the value is a NaN, which lies in no range.
            None if Self::is_bound(&bound) => Tested::Fails,
            None => Tested::BadRule,
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: PartialOrd> Compare<Same<T>> for T {
    #[inline]
    fn compare(&self, bound: &Same<T>) -> Option<Ordering> {
        self.partial_cmp(&bound.0)
    }

    fn is_bound(bound: &Same<T>) -> bool {
        // Only a NaN has no order with itself.
        bound.0.partial_cmp(&bound.0).is_some()
    }
}

// This impl is never used. If the one above were the only candidate for a type, the compiler would
// pick it and report a type mismatch in place of the trait's own message.
#[diagnostic::do_not_recommend]
impl<T> Compare<Infallible> for T {
    fn compare(&self, bound: &Infallible) -> Option<Ordering> {
        match *bound {}
    }
}

macro_rules! compare_integers {
    ($($type:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Compare<Integer> for $type {
            #[inline]
            fn compare(&self, bound: &Integer) -> Option<Ordering> {
                match i128::try_from(*self) {
                    Ok(value) => Some(value.cmp(&bound.0)),
                    // Only a large `u128` does not fit, and it is above every such bound.
                    Err(_) => Some(Ordering::Greater),
                }
            }
        }

        #[diagnostic::do_not_recommend]
        impl Compare<Integer> for NonZero<$type> {
            #[inline]
            fn compare(&self, bound: &Integer) -> Option<Ordering> {
                self.get().compare(bound)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Compare<Same<$type>> for NonZero<$type> {
            fn compare(&self, bound: &Same<$type>) -> Option<Ordering> {
                self.get().partial_cmp(&bound.0)
            }
        }
    )*};
}

compare_integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

/// The bound is rounded to the field's type, so that an `f32` read from `0.1` is within `..=0.1`.
macro_rules! compare_floats {
    ($($type:ty, $bound:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Compare<$bound> for $type {
            #[inline]
            fn compare(&self, bound: &$bound) -> Option<Ordering> {
                self.partial_cmp(&(bound.0 as $type))
            }
        }
    )*};
}

compare_floats! {
    f32, Integer;
    f32, Fraction;
    f64, Integer;
    f64, Fraction;
}

/// Implements [`Compare`] for a bound that has to be converted to the field's type, which can fail.
#[cfg(any(
    feature = "chrono",
    feature = "jiff",
    feature = "rust_decimal",
    feature = "time"
))]
macro_rules! compare_parsed {
    ($($type:ty),+ => |$bound:ident: $written_as:ty| $parsed:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl Compare<$written_as> for $type {
            #[inline]
            fn compare(&self, $bound: &$written_as) -> Option<Ordering> {
                self.partial_cmp(&$parsed.ok()?)
            }

            fn is_bound($bound: &$written_as) -> bool {
                $parsed.is_ok()
            }
        }
    )+};
}

#[cfg(feature = "rust_decimal")]
compare_parsed! {
    rust_decimal::Decimal => |bound: Written| Self::from_str_exact(bound.0)
}

#[cfg(feature = "rust_decimal")]
compare_parsed! {
    rust_decimal::Decimal => |bound: Fraction| Self::from_str_exact(bound.1)
}

#[cfg(feature = "rust_decimal")]
compare_parsed! {
    rust_decimal::Decimal => |bound: Integer| Self::try_from_i128_with_scale(bound.0, 0)
}

#[cfg(feature = "chrono")]
compare_parsed! {
    chrono::NaiveDate,
    chrono::NaiveTime,
    chrono::NaiveDateTime,
    chrono::DateTime<chrono::Utc>,
    chrono::DateTime<chrono::FixedOffset>
    => |bound: Written| bound.0.parse::<Self>()
}

#[cfg(feature = "chrono")]
compare_parsed! {
    chrono::DateTime<chrono::Local> => |bound: Written| bound.0.parse::<Self>()
}

#[cfg(feature = "time")]
compare_parsed! {
    time::Date, time::Time, time::PrimitiveDateTime, time::OffsetDateTime
    => |bound: Written| serde_json::from_value::<Self>(bound.0.into())
}

#[cfg(feature = "jiff")]
compare_parsed! {
    jiff::civil::Date,
    jiff::civil::Time,
    jiff::civil::DateTime,
    jiff::Timestamp,
    jiff::ZonedDateTime,
    jiff::SignedDuration
    => |bound: Written| bound.0.parse::<Self>()
}

#[cfg(test)]
mod tests {
    use super::Tested::{BadRule, Fails, Holds};
    use super::*;

    fn at_most<B>(value: impl Compare<B>, bound: B) -> Tested {
        value.test(bound, Ordering::is_le)
    }

    #[test]
    fn a_value_is_held_to_an_upper_bound() {
        let cases = [
            ("on the bound", at_most(5_u8, Integer(5)), Holds),
            ("above the bound", at_most(6_u8, Integer(5)), Fails),
            ("bound below the type", at_most(0_u8, Integer(-1)), Fails),
            ("beyond i128", at_most(u128::MAX, Integer(i128::MAX)), Fails),
            ("non-zero", at_most(NonZero::<u8>::MAX, Same(254_u8)), Fails),
            ("rounded f32", at_most(0.1_f32, Fraction(0.1, "0.1")), Holds),
            ("NaN as the value", at_most(f64::NAN, Integer(1)), Fails),
            (
                "NaN as the bound",
                at_most(1.0_f64, Same(f64::NAN)),
                BadRule,
            ),
        ];
        for (name, tested, expected) in cases {
            assert_eq!(tested, expected, "{name}");
        }
    }
}
