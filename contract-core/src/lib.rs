//! Turns a language model's reply into a typed value that is safe to act on, or a rejection that says which layer
//! failed and where.
//!
//! ```
//! use contract_core::{Dialect, Layer, LlmContract};
//! use serde::Deserialize;
//!
//! /// An order taken from a customer's message.
//! #[derive(Debug, Deserialize, LlmContract)]
//! struct Order {
//!     #[invariant(pattern = "^[A-Z]{2}-[0-9]{4}$")]
//!     sku: String,
//!     #[invariant(range = 1..=1000)]
//!     quantity: u32,
//! }
//!
//! let schema = Order::schema(Dialect::OpenAi)?;
//! assert_eq!(schema["additionalProperties"], false);
//!
//! let order = Order::check(r#"Sure: {"sku": "AB-1234", "quantity": 3}"#)?;
//! assert_eq!(order.quantity, 3);
//!
//! let rejection = Order::check(r#"{"sku": "AB-1234", "quantity": 0}"#).unwrap_err();
//! assert_eq!(rejection.layer(), Layer::Domain);
//! assert_eq!(rejection.to_string(), "domain: $.quantity: must be at least 1 and at most 1000");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Describe a type, and its rules | [`#[derive(LlmContract)]`](macro@LlmContract) |
//! | Use a schema given at run time | [`Contract`] |
//! | Set options, or give a context | [`Checker`] |
//! | Read what a provider sent | [`Completion`], [`Stream`] |
//! | Check tool calls | [`#[derive(LlmTools)]`](macro@LlmTools), [`Toolbox`] |
//! | Retry with feedback, with any client | [`Session`] |
//! | Branch or store in a workflow | [`Gate`], [`Workflow`] |
//! | Test a type against saved replies | [`Checker::assert_cases`] |
//!
//! This crate does no I/O. It turns on serde_json's `preserve_order` and `float_roundtrip` for your whole build.
//!
//! # Features
//!
//! `chrono`, `jiff`, `uuid`, `url`, `rust_decimal` and `indexmap` make those crates' types contracts. `schemars`,
//! the only default, is for `#[contract(opaque)]`. `tracing` has the retry loop emit events.

mod check;
mod checker;
mod contract;
mod drive;
mod json;
mod llm_contract;
mod model;
mod reply;
mod request;
mod runtime;

pub use check::extract::Extract;
pub use checker::Checker;
pub use contract::Contract;
pub use contract_derive::{LlmContract, LlmTools};
pub use drive::cases::{Case, CaseError};
pub use drive::elements::Elements;
pub use drive::retry::{Attempt, Failure, Mode, Outcome, Prompt, Session, Step, Stop};
pub use drive::tools::{Callable, CheckedCall, LlmTools, Toolbox};
pub use json::Json;
pub use llm_contract::{Checkable, LlmContract};
pub use model::name::UnknownName;
pub use model::verdict::{Accepted, Layer, Rejection, Repair, Violation};
pub use model::{Finding, SchemaError, Severity};
pub use reply::stream::{Preview, Stream};
pub use reply::{Completion, ProviderError, State, ToolCall, Usage};
pub use request::api::{Api, Target, ToolResult};
pub use request::dialect::{Dialect, LimitUse, Lint};
pub use runtime::gate::{
    Decision, Gate, GateError, GateStep, Next, SlateWrite, Workflow, WriteMode,
};

/// What generated code and the other crates of this workspace use. No part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use inventory;
    pub use serde;

    pub use crate::check::domain::Tested;
    pub use crate::check::domain::each::Each;
    pub use crate::check::domain::length::measure;
    pub use crate::check::domain::pattern::{Pattern, Text};
    pub use crate::check::domain::peel::{Peel, PeelOther};
    pub use crate::check::domain::range::{Compare, Fraction, Integer, Same, Written};
    pub use crate::check::recheck::{Built, BuiltOther, recheck};
    pub use crate::drive::tools::Tool;
    pub use crate::json::de::read_with;
    pub use crate::json::path::Path;
    pub use crate::model::keyword::{Keyword, Side};
    pub use crate::model::name::parse_name;
    pub use crate::model::shape::build::Builder;
    pub use crate::model::shape::{Choice, Node, Presence, Prop};
    pub use crate::model::types::context::{Deeper, Fits};
    pub use crate::model::types::derived::{Access, Derived, NamingOther};
    pub use crate::model::types::flatten::flattened;
    pub use crate::model::types::nested::{
        Known, Nested, NestedOther, Of, Route, RouteContainer, RouteOther,
    };
    pub use crate::model::types::through::{through, variant_of};
    pub use crate::model::types::{Shaped, Slot};
    pub use crate::model::walk::{Rule, Walk};
    pub use crate::request::api::route::{HttpRoute, KeyHeader, PathPrefix, route};
    #[cfg(feature = "schemars")]
    pub use crate::runtime::opaque::named_rules::{named_in_schema, with_named_rules};
    #[cfg(feature = "schemars")]
    pub use crate::runtime::opaque::{Opaque, opaque};

    /// What finds the remarks that `lint` makes on a type's rules.
    pub mod audit {
        pub use crate::check::domain::audit::{
            bound, bypassed, ignored, item_of, other_kind, pattern, perhaps_explained, unexplained,
            unreached, unseen,
        };
    }

    /// The checker without its one-pass reading, for tests that compare the two.
    pub fn without_one_pass<T, P>(mut checker: crate::Checker<T, P>) -> crate::Checker<T, P> {
        checker.options.one_pass = false;
        checker
    }

    /// Whether the one-pass reading takes `text`.
    pub fn takes_in_one_pass<T: crate::LlmContract>(text: &str) -> bool {
        let plan = crate::check::registry::compiled::<T>().plan();
        crate::check::schema::fast::read(plan, text, |_: T, _| ()).is_some()
    }
}
