//! The trait that users call. Each of its methods hands the work to a [`Contract`] or a
//! [`Checker`].

use serde_json::Value;

use crate::checker::Checker;
use crate::contract::Contract;
use crate::request::api::Target;
use crate::request::dialect::{Dialect, Lint};
use crate::shape::types::Shaped;
use crate::shape::types::context::{Beside, Depth, Fits};
use crate::verdict::{Accepted, Rejection, SchemaError};

/// A type that a model can be asked for: it has a schema, a reader for replies, and invariants.
///
/// Implement it with [`#[derive(LlmContract)]`](macro@crate::LlmContract), never by hand. Send the
/// type's [`schema`](Self::schema) with the request, and give the reply to [`check`](Self::check):
///
/// ```
/// use contract_core::{Dialect, LlmContract};
/// use serde::Deserialize;
///
/// #[derive(Deserialize, LlmContract)]
/// struct Refund {
///     order: String,
///     #[invariant(range = 1..=50_000)]
///     cents: u32,
/// }
///
/// let schema = Refund::schema(Dialect::OpenAi)?;
/// assert_eq!(schema["properties"]["cents"]["maximum"], 50_000);
///
/// let refund = Refund::check(r#"Here you go: {"order": "A-17", "cents": 1250}"#)?;
/// assert_eq!(refund.cents, 1250);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// These types are contracts without a derive:
///
/// - numbers, `bool`, `char`, strings, paths, IP and socket addresses, and `()`;
/// - `Duration` and `SystemTime`;
/// - options, pointers, tuples, ranges, arrays, lists, sets and maps of contracts;
/// - [`Json`](crate::Json) and serde_json's `Value`, which take any JSON;
/// - the types of other crates, under [a feature](crate#features) with the crate's name.
///
/// Generic code that checks replies asks for [`Checkable`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an `LlmContract`",
    label = "its JSON shape is not known",
    note = "if the type is yours, add `#[derive(LlmContract)]` to it",
    note = "for chrono, jiff, time, uuid, ulid, url, rust_decimal, indexmap, smol_str or compact_str, turn on contract-core's feature of that name",
    note = "for any other type, put `#[contract(as = String)]` on the field, or `#[contract(opaque)]` if it has `JsonSchema`"
)]
pub trait LlmContract: Shaped {
    /// Gives the JSON Schema in a provider's dialect.
    ///
    /// # Errors
    /// Fails if the dialect cannot express the type. The error has the path and a way out.
    fn schema(dialect: Dialect) -> Result<Value, SchemaError> {
        Contract::of::<Self>().schema(dialect)
    }

    /// Gives the value of the `response_format` key of OpenAI's Chat Completions.
    ///
    /// # Errors
    /// Fails as [`schema`](Self::schema) does.
    fn response_format() -> Result<Value, SchemaError> {
        Contract::of::<Self>().response_format()
    }

    /// Gives the fields that ask for structured output, to merge into a request.
    ///
    /// The target is an [`Api`](crate::Api), a [`Dialect`], or both as a pair.
    ///
    /// # Errors
    /// Fails as [`schema`](Self::schema) does.
    fn request_fields(target: impl Into<Target>) -> Result<Value, SchemaError> {
        Contract::of::<Self>().request_fields(target)
    }

    /// Gives a strict tool that takes this type as its arguments, as an entry of the API's tool
    /// list.
    ///
    /// # Errors
    /// Fails as [`schema`](Self::schema) does, or if a name breaks the provider's rules.
    fn tool(target: impl Into<Target>) -> Result<Value, SchemaError> {
        Contract::of::<Self>().tool(target)
    }

    /// Gives a compact description of the type, for the prompt of a model with no schema mode.
    fn prompt() -> String {
        Contract::of::<Self>().prompt()
    }

    /// Reports what a dialect refuses, what it moves into descriptions, and how much of each of
    /// its limits is used.
    fn lint(dialect: Dialect) -> Lint {
        Contract::of::<Self>().lint(dialect)
    }

