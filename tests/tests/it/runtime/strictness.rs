//! Each keyword of a run-time schema is checked, and closing rejects only the keys that no part knows.

use contract_core::{Contract, Dialect};
use contract_tests::brief;
use serde_json::{Value, json};

use super::verdict;

const DRAFT_4: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";
const DRAFT_2019: &str = "https://json-schema.org/draft/2019-09/schema";
const DRAFT_2020: &str = "https://json-schema.org/draft/2020-12/schema";

fn of_text(schema: &Value, reply: &str) -> String {
    brief(Contract::new(schema.clone()).unwrap().check(reply))
}

fn with_key(key: &str) -> Value {
    json!({ "type": "object", "properties": { key: { "type": "integer" } } })
}

/// With its objects open, both branches take `{"a": 1}`.
fn settled_union() -> Value {
    json!({ "oneOf": [with_key("a"), with_key("b")] })
}

#[test]
fn a_settled_one_of_excuses_nothing_else() {
    let tuple = json!({ "prefixItems": [{}], "items": { "type": "integer" }, "contains": { "const": 7 }, "minContains": 0 });
    let costly = json!({ "not": { "pattern": "^(?:(?!--)[a-z]+ ?)+$|DROP" } });
    for (draft, schema, good, bad) in [
        (
            DRAFT_2020,
            costly,
            json!("a;"),
            json!(format!("{}; DROP", "a".repeat(30))),
        ),
        (
            DRAFT_7,
            json!({ "contentEncoding": "base64" }),
            json!("AAAA"),
            json!("%%%"),
        ),
        (DRAFT_7, tuple, json!([7]), json!(["x"])),
        (DRAFT_4, json!({ "type": "integer" }), json!(1), json!(1.0)),
        (DRAFT_2020, settled_union(), json!({ "b": 1 }), json!({})),
        (
            DRAFT_2020,
            json!({ "$ref": "#/properties/u" }),
            json!({ "b": 1 }),
            json!({}),
        ),
    ] {
        let schema =
            json!({ "$schema": draft, "properties": { "u": settled_union(), "s": schema } });
        assert_eq!(
            verdict(&schema, json!({ "u": { "a": 1 }, "s": good })),
            "accept",
            "{schema}"
        );
        let rejection = verdict(&schema, json!({ "u": { "a": 1 }, "s": bad }));
        assert!(rejection.starts_with("schema: $"), "{schema}: {rejection}");
    }
}

#[test]
fn a_one_of_is_settled_behind_references_and_inside_other_unions() {
    for draft in [DRAFT_4, DRAFT_7, DRAFT_2020] {
        let union =
            json!({ "oneOf": [{ "$ref": "#/definitions/a" }, { "$ref": "#/definitions/b" }] });
        let schema = json!({
            "$schema": draft,
            "type": "array",
            "items": { "anyOf": [union, { "type": "null" }] },
            "definitions": { "a": with_key("a"), "b": with_key("b") },
        });
        assert_eq!(
            verdict(&schema, json!([{ "a": 1 }, null, { "b": 1 }])),
            "accept"
        );
        assert_eq!(
            verdict(&schema, json!([{ "a": 1 }, {}])),
            "schema: $[1] one_of"
        );
    }
}

