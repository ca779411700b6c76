//! Judges one line of a case file.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use contract_core::{Accepted, Case, Checker, Completion, Finding, Json, Layer, Rejection, Repair};
use serde_json::Value;

use crate::args::Eval;
use crate::document::{self, Document};
use crate::input;
use crate::output::{self, Verdict};

pub(super) struct Judge<'a> {
    args: &'a Eval,
    /// For rows that have no schema of their own.
    default: Option<(Checker<Json>, Value)>,
}

/// A row's own schema, compiled.
#[derive(Clone)]
struct OwnSchema {
    checker: Checker<Json>,
    warnings: Arc<[String]>,
}

/// All that is kept of a row.
pub(super) struct Row {
    pub(super) layer: Option<Layer>,
    /// The path and the code of each violation.
    pub(super) violations: Vec<(String, String)>,
    pub(super) repairs: Vec<Repair>,
    pub(super) schema_hash: String,
    pub(super) has_expectation: bool,
    pub(super) mismatch: Option<String>,
    pub(super) json: Option<String>,
    pub(super) reject: Option<String>,
    pub(super) key_warnings: Vec<String>,
    pub(super) schema_warnings: Option<Arc<[String]>>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(args: &'a Eval, schema: Option<Document>) -> Result<Self> {
        let compile = |schema: Document| {
            anyhow::Ok((
                args.options
                    .checker(&schema.contract_with_warnings(args.options.plain)?),
                schema.value,
            ))
        };
        Ok(Self {
            args,
            default: schema.map(compile).transpose()?,
        })
    }

    /// Rows mostly share a few schemas, so each thread keeps the last ones.
    fn own_schema(&self, schema: &str) -> Result<OwnSchema> {
        thread_local!(static COMPILED: RefCell<HashMap<String, OwnSchema>> = RefCell::default());
        COMPILED.with_borrow_mut(|compiled| {
            if let Some(own) = compiled.get(schema) {
                return Ok(own.clone());
            } else if compiled.len() >= 64 {
                compiled.clear();
            }
            let contract =
                document::compile(serde_json::from_str(schema)?, self.args.options.plain)
                    .context("the row's schema")?;
            let warnings = contract.warnings().iter().map(schema_warning).collect();
            let own = OwnSchema {
                checker: self.args.options.checker(&contract),
                warnings,
            };
            compiled.insert(schema.to_owned(), own.clone());
            Ok(own)
        })
    }

    fn verdict(
        &self,
        checker: &Checker<Json>,
        completion: &Completion,
    ) -> Result<Accepted<Json>, Rejection> {
        let options = &self.args.options;
        match completion.api() {
            None if options.envelope && completion.error().is_none() => {
                let mut envelope = Completion::read(completion.text());
                if let Some(own_finish) = completion.finish_reason() {
                    envelope = envelope.with_finish_reason(own_finish);
                }
                checker.check_completion(&options.finished(envelope))
            }
            _ if options.finish.is_some() => {
                checker.check_completion(&options.finished(completion.clone()))
            }
            _ => checker.check_completion(completion),
        }
    }

    pub(super) fn row(&self, line: Option<Vec<u8>>) -> Result<Row> {
        let line = line.with_context(|| {
            format!(
                "the line passes the limit of {} MiB",
                input::MAX_ENVELOPE >> 20
            )
        })?;
        let (case, options) = (
            Case::parse(str::from_utf8(&line).ok().context(input::NOT_TEXT)?)?,
            &self.args.options,
        );
        let own = case
            .schema()
            .map(|schema| self.own_schema(schema))
            .transpose()?;
        let checker = own
            .as_ref()
            .map(|own| &own.checker)
            .or(self.default.as_ref().map(|(checker, _)| checker));
        let checker = checker.context("the row has no `schema`; give one with --schema FILE")?;

        let verdict = self.verdict(checker, case.completion());
        let json = options.json.then(|| {
            let mut json = Verdict::new(verdict.as_ref(), checker.schema_hash());
            json.id = Some(case.id().and_then(|id| output::raw(id.as_str())));
            serde_json::to_string(&json)
        });
        let (rejection, schema) = (
            verdict.as_ref().err(),
            self.default.as_ref().map(|(_, schema)| schema),
        );
        let named = |mismatch| case.id().map(|id| format!("{id}: ")).unwrap_or_default() + mismatch;
        Ok(Row {
            layer: rejection.map(|rejection| rejection.layer()),
            violations: rejection
                .iter()
                .flat_map(|r| r.violations())
                .map(|v| (v.path().to_owned(), v.code().to_owned()))
                .collect(),
            repairs: verdict
                .as_ref()
                .map_or_else(|rejection| rejection.repairs(), |value| value.repairs())
                .to_vec(),
            schema_hash: checker.schema_hash().to_owned(),
            has_expectation: case.has_expectation(),
            mismatch: case
                .mismatch(&verdict, options.repair)
                .as_deref()
                .map(named),
            json: json.transpose()?,
            reject: rejection
                .filter(|_| self.args.rejects.is_some())
                .map(|rejection| case.to_row(schema, rejection.layer())),
            key_warnings: case.warnings().to_vec(),
            schema_warnings: own.as_ref().map(|own| Arc::clone(&own.warnings)),
        })
    }
}

fn schema_warning(finding: &Finding) -> String {
    let fix = finding
        .fix
        .as_ref()
        .map(|fix| format!("; {fix}"))
        .unwrap_or_default();
    format!(
        "the row's schema, at {}: {}{fix}",
        finding.path, finding.message
    )
}
