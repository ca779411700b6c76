//! `warn` keeps a value, and lists its violation.

use contract_core::{Dialect, LlmContract};
use contract_tests::brief;

#[derive(Debug, serde::Deserialize, LlmContract)]
#[invariant(self.euros > 0)]
struct Expense {
    #[invariant(range = ..=500, warn, code = "large")]
    #[invariant(range = ..=9000)]
    euros: u32,
    #[invariant(each(length = ..=3, one_of = ["bus", "tram"]), warn)]
    tags: Vec<String>,
}

#[test]
fn a_warning_keeps_the_value_and_hides_no_other_rule() {
    for reply in [
        r#"{"euros": 900, "tags": ["tram"]}"#,
        r#"So: {"tags": ["tram"], "euros": 900.0}"#,
    ] {
        let expense = Expense::check(reply).unwrap();
        assert_eq!((expense.euros, expense.tags.len()), (900, 1));
        let warnings: Vec<_> = expense
            .warnings()
            .iter()
            .map(|each| (each.path(), each.code()))
            .collect();
        assert_eq!(warnings, [("$.euros", "large"), ("$.tags[0]", "length")]);
    }
    assert_eq!(
        brief(Expense::check(r#"{"euros": 9001, "tags": []}"#)),
        "domain: $.euros range"
    );
    assert_eq!(
        brief(Expense::check(r#"{"euros": 0, "tags": ["x"]}"#)),
        "domain: $ invariant"
    );
}

#[test]
fn the_schema_leaves_the_model_free_to_break_such_a_rule() {
    let fields = &Expense::schema(Dialect::Plain).unwrap()["properties"];
    assert_eq!(fields["euros"]["maximum"], 9000);
    assert_eq!(fields["euros"]["description"], "Rules: must be at most 500");
    let tag = fields["tags"]["items"].as_object().unwrap();
    assert_eq!(Vec::from_iter(tag.keys()), ["type", "description"]);
}

#[test]
fn a_rule_that_cannot_be_evaluated_still_rejects() {
    #[derive(Debug, serde::Deserialize, LlmContract)]
    struct Level(#[invariant(range = ..=f64::NAN, warn)] f64);
    assert_eq!(brief(Level::check("1")), "domain: $ bad_rule");
}

#[test]
fn no_warning_is_dropped() {
    #[derive(Debug, serde::Deserialize, LlmContract)]
    struct Flags(#[invariant(each(range = 1.., warn))] Vec<u8>);

    let zeros = |count| serde_json::to_string(&vec![0; count]).unwrap();
    assert_eq!(
        Flags::check(&zeros(10_000)).unwrap().warnings().len(),
        10_000
    );
    let rejection = Flags::check(&zeros(10_001)).unwrap_err();
    assert_eq!(rejection.violations()[0].code(), "too_many_warnings");

    let checked: contract_core::Checked<Flags> = serde_json::from_str("[1, 0]").unwrap();
    assert_eq!(checked.warnings()[0].path(), "$[1]");
}
