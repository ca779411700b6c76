//! Checking a call's arguments with a checker, and giving a checker's options to a toolbox.

use contract_core::{Contract, Dialect, LlmContract, LlmTools, Repair};
use contract_tests::brief;
use serde_json::json;

#[derive(Debug, PartialEq, serde::Deserialize, LlmContract)]
struct Search {
    #[invariant(range = 1..=50)]
    limit: Option<u8>,
}

#[derive(Debug, PartialEq, LlmTools)]
enum Shelf {
    Stock { sizes: Vec<u8> },
}

#[test]
fn arguments_are_bare_json_and_may_be_absent() {
    let checker = Search::checker();
    let rows = [
        (r#"{"limit": 5}"#, Some(5)),
        ("{}", None),
        ("null", None),
        ("", None),
    ];
    for (arguments, limit) in rows {
        assert_eq!(
            *checker.check_arguments(arguments).unwrap(),
            Search { limit }
        );
    }
    assert_eq!(
        brief(checker.check_arguments(r#"{"limit": 51}"#)),
        "domain: $.limit range"
    );

    let in_prose = r#"Here: {"limit": 5}"#;
    assert!(checker.check(in_prose).is_ok());
    assert!(checker.check_arguments(in_prose).is_err());
}

#[test]
fn arguments_are_unwrapped_where_a_tool_needs_an_object() {
    // Gemini takes a bare number as a reply, but a tool's arguments are always an object.
    let contract = Contract::new(json!({ "type": "integer" })).unwrap();
    let checker = contract.checker().sent_as(Dialect::Gemini);
    let wrapped = r#"{"value": 7}"#;
    assert_eq!(checker.check_arguments(wrapped).unwrap().as_str(), "7");
    assert!(checker.check(wrapped).is_err());
}

#[test]
fn a_toolbox_takes_the_repair_setting_of_a_checker() {
    let sloppy = r#"{"sizes": [1, 2,]}"#;
    assert!(Shelf::toolbox().check_call("stock", sloppy).is_err());

    let toolbox = Shelf::toolbox().options_of(&Search::checker().repair(true));
    let call = toolbox.check_call("stock", sloppy).unwrap();
    assert_eq!(*call, Shelf::Stock { sizes: vec![1, 2] });
    assert_eq!(call.repairs(), [Repair::TrailingComma]);
}

#[test]
fn a_toolbox_takes_the_limits_of_a_checker() {
    let arguments = r#"{"sizes": [300, 400]}"#;
    let rows = [
        (Search::checker(), "number_range", 2),
        (Search::checker().max_violations(1), "number_range", 1),
        (Search::checker().max_bytes(8), "max_bytes", 1),
        (Search::checker().max_depth(1), "max_depth", 1),
    ];
    for (checker, code, listed) in rows {
        let toolbox = Shelf::toolbox().options_of(&checker);
        let rejection = toolbox.check_call("stock", arguments).unwrap_err();
        assert_eq!(rejection.violations()[0].code(), code);
        assert_eq!(rejection.violations().len(), listed, "{code}");
    }
}
