//! JSON as the model wrote it, and paths into it. This folder knows nothing of schemas or models.
//!
//! `serde_json::Value` keeps the last of two equal keys, rounds long numbers and costs some 70
//! bytes a node. A check can afford none of these, so it reads a [`Doc`], which is a flat list of
//! tokens that point into the text.
//!
//! | To do this | Look in |
//! |---|---|
//! | Parse text, and tell cut text from wrong text | `scan`, with `lexeme` for single tokens |
//! | Look into a parsed value | `doc`, `item`, and `wide` for objects with many keys |
//! | Find what the grammar allows and an answer may not hold | `strict` |
//! | Compare values, or write them again | `compare`, `write`, `escape` |
//! | Learn about a number from its digits | `number` |
//! | Give a parsed value to a Rust type | `de`, with `key`, `guards` and `brake` |
//! | Name a place, or show text from a reply in a log | `path`, `visible` |
//! | Keep a path for each value | `path_tree` |
//! | Recurse as deep as a reply | `stack` |
//!
//! A new question about a value is a method of [`Item`], in the file whose job it fits.

pub(crate) mod brake;
mod compare;
pub(crate) mod de;
mod doc;
mod escape;
mod guards;
mod item;
pub(crate) mod key;
mod kind;
pub(crate) mod lexeme;
pub(crate) mod number;
pub(crate) mod path;
pub(crate) mod path_tree;
pub(crate) mod repeats;
pub(crate) mod scan;
pub(crate) mod stack;
mod strict;
pub(crate) mod transcript;
mod value;
pub(crate) mod visible;
mod wide;
mod write;

pub(crate) use doc::Doc;
pub(crate) use escape::{quote, unescape};
pub(crate) use item::{Item, Items, Members};
pub(crate) use kind::Kind;
pub(crate) use scan::ScanError;
pub(crate) use strict::{Flaw, Integers};
pub use value::Json;

/// The deepest nesting that a caller can allow. Values are walked by recursion, here and in serde.
pub(crate) const DEEPEST: usize = 256;
