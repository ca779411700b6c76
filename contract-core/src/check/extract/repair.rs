//! Mends syntax, token by token. It closes nothing, renames nothing and changes no value.

use std::fmt::Write;

use crate::reply::text::loose;
use crate::verdict::Repair;

/// Adds a kind of repair to the list, unless it is there already.
pub(super) fn note(repairs: &mut Vec<Repair>, kind: Repair) {
    if !repairs.contains(&kind) {
        repairs.push(kind);
    }
}

/// The mended text, which may still not be JSON, and the kinds of repair that were made.
///
/// It is `None` if there is nothing to mend, or if mending would take a guess.
pub(super) fn mend(text: &str) -> Option<(String, Vec<Repair>)> {
    let mut mender = Mender {
        out: String::with_capacity(text.len()),
        repairs: Vec::new(),
        last: ' ',
    };
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = mender.token(first, rest)?;
        rest = &rest[length..];
    }
    if mender.repairs.is_empty() {
        return None;
    }
    Some((mender.out.trim().to_owned(), mender.repairs))
}

struct Mender {
    out: String,
    repairs: Vec<Repair>,
    /// The first character of the last token that was neither white space nor a comment.
    last: char,
}

impl Mender {
    /// Writes the token that `rest` starts with, and gives its length.
    fn token(&mut self, first: char, rest: &str) -> Option<usize> {
        if let Some(length) = loose::comment(rest) {
            self.comment(&rest[..length])?;
            return Some(length);
        }
        let mut length = first.len_utf8();
        if loose::closing_quote(first).is_some() {
            length = loose::string(rest)?;
            self.string(&rest[..length])?;
        } else if first.is_alphabetic() || matches!(first, '_' | '$') {
            length = loose::word(rest);
            self.word(&rest[..length], &rest[length..]);
        } else if first == ',' && self.is_trailing_comma(&rest[1..]) {
            note(&mut self.repairs, Repair::TrailingComma);
        } else {
            self.out.push(first);
        }
        if !first.is_whitespace() {
            self.last = first;
        }
        Some(length)
    }

    /// Drops a comment. One that never ends may hide part of the answer, so it is not mended.
    fn comment(&mut self, comment: &str) -> Option<()> {
        if let Some(body) = comment.strip_prefix("/*")
            && !body.ends_with("*/")
        {
            return None;
        }
        note(&mut self.repairs, Repair::Comment);
        // The space keeps `1/**/2` from becoming `12`.
        self.out.push(' ');
        Some(())
    }

    /// Whether a comma follows an item and comes just before a closing bracket.
    fn is_trailing_comma(&self, after: &str) -> bool {
        let follows_item = !matches!(self.last, '{' | '[' | ',');
        follows_item && loose::significant(after).starts_with(['}', ']'])
    }

    /// Writes a bare word. A key gets its quotes, and a literal of Python becomes JSON's.
    fn word(&mut self, word: &str, after: &str) {
        let is_key = matches!(self.last, '{' | ',') && loose::significant(after).starts_with(':');
        if is_key {
            note(&mut self.repairs, Repair::UnquotedKey);
            self.out.extend(["\"", word, "\""]);
        } else if let Some(literal) = json_for_python(word) {
            note(&mut self.repairs, Repair::PythonLiteral);
            self.out.push_str(literal);
        } else {
            self.out.push_str(word);
        }
    }

    /// Writes a string, which comes with its own quotes, between JSON's.
    fn string(&mut self, quoted: &str) -> Option<()> {
        let mut chars = quoted.chars();
        let open = chars.next();
        let close = chars.next_back();
        match open {
            Some('"') => {}
            Some('\'') => note(&mut self.repairs, Repair::SingleQuotes),
            _ => note(&mut self.repairs, Repair::CurlyQuotes),
        }
        self.out.push('"');
        while let Some(c) = chars.next() {
            match c {
                '\\' => self.escape(chars.next(), close),
                // In `{“a": 1, "b”: 2}` it would be a guess whether this quote ends the string.
                '"' if open != Some('\'') && may_follow_string(chars.as_str()) => return None,
                '"' => self.out.push_str("\\\""),
                '\0'..='\u{1f}' => {
                    note(&mut self.repairs, Repair::ControlCharacter);
                    let _ = write!(self.out, "\\u{:04x}", u32::from(c));
                }
                _ => self.out.push(c),
            }
        }
        self.out.push('"');
        Some(())
    }

    /// Writes an escape. JSON has none for the other quotes, so those lose their backslash.
    fn escape(&mut self, escaped: Option<char>, closing_quote: Option<char>) {
        let is_other_quote = escaped.is_some() && escaped == closing_quote && escaped != Some('"');
        if !is_other_quote {
            self.out.push('\\');
        }
        self.out.extend(escaped);
    }
}

fn json_for_python(word: &str) -> Option<&'static str> {
    match word {
        "True" => Some("true"),
        "False" => Some("false"),
        "None" => Some("null"),
        _ => None,
    }
}

/// Whether `text` starts as what comes after a string in JSON does.
fn may_follow_string(text: &str) -> bool {
    text.trim_start().starts_with([':', ',', '}', ']'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_slip_is_mended_and_named() {
        let table = [
            ("[1,]", "[1]", Repair::TrailingComma),
            (r"['it\'s']", r#"["it's"]"#, Repair::SingleQuotes),
            ("[“a”]", r#"["a"]"#, Repair::CurlyQuotes),
            ("{None: 1}", r#"{"None": 1}"#, Repair::UnquotedKey),
            ("[None]", "[null]", Repair::PythonLiteral),
            ("[1/**/2]", "[1 2]", Repair::Comment),
            ("[\"a\tb\"]", r#"["a\u0009b"]"#, Repair::ControlCharacter),
        ];
        for (text, mended, kind) in table {
            assert_eq!(mend(text), Some((mended.to_owned(), vec![kind])), "{text}");
        }
    }

    #[test]
    fn what_would_take_a_guess_is_left() {
        for text in ["[1]", "[,]", "[1,] /* and", "[1, 'a", r#"{“a": 1, "b”: 2}"#] {
            assert_eq!(mend(text), None, "{text}");
        }
    }
}
