//! All that is worked out once for a contract, whether it comes from a Rust type or from a schema.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use crate::check::extract::Root;
use crate::check::list::List;
use crate::check::names::Names;
use crate::check::schema::one_pass::Plan;
use crate::request::dialect::{self, Dialect, Lint, Purpose};
use crate::shape::build::{Audience, Builder};
use crate::shape::context::Context;
use crate::shape::source::{GivenSchema, RootForm, SchemaJudge, Source};
use crate::shape::types::Shaped;
use crate::shape::types::parts::walk_whole;
use crate::shape::{Kind, Maps, RulesOnJson, Shape, hash};
use crate::verdict::{SchemaError, Violation};

/// A compiled contract. Each part is built when it is first needed, and is read without a lock
/// from then on.
pub(crate) struct Compiled {
    source: Source,
    /// Runs the invariants of the Rust type on its own JSON.
    pub(super) rules: Option<RulesOnJson>,
    /// The list of which a value is only a part, if it is one.
    pub(super) part_of: Option<List>,
    shape: OnceLock<Shape>,
    refusal: OnceLock<Option<String>>,
    names: OnceLock<Names>,
    plan: OnceLock<Plan>,
    root: OnceLock<Root>,
    hash: OnceLock<String>,
    has_lists: OnceLock<bool>,
    opaque_judge: OnceLock<Result<Arc<dyn SchemaJudge>, SchemaError>>,
    /// The written schemas, by dialect and then by [`Purpose`].
    schemas: OnceLock<Box<[[CachedSchema; 3]]>>,
}

type CachedSchema = OnceLock<Result<Value, SchemaError>>;

impl Compiled {
    pub(crate) fn new(source: Source, rules: Option<RulesOnJson>) -> Self {
        Self {
            source,
            rules,
            part_of: None,
            shape: OnceLock::new(),
            refusal: OnceLock::new(),
            names: OnceLock::new(),
            plan: OnceLock::new(),
            root: OnceLock::new(),
            hash: OnceLock::new(),
            has_lists: OnceLock::new(),
            opaque_judge: OnceLock::new(),
            schemas: OnceLock::new(),
        }
    }

    /// Makes the contract of a Rust type.
    pub(super) fn of<T: Shaped>() -> Self {
        Self::new(Source::Derived(T::__shape), Some(walk_whole::<T>))
    }

    /// Makes the contract of a part of this one's `list`. It goes by the same hash.
    pub(super) fn for_part(&self, source: Source, shape: Shape, list: List) -> Self {
        Self {
            part_of: Some(list),
            shape: shape.into(),
            hash: self.schema_hash().to_owned().into(),
            ..Self::new(source, self.rules)
        }
    }

    #[inline]
    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    pub(crate) fn shape(&self) -> &Shape {
        self.shape
            .get_or_init(|| Builder::shape(&self.source, Audience::Model))
    }

    /// Says why no value may be accepted, if a rule that is written would not run.
    #[inline]
    pub(crate) fn refusal(&self) -> Option<&str> {
        self.refusal
            .get_or_init(|| self.shape().refusal())
            .as_deref()
    }

    /// Readies violations for logs and for the model.
    pub(crate) fn screen(&self, violations: &mut [Violation]) {
        // A fault of the whole reply does not need the shape, which a run-time schema may lack yet.
        let is_derived = matches!(self.source, Source::Derived(_));
        for violation in violations
            .iter_mut()
            .filter(|each| is_derived || each.path() != "$")
        {
            self.names
                .get_or_init(|| Names::of(self.shape()))
                .screen(violation);
        }
    }

