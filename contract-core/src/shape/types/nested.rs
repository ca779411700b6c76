//! Reaches the invariants inside a field whose type need not be a contract.
//!
//! The derive writes `(&Of::<Field>::new(..)).route(|inner| ..)`, and Rust's method lookup takes
//! the first `route` that applies: that of a contract, that of a container, or that of any other
//! type.

use std::any::Any;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;

use super::containers::Container;
use super::survey::{Reader, reader_of};
use super::{Shaped, derived, shape_of};
use crate::json::path::Path;
use crate::shape::Shape;
use crate::shape::walk::Walk;

/// What the derive knows of a field's type.
#[derive(Clone, Copy, PartialEq)]
pub enum Known {
    /// The derive knows all of it, so a part that is not seen to be a contract is none.
    Whole,
    /// It has a type parameter, which may turn out to be a contract.
    InPart,
}

/// Stands for the type `T`.
pub struct Of<T>(Known, PhantomData<fn() -> T>);

impl<T> Of<T> {
    /// Makes the stand-in.
    #[inline]
    pub fn new(known: Known) -> Self {
        Self(known, PhantomData)
    }

    /// Gives the route that goes no further into `T`.
    #[inline]
    pub fn end(&self) -> End {
        End(self.0)
    }
}

impl<T: Shaped> Of<T> {
    /// Gives the route into a contract.
    #[inline]
    pub fn route<R>(&self, _: impl FnOnce(Of<()>) -> R) -> Direct {
        Direct
    }
}

impl<T: DeserializeOwned> Of<T> {
    /// Gives what reads a `T` for a survey.
    pub fn reader(&self) -> Option<Reader> {
        Some(reader_of::<T>())
    }
}

/// The fallback for a type without `Deserialize`.
pub trait ReaderOther {
    /// Gives nothing, since the type cannot be surveyed.
    fn reader(&self) -> Option<Reader> {
        None
    }
}

impl<T> ReaderOther for Of<T> {}

/// The route into a container that is no contract.
pub trait RouteContainer {
    /// What the container holds.
    type Item;
    /// `inner` gives the route into each item.
    fn route<R>(&self, inner: impl FnOnce(Of<Self::Item>) -> R) -> Inside<R>;
}

impl<C: Container> RouteContainer for Of<C> {
    type Item = C::Item;

    #[inline]
    fn route<R>(&self, inner: impl FnOnce(Of<C::Item>) -> R) -> Inside<R> {
        Inside(inner(Of::new(self.0)))
    }
}

/// The route into any other type.
pub trait RouteOther {
    /// Gives a route that ends here.
    fn route<R>(&self, inner: impl FnOnce(Of<()>) -> R) -> End;
}

impl<T> RouteOther for &Of<T> {
    #[inline]
    fn route<R>(&self, _: impl FnOnce(Of<()>) -> R) -> End {
        self.end()
    }
}

/// A way to the invariants inside a `T`.
pub trait Route<T> {
    /// Runs the invariants that the route leads to.
    fn walk(&self, value: &T, path: &Path<'_>, walk: &mut Walk<'_>);

    /// Says where the route leads.
    fn destination(&self) -> Destination;
}

/// Where a [`Route`] leads: to a contract, or to a type that it cannot go into. The contract's shape
/// is not built yet, since it may hold the one that is being built.
pub(crate) type Destination = Option<Contract>;

/// A contract whose shape is built when it is needed.
#[derive(Clone, Copy)]
pub struct Contract(pub(crate) fn() -> Shape);

/// The type is a contract.
pub struct Direct;

impl<T: Shaped> Route<T> for Direct {
    #[inline]
    fn walk(&self, value: &T, path: &Path<'_>, walk: &mut Walk<'_>) {
        value.__walk(path, walk);
    }

    fn destination(&self) -> Destination {
        Some(Contract(shape_of::<T>))
    }
}

/// The type is a container, and `R` leads into its items.
pub struct Inside<R>(R);

impl<C: Container, R: Route<C::Item>> Route<C> for Inside<R> {
    #[inline]
    fn walk(&self, value: &C, path: &Path<'_>, walk: &mut Walk<'_>) {
        value.visit(path, walk, |item, path, walk| self.0.walk(item, path, walk));
    }

    fn destination(&self) -> Destination {
        self.0.destination()
    }
}

/// The compiler knows no more of the type. A type parameter is looked for among the derived types.
pub struct End(Known);

impl<T: Any> Route<T> for End {
    #[inline]
    fn walk(&self, value: &T, path: &Path<'_>, walk: &mut Walk<'_>) {
        if self.0 == Known::InPart {
            derived::walk(value, path, walk);
        }
    }

    fn destination(&self) -> Destination {
        let access = derived::access::<T>().filter(|_| self.0 == Known::InPart);
        access.map(|access| Contract(access.shape))
    }
}

/// Gives a newtype's field as a map's key, if its type is a contract. The inherent method wins
/// where it applies.
pub struct Nested<'a, T>(pub &'a T);

impl<T: Shaped> Nested<'_, T> {
    /// Gives the value as a map's key.
    pub fn key(&self) -> Option<String> {
        self.0.__key()
    }

    /// Whether that key is one of a list in the schema.
    pub fn is_listed_key(&self) -> bool {
        self.0.__is_listed_key()
    }
}

/// [`Nested`] for a type that is no contract.
pub trait NestedOther {
    /// Says no, since only a contract has a schema.
    fn is_listed_key(&self) -> bool {
        false
    }

    /// Gives nothing, since only a contract knows its key.
    fn key(&self) -> Option<String> {
        None
    }
}

impl<T> NestedOther for Nested<'_, T> {}
