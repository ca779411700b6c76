//! All that the command prints. Results go to standard output, and messages to standard error.
//!
//! Every text passes through [`visible`], so nothing from a reply can act on the terminal.
//! [`mod@verdict`] shows a verdict to a person, and [`json`] shows it to a program.

mod json;
mod verdict;

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use contract_core::Finding;
use serde::Serialize;
use serde_json::ser::Formatter;

pub(crate) use json::{JsonVerdict, raw_json};
pub(crate) use verdict::{Verdict, rejection, repairs, repairs_of, verdict};

const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const BLUE: Style = AnsiColor::Blue.on_default().bold();
const BOLD: Style = Style::new().bold();

/// Replaces each character that could act on a terminal by its JSON escape. A text that is JSON
/// therefore keeps its value.
pub(crate) fn visible(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if acts_on_terminal(c) {
            let _ = write!(out, "\\u{:04x}", u32::from(c));
        } else {
            out.push(c);
        }
    }
    out
}

fn acts_on_terminal(c: char) -> bool {
    match c {
        '\n' | '\t' => false,
        // These are Unicode's own line breaks, and the marks that change the direction of text.
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => c.is_control(),
    }
}

/// Escapes line feeds too, so that no part of the text can pass for a message of ours.
pub(crate) fn one_line(text: &str) -> String {
    visible(text).replace('\n', "\\n")
}

/// Joins a finding's message and its fix.
pub(crate) fn message_and_fix(finding: &Finding) -> String {
    match &finding.fix {
        Some(fix) => format!("{}; {fix}", finding.message),
        None => finding.message.clone(),
    }
}

/// Prints a result on standard output.
pub(crate) fn line(text: impl Display) -> Result<()> {
    writeln!(io::stdout().lock(), "{}", visible(&text.to_string()))?;
    Ok(())
}

/// Prints a large result as one line of JSON, without holding all of it in memory.
pub(crate) fn json_line(value: &impl Serialize) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    let mut serializer = serde_json::Serializer::with_formatter(&mut out, VisibleStrings);
    value.serialize(&mut serializer).map_err(io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// Writes compact JSON whose strings have passed through [`visible`].
struct VisibleStrings;

impl Formatter for VisibleStrings {
    fn write_string_fragment<W>(&mut self, out: &mut W, fragment: &str) -> io::Result<()>
    where
        W: io::Write + ?Sized,
    {
        out.write_all(visible(fragment).as_bytes())
    }
}

/// Prints on standard error. If that fails, there is nowhere left to say so.
fn message(style: Style, label: &str, text: impl Display) {
    let text = visible(&text.to_string());
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}: {text}");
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_escapes() {
        for (text, shown, on_one_line) in [
            ("é\t", "é\t", "é\t"),
            ("a\r\nb", "a\\u000d\nb", "a\\u000d\\nb"),
            ("\u{1b}[2J", "\\u001b[2J", "\\u001b[2J"),
            ("\u{202e}", "\\u202e", "\\u202e"),
        ] {
            assert_eq!(visible(text), shown);
            assert_eq!(one_line(text), on_one_line);
        }
    }
}
