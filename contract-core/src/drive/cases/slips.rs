//! Slips in writing a case file: a misspelt key, which would be passed over in silence, and a file of another form.

use super::CaseError;
use crate::json::Item;
use crate::json::visible::quoted;

/// The keys that a row can lack without an error.
const OPTIONAL_KEYS: [&str; 5] = ["expect", "finish", "repaired", "schema", "value"];

/// Each key of `row` that looks meant for one that the row lacks, with that one and the value.
pub(super) fn misspelt_keys(row: Item<'_>) -> Vec<(String, &'static str, Item<'_>)> {
    let mut found = Vec::new();
    for (key, value) in row.members() {
        if value.is_null() || OPTIONAL_KEYS.contains(&&*key) {
            continue;
        }
        if let Some(meant) = meant_key(&key)
            && row.get(meant).is_null()
        {
            found.push((quoted(&key), meant, value));
        }
    }
    found
}

fn meant_key(key: &str) -> Option<&'static str> {
    let letters = key.chars().filter(|c| c.is_alphanumeric()).take(32);
    let word: String = letters.flat_map(char::to_lowercase).collect();
    match word.as_str() {
        "finishreason" | "stopreason" | "donereason" | "finished" => Some("finish"),
        "expectedvalue" | "expectvalue" | "expectedoutput" | "expectedjson" => Some("value"),
        "jsonschema" => Some("schema"),
        "except" | "excepted" => Some("expect"),
        word if word.starts_with("expect") => Some("expect"),
        word => OPTIONAL_KEYS.into_iter().find(|known| {
            known.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(known, word) <= 1
        }),
    }
}

/// Says why `line`, which is no JSON value, cannot be read.
pub(super) fn not_json(line: &str) -> CaseError {
    let opens_array = line
        .strip_prefix('[')
        .map(str::trim_start)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('{'));
    if opens_array {
        return CaseError::of_file(ARRAY);
    }
    if line == "{" {
        return CaseError::of_file(
            "this object is spread over several lines; write each row on one line",
        );
    }
    if line.contains('\r') {
        return CaseError::of_row(
            "the lines here end with CR alone; save the file with LF or CRLF line ends",
        );
    }
    CaseError::of_row("not valid JSON")
}

pub(super) const ARRAY: &str =
    "this is a JSON array; write one object on each line, as `jq -c '.[]'` does";