    /// Gives the steps of the one-pass reading.
    #[inline]
    pub(crate) fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Plan::new(self.shape()))
    }

    /// Gives the summary of the root by which extraction tells an answer from other JSON.
    pub(super) fn root(&self) -> &Root {
        self.root.get_or_init(|| Root::of(self.shape()))
    }

    /// Gives the judge of the keywords that `opaque` fields bring, if the type has such a field.
    pub(super) fn opaque_judge(&self) -> Option<&Result<Arc<dyn SchemaJudge>, SchemaError>> {
        let shape = self.shape();
        let compiler = shape.keyword_compiler?;
        Some(self.opaque_judge.get_or_init(|| compiler.for_shape(shape)))
    }

    pub(crate) fn schema_hash(&self) -> &str {
        self.hash.get_or_init(|| match &self.source {
            Source::Derived(_) => {
                let shape = Builder::shape(&self.source, Audience::Hash);
                hash::hash(&dialect::for_hash(&shape))
            }
            Source::Given(schema) => hash::hash(&schema.closed()),
        })
    }

    /// Whether this is a run-time schema with `x-quote`.
    pub(crate) fn needs_source(&self) -> bool {
        matches!(&self.source, Source::Given(schema) if schema.has_quotes())
    }

    /// Gives the name of the Rust type, or the `title` of the schema.
    pub(crate) fn title(&self) -> Option<&str> {
        let shape = self.shape();
        match (&self.source, &shape.root.kind) {
            (Source::Given(schema), _) => schema.title(),
            (Source::Derived(_), Kind::Ref(def)) => Some(&shape.defs[*def].name),
            (Source::Derived(_), _) => None,
        }
    }

    /// Writes the shape as plain JSON Schema with its annotations, even if a part of it is refused.
    pub(crate) fn plain_schema(&self, context: &dyn Context) -> Value {
        dialect::translate(self.shape(), Dialect::Plain, Purpose::Description, context).0
    }

    pub(crate) fn lint(&self, dialect: Dialect, context: &dyn Context) -> Lint {
        let mut lint = dialect::translate(self.shape(), dialect, Purpose::Answer, context).1;
        if self.sent_unchanged(dialect).is_some() {
            // The findings are about writing the shape, and the document is sent in its place.
            lint.findings.clear();
        }
        lint
    }

    /// Whether the contract has a `one_of` rule, whose list is a part of its schema.
    pub(crate) fn has_lists(&self) -> bool {
        let has_lists = || self.shape().nodes().any(|node| node.list.is_some());
        *self.has_lists.get_or_init(has_lists)
    }

    /// Gives the schema in a dialect, or the reason why the dialect cannot express it.
    pub(crate) fn written(
        &self,
        dialect: Dialect,
        purpose: Purpose,
        context: &dyn Context,
    ) -> Result<Value, SchemaError> {
        let write = || self.write(dialect, purpose, context);
        // A list belongs to one context, so a schema that has one is never kept for another.
        if self.has_lists() {
            return write();
        }
        let empty = || Dialect::ALL.iter().map(|_| Default::default()).collect();
        let schemas = self.schemas.get_or_init(empty);
        schemas[dialect as usize][purpose as usize]
            .get_or_init(write)
            .clone()
    }

    fn write(
        &self,
        dialect: Dialect,
        purpose: Purpose,
        context: &dyn Context,
    ) -> Result<Value, SchemaError> {
        if let Some(schema) = self.sent_unchanged(dialect) {
            return Ok(schema.whole(self.root_form(dialect, purpose)));
        }
        let (schema, lint) = dialect::translate(self.shape(), dialect, purpose, context);
        match lint.error() {
            Some(error) => Err(error),
            None => Ok(schema),
        }
    }

    /// Gives the run-time schema if the dialect takes all of JSON Schema. Such a dialect is sent
    /// the document itself, since a shape only approximates it.
    fn sent_unchanged(&self, dialect: Dialect) -> Option<&dyn GivenSchema> {
        match &self.source {
            Source::Given(schema) if dialect.profile().is_complete() => Some(&**schema),
            _ => None,
        }
    }

    fn root_form(&self, dialect: Dialect, purpose: Purpose) -> RootForm {
        if !dialect.profile().needs_object_root(purpose) {
            RootForm::AsGiven
        } else if self.shape().is_bare(Maps::AsObjects) {
            RootForm::Wrapped
        } else {
            RootForm::Object
        }
    }
}
