//! Keeps one compiled contract for each Rust type.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::check::compiled::Compiled;
use crate::shape::types::Shaped;

/// Gives the compiled contract of `T`.
///
/// A derived type that is not generic has a slot of its own, so it needs no lock and no look-up.
#[inline]
pub(crate) fn compiled<T: Shaped>() -> &'static Compiled {
    // With a pointer, the code that fills a slot is compiled once, and not for each type.
    let compile: fn() -> Compiled = Compiled::of::<T>;
    if let Some(slot) = T::__slot()
        && let Some(compiled) = slot.get_or_init(compile)
    {
        return compiled;
    }
    by_type_id(TypeId::of::<T>(), compile)
}

type Contracts = BTreeMap<TypeId, &'static Compiled>;

/// Finds the contract of a type with no slot. A generic type cannot have one, since a `static` in
/// a generic function is shared by every `T`. Each thread takes the lock once for each type.
fn by_type_id(id: TypeId, compile: fn() -> Compiled) -> &'static Compiled {
    static SHARED: Mutex<Contracts> = Mutex::new(BTreeMap::new());
    thread_local!(static LOCAL: RefCell<Contracts> = const { RefCell::new(BTreeMap::new()) });

    let from_shared = || {
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = || &*Box::leak(Box::new(compile()));
        *shared.entry(id).or_insert_with(kept)
    };
    // The thread's own table is gone if a destructor checks a reply while the thread ends.
    LOCAL
        .try_with(|local| *local.borrow_mut().entry(id).or_insert_with(from_shared))
        .unwrap_or_else(|_| from_shared())
}
