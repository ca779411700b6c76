//! A check that the author of a schema plainly meant happens, or the schema is refused.

use contract_core::{Contract, Dialect, Toolbox};
use serde_json::{Value, json};

use super::verdict;

const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

#[test]
fn a_slip_is_refused_with_its_fix() {
    let text = json!({ "type": "string" });
    #[rustfmt::skip]
    let table = [
        (json!({ "type": "integer", "maximun": 5 }), "#/maximun", "`maximum`"),
        (json!({ "type": "string", "max_length": 5 }), "#/max_length", "`maxLength`"),
        (json!({ "type": "string", "max": 5 }), "#/max", "`maxLength`"),
        (json!({ "type": "string", "regex": "^a$" }), "#/regex", "`pattern`"),
        (json!({ "type": "string", "x_quote": true }), "#/x_quote", "`x-quote`"),
        (json!({ "maximum": 9, "maximun": 5 }), "#/maximun", "`maximum`"),
        (json!({ "type": "object", "propeties": { "a": {} } }), "#/propeties", "`properties`"),
        (json!({ "$schema": DRAFT_7, "items": { "$ref": "#", "maximun": 5 } }), "#/items/maximun", "`maximum`"),
        (json!({ "Type": "object" }), "#/Type", "`type`"),
        (json!({ "type": "object", "requried": ["a"] }), "#/requried", "`required`"),
        (json!({ "items": { "not": { "enmu": [1] } } }), "#/items/not/enmu", "`enum`"),
        (json!({ "$ref": "#/$defs/a", "$defs": { "a": { "ref": "#" } } }), "#/$defs/a/ref", "`$ref`"),
        (json!({ "type:integer": null }), "#/type:integer", "space"),
        (json!({ "“type”": "“object”" }), "#", "straight"),
        (json!({ "not": { "required": ["“a”"] } }), "#/not", "straight"),
        (json!({ "enum": ["‘a’", "‘b’"] }), "#", "straight"),
        (json!({ "title": "Printer", "description": "It is on fire" }), "#", "`properties`"),
        (json!({ "grade": 8 }), "#", "`properties`"),
        (json!({ "type": "object", "name": text }), "#/name", "under `properties`"),
        (json!({ "type": "string", "format": "iban" }), "#/format", "`pattern`"),
        (json!({ "type": "string", "format": "idn-email" }), "#/format", "`email`"),
        (json!({ "format": "datetime" }), "#/format", "`date-time`"),
        (json!({ "type": "array", "maxLength": 3 }), "#/maxLength", "`maxItems`"),
        (json!({ "then": { "minimum": 1 } }), "#", "`if`"),
    ];
    for (schema, path, fix) in table {
        let error = Contract::new(schema.clone()).unwrap_err();
        assert!(error.path() == path && error.fix().contains(fix), "{error}");
        assert!(Contract::plain(schema.clone()).is_ok(), "{schema}");
        assert!(Toolbox::default().with_tool("a", "", schema).is_ok());
    }
    let invalid = Contract::new(json!({ "type": "“string”" })).unwrap_err();
    assert_eq!(invalid.fix(), "use straight quotation marks");
}

#[test]
fn what_was_meant_as_no_check_is_left_alone() {
    for schema in [
        json!({}),
        json!({ "x-quote": true }),
        json!({ "type": "integer", "_maximum": 5, "x-maximun": 5, "x-“a”": 1 }),
        json!({ "type": "string", "descripton": "a", "example": "a", "readonly": true }),
        json!({ "type": "string", "typeof": "function", "note": "a", "unique": true, "cost": 5 }),
        json!({ "type": "string", "nullable": true, "@type": "string", "//pattern": "a" }),
        json!({ "type": "string", "format": "password" }),
        json!({ "type": "string", "format": "iban", "pattern": "^[A-Z]{2}[0-9A-Z]+$" }),
        json!({ "type": "integer", "format": "unix-time", "minLength": 1 }),
        json!({ "format": "int32" }),
        json!({ "enum": ["“a”", "b"], "description": "“a”" }),
        json!({ "type": "null", "$defs": { "unused": { "maximun": 5 } } }),
    ] {
        assert!(Contract::new(schema.clone()).is_ok(), "{schema}");
    }
}

