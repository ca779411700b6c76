//! `Checked`, `Schemars` and garde: the ways in for code that already exists.

use contract_core::{Api, Checked, Dialect, Garde, LlmContract, Schemars};
use contract_tests::brief;
use contract_tests::gallery::{Internal, Tree};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, schema_for};
use serde::Deserialize;
use serde_json::json;

#[derive(Debug, Deserialize, LlmContract)]
struct Payment {
    #[invariant(pattern = "^[A-Z]+$")]
    to: String,
    cents: Option<u128>,
    euros: Option<rust_decimal::Decimal>,
}

#[test]
fn the_error_of_checked_has_paths_and_no_values() {
    let table = [
        (r#"{"to": "secret"}"#, "$.to"),
        (r#"{"to": "A", "cents": "secret"}"#, "$.cents"),
        (r#"{"to": "A", "to": "B"}"#, "$.to"),
        (
            r#"{"to": "A", "cents": {"$serde_json::private::Number": "secret"}}"#,
            "reserves",
        ),
        (r#""{\"to\": \"A\"}""#, "schema: $"),
    ];
    for (text, expected) in table {
        let error = serde_json::from_str::<Checked<Payment>>(text)
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(expected) && !error.contains("secret"),
            "{error}"
        );
    }
}

#[test]
fn checked_takes_no_number_that_may_have_been_rounded() {
    let read =
        |rest: &str| serde_json::from_str::<Checked<Payment>>(&format!(r#"{{"to": "A", {rest}}}"#));
    assert_eq!(
        read(r#""euros": 19.99"#).unwrap().euros,
        Some("19.99".parse().unwrap())
    );
    assert_eq!(
        read(r#""cents": 18446744073709551615"#).unwrap().cents,
        Some(u64::MAX.into())
    );
    assert!(read(r#""euros": 12345678901234567.89"#).is_err());
    assert!(read(r#""cents": 9007199254740993.0"#).is_err());
    // With serde_json's `arbitrary_precision`, the digits arrive whole.
    let long = read(r#""cents": 100000000000000000000001"#);
    assert!(long.is_err() || long.unwrap().cents == Some(10_u128.pow(23) + 1));
}

#[test]
fn the_schema_of_checked_has_an_object_root_and_nests() {
    #[derive(JsonSchema)]
    #[expect(dead_code, reason = "only the schema is used")]
    struct Outer {
        tree: Checked<Tree>,
        payments: Vec<Checked<Payment>>,
    }
    assert_eq!(schema_for!(Checked<Internal>).as_value()["type"], "object");
    assert_eq!(schema_for!(Checked<Tree>).as_value()["type"], "object");
    assert_eq!(schema_for!(Checked<Vec<u8>>).as_value()["type"], "array");

    let line = json!({ "name": "a", "qty": 1 });
    let (leaf, one) = (json!({ "line": line, "children": [] }), json!(1));
    for settings in [SchemaSettings::draft2020_12(), SchemaSettings::draft07()] {
        let schema = settings.into_generator().into_root_schema_for::<Outer>();
        let validator = jsonschema::validator_for(schema.as_value()).unwrap();
        let fits = |child, to| {
            validator.is_valid(&json!({ "tree": { "line": line, "children": [child] }, "payments": [{ "to": to }] }))
        };
        assert!(fits(&leaf, "A") && !fits(&one, "A") && !fits(&leaf, "a"));
    }
}

/// Where to deliver.
#[derive(Debug, Deserialize, JsonSchema, garde::Validate)]
#[serde(rename_all = "camelCase")]
struct Address {
    #[schemars(length(min = 4))]
    #[garde(ascii)]
    post_code: String,
    #[serde(default)]
    #[garde(dive)]
    next_doors: Vec<Self>,
}

#[test]
fn a_schemars_type_is_a_contract_under_its_own_name() {
    let tool = Schemars::<Address>::tool(Api::Anthropic);
    assert!(
        tool.unwrap_err()
            .to_string()
            .contains("`Address` contains itself")
    );
    let tool = Schemars::<Address>::tool(Api::Responses).unwrap();
    assert_eq!(
        [&tool["name"], &tool["description"]],
        ["Address", "Where to deliver."]
    );

    let check = |reply| brief(Schemars::<Address>::check(reply));
    assert_eq!(
        check(r#"{"postCode": "0150", "nextDoors": null}"#),
        "accept"
    );
    assert_eq!(
        check(r#"{"postCode": "1"}"#),
        "schema: $.postCode min_length"
    );
    assert_eq!(
        check(r#"{"postCode": "0150", "x": 1}"#),
        "schema: $.x unknown_key"
    );

    let unchecked = serde_json::from_str::<Schemars<Address>>(r#"{"postCode": "1"}"#).unwrap();
    assert_eq!(
        brief(LlmContract::validate(unchecked)),
        "domain: $ bad_rule"
    );
}

#[test]
fn schemars_keeps_the_invariants_of_a_type_that_is_a_contract_too() {
    #[derive(Debug, Deserialize, JsonSchema, LlmContract)]
    struct Both {
        #[invariant(range = 1..=5)]
        stars: u8,
    }
    assert_eq!(
        brief(Schemars::<Both>::check(r#"{"stars": 9}"#)),
        "domain: $.stars range"
    );
    assert_eq!(
        brief(Schemars::<Vec<Both>>::check(r#"[{"stars": 9}]"#)),
        "domain: $[0].stars range"
    );
}

#[test]
fn garde_reports_at_the_paths_of_the_json() {
    let reply = r#"{"postCode": "0150", "nextDoors": [{"postCode": "Ø150"}]}"#;
    assert_eq!(
        brief(Garde::<Address>::check(reply)),
        "domain: $.nextDoors[0].postCode garde"
    );

    #[derive(Debug, Deserialize, LlmContract, garde::Validate)]
    #[contract(garde)]
    struct Derived {
        #[garde(range(max = 5))]
        stars: u8,
    }
    assert_eq!(
        brief(Vec::<Derived>::check(r#"[{"stars": 5}, {"stars": 9}]"#)),
        "domain: $[1].stars garde"
    );
    assert!(!Derived::lint(Dialect::OpenAi).to_string().contains("garde"));
}
