//! Mends syntax, token by token. It closes nothing, renames nothing and changes no value.

use std::fmt::Write;

use crate::model::verdict::Repair;
use crate::reply::text::loose;

pub(super) fn note(repairs: &mut Vec<Repair>, kind: Repair) {
    if !repairs.contains(&kind) {
        repairs.push(kind);
    }
}

/// The mended text and the kinds of repair made; `None` if there is nothing to mend. The result may still not be JSON.
pub(super) fn mend(text: &str) -> Option<(String, Vec<Repair>)> {
    let (mut out, mut repairs) = (String::with_capacity(text.len()), Vec::new());
    // The last character that is neither white space nor comment.
    let mut last = ' ';
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        if let Some(comment) = loose::comment(rest) {
            if rest.starts_with("/*") && !rest[2..comment].ends_with("*/") {
                return None;
            }
            note(&mut repairs, Repair::Comment);
            // A space, so that `1/**/2` does not become `12`.
            out.push(' ');
            rest = &rest[comment..];
            continue;
        } else if loose::closing_quote(c).is_some() {
            length = loose::string(rest)?;
            string(&rest[..length], &mut out, &mut repairs)?;
        } else if c.is_alphabetic() || matches!(c, '_' | '$') {
            length = loose::word(rest);
            let word = &rest[..length];
            let literal = [("True", "true"), ("False", "false"), ("None", "null")]
                .into_iter()
                .find(|x| x.0 == word);
            if matches!(last, '{' | ',') && loose::significant(&rest[length..]).starts_with(':') {
                note(&mut repairs, Repair::UnquotedKey);
                out.extend(["\"", word, "\""]);
            } else if let Some((_, json)) = literal {
                note(&mut repairs, Repair::PythonLiteral);
                out.push_str(json);
            } else {
                out.push_str(word);
            }
        } else if c == ','
            && !matches!(last, '{' | '[' | ',')
            && loose::significant(&rest[1..]).starts_with(['}', ']'])
        {
            note(&mut repairs, Repair::TrailingComma);
        } else {
            out.push(c);
        }
        if !c.is_whitespace() {
            last = c;
        }
        rest = &rest[length..];
    }
    (!repairs.is_empty()).then(|| (out.trim().to_owned(), repairs))
}

/// Writes a string, given with its quotes, in JSON's.
fn string(quoted: &str, out: &mut String, repairs: &mut Vec<Repair>) -> Option<()> {
    let mut chars = quoted.chars();
    let (open, close) = (chars.next(), chars.next_back());
    match open {
        Some('"') => {}
        Some('\'') => note(repairs, Repair::SingleQuotes),
        _ => note(repairs, Repair::CurlyQuotes),
    }
    out.push('"');
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some(next) if Some(next) == close && next != '"' => out.push(next),
                next => out.extend(Some('\\').into_iter().chain(next)),
            },
            // In `{“a": 1, "b”: 2}` it would be a guess whether the straight quote ends the string.
            '"' if open != Some('\'')
                && chars
                    .as_str()
                    .trim_start()
                    .starts_with([':', ',', '}', ']']) =>
            {
                return None;
            }
            '"' => out.push_str("\\\""),
            '\0'..='\u{1f}' => {
                note(repairs, Repair::ControlCharacter);
                let _ = write!(out, "\\u{:04x}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out.push('"');
    Some(())
}
