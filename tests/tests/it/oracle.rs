//! A derived type is judged by its shape alone. These tests hold that verdict to the one that
//! jsonschema gives under the type's plain schema.

use std::collections::BTreeMap;

use contract_core::__private::without_one_pass;
use contract_core::{Dialect, Layer, LlmContract};
use contract_tests::brief;
use contract_tests::gallery::{Exhibit, Visitor, each};
use contract_tests::generate::{instance, mutate};
use fastrand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// jsonschema's view of one type.
struct Oracle {
    validator: jsonschema::Validator,
    has_maps: bool,
    has_decimals: bool,
}

impl Oracle {
    fn new(schema: &Value) -> Self {
        let options = jsonschema::options().should_validate_formats(true);
        let text = schema.to_string();
        Self {
            validator: options.build(schema).unwrap(),
            has_maps: text.contains(r#""additionalProperties":{"#),
            has_decimals: text.contains("28 digits"),
        }
    }

    /// Whether `value` is valid once at most `changes` of the check's other spellings are undone.
    fn takes(&self, value: &Value, changes: usize) -> bool {
        if self.validator.is_valid(value) {
            return true;
        }
        let is_taken = |other: &Value| self.takes(other, changes - 1);
        changes > 0 && self.respellings(value).iter().any(is_taken)
    }

    /// Each value that comes of undoing, at one place, a spelling that the plain schema lacks: a
    /// decimal as a number, a map as a list, `null` for an absent field, or the gallery's alias.
    fn respellings(&self, value: &Value) -> Vec<Value> {
        let mut others = Vec::new();
        let mut replace = |at: Value, inner: &Value| {
            for respelled in self.respellings(inner) {
                let mut other = value.clone();
                match at.as_str() {
                    Some(key) => other[key] = respelled,
                    None => other[at.as_u64().unwrap() as usize] = respelled,
                }
                others.push(other);
            }
        };
        match value {
            Value::Number(_) if self.has_decimals => return vec![json!("1")],
            Value::Array(items) if items.is_empty() && self.has_maps => return vec![json!({})],
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    replace(index.into(), item);
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    replace(key.as_str().into(), member);
                }
                for (key, member) in members {
                    let mut other = members.clone();
                    other.remove(key);
                    if key == "name" && members.contains_key("e-mail") {
                        other.insert("firstName".to_owned(), member.clone());
                        others.push(other.into());
                    } else if member.is_null() {
                        others.push(other.into());
                    }
                }
            }
            _ => {}
        }
        others
    }
}

/// The codes for what a plain schema says in full. A type may refuse a valid value for other
/// reasons, such as a date that does not exist or two keys that it holds to be equal.
const STRUCTURE: [&str; 7] = [
    "type",
    "required",
    "unknown_key",
    "enum",
    "not_allowed",
    "min_items",
    "max_items",
];

#[derive(Debug, Default)]
struct Tally {
    valid_and_accepted: usize,
    invalid_and_rejected: usize,
    accepted_in_another_spelling: usize,
}

struct Comparison {
    rng: Rng,
    tally: Tally,
}

impl Comparison {
    fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            tally: Tally::default(),
        }
    }

    fn compare<T: Exhibit>(&mut self, name: &str, oracle: &Oracle, value: &Value) {
        let is_valid = oracle.validator.is_valid(value);
        let checker = T::checker().sent_as(Dialect::Plain);
        for checker in [checker.clone(), without_one_pass(checker)] {
            match checker.check(&value.to_string()) {
                Ok(_) if is_valid => self.tally.valid_and_accepted += 1,
                Ok(_) => {
                    assert!(oracle.takes(value, 4), "{name}: a wrong accept of {value}");
                    self.tally.accepted_in_another_spelling += 1;
                }
                Err(rejection) if is_valid => {
                    let mut codes = rejection.violations().iter().map(|found| found.code());
                    let is_needless = rejection.layer() == Layer::Schema
                        && codes.any(|code| STRUCTURE.contains(&code));
                    assert!(!is_needless, "{name}: {value} is valid, but: {rejection}");
                }
                Err(_) => self.tally.invalid_and_rejected += 1,
            }
        }
    }
}

impl Visitor for Comparison {
    fn visit<T: Exhibit>(&mut self, name: &'static str) {
        let schema = T::schema(Dialect::Plain).unwrap();
        let oracle = Oracle::new(&schema);
        for odds in [4, 12, 40] {
            for _ in 0..120 {
                let original = instance(&schema, &schema, 0, &mut self.rng);
                let reply = mutate(&original, odds, &mut self.rng);
                // The reply is written again from its value, so that both sides see the same keys.
                if let Ok(value) = serde_json::from_str(&reply) {
                    self.compare::<T>(name, &oracle, &value);
                }
            }
        }
    }
}

