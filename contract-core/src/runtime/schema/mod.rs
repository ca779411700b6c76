//! JSON Schema documents that are given at run time.
//!
//! A document is loaded once, and the other modules work on what was loaded:
//!
//! - [`load`] turns the document into a graph of subschemas, and resolves its references.
//! - [`assertions`] tests the keywords that look at a value alone, such as `minimum` or `pattern`.
//! - [`judge`] decides whether a value fits the whole schema, and says what is wrong if not.
//! - [`export`] writes the document out again, with this crate's defaults spelt out.
//! - [`slips`] refuses a document whose author plainly meant a check that would not happen.
//! - [`lint`] warns of places where it may check less than was meant.
//! - [`vocabulary`] lists the keywords for the others.

pub(super) mod assertions;
pub(crate) mod export;
mod judge;
pub(crate) mod lint;
pub(crate) mod load;
pub(crate) mod slips;
pub(super) mod vocabulary;

pub(crate) use judge::{Defaults, Judge};
