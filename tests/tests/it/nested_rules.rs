//! Invariants inside fields whose own type is no contract, or is not known to be one.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use contract_core::{Dialect, LlmContract, Severity};
use contract_tests::brief;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

#[derive(Debug, Default, Deserialize, LlmContract)]
struct Qty(#[invariant(range = 1..=10)] u8);

impl From<u8> for Qty {
    fn from(count: u8) -> Self {
        Self(count)
    }
}

#[derive(Debug, Deserialize, LlmContract, JsonSchema)]
struct Line {
    #[invariant(range = 1..=10)]
    qty: u8,
}

/// Stands for a type of another crate.
#[derive(Debug, Default, Deserialize, JsonSchema)]
struct Foreign<T>(T);

impl<T: From<u8>> From<u8> for Foreign<T> {
    fn from(count: u8) -> Self {
        Self(count.into())
    }
}

fn from_count<'de, D: Deserializer<'de>, T: From<u8>>(json: D) -> Result<T, D::Error> {
    u8::deserialize(json).map(T::from)
}

/// The path and message of each warning and refusal.
pub(crate) fn warnings<T: LlmContract>() -> Vec<String> {
    let lint = T::lint(Dialect::Plain);
    let grave = lint
        .findings()
        .iter()
        .filter(|finding| finding.severity <= Severity::Warning);
    grave
        .map(|finding| {
            format!(
                "{}: {}",
                finding.path,
                finding.message.replace("it::nested_rules::", "")
            )
        })
        .collect()
}

#[derive(Debug, Deserialize, LlmContract)]
#[serde(bound = "T: From<u8>")]
struct Custom<T: From<u8>> {
    #[serde(deserialize_with = "from_count")]
    #[contract(as = u8)]
    v: T,
}

#[test]
fn a_type_parameter_with_no_bound_has_its_rules_run() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[serde(from = "u8", bound = "T: From<u8>")]
    struct Converted<T: From<u8>> {
        v: Vec<Option<T>>,
    }

    impl<T: From<u8>> From<u8> for Converted<T> {
        fn from(count: u8) -> Self {
            Self {
                v: vec![None, Some(count.into())],
            }
        }
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Skipped<T> {
        #[serde(skip)]
        v: T,
    }

    assert_eq!(
        brief(Custom::<Qty>::check(r#"{"v": 0}"#)),
        "domain: $.v range"
    );
    assert_eq!(brief(Custom::<Qty>::check(r#"{"v": 1}"#)), "accept");
    assert_eq!(
        brief(Custom::validate(Custom { v: Qty(0) })),
        "domain: $.v range"
    );
    assert_eq!(brief(Converted::<Qty>::check("0")), "domain: $.v[1] range");
    assert_eq!(brief(Skipped::<Qty>::check("{}")), "domain: $.v range");
    assert_eq!(
        [
            warnings::<Custom<Qty>>(),
            warnings::<Converted<Qty>>(),
            warnings::<Skipped<Qty>>()
        ]
        .concat(),
        [""; 0]
    );
}

#[test]
fn a_type_parameter_need_not_be_a_contract() {
    assert_eq!(
        brief(Custom::<Foreign<u32>>::check(r#"{"v": 0}"#)),
        "accept"
    );
    assert_eq!(warnings::<Custom<Foreign<u32>>>(), [""; 0]);
}

#[test]
fn a_standard_container_that_is_no_contract_is_opened() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct Locked {
        #[contract(as = u8)]
        one: Mutex<Qty>,
        #[contract(as = BTreeMap<String, Vec<u8>>)]
        many: BTreeMap<String, Vec<std::cell::RefCell<Qty>>>,
    }

    assert_eq!(
        brief(Locked::check(r#"{"one": 1, "many": {"a": [1]}}"#)),
        "accept"
    );
    assert_eq!(
        brief(Locked::check(r#"{"one": 0, "many": {"a": [1, 0]}}"#)),
        "domain: $.one range, $.many.a[1] range"
    );
    assert_eq!(warnings::<Locked>(), [""; 0]);
}

#[test]
fn a_value_that_another_owner_has_locked_is_not_passed() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct Shared(#[contract(as = u8)] Mutex<Qty>);

    let shared = Arc::new(Shared(Mutex::new(Qty(0))));
    let _held = shared.0.lock().unwrap();
    assert_eq!(
        brief(Arc::<Shared>::validate(shared.clone())),
        "domain: $ bad_rule"
    );
}

#[test]
fn rules_out_of_reach_are_a_warning() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct Hidden {
        #[contract(as = u8)]
        out_of_reach: Option<Foreign<Qty>>,
        #[contract(as = Qty)]
        run_on_the_json: Foreign<Qty>,
        #[contract(as = String)]
        has_none: Foreign<String>,
        #[serde(skip)]
        holds_none: PhantomData<Qty>,
    }

    assert_eq!(
        warnings::<Hidden>(),
        ["$.out_of_reach: the invariants of `Qty` are not run inside `Foreign<Qty>`"]
    );
    assert_eq!(
        warnings::<Custom<Foreign<Qty>>>(),
        ["$.v: the invariants of `Qty` are not run inside `Foreign<Qty>`"]
    );
    assert_eq!(
        brief(Hidden::check(r#"{"run_on_the_json": 0, "has_none": ""}"#)),
        "domain: $.run_on_the_json range"
    );
}

#[test]
fn rules_below_an_opaque_field_run() {
    mod other {
        /// It shares only its name with the type that has a rule.
        #[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
        #[allow(dead_code)]
        pub(super) struct Line {
            qty: u8,
        }
    }

    #[derive(Debug, Deserialize, LlmContract, JsonSchema)]
    struct Parcel {
        line: Line,
    }

    #[derive(Debug, Deserialize, JsonSchema)]
    #[serde(tag = "kind")]
    #[allow(dead_code)]
    enum Tagged {
        Line(Line),
    }

    #[derive(Debug, Deserialize, JsonSchema)]
    #[allow(dead_code)]
    struct Legacy {
        namesake: Option<other::Line>,
        line: Option<Line>,
        parcel: Option<Parcel>,
        tagged: Option<Tagged>,
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Reply {
        #[contract(opaque)]
        page: Option<Foreign<Vec<Line>>>,
        #[contract(opaque)]
        legacy: Option<Legacy>,
    }

    let table = [
        (
            r#"{"page": [{"qty": 1}, {"qty": N}]}"#,
            "domain: $.page[1].qty range",
        ),
        (
            r#"{"legacy": {"line": {"qty": N}}}"#,
            "domain: $.legacy.line.qty range",
        ),
        (
            r#"{"legacy": {"parcel": {"line": {"qty": N}}}}"#,
            "domain: $.legacy.parcel.line.qty range",
        ),
        (
            r#"{"legacy": {"tagged": {"kind": "Line", "qty": N}}}"#,
            "domain: $.legacy.tagged.qty range",
        ),
        (r#"{"legacy": {"namesake": {"qty": N}}}"#, "accept"),
    ];
    for (reply, verdict) in table {
        assert_eq!(brief(Reply::check(&reply.replace('N', "0"))), verdict);
        assert_eq!(
            brief(Reply::check(&reply.replace('N', "1"))),
            "accept",
            "{reply}"
        );
    }
    assert_eq!(warnings::<Reply>(), [""; 0]);
}

#[test]
fn a_parameter_that_an_opaque_type_flattens_is_a_warning() {
    #[derive(Debug, Deserialize, JsonSchema)]
    #[allow(dead_code)]
    struct Flat<T> {
        #[serde(flatten)]
        inner: T,
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Reply(#[contract(opaque)] Flat<Line>);

    assert!(warnings::<Reply>()[0].starts_with("$: the invariants of `Line` are not run"));
}

#[test]
fn a_missing_key_is_held_to_the_rules_that_null_is() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[serde(transparent)]
    #[invariant(self.0.is_some())]
    struct Need(Option<u8>);

    #[derive(Debug, Deserialize, LlmContract)]
    #[serde(from = "Need")]
    struct Via(Option<u8>);

    impl From<Need> for Via {
        fn from(need: Need) -> Self {
            Self(need.0)
        }
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Reply {
        from: Via,
        #[contract(as = Need)]
        through: Option<u8>,
        optional: Option<Via>,
    }

    for reply in [r#"{"from": null, "through": null}"#, "{}"] {
        assert_eq!(
            brief(Reply::check(reply)),
            "domain: $.from invariant, $.through invariant"
        );
    }
    assert_eq!(
        brief(Reply::check(r#"{"from": 1, "through": 1}"#)),
        "accept"
    );
}

#[test]
fn as_in_front_of_a_type_that_is_read_through_rules_is_a_warning() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[serde(from = "Qty")]
    struct Count(u8);

    impl From<Qty> for Count {
        fn from(qty: Qty) -> Self {
            Self(qty.0)
        }
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Reply {
        #[contract(as = Vec<u8>)]
        bypassed: Vec<Count>,
        #[contract(as = Qty)]
        kept: Count,
    }

    assert_eq!(
        warnings::<Reply>(),
        [
            "$.bypassed: `as` leaves out the invariants of the types that this field's own type is read through"
        ]
    );
}

#[test]
fn a_flattened_map_does_not_hide_the_rules_of_its_neighbour() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[serde(deny_unknown_fields)]
    struct Strict {
        #[invariant(range = 1..)]
        b: u8,
    }

    #[derive(Debug, Deserialize)]
    #[allow(dead_code)]
    struct Plain {
        b: u8,
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Reply {
        #[serde(flatten)]
        #[contract(as = Strict)]
        v: Plain,
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }

    assert_eq!(brief(Reply::check(r#"{"b": 0}"#)), "domain: $.b range");
    assert_eq!(
        brief(Reply::check(r#"{"b": 0, "z": 1}"#)),
        "domain: $.b range"
    );
    assert_eq!(brief(Reply::check(r#"{"b": 1, "z": 1}"#)), "accept");
}