#[test]
fn the_gallery_and_its_mutations_get_the_verdict_of_jsonschema() {
    let mut comparison = Comparison::new(11);
    each(&mut comparison);
    let tally = comparison.tally;
    assert!(tally.valid_and_accepted > 12_000, "{tally:?}");
    assert!(tally.invalid_and_rejected > 8_000, "{tally:?}");
    assert!(tally.accepted_in_another_spelling > 10, "{tally:?}");
}

#[test]
fn the_oracle_excuses_only_other_spellings() {
    let oracle = Oracle::new(&json!({
        "properties": { "a": { "type": "integer" }, "b": { "type": "string" } },
        "required": ["a"],
        "additionalProperties": false,
    }));
    assert!(oracle.takes(&json!({ "a": 1, "b": null }), 4));
    for wrong in [
        json!({ "a": null }),
        json!({ "a": "1" }),
        json!({ "a": 1, "b": 2 }),
        json!({ "a": 1, "c": 2 }),
    ] {
        assert!(!oracle.takes(&wrong, 4), "{wrong}");
    }
}

/// Its `Deserialize` enforces none of these keywords.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Lax {
    #[schemars(range(min = 1, max = 9))]
    n: i64,
    #[schemars(length(max = 1))]
    #[serde(default)]
    more: Vec<Lax>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, LlmContract)]
#[serde(tag = "is")]
enum Holder {
    Field(#[contract(opaque)] Lax),
    Maybe {
        #[contract(opaque)]
        lax: Option<Lax>,
    },
    Map {
        #[contract(opaque)]
        by: BTreeMap<String, (Lax, bool)>,
    },
}

#[test]
fn the_keywords_of_an_opaque_field_are_judged_at_any_place() {
    let table = [
        (json!({ "is": "Field", "n": 9 }), "accept"),
        (json!({ "is": "Field", "n": 0 }), "schema: $[0].n minimum"),
        (json!({ "is": "Maybe", "lax": null }), "accept"),
        (
            json!({ "is": "Maybe", "lax": { "n": 1, "more": [{ "n": 10 }] } }),
            "schema: $[0].lax.more[0].n maximum",
        ),
        (
            json!({ "is": "Field", "n": 1, "more": [{ "n": 1 }, { "n": 1 }] }),
            "schema: $[0].more max_items",
        ),
        (
            json!({ "is": "Map", "by": [{ "key": "k", "value": { "_0": { "n": 0 }, "_1": true } }] }),
            "schema: $[0].by.k[0].n minimum",
        ),
    ];
    for (holder, expected) in table {
        let verdict = Vec::<Holder>::check(&json!([holder]).to_string());
        assert_eq!(brief(verdict), expected, "{holder}");
    }

    let mut comparison = Comparison::new(12);
    comparison.visit::<Holder>("opaque keywords");
    let tally = comparison.tally;
    assert!(tally.valid_and_accepted > 100, "{tally:?}");
    assert!(tally.invalid_and_rejected > 100, "{tally:?}");
}

#[test]
fn an_opaque_keyword_that_cannot_be_judged_rejects() {
    #[derive(Deserialize, JsonSchema)]
    #[schemars(extend("not" = { "$ref": "#/properties/n" }))]
    struct Referring {
        #[expect(dead_code)]
        n: u8,
    }

    #[derive(Deserialize, LlmContract)]
    struct Reply(#[contract(opaque)] Referring);

    assert_eq!(brief(Reply::check(r#"{"n": 1}"#)), "schema: $ bad_schema");
}

#[test]
fn a_url_is_accepted_only_if_it_has_the_uri_format() {
    let oracle = Oracle::new(&json!({ "format": "uri" }));
    let (mut accepted, mut rejected) = (0, 0);
    for byte in b'!'..=b'~' {
        for start in ["https://example.com/a", "https://example.com/?a", "urn:a#"] {
            let text = json!(format!("{start}{}z", char::from(byte)));
            let is_accepted = url::Url::check(&text.to_string()).is_ok();
            assert_eq!(is_accepted, oracle.validator.is_valid(&text), "{text}");
            accepted += usize::from(is_accepted);
            rejected += usize::from(!is_accepted);
        }
    }
    assert!(accepted > 200 && rejected > 30, "{accepted} {rejected}");
}
