//! How the drafts of JSON Schema differ.

use jsonschema::Draft;
use serde_json::{Value, json};

/// The keyword that gives a schema its URI.
pub(crate) fn id_keyword(draft: Draft) -> &'static str {
    if draft == Draft::Draft4 { "id" } else { "$id" }
}

/// Whether the draft is from before 2019-09. In those, `$ref` hides the keywords beside it.
pub(crate) fn is_old(draft: Draft) -> bool {
    matches!(draft, Draft::Draft4 | Draft::Draft6 | Draft::Draft7)
}

/// Whether `keyword` belongs to another draft. The model is sent such a keyword, so we check it
/// ourselves.
pub(crate) fn is_foreign(keyword: &str, value: &Value, draft: Draft) -> bool {
    match keyword {
        "const" | "contains" | "propertyNames" => draft == Draft::Draft4,
        "if" => matches!(draft, Draft::Draft4 | Draft::Draft6),
        "dependentRequired"
        | "dependentSchemas"
        | "minContains"
        | "maxContains"
        | "unevaluatedItems"
        | "unevaluatedProperties" => is_old(draft),
        "prefixItems" | "$dynamicRef" => is_old(draft) || draft == Draft::Draft201909,
        "$recursiveRef" => draft != Draft::Draft201909,
        // A part that names a draft of its own may hold any of the above.
        "$schema" => Draft::default().detect(&json!({ "$schema": value })) != draft,
        _ => false,
    }
}
