//! What a check gives: an accepted value, or a rejection.

mod accepted;
mod rejection;
mod violation;

pub use accepted::{Accepted, Repair};
pub(crate) use rejection::Fault;
pub use rejection::{Layer, Rejection};
pub use violation::Violation;
pub(crate) use violation::{Findings, list};
