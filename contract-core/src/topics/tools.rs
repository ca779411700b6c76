//! Offering tools to a model, and checking its calls before you run them.
//!
//! Write your tools as an enum, and derive [`LlmTools`](macro@LlmTools) on it. Each variant is one
//! tool: its name in `snake_case` is the tool's name, its doc comment is the description, and its
//! fields are the arguments. The enum's [`Toolbox`] writes the tools into a request, and turns the
//! calls of a reply into values of the enum.
//!
//! ```
//! use contract_core::tools::{LlmTools, ToolCall};
//! use contract_core::{Api, Completion};
//!
//! #[derive(LlmTools)]
//! enum Support {
//!     /// Pays money back to the customer.
//!     Refund {
//!         #[invariant(range = 1..=5000)]
//!         cents: u32,
//!     },
//! }
//!
//! let toolbox = Support::toolbox();
//! let fields = toolbox.request_fields(Api::Chat)?;
//! assert_eq!(fields["tools"][0]["function"]["name"], "refund");
//!
//! // The model calls the tool twice, and asks for too much the second time.
//! let completion = Completion::from_text("")
//!     .with_call(ToolCall::new("a", "refund", r#"{"cents": 1999}"#))
//!     .with_call(ToolCall::new("b", "refund", r#"{"cents": 199900}"#));
//!
//! let mut results = Vec::new();
//! for checked in toolbox.check(&completion)? {
//!     results.push(match checked.verdict.as_deref() {
//!         Ok(Support::Refund { cents }) => checked.call.result(format!("paid {cents}")),
//!         Err(rejection) => checked.call.rejected(rejection),
//!     });
//! }
//!
//! let answers = Api::Chat.tool_results(&results);
//! assert_eq!(answers[0]["content"], "paid 1999");
//! assert!(answers[1].to_string().contains("$.cents"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # A whole conversation
//!
//! A [`Conversation`] joins the tools to the retry loop. Each [`Turn`] says what it needs next: a
//! request, the result of a checked [`Call`], or an approval. It ends in a checked answer, and can
//! be stored on the way. `contract-client` drives one in a single call.
//!
//! # One turn by hand
//!
//! 1. Merge [`Toolbox::request_fields`] into your request. To ask for a typed final answer as well,
//!    use [`Toolbox::request_fields_with`].
//! 2. Give the reply to [`Toolbox::check`]. You get a [`CheckedCall`] for each call, so you see
//!    every verdict before you run any. If the reply was cut or refused, you get a rejection and no
//!    calls.
//! 3. Run the accepted calls, and make a [`ToolResult`] for every [`ToolCall`], rejected or not.
//! 4. Append [`Completion::turn`](crate::Completion::turn) and then
//!    [`Api::tool_results`](crate::Api::tool_results) to the messages, and send the next request.
//!
//! A turn with no calls holds the model's final answer. If another client has already taken the
//! reply apart, check each name and its arguments with [`Toolbox::check_call`].

#[doc(no_inline)]
pub use crate::{
    Call, CallId, Callable, CheckedCall, Conversation, ConversationError, LlmTools, ToolCall,
    ToolResult, Toolbox, Turn,
};
