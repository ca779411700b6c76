//! JSON Schema that is given at run time. Only this folder knows the `jsonschema` crate.
//!
//! A document is loaded once, and the other modules work on what was loaded:
//!
//! - [`load`] turns the document into a graph of subschemas, and resolves its references.
//! - [`assertions`] tests the keywords that look at a value alone, such as `minimum` or `pattern`.
//! - [`judge`] decides whether a value fits the whole schema, and says what is wrong if not.
//! - [`export`] writes the document out again, with this crate's defaults spelt out.
//! - [`slips`] refuses a document whose author plainly meant a check that would not happen, and
//!   [`lint`] warns of places where it may check less than was meant.
//! - [`import`] turns it into a shape, from which each dialect is written.
//! - [`given`] and [`keywords`] offer the judge to the check, which knows it only by traits.
//! - `opaque` gives a field of a derived type the schema that schemars writes for it.
//! - [`mod@format`] tests the string formats that a derived type names.
//! - [`vocabulary`], [`mod@pointer`] and [`typo`] serve the others.

mod assertions;
mod export;
pub(crate) mod format;
mod given;
mod import;
mod judge;
mod keywords;
pub(crate) mod lint;
mod load;
#[cfg(feature = "schemars")]
pub(crate) mod opaque;
pub(crate) mod pointer;
pub(crate) mod slips;
pub(crate) mod typo;
mod vocabulary;

pub(crate) use judge::{Defaults, Judge};
