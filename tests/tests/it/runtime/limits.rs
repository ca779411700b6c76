//! Within the stated limits, a run-time schema neither hangs nor overflows the stack.

use contract_core::{Contract, Dialect};
use contract_tests::brief;
use serde_json::{Map, Value, json};

use super::verdict;

fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

/// Definitions that each lead to the next through `link`, and then `last`.
fn chain(length: usize, link: impl Fn(Value) -> Value, last: Value) -> Value {
    let mut defs = Map::new();
    for index in 0..length {
        defs.insert(
            format!("d{index}"),
            link(json!({ "$ref": format!("#/$defs/d{}", index + 1) })),
        );
    }
    defs.insert(format!("d{length}"), last);
    json!({ "$ref": "#/$defs/d0", "$defs": defs })
}

/// Does all that can be done with a schema, and drops it.
fn use_in_every_way(schema: Value) {
    let contract = Contract::new(schema).unwrap();
    assert_eq!(contract.schema_hash().len(), 64);
    assert!(!contract.prompt().is_empty());
    drop(contract.warnings());
    for &dialect in Dialect::ALL {
        assert_eq!(contract.lint(dialect).dialect(), dialect);
        drop(contract.schema(dialect));
    }
    assert_eq!(brief(contract.check("Here: true")), "extract: $ no_json");
}

#[test]
fn a_hard_pattern_gets_a_true_answer_or_none() {
    let no_secret = "^((?!secret).)*$";
    let (no_match, gave_up) = ("schema: $ pattern", "schema: $ too_complex");
    for (pattern, text, expected) in [
        (r"(?=.*\d)[a-z]", "a".repeat(10_000), no_match),
        (no_secret, "x".repeat(10_000), "accept"),
        (no_secret, "x".repeat(2_000) + "secret", no_match),
        (no_secret, "x".repeat(1_100_000), gave_up),
        (r"\bDROP\b", "x ".repeat(600_000), no_match),
        (r"\bDROP\b", "x ".repeat(600_000) + "éDROP", "accept"),
        (r"(?!x)\bDROP\b", "éDROP".to_owned(), "accept"),
    ] {
        let length = text.len();
        let found = verdict(&json!({ "pattern": pattern }), text.into());
        assert_eq!(found, expected, "{pattern} on {length} bytes");
    }
    for uncompiled in [r"(a)\2", r"(?=a)[z-a]"] {
        assert!(Contract::new(json!({ "type": "string", "pattern": uncompiled })).is_err());
    }
}

#[test]
fn a_pattern_that_gives_up_is_never_taken_for_no_match() {
    let costly = r"^(?:(a+)+\1?)+$|DROP";
    let text = "a".repeat(40) + "; DROP";
    for schema in [
        json!({ "pattern": costly }),
        json!({ "not": { "pattern": costly } }),
    ] {
        assert_eq!(
            verdict(&json!({ "items": schema }), json!(vec![&text; 50])),
            "schema: $ too_complex"
        );
    }
    let keys = json!({ "patternProperties": { costly: false } });
    assert_eq!(verdict(&keys, json!({ text: 1 })), "schema: $ too_complex");

    let doubled = json!({ "pattern": r"(.)\1" });
    assert_eq!(verdict(&doubled, json!("abba")), "accept");
    assert_eq!(verdict(&doubled, json!("abab")), "schema: $ pattern");
    let keys = json!({ "patternProperties": { "^(?!x-)": { "type": "integer" } } });
    assert_eq!(
        verdict(&keys, json!({ "x-a": "", "b": "" })),
        "schema: $.b type"
    );
}

#[test]
fn long_chains_on_deep_values_fit_a_small_stack() {
    on_small_stack(|| {
        let list = json!({ "type": "array", "items": { "$ref": "#/$defs/d0" } });
        let links: [fn(Value) -> Value; 4] = [
            |next| json!({ "anyOf": [next, { "type": "null" }] }),
            |next| json!({ "oneOf": [next, { "type": "string" }] }),
            |next| json!({ "not": next }),
            |next| json!({ "allOf": [next], "unevaluatedProperties": false }),
        ];
        for link in links {
            let checker = Contract::new(chain(18, link, list.clone()))
                .unwrap()
                .checker()
                .max_depth(256);
            let nested = |centre| format!("{}{centre}{}", "[".repeat(256), "]".repeat(256));
            assert_eq!(brief(checker.check(&nested(""))), "accept");
            let rejection = brief(checker.check(&nested("1")));
            assert!(
                rejection.starts_with("schema: $") && !rejection.contains("too_complex"),
                "{rejection}"
            );
        }
    });
}

#[test]
fn a_deep_schema_fits_a_small_stack() {
    on_small_stack(|| {
        let mut lists = json!({ "type": "null" });
        let mut objects = lists.clone();
        for level in 0..127 {
            lists = json!({ "type": "array", "items": lists });
            if level < 63 {
                objects = json!({ "type": "object", "properties": { "a": objects } });
            }
        }
        use_in_every_way(lists);
        use_in_every_way(objects);
        let deep_link =
            |next| (0..120).fold(next, |items, _| json!({ "type": "array", "items": items }));
        use_in_every_way(chain(12, deep_link, json!({ "type": "null" })));
    });
}

#[test]
fn a_long_chain_of_definitions_fits_a_small_stack() {
    on_small_stack(|| {
        let link = |next| json!({ "type": "object", "properties": { "next": next }, "required": ["next"] });
        use_in_every_way(chain(3000, link, json!({ "type": "null" })));
    });
}

/// Searched one by one, the names and the numbers here would use up the budget or take minutes.
#[test]
fn wide_objects_and_long_enums_are_looked_up() {
    let names: Vec<_> = (0..20_000).map(|index| format!("p{index}")).collect();
    let mut reply: Value = names.iter().map(|name| (name.clone(), json!(1))).collect();
    let contract = Contract::new(json!({ "properties": {}, "required": names })).unwrap();
    assert_eq!(brief(contract.check(&reply.to_string())), "accept");
    reply.as_object_mut().unwrap().shift_remove("p19999");
    assert_eq!(
        brief(contract.check(&reply.to_string())),
        "schema: $.p19999 required"
    );

    let numbers = Contract::new(json!({ "enum": Vec::from_iter(0..10_000) })).unwrap();
    assert_eq!(
        brief(numbers.check(&format!("9999.{}", "0".repeat(200_000)))),
        "accept"
    );
    assert_eq!(
        brief(numbers.check(&format!("9999.{}1", "0".repeat(200_000)))),
        "schema: $ enum"
    );
}

#[test]
fn many_unions_on_one_value_are_not_tried_in_every_combination() {
    let declaring = |key: String| json!({ "properties": { key: {} } });
    let union = |index| json!({ "anyOf": [declaring(format!("a{index}")), declaring(format!("b{index}"))] });
    let schema = json!({ "allOf": Vec::from_iter((0..25).map(union)) });
    assert_eq!(
        verdict(
            &schema,
            (0..25).map(|index| (format!("b{index}"), 1)).collect()
        ),
        "accept"
    );
}
