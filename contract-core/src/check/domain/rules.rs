//! What `range`, `length`, `pattern` and `each` apply to.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::num::NonZero;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use crate::json::path::Path;
use crate::model::pattern::Matcher;
use crate::model::walk::Walk;

/// Gives a rule an `Option`'s value, or any other value as it is. The inherent method wins where it applies.
pub struct Peel<'a, T: ?Sized>(pub &'a T);

impl<'a, T> Peel<'a, Option<T>> {
    /// The value, if there is one.
    #[inline]
    pub fn peel(self) -> Option<&'a T> {
        self.0.as_ref()
    }
}

/// [`Peel`] for all that is no `Option`.
pub trait PeelOther<'a, T: ?Sized> {
    /// The value.
    fn peel(self) -> Option<&'a T>;
}

impl<'a, T: ?Sized> PeelOther<'a, T> for Peel<'a, T> {
    #[inline]
    fn peel(self) -> Option<&'a T> {
        Some(self.0)
    }
}

/// What came of a `range` or a `pattern`. Of several results, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tested {
    /// The value passes.
    Holds,
    /// The value does not pass.
    Fails,
    /// The rule itself is wrong, so no value can pass.
    BadRule,
}

/// A bound written as an integer.
pub struct Integer(pub i128);
/// A bound written with a fraction, and its digits.
pub struct Fraction(pub f64, pub &'static str);
/// A bound written as a string.
pub struct Written(pub &'static str);
/// A bound of the value's own type, such as a constant.
pub struct Same<T>(pub T);

/// A value that `range` can hold to a bound of the form `B`.
#[diagnostic::on_unimplemented(
    message = "this `range` does not apply to `{Self}`",
    label = "not a bound for this field",
    note = "write integers for an integer, numbers for a float, and strings for a decimal or a date: `range = \"0.01\"..`",
    note = "for a string or a list, use `length`"
)]
pub trait Compare<B> {
    /// `None`, which rejects, for a NaN or a bound that is no value of the type.
    fn compare(&self, bound: &B) -> Option<Ordering>;

    /// Whether the bound is a value of the type.
    fn is_bound(_: &B) -> bool {
        true
    }

