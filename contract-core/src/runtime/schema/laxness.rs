//! Places where a hand-written schema lets through more than its author meant.

use serde_json::{Map, Value};

use super::graph::{Graph, Sub, pointer_to};
use super::{Judge, SchemaError, library};
use crate::json::visible::quoted;
use crate::runtime::typo::likely_meant;

/// The type that a keyword applies to, and a value that passes because it is of another type.
pub(crate) fn subject(keyword: &str) -> Option<(&'static str, &'static str)> {
    Some(match keyword {
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            ("number", "any string")
        }
        "minLength" | "maxLength" | "pattern" | "format" => ("string", "any number"),
        "minItems" | "maxItems" | "uniqueItems" | "items" | "prefixItems" | "contains"
        | "minContains" | "maxContains" => ("array", "any string"),
        "required" | "properties" | "minProperties" | "maxProperties" | "propertyNames" => {
            ("object", "any string")
        }
        _ => return None,
    })
}

const KEYWORDS: &str = "$anchor $comment $defs $dynamicAnchor $dynamicRef $id $recursiveAnchor $recursiveRef $ref \
    $schema $vocabulary additionalItems additionalProperties allOf anyOf const contains contentEncoding \
    contentMediaType contentSchema default definitions dependencies dependentRequired dependentSchemas deprecated \
    description else enum examples exclusiveMaximum exclusiveMinimum format id if items maxContains maxItems \
    maxLength maxProperties maximum minContains minItems minLength minProperties minimum multipleOf not oneOf \
    pattern patternProperties prefixItems properties propertyNames readOnly required then title type \
    unevaluatedItems unevaluatedProperties uniqueItems writeOnly";

/// The keywords that only name or describe a schema, or hold definitions.
const NOTES: &str = "$anchor $comment $defs $dynamicAnchor $id $recursiveAnchor $schema $vocabulary contentSchema \
    default definitions deprecated description examples id readOnly title writeOnly";

fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

fn is_checking_keyword(name: &str) -> bool {
    is_among(KEYWORDS, name) && !is_among(NOTES, name)
}

pub(crate) fn warnings(judge: &Judge) -> Vec<SchemaError> {
    let graph = &judge.graph;
    let typed_from_outside = typed_from_outside(graph);
    let mut found = Vec::new();
    for (id, sub) in graph.subs.iter().enumerate() {
        unknown_keywords(sub, &mut found);
        hidden_keywords(judge, sub, &mut found);
        found.extend(unchecked_format(judge, sub));
        if !typed_from_outside[id] {
            let whole = graph.whole(id);
            keywords_for_another_type(sub, &whole, &mut found);
            found.extend(nothing_required(sub, &whole));
        }
    }
    found.extend(passes_anything(&judge.document));
    found
}

/// Whether each subschema is a part or a test that gets its type from the schema that it stands in.
fn typed_from_outside(graph: &Graph) -> Vec<bool> {
    let mut starts = Vec::new();
    for (id, sub) in graph.subs.iter().enumerate() {
        if graph.always_with(id).any(|part| !part.types().is_empty()) {
            starts.extend(sub.parts());
        }
        starts.extend(
            [sub.condition, sub.then, sub.otherwise, sub.not, sub.names]
                .into_iter()
                .flatten(),
        );
    }
    let mut typed = vec![false; graph.subs.len()];
    for id in graph.reach(starts.into_iter(), Sub::parts) {
        typed[id] = true;
    }
    typed
}

fn place_of(sub: &Sub, keyword: &str) -> String {
    pointer_to(&format!("#{}", sub.pointer), keyword)
}

fn unknown_keywords(sub: &Sub, found: &mut Vec<SchemaError>) {
    for name in sub.plain.keys() {
        if !name.starts_with("x-") && !is_among(KEYWORDS, name) {
            let problem = format!(
                "{} is no JSON Schema keyword, so it checks nothing",
                quoted(name)
            );
            found.push(SchemaError::new(
                place_of(sub, name),
                problem,
                fix_for_unknown(name),
            ));
        }
    }
}

