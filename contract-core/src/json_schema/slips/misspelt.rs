//! Refuses a keyword that is nearly right, and text in curly quotation marks.

use serde_json::Value;

use crate::json::number;
use crate::json::visible::quoted;
use crate::json_schema::load::subschema::Subschema;
use crate::json_schema::vocabulary::{
    self, CURLY_QUOTES, allows, is_checking_keyword, is_extension, is_keyword, type_of_keyword,
};
use crate::shape::kind_of;
use crate::verdict::SchemaError;
use crate::verdict::typo::{letters, nearest};

/// What other validators call a keyword, as [`letters`] gives it. A name that has several rows
/// means the first that applies to the value's type.
const OTHER_NAMES: [(&str, &str); 13] = [
    ("min minvalue inclusiveminimum ge gte", "minimum"),
    ("max maxvalue inclusivemaximum le lte", "maximum"),
    ("gt", "exclusiveMinimum"),
    ("lt", "exclusiveMaximum"),
    ("min minlen minsize", "minLength"),
    ("max maxlen maxsize", "maxLength"),
    ("min minlen minsize", "minItems"),
    ("max maxlen maxsize", "maxItems"),
    ("unique", "uniqueItems"),
    ("regex regexp", "pattern"),
    ("choices allowedvalues", "enum"),
    ("fields props", "properties"),
    ("requiredfields requiredproperties", "required"),
];

/// In YAML, curly quotation marks are a part of the text that they stand round.
pub(super) fn refuse_curly_quotes(sub: &Subschema) -> Result<(), SchemaError> {
    let is_enclosed = |text: &&str| text.starts_with(CURLY_QUOTES) && text.ends_with(CURLY_QUOTES);
    let keywords = sub.plain.keys().map(String::as_str);
    let mut keywords = keywords.filter(|name| !is_extension(name));
    let fields = sub.properties.iter().flatten().map(|(name, _)| &**name);
    let mut names = fields.chain(sub.required());
    // Among other values, one that is enclosed can be meant so.
    let values = sub.plain.get("enum").and_then(Value::as_array);
    let enclosed_values: Option<Vec<_>> = (values.into_iter().flatten())
        .map(|value| value.as_str().filter(is_enclosed))
        .collect();

    let found = keywords
        .find(|name| name.contains(CURLY_QUOTES))
        .or_else(|| names.find(is_enclosed))
        .or_else(|| enclosed_values?.first().copied());
    match found {
        Some(text) => Err(SchemaError::new(
            sub.path(),
            format!("{} has curly quotation marks", quoted(text)),
            "use straight quotation marks",
        )),
        None => Ok(()),
    }
}

pub(super) fn refuse_keywords(sub: &Subschema) -> Result<(), SchemaError> {
    for (name, value) in &sub.plain {
        // A name that starts with `@` is JSON-LD's, and one with `//` has been commented out.
        if is_keyword(name) || is_extension(name) || name.starts_with(['@', '/']) {
            continue;
        }
        let fix = match name.split_once(':') {
            Some((keyword, rest)) if is_checking_keyword(keyword) && !rest.is_empty() => {
                "put a space after the colon".to_owned()
            }
            _ => match meant(name, value, sub) {
                Some(keyword) => format!("did you mean `{keyword}`?"),
                None => continue,
            },
        };
        let problem = format!("{} is no keyword, so it checks nothing", quoted(name));
        return Err(SchemaError::new(sub.path_of(name), problem, fix));
    }
    Ok(())
}

/// Finds the check that `name` was meant to be. Its value must suit that check too, which tells a
/// slip from another tool's keyword, such as `multiple: true` or `note`.
fn meant(name: &str, value: &Value, sub: &Subschema) -> Option<&'static str> {
    let name = letters(name);
    let types = sub.types();
    let keyword = by_other_name(&name, &types).or_else(|| nearest_keyword(&name))?;
    let is_a_check = is_checking_keyword(keyword) || keyword == "x-quote";
    let is_there = sub
        .plain
        .get(keyword)
        .is_some_and(|own| own == value || !value.is_number());
    (is_a_check && !is_there && suits(keyword, value, &types)).then_some(keyword)
}

fn by_other_name(name: &str, types: &[&str]) -> Option<&'static str> {
    let (_, keyword) = OTHER_NAMES.iter().find(|(names, keyword)| {
        names.split(' ').any(|other| other == name)
            && type_of_keyword(keyword).is_none_or(|only| allows(types, only))
    })?;
    Some(keyword)
}

/// A name may be one edit from a keyword. From a long one that starts alike, it may be more.
fn nearest_keyword(name: &str) -> Option<&'static str> {
    let keywords = vocabulary::keywords().chain(["x-quote"]);
    nearest(name, keywords, letters, |spelling| {
        let starts_alike = spelling.chars().next() == name.chars().next();
        match spelling.len() {
            16.. if starts_alike => 3,
            7.. if starts_alike => 2,
            _ => 1,
        }
    })
}

/// Whether `value` is of the kind that `keyword` takes, in a schema that states these `types`.
fn suits(keyword: &str, value: &Value, types: &[&str]) -> bool {
    let is_schema = |value: &Value| match value {
        Value::Object(keywords) => keywords.keys().any(|name| is_checking_keyword(name)),
        _ => false,
    };
    let is_flag = value.is_boolean() || *value == "true" || *value == "false";
    match keyword {
        // YAML reads a keyword that is run together with its value as a key with no value.
        _ if value.is_null() => true,
        "type" => value.is_array() || value.is_string(),
        "const" => types.is_empty() || allows(types, kind_of(value).name()),
        "enum" | "allOf" | "anyOf" | "oneOf" | "prefixItems" => value.is_array(),
        "required" => value.is_array() || is_flag,
        "pattern" | "format" | "$ref" => value.is_string(),
        "uniqueItems" => is_flag,
        "x-quote" => is_flag || value.is_string(),
        "properties" | "patternProperties" | "dependentSchemas" => {
            let mut schemas = value.as_object().into_iter().flatten();
            schemas.any(|(_, schema)| schema.is_object() || schema.is_boolean())
        }
        "dependencies" | "dependentRequired" => value.is_object(),
        "not" | "if" | "then" | "else" | "items" | "contains" => is_schema(value),
        _ if type_of_keyword(keyword).is_some_and(|only| only == "number")
            || keyword.starts_with("min")
            || keyword.starts_with("max") =>
        {
            value.is_number() || value.as_str().is_some_and(number::is_number)
        }
        _ => is_flag || is_schema(value),
    }
}
