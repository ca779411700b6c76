//! Reaches the invariants inside a field whose type need not be a contract.
//!
//! The derive writes `(&Of::<Field>::new(..)).route(|inner| ..)`, and Rust's method lookup takes the first `route`
//! that applies: that of a contract, that of a container, or that of any other type.

use std::any::{Any, TypeId, type_name};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::sync::{Mutex, RwLock};

use serde::Deserialize;

use super::each::Each;
use super::{LlmContract, derived};
use crate::contract::Contract;
use crate::json::de::read;
use crate::json::path::Path;
use crate::model::verdict::Violation;
use crate::model::walk::Walk;

/// What the derive knows of a field's type.
#[derive(Clone, Copy, PartialEq)]
pub enum Known {
    /// All of it. A part that is not seen to be a contract is none.
    Whole,
    /// It has a type parameter, which may turn out to be a contract.
    InPart,
}

/// Stands for the type `T`.
pub struct Of<T>(Known, PhantomData<fn() -> T>);

impl<T> Of<T> {
    /// The stand-in.
    #[inline]
    pub fn new(known: Known) -> Self {
        Self(known, PhantomData)
    }

    /// The route that goes no further into `T`.
    #[inline]
    pub fn end(&self) -> End {
        End(self.0)
    }
}

impl<T: LlmContract> Of<T> {
    /// The route into a contract.
    #[inline]
    pub fn route<R>(&self, _: impl FnOnce(Of<()>) -> R) -> Direct {
        Direct
    }
}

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
    /// It ends here.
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
    /// Runs them.
    fn walk(&self, value: &T, path: &Path<'_>, walk: &mut Walk<'_>);

    /// Where the route leads.
    fn goal(&self) -> Goal;
}

/// Where a [`Route`] leads.
pub enum Goal {
    /// To this contract. It is not built yet, since its shape may hold the one that is being built.
    Contract(fn() -> &'static Contract),
    /// To the type of this name, which cannot be looked into.
    DeadEnd(&'static str),
}

/// The type is a contract.
pub struct Direct;

impl<T: LlmContract> Route<T> for Direct {
    #[inline]
    fn walk(&self, value: &T, path: &Path<'_>, walk: &mut Walk<'_>) {
        value.__walk(path, walk);
    }

    fn goal(&self) -> Goal {
        Goal::Contract(T::__contract)
    }
}

/// The type is a container, and `R` leads into its items.
pub struct Inside<R>(R);

impl<C: Container, R: Route<C::Item>> Route<C> for Inside<R> {
    #[inline]
    fn walk(&self, value: &C, path: &Path<'_>, walk: &mut Walk<'_>) {
        value.visit(path, walk, |item, path, walk| self.0.walk(item, path, walk));
    }

    fn goal(&self) -> Goal {
        self.0.goal()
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

    fn goal(&self) -> Goal {
        match derived::BY_ID.get(&TypeId::of::<T>()) {
            Some(access) if self.0 == Known::InPart => Goal::Contract(access.contract),
            _ => Goal::DeadEnd(type_name::<T>()),
        }
    }
}

/// A standard type that owns its items. `Rc` and `Arc` are left out, since they can lead round in a circle.
pub trait Container {
    /// What it holds.
    type Item;
    /// Visits each item with its path.
    fn visit(
        &self,
        path: &Path<'_>,
        walk: &mut Walk<'_>,
        visit: impl FnMut(&Self::Item, &Path<'_>, &mut Walk<'_>),
    );
}

/// Implements [`Container`]. The body sees the container and the arguments of `visit` by the given names.
macro_rules! containers {
    (|$this:ident, $path:ident, $walk:ident, $visit:ident| $($([$($generics:tt)*] $type:ty),+ => $body:block)*) => {$($(
        impl<T, $($generics)*> Container for $type {
            type Item = T;

            #[inline]
            fn visit(&self, $path: &Path<'_>, $walk: &mut Walk<'_>, mut $visit: impl FnMut(&T, &Path<'_>, &mut Walk<'_>)) {
                let $this = self;
                $body
            }
        }
    )+)*};
}

containers! { |this, path, walk, visit|
    [] Box<T> => { visit(this, path, walk) }
    [] Option<T> => {
        if let Some(value) = this {
            visit(value, path, walk);
        }
    }
    [] Vec<T>, [] VecDeque<T>, [] LinkedList<T>, [const N: usize] [T; N], [] BTreeSet<T>, [S] HashSet<T, S> => {
        for (index, item) in this.iter().enumerate() {
            visit(item, &path.index(index), walk);
        }
    }
    [K: LlmContract] BTreeMap<K, T>, [K: LlmContract, S] HashMap<K, T, S> => {
        for key in this.keys() {
            key.__walk(&Path::Entry(path, &|| key.__key().unwrap_or_default()), walk);
        }
        this.each(path, walk, &mut visit);
    }
    [] Mutex<T> => {
        match this.try_lock() {
            Ok(value) => visit(&value, path, walk),
            Err(std::sync::TryLockError::Poisoned(value)) => visit(value.get_ref(), path, walk),
            Err(std::sync::TryLockError::WouldBlock) => report_locked(path, walk),
        }
    }
    [] RwLock<T> => {
        match this.try_write() {
            Ok(value) => visit(&value, path, walk),
            Err(std::sync::TryLockError::Poisoned(value)) => visit(value.get_ref(), path, walk),
            Err(std::sync::TryLockError::WouldBlock) => report_locked(path, walk),
        }
    }
    [] RefCell<T> => {
        match this.try_borrow_mut() {
            Ok(value) => visit(&value, path, walk),
            Err(_) => report_locked(path, walk),
        }
    }
}

impl<T: ?Sized> Container for PhantomData<T> {
    type Item = ();

    fn visit(&self, _: &Path<'_>, _: &mut Walk<'_>, _: impl FnMut(&(), &Path<'_>, &mut Walk<'_>)) {}
}

/// Only a value that was built in code can be locked, by its other owner or by a circle that leads back to it.
fn report_locked(path: &Path<'_>, walk: &mut Walk<'_>) {
    walk.bad_rule(path, "it is locked");
}

/// Runs the invariants of `T` on JSON that another type is read from.
pub(super) fn run_on_text<T: LlmContract>(text: &str, path: &Path<'_>, walk: &mut Walk<'_>) {
    #[derive(Deserialize)]
    struct Flattened<T> {
        #[serde(flatten)]
        value: T,
    }

    // The object of a flattened value may also have the keys of a map beside it, which `T` alone would refuse.
    let value =
        read::<T>(text).or_else(|_| read::<Flattened<T>>(text).map(|flattened| flattened.value));
    match value {
        Ok(value) => value.__walk(path, walk),
        Err(_) => {
            let message = "is not a value of the type whose invariants it must pass";
            walk.findings
                .add(|| Violation::of(path, "invalid_value", message));
        }
    }
}

/// Gives a newtype's field as a map's key, if its type is a contract. The inherent method wins where it applies.
pub struct Nested<'a, T>(pub &'a T);

impl<T: LlmContract> Nested<'_, T> {
    /// The value as a map's key.
    pub fn key(&self) -> Option<String> {
        self.0.__key()
    }
}

/// [`Nested`] for a type that is no contract.
pub trait NestedOther {
    /// Not known.
    fn key(&self) -> Option<String> {
        None
    }
}

impl<T> NestedOther for Nested<'_, T> {}
