//! The keywords of JSON Schema, in all its drafts, and the type that each applies to.

use serde_json::Value;

use super::assertions::format;

/// Every keyword, with spaces between them.
const KEYWORDS: &str = "$anchor $comment $defs $dynamicAnchor $dynamicRef $id $recursiveAnchor \
    $recursiveRef $ref $schema $vocabulary additionalItems \
    additionalProperties allOf anyOf const contains contentEncoding \
    contentMediaType contentSchema default definitions dependencies \
    dependentRequired dependentSchemas deprecated description else enum \
    examples exclusiveMaximum exclusiveMinimum format id if items \
    maxContains maxItems maxLength maxProperties maximum minContains \
    minItems minLength minProperties minimum multipleOf not oneOf pattern \
    patternProperties prefixItems properties propertyNames readOnly required \
    then title type unevaluatedItems unevaluatedProperties uniqueItems \
    writeOnly";

/// The keywords that only name or describe a schema, or hold definitions.
const NOTES: &str = "$anchor $comment $defs $dynamicAnchor $id $recursiveAnchor $schema \
    $vocabulary contentSchema default definitions deprecated description \
    examples id readOnly title writeOnly";

/// The quotation marks that a word processor or a chat puts in place of straight ones.
pub(crate) const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];

pub(crate) fn keywords() -> impl Iterator<Item = &'static str> {
    KEYWORDS.split(' ')
}

pub(crate) fn is_keyword(name: &str) -> bool {
    keywords().any(|keyword| keyword == name)
}

/// Whether `name` is marked as no keyword of JSON Schema's, so that it is no slip for one.
pub(crate) fn is_extension(name: &str) -> bool {
    name.starts_with('_') || name.starts_with("x-")
}

/// Whether `name` is a keyword that can make a value fail.
pub(crate) fn is_checking_keyword(name: &str) -> bool {
    is_keyword(name) && !NOTES.split(' ').any(|note| note == name)
}

/// Gives the one type that a keyword applies to. A value of any other type passes the keyword.
pub(crate) fn type_of_keyword(keyword: &str) -> Option<&'static str> {
    match keyword {
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            Some("number")
        }
        "minLength" | "maxLength" | "pattern" | "format" => Some("string"),
        "minItems" | "maxItems" | "uniqueItems" | "items" | "prefixItems" | "contains"
        | "minContains" | "maxContains" => Some("array"),
        "required" | "properties" | "minProperties" | "maxProperties" | "propertyNames" => {
            Some("object")
        }
        _ => None,
    }
}

/// Gives the type that a keyword is for, unless its value asks for nothing.
pub(crate) fn type_implied_by(keyword: &str, value: &Value) -> Option<&'static str> {
    let asks_for_nothing = match value {
        Value::String(name) if keyword == "format" => !format::is_checked(name),
        Value::Array(names) => names.is_empty(),
        _ => *value == false,
    };
    type_of_keyword(keyword).filter(|_| !asks_for_nothing)
}

/// Whether a value that has one of the stated `types` can be of the type `name`. An empty list
/// allows any type.
pub(crate) fn allows(types: &[&str], name: &str) -> bool {
    types.is_empty() || types.contains(&name) || (name == "number" && types.contains(&"integer"))
}
