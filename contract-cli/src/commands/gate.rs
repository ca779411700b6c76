//! `gate` runs one gate of a workflow: it writes the step's entries, and prints where to go next.

use anyhow::{Context, Result, anyhow};
use contract_core::{Decision, Gate, GateStep, Workflow};

use super::Status;
use crate::args::GateArgs;
use crate::document::Document;
use crate::options::ensure_checked;
use crate::output::{self, JsonVerdict};
use crate::slate;

pub(super) fn run(args: &GateArgs) -> Result<Status> {
    let options = &args.options;
    let document = Document::load(&args.steps)?;
    let source = options.read_source()?;
    let workflow = document.workflow(|schema| {
        let contract = options.defaults().compile(schema)?;
        Ok(Gate::from(options.checker(&contract, source.clone())))
    })?;
    let id = args.step.as_deref();
    let step =
        find_step(&workflow, id).ok_or_else(|| no_such_step(&workflow, id, &document.name))?;
    for warning in step.warnings() {
        output::warning(document.warning(&warning));
    }

    let decision = step.decide_completion(&options.read_reply(args.reply.as_deref())?);
    ensure_checked(decision.verdict.as_ref())?;
    if decision.writes.is_empty() {
        print(&decision, step, args)?;
    } else {
        let root = args
            .slates
            .as_deref()
            .context("this step writes to a slate; say where with --slates DIR")?;
        let written = slate::write(root, &decision.writes)?;
        print(&decision, step, args)
            .context("cannot print the result")
            .map_err(|error| slate::saying_what_was_written(error, &written))?;
    }
    Ok(Status::passed_if(decision.verdict.is_ok()))
}

/// Finds the step that `--step` names. A workflow's only gate needs no name, and if that step has
/// no id of its own, it answers to any.
fn find_step<'a>(workflow: &'a Workflow, id: Option<&str>) -> Option<&'a GateStep> {
    if let [only] = workflow.steps()
        && (id.is_none() || only.id().is_none())
    {
        return Some(only);
    }
    workflow.step(id?)
}

fn no_such_step(workflow: &Workflow, id: Option<&str>, file: &str) -> anyhow::Error {
    let problem = match id {
        Some(id) => format!("no step `{id}` has a gate"),
        None => "name a step with --step".to_owned(),
    };
    let ids: Vec<_> = workflow.steps().iter().filter_map(GateStep::id).collect();
    let ids = if ids.is_empty() {
        "none".to_owned()
    } else {
        ids.join(", ")
    };
    anyhow!("{file}: {problem}; the steps with `if` or `slateWrite` are: {ids}")
}

fn print(decision: &Decision, step: &GateStep, args: &GateArgs) -> Result<()> {
    if args.options.json {
        return JsonVerdict::new(decision.verdict.as_ref(), step.schema_hash())
            .with_next(&decision.next)
            .print();
    }
    match &decision.verdict {
        Ok(value) => output::repairs(value.repairs()),
        Err(rejection) => {
            let reply_name = args.options.reply_name(args.reply.as_deref());
            output::rejection(rejection, Some(&reply_name));
        }
    }
    output::line(&decision.next)
}
