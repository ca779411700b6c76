//! Generated schemas and values, judged by a contract and by plain `jsonschema`.

use contract_core::Contract;
use fastrand::Rng;
use serde_json::{Map, Value, json};

const KEYS: [&str; 3] = ["a", "b", "c"];

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 2 } else { 6 }) {
        0 => pick(
            rng,
            &[json!(0), json!(1), json!(1.0), json!(2.5), json!(null)],
        ),
        1 => pick(rng, &["", "ab", "a1", "AAAA", "%%"]).into(),
        2 => (0..rng.usize(..3)).map(|_| value(rng, depth - 1)).collect(),
        _ => (0..rng.usize(..3))
            .map(|_| (pick(rng, &KEYS), value(rng, depth - 1)))
            .collect(),
    }
}

fn leaf_keyword(rng: &mut Rng) -> (&'static str, Value) {
    match rng.usize(..9) {
        0 | 1 => (
            "type",
            pick(rng, &["object", "array", "string", "integer", "number"]).into(),
        ),
        2 => ("const", value(rng, 1)),
        3 => (
            pick(
                rng,
                &["minimum", "maximum", "minItems", "maxLength", "minContains"],
            ),
            json!(1),
        ),
        4 => (
            "pattern",
            pick(rng, &[r"^(?!a)", r"(?<=a)\d", r"(.)\1", "^a"]).into(),
        ),
        5 => ("contentEncoding", json!("base64")),
        6 => (
            "dependentRequired",
            json!({ pick(rng, &KEYS): [pick(rng, &KEYS)] }),
        ),
        7 => ("uniqueItems", json!(true)),
        _ => ("required", json!([pick(rng, &KEYS)])),
    }
}

/// A schema with no `oneOf`.
fn schema(rng: &mut Rng, depth: usize) -> Value {
    const HOLDERS: [&str; 10] = [
        "not",
        "if",
        "then",
        "else",
        "items",
        "contains",
        "propertyNames",
        "additionalProperties",
        "unevaluatedProperties",
        "unevaluatedItems",
    ];
    let mut keywords = Map::new();
    for _ in 0..rng.usize(1..3) {
        let (name, value) = match rng.usize(..if depth == 0 { 1 } else { 5 }) {
            0 => leaf_keyword(rng),
            1 => (pick(rng, &HOLDERS), schema(rng, depth - 1)),
            2 => {
                let name = pick(rng, &["allOf", "anyOf", "prefixItems"]);
                (
                    name,
                    json!([schema(rng, depth - 1), schema(rng, depth - 1)]),
                )
            }
            _ => (
                "properties",
                json!({ pick(rng, &KEYS): schema(rng, depth - 1) }),
            ),
        };
        keywords.insert(name.to_owned(), value);
    }
    // Most schemas state every type, since few values have the one that their keywords imply.
    if rng.usize(..8) > 0 {
        let any = json!(["null", "number", "string", "array", "object"]);
        keywords.entry("type").or_insert(any);
    }
    keywords.into()
}

/// The member `u` is a union, which is `oneOf` or `anyOf` as `keyword` says, and the member `s` is anything.
fn root(draft: &str, keyword: &str, branches: &[Value], other: &Value) -> Value {
    json!({ "$schema": draft, "properties": { "u": { keyword: branches }, "s": other } })
}

#[test]
fn nothing_is_accepted_that_jsonschema_rejects_bar_a_settled_one_of() {
    let drafts = [
        "http://json-schema.org/draft-04/schema#",
        "http://json-schema.org/draft-07/schema#",
        "https://json-schema.org/draft/2019-09/schema",
        "https://json-schema.org/draft/2020-12/schema",
    ];
    let mut rng = Rng::with_seed(10);
    let [mut accepted, mut rejected, mut settled] = [0; 3];
    for _ in 0..600 {
        let draft = pick(&mut rng, &drafts);
        let branches = ["a", "b"].map(|key| json!({ "properties": { key: schema(&mut rng, 1) } }));
        let other = schema(&mut rng, 3);
        let exclusive = root(draft, "oneOf", &branches, &other);
        let oracle = jsonschema::validator_for(&exclusive).unwrap();
        let lenient = jsonschema::validator_for(&root(draft, "anyOf", &branches, &other)).unwrap();
        // A random schema often has a slip, such as a `then` with no `if`.
        let Ok(closed) = Contract::new(exclusive.clone()) else {
            continue;
        };
        let plain = Contract::plain(exclusive.clone()).unwrap();
        for _ in 0..20 {
            let union = if rng.bool() {
                json!({ "a": value(&mut rng, 0) })
            } else {
                value(&mut rng, 2)
            };
            let reply = json!({ "u": union, "s": value(&mut rng, 2) });
            let is_valid = oracle.is_valid(&reply);
            let plain_accepts = plain.check(&reply.to_string()).is_ok();
            assert!(is_valid || !plain_accepts, "{exclusive} took {reply}");
            if closed.check(&reply.to_string()).is_err() {
                rejected += 1;
                continue;
            }
            accepted += 1;
            if !is_valid {
                settled += 1;
                // Closing tells these branches apart only by an object's keys.
                let has_keys = union.as_object().is_some_and(|members| !members.is_empty());
                assert!(
                    lenient.is_valid(&reply) && has_keys,
                    "{exclusive} took {reply}"
                );
            }
        }
    }
    assert!(
        accepted > 800 && rejected > 800 && settled > 400,
        "{accepted}, {rejected}, {settled}"
    );
}

#[test]
fn our_own_reading_rejects_nothing_that_jsonschema_takes() {
    let mut rng = Rng::with_seed(11);
    let [mut accepted, mut rejected] = [0; 2];
    for _ in 0..400 {
        // `$recursiveRef` is of another draft, so its presence has every value read by our code as well.
        let schema = json!({ "allOf": [schema(&mut rng, 3)], "$defs": { "unused": { "$recursiveRef": "#" } } });
        let oracle = jsonschema::validator_for(&schema).unwrap();
        let contract = Contract::plain(schema.clone()).unwrap();
        for _ in 0..20 {
            let reply = value(&mut rng, 3);
            let accepts = contract.check(&reply.to_string()).is_ok();
            assert_eq!(accepts, oracle.is_valid(&reply), "{schema} and {reply}");
            if accepts {
                accepted += 1;
            } else {
                rejected += 1;
            }
        }
    }
    assert!(accepted > 1000 && rejected > 1000, "{accepted}, {rejected}");
}
