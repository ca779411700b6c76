//! Judges one line of a case file. This runs on many threads, so it prints nothing about a row.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use contract_core::{
    Accepted, Case, Checker, Completion, Contract, Finding, Json, Layer, Rejection, Repair,
};
use serde_json::Value;

use crate::args::EvalArgs;
use crate::document::Document;
use crate::lines::Line;
use crate::output::{self, JsonVerdict};

/// How many of the rows' own schemas a thread keeps compiled.
const MAX_CACHED_SCHEMAS: usize = 64;

pub(super) struct Judge<'a> {
    args: &'a EvalArgs,
    default_schema: Option<DefaultSchema>,
    /// The text of `--source`, for rows that have no `input`.
    default_source: Option<Arc<str>>,
}

/// A contract, and a checker of it that has `--source`. That reads the source once for all rows.
#[derive(Clone)]
struct Schema {
    contract: Contract,
    checker: Checker<Json>,
}

impl Schema {
    fn new(contract: Contract, args: &EvalArgs, source: Option<&Arc<str>>) -> Self {
        let source = source.filter(|_| contract.needs_source()).cloned();
        let checker = args.options.checker(&contract, source);
        Self { contract, checker }
    }
}

/// The schema of `--schema`, for rows that have none of their own.
struct DefaultSchema {
    schema: Schema,
    value: Value,
}

/// A row's own schema, compiled.
#[derive(Clone)]
struct OwnSchema {
    schema: Schema,
    warnings: Arc<[String]>,
}

/// All that is kept of a row once it is judged.
pub(super) struct JudgedRow {
    /// The layer that rejected the reply, if one did.
    pub(super) layer: Option<Layer>,
    /// The path and the code of each violation.
    pub(super) violations: Vec<(String, String)>,
    pub(super) repairs: Vec<Repair>,
    pub(super) schema_hash: String,
    pub(super) has_expectation: bool,
    /// How the verdict differs from what the row expects.
    pub(super) mismatch: Option<String>,
    /// The line to print with `--json`.
    pub(super) json_line: Option<String>,
    /// The line to keep with `--rejects`.
    pub(super) rejects_line: Option<String>,
    pub(super) key_warnings: Vec<String>,
    pub(super) schema_warnings: Option<Arc<[String]>>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(args: &'a EvalArgs) -> Result<Self> {
        let default_source = args.options.read_source()?;
        let mut default_schema = None;
        if let Some(path) = &args.schema {
            let document = Document::load(path)?;
            let contract = document.contract_with_warnings(args.options.defaults())?;
            default_schema = Some(DefaultSchema {
                schema: Schema::new(contract, args, default_source.as_ref()),
                value: document.value,
            });
        }
        Ok(Self {
            args,
            default_schema,
            default_source,
        })
    }

    /// Judges a line. An error means that the line is broken, and not that its reply is rejected.
    pub(super) fn judge(&self, line: Line) -> Result<JudgedRow> {
        let case = Case::parse(line.text()?)?;
        if let Some(schema) = case.schema() {
            let own = self.own_schema(schema)?;
            let mut row = self.judge_case(&case, &own.schema)?;
            row.schema_warnings = Some(own.warnings);
            return Ok(row);
        }
        match &self.default_schema {
            Some(default) => self.judge_case(&case, &default.schema),
            None => bail!("the row has no `schema`; give one with --schema FILE"),
        }
    }

    fn judge_case(&self, case: &Case, schema: &Schema) -> Result<JudgedRow> {
        let mut checker = schema.checker.clone();
        if schema.contract.needs_source() {
            match case.input() {
                Some(input) => checker = checker.source(input),
                None if self.default_source.is_some() => {}
                None => bail!("the schema has `x-quote`, and the row has no `input` to look in"),
            }
        }
        let checker = &checker;
        let verdict = self.check(checker, case.completion());
        let mut row = JudgedRow {
            layer: None,
            violations: Vec::new(),
            repairs: output::repairs_of(verdict.as_ref()).to_vec(),
            schema_hash: checker.schema_hash().to_owned(),
            has_expectation: case.has_expectation(),
            mismatch: self.mismatch(case, &verdict),
            json_line: None,
            rejects_line: None,
            key_warnings: case.warnings().to_vec(),
            schema_warnings: None,
        };
        if self.args.options.json {
            let json = JsonVerdict::new(verdict.as_ref(), checker.schema_hash());
            row.json_line = Some(json.with_id(case.id().map(|id| id.as_str())).to_line()?);
        }
        if let Err(rejection) = &verdict {
            row.layer = Some(rejection.layer());
            for violation in rejection.violations() {
                row.violations
                    .push((violation.path().to_owned(), violation.code().to_owned()));
            }
            if self.args.rejects.is_some() {
                let schema = self.default_schema.as_ref().map(|default| &default.value);
                row.rejects_line = Some(case.to_row(schema, rejection.layer()));
            }
        }
        Ok(row)
    }

    /// Checks a row's reply, as `--envelope` and `--finish` ask.
    fn check(
        &self,
        checker: &Checker<Json>,
        reply: &Completion,
    ) -> Result<Accepted<Json>, Rejection> {
        let options = &self.args.options;
        let is_plain_text = reply.api().is_none() && reply.error().is_none();
        if options.envelope && is_plain_text {
            let mut envelope = Completion::read(reply.text());
            if let Some(own_finish) = reply.finish_reason() {
                envelope = envelope.with_finish_reason(own_finish);
            }
            checker.check_completion(&options.apply_finish(envelope))
        } else if options.finish.is_some() {
            checker.check_completion(&options.apply_finish(reply.clone()))
        } else {
            checker.check_completion(reply)
        }
    }

    fn mismatch(&self, case: &Case, verdict: &Result<Accepted<Json>, Rejection>) -> Option<String> {
        let mismatch = case.mismatch(verdict, self.args.options.repair)?;
        match case.id() {
            Some(id) => Some(format!("{id}: {mismatch}")),
            None => Some(mismatch),
        }
    }

    /// Compiles a row's own schema. Rows mostly share a few, so each thread keeps the last ones.
    fn own_schema(&self, schema: &str) -> Result<OwnSchema> {
        thread_local!(static CACHE: RefCell<HashMap<String, OwnSchema>> = RefCell::default());
        CACHE.with_borrow_mut(|cache| {
            if let Some(own) = cache.get(schema) {
                return Ok(own.clone());
            }
            if cache.len() >= MAX_CACHED_SCHEMAS {
                cache.clear();
            }
            let options = &self.args.options;
            let value = serde_json::from_str(schema)?;
            let contract = options
                .defaults()
                .compile(value)
                .context("the row's schema")?;
            let own = OwnSchema {
                warnings: contract.warnings().iter().map(schema_warning).collect(),
                schema: Schema::new(contract, self.args, self.default_source.as_ref()),
            };
            cache.insert(schema.to_owned(), own.clone());
            Ok(own)
        })
    }
}

fn schema_warning(finding: &Finding) -> String {
    format!(
        "the row's schema, at {}: {}",
        finding.path,
        output::message_and_fix(finding)
    )
}
