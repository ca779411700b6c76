//! The rule `each(..)`, which runs the rules inside it on every item of a collection.
//!
//! A collection makes the same visit to run the invariants of its items' own type. So [`Each`] and
//! its impls for lists, sets and maps are in `shape::types`. This file lets the rule reach a
//! collection behind a pointer.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use crate::json::path::Path;
pub use crate::shape::types::each::Each;
use crate::shape::walk::Walk;

macro_rules! each_through {
    ($($type:ty $(: $bound:path)?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Each + ?Sized $(+ $bound)?> Each for $type {
            type Item = T::Item;

            fn each(
                &self,
                path: &Path<'_>,
                walk: &mut Walk<'_>,
                visit: impl FnMut(&T::Item, &Path<'_>, &mut Walk<'_>),
            ) {
                (**self).each(path, walk, visit);
            }

            fn each_with_key(
                &self,
                path: &Path<'_>,
                walk: &mut Walk<'_>,
                visit: impl FnMut(Option<&str>, &T::Item, &Path<'_>, &mut Walk<'_>),
            ) {
                (**self).each_with_key(path, walk, visit);
            }
        }
    )*};
}

each_through!(Box<T>, Rc<T>, Arc<T>, Cow<'_, T>: ToOwned);
