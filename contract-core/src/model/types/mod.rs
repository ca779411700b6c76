//! The trait that the derive implements, and its implementations for types of other crates.

pub(crate) mod built;
mod collections;
pub(crate) mod context;
#[cfg(any(feature = "chrono", feature = "jiff"))]
mod dates;
pub(crate) mod derived;
pub(crate) mod each;
pub(crate) mod flatten;
pub(crate) mod named_rules;
pub(crate) mod nested;
#[cfg(any(feature = "rust_decimal", feature = "url", feature = "uuid"))]
mod optional;
pub(crate) mod registry;
mod scalars;
pub(crate) mod through;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use context::Checkable;

use crate::check::Checker;
use crate::contract::Contract;
use crate::json::de::{De, DeError};
use crate::json::path::Path;
use crate::model::SchemaError;
use crate::model::shape::Node;
use crate::model::shape::build::Builder;
use crate::model::verdict::{Accepted, Rejection};
use crate::model::walk::Walk;
use crate::reply::{Api, Target};
use crate::request::dialect::{Dialect, Lint};

/// A type that a model can be asked for: it has a schema, a reader for replies, and invariants.
///
/// Implement it with [`#[derive(LlmContract)]`](macro@crate::LlmContract), never by hand. Standard types and
/// containers of contracts are contracts too. Generic code that checks replies asks for [`Checkable`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an `LlmContract`",
    label = "its JSON shape is not known",
    note = "if the type is yours, add `#[derive(LlmContract)]` to it",
    note = "for chrono, jiff, uuid, url, rust_decimal or indexmap, turn on contract-core's feature of that name",
    note = "for any other type, put `#[contract(as = String)]` on the field, or `#[contract(opaque)]` if it has `JsonSchema`"
)]
pub trait LlmContract: DeserializeOwned + 'static {
    /// The JSON Schema in a provider's dialect.
    ///
    /// # Errors
    /// If the dialect cannot express the type. The error has the path and a way out.
    fn schema(dialect: Dialect) -> Result<Value, SchemaError> {
        Self::__contract().schema(dialect)
    }

    /// The value of the `response_format` key of OpenAI's Chat Completions.
    ///
    /// # Errors
    /// As for [`schema`](Self::schema).
    fn response_format() -> Result<Value, SchemaError> {
        Ok(Self::request_fields(Api::Chat)?["response_format"].take())
    }

    /// The fields that ask for structured output, to merge into a request.
    ///
    /// Takes an [`Api`], a [`Dialect`], or both as a pair.
    ///
    /// # Errors
    /// As for [`schema`](Self::schema).
    fn request_fields(target: impl Into<Target>) -> Result<Value, SchemaError> {
        Self::__contract().request_fields(target)
    }

    /// A strict tool that takes this type as its arguments, as an entry of the API's tool list.
    ///
    /// # Errors
    /// As for [`schema`](Self::schema), or if a name breaks the provider's rules.
    fn tool(target: impl Into<Target>) -> Result<Value, SchemaError> {
        Self::__contract().tool(target)
    }

    /// A compact description for the prompt of a model with no schema mode.
    fn prompt() -> String {
        Self::__contract().prompt()
    }

    /// What a dialect refuses, what moves into descriptions, and how much of each limit is used.
    fn lint(dialect: Dialect) -> Lint {
        Self::__contract().lint(dialect)
    }

    /// SHA-256, in hex, of the canonical form of the plain schema. It is the same on every machine and release.
    fn schema_hash() -> &'static str {
        Self::__contract().schema_hash()
    }

    /// A checker with the default options.
    #[inline]
    fn checker() -> Checker<Self> {
        Checker::of(std::borrow::Cow::Borrowed(Self::__contract()))
    }

    /// Takes a reply's text through every layer.
    ///
    /// # Errors
    /// The first layer that fails, with all that it found.
    #[inline]
    fn check(reply: &str) -> Result<Accepted<Self>, Rejection>
    where
        Self: Checkable,
    {
        Self::checker().check(reply)
    }

    /// Like [`check`](Self::check), for a type whose invariants read a context.
    ///
    /// # Errors
    /// As for [`check`](Self::check).
    fn check_with<C: 'static>(reply: &str, context: &C) -> Result<Accepted<Self>, Rejection>
    where
        Self: Checkable<C>,
    {
        Self::checker().context(context).check(reply)
    }

    /// Runs the invariants on a value that was built or edited in code.
    ///
    /// A float must be finite. A field with `as` or `opaque` is also written as JSON and held to its schema, if its
    /// type has `Serialize` and it has no `deserialize_with`. Otherwise that schema's rules cannot be tested on a
    /// value, and are not. Nor does a `try_from` conversion run again.
    ///
    /// # Errors
    /// A `domain` rejection.
    fn validate(value: Self) -> Result<Accepted<Self>, Rejection>
    where
        Self: Checkable,
    {
        Self::checker().validate(value)
    }

    #[doc(hidden)]
    fn __shape(builder: &mut Builder) -> Node;

    /// Runs the invariants of the value and of all inside it.
    #[doc(hidden)]
    #[inline]
    fn __walk(&self, _: &Path<'_>, _: &mut Walk<'_>) {}

    /// The value as a map's key.
    #[doc(hidden)]
    fn __key(&self) -> Option<String> {
        None
    }

    #[doc(hidden)]
    fn __contract() -> &'static Contract {
        registry::contract::<Self>()
    }

    /// Whether the value is JSON text, which a pass through serde would round.
    #[doc(hidden)]
    const __IS_TEXT: bool = false;

    #[doc(hidden)]
    fn __text(&self) -> Option<&str> {
        None
    }

    #[doc(hidden)]
    fn __read(json: De<'_>) -> Result<Self, DeError> {
        Self::deserialize(json)
    }
}
