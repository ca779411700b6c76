//! JSON Schema that is given at run time. Only this folder knows the `jsonschema` crate.

pub(crate) mod gate;
pub(crate) mod import;
pub(crate) mod schema;
