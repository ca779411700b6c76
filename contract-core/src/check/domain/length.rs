//! The rule `length = 1..=5`, which counts the characters of a string, the items of a list or a
//! set, or the entries of a map.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

/// A value that `length` can measure.
#[diagnostic::on_unimplemented(
    message = "`length` does not apply to `{Self}`",
    label = "needs a string, a list, a set or a map",
    note = "for a number, a decimal or a date, use `range`",
    note = "a rule tests the field's own type, and not the one in `as`; for a string type of another crate, turn on its feature if there is one, or write `value.chars().count() <= 10`"
)]
pub trait Length {
    /// Names what is counted, in the plural, for the violation's message.
    fn unit(&self) -> &'static str;
    /// Returns the count.
    fn length(&self) -> usize;
}

/// Returns the length of a value, and the unit that it is counted in.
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
        // JSON Schema counts code points, so the check and the schema agree.
        if self.is_ascii() {
            self.len()
        } else {
            self.chars().count()
        }
    }
}

/// Implements [`Length`] for types that dereference to something with a length.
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

lengths_through! {
    [] String,
    [T: Length + ?Sized] Box<T>,
    [T: Length + ?Sized] Rc<T>,
    [T: Length + ?Sized] Arc<T>,
    [T: Length + ToOwned + ?Sized] Cow<'_, T>
}

#[cfg(feature = "compact_str")]
lengths_through!([] compact_str::CompactString);
#[cfg(feature = "smol_str")]
lengths_through!([] smol_str::SmolStr);

/// Implements [`Length`] for collections, by their `len`.
macro_rules! collection_lengths {
    ($([$($generics:tt)*] $type:ty => $unit:literal;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Length for $type {
            fn unit(&self) -> &'static str {
                $unit
            }

            #[inline]
            fn length(&self) -> usize {
                self.len()
            }
        }
    )*};
}

collection_lengths! {
    [T] [T] => "items";
    [T, const N: usize] [T; N] => "items";
    [T] Vec<T> => "items";
    [T] VecDeque<T> => "items";
    [T] LinkedList<T> => "items";
    [T] BTreeSet<T> => "items";
    [T, S] HashSet<T, S> => "items";
    [K, V] BTreeMap<K, V> => "entries";
    [K, V, S] HashMap<K, V, S> => "entries";
}

#[cfg(feature = "indexmap")]
collection_lengths! {
    [T, S] indexmap::IndexSet<T, S> => "items";
    [K, V, S] indexmap::IndexMap<K, V, S> => "entries";
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_value_is_counted_in_its_own_unit() {
        let cases = [
            ("ASCII", measure("abc"), (3, "characters")),
            ("several bytes each", measure("é😀"), (2, "characters")),
            ("combining accent", measure("e\u{301}"), (2, "characters")),
            ("pointer", measure(&Rc::<str>::from("é")), (1, "characters")),
            ("list", measure(&vec![1, 2]), (2, "items")),
            ("map", measure(&BTreeMap::from([(1, 2)])), (1, "entries")),
        ];
        for (name, measured, expected) in cases {
            assert_eq!(measured, expected, "{name}");
        }
    }
}
