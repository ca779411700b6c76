//! Answers compared with their labels.

use std::collections::BTreeMap;

use contract_core::{LlmContract, Score};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, LlmContract)]
#[serde(transparent)]
struct Money(Decimal);

#[derive(Serialize, Deserialize, LlmContract)]
#[serde(tag = "kind")]
enum Line {
    Release { v: String },
    Price { v: Money },
}

fn is_right<T: contract_core::Checkable + Serialize>(answer: &str, label: &str) -> bool {
    let mut score = Score::new();
    let [answer, label] = [answer, label].map(|json| T::check(json).unwrap());
    score.add(Some(&answer), &label).unwrap();
    score.whole().right.count() == 1
}

#[test]
fn a_decimal_compares_by_value_and_a_string_by_its_letters() {
    type Prices = BTreeMap<String, Vec<Option<Decimal>>>;
    assert!(is_right::<Prices>(
        r#"{"a": ["4500.00"]}"#,
        r#"{"a": [4500]}"#
    ));
    assert!(!is_right::<Prices>(r#"{"a": ["4500"]}"#, r#"{"a": [45]}"#));
    for (kind, expected) in [("Price", true), ("Release", false)] {
        let [answer, label] = ["1.10", "1.1"].map(|v| format!(r#"{{"kind":"{kind}","v":"{v}"}}"#));
        assert_eq!(is_right::<Line>(&answer, &label), expected, "{kind}");
    }
}
