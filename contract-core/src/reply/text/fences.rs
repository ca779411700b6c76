//! Reads a Markdown fence: its label, its body, and whether that is a block.

use std::ops::Range;

use super::blocks::{Place, Syntax};
use super::lookahead::may_open;
use super::reader::Reader;
use super::{bare_calls, loose, marks, trimmed};
use crate::json::{Kind, ScanError};
use crate::verdict::Fault;

/// The body of a `json` fence that starts with a bracket, if nothing around the fence could open a block or a mark.
pub(crate) fn only_fence(text: &str) -> Option<&str> {
    let start = text.bytes().position(may_open)?;
    let end = text.bytes().rposition(may_open)? + 1;
    let body = text
        .get(start..end)?
        .strip_prefix("```json")?
        .strip_suffix("```")?
        .trim_ascii();
    // A word after the closing marks may be the label of another fence.
    let opens_another = text[end..].starts_with(char::is_alphabetic);
    let has_call = |prose| bare_calls::in_prose(text, prose).next().is_some();
    let is_plain = !opens_another && !has_call(0..start) && !has_call(end..text.len());
    (body.starts_with(['{', '[']) && is_plain).then_some(body)
}

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Json,
    None,
    OtherLanguage,
    /// Gemma writes a call in a fence labelled `tool_code`, and its result in one labelled `tool_output`.
    Call,
}

/// The body of a fence, and where the text goes on after it.
struct Body {
    span: Range<usize>,
    syntax: Syntax,
    next: usize,
}

impl Reader<'_> {
    /// Reads the fence that opens at `open`, and says where to go on.
    pub(super) fn fence(&mut self, open: usize) -> Result<usize, Fault> {
        let text = self.ahead.text;
        let (label, start) = self.label(open);
        let place = match label {
            Label::Json | Label::None => Place::Fence,
            Label::OtherLanguage => Place::ForeignFence,
            Label::Call => return Err(self.leaked_call(open)),
        };
        if start == text.len() {
            if label == Label::Json {
                self.add_block(start..start, Syntax::Cut, place);
            }
            return Ok(start);
        }
        let value = self.first_value(start);
        let Some(body) = self.body(open, start, value.as_ref()) else {
            return Ok(if label == Label::OtherLanguage {
                self.past_first_bracket(start)
            } else {
                start
            });
        };
        let is_block = match label {
            // Source code around a value is prose.
            Label::OtherLanguage => value.is_some_and(|(span, _)| span.end >= body.span.end),
            Label::None => value.is_some() || looks_like_json(&text[body.span.clone()]),
            Label::Json | Label::Call => true,
        };
        if is_block && !body.span.is_empty() {
            self.add_block(body.span, body.syntax, place);
        }
        Ok(body.next)
    }

    /// The label of the fence that opens at `open`, and where its body starts.
    fn label(&mut self, open: usize) -> (Label, usize) {
        let text = self.ahead.text;
        let mark = text.as_bytes()[open];
        let info = text[open + self.ahead.run(open)..].trim_start_matches([' ', '\t']);
        let length = info
            .find(|c: char| !c.is_ascii_alphanumeric() && !"+#-_.".contains(c))
            .unwrap_or(info.len());
        // In "```42```" the word is the body.
        let word = if info.as_bytes().get(length) == Some(&mark) {
            ""
        } else {
            &info[..length]
        };
        let mut body = &info[word.len()..];
        // More words on the label's line, such as `title="a.json"`, are not part of the body.
        if !word.is_empty()
            && body
                .trim_start_matches(' ')
                .starts_with(|c: char| c.is_ascii_alphabetic())
        {
            let line = memchr::memchr2(b'\n', mark, body.as_bytes()).unwrap_or(body.len());
            self.ahead.spend(line);
            if body[line..].starts_with('\n') {
                body = &body[line..];
            }
        }
        let label = if word.is_empty() {
            Label::None
        } else if ["json", "jsonc", "json5"]
            .iter()
            .any(|name| word.eq_ignore_ascii_case(name))
        {
            Label::Json
        } else if marks::names_a_call(word) {
            Label::Call
        } else {
            Label::OtherLanguage
        };
        (label, text.len() - body.trim_start().len())
    }

    /// The value that the body at `start` begins with, after any comments.
    fn first_value(&mut self, start: usize) -> Option<(Range<usize>, Syntax)> {
        let text = self.ahead.text;
        let at = text.len() - loose::significant(&text[start..]).len();
        self.ahead.spend(at - start);
        if matches!(Kind::starting(&text[at..])?, Kind::Array | Kind::Object) {
            let (end, syntax) = self.extent(at)?;
            return Some((at..end, syntax));
        }
        match self.ahead.end_of_json(at) {
            Ok(end) if !text[end..].starts_with(char::is_alphanumeric) => {
                Some((at..end, Syntax::Json))
            }
            Err(ScanError::Cut) => Some((at..text.len(), Syntax::Cut)),
            _ => None,
        }
    }

    /// The body that starts at `start`. A fence that is never closed ends with its first value, and has no body
    /// without one.
    fn body(
        &mut self,
        open: usize,
        start: usize,
        value: Option<&(Range<usize>, Syntax)>,
    ) -> Option<Body> {
        let text = self.ahead.text;
        let after_value = value.map_or(start, |(span, _)| span.end);
        if let Some(close) = self.ahead.closing_fence(open, after_value) {
            let span = trimmed(text, start..close);
            let is_json = value == Some(&(span.clone(), Syntax::Json));
            let syntax = if is_json {
                Syntax::Json
            } else {
                Syntax::Broken
            };
            return Some(Body {
                span,
                syntax,
                next: close + self.ahead.run(close),
            });
        }
        let (span, syntax) = value?;
        let (end, syntax) = if *syntax != Syntax::Json {
            (span.end, *syntax)
        } else if !text[span.start..].starts_with(['{', '[']) {
            // Only the end of the line shows that a bare scalar is all of the value.
            let rest_of_line = text[span.end..].split('\n').next().unwrap_or_default();
            let syntax = if rest_of_line.trim().is_empty() {
                Syntax::Json
            } else {
                Syntax::Broken
            };
            (span.end + rest_of_line.len(), syntax)
        } else if span.start > start {
            (span.end, Syntax::Broken)
        } else {
            (span.end, Syntax::Json)
        };
        Some(Body {
            span: trimmed(text, start..end),
            syntax,
            next: end,
        })
    }

    /// Where to go on after code in a fence that is never closed. Its first value is no answer, so that is skipped.
    fn past_first_bracket(&mut self, start: usize) -> usize {
        let bytes = self.ahead.text.as_bytes();
        let Some(found) = memchr::memchr3(b'{', b'[', b'`', &bytes[start..]) else {
            return start;
        };
        let at = start + found;
        if bytes[at] == b'`' {
            return start;
        }
        self.extent(at).map_or(at + 1, |(end, _)| end)
    }
}

/// Whether the body of a fence with no label is an attempt at JSON. Words before it, as in "Corrected: {..}", do not
/// make it prose.
fn looks_like_json(body: &str) -> bool {
    body.starts_with(['{', '[']) || (body.ends_with(['}', ']']) && body.contains("\":"))
}