#[test]
fn common_formats_from_outside_the_standard_are_checked() {
    for (format, good) in [
        ("url", "https://example.com/é"),
        ("byte", "aGk="),
        ("non-blank", "a"),
        ("host-name", "a.example"),
    ] {
        let schema = json!({ "type": "string", "format": format });
        assert_eq!(verdict(&schema, json!(good)), "accept");
        assert_eq!(verdict(&schema, json!(" ")), "schema: $ format");
    }
}

#[test]
fn a_keyword_implies_its_type_unless_a_part_states_one() {
    let (least, nothing) = (json!({ "minimum": 7 }), json!({ "type": "null" }));
    let nullable = json!({ "type": ["integer", "null"] });
    let conditional = json!({
        "properties": { "n": nullable },
        "if": { "required": ["n"] },
        "then": { "properties": { "n": least } },
    });
    #[rustfmt::skip]
    let table = [
        (least.clone(), json!([7.5]), json!(["2", null, [1]])),
        (json!({ "maxLength": 2 }), json!(["ab"]), json!([12345])),
        (json!({ "format": "date" }), json!(["2026-01-31"]), json!([1])),
        (json!({ "format": "int32" }), json!([1, "a"]), json!([])),
        (json!({ "required": ["a"] }), json!([{ "a": 1 }]), json!(["a", []])),
        (json!({ "items": least }), json!([[7]]), json!([7, ["2"]])),
        (json!({ "minimum": 7, "maxLength": 1 }), json!([7, "a"]), json!([true])),
        (json!({ "allOf": [least] }), json!([7]), json!(["2"])),
        (json!({ "allOf": [least, nullable] }), json!([7, null]), json!(["2"])),
        (json!({ "anyOf": [least, nothing] }), json!([7, null]), json!(["2", {}])),
        (json!({ "oneOf": [least, { "const": 1 }] }), json!([7, 1]), json!(["2"])),
        (json!({ "minimum": 7, "anyOf": [{ "type": "integer" }, nothing] }), json!([7, null]), json!([1])),
        (json!({ "not": least }), json!([1]), json!([7, "2"])),
        (conditional, json!([{ "n": null }, { "n": 7 }]), json!([{ "n": 1 }])),
    ];
    for (schema, good, bad) in table {
        let in_field = json!({ "properties": { "a": schema } });
        for (values, is_good) in [(good, true), (bad, false)] {
            for value in values.as_array().unwrap() {
                for found in [
                    verdict(&schema, value.clone()),
                    verdict(&in_field, json!({ "a": value })),
                ] {
                    assert_eq!(found == "accept", is_good, "{value} in {schema}: {found}");
                }
            }
        }
    }
    assert_eq!(verdict(&least, json!("2")), "schema: $ type");
    assert!(Contract::plain(least).unwrap().check(r#""2""#).is_ok());
}

#[test]
fn the_model_is_asked_for_the_implied_type() {
    let schema = json!({ "required": ["n"], "properties": { "n": { "minimum": 7 } } });
    let sent = Contract::new(schema).unwrap().schema(Dialect::OpenAi);
    assert_eq!(
        sent.unwrap()["properties"]["n"],
        json!({ "type": "number", "minimum": 7 })
    );
}

#[test]
fn what_is_implied_or_applied_leaves_the_hash_alone() {
    let items = json!({ "$ref": "#/definitions/n", "maximum": 5 });
    let schema =
        json!({ "$schema": DRAFT_7, "items": items, "definitions": { "n": { "minimum": 1 } } });
    let [strict, plain] = [Contract::new, Contract::plain]
        .map(|compile: fn(Value) -> _| compile(schema.clone()).unwrap().schema_hash().to_owned());
    assert_eq!(strict, plain);
}
