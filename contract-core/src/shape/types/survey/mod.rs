//! Finds out which types a `Deserialize` reads, by following its requests with no real value.
//!
//! A type that is no contract may hold one, and Rust cannot list its fields. But serde hands a
//! deserializer the type of each field, variant and item in turn. [`surveyor`] is that deserializer.
//! It cannot follow what serde reads from its own buffer, and notes where that happens.

mod surveyor;

use std::collections::BTreeSet;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;

use self::surveyor::{Stop, Surveyor};
use super::derived::{self, Derived, paths};

/// Reads one value, and drops it.
pub(crate) type Reader = fn(Surveyor<'_, '_>) -> Result<(), Stop>;

/// Reads a `T` by its own `Deserialize`.
pub(crate) fn reader_of<T: DeserializeOwned>() -> Reader {
    |surveyor| surveyor.enter(PhantomData::<T>).map(drop)
}

/// What one type's reading was seen to do. Types go by the names that `type_name` gives.
#[derive(Default)]
pub(crate) struct Survey {
    seen: BTreeSet<&'static str>,
    /// The types that are the keys of a map, of which a schema shows nothing.
    pub(crate) keys: BTreeSet<&'static str>,
    /// The names by which serde knows the structs and enums that were seen.
    serde_names: BTreeSet<&'static str>,
    /// The types that have parts which were not seen, as those with `flatten`, `tag` or `untagged`.
    pub(crate) unseen_in: BTreeSet<&'static str>,
    /// The types that are converted from a derived one, or that take any JSON.
    pub(crate) indirect: BTreeSet<&'static str>,
}

impl Survey {
    /// Surveys the type `name`. It does not look into a type for which `is_known` holds.
    pub(crate) fn of(
        name: &'static str,
        reader: Option<Reader>,
        is_known: &dyn Fn(&str) -> bool,
    ) -> Self {
        let mut survey = Self::default();
        match reader {
            Some(reader) => surveyor::explore(&mut survey, name, reader, is_known),
            None => {
                survey.note(name);
                survey.unseen_in.insert(name);
            }
        }
        survey
    }

    fn note(&mut self, name: &'static str) {
        // A marker's parameter is not held, and an inlined type may ask for nothing itself.
        if !name.starts_with("core::marker::PhantomData")
            && self.seen.insert(name)
            && let Some(derived) = derived::find(name)
        {
            derived.inlined.iter().for_each(|name| self.note(name()));
        }
    }

    /// Whether a value of the `derived` type is read, or may be.
    pub(crate) fn finds(&self, derived: &Derived) -> bool {
        let has_parameter = |name: &&str| paths(name).any(|path| derived.has_path(path));
        // An object would have been seen for itself, so as a parameter it is only a marker, as in
        // `Id<Order>`. A transparent type is never seen inside an `Option` or a wrapper.
        let mut holders = match derived.objects {
            [] => self.seen.iter(),
            _ => self.unseen_in.iter(),
        };
        holders.any(has_parameter) || self.seen.iter().any(|name| derived.is(name))
    }

    /// Whether the type with this name, without its module, was seen and read in plain view.
    #[cfg(feature = "schemars")]
    pub(crate) fn is_in_plain_view(&self, short_name: &str) -> bool {
        let is_named = |name: &&str| paths(name).any(|path| derived::short(path) == short_name);
        let was_seen = self.serde_names.contains(short_name) || self.seen.iter().any(is_named);
        was_seen && !self.unseen_in.iter().chain(&self.indirect).any(is_named)
    }

    /// Whether each type in this full name was read in plain view.
    #[cfg(feature = "schemars")]
    pub(crate) fn shows_all_of(&self, type_name: &str) -> bool {
        let mut others = self.unseen_in.iter().chain(&self.indirect);
        !others.any(|other| type_name.contains(other))
    }
}
