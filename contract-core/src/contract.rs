//! A schema, compiled: the one thing that derived types and run-time schemas both become.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use crate::check::extract::Root;
use crate::check::schema::plan::Plan;
use crate::model::shape::build::Builder;
use crate::model::shape::{Kind, Maps, Node, Shape};
use crate::model::{Finding, SchemaError, Severity, hash};
use crate::reply::{Format, Target};
use crate::request::dialect::{self, Dialect, Lint, Purpose};
use crate::runtime::import;
use crate::runtime::schema::{self, Defaults, Judge};

/// A JSON Schema given at run time, ready to be sent to providers and to check replies. Clones are cheap.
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
pub struct Contract(Arc<Compiled>);

/// Each part is built when it is first needed, and read without a lock from then on.
#[derive(Default)]
struct Compiled {
    /// What builds the shape of a Rust type; `None` for a run-time schema.
    describe: Option<fn(&mut Builder) -> Node>,
    shape: OnceLock<Shape>,
    judge: OnceLock<Result<Judge, SchemaError>>,
    plan: OnceLock<Plan>,
    root: OnceLock<Root>,
    hash: OnceLock<String>,
    /// By dialect, then by whether it is for a tool.
    schemas: OnceLock<Box<[[Written; 2]]>>,
}

type Written = OnceLock<Result<Value, SchemaError>>;

impl Contract {
    /// Compiles a schema with this crate's defaults: an object that lists `properties` is closed unless it says
    /// otherwise, a root with `properties` is an object, and known formats are asserted.
    ///
    /// # Errors
    /// If the schema is invalid, has a `$ref` to another document, or has `$ref`s that loop.
    pub fn new(schema: Value) -> Result<Self, SchemaError> {
        Self::compile(
            schema,
            Defaults {
                closed: true,
                formats: true,
            },
        )
    }

