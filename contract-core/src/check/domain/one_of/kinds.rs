//! The types that `one_of` takes: as the value, and as the list.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Display;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use crate::shape::list::{Label, Order, Visit};

/// The kind of a list of strings.
pub struct Strings;
/// The kind of a list of integers.
pub struct Integers;

/// A value that can be on a list.
#[diagnostic::on_unimplemented(
    message = "`one_of` does not apply to `{Self}`",
    label = "needs a string or an integer",
    note = "for the items of a list, write `each(one_of = ..)`; for a newtype, put the rule on its field"
)]
pub trait Listed {
    /// This is [`Strings`] or [`Integers`]. The value and the list must agree on it.
    type Kind;
    /// Returns the value to compare.
    fn label(&self) -> Label<'_>;
}

/// A list of allowed values.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list for `one_of`",
    label = "needs a list, a set or a map of strings or integers",
    note = "the values of a map describe its keys, so they need `Display`"
)]
pub trait List {
    /// The kind of its values.
    type Kind;
    /// Visits each value.
    fn visit(&self, visit: Visit<'_>) -> Order;
}

/// Visits a list. The result also tells the compiler the list's kind.
pub fn visit_list<L: List + ?Sized>(list: &L, visit: Visit<'_>) -> (Order, PhantomData<L::Kind>) {
    (list.visit(visit), PhantomData)
}

#[diagnostic::do_not_recommend]
impl Listed for str {
    type Kind = Strings;

    fn label(&self) -> Label<'_> {
        Label::Text(self)
    }
}

#[diagnostic::do_not_recommend]
impl Listed for String {
    type Kind = Strings;

    fn label(&self) -> Label<'_> {
        Label::Text(self)
    }
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Listed for $type {
            type Kind = Integers;

            fn label(&self) -> Label<'_> {
                Label::Integer(*self as i128)
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 usize);

macro_rules! pointers {
    ($($type:ty $(: $bound:path)?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Listed + ?Sized $(+ $bound)?> Listed for $type {
            type Kind = T::Kind;

            fn label(&self) -> Label<'_> {
                (**self).label()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: List + ?Sized $(+ $bound)?> List for $type {
            type Kind = T::Kind;

            fn visit(&self, visit: Visit<'_>) -> Order {
                (**self).visit(visit)
            }
        }
    )*};
}

pointers!(&T, Box<T>, Rc<T>, Arc<T>, Cow<'_, T>: ToOwned);

macro_rules! lists {
    ($([$($generics:tt)*] $type:ty => $order:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Listed, $($generics)*> List for $type {
            type Kind = T::Kind;

            fn visit(&self, visit: Visit<'_>) -> Order {
                for value in self {
                    visit(value.label(), None);
                }
                Order::$order
            }
        }
    )*};
}

lists! {
    [] [T] => Steady;
    [const N: usize] [T; N] => Steady;
    [] Vec<T> => Steady;
    [] VecDeque<T> => Steady;
    [] BTreeSet<T> => Steady;
    [S] HashSet<T, S> => Random;
}

macro_rules! maps {
    ($([$($generics:tt)*] $type:ty => $order:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<K: Listed, V: Display, $($generics)*> List for $type {
            type Kind = K::Kind;

            fn visit(&self, visit: Visit<'_>) -> Order {
                for (key, description) in self {
                    visit(key.label(), Some(description));
                }
                Order::$order
            }
        }
    )*};
}

maps! {
    [] BTreeMap<K, V> => Steady;
    [S] HashMap<K, V, S> => Random;
}

#[cfg(feature = "indexmap")]
lists!([S] indexmap::IndexSet<T, S> => Steady;);
#[cfg(feature = "indexmap")]
maps!([S] indexmap::IndexMap<K, V, S> => Steady;);
