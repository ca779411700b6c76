//! The public handle to a compiled contract, and the requests that are written from it.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use crate::check::compiled::Compiled;
use crate::check::{Check, Options, registry};
use crate::checker::Checker;
use crate::json::Json;
#[cfg(feature = "json-schema")]
use crate::json_schema::{Defaults, Judge, slips};
use crate::request::api::{Api, Target};
use crate::request::dialect::{Dialect, Lint};
use crate::shape::source::{Quoting, Source};
use crate::shape::types::Shaped;
use crate::verdict::{Accepted, Finding, Rejection, SchemaError, Severity};

/// A JSON Schema given at run time, ready to be sent to providers and to check replies.
///
/// Use it where the schema comes from a file, a user or another program. For a Rust type, use
/// [`LlmContract`](trait@crate::LlmContract). Clones are cheap.
///
/// ```
/// use contract_core::{Contract, Layer};
/// use serde_json::json;
///
/// let contract = Contract::new(json!({
///     "properties": { "grade": { "type": "integer", "minimum": 7 } },
///     "required": ["grade"],
/// }))?;
/// assert_eq!(contract.check("I give it {\"grade\": 8}.")?.as_str(), r#"{"grade":8}"#);
/// assert_eq!(contract.check(r#"{"grade": "8"}"#).unwrap_err().layer(), Layer::Schema);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Contract(Handle);

#[derive(Clone)]
enum Handle {
    /// The contract of a Rust type lives as long as the program, so a check counts no references.
    Static(&'static Compiled),
    Shared(Arc<Compiled>),
}

#[cfg(feature = "json-schema")]
impl Contract {
    /// Compiles a schema with this crate's defaults: an object that lists `properties` is closed
    /// unless it says otherwise, a keyword with no `type` implies its own, a keyword beside a
    /// `$ref` counts in every draft, and formats are asserted.
    ///
    /// ```
    /// use contract_core::Contract;
    /// use serde_json::json;
    ///
    /// assert!(Contract::new(json!({ "minimum": 7 }))?.check(r#""2""#).is_err());
    ///
    /// let error = Contract::new(json!({ "type": "integer", "maximun": 5 })).unwrap_err();
    /// assert_eq!(error.fix(), "did you mean `maximum`?");
    /// # Ok::<(), contract_core::SchemaError>(())
    /// ```
    ///
    /// # Errors
    /// Fails where [`plain`](Self::plain) does, and if the schema plainly means a check that would
    /// not happen: it has a misspelt keyword, curly quotation marks or an unknown format, or it is
    /// an example of a reply.
    pub fn new(schema: Value) -> Result<Self, SchemaError> {
        let judge = Judge::new(schema, Defaults::ALL)?;
        slips::refuse(&judge)?;
        Ok(Self::judged_by(judge))
    }

    /// Compiles a schema that another program wrote, such as an MCP server. It has the defaults of
    /// [`new`](Self::new), but is not refused for a slip, which the user could not mend.
    pub(crate) fn foreign(schema: Value) -> Result<Self, SchemaError> {
        Judge::new(schema, Defaults::ALL).map(Self::judged_by)
    }

    /// Compiles a schema as plain JSON Schema, without the defaults of [`new`](Self::new).
    ///
    /// # Errors
    /// Fails if the schema is invalid, has a `$ref` to another document, or has `$ref`s that loop.
    pub fn plain(schema: Value) -> Result<Self, SchemaError> {
        Judge::new(schema, Defaults::NONE).map(Self::judged_by)
    }

    /// Only the functions above name the judge, so a program that calls none does not link one.
    fn judged_by(judge: Judge) -> Self {
        Self::shared(Compiled::new(Source::Given(Arc::new(judge)), None))
    }
}

impl Contract {
    /// Gives the contract of a Rust type.
    #[inline]
    pub(crate) fn of<T: Shaped>() -> Self {
        Self(Handle::Static(registry::compiled::<T>()))
    }

    pub(crate) fn shared(compiled: Compiled) -> Self {
        Self(Handle::Shared(Arc::new(compiled)))
    }