    /// Compiles a schema as plain JSON Schema, without those defaults.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn plain(schema: Value) -> Result<Self, SchemaError> {
        Self::compile(
            schema,
            Defaults {
                closed: false,
                formats: false,
            },
        )
    }

    fn compile(schema: Value, defaults: Defaults) -> Result<Self, SchemaError> {
        let judge = OnceLock::from(Ok(Judge::new(schema, defaults)?));
        Ok(Self(Arc::new(Compiled {
            judge,
            ..Compiled::default()
        })))
    }

    pub(crate) fn derived(describe: fn(&mut Builder) -> Node) -> Self {
        Self(Arc::new(Compiled {
            describe: Some(describe),
            ..Compiled::default()
        }))
    }

    /// The schema in a provider's dialect.
    ///
    /// # Errors
    /// If the dialect cannot express it. The error has the path and a way out.
    pub fn schema(&self, dialect: Dialect) -> Result<Value, SchemaError> {
        self.written(dialect, Purpose::Answer).clone()
    }

    /// The fields that ask for structured output, to merge into a request.
    ///
    /// # Errors
    /// As for [`schema`](Self::schema).
    pub fn request_fields(&self, target: impl Into<Target>) -> Result<Value, SchemaError> {
        let target = target.into();
        let (name, schema) = (self.name(), self.schema(target.dialect)?);
        Ok(target.api.wire().format(Format {
            name: &name,
            description: self.shape().description(),
            schema,
        }))
    }

    /// A strict tool that takes this as its arguments, as an entry of the API's tool list.
    ///
    /// # Errors
    /// As for [`schema`](Self::schema), or if a name breaks the provider's rules.
    pub fn tool(&self, target: impl Into<Target>) -> Result<Value, SchemaError> {
        self.named_tool(target.into(), &self.name(), None)
    }

    /// A compact description for the prompt of a model with no schema mode.
    pub fn prompt(&self) -> String {
        dialect::prompt::prompt(
            &dialect::translate(self.shape(), Dialect::Plain, Purpose::Answer).0,
        )
    }

    /// What a dialect refuses, what moves into descriptions, and how much of each limit is used.
    pub fn lint(&self, dialect: Dialect) -> Lint {
        let mut lint = dialect::translate(self.shape(), dialect, Purpose::Answer).1;
        if self.given().is_some() && dialect.profile().is_complete() {
            lint.findings.clear();
        }
        lint
    }

    /// Where the schema lets through more than its author likely meant, each with the fix.
    pub fn warnings(&self) -> Vec<Finding> {
        let warn = |found: SchemaError| {
            Finding::new(
                Severity::Warning,
                found.path(),
                found.message(),
                Some(found.fix()),
            )
        };
        self.given()
            .map(schema::laxness::warnings)
            .into_iter()
            .flatten()
            .map(warn)
            .collect()
    }

    /// SHA-256, in hex, of the canonical form of the plain schema. It is the same on every machine and release.
    pub fn schema_hash(&self) -> &str {
        self.0.hash.get_or_init(|| match self.given() {
            Some(judge) => hash::hash(&schema::export::closed(judge)),
            None => {
                hash::hash(&dialect::translate(self.shape(), Dialect::Plain, Purpose::Answer).0)
            }
        })
    }

    /// The judge of a schema that was given at run time.
    fn given(&self) -> Option<&Judge> {
        self.0
            .judge
            .get()
            .filter(|_| !self.is_derived())?
            .as_ref()
            .ok()
    }

    #[inline]
    pub(crate) fn is_derived(&self) -> bool {
        self.0.describe.is_some()
    }

    pub(crate) fn shape(&self) -> &Shape {
        self.0.shape.get_or_init(|| {
            Builder::shape(self.is_derived(), |builder| {
                match (self.0.describe, self.given()) {
                    (Some(describe), _) => describe(builder),
                    (_, Some(judge)) => import::import(
                        builder,
                        &judge.document,
                        &judge.graph,
                        judge.defaults.closed,
                    ),
                    _ => Node::default(),
                }
            })
        })
    }

    pub(crate) fn judge(&self) -> &Result<Judge, SchemaError> {
        // A derived schema closes its objects itself.
        self.0.judge.get_or_init(|| {
            Judge::new(
                dialect::for_judge(self.shape()),
                Defaults {
                    closed: false,
                    formats: true,
                },
            )
        })
    }

    #[inline]
    pub(crate) fn plan(&self) -> &Plan {
        self.0.plan.get_or_init(|| Plan::new(self.shape()))
    }

    pub(crate) fn root(&self) -> &Root {
        self.0.root.get_or_init(|| Root::of(self.shape()))
    }

    /// The name of the response format, or of the tool.
    pub(crate) fn name(&self) -> String {
        let shape = self.shape();
        let name = match (self.given(), &shape.root.kind) {
            (Some(judge), _) => judge.document["title"]
                .as_str()
                .filter(|title| !title.is_empty()),
            (None, Kind::Ref(def)) => Some(&*shape.defs[*def].name),
            (None, _) => None,
        };
        dialect::safe_name(name.unwrap_or("answer"))
    }

    pub(crate) fn named_tool(
        &self,
        target: Target,
        name: &str,
        about: Option<&str>,
    ) -> Result<Value, SchemaError> {
        let schema = self.written(target.dialect, Purpose::Tool).clone()?;
        dialect::check_tool(name, &schema, target.dialect)?;
        Ok(target.api.wire().tool(Format {
            name,
            description: about.or(self.shape().description()),
            schema,
        }))
    }

    pub(crate) fn written(
        &self,
        dialect: Dialect,
        purpose: Purpose,
    ) -> &Result<Value, SchemaError> {
        let schemas = self
            .0
            .schemas
            .get_or_init(|| Dialect::ALL.iter().map(|_| Default::default()).collect());
        schemas[dialect as usize][purpose as usize].get_or_init(|| {
            let profile = dialect.profile();
            if let Some(judge) = self.given().filter(|_| profile.is_complete()) {
                let needs_object = profile.needs_object_root(purpose);
                let wrap = needs_object && self.shape().is_bare(Maps::AsObjects);
                return Ok(schema::export::whole(judge, wrap, needs_object));
            }
            let (schema, lint) = dialect::translate(self.shape(), dialect, purpose);
            lint.error().map_or(Ok(schema), Err)
        })
    }
}

impl fmt::Debug for Contract {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Contract")
            .field("schema_hash", &self.schema_hash())
            .finish_non_exhaustive()
    }
}
