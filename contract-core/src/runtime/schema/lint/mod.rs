//! Warns of places where a hand-written schema lets through more than its author meant.
//!
//! [`ignored`] finds keywords that check nothing, and [`loose`] finds schemas that leave out a
//! `type` or a `required`. Both look keywords up in [`vocabulary`]. To add a warning, write a
//! function in one of the two, call it from [`warnings`], and add a row to the test below.

mod ignored;
mod loose;
pub(crate) mod vocabulary;

use super::Judge;
use crate::model::SchemaError;

pub(crate) fn warnings(judge: &Judge) -> Vec<SchemaError> {
    let graph = &judge.graph;
    let typed_from_outside = loose::typed_from_outside(graph);
    let mut found = Vec::new();
    for (id, sub) in graph.subs.iter().enumerate() {
        ignored::unknown_keywords(sub, &mut found);
        ignored::hidden_keywords(judge, sub, &mut found);
        found.extend(ignored::unchecked_format(judge, sub));
        if !typed_from_outside.contains(&id) {
            let with_parts = graph.with_parts(id);
            loose::keywords_for_another_type(sub, &with_parts, &mut found);
            found.extend(loose::nothing_required(sub, &with_parts));
        }
    }
    found.extend(loose::passes_anything(&judge.document));
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::runtime::schema::Defaults;

    #[test]
    fn each_slip_gets_one_warning_at_its_place() {
        let defaults = Defaults {
            closed: true,
            formats: true,
        };
        for (schema, path, words) in [
            (
                json!({ "type": "integer", "minimun": 1 }),
                "#/minimun",
                "no JSON Schema keyword",
            ),
            (
                json!({ "type": "string", "format": "emial" }),
                "#/format",
                "not asserted",
            ),
            (json!({ "minimum": 1 }), "#", "passes any string"),
            (json!({ "maxLength": 1 }), "#", "passes any number"),
            (
                json!({ "type": "string", "minimum": 1 }),
                "#/minimum",
                "`number` only",
            ),
            (json!({ "properties": { "a": true } }), "#", "no `required`"),
            (json!({}), "#", "empty schema"),
        ] {
            let warnings = warnings(&Judge::new(schema.clone(), defaults).unwrap());
            assert_eq!(warnings.len(), 1, "{schema}");
            assert_eq!(warnings[0].path(), path, "{schema}");
            assert!(warnings[0].message().contains(words), "{schema}");
        }
    }
}
