//! The keywords of JSON Schema, in all its drafts, and the type that each applies to.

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

pub(super) fn keywords() -> impl Iterator<Item = &'static str> {
    KEYWORDS.split(' ')
}

pub(super) fn is_keyword(name: &str) -> bool {
    keywords().any(|keyword| keyword == name)
}

/// Whether `name` is a keyword that can make a value fail.
pub(super) fn is_checking_keyword(name: &str) -> bool {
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
