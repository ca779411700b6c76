//! A schema or a workflow from a JSON or YAML file, and messages that point into it.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use contract_core::{Contract, Extract, Finding, LlmContract, SchemaError};
use serde_json::Value;

use crate::{input, output, yaml};

const MAX_BYTES: usize = 16 << 20;

/// How many warnings of one kind a command other than `lint` prints.
pub(crate) const MAX_WARNINGS: usize = 10;

pub(crate) struct Document {
    pub(crate) name: String,
    pub(crate) value: Value,
    text: String,
    /// Worked out only when it is needed for a JSON file.
    lines: std::cell::OnceCell<yaml::Lines>,
}

impl Document {
    pub(crate) fn load(path: &Path) -> Result<Self> {
        let (name, text) = (input::name(Some(path)), input::text(Some(path), MAX_BYTES)?);
        let is_json = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        // Our own check, since it refuses a repeated key.
        let (value, lines) = match Value::checker().extract(Extract::Off).check(&text) {
            Ok(value) => (value.into_inner(), Default::default()),
            Err(rejection) if is_json && text.trim_start().starts_with(['{', '[']) => {
                let (line, why) = rejection
                    .violations()
                    .first()
                    .map_or((None, ""), |v| (v.position(), v.message()));
                let line = line.map_or(text.lines().count(), |(line, _)| line);
                return Err(anyhow!(
                    "{name}:{line}: not valid JSON: {}",
                    why.replace("the reply", "the file")
                ));
            }
            Err(_) => match (yaml::parse(&text), stray_opening(&text)) {
                (Ok((value, lines)), None) => (value, lines.into()),
                // In YAML, `//` may open a key.
                (Ok((value @ Value::Object(_), lines)), Some(_)) if !is_json => {
                    (value, lines.into())
                }
                (_, Some(why)) => bail!("{name}:1: {why}"),
                (Err((line, why)), None) => bail!("{name}:{line}: {why}"),
            },
        };
        Ok(Self {
            name,
            value,
            text,
            lines,
        })
    }

    /// `file:line` for a JSON Pointer.
    pub(crate) fn place(&self, pointer: &str) -> String {
        let lines = self.lines.get_or_init(|| {
            yaml::parse(&self.text)
                .map(|(_, lines)| lines)
                .unwrap_or_default()
        });
        format!("{}:{}", self.name, lines.of(pointer))
    }

    pub(crate) fn contract(&self, plain: bool) -> Result<Contract> {
        compile(self.value.clone(), plain)
            .map_err(|error| anyhow!("{}: {error}", self.place(error.path())))
    }

    /// The contract, for a command that checks replies by it. Where it is too lax goes to standard error.
    pub(crate) fn contract_with_warnings(&self, plain: bool) -> Result<Contract> {
        let contract = self.contract(plain)?;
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

    pub(crate) fn warning(&self, finding: &Finding) -> String {
        let fix = finding
            .fix
            .as_ref()
            .map(|fix| format!("; {fix}"))
            .unwrap_or_default();
        output::visible(&format!(
            "{}: {}{fix}",
            self.place(&finding.path),
            finding.message
        ))
    }
}

/// What is wrong with a file that was pasted from a chat or from source code, if it starts like one.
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

pub(crate) fn compile(schema: Value, plain: bool) -> Result<Contract, SchemaError> {
    if plain {
        Contract::plain(schema)
    } else {
        Contract::new(schema)
    }
}
