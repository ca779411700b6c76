//! The violations that the reader of shapes and the judge of schemas both report, so that a reply
//! gets the same words from either.

use serde_json::Value;

use super::{Nearest, SHORT_LIST, Violation};
use crate::json::path::Path;
use crate::json::visible::{push_excerpt, quoted};
use crate::json::{Doc, Flaw, Item, Kind};

/// Most messages fit in this many bytes, and so are written with one allocation.
const MESSAGE_ROOM: usize = 96;

impl Violation {
    /// `found` has none of the JSON Schema types that are `expected`.
    pub(crate) fn wrong_type(path: &Path<'_>, expected: &[&str], found: Item<'_>) -> Self {
        // "Expected an integer, found a number" would not say what is wrong.
        let is_fraction = found.kind() == Kind::Number && expected.contains(&"integer");
        let kind = if is_fraction {
            "fraction"
        } else {
            found.kind().name()
        };
        let mut message = String::with_capacity(MESSAGE_ROOM);
        message.push_str("expected ");
        for (index, name) in expected.iter().enumerate() {
            if index > 0 {
                message.push_str(" or ");
            }
            message.extend([article(name), name]);
        }
        message.extend([", found ", article(kind), kind]);
        Self::of(path, "type", message).quoting(found.raw())
    }

    /// `doc` has right syntax, but is not strict JSON.
    pub(crate) fn flaw(flaw: &Flaw, doc: &Doc<'_>) -> Self {
        let path = doc.root().path_to(flaw.at, &Path::Root);
        Self::of(&Path::Root, flaw.code, flaw.message).under(&path)
    }

    /// The object at `path` lacks a key that it must have.
    pub(crate) fn missing(path: &Path<'_>, key: &str) -> Self {
        Self::of(&path.key(key), "required", "is required, and missing")
    }

    /// The object at `path` has a key that is not among the `known` ones.
    pub(crate) fn unknown_key<'a>(
        path: &Path<'_>,
        key: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        let known = list(known.map(quoted));
        let message = if known.is_empty() {
            "unknown key; no keys are expected here".to_owned()
        } else {
            ["unknown key; expected one of ", &known].concat()
        };
        Self::of(&path.key(key), "unknown_key", message)
    }

    /// `found` is none of the variants with these `names`.
    pub(crate) fn not_among(
        path: &Path<'_>,
        names: impl Iterator<Item = String>,
        found: Item<'_>,
    ) -> Self {
        Self::of(path, "enum", format!("expected one of {}", list(names))).quoting(found.raw())
    }

    /// `found` is none of the `options` of an enum.
    pub(crate) fn not_one_of(path: &Path<'_>, options: &[&Value], found: Item<'_>) -> Self {
        if options.len() <= SHORT_LIST {
            return Self::not_among(path, options.iter().map(ToString::to_string), found);
        }
        // The nearest values would give the reply away, so only the model is told of them.
        let message = format!("expected one of {} allowed values", options.len());
        let violation = Self::of(path, "enum", message).quoting(found.raw());
        let mut nearest = match found.raw().parse() {
            Ok(number) => Nearest::to_number(number),
            Err(_) => Nearest::to_text(&found.text()),
        };
        for option in options {
            match option {
                Value::String(text) => nearest.offer_text(text),
                other => nearest.offer_number(other.as_f64().unwrap_or(f64::MAX), other),
            }
        }
        violation.hint(nearest.hint())
    }
}

fn article(type_name: &str) -> &'static str {
    match type_name {
        "null" => "",
        "array" | "object" | "integer" => "an ",
        _ => "a ",
    }
}

/// Joins the first 20 of `names` with commas, so that a large enum does not make a large message.
pub(crate) fn list(names: impl Iterator<Item = String>) -> String {
    let mut shown = String::with_capacity(MESSAGE_ROOM);
    for (index, name) in names.enumerate() {
        if index > 0 {
            shown.push_str(", ");
        }
        if index == SHORT_LIST {
            shown.push('…');
            break;
        }
        push_excerpt(&name, 60, &mut shown);
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_ends_after_twenty_names() {
        for (count, end) in [(1, "1"), (2, "1, 2"), (20, "19, 20"), (21, "19, 20, …")] {
            let text = list((1..=count).map(|number| number.to_string()));
            assert!(text.ends_with(end), "{text}");
        }
    }
}
