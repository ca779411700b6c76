//! Values that are stored and checked again, and fields that are hidden from the model.

use std::collections::BTreeMap;

use contract_core::{Api, Dialect, LlmContract, Prompt, Session};
use contract_tests::brief;

#[derive(Debug, serde::Serialize, serde::Deserialize, LlmContract)]
struct Refund {
    #[invariant(range = 1..=50)]
    euros: u8,
    #[contract(hidden)]
    #[serde(default, alias = "ok")]
    is_approved: bool,
}

#[derive(Debug, serde::Deserialize, LlmContract)]
struct Beside {
    #[serde(flatten)]
    refund: Refund,
    #[serde(flatten)]
    flags: BTreeMap<String, bool>,
}

#[test]
fn the_model_neither_sees_nor_sets_a_hidden_field() {
    assert!(!Refund::prompt().contains("approved"));
    for dialect in Dialect::ALL {
        assert!(
            !Refund::schema(*dialect)
                .unwrap()
                .to_string()
                .contains("approved")
        );
    }
    assert!(!Refund::check(r#"{"euros": 5}"#).unwrap().is_approved);
    assert!(
        !Refund::check(r#"{"euros": 5, "is_aproved": true}"#)
            .unwrap_err()
            .feedback()
            .contains("is_approved")
    );
    for reply in [
        r#"{"euros": 5, "is_approved": true}"#,
        r#"{"euros": 5, "ok": true}"#,
    ] {
        assert_eq!(
            brief(Refund::check(reply)),
            "schema: $.is_approved not_allowed"
        );
        assert_eq!(
            brief(Beside::check(reply)),
            "schema: $.is_approved not_allowed"
        );
    }
    let beside = Beside::check(r#"{"euros": 5, "urgent": true}"#).unwrap();
    assert!(beside.flags["urgent"] && !beside.refund.is_approved);

    let example = Refund {
        euros: 5,
        is_approved: true,
    };
    let prompt = Prompt::new()
        .example("Five.", &example)
        .unwrap()
        .user("Six.");
    let session = Session::new(Refund::checker(), Api::Chat, "m", prompt).unwrap();
    assert!(!session.request().to_string().contains("approved"));
}

#[test]
fn a_stored_value_comes_back_whole_and_under_todays_rules() {
    let accepted = Vec::validate(vec![Refund {
        euros: 5,
        is_approved: true,
    }])
    .unwrap();
    let row = serde_json::to_string(&accepted).unwrap();
    let load = |row: &str| Vec::<Refund>::checker().check_stored(row);
    assert!(load(&row).unwrap()[0].is_approved);

    let table = [
        (r#"[{"euros": 5}]"#, "accept"),
        (r#"[{"euros": 99}]"#, "domain: $[0].euros range"),
        (r#"[{}]"#, "schema: $[0].euros required"),
        (
            r#"[{"euros": 5, "removed": 1}]"#,
            "schema: $[0].removed unknown_key",
        ),
    ];
    for (row, expected) in table {
        assert_eq!(brief(load(row)), expected);
    }
    assert!(load(&format!("Sure: {row}")).is_err());

    let lookalike = serde_json::json!({ "_json": "1" });
    assert_eq!(
        *serde_json::Value::checker()
            .check_stored(&lookalike.to_string())
            .unwrap(),
        lookalike
    );
}

#[test]
fn a_hidden_field_cannot_be_set_by_way_of_schemars() {
    #[derive(Debug, serde::Deserialize, schemars::JsonSchema, LlmContract)]
    struct Both {
        #[contract(hidden)]
        approved_by: Option<String>,
    }
    type Wrapped = contract_core::Schemars<Both>;
    let row = r#"{"approved_by": "ada"}"#;
    assert_eq!(
        brief(Wrapped::check(row)),
        "schema: $.approved_by not_allowed"
    );
    assert_eq!(brief(Wrapped::check(r#"{"approved_by": null}"#)), "accept");
    assert!(
        Wrapped::checker()
            .check_stored(row)
            .unwrap()
            .approved_by
            .is_some()
    );
}
