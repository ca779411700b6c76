//! The keywords that look at one value alone, and how each is put in words.

use serde_json::Value;

/// Each keyword, its code, and the words before and after its value.
const WORDING: [(&str, &str, &str, &str); 18] = [
    ("const", "const", "expected ", ""),
    ("enum", "enum", "expected one of ", ""),
    ("minimum", "minimum", "must be at least ", ""),
    ("maximum", "maximum", "must be at most ", ""),
    (
        "exclusiveMinimum",
        "exclusive_minimum",
        "must be more than ",
        "",
    ),
    (
        "exclusiveMaximum",
        "exclusive_maximum",
        "must be less than ",
        "",
    ),
    ("multipleOf", "multiple_of", "must be a multiple of ", ""),
    (
        "minLength",
        "min_length",
        "must have at least ",
        " characters",
    ),
    (
        "maxLength",
        "max_length",
        "must have at most ",
        " characters",
    ),
    ("pattern", "pattern", "must match the pattern ", ""),
    ("format", "format", "must have the format ", ""),
    ("minItems", "min_items", "must have at least ", " items"),
    ("maxItems", "max_items", "must have at most ", " items"),
    (
        "uniqueItems",
        "duplicate_item",
        "must not repeat an item",
        "",
    ),
    (
        "minProperties",
        "min_properties",
        "must have at least ",
        " entries",
    ),
    (
        "maxProperties",
        "max_properties",
        "must have at most ",
        " entries",
    ),
    (
        "dependentRequired",
        "dependent_required",
        "must have the keys that each of these needs: ",
        "",
    ),
    (
        "dependencies",
        "dependent_required",
        "must have the keys that each of these needs: ",
        "",
    ),
];

/// Whether `name` is one of these keywords.
pub(crate) fn is_assertion(name: &str) -> bool {
    WORDING.iter().any(|(keyword, ..)| *keyword == name)
}

/// What a keyword asks for, in words; `None` for one that holds a schema.
pub(crate) fn in_words(name: &str, value: &Value) -> Option<String> {
    let (_, _, before, after) = WORDING.iter().find(|(keyword, ..)| *keyword == name)?;
    Some(match value {
        Value::Bool(_) if name == "uniqueItems" => (*before).to_owned(),
        Value::String(text) if name != "const" => format!("{before}{text}"),
        _ if *value == 1 => format!(
            "{before}1{}",
            after.replace("ies", "y").trim_end_matches('s')
        ),
        _ => format!("{before}{value}{after}"),
    })
}

/// The name of each of these keywords, and the code of its violation.
pub(crate) fn names_and_codes() -> impl Iterator<Item = (&'static str, &'static str)> {
    WORDING.iter().map(|&(name, code, ..)| (name, code))
}
