//! A value that is checked while serde reads it.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use serde::de::{DeserializeSeed, Error};
use serde::{Deserialize, Deserializer, Serialize};

use crate::check::extract::Extract;
use crate::check::schema::full::Origin;
use crate::json::transcript::Transcript;
use crate::llm_contract::Checkable;
use crate::verdict::{Accepted, Violation};

/// A `T` whose `Deserialize` runs the `schema` and `domain` [layers](crate::Layer).
///
/// It brings your rules to any crate that asks for `Deserialize` and `JsonSchema`, as in rmcp's
/// `Parameters<Checked<T>>` or axum's `Json<Checked<T>>`. Its error has paths and no values.
///
/// ```
/// use contract_core::{Checked, LlmContract};
///
/// #[derive(Debug, serde::Deserialize, LlmContract)]
/// struct Refund {
///     #[invariant(range = 1..=5000)]
///     cents: u32,
/// }
///
/// let refund: Checked<Refund> = serde_json::from_str(r#"{"cents": 1999}"#)?;
/// assert_eq!(refund.cents, 1999);
///
/// let error = serde_json::from_str::<Checked<Refund>>(r#"{"cents": 9999}"#).unwrap_err();
/// assert_eq!(error.to_string(), "domain: $.cents: must be at least 1 and at most 5000");
/// # Ok::<(), serde_json::Error>(())
/// ```
///
/// # It is no `Accepted`
///
/// It sees only what the other crate's parser hands on, so it proves less than an [`Accepted`].
///
/// - It cannot see that a reply was cut or refused, or that the text had a second answer.
/// - It cannot see a repeated key if the JSON was first read into a map, as in rmcp and rig.
/// - A fraction, or an integer beyond 64 bits, arrives as a float. An integer or a decimal rejects
///   a float of more than 15 digits, but cannot tell that `0.1` was once `0.10000000000000000001`.
/// - With serde_json's `arbitrary_precision`, the object that it uses for a number passes as one.
/// - It has no context, so `T` must need none.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Checked<T> {
    value: T,
    #[serde(skip)]
    warnings: Vec<Violation>,
}

impl<T> Checked<T> {
    /// Gives up the proof, and gives the value.
    pub fn into_inner(self) -> T {
        self.value
    }

    /// Lists the violations of the rules that are marked `warn`.
    pub fn warnings(&self) -> &[Violation] {
        &self.warnings
    }
}

impl<T> Deref for Checked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for Checked<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for Checked<T> {}

impl<T: PartialOrd> PartialOrd for Checked<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.value.partial_cmp(&other.value)
    }
}

impl<T: Ord> Ord for Checked<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.value.cmp(&other.value)
    }
}

impl<T: Hash> Hash for Checked<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl<T> From<Accepted<T>> for Checked<T> {
    fn from(accepted: Accepted<T>) -> Self {
        Self {
            warnings: accepted.warnings().to_vec(),
            value: accepted.into_inner(),
        }
    }
}

impl<'de, T: Checkable> Deserialize<'de> for Checked<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut json = String::new();
        Transcript::to(&mut json).deserialize(deserializer)?;
        let mut checker = T::checker().extract(Extract::Off);
        checker.options.origin = Origin::Parsed;
        checker
            .check(&json)
            .map(Self::from)
            .map_err(D::Error::custom)
    }
}
