//! `gate`.

use anyhow::{Context, Result, anyhow};
use contract_core::{Decision, Gate, GateStep, SchemaError, Workflow};
use serde_json::Value;

use crate::document::{self, Document};
use crate::output::{self, Verdict};
use crate::{args, slate};

pub(crate) fn workflow(
    document: &Document,
    gate: impl Fn(Value) -> Result<Gate, SchemaError>,
) -> Result<Workflow> {
    Workflow::with(&document.value, gate)
        .map_err(|error| anyhow!("{}: {}", document.place(error.pointer()), error.message()))
}

fn find<'a>(workflow: &'a Workflow, id: Option<&str>, file: &str) -> Result<&'a GateStep> {
    match (workflow.steps(), id) {
        ([only], _) if id.is_none() || only.id().is_none() => Some(only),
        (_, id) => id.and_then(|id| workflow.step(id)),
    }
    .with_context(|| {
        let ids: Vec<_> = workflow.steps().iter().filter_map(GateStep::id).collect();
        let wanted = id.map_or("name a step with --step".to_owned(), |id| {
            format!("no step `{id}` has a gate")
        });
        format!(
            "{file}: {wanted}; the steps with `if` or `slateWrite` are: {}",
            if ids.is_empty() {
                "none".to_owned()
            } else {
                ids.join(", ")
            }
        )
    })
}

pub(crate) fn run(args: &args::Gate) -> Result<bool> {
    let (document, options) = (Document::load(&args.steps)?, &args.options);
    let workflow = workflow(&document, |schema| {
        Ok(options
            .checker(&document::compile(schema, options.plain)?)
            .into())
    })?;
    let step = find(&workflow, args.step.as_deref(), &document.name)?;
    step.warnings()
        .iter()
        .for_each(|warning| output::warning(document.warning(warning)));

    let decision = step.decide_completion(&options.reply(args.reply.as_deref())?);
    if decision.writes.is_empty() {
        report(&decision, step, args)?;
    } else {
        let root = args
            .slates
            .as_deref()
            .context("this step writes to a slate; say where with --slates DIR")?;
        let written = slate::write(root, &decision.writes)?;
        report(&decision, step, args)
            .context("cannot print the result")
            .map_err(|error| slate::saying_what_was_written(error, &written))?;
    }
    Ok(decision.verdict.is_ok())
}

fn report(decision: &Decision, step: &GateStep, args: &args::Gate) -> Result<()> {
    if args.options.json {
        let mut verdict = Verdict::new(decision.verdict.as_ref(), step.schema_hash());
        verdict.next = Some(decision.next.to_string());
        return verdict.print();
    }
    match &decision.verdict {
        Ok(value) => output::repairs(value.repairs()),
        Err(why) => output::rejection(why, Some(&args.options.source(args.reply.as_deref()))),
    }
    output::line(&decision.next)
}
