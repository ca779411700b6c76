//! Standard output for results, and standard error for messages. Nothing from a reply reaches either as a control.

use std::fmt::{Display, Write as _};
use std::io::Write as _;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use contract_core::{Accepted, Json, Layer, Rejection, Repair, Violation};
use serde::Serialize;
use serde_json::value::RawValue;

const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const BLUE: Style = AnsiColor::Blue.on_default().bold();
const BOLD: Style = Style::new().bold();

/// `text` with each control character but tab and line feed as a JSON escape, so JSON keeps its value.
pub(crate) fn visible(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            let _ = write!(out, "\\u{:04x}", u32::from(c));
        } else {
            out.push(c);
        }
    }
    out
}

/// `text` as [`visible`] gives it, and on one line, so that no part of it can pass for a message of ours.
pub(crate) fn one_line(text: &str) -> String {
    visible(text).replace('\n', "\\n")
}

pub(crate) fn line(text: impl Display) -> Result<()> {
    Ok(writeln!(
        std::io::stdout().lock(),
        "{}",
        visible(&text.to_string())
    )?)
}

fn message(style: Style, label: &str, text: impl Display) {
    let _ = writeln!(
        anstream::stderr(),
        "{style}{label}{style:#}: {}",
        visible(&text.to_string())
    );
}

pub(crate) fn error(text: impl Display) {
    message(RED, "error", text);
}

pub(crate) fn warning(text: impl Display) {
    message(YELLOW, "warning", text);
}

pub(crate) fn note(text: impl Display) {
    message(BOLD, "note", text);
}

/// The verdict that `--json` prints.
#[derive(Serialize)]
pub(crate) struct Verdict<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) id: Option<Option<&'a RawValue>>,
    ok: bool,
    value: Option<&'a RawValue>,
    reject_layer: Option<Layer>,
    repairs: &'a [Repair],
    schema_hash: &'a str,
    violations: &'a [Violation],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) next: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) validation_attempts: Option<usize>,
}

/// JSON with its digits as they were written.
pub(crate) fn raw(json: &str) -> Option<&RawValue> {
    serde_json::from_str(json).ok()
}

impl<'a> Verdict<'a> {
    pub(crate) fn new(
        verdict: Result<&'a Accepted<Json>, &'a Rejection>,
        schema_hash: &'a str,
    ) -> Self {
        Self {
            id: None,
            ok: verdict.is_ok(),
            value: verdict.ok().and_then(|value| raw(value.as_str())),
            reject_layer: verdict.err().map(Rejection::layer),
            repairs: verdict.map_or_else(Rejection::repairs, Accepted::repairs),
            schema_hash: verdict.err().map_or(schema_hash, Rejection::schema_hash),
            violations: verdict.err().map_or(&[], Rejection::violations),
            next: None,
            validation_attempts: None,
        }
    }

    pub(crate) fn print(&self) -> Result<()> {
        line(serde_json::to_string(self)?)
    }
}

/// Prints the value, or explains the rejection. `source` names what its lines and columns point into.
pub(crate) fn verdict(
    verdict: Result<&Accepted<Json>, &Rejection>,
    source: Option<&str>,
) -> Result<()> {
    repairs(verdict.map_or_else(Rejection::repairs, Accepted::repairs));
    verdict
        .map_err(|found| rejection(found, source))
        .map_or(Ok(()), |value| line(&**value))
}

pub(crate) fn repairs(repairs: &[Repair]) {
    if !repairs.is_empty() {
        note(format_args!(
            "repaired: {}",
            repairs
                .iter()
                .map(|repair| repair.as_str())
                .collect::<Vec<_>>()
                .join(", ")
        ));
    }
}

/// A rejection in the manner of a compiler's error. It shows no value from the reply, since this may be a log.
pub(crate) fn rejection(rejection: &Rejection, source: Option<&str>) {
    let mut out = format!(
        "{RED}rejected[{}]{RED:#}{BOLD}: {}{BOLD:#}\n",
        rejection.layer(),
        headline(rejection.layer())
    );
    for violation in rejection.violations() {
        let place = match (violation.position(), source) {
            (Some((line, column)), Some(source)) => {
                format!(" ({}:{line}:{column})", one_line(source))
            }
            _ => String::new(),
        };
        let _ = writeln!(
            out,
            "  {BLUE}-->{BLUE:#} {}{place}",
            one_line(&violation.to_string())
        );
    }
    if rejection.omitted() > 0 {
        let _ = writeln!(out, "  {BLUE}...{BLUE:#} and {} more", rejection.omitted());
    }
    let help = match rejection.violations().first().map(Violation::code) {
        Some("syntax") => {
            Some("--repair mends only trailing commas, other quotes, unquoted keys and comments")
        }
        Some("several_answers") => Some("--pick first takes the first"),
        _ => None,
    };
    for help in help
        .filter(|_| source.is_some())
        .into_iter()
        .chain(rejection.refusal())
    {
        let _ = writeln!(out, "  {BLUE}={BLUE:#} {}", one_line(help));
    }
    let _ = write!(anstream::stderr(), "{out}");
}

fn headline(layer: Layer) -> &'static str {
    match layer {
        Layer::Provider => "the provider gave no finished reply",
        Layer::Refusal => "the request was declined",
        Layer::Empty => "the reply is empty",
        Layer::Truncation => "the reply is cut",
        Layer::Extract => "the reply has no one answer",
        Layer::Parse => "the answer is not strict JSON",
        Layer::Schema => "the answer does not fit the schema",
        _ => "the answer breaks a rule",
    }
}
