//! Recognises common mistakes in a case file: a misspelt key, which would otherwise be ignored
//! without a word, and a file that is not made of rows.

use super::CaseError;
use crate::json::Item;
use crate::json::visible::quoted;
use crate::verdict::typo::{letters, nearest};

/// The keys that a row can lack without an error.
const OPTIONAL_KEYS: [&str; 5] = ["expect", "finish", "repaired", "schema", "value"];

/// A key that looks like a misspelling of one that the row lacks.
pub(super) struct MisspeltKey<'a> {
    /// The key as it was written, quoted for a message.
    pub(super) written: String,
    pub(super) meant: &'static str,
    pub(super) value: Item<'a>,
}

pub(super) fn misspelt_keys(row: Item<'_>) -> Vec<MisspeltKey<'_>> {
    let mut found = Vec::new();
    for (key, value) in row.members() {
        if value.is_null() || OPTIONAL_KEYS.contains(&&*key) {
            continue;
        }
        if let Some(meant) = meant_key(&key)
            && row.get(meant).is_null()
        {
            found.push(MisspeltKey {
                written: quoted(&key),
                meant,
                value,
            });
        }
    }
    found
}

/// The optional key that `key` may stand for. Letter case and punctuation do not count.
fn meant_key(key: &str) -> Option<&'static str> {
    match letters(key).as_str() {
        "finishreason" | "stopreason" | "donereason" | "finished" => Some("finish"),
        "expectedvalue" | "expectvalue" | "expectedoutput" | "expectedjson" => Some("value"),
        "jsonschema" => Some("schema"),
        "except" | "excepted" => Some("expect"),
        word if word.starts_with("expect") => Some("expect"),
        word => nearest(word, OPTIONAL_KEYS, letters, |_| 1),
    }
}

/// Says why `line`, which is not a JSON value, cannot be read.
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

/// The message for a file that is one JSON array, whether on one line or on several.
pub(super) const ARRAY: &str =
    "this is a JSON array; write one object on each line, as `jq -c '.[]'` does";

#[cfg(test)]
mod tests {
    use super::meant_key;

    #[test]
    fn near_misses_are_told_from_notes() {
        let rows = [
            ("finish_reason", Some("finish")),
            ("Expected", Some("expect")),
            ("expected_value", Some("value")),
            ("shcema", Some("schema")),
            ("why", None),
            ("input", None),
        ];
        for (key, meant) in rows {
            assert_eq!(meant_key(key), meant, "{key}");
        }
    }
}
