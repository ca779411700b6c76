//! The keywords that look at a value alone, without the help of another schema.
//!
//! An [`assertion`] is one such keyword with its test and its violation. Most tests are left to
//! the `jsonschema` crate. We have our own where that would round a number ([`exact`]), where it
//! could take more than linear time ([`pattern`]), or where an old draft lacks a [`mod@format`].
//!
//! To add a keyword, list it as an assertion in `shape::keyword`. If `jsonschema`'s test of it will
//! not do, also give it a variant of `Test` in [`assertion`].

pub(crate) mod assertion;
pub(crate) mod exact;
pub(crate) mod format;
pub(crate) mod pattern;