#[test]
fn keywords_of_another_draft_are_checked() {
    let contains = json!({ "contains": { "const": 1 }, "maxContains": 1 });
    let condition = json!({ "if": { "type": "integer" }, "then": { "minimum": 5 } });
    let closed = json!({ "properties": { "a": {} }, "unevaluatedProperties": false });
    let tuple = json!({ "prefixItems": [{ "type": "integer" }] });
    for (draft, mut schema, good, bad, fault) in [
        (
            DRAFT_7,
            closed,
            json!({ "a": 1 }),
            json!({ "a": 1, "evil": 2 }),
            "$.evil unknown_key",
        ),
        (
            DRAFT_7,
            tuple.clone(),
            json!([1]),
            json!(["x"]),
            "$[0] type",
        ),
        (DRAFT_2019, tuple, json!([1]), json!(["x"]), "$[0] type"),
        (
            DRAFT_4,
            json!({ "const": 1 }),
            json!(1),
            json!(2),
            "$ const",
        ),
        (DRAFT_4, condition, json!(5), json!(4), "$ minimum"),
        (
            DRAFT_4,
            json!({ "propertyNames": { "maxLength": 1 } }),
            json!({ "a": 1 }),
            json!({ "ab": 1 }),
            "$.ab key",
        ),
        (
            DRAFT_4,
            json!({ "format": "date" }),
            json!("2026-01-31"),
            json!("soon"),
            "$ format",
        ),
        (DRAFT_7, contains, json!([1]), json!([1, 1]), "$ contains"),
        (
            DRAFT_7,
            json!({ "dependentRequired": { "a": ["b"] } }),
            json!({}),
            json!({ "a": 1 }),
            "$ dependent_required",
        ),
        (
            DRAFT_7,
            json!({ "unevaluatedItems": false }),
            json!([]),
            json!([1]),
            "$[0] not_allowed",
        ),
    ] {
        schema["$schema"] = draft.into();
        assert_eq!(verdict(&schema, good), "accept", "{schema}");
        assert_eq!(
            verdict(&schema, bad),
            format!("schema: {fault}"),
            "{schema}"
        );
    }
    let broken = json!({ "$schema": DRAFT_7, "prefixItems": [{ "pattern": "(" }] });
    assert_eq!(Contract::new(broken).unwrap_err().path(), "#/prefixItems/0");
}

