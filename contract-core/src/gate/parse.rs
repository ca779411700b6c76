//! Reads a workflow's steps. Inside a gate every key must be known, since a misspelt one would
//! check nothing.

use std::path::PathBuf;

use serde_json::Value;

use super::located::Located;
use super::step::{Branch, Destination};
use super::{Gate, GateError, GateStep, Next, WriteMode};
use crate::json::visible::quoted;
use crate::json_schema::typo::likely_meant;
use crate::verdict::{SchemaError, list};

type MakeGate<'a> = &'a dyn Fn(Value) -> Result<Gate, SchemaError>;

/// Reads all the steps, and gives those that have a gate.
pub(super) fn steps(document: &Value, make_gate: MakeGate<'_>) -> Result<Vec<GateStep>, GateError> {
    let all = list_steps(document)?;
    let ids = unique_ids(&all)?;
    let parser = StepParser {
        make_gate,
        jump_targets: document.is_array().then_some(ids),
    };
    let mut steps = Vec::new();
    for step in &all {
        steps.extend(parser.step(step)?);
    }
    Ok(steps)
}

fn list_steps(document: &Value) -> Result<Vec<Located<'_>>, GateError> {
    match document {
        Value::Array(steps) => {
            let locate = |(index, value)| Located {
                value,
                pointer: format!("/{index}"),
            };
            Ok(steps.iter().enumerate().map(locate).collect())
        }
        Value::Object(_) => Ok(vec![Located {
            value: document,
            pointer: String::new(),
        }]),
        _ => Err(GateError::new("", "expected a list of steps, or one step")),
    }
}

fn unique_ids(steps: &[Located<'_>]) -> Result<Vec<String>, GateError> {
    let mut ids = Vec::new();
    for member in steps.iter().filter_map(|step| step.get("id")) {
        let id = member.name()?;
        if ids.contains(&id) {
            return Err(member.error(format!("two steps have the id {}", quoted(&id))));
        }
        ids.push(id);
    }
    Ok(ids)
}

struct StepParser<'a> {
    make_gate: MakeGate<'a>,
    /// The ids that a jump may name. This is `None` for a single step, which may jump to any step
    /// of the workflow that it was taken from.
    jump_targets: Option<Vec<String>>,
}

impl StepParser<'_> {
    /// Reads a step, or gives `None` if it has no gate.
    fn step(&self, step: &Located<'_>) -> Result<Option<GateStep>, GateError> {
        refuse_slips(step)?;
        let mut branches = Vec::new();
        // An `if` that is a text or a flag is a condition of the program that runs the workflow.
        if let Some(condition) = step.get("if")
            && !condition.value.is_string()
            && !condition.value.is_boolean()
        {
            branches.push(self.condition(&condition)?);
        }
        if let Some(slate_write) = step.get("slateWrite") {
            branches.push(self.slate_write(&slate_write)?);
        }
        let mut branches = branches.into_iter();
        let Some(first) = branches.next() else {
            return Ok(None);
        };
        Ok(Some(GateStep {
            id: step.optional_name("id")?,
            first,
            second: branches.next(),
        }))
    }

    /// Makes a branch that checks by `schema`, writes nothing, and continues either way.
    fn branch(&self, schema: Located<'_>) -> Result<Branch, GateError> {
        let gate = (self.make_gate)(schema.value.clone()).map_err(|error| {
            let pointer = format!("{}{}", schema.pointer, error.path().trim_start_matches('#'));
            GateError::new(&pointer, error.message()).with_fix(error.fix())
        })?;
        Ok(Branch {
            gate,
            pointer: schema.pointer,
            then: Next::Continue,
            otherwise: Next::Continue,
            write: None,
        })
    }

    fn condition(&self, condition: &Located<'_>) -> Result<Branch, GateError> {
        condition.allow_only(&["jsonMatches", "then", "else"])?;
        let mut branch = self.branch(condition.require("jsonMatches")?)?;
        if let Some(then) = condition.get("then") {
            branch.then = self.next(&then)?;
            if let Some(write) = then.get("write") {
                write.allow_only(&["to", "from", "field", "on"])?;
                branch.write = Some(destination(&write)?);
            }
        }
        if let Some(otherwise) = condition.get("else") {
            if let Some(write) = otherwise.get("write") {
                return Err(write
                    .error("nothing is written without a match, so `write` belongs under `then`"));
            }
            branch.otherwise = self.next(&otherwise)?;
        }
        Ok(branch)
    }

    fn slate_write(&self, slate_write: &Located<'_>) -> Result<Branch, GateError> {
        slate_write.allow_only(&["to", "from", "field", "on", "match"])?;
        let destination = destination(slate_write)?;
        let mut branch = self.branch(slate_write.require("match")?)?;
        branch.write = Some(destination);
        Ok(branch)
    }

    /// Reads where a `then` or an `else` goes.
    fn next(&self, outcome: &Located<'_>) -> Result<Next, GateError> {
        if outcome.is_word("continue") {
            return Ok(Next::Continue);
        }
        if !outcome.value.is_object() {
            return Err(outcome.error("expected `continue`, or a mapping with `jump` or `write`"));
        }
        outcome.allow_only(&["jump", "write"])?;
        let Some(jump) = outcome.get("jump") else {
            return Ok(Next::Continue);
        };
        jump.allow_only(&["stepId"])?;
        let target = jump.require("stepId")?;
        let id = target.name()?;
        if let Some(ids) = &self.jump_targets
            && !ids.contains(&id)
        {
            let error = target.error(format!("no step has the id {}", quoted(&id)));
            return Err(error.with_fix(format!("the steps are {}", list(ids.iter().cloned()))));
        }
        Ok(Next::Jump(id))
    }
}

