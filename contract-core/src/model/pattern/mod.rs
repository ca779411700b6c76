//! Regular expressions: how an invariant's is matched, and how any is written into a schema.

mod matcher;
mod written;

pub(crate) use matcher::{Matcher, is_usable};
pub(crate) use written::{Syntax, ascii, is_within};
