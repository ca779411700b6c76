//! The manual: one public module for each topic.
//!
//! A topic holds no code. It is a page of docs with an example, and it re-exports the names that
//! the page is about, which are all at the crate's root too. To add a topic, add its file here,
//! export it in `lib.rs`, and link to it from the crate's page.

pub mod gate;
pub mod provider;
pub mod retry;
pub mod stream;
pub mod tools;
