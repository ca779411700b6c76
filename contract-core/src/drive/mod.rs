//! What is built on top of the check.
//!
//! - `retry/` asks a model again until a reply passes.
//! - `tools/` offers a set of tools, and checks the calls to them.
//! - `conversation/` joins the two: it runs turns with tools until there is a checked answer.
//! - `partial/` shows an answer while it streams, and notices when it can no longer pass.
//! - `elements/` checks each element of a list while the rest of it streams.
//! - `cases/` tests a contract against a file of saved replies.
//! - `score/` compares a model's answers with labels.
//!
//! Nothing here does I/O. A loop is a state machine that takes a `Completion` and gives the next
//! request, and the caller sends that. A new way to use the check gets a folder of its own here.

pub(crate) mod cases;
pub(crate) mod conversation;
pub(crate) mod elements;
pub(crate) mod partial;
pub(crate) mod retry;
pub(crate) mod score;
pub(crate) mod tools;
pub(crate) mod wrappers;
