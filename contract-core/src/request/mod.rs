//! What is sent: a shape is written in a dialect, and put into the fields of a request.

pub(crate) mod api;
pub(crate) mod dialect;
