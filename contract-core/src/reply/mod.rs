//! What came back: the bytes of a response become a [`Completion`], which a check then judges.
//!
//! A reply passes through this folder in this order:
//!
//! 1. `stream/` cuts the body into events. A body that was not streamed is one event.
//! 2. `envelope` hands each event to the reader of its API, and `error` reads a provider's error.
//! 3. `api/` has those readers. **The reader of a new API goes there.**
//! 4. `draft` collects what the readers find. `join/` joins the pieces of tool calls for it, and
//!    `blocks` keeps the model's turn so that it can be sent back. `tokens` keeps probabilities.
//! 5. `completion` is the finished reply, and `state` says whether it is fit to be checked. `keys`
//!    rejects one that holds a client's key, and `saved` stores one that was accepted.
//!
//! `text/` reads the model's own text: its reasoning, fences and brackets.

mod api;
pub(crate) mod batch;
mod blocks;
mod call;
mod completion;
mod draft;
mod ending;
pub(crate) mod envelope;
mod error;
mod join;
mod keys;
pub(crate) mod nesting;
mod receipt;
mod saved;
mod signed;
mod state;
pub(crate) mod stream;
pub(crate) mod text;
pub(crate) mod tokens;
mod usage;

pub use call::ToolCall;
pub(crate) use call::or_no_arguments;
pub use completion::Completion;
pub(crate) use draft::{Draft, TextId};
pub(crate) use ending::End;
pub use error::ProviderError;
pub(crate) use receipt::Receipt;
pub(crate) use saved::SavedReply;
pub use state::State;
pub use usage::Usage;
