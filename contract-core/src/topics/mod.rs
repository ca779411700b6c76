//! The pages of the manual whose topics are not one folder, as `gate` and `stream` are.
//!
//! A topic holds no code. It is a page of docs with an example, and it re-exports the names that
//! the page is about, which are all at the crate's root too. To add a topic, add its file here,
//! export it in `lib.rs`, and link to it from the crate's page.

pub mod provider;
pub mod retry;
pub mod tools;
