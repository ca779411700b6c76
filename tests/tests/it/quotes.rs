//! `quote_of` and `x-quote`: a value must occur in its source.

use std::collections::{BTreeMap, HashSet};

use contract_core::{Api, Checkable, Contract, Dialect, LlmContract, Session, Severity};
use contract_tests::brief;
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};

macro_rules! quoted {
    ($($name:ident($type:ty);)*) => {$(
        #[derive(Debug, Deserialize, LlmContract)]
        #[contract(context = String)]
        struct $name(#[invariant(quote_of = ctx)] $type);
    )*};
}

quoted! {
    Words(String);
    Float(f64);
    Integer(i64);
    Money(Decimal);
}

/// The piece of `source` where the value was found.
fn found<T: Checkable<String>>(value: Value, source: &str) -> Option<&str> {
    let accepted = T::check_with(&value.to_string(), &source.to_owned()).ok()?;
    Some(&source[accepted.quotes()[0].range()])
}

#[test]
fn numbers_are_found_in_the_usual_spellings() {
    let table = [
        (1250.5, "pay $1,250.50.", Some("1,250.50")),
        (1250.5, "1.250,50 €", Some("1.250,50")),
        (1250.5, "1 250,50 kr", Some("1 250,50")),
        (1250.5, "1\u{202f}250,5", Some("1\u{202f}250,5")),
        (1250.5, "CHF 1’250.50", Some("1’250.50")),
        (125_000.0, "Rs 1,25,000", Some("1,25,000")),
        (1250.0, "1,250", Some("1,250")),
        (1.25, "1,250", None),
        (0.5, "about .5 of it", Some(".5")),
        (7.0, "at 07:30", None),
        (12.0, "12kg", Some("12")),
        (100.0, "USD100", Some("100")),
        (-5.0, "down −5", Some("−5")),
        (-5.0, "-$5", Some("-$5")),
        (5.0, "pages 3-5", Some("5")),
        (3.0, "共3人", Some("3")),
        (102.0, "rooms 101 102", Some("102")),
        (0.0, "0.00", Some("0.00")),
        (250.0, "1,250", None),
        (1.0, "1,250", None),
        (250.0, "1\u{a0}250", None),
        (1.0, "1\u{a0}250", None),
        (50.0, "12.50", None),
        (1250.0, "12.50", None),
        (412.0, "4125", None),
        (5.0, "it is -5", None),
        (5.0, "-$5", None),
        (5.0, ".5", None),
        (-5.0, "pages 3-5", None),
        (52.0, "a B52", None),
        (1.0, "1e5", None),
        (12.03, "12.03.2024", None),
        (9.0, "nine", Some("nine")),
    ];
    for (number, source, expected) in table {
        assert_eq!(
            found::<Float>(json!(number), source),
            expected,
            "{number} in {source:?}"
        );
    }
    assert_eq!(found::<Money>(json!("19.90"), "19,9 €"), Some("19,9"));
    assert_eq!(found::<Money>(json!("0.1"), "0.10000000000000000001"), None);
    assert_eq!(
        found::<Integer>(json!(9_007_199_254_740_993_i64), "9007199254740992"),
        None
    );
}

struct Desk {
    message: Option<String>,
}

#[derive(Debug, Deserialize, LlmContract)]
#[contract(context = Desk)]
struct Ticket {
    #[invariant(quote_of = ctx.message, retry)]
    city: Option<String>,
    #[serde(default)]
    #[invariant(each(quote_of = ctx.message))]
    evidence: Vec<String>,
}

fn desk(message: &str) -> Desk {
    Desk {
        message: Some(message.to_owned()),
    }
}

#[test]
fn each_quote_has_its_path_and_its_bytes() {
    let reply = r#"Here: {"city": "Oslo", "evidence": ["broke", "My card"]}"#;
    let ticket = Ticket::check_with(reply, &desk("My card broke in Oslo")).unwrap();
    let quotes: Vec<_> = ticket
        .quotes()
        .iter()
        .map(|quote| (quote.path(), quote.range()))
        .collect();
    assert_eq!(
        quotes,
        [
            ("$.city", 17..21),
            ("$.evidence[0]", 8..13),
            ("$.evidence[1]", 0..7)
        ]
    );
}

#[test]
fn only_the_model_is_told_the_spelling_of_the_source() {
    let rejection = Ticket::check_with(r#"{"city": "oslo"}"#, &desk("in OSLO")).unwrap_err();
    assert!(rejection.feedback().contains(r#"the source has "OSLO""#));
    let logged = format!("{rejection} {rejection:?} {}", json!(rejection));
    assert!(!logged.to_lowercase().contains("oslo"), "{logged}");
    assert_eq!(brief::<()>(Err(rejection)), "domain: $.city quote");
}

#[test]
fn a_missing_source_never_passes() {
    let verdict = Ticket::check_with(r#"{"city": "Oslo"}"#, &Desk { message: None });
    assert_eq!(brief(verdict), "domain: $.city context");

    let contract = Contract::new(json!({ "type": ["string", "null"], "x-quote": true })).unwrap();
    assert_eq!(brief(contract.check("null")), "domain: $ context");
    assert!(Session::new(contract.checker(), Api::Chat, "m", "Hello").is_err());
}

#[test]
fn a_value_that_was_built_in_code_is_held_to_the_source() {
    let source = String::from("in Oslo");
    let validate = |city: &str| {
        Words::checker()
            .context(&source)
            .validate(Words(city.to_owned()))
    };
    assert_eq!(validate("Oslo").unwrap().0, "Oslo");
    assert_eq!(brief(validate("Rome")), "domain: $ quote");
}

#[test]
fn the_model_is_told_to_copy_and_how_to_say_nothing() {
    for (dialect, way_out) in [
        (Dialect::OpenAi, "null is right"),
        (Dialect::Anthropic, "leave it out"),
    ] {
        let city = Ticket::schema(dialect).unwrap()["properties"]["city"].to_string();
        assert!(
            city.contains("copied exactly") && city.contains(way_out),
            "{city}"
        );
    }
}

#[test]
fn lint_notes_a_forced_quote_and_a_late_reason() {
    let contract = Contract::new(json!({
        "properties": {
            "thoughts": { "type": "string" },
            "approved": { "type": "boolean" },
            "reason": { "type": "string" },
            "name": { "type": "string", "x-quote": true },
            "city": { "type": ["string", "null"], "x-quote": true },
        },
        "required": ["name", "city"],
    }));
    let lint = contract.unwrap().lint(Dialect::OpenAi);
    let notes = lint
        .findings()
        .iter()
        .filter(|finding| finding.severity == Severity::Note);
    assert_eq!(
        Vec::from_iter(notes.map(|note| note.path())),
        ["$.reason", "$.name"]
    );
}

#[test]
fn many_quotes_get_the_verdicts_that_each_gets_alone() {
    let mut rng = fastrand::Rng::with_seed(12);
    let pieces = [
        "a", "b", "A", "é", "e\u{301}", "東", "1", "250", ",", ".", "-", " ", " ", "\n", "’",
    ];
    let mut text =
        |count| -> String { (0..count).map(|_| *rng.choice(&pieces).unwrap()).collect() };
    let source = text(20_000);
    let quotes: Vec<_> = (0..120).map(|index| text(1 + index % 5)).collect();

    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(context = String)]
    struct Many(#[invariant(each(quote_of = ctx), warn)] Vec<String>);
    let many = Many::check_with(&json!(quotes).to_string(), &source).unwrap();
    let together: BTreeMap<_, _> = many
        .quotes()
        .iter()
        .map(|quote| (quote.path(), quote.range()))
        .collect();
    assert!(together.len() > 30 && many.warnings().len() > 10);

    let plain = |text: &str| {
        Vec::from_iter(
            text.replace("e\u{301}", "é")
                .replace('-', " ")
                .split_whitespace(),
        )
        .concat()
    };
    for (index, quote) in many.0.iter().enumerate().skip(80) {
        let in_batch = together
            .get(&*format!("$[{index}]"))
            .map(|range| &source[range.clone()]);
        let alone = found::<Words>(json!(quote), &source);
        assert_eq!(in_batch.is_some(), alone.is_some(), "{quote:?}");
        assert!(
            in_batch.is_none_or(|piece| plain(piece) == plain(quote)),
            "{quote:?}"
        );
    }
}

#[test]
fn quotes_are_found_in_sets_conversions_and_several_sources() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(context = Vec<String>)]
    struct Cited {
        #[invariant(each(quote_of = ctx[0]))]
        first: HashSet<String>,
        #[invariant(quote_of = ctx.get(1))]
        second: String,
    }
    let pages = vec!["b a".to_owned(), "c d".to_owned()];
    let cited = Cited::check_with(r#"{"first": ["b", "a"], "second": "d"}"#, &pages).unwrap();
    assert_eq!((cited.first.len(), cited.second.as_str()), (2, "d"));
    let starts: Vec<_> = cited
        .quotes()
        .iter()
        .map(|quote| quote.range().start)
        .collect();
    assert_eq!(starts, [0, 2, 2]);
    let swapped = Cited::check_with(r#"{"first": ["a"], "second": "a"}"#, &pages);
    assert_eq!(brief(swapped), "domain: $.second quote");

    #[derive(Debug, Deserialize, LlmContract)]
    #[serde(from = "Words")]
    struct Length(usize);
    impl From<Words> for Length {
        fn from(words: Words) -> Self {
            Self(words.0.len())
        }
    }
    let length = Length::check_with(r#""a""#, &pages[0]).unwrap();
    assert_eq!((length.0, length.quotes().len()), (1, 1));
    assert_eq!(
        brief(Length::check_with(r#""z""#, &pages[0])),
        "domain: $ quote"
    );
}

#[test]
fn x_quote_holds_wherever_its_schema_applies() {
    let quote = json!({ "x-quote": true });
    let old_draft = "http://json-schema.org/draft-07/schema#";
    let table = [
        (json!({ "properties": { "a": quote } }), r#"{"a": "@"}"#),
        (json!({ "items": quote }), r#"[null, true, 1250.0, "@"]"#),
        (quote.clone(), r#"{"Oslo": ["@"]}"#),
        (json!({ "additionalProperties": quote }), r#"{"a": "@"}"#),
        (json!({ "unevaluatedItems": quote }), r#"["@"]"#),
        (json!({ "anyOf": [{ "type": "string" }, quote] }), r#""@""#),
        (
            json!({ "if": { "type": "string" }, "then": quote }),
            r#""@""#,
        ),
        (
            json!({ "$ref": "#/$defs/q", "$defs": { "q": quote } }),
            r#""@""#,
        ),
        (
            json!({ "$schema": old_draft, "$ref": "#/definitions/s", "x-quote": true, "definitions": { "s": {} } }),
            r#""@""#,
        ),
    ];
    for (schema, reply) in table {
        let checker = Contract::new(schema.clone())
            .unwrap()
            .checker()
            .source("Oslo 1,250");
        assert!(
            checker.check(&reply.replace('@', "Oslo")).is_ok(),
            "{schema}"
        );
        let verdict = brief(checker.check(&reply.replace('@', "Rome")));
        assert!(
            verdict.starts_with("domain") && verdict.ends_with("quote"),
            "{schema}: {verdict}"
        );
    }
}

#[test]
fn an_x_quote_that_would_check_nothing_is_pointed_out() {
    for schema in [
        json!({ "x-quote": "true" }),
        json!({ "not": { "x-quote": true } }),
    ] {
        assert!(
            Contract::new(schema)
                .unwrap_err()
                .path()
                .ends_with("x-quote")
        );
    }
    let misspelt = Contract::new(json!({ "type": "string", "x-qoute": true })).unwrap();
    assert_eq!(
        misspelt.warnings()[0].fix(),
        Some("did you mean `x-quote`?")
    );
}
