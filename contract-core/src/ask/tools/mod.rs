//! Tool sets. A tool set is an enum whose variants are the tools.
//!
//! - `set` has the trait that the derive implements, and the description of one tool.
//! - `toolbox` holds a set's tools together with the options for checking.
//! - `offer` writes the tools into a request.
//! - `calls` checks the calls in a reply.
//! - `origin` says where the arguments of a tool may come from.
//!
//! How an API spells a tool or a result is not decided here, but in `request/api/`.
//!
//! `dynamic` and `mcp` add tools at run time, and `names` says which name means which tool.

mod calls;
mod dynamic;
#[cfg(feature = "json-schema")]
mod mcp;
mod names;
mod offer;
mod origin;
mod set;
mod toolbox;

pub use calls::CheckedCall;
pub(crate) use calls::unknown_tool;
pub(crate) use names::Meanings;
pub use origin::Origin;
pub use set::{Call, Callable, LlmTools, NoPartialCall, Tool};
pub use toolbox::{PartialCall, Toolbox};
