//! The standard containers, for reaching the invariants of their items where the container as a
//! whole is no contract.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::sync::{Mutex, RwLock, TryLockError};

use super::Shaped;
use super::each::Each;
use crate::json::path::Path;
use crate::shape::walk::Walk;

/// A standard type that owns its items. `Rc` and `Arc` are left out, since they can lead round in a
/// circle.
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

/// Implements [`Container`]. The body sees the container and the arguments of `visit` by the given
/// names.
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
    [K: Shaped] BTreeMap<K, T>, [K: Shaped, S] HashMap<K, T, S> => {
        for key in this.keys() {
            key.__walk(&Path::Entry(path, &|| key.__key().unwrap_or_default()), walk);
        }
        this.each(path, walk, &mut visit);
    }
    [] Mutex<T> => {
        match this.try_lock() {
            Ok(value) => visit(&value, path, walk),
            Err(TryLockError::Poisoned(value)) => visit(value.get_ref(), path, walk),
            Err(TryLockError::WouldBlock) => report_locked(path, walk),
        }
    }
    [] RwLock<T> => {
        match this.try_write() {
            Ok(value) => visit(&value, path, walk),
            Err(TryLockError::Poisoned(value)) => visit(value.get_ref(), path, walk),
            Err(TryLockError::WouldBlock) => report_locked(path, walk),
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

/// Only a value that was built in code can be locked, by its other owner or by a circle that leads
/// back to it.
fn report_locked(path: &Path<'_>, walk: &mut Walk<'_>) {
    walk.bad_rule(path, "it is locked");
}
