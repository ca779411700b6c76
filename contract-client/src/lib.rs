//! Asks a language model over HTTP, and gives a checked value: `contract-core`'s retry loop with a client round it.
//!
//! ```no_run
//! use contract_client::{Client, Provider};
//! use contract_core::LlmContract;
//!
//! #[derive(serde::Deserialize, LlmContract)]
//! struct Order {
//!     sku: String,
//!     #[invariant(range = 1..=1000, retry)]
//!     quantity: u32,
//! }
//!
//! # async fn run() -> Result<(), contract_client::Error> {
//! let client = Client::new(Provider::OpenAi, "gpt-5")?; // reads OPENAI_API_KEY
//! let order = client.ask::<Order>("Three of AB-1234, please.").await?.into_accepted();
//! # Ok(()) }
//! ```
//!
//! [`Client`] is async and needs a Tokio runtime; [`blocking::Client`] does not. [`Script`] stands in for a model in
//! your own tests. The feature `tracing` has the loop emit events.

pub mod blocking;
mod body;
mod builder;
mod client;
mod endpoint;
mod error;
mod event_stream;
mod http;
mod provider;
mod script;
mod secrets;
mod wait;

pub use builder::ClientBuilder;
pub use client::Client;
pub use error::{Error, ErrorKind};
pub use provider::Provider;
pub use script::Script;
