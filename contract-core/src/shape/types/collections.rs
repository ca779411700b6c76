//! Options, pointers, tuples, lists, sets and maps.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

#[cfg(feature = "indexmap")]
use indexmap::{IndexMap, IndexSet};
use serde::de::DeserializeOwned;

use super::Shaped;
use super::context::fits;
use super::each::Each;
use super::parts::{Growth, Segment, appears_whole, grows_as_list};
use crate::json::Doc;
use crate::json::de::{De, DeError, read};
use crate::json::key::Key;
use crate::json::path::Path;
use crate::shape::build::Builder;
use crate::shape::keyword::Keyword;
use crate::shape::walk::Walk;
use crate::shape::{Node, Test};

impl<T: Shaped> Shaped for Option<T> {
    type __Partial = Option<T::__Partial>;

    fn __grow(slot: &mut Option<Self::__Partial>, segments: &[Segment], growth: Growth<'_>) {
        if segments.is_empty() && matches!(growth, Growth::Null) {
            *slot = Some(None);
            return;
        }
        let mut inner = slot.take().flatten();
        T::__grow(&mut inner, segments, growth);
        *slot = inner.map(Some);
    }

    fn __walk_part(segments: &[Segment], json: &str, path: &Path<'_>, walk: &mut Walk<'_>) {
        T::__walk_part(segments, json, path, walk);
    }

    fn __shape(builder: &mut Builder) -> Node {
        T::__shape(builder).or_null()
    }

    #[inline]
    fn __walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
        if let Some(value) = self {
            value.__walk(path, walk);
        }
    }
}

fits!([T] Option<T>: T);

macro_rules! pointers {
    ($($pointer:ident$(<$life:lifetime>)? $(: $bound:path)?),*) => {$(
        impl<T: Shaped $(+ $bound)?> Shaped for $pointer<$($life,)? T> where Self: DeserializeOwned {
            type __Partial = Box<T::__Partial>;

            fn __grow(slot: &mut Option<Self::__Partial>, segments: &[Segment], growth: Growth<'_>) {
                let mut inner = slot.take().map(|boxed| *boxed);
                T::__grow(&mut inner, segments, growth);
                *slot = inner.map(Box::new);
            }

            fn __walk_part(segments: &[Segment], json: &str, path: &Path<'_>, walk: &mut Walk<'_>) {
                T::__walk_part(segments, json, path, walk);
            }

            fn __shape(builder: &mut Builder) -> Node {
                T::__shape(builder)
            }

            #[inline]
            fn __walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
                if walk.may_enter(path) {
                    T::__walk(self, path, walk);
                }
            }

            fn __key(&self) -> Option<String> {
                T::__key(self)
            }
        }

        impl<T: Shaped $(+ $bound)?> Shaped for $pointer<$($life,)? [T]> where Self: DeserializeOwned {
            grows_as_list!(T);

            fn __shape(builder: &mut Builder) -> Node {
                Vec::<T>::__shape(builder)
            }

            fn __walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
                if walk.may_enter(path) {
                    self.each(path, walk, T::__walk);
                }
            }
        }

        // `Rc` and `Arc` have `Deserialize` only with serde's `rc` feature. The unused lifetime
        // defers that question.
        #[diagnostic::do_not_recommend]
        impl Shaped for $pointer<$($life,)? str> where for<'unused> Self: DeserializeOwned {
            type __Partial = String;

            fn __grow(slot: &mut Option<String>, segments: &[Segment], growth: Growth<'_>) {
                String::__grow(slot, segments, growth);
            }

            fn __shape(builder: &mut Builder) -> Node {
                String::__shape(builder)
            }

            fn __key(&self) -> Option<String> {
                Some(self.to_string())
            }
        }
    )*};
}

pointers!(Box, Rc, Arc, Cow<'static>: Clone);
fits!([T: ?Sized] Box<T>: T);
fits!([T: ?Sized] Rc<T>: T);
fits!([T: ?Sized] Arc<T>: T);
fits!([T: ?Sized + ToOwned] Cow<'static, T>: T);
fits!([T] [T]: T);
fits!([] str);

macro_rules! tuples {
    ($(($($index:tt $name:ident)+))*) => {$(
        impl<$($name: Shaped),+> Shaped for ($($name,)+) {
            appears_whole!();

            fn __shape(builder: &mut Builder) -> Node {
                Node::tuple(vec![$($name::__shape(builder)),+])
            }

            fn __walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
                $(self.$index.__walk(&path.index($index), walk);)+
            }
        }

        fits!([$($name),+] ($($name,)+): $($name),+);
    )*};
}

tuples! {
    (0 A)
    (0 A 1 B)
    (0 A 1 B 2 C)
    (0 A 1 B 2 C 3 D)
    (0 A 1 B 2 C 3 D 4 E)
    (0 A 1 B 2 C 3 D 4 E 5 F)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L)
}

macro_rules! lists {
    ($([$($generics:tt)*] $type:ty $(=> $length:expr)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, $($generics)*> Each for $type {
            type Item = T;

            #[inline]
            fn each(&self, path: &Path<'_>, walk: &mut Walk<'_>, mut visit: impl FnMut(&T, &Path<'_>, &mut Walk<'_>)) {
                self.iter().enumerate().for_each(|(index, item)| visit(item, &path.index(index), walk));
            }
        }

        lists!(@contract [$($generics)*] $type $(=> $length)?);
    )*};
    (@contract [] $type:ty) => {};
    (@contract [$($generics:tt)*] $type:ty => $length:expr) => {
        impl<T: Shaped, $($generics)*> Shaped for $type where Self: DeserializeOwned {
            grows_as_list!(T);

            fn __shape(builder: &mut Builder) -> Node {
                Node::list(T::__shape(builder), $length)
            }

            #[inline]
            fn __walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
                if walk.may_enter(path) {
                    self.each(path, walk, T::__walk);
                }
            }
        }

        fits!([T, $($generics)*] $type: T);
    };
}

