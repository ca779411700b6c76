//! Showing a reply while it arrives, and acting on it only when it is whole.
//!
//! A [`Stream`] gathers the pieces of one reply. What you take from it on the way is a [`Preview`].
//! A preview is fit to show but not to act on, because the reply may still be cut, be refused or
//! break a rule. Only [`Stream::finish`] leads to an [`Accepted`](crate::Accepted) value.
//!
//! ```
//! use contract_core::stream::Stream;
//! use contract_core::{Layer, LlmContract};
//!
//! let mut stream = Stream::new();
//! let mut sizes = u8::checker().elements();
//!
//! stream.feed(br#"data: {"choices": [{"delta": {"content": "[10, 20, 3"}}]}"#);
//! stream.feed(b"\n\n");
//!
//! // The third number may still grow, so only two elements are finished.
//! let shown: Vec<u8> = sizes.take(&stream).into_iter().flatten().map(|size| *size).collect();
//! assert_eq!(shown, [10, 20]);
//!
//! // The connection drops here, so there is nothing to act on.
//! let verdict = Vec::<u8>::checker().check_completion(&stream.finish());
//! assert_eq!(verdict.unwrap_err().layer(), Layer::Truncation);
//! ```
//!
//! # Feeding a stream
//!
//! | You have | Call |
//! |---|---|
//! | The bytes of the response body, split anywhere | [`Stream::feed`] |
//! | Decoded events, as Bedrock's SDK gives them | [`Stream::feed_event`] |
//! | Only the text, from another client | [`Stream::feed_text`] |
//!
//! Text alone does not say how a reply ended. After `feed_text`, add the finish reason with
//! [`Completion::with_finish_reason`](crate::Completion::with_finish_reason).
//!
//! # Showing progress
//!
//! [`Partials`] grows a typed [`Partial`] value, in which a number appears only when it is whole.
//! [`Stream::preview`] gives the JSON so far, with its open strings and brackets closed.
//! [`Elements`] gives each element of a list once, as soon as that element is finished.
//!
//! A retry has a new stream, on which `Elements` starts again. [`Elements::is_stale`] tells you
//! when to clear what you have shown.

// `partial` grows a typed value, and `elements` checks each element of a list. The bytes of a stream
// are read in `reply/stream`, which is where a new framing goes.

pub(crate) mod elements;
pub(crate) mod partial;

#[doc(no_inline)]
pub use crate::{Elements, Partial, PartialCall, Partials, Preview, Stream};