#[test]
fn a_keyword_beside_a_ref_applies_in_every_draft() {
    for draft in [DRAFT_4, DRAFT_7, DRAFT_2020] {
        let inner = json!({ "$ref": "#/definitions/n", "maximum": 5 });
        let schema = json!({
            "$schema": draft,
            "$ref": "#/definitions/base",
            "required": ["n"],
            "properties": { "n": inner },
            "definitions": { "n": { "type": "integer" }, "base": with_key("a") },
        });
        assert_eq!(verdict(&schema, json!({ "a": 1, "n": 5 })), "accept");
        assert_eq!(verdict(&schema, json!({ "n": 6 })), "schema: $.n maximum");
        assert_eq!(verdict(&schema, json!({ "n": 0.5 })), "schema: $.n type");

        let contract = Contract::new(schema.clone()).unwrap();
        let sent = contract.schema(Dialect::OpenAi).unwrap();
        assert_eq!(sent["properties"]["n"]["maximum"], 5);
        let plain = Contract::plain(schema).unwrap();
        assert_eq!(plain.check(r#"{"n": 6}"#).is_ok(), draft != DRAFT_2020);
    }
}

#[test]
fn closing_reaches_unevaluated_items_and_dynamic_references() {
    let list = json!({ "type": "array", "prefixItems": [{}], "unevaluatedItems": with_key("a") });
    assert_eq!(verdict(&list, json!([{ "free": 1 }, { "a": 1 }])), "accept");
    assert_eq!(
        verdict(&list, json!([1, { "a": 1, "evil": 2 }])),
        "schema: $[1].evil unknown_key"
    );

    for (draft, anchor, reference) in [
        (
            DRAFT_2020,
            ("$dynamicAnchor", json!("node")),
            json!({ "$dynamicRef": "#node" }),
        ),
        (
            DRAFT_2019,
            ("$recursiveAnchor", json!(true)),
            json!({ "$recursiveRef": "#" }),
        ),
    ] {
        // The child of a tree is the outer schema, which knows `name`.
        let tree = json!({ "$id": "urn:x:tree", anchor.0: anchor.1, "properties": { "child": reference } });
        let schema = json!({
            "$schema": draft, "$id": "urn:x:named", anchor.0: anchor.1,
            "$ref": "urn:x:tree", "properties": { "name": {} }, "$defs": { "tree": tree },
        });
        assert_eq!(
            verdict(&schema, json!({ "child": { "name": 1 } })),
            "accept"
        );
        assert_eq!(
            verdict(&schema, json!({ "child": { "evil": 1 } })),
            "schema: $.child.evil unknown_key"
        );
    }
}

#[test]
fn a_key_is_known_if_any_part_that_applies_knows_it() {
    let needing = |key: &str| json!({ "type": "object", "properties": { key: { "type": "string" } }, "required": [key] });
    let contact = json!({ "anyOf": [needing("email"), needing("phone")] });
    assert_eq!(
        verdict(&contact, json!({ "email": "a", "phone": "1" })),
        "accept"
    );
    assert_eq!(
        verdict(&contact, json!({ "email": "a", "phone": 1 })),
        "schema: $.phone unknown_key"
    );
    assert_eq!(
        verdict(&contact, json!({ "email": "a", "phone": "1", "x": 1 })),
        "schema: $.x unknown_key"
    );

    for keyword in ["dependentRequired", "dependencies"] {
        let schema = json!({ "properties": { "k": {} }, keyword: { "k": ["z"] } });
        assert_eq!(verdict(&schema, json!({ "k": "a", "z": 1 })), "accept");
        assert_eq!(
            verdict(&schema, json!({ "k": "a" })),
            "schema: $ dependent_required"
        );
        assert_eq!(
            verdict(&schema, json!({ "z": 1 })),
            "schema: $.z unknown_key"
        );
    }
}

#[test]
fn numbers_are_compared_by_their_digits() {
    let many: Vec<_> = (0..100).map(Value::from).chain([json!(1e16)]).collect();
    for (schema, good, bad, code) in [
        (
            json!({ "minimum": i64::MIN }),
            "-9223372036854775808.0",
            "-9223372036854775809.0",
            "minimum",
        ),
        (
            json!({ "maximum": 100 }),
            "99.99999999999999999999",
            "100.00000000000000000001",
            "maximum",
        ),
        (json!({ "minimum": 0 }), "-0.0e5", "-1e-400", "minimum"),
        (
            json!({ "maximum": 0.1 }),
            "0.1000000000000000000",
            "0.1000000000000000001",
            "maximum",
        ),
        (
            json!({ "maximum": 0.1234567890123456 }),
            "0.12345678901234560000",
            "0.12345678901234560001",
            "maximum",
        ),
        (
            json!({ "minimum": 0.30000000000000004 }),
            "0.30000000000000004",
            "0.30000000000000003999",
            "minimum",
        ),
        (
            json!({ "const": 0.1234567890123456 }),
            "0.1234567890123456",
            "0.12345678901234560001",
            "const",
        ),
        (
            json!({ "enum": [1e16] }),
            "10000000000000000",
            "10000000000000001",
            "enum",
        ),
        (
            json!({ "enum": many }),
            "10000000000000000",
            "10000000000000001",
            "enum",
        ),
        (
            json!({ "const": [0.5] }),
            "[5e-1]",
            "[0.50000000000000000001]",
            "const",
        ),
        (
            json!({ "multipleOf": 0.01 }),
            "19.990000000000000000",
            "19.990000000000000001",
            "multiple_of",
        ),
    ] {
        assert_eq!(of_text(&schema, good), "accept", "{schema}");
        assert_eq!(
            of_text(&schema, bad),
            format!("schema: $ {code}"),
            "{schema}"
        );
    }
}

#[test]
fn a_word_boundary_knows_only_ascii_letters() {
    // The second pattern has a back-reference, so another engine matches it.
    for pattern in [r"\bDROP\b", r"\b(D)ROP\b\1?"] {
        let schema = json!({ "type": "string", "not": { "pattern": pattern } });
        assert_eq!(verdict(&schema, json!("éDROP")), "schema: $ not");
        assert_eq!(verdict(&schema, json!("eDROP")), "accept");
    }
    let inside = json!({ "type": "string", "pattern": r"a\B|[\b]|\\b" });
    assert_eq!(verdict(&inside, json!("aé")), "schema: $ pattern");
    for text in ["ae", "\u{8}", r"\b"] {
        assert_eq!(verdict(&inside, json!(text)), "accept", "{text}");
    }

    let keys = json!({
        "patternProperties": { r"\bid\b": { "type": "integer" } },
        "additionalProperties": { "type": "string" },
    });
    assert_eq!(verdict(&keys, json!({ "éid": 1, "eid": "x" })), "accept");
    assert_eq!(
        verdict(&keys, json!({ "éid": "x" })),
        r#"schema: $["éid"] type"#
    );
}
