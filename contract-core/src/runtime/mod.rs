//! JSON Schema that is given at run time. Only this folder knows the `jsonschema` crate.
//!
//! - [`schema`] loads a document, judges values by it, exports it and lints it. A new keyword or a
//!   new warning goes there.
//! - [`import`] turns a loaded document into a shape, from which each dialect is written.
//! - [`given`] and [`keywords`] offer the judge to the check, which knows it only by traits.
//! - `opaque` gives a field of a derived type the schema that schemars writes for it.
//! - [`mod@format`] tests the string formats that a derived type names.
//! - [`gate`] builds the steps of a workflow on such schemas.
//! - [`mod@pointer`] and [`typo`] help the others to word their messages.

pub(crate) mod format;
pub(crate) mod gate;
mod given;
mod import;
mod keywords;
#[cfg(feature = "schemars")]
pub(crate) mod opaque;
mod pointer;
pub(crate) mod schema;
mod typo;
