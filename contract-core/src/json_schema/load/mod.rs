//! Turns a schema document into a [`graph`] of [`subschema`]s.
//!
//! The [`loader`] reads each keyword, and [`links`] finds where each reference leads. [`loops`]
//! then refuses a graph that a check could not finish, and [`dynamic`] turns dynamic references
//! into plain ones. [`root`] says what the root of a hand-written schema means, [`siblings`]
//! makes the keywords beside a `$ref` count, [`implied`] finds the type that a bound is for, and
//! [`drafts`] knows how the drafts differ.
//!
//! To add a keyword that holds schemas, give it a field of `Subschema`, read it in the loader, and
//! list it in `Subschema::successors` and `Subschema::redirect`.

pub(crate) mod drafts;
pub(crate) mod dynamic;
pub(crate) mod graph;
mod implied;
mod links;
mod loader;
mod loops;
pub(crate) mod root;
pub(crate) mod siblings;
pub(crate) mod subschema;