/// A step may have any key. But a key that is nearly one of ours, or one of ours at the wrong
/// level, can only be a slip, and it would switch the gate off.
fn refuse_slips(step: &Located<'_>) -> Result<(), GateError> {
    let Some(members) = step.value.as_object() else {
        return Err(step.error("expected a step, as a mapping"));
    };
    for key in members.keys() {
        if matches!(key.as_str(), "jsonMatches" | "then" | "else") {
            return Err(step
                .error_at(key, format!("`{key}` belongs under `if`"))
                .with_fix("indent it"));
        }
        // `if` is so short that `id` is one edit away, so only its letter case can be a slip.
        let meant = if key.eq_ignore_ascii_case("if") {
            Some("if")
        } else {
            likely_meant(key, ["slateWrite"])
        };
        if let Some(meant) = meant
            && meant != key
        {
            return Err(step
                .unknown_key(key)
                .with_fix(format!("did you mean `{meant}`?")));
        }
    }
    Ok(())
}

/// Reads the keys that `write` and `slateWrite` share.
fn destination(write: &Located<'_>) -> Result<Destination, GateError> {
    let mode = match write.get("on") {
        None => WriteMode::Append,
        Some(on) if on.is_word("append") => WriteMode::Append,
        Some(on) if on.is_word("replace") => WriteMode::Replace,
        Some(on) => return Err(on.error("expected `append` or `replace`")),
    };
    if let Some(from) = write.get("from")
        && !from.is_word("output")
    {
        return Err(from.error("expected `output`"));
    }
    Ok(Destination {
        path: slate_path(&write.require("to")?)?,
        mode,
        field: write.optional_name("field")?,
    })
}

fn slate_path(to: &Located<'_>) -> Result<PathBuf, GateError> {
    to.allow_only(&["slate", "folder", "file"])?;
    let mut members = vec![to.require("slate")?];
    members.extend(to.get("folder"));
    members.push(to.require("file")?);

    let mut path = PathBuf::new();
    for member in members {
        let name = member.name()?;
        if could_leave_folder(&name) {
            let problem = format!("the name {} could leave the slates' folder", quoted(&name));
            return Err(member.error(problem).with_fix("use a plain relative name"));
        }
        path.extend(name.split('/'));
    }
    Ok(path)
}

/// Applies the rules of every system at once, so that a workflow means the same everywhere.
fn could_leave_folder(name: &str) -> bool {
    name.split('/')
        .any(|part| part.trim_matches(['.', ' ']).is_empty() || part.contains(['\\', ':']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_relative_names_stay_in_the_folder() {
        for name in ["notes.md", "a/b", ".hidden", "a..b"] {
            assert!(!could_leave_folder(name), "{name}");
        }
        for name in ["..", "a/../b", "/etc", "a/", ".. ", "C:notes", r"a\b"] {
            assert!(could_leave_folder(name), "{name}");
        }
    }
}
