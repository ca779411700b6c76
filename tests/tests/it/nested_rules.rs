//! Invariants inside fields whose own type is no contract, or is not known to be one.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use contract_core::{Checkable, Dialect, LlmContract, Schemars, Severity};
use contract_tests::brief;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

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

/// Says why the contract is refused. It must then give no schema, and reject `reply`.
pub(crate) fn refusal<T: Checkable>(reply: &str) -> String {
    assert_eq!(brief(T::check(reply)), "domain: $ bad_rule");
    assert!(T::schema(Dialect::Plain).is_err());
    warnings::<T>().join("; ")
}

#[test]
fn rules_out_of_reach_refuse_the_contract() {
    #[derive(Debug, Deserialize)]
    #[allow(dead_code)]
    struct Plain {
        lines: BTreeMap<String, (String, Option<Line>)>,
    }

    #[derive(Debug, Deserialize)]
    #[serde(tag = "kind")]
    #[allow(dead_code)]
    enum Tagged {
        One { qty: Qty },
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Parameter(#[contract(as = u8)] Option<Foreign<Qty>>);

    #[derive(Debug, Deserialize, LlmContract)]
    struct Field(#[contract(as = Value)] Plain);

    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(as = Value)]
    struct Whole(Plain);

    #[derive(Debug, Deserialize, LlmContract)]
    struct Buffered(#[contract(as = Value)] Tagged);

    let missed = "$: the rules of `Qty` do not run inside";
    assert!(refusal::<Parameter>("1").starts_with(missed));
    assert!(refusal::<Custom<Foreign<Qty>>>(r#"{"v": 1}"#).contains("`Qty`"));
    let reply = r#"{"lines": {}}"#;
    assert_eq!(
        refusal::<Field>(reply),
        "$: the rules of `Line` do not run inside `rules_out_of_reach_refuse_the_contract::Plain`"
    );
    assert!(refusal::<Whole>(reply).contains("`Line`"));
    assert!(refusal::<Buffered>(r#"{"kind": "One", "qty": 1}"#).contains("through a buffer"));
    assert_eq!(
        brief(Parameter::validate(Parameter(None))),
        "domain: $ bad_rule"
    );
}

#[test]
fn a_type_that_holds_no_rule_out_of_reach_is_not_refused() {
    #[derive(Debug, Deserialize)]
    #[serde(transparent, bound = "")]
    struct Id<T>(#[allow(dead_code)] String, #[serde(skip)] PhantomData<T>);

    #[derive(Debug, Deserialize, LlmContract)]
    struct Reply {
        #[contract(as = Qty)]
        run_on_the_json: Foreign<Qty>,
        #[contract(as = String)]
        has_none: Foreign<String>,
        #[contract(as = String)]
        only_marked: Id<Line>,
        #[contract(as = u8, checked_elsewhere)]
        excused: Foreign<Qty>,
        #[serde(skip)]
        never_read: Foreign<Qty>,
    }

    let reply = r#"{"run_on_the_json": N, "has_none": "", "only_marked": "", "excused": 0}"#;
    assert_eq!(warnings::<Reply>(), [""; 0]);
    assert_eq!(brief(Reply::check(&reply.replace('N', "1"))), "accept");
    assert_eq!(
        brief(Reply::check(&reply.replace('N', "0"))),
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
fn rules_that_an_opaque_type_flattens_run() {
    #[derive(Debug, Deserialize, JsonSchema)]
    #[allow(dead_code)]
    struct Flat<T> {
        note: Option<String>,
        #[serde(flatten)]
        inner: T,
    }

    #[derive(Debug, Deserialize, LlmContract, JsonSchema)]
    #[serde(tag = "kind")]
    enum Step {
        Wait {
            #[invariant(range = 1..)]
            minutes: u8,
        },
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Reply(#[contract(opaque)] Flat<Line>);

    let reply = r#"{"note": "a", "qty": 0}"#;
    assert_eq!(brief(Reply::check(reply)), "domain: $.qty range");
    assert_eq!(
        brief(Schemars::<Flat<Option<Line>>>::check(reply)),
        "domain: $.qty range"
    );
    assert_eq!(brief(Schemars::<Flat<Option<Line>>>::check("{}")), "accept");
    assert_eq!(brief(Reply::check(r#"{"note": "a", "qty": 1}"#)), "accept");
    let step = |minutes| format!(r#"{{"note": "a", "kind": "Wait", "minutes": {minutes}}}"#);
    assert_eq!(
        brief(Schemars::<Flat<Step>>::check(&step(0))),
        "domain: $.minutes range"
    );
    assert_eq!(brief(Schemars::<Flat<Step>>::check(&step(1))), "accept");
}

#[test]
fn a_transparent_or_generic_contract_below_schemars_runs_or_is_refused() {
    #[derive(Debug, Deserialize, LlmContract, JsonSchema)]
    #[serde(transparent)]
    struct Level(#[invariant(range = 1..)] i16);

    #[derive(Debug, Deserialize, LlmContract, JsonSchema)]
    struct Page<T> {
        #[invariant(length = 1..)]
        entries: Vec<T>,
    }

    #[derive(Debug, Deserialize, JsonSchema)]
    #[allow(dead_code)]
    struct Plain<T> {
        inner: Option<T>,
    }

    #[derive(Debug, Deserialize, JsonSchema)]
    #[serde(untagged)]
    #[allow(dead_code)]
    enum Either {
        Level { level: Level },
    }

    #[derive(Debug, Deserialize, JsonSchema)]
    #[serde(untagged)]
    #[allow(dead_code)]
    enum Paged {
        Page(Page<bool>),
    }

    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, LlmContract, JsonSchema)]
    struct Code(#[invariant(length = 2)] String);

    // The schema of a map says nothing of its keys' type, though that has a definition.
    #[derive(Debug, Deserialize, JsonSchema)]
    #[allow(dead_code)]
    struct Rates {
        base: Option<Code>,
        rates: Option<BTreeMap<Code, u8>>,
    }

    assert!(refusal::<Schemars<Rates>>("{}").contains("`Code`"));

    #[derive(Debug, Deserialize, LlmContract)]
    struct Walked(#[contract(opaque)] Vec<Level>);

    assert_eq!(brief(Schemars::<Level>::check("0")), "domain: $ range");
    assert_eq!(brief(Walked::check("[1, 0]")), "domain: $[1] range");
    assert_eq!(
        brief(Schemars::<Either>::check(r#"{"level": 0}"#)),
        "domain: $.level bad_rule"
    );
    assert_eq!(
        brief(Schemars::<Either>::check(r#"{"level": 1}"#)),
        "accept"
    );
    assert_eq!(
        brief(Schemars::<Plain<i16>>::check(r#"{"inner": 0}"#)),
        "accept"
    );
    assert!(refusal::<Schemars<Plain<Level>>>("{}").contains("`Level`"));
    assert!(refusal::<Schemars<Plain<Page<bool>>>>("{}").contains("`Page`"));
    assert!(refusal::<Schemars<Paged>>(r#"{"entries": []}"#).contains("`Page`"));
}

#[test]
fn a_flattened_option_below_schemars_loses_no_value() {
    #[derive(Debug, Deserialize, JsonSchema)]
    #[allow(dead_code)]
    struct Outer<T> {
        x: u8,
        extra: Option<Value>,
        #[serde(flatten)]
        inner: Option<T>,
    }

    #[derive(Debug, Deserialize, JsonSchema)]
    #[allow(dead_code)]
    struct Wide {
        n: u128,
    }

    #[derive(Debug, Deserialize, JsonSchema)]
    #[allow(dead_code)]
    struct Pair {
        a: f64,
        b: bool,
    }

    assert_eq!(
        brief(Schemars::<Outer<Wide>>::check(r#"{"x": 1, "n": 5}"#)),
        "schema: $ variant"
    );
    let pairs = |items: &str| brief(Schemars::<Vec<Outer<Pair>>>::check(&format!("[{items}]")));
    let whole = r#"{"x": 1, "a": 1, "b": true}, {"x": 1, "extra": 1}"#;
    assert_eq!(pairs(whole), "accept");
    for half in [r#""a": 1"#, r#""b": true"#] {
        assert_eq!(
            pairs(&format!(r#"{whole}, {{"x": 1, {half}}}"#)),
            "schema: $ variant"
        );
    }
}

#[test]
fn validate_rejects_a_value_whose_rules_it_cannot_run() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[serde(from = "Qty")]
    struct Count(u8);

    impl From<Qty> for Count {
        fn from(qty: Qty) -> Self {
            Self(qty.0)
        }
    }

    #[derive(Debug, Deserialize, JsonSchema)]
    #[allow(dead_code)]
    struct Stars(#[schemars(range(max = 5))] u8);

    #[derive(Debug, Deserialize, LlmContract)]
    struct Reply {
        #[contract(opaque)]
        stars: Option<Stars>,
        #[contract(opaque)]
        has_no_rule: Foreign<(u8, i32, f32)>,
        #[contract(format = "email")]
        to: String,
    }

    let reply = |stars, to: &str| {
        let (has_no_rule, to) = (Foreign((1, 1, 1.0)), to.to_owned());
        brief(Reply::validate(Reply {
            stars,
            has_no_rule,
            to,
        }))
    };
    assert_eq!(brief(Count::validate(Count(0))), "domain: $ bad_rule");
    assert_eq!(reply(None, "ada@example.com"), "accept");
    assert_eq!(
        reply(Some(Stars(9)), "ada@example.com"),
        "domain: $.stars bad_rule"
    );
    assert_eq!(reply(None, "ada"), "domain: $.to format");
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
fn as_in_front_of_a_type_that_is_read_through_rules_is_refused() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[serde(from = "Qty")]
    struct Count(u8);

    impl From<Qty> for Count {
        fn from(qty: Qty) -> Self {
            Self(qty.0)
        }
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Bypassed(#[contract(as = Vec<u8>)] Vec<Count>);

    #[derive(Debug, Deserialize, LlmContract)]
    #[serde(from = "Qty")]
    #[contract(as = u8)]
    struct Replaced(u8);

    impl From<Qty> for Replaced {
        fn from(qty: Qty) -> Self {
            Self(qty.0)
        }
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Kept(#[contract(as = Qty)] Count);

    assert!(refusal::<Bypassed>("[0]").contains("`Qty`"));
    assert!(refusal::<Replaced>("0").contains("`Qty`"));
    assert_eq!(brief(Kept::check("0")), "domain: $ range");
    assert_eq!(brief(Kept::check("1")), "accept");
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
