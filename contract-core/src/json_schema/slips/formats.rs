//! Refuses a string format that is not checked.

use serde_json::Value;

use crate::json::visible::quoted;
use crate::json_schema::assertions::format;
use crate::json_schema::load::graph::{Graph, Id};
use crate::json_schema::typo::likely_meant;
use crate::json_schema::vocabulary::allows;
use crate::verdict::SchemaError;

/// The formats that promise no syntax, with spaces between them. They say how an editor shows the
/// text, what it is about, or which type a generated program keeps it in.
const NOTES: &str = "password text textarea string html markdown code select color \
    binary path filepath file-path directory-path \
    topic flag-topic html-selector ports expose environment \
    float double int int8 int16 int32 int64 int128 uint uint8 uint16 uint32 uint64 uint128";

pub(super) fn refuse_unchecked(graph: &Graph, id: Id) -> Result<(), SchemaError> {
    let sub = &graph.subs[id];
    let Some(name) = sub.plain.get("format").and_then(Value::as_str) else {
        return Ok(());
    };
    if format::is_checked(name) || NOTES.split(' ').any(|note| note == name) {
        return Ok(());
    }
    // On a number, a format is a note. Beside a pattern, it is the name of what that checks.
    let is_a_note = graph.always_with(id).any(|part| {
        let checks = ["pattern", "enum", "const"];
        !allows(&part.types(), "string") || checks.iter().any(|it| part.plain.contains_key(*it))
    });
    if is_a_note {
        return Ok(());
    }
    let near = likely_meant(name.trim_start_matches("idn-"), format::checked());
    let fix = match near {
        Some(checked) => format!("use `{checked}`, or add a `pattern` that checks it"),
        None => "add a `pattern` that checks it, or move it to `description`".to_owned(),
    };
    let problem = format!("the format {} would not be checked", quoted(name));
    Err(SchemaError::new(sub.path_of("format"), problem, fix))
}
