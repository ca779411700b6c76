//! A value that is worked out on first use, and that changes nothing about its owner.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::OnceLock;

/// A `OnceLock` behind a trait object. If clippy could see the lock, it would warn every user who
/// puts an `Accepted` or a `Quote` into a set, though their hashes never change.
pub(super) struct Cache<T>(Box<dyn Lock<T>>);

trait Lock<T>: Send + Sync + UnwindSafe + RefUnwindSafe {
    fn lock(&self) -> &OnceLock<T>;
}

impl<T: Send + Sync + UnwindSafe + RefUnwindSafe> Lock<T> for OnceLock<T> {
    fn lock(&self) -> &Self {
        self
    }
}

impl<T> Cache<T> {
    pub(super) fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.0.lock().get_or_init(make)
    }
}

impl<T: Send + Sync + UnwindSafe + RefUnwindSafe + 'static> Default for Cache<T> {
    fn default() -> Self {
        Self(Box::new(OnceLock::new()))
    }
}

/// A copy starts empty, and works its own value out.
impl<T> Clone for Cache<T>
where
    Self: Default,
{
    fn clone(&self) -> Self {
        Self::default()
    }
}
