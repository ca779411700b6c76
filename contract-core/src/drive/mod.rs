//! What is built on the check: retries, tool calls, streamed lists and case files.

pub(crate) mod cases;
pub(crate) mod elements;
pub(crate) mod retry;
pub(crate) mod tools;