    /// Gives the SHA-256, in hex, of the canonical form of the plain schema. The hash is the same
    /// on every machine and in every release.
    fn schema_hash() -> &'static str {
        crate::check::registry::compiled::<Self>().schema_hash()
    }

    /// Makes a checker with the default options.
    #[inline]
    fn checker() -> Checker<Self> {
        Checker::of(Contract::of::<Self>())
    }

    /// Finds the answer in the text of a reply, and turns it into a value that has the right
    /// shape and meets every invariant.
    ///
    /// # Errors
    /// The reply goes through these [layers](crate::Layer) in order. The rejection names the first
    /// that fails, and lists all that it found.
    ///
    /// | Layer | Fails when |
    /// |---|---|
    /// | `empty` | The text is blank, or holds only reasoning |
    /// | `truncation` | The JSON runs off the end of the text |
    /// | `extract` | The text has no JSON, or two different answers |
    /// | `parse` | The answer is not strict JSON, or passes a limit |
    /// | `schema` | The answer has the wrong shape for the type |
    /// | `domain` | An invariant fails |
    ///
    /// ```
    /// use contract_core::{Layer, LlmContract};
    /// use serde::Deserialize;
    ///
    /// #[derive(Debug, Deserialize, LlmContract)]
    /// struct Vote {
    ///     #[invariant(range = 1..=5)]
    ///     stars: u8,
    /// }
    ///
    /// assert_eq!(Vote::check("```json\n{\"stars\": 4}\n```")?.stars, 4);
    ///
    /// let layer = |reply| Vote::check(reply).unwrap_err().layer();
    /// assert_eq!(layer("  "), Layer::Empty);
    /// assert_eq!(layer(r#"{"stars": "#), Layer::Truncation);
    /// assert_eq!(layer("Four stars."), Layer::Extract);
    /// assert_eq!(layer(r#"{"stars": 4,}"#), Layer::Parse);
    /// assert_eq!(layer(r#"{"stars": "4"}"#), Layer::Schema);
    /// assert_eq!(layer(r#"{"stars": 9}"#), Layer::Domain);
    /// # Ok::<(), contract_core::Rejection>(())
    /// ```
    ///
    /// A text alone cannot show that the provider failed, or that the model refused.
    /// [`Checker::check_completion`] runs those two layers as well.
    #[inline]
    fn check(reply: &str) -> Result<Accepted<Self>, Rejection>
    where
        Self: Checkable,
    {
        Self::checker().check(reply)
    }

    /// Does what [`check`](Self::check) does, for a type whose invariants read a context.
    ///
    /// # Errors
    /// Fails as [`check`](Self::check) does.
    fn check_with<C: ?Sized + 'static>(
        reply: &str,
        context: &C,
    ) -> Result<Accepted<Self>, Rejection>
    where
        Self: Checkable<C>,
    {
        Self::checker().context(context).check(reply)
    }

    /// Runs the invariants on a value that was built or edited in code.
    ///
    /// A float must be finite. A field with `as`, `opaque` or `format` is also written as JSON and
    /// held to its schema. If its `Serialize` cannot write that JSON, and the schema has a rule, the
    /// value is rejected with `bad_rule`. A `try_from` conversion does not run again.
    ///
    /// # Errors
    /// Gives a `domain` rejection if a rule fails.
    fn validate(value: Self) -> Result<Accepted<Self>, Rejection>
    where
        Self: Checkable,
    {
        Self::checker().validate(value)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Shaped> LlmContract for T {}

/// A contract that can be checked with a context of type `C`, or by default with none.
///
/// Every contract has this trait for the right `C`. Use it as the bound in generic code:
///
/// ```
/// use contract_core::Checkable;
///
/// fn is_good<T: Checkable>(reply: &str) -> bool {
///     T::check(reply).is_ok()
/// }
/// assert!(is_good::<Vec<u8>>("[1, 2]"));
/// ```
// A wrong context is reported by `IsContextOf`, so this message is for a missing derive.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an `LlmContract`",
    label = "its JSON shape is not known",
    note = "if the type is yours, add `#[derive(LlmContract)]` to it; in generic code, write the bound `Checkable`",
    note = "for chrono, jiff, time, uuid, ulid, url, rust_decimal, indexmap, smol_str or compact_str, turn on contract-core's feature of that name",
    note = "for any other type, put `#[contract(as = String)]` on the field, or `#[contract(opaque)]` if it has `JsonSchema`"
)]
pub trait Checkable<C: ?Sized = ()>: LlmContract {}

impl<C: ?Sized, T: Shaped> Checkable<C> for T where <T::__Partial as Beside<T>>::Type: Fits<C, Depth>
{}
