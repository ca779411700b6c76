//! `quote_of = self.evidence` and `"x-quote": "evidence"`, the keys of maps, and what a schema says of
//! a quote.

use std::collections::{BTreeMap, HashMap};

use chrono::NaiveDate;
use contract_core::{Accepted, Contract, Dialect, LlmContract, Rejection};
use contract_tests::brief;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Deserialize, LlmContract)]
#[contract(context = str, retry)]
#[allow(dead_code)]
struct Obligation {
    #[invariant(quote_of = self.evidence)]
    amount: Option<f64>,
    #[invariant(quote_of = self.evidence)]
    due: Option<NaiveDate>,
    #[serde(default, rename = "parties")]
    #[invariant(each(quote_of = self.evidence))]
    names: Vec<String>,
    #[serde(rename = "proof")]
    #[invariant(quote_of = ctx)]
    evidence: Option<String>,
}

fn obligation() -> Contract {
    let properties = json!({
        "amount": { "type": ["number", "null"], "x-quote": "proof" },
        "due": { "type": ["string", "null"], "format": "date", "x-quote": "proof" },
        "parties": { "type": "array", "items": { "type": "string", "x-quote": "proof" } },
        "proof": { "type": ["string", "null"], "x-quote": true },
    });
    Contract::new(json!({ "type": "object", "properties": properties })).unwrap()
}

/// Each quote with its start, or else the violations.
fn told<T: std::fmt::Debug>(verdict: Result<Accepted<T>, Rejection>) -> String {
    let Ok(accepted) = &verdict else {
        return brief(verdict);
    };
    let quotes = accepted.quotes().iter();
    let mut starts: Vec<_> = quotes
        .map(|it| format!("{}@{}", it.path(), it.range().start))
        .collect();
    starts.sort();
    starts.join(" ")
}

fn by_schema(schema: Value, source: &str, reply: Value) -> String {
    let checker = Contract::new(schema).unwrap().checker().source(source);
    told(checker.check(&reply.to_string()))
}

#[test]
fn a_value_is_a_whole_mention_within_its_sibling() {
    let fees = "Fee 7. Pay 5 by 3 May 2026.";
    let table = [
        (
            fees,
            json!({ "amount": 5, "proof": "Pay 5" }),
            "$.amount@11 $.proof@7",
        ),
        (
            fees,
            json!({ "amount": 7, "proof": "Pay 5" }),
            "domain: $.amount quote",
        ),
        (
            fees,
            json!({ "due": "2026-05-03", "proof": "by 3 May 2026" }),
            "$.due@16 $.proof@13",
        ),
        (
            fees,
            json!({ "due": "2026-05-03", "proof": "Pay 5" }),
            "domain: $.due quote",
        ),
        (
            fees,
            json!({ "amount": 5, "proof": null }),
            "domain: $.amount quote",
        ),
        (fees, json!({ "amount": 5 }), "domain: $.amount quote"),
        (fees, json!({ "amount": null, "proof": null }), ""),
        // The amount may be right, so only its evidence is blamed.
        (
            fees,
            json!({ "amount": 5, "proof": "Give 5" }),
            "domain: $.proof quote",
        ),
        (
            "Pay 1.2 million. Pay 1.2 now.",
            json!({ "amount": 1.2, "proof": "Pay 1.2" }),
            "$.amount@21 $.proof@17",
        ),
        (
            "It is 2,5 m by 1.250 m.",
            json!({ "amount": 1250, "proof": "by 1.250 m" }),
            "$.amount@15 $.proof@12",
        ),
        (
            "2,5 m by 1.250 m, or 1,25 m",
            json!({ "amount": 1.25, "proof": "by 1.250 m" }),
            "domain: $.amount ambiguous_number",
        ),
        (
            "Ann. Ann pays Ann",
            json!({ "parties": ["Ann", "Ann"], "proof": "Ann pays Ann" }),
            "$.parties[0]@5 $.parties[1]@14 $.proof@5",
        ),
        (
            "Bo. Ann pays",
            json!({ "parties": ["Ann", "Bo"], "proof": "Ann pays" }),
            "domain: $.parties[1] quote",
        ),
    ];
    for (source, reply, expected) in table {
        let reply = reply.to_string();
        assert_eq!(
            told(Obligation::check_with(&reply, source)),
            expected,
            "{reply}"
        );
        let checker = obligation().checker().source(source);
        assert_eq!(told(checker.check(&reply)), expected, "{reply}");
    }
    for (source, amount, proof) in [
        ("Pay 1.2 million", 1.2, "Pay 1.2"),
        ("It is –500 now", 500.0, "500 now"),
    ] {
        let reply = json!({ "amount": amount, "proof": proof }).to_string();
        assert!(Obligation::check_with(&reply, source).is_err(), "{source}");
    }
}