    /// Holds the value to one end of a range. `inside` says which orders are within it.
    #[inline]
    fn test(&self, bound: B, inside: impl FnOnce(Ordering) -> bool) -> Tested {
        match self.compare(&bound).map(inside) {
            Some(true) => Tested::Holds,
            None if !Self::is_bound(&bound) => Tested::BadRule,
            _ => Tested::Fails,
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

// With only the impl above to choose from, the compiler would report a type mismatch, and not our message.
#[diagnostic::do_not_recommend]
impl<T> Compare<std::convert::Infallible> for T {
    fn compare(&self, bound: &std::convert::Infallible) -> Option<Ordering> {
        match *bound {}
    }
}

/// Implements [`Compare`] for one type and one form of bound.
macro_rules! compare {
    ($type:ty, $form:ident, |$value:ident, $bound:ident| $order:expr) => {
        #[diagnostic::do_not_recommend]
        impl $crate::check::domain::rules::Compare<$crate::check::domain::rules::$form> for $type {
            #[inline]
            fn compare(
                &self,
                $bound: &$crate::check::domain::rules::$form,
            ) -> Option<std::cmp::Ordering> {
                let $value = self;
                $order
            }
        }
    };
}

/// Implements [`Compare`] for a form of bound that is parsed into the type, which can fail.
#[cfg(any(feature = "chrono", feature = "jiff", feature = "rust_decimal"))]
macro_rules! compare_parsed {
    ($type:ty, $form:ident, |$bound:ident| $parsed:expr) => {
        #[diagnostic::do_not_recommend]
        impl $crate::check::domain::rules::Compare<$crate::check::domain::rules::$form> for $type {
            #[inline]
            fn compare(
                &self,
                $bound: &$crate::check::domain::rules::$form,
            ) -> Option<std::cmp::Ordering> {
                self.partial_cmp(&$parsed.ok()?)
            }

            fn is_bound($bound: &$crate::check::domain::rules::$form) -> bool {
                $parsed.is_ok()
            }
        }
    };
}
#[cfg(any(feature = "chrono", feature = "jiff", feature = "rust_decimal"))]
pub(crate) use compare_parsed;

macro_rules! integers {
    ($($type:ty)*) => {$(
        compare!($type, Integer, |value, bound| Some(i128::try_from(*value).map_or(Ordering::Greater, |n| n.cmp(&bound.0))));
        compare!(NonZero<$type>, Integer, |value, bound| value.get().compare(bound));

        #[diagnostic::do_not_recommend]
        impl Compare<Same<$type>> for NonZero<$type> {
            fn compare(&self, bound: &Same<$type>) -> Option<Ordering> {
                self.get().partial_cmp(&bound.0)
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
compare!(f32, Integer, |value, bound| value
    .partial_cmp(&(bound.0 as f32)));
compare!(f64, Integer, |value, bound| value
    .partial_cmp(&(bound.0 as f64)));
compare!(f32, Fraction, |value, bound| value
    .partial_cmp(&(bound.0 as f32)));
compare!(f64, Fraction, |value, bound| value.partial_cmp(&bound.0));

/// A value that `length` can measure.
#[diagnostic::on_unimplemented(
    message = "`length` does not apply to `{Self}`",
    label = "needs a string, a list, a set or a map",
    note = "for a number, a decimal or a date, use `range`"
)]
pub trait Length {
    /// What is counted, in the plural.
    fn unit(&self) -> &'static str;
    /// The count.
    fn length(&self) -> usize;
}

/// The count and its unit.
#[inline]
pub fn measure<T: Length + ?Sized>(value: &T) -> (usize, &'static str) {
    (value.length(), value.unit())
}

#[diagnostic::do_not_recommend]
impl Length for str {
    fn unit(&self) -> &'static str {
        "characters"
    }

    #[inline]
    fn length(&self) -> usize {
        if self.is_ascii() {
            self.len()
        } else {
            self.chars().count()
        }
    }
}

macro_rules! lengths_through {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Length for $type {
            fn unit(&self) -> &'static str {
                (**self).unit()
            }

            #[inline]
            fn length(&self) -> usize {
                (**self).length()
            }
        }
    )*};
}

lengths_through!([] String, [T: Length + ?Sized] Box<T>, [T: Length + ?Sized] Rc<T>, [T: Length + ?Sized] Arc<T>,
    [T: Length + ToOwned + ?Sized] Cow<'_, T>);

/// A value whose items `each` can visit.
#[diagnostic::on_unimplemented(
    message = "`each` does not apply to `{Self}`",
    label = "needs a list, a set or a map",
    note = "put the rule directly in `#[invariant(..)]`"
)]
pub trait Each {
    /// An element, or a map's value.
    type Item;
    /// Visits each item with its path.
    fn each(
        &self,
        path: &Path<'_>,
        walk: &mut Walk<'_>,
        visit: impl FnMut(&Self::Item, &Path<'_>, &mut Walk<'_>),
    );
}

macro_rules! each_through {
    ($($type:ty $(: $bound:path)?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Each + ?Sized $(+ $bound)?> Each for $type {
            type Item = T::Item;

            fn each(&self, path: &Path<'_>, walk: &mut Walk<'_>, visit: impl FnMut(&T::Item, &Path<'_>, &mut Walk<'_>)) {
                (**self).each(path, walk, visit);
            }
        }
    )*};
}

each_through!(Box<T>, Rc<T>, Arc<T>, Cow<'_, T>: ToOwned);

/// A value that `pattern` can match.
#[diagnostic::on_unimplemented(
    message = "`pattern` does not apply to `{Self}`",
    label = "needs a string",
    note = "for the items of a list, write `each(pattern = \"..\")`"
)]
pub trait Text {
    /// The string.
    fn text(&self) -> &str;
}

#[diagnostic::do_not_recommend]
impl<T: AsRef<str> + ?Sized> Text for T {
    #[inline]
    fn text(&self) -> &str {
        self.as_ref()
    }
}

/// A regular expression that is compiled once.
pub struct Pattern(&'static str, OnceLock<Option<Matcher>>);

impl Pattern {
    /// The derive has already checked the syntax.
    pub const fn new(pattern: &'static str) -> Self {
        Self(pattern, OnceLock::new())
    }

    /// Looks for a match anywhere in `text`.
    #[inline]
    pub fn test(&self, text: &str) -> Tested {
        match self.1.get_or_init(|| Matcher::new(self.0)) {
            Some(matcher) if matcher.matches(text) => Tested::Holds,
            Some(_) => Tested::Fails,
            None => Tested::BadRule,
        }
    }
}