    /// Gives the contract of a list of such values, to read from a [`Document`](crate::Document).
    /// A schema with `items` at its root is one already.
    ///
    /// # Errors
    /// Fails if one more level takes the schema past a limit.
    pub fn list(&self) -> Result<Self, SchemaError> {
        match self.compiled().source() {
            Source::Given(schema) if schema.closed().get("items").is_none() => {
                let list = Source::Given(schema.as_list()?);
                Ok(Self::shared(Compiled::new(list, None)))
            }
            _ => Ok(self.clone()),
        }
    }

    #[inline]
    pub(crate) fn compiled(&self) -> &Compiled {
        match &self.0 {
            Handle::Static(compiled) => compiled,
            Handle::Shared(compiled) => compiled,
        }
    }

    /// Makes a checker with the default options.
    pub fn checker(&self) -> Checker<Json> {
        Checker::of(self.clone())
    }

    /// Finds the answer in the text of a reply, and gives it if it fits the schema.
    ///
    /// # Errors
    /// The rejection names the first [layer](crate::Layer) that fails, and lists all that it found.
    pub fn check(&self, reply: &str) -> Result<Accepted<Json>, Rejection> {
        self.without_context().text(reply)
    }

    fn without_context(&self) -> Check<'_> {
        Check {
            contract: self.compiled(),
            options: Options::default(),
            context: &&(),
            quoting: Quoting::default(),
        }
    }

    /// Whether the schema has `x-quote`, so that its checker needs a [source](Checker::source).
    pub fn needs_source(&self) -> bool {
        self.compiled().needs_source()
    }

    /// Gives the schema in a provider's dialect.
    ///
    /// # Errors
    /// Fails if the dialect cannot express the schema. The error has the path and a way out.
    pub fn schema(&self, dialect: Dialect) -> Result<Value, SchemaError> {
        self.without_context().schema(dialect)
    }

    /// Gives the value of the `response_format` key of OpenAI's Chat Completions.
    ///
    /// ```
    /// use contract_core::Contract;
    /// use serde_json::json;
    ///
    /// let contract = Contract::new(json!({
    ///     "title": "Grade",
    ///     "properties": { "grade": { "type": "integer" } },
    /// }))?;
    /// let format = contract.response_format()?;
    /// assert_eq!(format["type"], "json_schema");
    /// assert_eq!(format["json_schema"]["name"], "Grade");
    /// # Ok::<(), contract_core::SchemaError>(())
    /// ```
    ///
    /// # Errors
    /// Fails as [`schema`](Self::schema) does.
    pub fn response_format(&self) -> Result<Value, SchemaError> {
        Ok(self.request_fields(Api::Chat)?["response_format"].take())
    }

    /// Gives the fields that ask for structured output, to merge into a request.
    ///
    /// # Errors
    /// Fails as [`schema`](Self::schema) does.
    pub fn request_fields(&self, target: impl Into<Target>) -> Result<Value, SchemaError> {
        self.without_context().request_fields(target.into())
    }

    /// Gives a strict tool that takes this schema as its arguments, as an entry of the API's tool
    /// list.
    ///
    /// # Errors
    /// Fails as [`schema`](Self::schema) does, or if a name breaks the provider's rules.
    pub fn tool(&self, target: impl Into<Target>) -> Result<Value, SchemaError> {
        self.without_context().tool(target.into())
    }

    /// Gives a compact description of the schema, for the prompt of a model with no schema mode.
    pub fn prompt(&self) -> String {
        self.without_context().prompt()
    }

    /// Reports what a dialect refuses, what it moves into descriptions, and how much of each of
    /// its limits is used.
    pub fn lint(&self, dialect: Dialect) -> Lint {
        self.without_context().lint(dialect)
    }

    /// Lists the places where the schema may let through more than its author meant, each with
    /// the fix. An example is an object with no `required`.
    pub fn warnings(&self) -> Vec<Finding> {
        let Source::Given(schema) = self.compiled().source() else {
            return Vec::new();
        };
        let warning = |lax: SchemaError| {
            Finding::new(
                Severity::Warning,
                lax.path(),
                lax.message(),
                Some(lax.fix()),
            )
        };
        schema.warnings().into_iter().map(warning).collect()
    }

    /// Gives the SHA-256, in hex, of the canonical form of the plain schema. The hash is the same
    /// on every machine and in every release.
    pub fn schema_hash(&self) -> &str {
        self.compiled().schema_hash()
    }
}

impl fmt::Debug for Contract {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Contract")
            .field("schema_hash", &self.schema_hash())
            .finish_non_exhaustive()
    }
}
