//! Schemas given at run time.

mod generated;
mod limits;
mod slips;
mod strictness;

use contract_core::{Contract, Dialect, Extract};
use contract_tests::{brief, rows, shared};
use serde_json::{Value, json};

fn verdict(schema: &Value, reply: Value) -> String {
    brief(
        Contract::new(schema.clone())
            .unwrap()
            .check(&reply.to_string()),
    )
}

#[test]
fn objects_are_closed_unless_they_say_otherwise() {
    let schema = json!({ "properties": { "a": { "properties": { "b": {} } }, "free": { "type": "object" }, "day": { "format": "date" } } });
    assert_eq!(
        verdict(
            &schema,
            json!({ "a": { "b": 1, "c": 1 }, "free": { "x": 1 }, "z": 1 })
        ),
        "schema: $.a.c unknown_key, $.z unknown_key"
    );
    assert_eq!(verdict(&schema, json!("text")), "schema: $ type");
    assert_eq!(
        verdict(&schema, json!({ "day": "soon" })),
        "schema: $.day format"
    );
    let plain = Contract::plain(schema).unwrap();
    assert!(plain.check(r#"{"z": 1, "day": "soon"}"#).is_ok() && plain.check("1").is_ok());
    for opener in [
        json!({ "additionalProperties": true }),
        json!({ "patternProperties": { "^x": {} } }),
        json!({ "unevaluatedProperties": {} }),
    ] {
        let mut schema = opener;
        schema["properties"] = json!({ "a": {} });
        assert_eq!(verdict(&schema, json!({ "z": 1 })), "accept");
    }
}

#[test]
fn closing_keeps_composition_working() {
    let schema = json!({
        "$defs": { "base": { "properties": { "id": {}, "to": { "properties": { "city": {} } } } } },
        "allOf": [{ "$ref": "#/$defs/base" }, { "properties": { "kind": {}, "to": { "properties": { "zip": {} } } } }],
        "if": { "properties": { "kind": { "const": "card" } }, "required": ["kind"] },
        "then": { "properties": { "last4": {} }, "required": ["last4"] },
        "not": { "properties": { "id": { "const": 0 } }, "required": ["id"] },
    });
    assert_eq!(
        verdict(
            &schema,
            json!({ "id": 1, "kind": "card", "last4": 1, "to": { "city": 1, "zip": 1 } })
        ),
        "accept"
    );
    assert_eq!(
        verdict(&schema, json!({ "id": 1, "kind": "card" })),
        "schema: $.last4 required"
    );
    assert_eq!(
        verdict(&schema, json!({ "kind": "cash", "last4": 1 })),
        "schema: $.last4 unknown_key"
    );
    assert_eq!(
        verdict(&schema, json!({ "id": 0, "kind": "cash" })),
        "schema: $ not"
    );
    let contains = json!({ "type": "array", "contains": { "properties": { "a": { "const": 1 } }, "required": ["a"] } });
    assert_eq!(verdict(&contains, json!([{ "a": 1, "b": 2 }])), "accept");
}

#[test]
fn each_branch_of_a_union_is_closed() {
    for keyword in ["anyOf", "oneOf"] {
        let schema = json!({ "properties": { "id": {} }, keyword: [
            { "properties": { "a": {} }, "required": ["a"] }, { "properties": { "a": {}, "b": {} }, "required": ["a", "b"] },
        ] });
        assert_eq!(
            verdict(&schema, json!({ "id": 1, "a": 1, "b": 1 })),
            "accept"
        );
        assert_eq!(
            verdict(&schema, json!({ "a": 1, "c": 1 })),
            "schema: $.c unknown_key"
        );
    }
    assert_eq!(
        verdict(
            &json!({ "oneOf": [{ "type": "number" }, { "type": "integer" }] }),
            json!(1)
        ),
        "schema: $ one_of"
    );
}

#[test]
fn a_fault_in_a_recursive_tagged_union_is_found_at_its_field() {
    let branch = |tag| json!({ "type": "object", "properties": { "of": { "$ref": "#" }, "op": { "const": tag } }, "required": ["op"] });
    let schema = json!({ "anyOf": [branch("a"), branch("b"), branch("c")] });
    let deep = |last| (0..100).fold(last, |inner, _| json!({ "of": inner, "op": "c" }));
    assert_eq!(
        verdict(&schema, deep(json!({ "op": "d" }))),
        format!("schema: ${}.op enum", ".of".repeat(100))
    );
    assert_eq!(
        verdict(&schema, deep(json!({ "op": "a", "x": 1 }))),
        format!("schema: ${}.x unknown_key", ".of".repeat(100))
    );
    assert_eq!(verdict(&schema, deep(json!({ "op": "a" }))), "accept");
}

#[test]
fn a_bad_schema_is_an_error_with_its_place() {
    let error = |schema| Contract::new(schema).unwrap_err().to_string();
    assert!(
        error(json!({ "properties": { "a": { "type": "text" } } }))
            .starts_with("#/properties/a/type: not a valid JSON Schema")
    );
    assert!(error(json!({ "pattern": "(" })).contains("not a valid"));
    assert!(
        error(json!({ "items": { "$ref": "#/$defs/gone" } }))
            .starts_with("#/items/$ref: `#/$defs/gone` leads to nothing")
    );
    for remote in ["https://example.com/a.json", "file:///a.json", "other.json"] {
        assert!(error(json!({ "$ref": remote })).contains("never opens a file or a connection"));
    }
    assert!(
        error(json!({ "$defs": { "a": { "anyOf": [{ "$ref": "#" }] } }, "$ref": "#/$defs/a" }))
            .contains("loops")
    );
}

#[test]
fn references_that_double_are_handled_or_refused() {
    let doubling = |level: fn(Value) -> Value| {
        let defs = (0..60).map(|n| {
            (
                format!("d{n}"),
                level(json!({ "$ref": format!("#/$defs/d{}", n + 1) })),
            )
        });
        let defs: Value = defs
            .chain([("d60".to_owned(), json!({ "type": "null" }))])
            .collect();
        Contract::new(json!({ "$ref": "#/$defs/d0", "$defs": defs }))
    };
    assert!(doubling(|next| json!({ "allOf": [next, next] })).is_err());
    let nested =
        doubling(|next| json!({ "type": "object", "properties": { "a": next, "b": next } }))
            .unwrap();
    assert_eq!(
        brief(nested.check(r#"{"a": {"b": 1}}"#)),
        "schema: $.a.b type"
    );
    assert!(
        nested.schema(Dialect::OpenAi).unwrap().to_string().len() < 50_000
            && nested.prompt().len() < 50_000
    );
}

#[test]
fn strict_spellings_are_read_only_for_the_dialect_sent() {
    let contract = Contract::new(
        json!({ "type": "array", "items": { "type": "object", "required": ["m"], "properties": {
        "m": { "type": "object", "additionalProperties": { "type": "number" } }, "n": { "type": "integer" },
    } } }),
    )
    .unwrap();
    let (reply, openai) = (
        r#"{"value": [{"m": [{"key": "a", "value": 1.50}], "n": null}]}"#,
        contract.checker().sent_as(Dialect::OpenAi),
    );
    assert_eq!(
        openai.check(reply).unwrap().as_str(),
        r#"[{"m":{"a":1.50}}]"#
    );
    assert_eq!(
        brief(openai.check(&reply.replace("1.50}", r#"1}, {"key": "a", "value": 2}"#))),
        "schema: $[0].m.a duplicate_key"
    );
    assert_eq!(brief(contract.check(reply)), "schema: $ type");
    assert_eq!(
        brief(contract.checker().sent_as(Dialect::Anthropic).check(reply)),
        "schema: $[0].n type"
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_public_suites_agree() {
    for (file, count) in [("json-schema-suite.jsonl", 1250), ("valid-json.jsonl", 95)] {
        let rows = rows(&std::fs::read_to_string(shared("cases").join(file)).unwrap());
        let differs = |row: &&Value| {
            let contract = Contract::plain(row["schema"].clone())
                .unwrap_or_else(|error| panic!("{}: {error}", row["id"]));
            // No schema of the suite may break a transform either.
            Dialect::ALL
                .iter()
                .filter_map(|dialect| contract.schema(*dialect).ok())
                .for_each(|schema| assert!(jsonschema::meta::is_valid(&schema)));
            let verdict = contract
                .checker()
                .extract(Extract::Off)
                .check(row["text"].as_str().unwrap());
            row["expect"]
                != verdict.map_or_else(|rejection| rejection.layer().as_str(), |_| "accept")
        };
        assert_eq!(
            rows.iter()
                .filter(differs)
                .map(|row| &row["id"])
                .collect::<Vec<_>>(),
            [""; 0]
        );
        assert_eq!(rows.len(), count);
    }
}

#[test]
fn a_root_whose_parts_list_properties_is_an_object() {
    let part = json!({ "required": ["ok"], "properties": { "ok": { "const": true } } });
    let referred = json!({ "$ref": "#/$defs/a", "$defs": { "a": part } });
    for schema in [
        json!({ "allOf": [part] }),
        json!({ "anyOf": [part, { "type": "object" }] }),
        referred,
    ] {
        assert_eq!(verdict(&schema, json!([1])), "schema: $ type", "{schema}");
        assert_eq!(verdict(&schema, json!({ "ok": true })), "accept");
    }
    assert_eq!(
        verdict(&json!({ "anyOf": [part, { "type": "array" }] }), json!([1])),
        "accept"
    );
    let open = json!({ "allOf": [{ "properties": { "a": { "type": "string" } }, "additionalProperties": true }] });
    assert_eq!(
        Contract::new(open)
            .unwrap()
            .schema(Dialect::OpenAi)
            .unwrap()["required"],
        json!(["a"])
    );
}

#[test]
fn a_providers_wrapper_is_not_taken_for_a_schema() {
    for key in ["schema", "parameters", "input_schema"] {
        let error = Contract::new(json!({ "name": "pay", key: { "type": "object" } })).unwrap_err();
        assert_eq!(error.path(), format!("#/{key}"));
    }
    assert!(Contract::new(json!({ "properties": { "schema": { "type": "object" } } })).is_ok());
}

#[test]
fn draft_7_asserts_later_formats() {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "required": [],
        "properties": { "id": { "type": "string", "format": "uuid" } },
    });
    assert_eq!(
        verdict(&schema, json!({ "id": "x" })),
        "schema: $.id format"
    );
    assert_eq!(
        verdict(
            &schema,
            json!({ "id": "67e55044-10b1-426f-9247-bb680e5fe0c8" })
        ),
        "accept"
    );
}

#[test]
fn what_pydantic_and_zod_write_reaches_a_strict_dialect() {
    let strict = |field: Value| {
        let schema = json!({ "properties": { "a": field }, "required": ["a"], "$defs": { "Colour": { "enum": ["red"] } } });
        Contract::new(schema)
            .unwrap()
            .schema(Dialect::OpenAi)
            .map(|schema| schema["properties"]["a"].clone())
    };
    assert_eq!(
        strict(json!({ "anyOf": [{ "not": {} }, { "type": "string" }] })).unwrap(),
        json!({ "type": "string" })
    );
    let map = json!({ "type": "object", "additionalProperties": { "type": "integer" }, "propertyNames": { "$ref": "#/$defs/Colour" } });
    assert_eq!(
        strict(map).unwrap()["items"]["properties"]["key"]["enum"],
        json!(["red"])
    );
    let longer = json!({ "type": "array", "prefixItems": [{ "type": "integer" }], "minItems": 2 });
    assert_eq!(strict(longer).unwrap_err().path(), "$.a");
}

#[test]
fn a_wrapped_root_keeps_its_references() {
    let inner =
        json!({ "$id": "urn:x:y", "$defs": { "b": { "type": "string" } }, "$ref": "#/$defs/b" });
    for keyword in ["$ref", "$dynamicRef"] {
        let schema =
            json!({ "type": "array", "items": { keyword: "#/$defs/a" }, "$defs": { "a": inner } });
        let wrapped = Contract::new(schema).unwrap().schema(Dialect::Mcp).unwrap();
        let validator = jsonschema::validator_for(&wrapped).unwrap();
        assert!(
            validator.is_valid(&json!({ "value": ["a"] }))
                && !validator.is_valid(&json!({ "value": [1] }))
        );
    }
}

#[test]
fn a_slip_in_a_case_file_is_named_when_the_cases_are_asserted() {
    let failure = |cases: &'static str| {
        let contract = Contract::new(json!({ "type": "integer" })).unwrap();
        let panic = std::thread::spawn(move || contract.checker().assert_cases(cases))
            .join()
            .unwrap_err();
        *panic.downcast::<String>().unwrap()
    };
    assert!(failure(r#"{"text": "1", "finish_reason": "length"}"#).contains("got truncation"));
    assert!(
        failure(r#"{"text": "true", "expected": "schema"}"#).contains("did you mean `expect`?")
    );
    assert!(failure("{\"text\": \"1\"}\r{\"text\": \"2\"}").contains("CR alone"));
    let array = failure("[\n{\"text\": \"1\"},\n{\"text\": \"2\"}\n]");
    assert!(
        array.starts_with("line 1: this is a JSON array") && array.lines().count() == 1,
        "{array}"
    );
}
