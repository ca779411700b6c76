//! Refuses a check that stands where it has no effect, and a document that is no schema at all.

use serde_json::Value;

use crate::json::visible::quoted;
use crate::json_schema::load::subschema::Subschema;
use crate::json_schema::vocabulary::{
    allows, is_checking_keyword, is_extension, is_keyword, type_of_keyword,
};
use crate::verdict::SchemaError;

/// The keywords that bound a value from below and from above, for each type that has them.
const BOUNDS: [[&str; 2]; 4] = [
    ["minimum", "maximum"],
    ["minLength", "maxLength"],
    ["minItems", "maxItems"],
    ["minProperties", "maxProperties"],
];

pub(super) fn refuse_keywords(sub: &Subschema) -> Result<(), SchemaError> {
    refuse_bounds_of_another_type(sub)?;
    refuse_fields_outside_properties(sub)?;
    if sub.condition.is_none() && sub.then.or(sub.otherwise).is_some() {
        let problem = "with no `if` beside them, `then` and `else` check nothing";
        return Err(SchemaError::new(sub.path(), problem, "add the `if`"));
    }
    Ok(())
}

/// Refuses a bound such as `maxLength` on an array.
fn refuse_bounds_of_another_type(sub: &Subschema) -> Result<(), SchemaError> {
    let types = sub.types();
    let applies = |keyword| type_of_keyword(keyword).is_some_and(|name| allows(&types, name));
    let Some(own) = BOUNDS.iter().find(|[lower, _]| applies(lower)) else {
        return Ok(());
    };
    for bounds in BOUNDS.iter().filter(|[lower, _]| !applies(lower)) {
        for (keyword, meant) in bounds.iter().zip(own) {
            let Some(value) = sub.plain.get(*keyword) else {
                continue;
            };
            // Generators put a lower bound of 0 or 1 on values of every type.
            let is_boilerplate = keyword.starts_with("min") && (*value == 0 || *value == 1);
            if !is_boilerplate && !sub.plain.contains_key(*meant) {
                let problem = format!("`{keyword}` checks nothing on a value of this type");
                let fix = format!("use `{meant}`, or correct the `type`");
                return Err(SchemaError::new(sub.path_of(keyword), problem, fix));
            }
        }
    }
    Ok(())
}

/// Refuses a root whose fields stand among its keywords. Further in, other tools keep schemas of
/// their own in that way.
fn refuse_fields_outside_properties(sub: &Subschema) -> Result<(), SchemaError> {
    let describes_no_fields = sub.pointer.is_empty()
        && sub.properties.is_none()
        && !sub.rules_other_keys()
        && sub.parts().next().is_none()
        && allows(&sub.types(), "object");
    if !describes_no_fields {
        return Ok(());
    }
    for (name, value) in &sub.plain {
        if !is_keyword(name) && !is_extension(name) && value["type"].is_string() {
            let problem = format!("{} is no keyword, so it checks nothing", quoted(name));
            let fix = "move it under `properties`";
            return Err(SchemaError::new(sub.path_of(name), problem, fix));
        }
    }
    Ok(())
}

/// Refuses a root that says something and checks nothing, such as an example reply or an OpenAPI
/// document.
pub(super) fn refuse_root_without_checks(document: &Value) -> Result<(), SchemaError> {
    let Some(root) = document.as_object() else {
        return Ok(());
    };
    let says_nothing =
        |name: &String| is_extension(name) || matches!(&**name, "$schema" | "$id" | "$comment");
    let checks = |name: &String| is_checking_keyword(name) || name == "x-quote";
    if root.keys().all(says_nothing) || root.keys().any(checks) {
        return Ok(());
    }
    let fix = if root.contains_key("openapi") || root.contains_key("swagger") {
        "give one schema from this OpenAPI document, or add a `$ref` to one at its root"
    } else {
        "describe the reply with `type`, `properties` and `required`, or write `{}` to take any JSON"
    };
    let problem = "this is an example or a note, and as a schema it would pass any JSON";
    Err(SchemaError::new("#", problem, fix))
}
