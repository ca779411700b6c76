//! Asking a model until its reply passes the check.
//!
//! Many faults can be mended by telling the model what was wrong. A [`Session`] decides when that
//! is worth a try, and writes the next request. It sends nothing itself, so it works with any HTTP
//! client. The `contract-client` crate runs the same loop for you.
//!
//! ```
//! use contract_core::retry::{Prompt, Session, Step};
//! use contract_core::{Api, Completion, LlmContract};
//!
//! #[derive(serde::Deserialize, LlmContract)]
//! struct Review {
//!     #[invariant(range = 1..=5, retry)]
//!     stars: u8,
//! }
//!
//! // This stands in for an HTTP call. The model's first reply breaks the rule.
//! let mut replies = [r#"{"stars": 9}"#, r#"{"stars": 5}"#].into_iter();
//! let mut send = |_body| Completion::from_text(replies.next().unwrap());
//!
//! let prompt = Prompt::new().system("Rate the review.").user("The best mug I have had.");
//! let mut session = Session::new(Review::checker(), Api::Chat, "gpt-5", prompt)?;
//! let outcome = loop {
//!     let completion = send(session.request());
//!     match session.receive(&completion) {
//!         Step::Retry => continue,
//!         Step::Accepted(outcome) => break outcome,
//!         Step::Failed(failure) => return Err(failure.into()),
//!     }
//! };
//! assert_eq!(outcome.value().stars, 5);
//! assert_eq!(outcome.validation_attempts(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The order of calls
//!
//! 1. Write a [`Prompt`]. It holds the messages, the number of retries, and the [`Mode`] in which
//!    the model is told of the schema.
//! 2. Make a session with [`Session::new`].
//! 3. Send [`Session::request`] to the provider, and give the reply to [`Session::receive`]. If the
//!    request itself failed, give it [`Completion::from_error`](crate::Completion::from_error).
//! 4. Act on the [`Step`]. It asks for another request, or it holds an [`Outcome`] or a
//!    [`Failure`]. Both list every [`Attempt`], and a failure says with a [`Stop`] why it gave up.
//!
//! To add a check of your own, such as a look-up in a database, call [`Session::reject`] after a
//! value was accepted.
//!
//! # What is asked again
//!
//! A reply of the wrong form gets feedback that names each faulty path, and a reply that was cut
//! gets a larger token budget. A refusal is never retried. A broken invariant is retried only if it
//! is marked `retry`, because a second try can teach a model to slip just under a rule.

#[doc(no_inline)]
pub use crate::{Attempt, Failure, Media, Mode, Outcome, Prompt, Session, Step, Stop};