fn fix_for_unknown(name: &str) -> String {
    if name == "nullable" {
        return "add `\"null\"` to a list in `type`".to_owned();
    }
    if name.contains(['“', '”', '‘', '’']) {
        return "use straight quotation marks".to_owned();
    }
    if name
        .split_once(':')
        .is_some_and(|(keyword, _)| is_among(KEYWORDS, keyword))
    {
        return "put a space after the colon".to_owned();
    }
    match likely_meant(name, KEYWORDS.split(' ')) {
        Some(keyword) => format!("did you mean `{keyword}`?"),
        None => "remove it, or move it under `properties` if it is a field".to_owned(),
    }
}

fn hidden_keywords(judge: &Judge, sub: &Sub, found: &mut Vec<SchemaError>) {
    if !sub.hides_keywords {
        return;
    }
    let beside = judge
        .document
        .pointer(&sub.pointer)
        .and_then(Value::as_object)
        .into_iter()
        .flatten();
    // Generators often repeat the target's `type` here, which does no harm.
    for (name, _) in
        beside.filter(|(name, _)| is_checking_keyword(name) && !is_among("$ref type", name))
    {
        let problem = format!("in this draft, `{name}` beside `$ref` checks nothing");
        found.push(SchemaError::new(
            place_of(sub, name),
            problem,
            "put the `$ref` under `allOf`",
        ));
    }
}

/// A format of JSON Schema's that we cannot assert, or a slip for one that we can. Any other format is a note.
fn unchecked_format(judge: &Judge, sub: &Sub) -> Option<SchemaError> {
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
    Some(SchemaError::new(place_of(sub, "format"), problem, fix))
}

/// `whole` is the subschema with all its parts.
fn keywords_for_another_type(sub: &Sub, whole: &[&Sub], found: &mut Vec<SchemaError>) {
    let is_typed = whole.iter().any(|sub| {
        ["type", "enum", "const"]
            .iter()
            .any(|name| sub.plain.contains_key(*name))
    });
    let types = sub.types();
    let structural = [
        sub.properties.as_ref().map(|_| "properties"),
        sub.items.map(|_| "items"),
    ];
    for name in sub
        .plain
        .keys()
        .map(String::as_str)
        .chain(structural.into_iter().flatten())
    {
        let Some((kind, passes)) = subject(name) else {
            continue;
        };
        if !is_typed {
            let problem = format!("`{name}` without `type` passes {passes}");
            found.push(SchemaError::new(
                format!("#{}", sub.pointer),
                problem,
                format!("add `type: {kind}`"),
            ));
            return;
        }
        let applies = types.contains(&kind) || (kind == "number" && types.contains(&"integer"));
        if name != "format" && !types.is_empty() && !applies {
            let problem =
                format!("`{name}` applies to the type `{kind}` only, so it checks nothing here");
            found.push(SchemaError::new(
                place_of(sub, name),
                problem,
                "use this type's keyword for it",
            ));
        }
    }
}

fn nothing_required(sub: &Sub, whole: &[&Sub]) -> Option<SchemaError> {
    let properties = sub.properties.as_ref()?;
    let demands =
        |sub: &&Sub| sub.plain.contains_key("required") || sub.plain.contains_key("minProperties");
    if properties.is_empty() || whole.iter().any(demands) {
        return None;
    }
    let names = crate::model::verdict::list(properties.iter().map(|(name, _)| name.clone()));
    let fix = format!("add `required: [{names}]`, or `required: []` if that is meant");
    Some(SchemaError::new(
        format!("#{}", sub.pointer),
        "with no `required`, `{}` passes",
        fix,
    ))
}

/// A root with no keyword that checks, such as an example reply or an OpenAPI document.
fn passes_anything(document: &Value) -> Option<SchemaError> {
    let fix = "add `type`, `properties` and `required`";
    if *document == true || document.as_object().is_some_and(Map::is_empty) {
        return Some(SchemaError::new(
            "#",
            "an empty schema passes any JSON",
            fix,
        ));
    }
    let root = document.as_object()?;
    if root.keys().any(|name| is_checking_keyword(name)) {
        return None;
    }
    let fix = if root.contains_key("openapi") || root.contains_key("swagger") {
        "give one schema from this OpenAPI document, or add a `$ref` to one at its root"
    } else {
        fix
    };
    Some(SchemaError::new(
        "#",
        "this schema checks nothing, and passes any JSON",
        fix,
    ))
}
