//! Reading a reply by a shape: the `schema` layer's part that knows Rust types and strict spellings.
//!
//! [`respell`] is the full reading, and explains every fault. [`fast`] accepts the common case in one pass.

pub(crate) mod effort;
mod keywords;
mod load;
mod lookup;
mod object;
pub(crate) mod one_pass;
pub(crate) mod respell;
mod union;
