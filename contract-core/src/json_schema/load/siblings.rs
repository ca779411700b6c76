//! Makes the keywords beside a `$ref` count in draft 7 and older, which pass over them.

use jsonschema::Draft;
use serde_json::{Map, Value, json};

use super::graph::Graph;
use super::{drafts, loader};
use crate::json_schema::vocabulary::{is_checking_keyword, is_extension, is_keyword};
use crate::verdict::SchemaError;

/// Gives the document with each `$ref` that hides a check moved under `allOf`, or `None` if there
/// is no such `$ref`.
pub(crate) fn unhidden(
    document: &Value,
    graph: &Graph,
    draft: Draft,
) -> Result<Option<Value>, SchemaError> {
    let hides_a_check_at = |pointer: &str| {
        let keywords = document.pointer(pointer).and_then(Value::as_object);
        keywords.is_some_and(hides_a_check)
    };
    if !drafts::is_old(draft) || !graph.subs.iter().any(|sub| hides_a_check_at(&sub.pointer)) {
        return Ok(None);
    }
    let mut unhidden = document.clone();
    for sub in loader::load_with_hidden(document, draft)?.subs {
        if let Some(Value::Object(keywords)) = unhidden.pointer_mut(&sub.pointer)
            && hides_a_check(keywords)
            && let Some(target) = keywords.shift_remove("$ref")
            && let Value::Array(parts) = keywords.entry("allOf").or_insert(json!([]))
        {
            parts.push(json!({ "$ref": target }));
        }
    }
    Ok(Some(unhidden))
}

/// An unknown keyword counts too, since it may be a slip for a check.
fn hides_a_check(keywords: &Map<String, Value>) -> bool {
    let may_check = |name: &String| {
        name != "$ref" && (is_checking_keyword(name) || !(is_keyword(name) || is_extension(name)))
    };
    keywords.contains_key("$ref") && keywords.keys().any(may_check)
}
