//! Reaches the invariants of a field whose type need not be a contract.

use super::LlmContract;
use crate::domain::Walk;
use crate::path::Path;

/// Runs a field's invariants if its type is a contract. The inherent method wins where it applies.
pub struct Nested<'a, T>(pub &'a T);

impl<T: LlmContract> Nested<'_, T> {
    /// Runs them.
    #[inline]
    pub fn walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
        self.0.__walk(path, walk);
    }

    /// The value as a map's key.
    pub fn key(&self) -> Option<String> {
        self.0.__key()
    }
}

/// [`Nested`] for a type that is no contract.
pub trait NestedOther {
    /// Does nothing.
    #[inline]
    fn walk(&self, _: &Path<'_>, _: &mut Walk<'_>) {}

    /// Not known.
    fn key(&self) -> Option<String> {
        None
    }
}

impl<T> NestedOther for Nested<'_, T> {}
