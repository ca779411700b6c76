//! The trait that the derive implements, and its implementations for the types of other crates.
//!
//! - `scalars`, `collections`, `records`, `dates`, `other_crates` and [`raw_json`] implement
//!   [`Shaped`].
//! - [`through`] and [`flatten`] describe a field whose JSON is that of another type.
//! - [`nested`], `containers` and [`derived`] reach the invariants inside a type that is no
//!   contract, and [`survey`] finds those that they cannot reach.
//! - [`parts`] serves a reply that is still streaming.
//! - [`context`] makes a missing context a compile error.
//!
//! To add a type with nothing inside it, add a line to `scalars!` in `scalars`. To add a container,
//! add a line to the macro for its kind in `collections`.
//!
//! A type of another crate goes into `dates` if it is a date or a time, and else into
//! `other_crates`. That crate becomes an optional dependency with a feature of its name, which the
//! crate page and `.ci/slow` both list. Every new type also joins the gallery in `tests/src`.

mod collections;
mod containers;
pub(crate) mod context;
#[cfg(any(feature = "chrono", feature = "jiff"))]
mod dates;
pub(crate) mod derived;
pub(crate) mod each;
pub(crate) mod flatten;
pub(crate) mod nested;
#[cfg(any(
    feature = "rust_decimal",
    feature = "time",
    feature = "ulid",
    feature = "url",
    feature = "uuid"
))]
mod other_crates;
pub(crate) mod parts;
pub(crate) mod raw_json;
mod records;
mod scalars;
pub(crate) mod survey;
pub(crate) mod through;

use std::any::Any;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;

use self::parts::{Growth, Segment};
use crate::json::path::Path;
use crate::shape::build::{Audience, Builder};
use crate::shape::source::Source;
use crate::shape::walk::Walk;
use crate::shape::{Node, Shape};

/// `DeserializeOwned`, with a short message for a type that lacks it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` derives `LlmContract`, and not `Deserialize`",
    label = "add `serde::Deserialize` to its `#[derive(..)]`"
)]
pub trait Readable: DeserializeOwned {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned> Readable for T {}

/// What a type must tell of itself to be a contract. Every type that has it is an `LlmContract`.
///
/// The methods start with `__` because they are in scope wherever `LlmContract` is a bound, and
/// must not meet the methods of a user's own traits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an `LlmContract`",
    label = "its JSON shape is not known",
    note = "if the type is yours, add `#[derive(LlmContract)]` to it",
    note = "for chrono, jiff, time, uuid, ulid, url, rust_decimal, indexmap, smol_str or compact_str, turn on contract-core's feature of that name",
    note = "for any other type, put `#[contract(as = String)]` on the field, or `#[contract(opaque)]` if it has `JsonSchema`"
)]
pub trait Shaped: Readable + 'static {
    /// What there is to show of a value that is still streaming.
    type __Partial: 'static;

    /// Adds `growth` to the partial value in `slot`, at the place that `segments` lead to.
    fn __grow(slot: &mut Option<Self::__Partial>, segments: &[Segment], growth: Growth<'_>);

    /// Runs the invariants on the finished part that `segments` lead to, and those inside it.
    #[inline]
    fn __walk_part(segments: &[Segment], json: &str, path: &Path<'_>, walk: &mut Walk<'_>) {
        if segments.is_empty() {
            parts::walk_whole::<Self>(json, path, walk);
        }
    }

    /// Describes the type's JSON.
    fn __shape(builder: &mut Builder) -> Node;

    /// Runs the invariants of the value and of all inside it.
    #[inline]
    fn __walk(&self, _: &Path<'_>, _: &mut Walk<'_>) {}

    /// Gives the value as the key of a map, for the path of a violation.
    fn __key(&self) -> Option<String> {
        None
    }

    /// Whether that key is one of a list in the schema, so that it need be no quote.
    fn __is_listed_key(&self) -> bool {
        false
    }

    /// Gives the place that keeps the compiled contract of this type, and of no other.
    #[inline]
    fn __slot() -> Option<&'static Slot> {
        None
    }
}

/// Builds the shape of `T` afresh.
pub(crate) fn shape_of<T: Shaped>() -> Shape {
    Builder::shape(&Source::Derived(T::__shape), Audience::Model)
}

/// A place for the compiled contract of one type. The check fills it, so the type of its content
/// is not known here.
#[derive(Default)]
pub struct Slot(OnceLock<Box<dyn Any + Send + Sync>>);

impl Slot {
    /// Makes an empty slot.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// Gives the content, which `make` gives the first time. Gives `None` if it is no `T`.
    #[inline]
    pub(crate) fn get_or_init<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Option<&T> {
        self.0.get_or_init(|| Box::new(make())).downcast_ref()
    }
}
