//! Writing a schema for a provider, and reading what the provider sends back.
//!
//! Providers differ in two ways. An [`Api`] is a wire protocol, such as Chat Completions. A
//! [`Dialect`] is the part of JSON Schema that a provider takes. A [`Target`] is one of each. Where
//! a function asks for a target, give it an API, a dialect, or a pair such as
//! `(Api::Responses, Dialect::Azure)`.
//!
//! ```
//! use contract_core::LlmContract;
//! use contract_core::provider::{Api, Completion, State};
//!
//! #[derive(serde::Deserialize, LlmContract)]
//! struct Ticket {
//!     title: String,
//! }
//!
//! // Merge these fields into your request.
//! let fields = Ticket::request_fields(Api::Chat)?;
//! assert_eq!(fields["response_format"]["json_schema"]["strict"], true);
//!
//! // Then read the whole body of the response.
//! let completion = Completion::read(r#"{
//!     "choices": [{"message": {"content": "{\"title\": \"Mug\"}"}, "finish_reason": "stop"}],
//!     "usage": {"prompt_tokens": 30, "completion_tokens": 6}
//! }"#);
//! assert_eq!(completion.state(), State::Complete);
//! assert_eq!(completion.usage().output_tokens, Some(6));
//! assert_eq!(Ticket::checker().check_completion(&completion)?.title, "Mug");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Requests
//!
//! Schemas are always strict. If a dialect has no keyword for one of your rules, the model reads
//! the rule in a description, and the check still enforces it. If a dialect cannot express your
//! type at all, you get a [`SchemaError`] with the path and a way out. A [`Lint`] reports both, so
//! call [`lint`](crate::LlmContract::lint) in a test for each provider that you use.
//!
//! # Responses
//!
//! A [`Completion`] is one reply, in the same form for every API. Prefer it to the bare text,
//! because only the response around the text shows that a reply was refused or cut. Its [`State`]
//! says so, and its [`Usage`] counts the tokens. If your client does not give you the body, build a
//! completion with [`Completion::from_text`] and [`Completion::with_finish_reason`].

#[doc(no_inline)]
pub use crate::{
    Api, Completion, Dialect, Finding, LimitUse, Lint, ProviderError, Quirks, SchemaError,
    SchemaErrorKind, Severity, State, Target, Usage,
};
