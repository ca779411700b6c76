//! The types that `quote_of` takes: as the value, and as the source.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

/// A value to look for.
pub enum Quoted<'a> {
    /// A string, whose words must occur.
    Text(&'a str),
    /// A number as Rust prints it, which may occur in any usual spelling.
    Number(String),
}

/// A value that `quote_of` can look for.
#[diagnostic::on_unimplemented(
    message = "`quote_of` does not apply to `{Self}`",
    label = "needs a string, a number or a decimal",
    note = "for the items of a list, write `each(quote_of = ..)`; for a newtype, put the rule on its field",
    note = "for a date or any other value, ask for the words that give it in a `String` beside it, and put the rule on that"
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
    ($($type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Quotable for $type {
            fn quoted(&self) -> Quoted<'_> {
                Quoted::Number(self.to_string())
            }
        }
    )*};
}

numbers!(
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64
);
numbers!(
    std::num::NonZeroU8,
    std::num::NonZeroU16,
    std::num::NonZeroU32,
    std::num::NonZeroU64,
    std::num::NonZeroUsize
);
#[cfg(feature = "rust_decimal")]
numbers!(rust_decimal::Decimal);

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
