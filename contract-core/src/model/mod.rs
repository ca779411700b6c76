//! What a contract is, and what a check says of a reply. Nothing here reads a reply or knows a
//! provider.
//!
//! - [`types`] has the trait that the derive implements. A new Rust type goes there.
//! - [`shape`] is the tree that describes a type's JSON, with its [`keyword`]s and [`pattern`]s.
//!   [`hash`] names a schema for good.
//! - [`source`] says whether a shape comes from a Rust type or from a schema given at run time.
//! - [`walk`] is one run of a value's invariants, and [`list`] is what a `one_of` rule names.
//! - [`verdict`] has `Accepted`, `Rejection` and `Violation`.

pub(crate) mod context;
mod finding;
pub(crate) mod hash;
pub(crate) mod keyword;
pub(crate) mod list;
pub(crate) mod name;
pub(crate) mod pattern;
mod schema_error;
pub(crate) mod shape;
pub(crate) mod source;
pub(crate) mod spelling;
pub(crate) mod types;
pub(crate) mod verdict;
pub(crate) mod walk;

pub use finding::{Finding, Severity};
pub use schema_error::SchemaError;