#[test]
fn the_model_is_told_the_name_that_it_knows_the_sibling_by() {
    for prompt in [
        Obligation::checker().context("").prompt(),
        obligation().checker().prompt(),
    ] {
        assert!(
            prompt.contains("must be stated in the words that `proof` quotes"),
            "{prompt}"
        );
    }
    let rejection =
        Obligation::check_with(r#"{"amount": 7, "proof": "Pay"}"#, "Pay 7").unwrap_err();
    assert!(rejection.feedback().contains("make `proof` a passage"));
}

#[test]
fn siblings_form_chains_in_variants_and_may_only_warn() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(context = str)]
    #[serde(tag = "kind")]
    #[allow(dead_code)]
    enum Finding {
        Fee {
            #[invariant(quote_of = self.phrase)]
            amount: u32,
            #[invariant(quote_of = self.clause)]
            phrase: String,
            #[invariant(quote_of = ctx, warn)]
            clause: String,
        },
    }
    let source = "Fee 5. Rent 5 and fee 7";
    let check = |amount: u32, phrase: &str, clause: &str| {
        let reply = json!({ "kind": "Fee", "amount": amount, "phrase": phrase, "clause": clause });
        told(Finding::check_with(&reply.to_string(), source))
    };
    assert_eq!(
        check(5, "Rent 5", "Rent 5 and fee 7"),
        "$.amount@12 $.clause@7 $.phrase@7"
    );
    assert_eq!(
        check(7, "Rent 5", "Rent 5 and fee 7"),
        "domain: $.amount quote"
    );
    assert_eq!(
        check(5, "Fee 5", "Rent 5 and fee 7"),
        "domain: $.phrase quote"
    );
    assert_eq!(
        check(5, "Rent 5", "Rent 5 is made up"),
        "domain: $.phrase quote"
    );
}

#[test]
fn the_keys_of_a_map_are_quotes_unless_the_schema_lists_them() {
    #[derive(Debug, Deserialize, LlmContract, PartialEq, Eq, PartialOrd, Ord)]
    enum Measure {
        Total,
    }
    #[derive(Debug, Default, Deserialize, LlmContract)]
    #[contract(context = str)]
    #[serde(default)]
    struct Maps {
        #[invariant(each(quote_of = ctx))]
        cities: HashMap<String, Option<u32>>,
        #[invariant(each(quote_of = ctx))]
        sizes: BTreeMap<u32, String>,
        #[invariant(each(quote_of = ctx))]
        measures: BTreeMap<Measure, u32>,
    }
    let source = "Oslo 5\nBergen 5\nBodø 1,250";
    let table = [
        (
            json!({ "cities": { "Bergen": 5, "Oslo": 5 } }),
            "$.cities.Bergen@14 $.cities.Oslo@5",
        ),
        (
            json!({ "cities": { "Rome": 5 } }),
            "domain: $.cities.Rome quote",
        ),
        (
            json!({ "cities": { "Rome": null } }),
            "domain: $.cities.Rome quote",
        ),
        (
            json!({ "cities": [{ "key": "Rome", "value": 5 }] }),
            "domain: $.cities.Rome quote",
        ),
        (
            json!({ "sizes": { "1250": "Bodø" } }),
            r#"$.sizes["1250"]@16"#,
        ),
        (
            json!({ "measures": { "Total": 1250 } }),
            "$.measures.Total@22",
        ),
    ];
    for (reply, expected) in table {
        assert_eq!(told(Maps::check_with(&reply.to_string(), source)), expected);
    }

    let map =
        json!({ "type": "object", "additionalProperties": { "type": "number" }, "x-quote": true });
    assert_eq!(
        by_schema(map.clone(), source, json!({ "Bergen": 5 })),
        "$.Bergen@14"
    );
    assert_eq!(
        by_schema(map.clone(), source, json!({ "Rome": 5 })),
        "domain: $.Rome quote"
    );
    let contract = Contract::new(json!({ "properties": { "m": map }, "required": ["m"] })).unwrap();
    let checker = contract.checker().source(source).sent_as(Dialect::OpenAi);
    let entries = r#"{"m": [{"key": "Rome", "value": 5}]}"#;
    assert_eq!(told(checker.check(entries)), "domain: $.m.Rome quote");
    let named = json!({ "properties": { "n": { "type": "number" } }, "x-quote": true });
    assert_eq!(by_schema(named, source, json!({ "n": 5 })), "$.n@5");
}

