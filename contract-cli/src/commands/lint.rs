//! `lint` shows what providers refuse in a schema, and where a schema or a gate may be too lax.

use anyhow::Result;
use contract_core::{Dialect, Finding, Gate, GateStep};
use serde_json::Value;

use super::Status;
use crate::args::LintArgs;
use crate::document::{Defaults, Document};
use crate::output;

pub(super) fn run(args: &LintArgs) -> Result<Status> {
    let document = Document::load(&args.file)?;
    if is_workflow(&document.value) {
        return lint_workflow(&document);
    }
    match args.dialect {
        Some(dialect) => lint_schema(&document, &[dialect]),
        None => lint_schema(&document, Dialect::ALL),
    }
}

/// A schema may have an `if` too, so only the `jsonMatches` inside it marks a step.
fn is_workflow(value: &Value) -> bool {
    value.is_array()
        || value.get("slateWrite").is_some()
        || value["if"].get("jsonMatches").is_some()
}

fn lint_workflow(document: &Document) -> Result<Status> {
    let workflow = document.workflow(Gate::new)?;
    output::line(format_args!("gates: {}", workflow.steps().len()))?;
    let warnings: Vec<_> = workflow
        .steps()
        .iter()
        .flat_map(GateStep::warnings)
        .collect();
    print_warnings(document, &warnings)?;
    Ok(Status::passed_if(warnings.is_empty()))
}

fn lint_schema(document: &Document, dialects: &[Dialect]) -> Result<Status> {
    let contract = document.contract(Defaults::Strict)?;
    let warnings = contract.warnings();
    print_warnings(document, &warnings)?;
    let mut all_dialects_take_it = true;
    for &dialect in dialects {
        let lint = contract.lint(dialect);
        output::line(&lint)?;
        all_dialects_take_it &= lint.is_ok();
    }
    Ok(Status::passed_if(
        warnings.is_empty() && all_dialects_take_it,
    ))
}

fn print_warnings(document: &Document, warnings: &[Finding]) -> Result<()> {
    for warning in warnings {
        output::line(format_args!("warning: {}", document.warning(warning)))?;
    }
    Ok(())
}
