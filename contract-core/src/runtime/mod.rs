//! JSON Schema that is given at run time. Only this folder knows the `jsonschema` crate.

pub(crate) mod gate;
mod given;
mod import;
mod keywords;
#[cfg(feature = "schemars")]
pub(crate) mod opaque;
pub(crate) mod schema;
mod typo;
