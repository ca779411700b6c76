//! The guards of `sum` and `product`.

use std::any::Any;
use std::iter::{Product, Sum};

use super::Overflow;
use super::integer::{self, Integer, Op, Primitive};

/// What `sum` or `product` is called on. Its method `kind` gives a guard, whose `wrap` gives what
/// to call that method on instead.
pub struct Items<'a, I>(pub &'a I);

/// An `Option` or a `Result` of an integer. These are summed to an `Option` or a `Result`.
pub trait Fallible {
    /// The integer's type.
    type Primitive: Primitive;

    /// Gives the integer, if there is one.
    fn integer(&self) -> Option<Self::Primitive>;
}

impl<T: Integer> Fallible for Option<T> {
    type Primitive = T::Primitive;

    fn integer(&self) -> Option<T::Primitive> {
        self.as_ref().map(T::get)
    }
}

impl<T: Integer, E> Fallible for Result<T, E> {
    type Primitive = T::Primitive;

    fn integer(&self) -> Option<T::Primitive> {
        self.as_ref().ok().map(T::get)
    }
}

impl<I: Iterator<Item: Fallible>> Items<'_, I> {
    /// Guards a total of [`Fallible`] items.
    pub fn kind(self) -> OfFallibles {
        OfFallibles
    }
}

/// The guard of a total of [`Fallible`] items.
pub struct OfFallibles;

impl OfFallibles {
    /// Ends the items before the one that would overflow their total.
    pub fn wrap<F: Fallible>(
        self,
        items: impl Iterator<Item = F>,
        op: Op,
        overflow: &Overflow,
    ) -> impl Iterator<Item = F> {
        let mut total: Option<F::Primitive> = None;
        items.take_while(move |item| {
            let Some(next) = item.integer() else {
                return true;
            };
            total = total.map_or(Some(next), |total| total.apply(op, next));
            if total.is_none() {
                overflow.note();
            }
            total.is_some()
        })
    }
}

/// Any other iterator.
pub trait AnyItems: Sized {
    /// Guards the total if it is an integer.
    #[inline]
    fn kind(self) -> OfAny {
        OfAny
    }
}

impl<I: Iterator> AnyItems for Items<'_, I> {}

/// The guard of a total of any other items.
pub struct OfAny;

impl OfAny {
    /// Gives the items a `sum` and a `product` that are checked.
    #[inline]
    pub fn wrap<I>(self, items: I, op: Op, overflow: &Overflow) -> Total<'_, I> {
        Total {
            items,
            op,
            overflow,
        }
    }
}

/// Items whose total is still to be taken.
pub struct Total<'a, I> {
    items: I,
    op: Op,
    overflow: &'a Overflow,
}

impl<I: Iterator> Total<'_, I> {
    /// Does what [`Iterator::sum`] does.
    #[inline]
    pub fn sum<S: Sum<I::Item> + Any>(self) -> S {
        match integer::zero::<S>() {
            Some(_) => self.fold(|item| item.into_iter().sum()),
            None => self.items.sum(),
        }
    }

    /// Does what [`Iterator::product`] does.
    #[inline]
    pub fn product<S: Product<I::Item> + Any>(self) -> S {
        match integer::zero::<S>() {
            Some(_) => self.fold(|item| item.into_iter().product()),
            None => self.items.product(),
        }
    }

    /// Takes a total that is an integer. `total_of` gives that of one item, or of none.
    #[inline]
    fn fold<S: Any>(mut self, total_of: impl Fn(Option<I::Item>) -> S) -> S {
        let total = self.items.try_fold(total_of(None), |total, item| {
            integer::apply(self.op, &total, &total_of(Some(item)))
        });
        total.unwrap_or_else(|| {
            self.overflow.note();
            total_of(None)
        })
    }
}

/// A type that is no iterator, and has a method of its own by that name.
pub trait NoItems: Sized {
    /// Gives a guard that does nothing.
    #[inline]
    fn kind(self) -> OfNone {
        OfNone
    }
}

impl<T> NoItems for &Items<'_, T> {}

/// The guard of a method that is the user's own.
pub struct OfNone;

impl OfNone {
    /// Gives the receiver back.
    #[inline]
    pub fn wrap<T>(self, receiver: T, _: Op, _: &Overflow) -> T {
        receiver
    }
}
