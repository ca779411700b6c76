//! Puts together the JSON objects of a request.

use serde_json::{Map, Value};

/// Drops the members of an object that are `null` or `{}`, so that an unset option is not sent.
pub(crate) fn pruned(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members
            .retain(|_, value| !value.is_null() && !value.as_object().is_some_and(Map::is_empty));
    }
    object
}

/// Merges objects member by member. Anything else in `more` replaces what is there.
pub(crate) fn merge(into: &mut Value, more: Value) {
    match (into, more) {
        (Value::Object(into), Value::Object(more)) => {
            for (key, value) in more {
                merge(into.entry(key).or_insert(Value::Null), value);
            }
        }
        (into, more) => *into = more,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{merge, pruned};

    #[test]
    fn pruning_drops_only_null_and_empty_objects_at_the_top() {
        let object = json!({"a": null, "b": {}, "c": [], "d": false, "e": {"f": null}});
        assert_eq!(
            pruned(object),
            json!({"c": [], "d": false, "e": {"f": null}})
        );
    }

    #[test]
    fn objects_are_merged_and_other_values_are_replaced() {
        let cases = [
            (
                json!({"a": {"b": 1}}),
                json!({"a": {"c": 2}}),
                json!({"a": {"b": 1, "c": 2}}),
            ),
            (json!({"a": [1]}), json!({"a": [2]}), json!({"a": [2]})),
            (
                json!({"a": {"b": 1}}),
                json!({"a": null}),
                json!({"a": null}),
            ),
        ];
        for (mut into, more, expected) in cases {
            merge(&mut into, more);
            assert_eq!(into, expected);
        }
    }
}
