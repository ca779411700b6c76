//! The proof that a value was checked.

use std::hash::{Hash, Hasher};
use std::ops::Deref;

use serde::{Serialize, Serializer};

use super::Repair;

/// A value that has passed every layer.
///
/// Only a check makes one, and it gives no mutable access, so a function that takes an
/// `Accepted<T>` cannot be handed unchecked data. To edit the value, take it out and pass it to
/// [`validate`](crate::LlmContract::validate) afterwards.
///
/// ```
/// use contract_core::{Accepted, LlmContract};
/// use serde::Deserialize;
///
/// #[derive(Deserialize, LlmContract)]
/// struct Payment {
///     #[invariant(range = 1..=500)]
///     euros: u32,
/// }
///
/// fn pay(payment: &Accepted<Payment>) -> u32 {
///     payment.euros
/// }
///
/// let payment = Payment::check(r#"{"euros": 300}"#)?;
/// assert_eq!(pay(&payment), 300);
///
/// let mut doubled = payment.into_inner();
/// doubled.euros *= 2;
/// assert!(Payment::validate(doubled).is_err());
/// # Ok::<(), contract_core::Rejection>(())
/// ```
#[derive(Clone, Debug)]
pub struct Accepted<T> {
    value: T,
    repairs: Vec<Repair>,
}

impl<T> Accepted<T> {
    pub(crate) fn new(value: T, repairs: Vec<Repair>) -> Self {
        Self { value, repairs }
    }

    /// Gives the value, without the proof.
    pub fn into_inner(self) -> T {
        self.value
    }

    /// Lists the kinds of syntax that were mended. The list is empty unless repair is on.
    pub fn repairs(&self) -> &[Repair] {
        &self.repairs
    }
}

impl<T> Deref for Accepted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> AsRef<T> for Accepted<T> {
    fn as_ref(&self) -> &T {
        &self.value
    }
}

/// Compares the values, and not the repairs.
impl<T: PartialEq> PartialEq for Accepted<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for Accepted<T> {}

/// Hashes the value, and not the repairs.
impl<T: Hash> Hash for Accepted<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

/// Writes the value. There is no `Deserialize`, since that would be a way round the check.
impl<T: Serialize> Serialize for Accepted<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_set_tells_values_apart_and_not_repairs() {
        let set = HashSet::from([
            Accepted::new(1, Vec::new()),
            Accepted::new(1, vec![Repair::Comment]),
            Accepted::new(2, Vec::new()),
        ]);
        assert_eq!(set.len(), 2);
    }
}
