//! The types that `quote_of` takes: as the value, and as the source.

use std::borrow::Cow;
use std::num::{NonZeroU8, NonZeroU16, NonZeroU32, NonZeroU64, NonZeroUsize};
use std::rc::Rc;
use std::sync::Arc;

use super::mentions::{Date, Precision};

/// A value to look for.
pub enum Quoted<'a> {
    /// A string, whose words must occur.
    Text(&'a str),
    /// A number, which may occur in any usual spelling.
    Number(QuotedNumber),
    /// A date, which may occur in any usual form.
    Date(Date),
}

/// A number, with what its field can hold.
pub struct QuotedNumber {
    /// The number as Rust or JSON prints it.
    pub(crate) printed: String,
    pub(crate) precision: Precision,
    /// Whether its field rules negatives out, so that an amount in brackets is positive.
    pub(crate) is_never_negative: bool,
}

impl Quoted<'_> {
    /// Makes a number from its JSON. All of its digits count.
    pub(crate) fn number(printed: String, is_never_negative: bool) -> Self {
        Self::rounded(printed, Precision::Exact, is_never_negative)
    }

    fn rounded(printed: String, precision: Precision, is_never_negative: bool) -> Self {
        Self::Number(QuotedNumber {
            printed,
            precision,
            is_never_negative,
        })
    }

    /// Writes the value as it stands in a reply.
    pub(crate) fn to_json(&self) -> String {
        match self {
            Self::Text(text) => serde_json::Value::from(*text).to_string(),
            Self::Number(number) => number.printed.clone(),
            Self::Date(date) => format!("\"{date}\""),
        }
    }
}

/// A value that `quote_of` can look for.
#[diagnostic::on_unimplemented(
    message = "`quote_of` does not apply to `{Self}`",
    label = "needs a string, a number, a decimal or a date",
    note = "for the items of a list, write `each(quote_of = ..)`; for a newtype, put the rule on its field",
    note = "for a time or any other value, ask for the words that give it in a `String` beside it, and put the rule on that"
)]
pub trait Quotable {
    /// Returns what to look for.
    fn quoted(&self) -> Quoted<'_>;
}

macro_rules! texts {
    ($($type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Quotable for $type {
            fn quoted(&self) -> Quoted<'_> {
                Quoted::Text(self)
            }
        }
    )*};
}

texts!(String, Box<str>, Rc<str>, Arc<str>, Cow<'_, str>);

macro_rules! numbers {
    ($precision:ident, never_negative = $is_never_negative:literal: $($type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Quotable for $type {
            fn quoted(&self) -> Quoted<'_> {
                Quoted::rounded(self.to_string(), Precision::$precision, $is_never_negative)
            }
        }
    )*};
}

numbers!(Exact, never_negative = false: i8, i16, i32, i64, i128, isize);
numbers!(Exact, never_negative = true: u8, u16, u32, u64, u128, usize);
numbers!(Exact, never_negative = true: NonZeroU8, NonZeroU16, NonZeroU32, NonZeroU64, NonZeroUsize);
numbers!(Single, never_negative = false: f32);
numbers!(Double, never_negative = false: f64);
#[cfg(feature = "rust_decimal")]
numbers!(Exact, never_negative = false: rust_decimal::Decimal);

#[cfg(feature = "chrono")]
#[diagnostic::do_not_recommend]
impl Quotable for chrono::NaiveDate {
    fn quoted(&self) -> Quoted<'_> {
        use chrono::Datelike;
        Quoted::Date(Date::new(self.year(), self.month(), self.day()))
    }
}

#[cfg(feature = "jiff")]
#[diagnostic::do_not_recommend]
impl Quotable for jiff::civil::Date {
    fn quoted(&self) -> Quoted<'_> {
        let (month, day) = (self.month().unsigned_abs(), self.day().unsigned_abs());
        Quoted::Date(Date::new(self.year().into(), month.into(), day.into()))
    }
}

#[cfg(feature = "time")]
#[diagnostic::do_not_recommend]
impl Quotable for time::Date {
    fn quoted(&self) -> Quoted<'_> {
        let month = u8::from(self.month());
        Quoted::Date(Date::new(self.year(), month.into(), self.day().into()))
    }
}

/// A source text, which may be missing. The derive calls the method with a dot, so that Rust
/// borrows and dereferences as needed. Its name is what the compiler's error shows for another type.
pub trait Source<'a> {
    /// Returns the text, borrowed for as long as the context.
    fn source_must_be_text(self) -> Option<&'a str>;
}

impl<'a> Source<'a> for &'a str {
    fn source_must_be_text(self) -> Option<&'a str> {
        Some(self)
    }
}

impl<'a, T: AsRef<str>> Source<'a> for &'a Option<T> {
    fn source_must_be_text(self) -> Option<&'a str> {
        self.as_ref().map(T::as_ref)
    }
}

impl<'a, T: AsRef<str> + ?Sized> Source<'a> for Option<&'a T> {
    fn source_must_be_text(self) -> Option<&'a str> {
        self.map(T::as_ref)
    }
}
