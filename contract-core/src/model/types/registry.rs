//! One compiled contract for each type.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::LlmContract;
use crate::contract::Contract;

type Contracts = BTreeMap<TypeId, &'static Contract>;

/// The contract of a generic type. A `static` in a generic function is shared by every `T`, so this goes by
/// `TypeId`. Each thread takes the lock once for each type.
pub(super) fn contract<T: LlmContract>() -> &'static Contract {
    static SHARED: Mutex<Contracts> = Mutex::new(BTreeMap::new());
    thread_local!(static LOCAL: RefCell<Contracts> = const { RefCell::new(BTreeMap::new()) });

    let id = TypeId::of::<T>();
    let shared = || {
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        *shared
            .entry(id)
            .or_insert_with(|| Box::leak(Box::new(Contract::derived(T::__shape))))
    };
    LOCAL
        .try_with(|local| *local.borrow_mut().entry(id).or_insert_with(shared))
        .unwrap_or_else(|_| shared())
}

/// Holds the contract of a type that is not generic.
#[derive(Default)]
pub struct Slot(OnceLock<Contract>);

impl Slot {
    /// An empty slot.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// The contract of `T`, which must be the same type at every call.
    #[inline]
    pub fn get<T: LlmContract>(&'static self) -> &'static Contract {
        self.0.get_or_init(|| Contract::derived(T::__shape))
    }
}
