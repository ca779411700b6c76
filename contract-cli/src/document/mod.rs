//! A schema or a workflow from a JSON or YAML file, and messages that point into that file.
//!
//! This module chooses the format and compiles the value. [`yaml`] parses YAML, and finds the line
//! of each value in either format.

mod yaml;

use std::cell::OnceCell;
use std::path::Path;

use anyhow::{Result, anyhow};
use contract_core::{Contract, Finding, Gate, LlmContract, Rejection, SchemaError, Workflow};
use serde_json::Value;

use crate::{input, output};
use yaml::{LineMap, SyntaxError};

const MAX_BYTES: usize = 16 << 20;

/// How many warnings of one kind a command other than `lint` prints.
pub(crate) const MAX_WARNINGS: usize = 10;

/// The defaults that a schema is read with.
#[derive(Clone, Copy)]
pub(crate) enum Defaults {
    /// The schema has the defaults of `Contract::new`.
    Strict,
    /// The schema means just what the JSON Schema standard says, as `--plain` asks.
    Plain,
}

impl Defaults {
    pub(crate) fn compile(self, schema: Value) -> Result<Contract, SchemaError> {
        match self {
            Self::Strict => Contract::new(schema),
            Self::Plain => Contract::plain(schema),
        }
    }
}

pub(crate) struct Document {
    /// What a message calls the file.
    pub(crate) name: String,
    pub(crate) value: Value,
    text: String,
    /// The lines of a JSON file are worked out only when a message needs one.
    lines: OnceCell<LineMap>,
}

impl Document {
    pub(crate) fn load(path: &Path) -> Result<Self> {
        let name = input::name(Some(path));
        let text = input::text(Some(path), MAX_BYTES)?;
        let (value, lines) = parse(path, &text)
            .map_err(|error| anyhow!("{name}:{}: {}", error.line, error.message))?;
        Ok(Self {
            name,
            value,
            text,
            lines,
        })
    }

    /// Turns a JSON Pointer into `file:line`.
    fn locate(&self, pointer: &str) -> String {
        // JSON is also YAML, so the YAML parser can find its lines.
        let lines = self.lines.get_or_init(|| match yaml::parse(&self.text) {
            Ok(node) => node.lines,
            Err(_) => LineMap::default(),
        });
        format!("{}:{}", self.name, lines.line_of(pointer))
    }

    /// Reads the document as a workflow. `make_gate` makes each gate from its schema.
    pub(crate) fn workflow(
        &self,
        make_gate: impl Fn(Value) -> Result<Gate, SchemaError>,
    ) -> Result<Workflow> {
        Workflow::with(&self.value, make_gate)
            .map_err(|error| anyhow!("{}: {}", self.locate(error.pointer()), error.message()))
    }

    /// Reads the document as a schema.
    pub(crate) fn contract(&self, defaults: Defaults) -> Result<Contract> {
        defaults
            .compile(self.value.clone())
            .map_err(|error| anyhow!("{}: {error}", self.locate(error.path())))
    }

    /// Reads the document as a schema to check replies by, and warns of where it is too lax.
    pub(crate) fn contract_with_warnings(&self, defaults: Defaults) -> Result<Contract> {
        let contract = self.contract(defaults)?;
        let warnings = contract.warnings();
        for finding in warnings.iter().take(MAX_WARNINGS) {
            output::warning(self.warning(finding));
        }
        if warnings.len() > MAX_WARNINGS {
            let more = warnings.len() - MAX_WARNINGS;
            output::warning(format_args!(
                "{}: and {more} more, which `lint` lists",
                self.name
            ));
        }
        Ok(contract)
    }

    /// Words a finding about this document as `file:line: message; fix`.
    pub(crate) fn warning(&self, finding: &Finding) -> String {
        let location = self.locate(&finding.path);
        output::visible(&format!("{location}: {}", output::message_and_fix(finding)))
    }
}

/// Parses the text as JSON, or else as YAML. The file's name only helps to word an error.
fn parse(path: &Path, text: &str) -> Result<(Value, OnceCell<LineMap>), SyntaxError> {
    // Our own check reads the JSON, because it refuses a repeated key and serde_json does not.
    let not_json = match Value::checker().check_stored(text) {
        Ok(value) => return Ok((value.into_inner(), OnceCell::new())),
        Err(rejection) => rejection,
    };
    let is_named_json = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    if is_named_json && text.trim_start().starts_with(['{', '[']) {
        return Err(json_error(&not_json, text));
    }

    let parsed = yaml::parse(text);
    if let Some(problem) = stray_opening(text) {
        // In YAML, what looks like a comment or a fence may be the start of a key.
        let is_mapping = parsed.as_ref().is_ok_and(|node| node.value.is_object());
        if is_named_json || !is_mapping {
            return Err(SyntaxError::new(1, problem));
        }
    }
    let node = parsed?;
    Ok((node.value, OnceCell::from(node.lines)))
}

fn json_error(rejection: &Rejection, text: &str) -> SyntaxError {
    let violation = rejection.violations().first();
    let line = match violation.and_then(|violation| violation.position()) {
        Some((line, _column)) => line,
        None => text.lines().count(),
    };
    let message = violation.map_or("", |violation| violation.message());
    let message = message.replace("the reply", "the file");
    SyntaxError::new(line, format!("not valid JSON: {message}"))
}

/// Says what is wrong with a file that starts as if it was pasted from a chat or from source code.
fn stray_opening(text: &str) -> Option<&'static str> {
    let text = text.trim_start();
    if text.starts_with("//") || text.starts_with("/*") {
        Some("the file starts with a comment, and JSON has none; remove it")
    } else if text.starts_with("```") || text.starts_with("~~~") {
        Some("the file starts with a Markdown fence; keep only what is inside it")
    } else {
        None
    }
}
