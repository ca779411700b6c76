//! JSON Schema documents that are given at run time.
//!
//! A document is loaded once, and the other modules work on what was loaded:
//!
//! - [`load`] turns the document into a graph of subschemas, and resolves its references.
//! - [`assertions`] tests the keywords that look at a value alone, such as `minimum` or `pattern`.
//! - [`judge`] decides whether a value fits the whole schema, and says what is wrong if not.
//! - [`export`] writes the document out again, with this crate's defaults spelt out.
//! - [`lint`] warns of places where the document checks less than its author meant.

pub(super) mod assertions;
pub(crate) mod export;
mod judge;
pub(crate) mod lint;
pub(crate) mod load;

pub(crate) use judge::{Defaults, Judge};
