//! Finds keywords that a check ignores: unknown ones, hidden ones, and unknown formats.

use serde_json::Value;

use super::vocabulary::{self, is_checking_keyword, is_keyword};
use crate::json::visible::quoted;
use crate::model::SchemaError;
use crate::runtime::schema::Judge;
use crate::runtime::schema::judge::library;
use crate::runtime::schema::load::subschema::Subschema;
use crate::runtime::typo::likely_meant;

pub(super) fn unknown_keywords(sub: &Subschema, found: &mut Vec<SchemaError>) {
    for name in sub.plain.keys() {
        let is_extension = name.starts_with("x-") && !is_slip_for_quote(name);
        if !is_extension && !is_keyword(name) {
            let problem = format!(
                "{} is no JSON Schema keyword, so it checks nothing",
                quoted(name)
            );
            found.push(SchemaError::new(
                sub.path_of(name),
                problem,
                fix_for_unknown(name),
            ));
        }
    }
}

fn is_slip_for_quote(name: &str) -> bool {
    name != "x-quote" && strsim::osa_distance(&name.to_lowercase(), "x-quote") <= 1
}

fn fix_for_unknown(name: &str) -> String {
    if is_slip_for_quote(name) {
        return "did you mean `x-quote`?".to_owned();
    }
    if name == "nullable" {
        return "add `\"null\"` to a list in `type`".to_owned();
    }
    if name.contains(['“', '”', '‘', '’']) {
        return "use straight quotation marks".to_owned();
    }
    if name
        .split_once(':')
        .is_some_and(|(keyword, _)| is_keyword(keyword))
    {
        return "put a space after the colon".to_owned();
    }
    match likely_meant(name, vocabulary::keywords()) {
        Some(keyword) => format!("did you mean `{keyword}`?"),
        None => "remove it, or move it under `properties` if it is a field".to_owned(),
    }
}

/// Warns of the keywords that a `$ref` hides in an old draft.
pub(super) fn hidden_keywords(judge: &Judge, sub: &Subschema, found: &mut Vec<SchemaError>) {
    if !sub.hides_keywords {
        return;
    }
    let Some(Value::Object(keywords)) = judge.document.pointer(&sub.pointer) else {
        return;
    };
    for name in keywords.keys() {
        // Generators often repeat the target's `type` beside a `$ref`, which does no harm.
        if is_checking_keyword(name) && name != "$ref" && name != "type" {
            let problem = format!("in this draft, `{name}` beside `$ref` checks nothing");
            found.push(SchemaError::new(
                sub.path_of(name),
                problem,
                "put the `$ref` under `allOf`",
            ));
        }
    }
}

/// Warns of a format of JSON Schema's that we cannot assert, or of a slip for one that we can. Any
/// other format is taken for the author's own note.
pub(super) fn unchecked_format(judge: &Judge, sub: &Subschema) -> Option<SchemaError> {
    let format = sub.plain.get("format")?.as_str()?;
    if !judge.settings.formats {
        return None;
    }
    let options = library::options(judge.settings);
    let known = options.known_formats(judge.settings.draft);
    if known.contains(&format) {
        return None;
    }
    let fix = match format.strip_prefix("idn-") {
        Some(ascii @ ("email" | "hostname")) => format!("use `{ascii}`, or add a `pattern`"),
        _ => format!("did you mean `{}`?", likely_meant(format, known)?),
    };
    let problem = format!(
        "the format {} is not asserted, so it checks nothing",
        quoted(format)
    );
    Some(SchemaError::new(sub.path_of("format"), problem, fix))
}
