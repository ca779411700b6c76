//! The first stage: reads an item and its attributes into a [`Model`].
//!
//! The model keeps the user's own tokens, so that a later stage can point at them.
//!
//! - `model` and `rule` define what the other stages see.
//! - `serde` builds the model with serde's own parser. No other file knows that parser's types, so
//!   to use one more serde attribute, add a field in `model` and fill it in `serde`.
//! - `attrs` reads `#[contract(..)]`, `invariant` and `bounds` read `#[invariant(..)]`, and `doc`
//!   reads doc comments. `typo` suggests what a misspelled option meant.
//! - `quotation` reads `quote_of`, with what the fields around it say, and `origin` reads that rule.
//! - `tools` reads the variants of a model as tools.

mod attrs;
mod bounds;
mod doc;
mod foreign;
mod invariant;
mod model;
mod origin;
mod quotation;
mod rule;
mod serde;
mod tools;
mod typo;

pub(crate) use self::attrs::{Attrs, core_path};
pub(crate) use self::bounds::{Bound, Bounds, End};
pub(crate) use self::foreign::ForeignRule;
pub(crate) use self::model::{Body, Field, FieldDefault, Fields, Model, Style, Tagging, Variant};
pub(crate) use self::origin::Origin;
pub(crate) use self::quotation::{Quotation, QuoteSource};
pub(crate) use self::rule::{Invariant, Rule};
pub(crate) use self::serde::model;
pub(crate) use self::tools::{Arguments, Tool, ToolSet, inside, tool_set};