#[test]
fn a_field_says_how_its_quote_is_read() {
    let either =
        json!({ "anyOf": [{ "type": "string", "x-quote": true }, { "const": "unknown" }] });
    assert_eq!(by_schema(either.clone(), "Oslo", json!("unknown")), "");
    assert_eq!(by_schema(either, "Oslo", json!("Rome")), "domain: $ quote");

    let (size, debt) = (
        json!({ "type": "number", "minimum": 0 }),
        json!({ "type": "number", "maximum": -1 }),
    );
    for (other, expected) in [
        (json!({ "type": "null" }), "$@"),
        (debt, "domain: $ ambiguous_number"),
    ] {
        let schema = json!({ "anyOf": [size, other], "x-quote": true });
        assert!(by_schema(schema, "Net (3,812)", json!(3812)).starts_with(expected));
    }

    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(context = str)]
    #[allow(dead_code)]
    struct Refund {
        #[invariant(range = 0.., quote_of = ctx)]
        size: f64,
        #[invariant(format = "date", quote_of = ctx)]
        day: String,
    }
    assert!(
        Refund::check_with(
            r#"{"size": 3812, "day": "2026-05-03"}"#,
            "3 May 2026: (3,812)"
        )
        .is_ok()
    );
}

#[test]
fn an_x_quote_that_cannot_run_is_refused() {
    let (text, of_b) = (
        json!({ "type": "string", "x-quote": true }),
        json!({ "x-quote": "b" }),
    );
    let shared = json!({ "$ref": "#/$defs/q" });
    let table = [
        (
            json!({ "type": "boolean", "x-quote": true }),
            "only strings and numbers",
        ),
        (
            json!({ "type": "array", "items": { "type": "boolean" }, "x-quote": true }),
            "only strings and numbers",
        ),
        (
            json!({ "items": shared, "contains": shared, "$defs": { "q": text } }),
            "checks nothing under",
        ),
        (
            json!({ "properties": { "a": shared }, "propertyNames": shared, "$defs": { "q": text } }),
            "checks nothing under",
        ),
        (json!({ "items": of_b }), "no object around it"),
        (json!({ "properties": { "a": of_b } }), "is no property"),
        (
            json!({ "properties": { "a": of_b, "b": { "type": "number", "x-quote": true } } }),
            "is no string",
        ),
        (
            json!({ "properties": { "a": of_b, "b": { "type": "string" } } }),
            "is no quote itself",
        ),
        (
            json!({ "properties": { "a": of_b, "b": { "x-quote": "a" } } }),
            "leads back",
        ),
    ];
    for (schema, problem) in table {
        let error = Contract::new(schema).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
    let parts =
        json!({ "allOf": [{ "properties": { "a": of_b } }, { "properties": { "b": text } }] });
    assert_eq!(
        by_schema(parts, "5, pay 5", json!({ "a": 5, "b": "pay 5" })),
        "$.a@7 $.b@3"
    );
}

#[test]
fn a_checker_never_looks_in_an_earlier_source() {
    let first = Contract::new(json!({ "x-quote": true }))
        .unwrap()
        .checker()
        .source("5");
    assert!(first.check("5").is_ok());
    let second = first.clone().source("7");
    assert!(second.check("5").is_err() && second.check("7").is_ok() && first.check("7").is_err());
}