lists! {
    [] [T];
    [] Vec<T> => None;
    [] VecDeque<T> => None;
    [] LinkedList<T> => None;
    [const N: usize] [T; N] => Some(N);
}

/// Reads the items of the set at `path`, in the order of the reply. A set forgets that order, and a
/// path needs it.
fn as_written<T: DeserializeOwned>(text: Option<&str>, path: &Path<'_>) -> Option<Vec<T>> {
    serde::Deserialize::deserialize(De(Doc::trusted(text?)?.root().find(path))).ok()
}

macro_rules! sets {
    ($($set:ident<T $(, $hasher:ident)?> by $index:ident, $map:ident: [$($bound:tt)+], ordered: $ordered:literal;)*) => {$(
        fits!([T $(, $hasher)?] $set<T $(, $hasher)?>: T);

        #[diagnostic::do_not_recommend]
        impl<T: DeserializeOwned + $($bound)+ $(, $hasher)?> Each for $set<T $(, $hasher)?> {
            type Item = T;

            fn each(&self, path: &Path<'_>, walk: &mut Walk<'_>, mut visit: impl FnMut(&T, &Path<'_>, &mut Walk<'_>)) {
                let (text, positions, start) = (walk.text, OnceCell::new(), walk.mark());
                let read_positions = || -> $map<T, usize> {
                    as_written::<T>(text, path).into_iter().flatten().zip(0..).collect()
                };
                for (index, item) in self.iter().enumerate() {
                    let position = || *positions.get_or_init(read_positions).get(item).unwrap_or(&index);
                    visit(item, &Path::Element(path, &position), walk);
                }
                if !$ordered { walk.sort_from(start); }
            }
        }

        impl<T: Shaped + $($bound)+ $(, $hasher: BuildHasher + Default + 'static)?> Shaped for $set<T $(, $hasher)?> {
            grows_as_list!(T);

            fn __shape(builder: &mut Builder) -> Node {
                Node::list(T::__shape(builder), None).hinted(Keyword::UniqueItems, true).probed(Test::Repeat(|text| {
                    let mut seen = $index::new();
                    read::<Vec<T>>(text).ok()?.into_iter().position(|item| !seen.insert(item))
                }))
            }

            fn __walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
                if walk.may_enter(path) {
                    self.each(path, walk, T::__walk);
                }
            }
        }
    )*};
}

sets! {
    BTreeSet<T> by BTreeSet, BTreeMap: [Ord], ordered: true;
    HashSet<T, S> by HashSet, HashMap: [Eq + Hash], ordered: false;
}

#[cfg(feature = "indexmap")]
sets! {
    IndexSet<T, S> by HashSet, HashMap: [Eq + Hash], ordered: true;
}

macro_rules! maps {
    ($($map:ident<K, V $(, $hasher:ident)?> by $index:ident: [$($bound:tt)+], ordered: $ordered:literal;)*) => {$(
        fits!([K, V $(, $hasher)?] $map<K, V $(, $hasher)?>: K, V);

        impl<K: Shaped, V $(, $hasher)?> Each for $map<K, V $(, $hasher)?> {
            type Item = V;

            fn each(&self, path: &Path<'_>, walk: &mut Walk<'_>, mut visit: impl FnMut(&V, &Path<'_>, &mut Walk<'_>)) {
                let start = walk.mark();
                for (key, value) in self {
                    visit(value, &Path::Entry(path, &|| key.__key().unwrap_or_default()), walk);
                }
                if !$ordered { walk.sort_from(start); }
            }

            fn each_with_key(&self, path: &Path<'_>, walk: &mut Walk<'_>, mut visit: impl FnMut(Option<&str>, &V, &Path<'_>, &mut Walk<'_>)) {
                let start = walk.mark();
                for (key, value) in self {
                    let text = key.__key().unwrap_or_default();
                    visit((!key.__is_listed_key()).then_some(&text), value, &path.key(&text), walk);
                }
                if !$ordered { walk.sort_from(start); }
            }
        }

        impl<K: Shaped + $($bound)+, V: Shaped $(, $hasher: BuildHasher + Default + 'static)?> Shaped
            for $map<K, V $(, $hasher)?>
        {
            appears_whole!();

            fn __shape(builder: &mut Builder) -> Node {
                Node::map(K::__shape(builder), V::__shape(builder)).probed(Test::Repeat(|keys| {
                    let mut seen = $index::new();
                    let key = |text: std::borrow::Cow<'_, str>| K::deserialize(Key::<DeError>::new(&text));
                    Doc::trusted(keys)?.root().items().position(|item| key(item.text()).is_ok_and(|key| !seen.insert(key)))
                }))
            }

            fn __walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
                self.keys().for_each(|key| key.__walk(&Path::Entry(path, &|| key.__key().unwrap_or_default()), walk));
                if walk.may_enter(path) {
                    self.each(path, walk, V::__walk);
                }
            }
        }
    )*};
}

maps! {
    BTreeMap<K, V> by BTreeSet: [Ord], ordered: true;
    HashMap<K, V, S> by HashSet: [Eq + Hash], ordered: false;
}

#[cfg(feature = "indexmap")]
maps! {
    IndexMap<K, V, S> by HashSet: [Eq + Hash], ordered: true;
}
