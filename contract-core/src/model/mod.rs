//! What a contract is: the shape of a type, its hash, and the verdicts that a check gives.

mod finding;
pub(crate) mod hash;
pub(crate) mod keyword;
pub(crate) mod name;
pub(crate) mod pattern;
mod schema_error;
pub(crate) mod shape;
pub(crate) mod types;
pub(crate) mod verdict;
pub(crate) mod walk;

pub use finding::{Finding, Severity};
pub use schema_error::SchemaError;
