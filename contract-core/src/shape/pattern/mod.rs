//! Regular expressions: how an invariant's is matched, and how any is written into a schema.
//!
//! Two syntaxes meet here. An invariant's pattern is in that of the `regex` crate, and a schema's
//! is in that of ECMA-262.
//!
//! | File | Job |
//! |---|---|
//! | `parsed` | Finds `\d` and `\w` in Rust's syntax, with `regex-syntax` |
//! | `tokens` | Splits any text as ECMA-262 does, also where `regex-syntax` cannot parse it |
//! | `matcher` | Compiles the pattern of an invariant |
//! | `written` | Makes the text that goes into a schema |
//! | `level` | Says whether a provider takes a pattern |
//!
//! To teach the crate a construct that some provider refuses, add an arm to `first_to_refuse` in
//! `level.rs`. What [`PatternLevel::Ecma`] takes enters the schema hash, and must never change.

mod level;
mod matcher;
mod parsed;
mod tokens;
mod written;

pub(crate) use level::{PatternLevel, is_within};
pub(crate) use matcher::{Matcher, is_usable};
pub(crate) use tokens::{Symbol, tokens};
pub(crate) use written::ascii;
