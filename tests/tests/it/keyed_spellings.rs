//! The strict spellings for any value, for constants, and for free keys beside named ones.

use std::collections::BTreeMap;

use contract_core::{Contract, Dialect, LlmContract};
use contract_tests::brief;
use serde_json::{Value, json};

#[derive(Debug, serde::Deserialize, LlmContract)]
struct Event {
    data: Value,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[test]
fn a_spelling_is_read_only_where_it_was_sent() {
    let reply = r#"{"data": {"_json": "{\"_json\": \"1\"}"}, "_other_keys": [{"key": "a", "value": {"_json": "[2]"}}]}"#;
    let strict = Event::checker()
        .sent_as(Dialect::OpenAi)
        .check(reply)
        .unwrap();
    assert_eq!(
        (&strict.data, &strict.rest["a"]),
        (&json!({ "_json": "1" }), &json!([2]))
    );

    let plain = Event::checker()
        .sent_as(Dialect::Gemini)
        .check(reply)
        .unwrap();
    assert!(plain.data["_json"].is_string() && plain.rest.contains_key("_other_keys"));

    assert_eq!(
        brief(Event::check(reply)),
        "schema: $.data ambiguous, $ ambiguous"
    );
    assert_eq!(
        brief(Event::check(r#"{"data": {"\u005fjson": "1"}}"#)),
        "schema: $.data ambiguous"
    );
}

fn contract() -> Contract {
    let properties = json!({ "any": {}, "short": { "not": { "minLength": 3 } }, "fixed": { "enum": [[1, 2], { "a": 1 }, "say \"hi\""] } });
    Contract::new(
        json!({ "properties": properties, "additionalProperties": { "type": "integer" } }),
    )
    .unwrap()
}

#[test]
fn what_is_read_back_is_checked_in_full() {
    let text = |text: &str| json!({ "_json": text });
    let entries = |keys: &[&str]| json!({ "_other_keys": keys.iter().map(|key| json!({ "key": key, "value": 1 })).collect::<Value>() });
    let deep = "[".repeat(65) + &"]".repeat(65);
    let table = [
        (
            json!({ "any": null, "short": text("\"ab\"") }),
            r#"{"short":"ab"}"#,
        ),
        (
            json!({ "any": text(" 0.10000000000000000001 ") }),
            r#"{"any":0.10000000000000000001}"#,
        ),
        (json!({ "fixed": text("[1, 2]") }), r#"{"fixed":[1,2]}"#),
        (entries(&["b"]), r#"{"b":1}"#),
        (json!({ "fixed": text("[2, 1]") }), "schema: $.fixed enum"),
        (json!({ "fixed": "say hi" }), "schema: $.fixed enum"),
        (json!({ "short": text("\"abc\"") }), "schema: $.short not"),
        (json!({ "any": text("hello") }), "schema: $.any type"),
        (
            json!({ "any": text("1, \"short\": 2") }),
            "schema: $.any type",
        ),
        (
            json!({ "any": text(r#"{"a": 1, "a": 2}"#) }),
            "schema: $.any type",
        ),
        (json!({ "any": text(&deep) }), "schema: $.any type"),
        (entries(&["b", "b"]), "schema: $.b duplicate_key"),
        (entries(&["any"]), "schema: $ type"),
    ];
    let checker = contract().checker().sent_as(Dialect::OpenAi);
    for (reply, expected) in table {
        let found = match checker.check(&reply.to_string()) {
            Ok(value) => value.as_str().to_owned(),
            rejected => brief(rejected),
        };
        assert_eq!(found, expected, "{reply}");
    }
    let nested = json!({ "any": text("[[[[1]]]]") }).to_string();
    assert_eq!(
        brief(checker.max_depth(3).check(&nested)),
        "parse: $ max_depth"
    );
}

#[test]
fn every_dialect_writes_them_and_no_unknown_dialect_takes_one_for_a_value() {
    for dialect in Dialect::ALL {
        assert!(contract().schema(*dialect).is_ok(), "{dialect}");
    }
    let reply = r#"{"any": {"_json": "1"}}"#;
    assert_eq!(brief(contract().check(reply)), "schema: $ ambiguous");
    assert_eq!(
        brief(contract().checker().check_arguments(reply)),
        "schema: $ ambiguous"
    );
    assert_eq!(
        brief(contract().checker().sent_as(Dialect::Plain).check(reply)),
        "accept"
    );
}

#[test]
fn a_broken_spelling_does_not_pass_by_another_reading() {
    let branch = |z: Value| json!({ "properties": { "k": {}, "z": z } });
    let tie = json!({ "anyOf": [branch(json!({ "type": "integer", "minimum": 5 })), branch(json!({ "type": "integer" }))] });
    let free_texts = json!({ "properties": { "k": {} }, "additionalProperties": { "type": ["string", "null"] } });
    let table = [
        (tie.clone(), json!({ "k": { "_json": "oops" }, "z": 1 })),
        (
            json!({ "anyOf": [{ "enum": [[1, 2]] }, { "type": "object" }] }),
            json!({ "_json": "[1, 3]" }),
        ),
        (json!({}), json!({ "_json": { "x": 1 } })),
        (json!({}), json!([{ "_json": "1" }])),
        (free_texts.clone(), json!({ "_other_keys": null })),
        (free_texts, json!({ "_other_keys": "none" })),
    ];
    let contract =
        |schema: &Value| Contract::new(json!({ "properties": { "a": schema } })).unwrap();
    for (schema, value) in &table {
        let checker = contract(schema).checker().sent_as(Dialect::OpenAi);
        assert!(
            checker.check(&json!({ "a": value }).to_string()).is_err(),
            "{value}"
        );
    }
    assert!(
        contract(&tie)
            .check(&json!({ "a": table[0].1 }).to_string())
            .is_err()
    );
    // With no dialect, only the exact form is in doubt.
    assert!(
        contract(&json!({}))
            .check(r#"{"a": {"_json": {"x": 1}}}"#)
            .is_ok()
    );
}
