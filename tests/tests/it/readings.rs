//! Values that serde alone would alter, lose or let through, and replies that would cost too much to read.
#![allow(dead_code)]

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::net::Ipv4Addr;

use contract_core::__private::{takes_in_one_pass, without_one_pass};
use contract_core::{Checkable, Contract, Dialect, Json, LlmContract, Severity};
use contract_tests::brief;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

macro_rules! contracts {
    ($($item:item)*) => {$(
        #[derive(Debug, Deserialize, LlmContract)]
        $item
    )*};
}

/// The verdict that both readings give. `'` stands for `"`.
#[track_caller]
fn verdict<T: Checkable>(reply: &str) -> String {
    let reply = reply.replace('\'', "\"");
    let verdict = brief(T::check(&reply));
    assert_eq!(
        verdict,
        brief(without_one_pass(T::checker()).check(&reply)),
        "{reply}"
    );
    verdict
}

fn warns<T: Checkable>(words: &str) -> bool {
    let lint = T::lint(Dialect::Plain);
    lint.findings()
        .iter()
        .any(|found| found.severity == Severity::Warning && found.message.contains(words))
}

fn nested(open: &str, centre: &str, close: &str, levels: usize) -> String {
    (open.repeat(levels) + centre + &close.repeat(levels)).replace('\'', "\"")
}

#[test]
fn a_form_behind_as_is_parsed_at_any_depth() {
    contracts! {
        struct Host { #[contract(as = Ipv4Addr)] host: String }
        struct Days { #[contract(as = Option<Vec<(u8, chrono::NaiveDate)>>)] days: Option<Vec<(u8, String)>> }
        #[contract(as = uuid::Uuid)]
        struct Id(String);
        struct Grade { #[contract(as = char)] grade: String }
    }
    assert_eq!(
        verdict::<Host>("{'host':'nonsense'}"),
        "schema: $.host format"
    );
    assert_eq!(verdict::<Host>("{'host':'10.0.0.1'}"), "accept");
    assert_eq!(
        verdict::<Days>("{'days':[[1,'2026-02-30']]}"),
        "schema: $.days[0][1] format"
    );
    assert_eq!(
        verdict::<Vec<Id>>(&format!("['{}']", "x".repeat(36))),
        "schema: $[0] format"
    );
    assert_eq!(
        verdict::<Grade>("{'grade':'long'}"),
        "schema: $.grade format"
    );
}

#[test]
fn the_real_type_behind_as_loses_nothing() {
    contracts! {
        struct Single { #[contract(as = f64)] x: f32 }
        struct Words { #[contract(as = Vec<String>)] x: BTreeSet<String> }
        struct Paths { #[contract(as = Vec<String>)] x: HashSet<std::path::PathBuf> }
        struct Ids { #[contract(as = BTreeMap<String, u8>)] x: BTreeMap<u32, u8> }
        struct Hosts { #[contract(as = BTreeMap<String, u8>)] x: BTreeMap<std::net::IpAddr, u8> }
        struct Price { #[contract(as = f64)] x: Decimal }
    }
    assert_eq!(verdict::<Single>("{'x':1e39}"), "schema: $.x invalid_value");
    assert_eq!(
        verdict::<Words>("{'x':['a','a']}"),
        "schema: $.x invalid_value"
    );
    assert_eq!(verdict::<Words>("{'x':['a','b']}"), "accept");
    assert_eq!(
        verdict::<Paths>("{'x':['a/b','a//b']}"),
        "schema: $.x invalid_value"
    );
    assert_eq!(
        verdict::<Ids>("{'x':{'1':1,'01':2}}"),
        "schema: $.x invalid_value"
    );
    assert_eq!(verdict::<Ids>("{'x':{'1':1,'0':2}}"), "accept");
    assert_eq!(
        verdict::<Hosts>("{'x':{'::1':1,'0::1':2}}"),
        "schema: $.x invalid_value"
    );
    assert_eq!(
        Price::check(r#"{"x":12345678901234567.89}"#)
            .unwrap()
            .x
            .to_string(),
        "12345678901234567.89"
    );
    assert_eq!(
        verdict::<Price>("{'x':0.12345678901234567890123456789}"),
        "schema: $.x invalid_value"
    );
}

#[test]
fn an_opaque_type_loses_nothing() {
    #[derive(Debug, Deserialize, JsonSchema)]
    #[serde(tag = "kind")]
    enum Buffered {
        Ratio { ratio: f32 },
    }
    contracts! {
        struct Single { #[contract(opaque)] x: f32 }
        struct Tagged { #[contract(opaque)] x: Buffered }
        struct Ids { #[contract(opaque)] x: BTreeMap<u32, String> }
    }
    assert_eq!(verdict::<Single>("{'x':1e39}"), "schema: $.x number_range");
    assert_eq!(
        verdict::<Tagged>("{'x':{'kind':'Ratio','ratio':1e39}}"),
        "schema: $.x.ratio number_range"
    );
    assert_eq!(
        verdict::<Ids>("{'x':{'1':'a','01':'b'}}"),
        "schema: $.x invalid_value"
    );
    assert_eq!(verdict::<Ids>("{'x':{'1':'a','10':'b'}}"), "accept");
}

#[test]
fn validate_rejects_what_a_check_would() {
    #[derive(Debug, Deserialize, serde::Serialize, JsonSchema)]
    struct Old {
        #[schemars(range(min = 1, max = 5))]
        stars: u8,
    }
    contracts! {
        struct New { #[contract(opaque)] old: Option<Old> }
        struct Host { #[contract(as = Ipv4Addr)] host: String }
        #[derive(serde::Serialize)]
        #[contract(as = uuid::Uuid)]
        struct Id(String);
    }
    assert_eq!(
        brief(New::validate(New {
            old: Some(Old { stars: 99 })
        })),
        "domain: $.old.stars maximum"
    );
    assert_eq!(
        brief(New::validate(New {
            old: Some(Old { stars: 5 })
        })),
        "accept"
    );
    assert_eq!(
        brief(Host::validate(Host {
            host: "nonsense".into()
        })),
        "domain: $.host format"
    );
    assert_eq!(
        brief(Host::validate(Host {
            host: "10.0.0.1".into()
        })),
        "accept"
    );
    assert_eq!(
        brief(Vec::validate(vec![Id("x".into())])),
        "domain: $[0] format"
    );
    assert_eq!(
        brief(Vec::validate(vec![0.5, f64::NAN])),
        "domain: $[1] number_range"
    );
}

#[test]
fn a_conversion_keeps_the_one_pass() {
    contracts! {
        #[serde(from = "Vec<f64>")]
        struct Sum(f64);
    }
    impl From<Vec<f64>> for Sum {
        fn from(terms: Vec<f64>) -> Self {
            Self(terms.iter().sum())
        }
    }
    assert!(takes_in_one_pass::<Sum>("[0.5, 2]"));
}

#[test]
fn a_time_arrives_as_written_or_not_at_all() {
    type Utc = chrono::DateTime<chrono::Utc>;
    let rejected = "schema: $ format";
    for time in ["12:30:60", "12:30:00.1234567891", "24:00:00"] {
        assert_eq!(verdict::<jiff::civil::Time>(&format!("'{time}'")), rejected);
        assert_eq!(verdict::<chrono::NaiveTime>(&format!("'{time}'")), rejected);
        assert_eq!(
            verdict::<jiff::civil::DateTime>(&format!("'2026-03-01T{time}'")),
            rejected
        );
        assert_eq!(
            verdict::<chrono::NaiveDateTime>(&format!("'2026-03-01T{time}'")),
            rejected
        );
        assert_eq!(
            verdict::<jiff::Timestamp>(&format!("'2026-03-01T{time}Z'")),
            rejected
        );
        assert_eq!(verdict::<Utc>(&format!("'2026-03-01T{time}Z'")), rejected);
    }
    assert_eq!(
        verdict::<jiff::Timestamp>("'2026-03-01T12:30:00+25:00'"),
        rejected
    );
    assert_eq!(
        verdict::<jiff::civil::DateTime>("'2026-03-01t12:30:00'"),
        rejected
    );
    assert_eq!(
        verdict::<jiff::Timestamp>("'2026-03-01t12:30:00.123456789z'"),
        "accept"
    );
    assert_eq!(
        verdict::<jiff::Timestamp>("'2016-12-31T23:59:60Z'"),
        rejected
    );
    assert_eq!(verdict::<Utc>("'2017-01-01T00:59:60+01:00'"), "accept");
}

#[test]
fn a_url_is_judged_as_it_is_written() {
    let rewritten = [
        "http:example.com",
        "http:///example.com",
        "http://exam\u{ad}ple.com/",
        "http://example.com/é<b>",
        "http://0x7f.1/",
        "http://2130706433/",
        "http://%65xample.com/",
    ];
    for url in rewritten {
        assert_eq!(
            verdict::<url::Url>(&format!("'{url}'")),
            "schema: $ format",
            "{url}"
        );
    }
    let kept = [
        "HTTP://u:p@Example.com:80",
        "https://münchen.de/é",
        "mailto:a@b.c",
        "file:///a",
        "http://10.0.0.1",
    ];
    for url in kept {
        assert_eq!(verdict::<url::Url>(&format!("'{url}'")), "accept", "{url}");
    }
}

#[test]
fn a_json_field_keeps_its_digits_or_is_rejected() {
    contracts! {
        struct Direct { data: Vec<Json> }
        #[serde(tag = "kind")]
        enum Buffered { One { data: Json } }
    }
    let digits = "0.12345678901234567890123";
    let direct = Direct::check(&format!(r#"{{"data": [{{"a": {digits}}}]}}"#)).unwrap();
    assert_eq!(direct.data[0].as_str(), format!(r#"{{"a":{digits}}}"#));
    assert_eq!(
        verdict::<Buffered>(&format!("{{'kind':'One','data':{digits}}}")),
        "schema: $.data number_range"
    );
    assert_eq!(
        verdict::<Buffered>("{'kind':'One','data':[0.1,2.50,'a']}"),
        "accept"
    );
    assert_eq!(
        serde_json::from_str::<Json>(r#"{"a": [1, null]}"#).unwrap(),
        json!({ "a": [1, null] })
    );
}

#[test]
fn a_union_under_sent_as_is_chosen_with_its_keywords_and_keeps_a_null() {
    let read = |first: Value, second: Value, required: Value, reply: Value| {
        let branches = json!([
            { "type": "object", "required": ["a"], "properties": { "a": first, "b": { "type": "integer" } } },
            { "type": "object", "required": required, "properties": { "a": second, "b": { "type": ["integer", "null"] } } },
        ]);
        let contract = Contract::new(
            json!({ "required": ["v"], "properties": { "v": { "anyOf": branches } } }),
        );
        let checker = contract.unwrap().checker().sent_as(Dialect::OpenAi);
        checker
            .check(&json!({ "v": reply }).to_string())
            .unwrap()
            .to_value()["v"]
            .take()
    };
    let low = || json!({ "type": "integer", "maximum": 5 });
    let high = || json!({ "type": "integer", "minimum": 6 });
    let meant = || json!({ "a": 9, "b": null });
    let spelled = || json!({ "a": 9, "b": { "_json": "null" } });
    assert_eq!(read(low(), high(), json!(["a"]), spelled()), meant());
    assert_eq!(read(low(), high(), json!(["a", "b"]), meant()), meant());
    assert_eq!(read(high(), high(), json!(["a"]), spelled()), meant());
    assert_eq!(
        read(high(), low(), json!(["a"]), meant()),
        json!({ "a": 9 })
    );
    let text = |pattern: &str| json!({ "type": "string", "pattern": pattern });
    let reply = json!({ "a": "y", "b": null });
    assert_eq!(
        read(text("^x"), text("^y"), json!(["a", "b"]), reply.clone()),
        reply
    );
}

#[test]
fn a_null_that_a_condition_requires_is_kept_under_sent_as() {
    let contract = Contract::new(json!({
        "required": ["paid"],
        "properties": { "paid": { "type": "boolean" } },
        "if": { "properties": { "paid": { "const": true } } },
        "then": { "properties": { "amount": { "type": "integer" } } },
        "else": { "properties": { "amount": { "type": "null" } }, "required": ["amount"] },
    }));
    let checker = contract.unwrap().checker().sent_as(Dialect::OpenAi);
    let read = |reply: &str| checker.check(reply).unwrap().to_value();
    assert_eq!(
        read(r#"{"paid":false,"amount":null}"#),
        json!({ "paid": false, "amount": null })
    );
    assert_eq!(
        read(r#"{"paid":true,"amount":null}"#),
        json!({ "paid": true })
    );
}

#[test]
fn a_flattened_option_drops_nothing_behind_a_wrapper() {
    contracts! {
        struct Wide { id: u128 }
        struct Narrow { id: u8 }
        #[serde(transparent)]
        struct Maybe<T>(Option<T>);
        struct Newtype(Option<Wide>);
        struct Reply<T> { name: String, #[serde(flatten)] rest: T }
        struct Disguised { #[serde(flatten)] #[contract(as = Option<Wide>)] rest: Option<Wide> }
    }
    assert_eq!(verdict::<Disguised>("{'id':7}"), "schema: $ variant");
    assert_eq!(
        verdict::<Reply<Maybe<Wide>>>("{'name':'n','id':7}"),
        "schema: $ variant"
    );
    assert_eq!(
        verdict::<Reply<Box<Newtype>>>("{'name':'n','id':7}"),
        "schema: $ variant"
    );
    assert_eq!(verdict::<Reply<Maybe<Wide>>>("{'name':'n'}"), "accept");
    assert_eq!(
        Reply::<Maybe<Narrow>>::check(r#"{"name":"n","id":7}"#)
            .unwrap()
            .rest
            .0
            .as_ref()
            .unwrap()
            .id,
        7
    );
}

#[test]
fn a_flattened_map_never_holds_the_keys_of_another_field() {
    type Extra = BTreeMap<String, String>;
    contracts! {
        #[serde(tag = "type")]
        enum Pay { Card { last: String }, Cash }
        struct Plain { a: String }
        struct Flattening { #[serde(flatten)] plain: Plain }
        struct Both<A, B> { #[serde(flatten)] first: A, #[serde(flatten)] second: B, id: Option<u8> }
    }
    assert_eq!(
        verdict::<Both<Pay, Extra>>("{'type':'Cash'}"),
        "schema: $.type duplicate_key"
    );
    assert_eq!(
        verdict::<Both<Extra, Plain>>("{'a':'x'}"),
        "schema: $.a duplicate_key"
    );
    assert_eq!(
        verdict::<Both<Flattening, Extra>>("{'a':'x'}"),
        "schema: $.a duplicate_key"
    );
    assert_eq!(
        verdict::<Both<Extra, Extra>>("{'z':'x'}"),
        "schema: $.z duplicate_key"
    );
    assert!(
        warns::<Both<Pay, Extra>>("flattened map") && warns::<Both<Extra, Plain>>("flattened map")
    );

    let sound = Both::<Plain, Extra>::check(r#"{"a":"x","z":"y","id":1}"#).unwrap();
    assert_eq!(sound.second.keys().collect::<Vec<_>>(), ["z"]);
    assert!(Both::<Plain, Extra>::lint(Dialect::Plain).is_ok());
    assert_eq!(
        verdict::<Both<Pay, Plain>>("{'type':'Cash','a':'x'}"),
        "accept"
    );
}

#[test]
fn lint_warns_of_a_variant_that_only_an_invariant_tells_apart() {
    contracts! {
        #[serde(untagged)]
        enum Contact { Email(#[invariant(pattern = "@")] String), Phone(#[invariant(pattern = "^[0-9]+$")] String) }
        #[serde(untagged)]
        enum Host { Address(Ipv4Addr), Name(String) }
    }
    assert_eq!(verdict::<Contact>("'555'"), "domain: $ pattern");
    assert!(warns::<Contact>("never read") && !warns::<Host>("never read"));
}

#[derive(Debug, Deserialize, LlmContract, JsonSchema)]
#[serde(untagged)]
enum Expr {
    Num(f64),
    Add { left: Box<Expr>, plus: Box<Expr> },
    Mul { left: Box<Expr>, times: Box<Expr> },
}

fn products(levels: usize) -> String {
    nested("{'left':", "1", ",'times':2}", levels)
}

#[test]
fn backtracking_past_the_budget_is_too_complex() {
    contracts! {
        struct Opaque { #[contract(opaque)] e: Expr }
        struct Disguised { #[contract(as = Expr)] e: Expr }
        #[serde(from = "Expr")]
        struct Converted;
    }
    impl From<Expr> for Converted {
        fn from(_: Expr) -> Self {
            Self
        }
    }
    let deep = products(100);
    assert_eq!(verdict::<Expr>(&deep), "schema: $ too_complex");
    assert_eq!(
        verdict::<Opaque>(&format!("{{'e':{deep}}}")),
        "schema: $ too_complex"
    );
    assert_eq!(
        brief(Disguised::check(&format!("{{\"e\":{deep}}}"))),
        "schema: $ too_complex"
    );
    assert_eq!(brief(Converted::check(&deep)), "schema: $ too_complex");
    assert!(warns::<Expr>("double") && warns::<Opaque>("double") && warns::<Converted>("double"));
}

#[test]
fn backtracking_that_no_shape_shows_is_stopped_too() {
    contracts! {
        struct Hidden { #[contract(as = Value)] e: Expr }
    }
    assert_eq!(
        brief(Hidden::check(&format!("{{\"e\":{}}}", products(100)))),
        "schema: $ too_complex"
    );
    assert_eq!(
        verdict::<Hidden>(&format!("{{'e':{}}}", products(8))),
        "accept"
    );
}

#[test]
fn a_reply_that_serde_reads_quickly_is_within_the_budget() {
    contracts! {
        struct Opaque { #[contract(opaque)] e: Expr }
        #[serde(untagged)]
        enum Tree { Leaf(u8), List(Vec<Tree>), Map(BTreeMap<String, Tree>) }
        struct Extra { extra: u8 }
        struct Chain { next: Option<Box<Chain>>, #[serde(flatten)] extra: Option<Extra> }
    }
    let sums = nested("{'left':", "1", ",'plus':2}", 120);
    assert_eq!(brief(Expr::check(&sums)), "accept");
    assert_eq!(verdict::<Opaque>(&format!("{{'e':{sums}}}")), "accept");
    assert_eq!(verdict::<Expr>(&products(10)), "accept");
    assert_eq!(verdict::<Tree>(&nested("{'a':[", "1", "]}", 50)), "accept");
    assert_eq!(
        verdict::<Chain>(&nested("{'next':", "null", "}", 100)),
        "accept"
    );
    assert!(!warns::<Tree>("double") && !warns::<Chain>("double"));
}

#[test]
fn the_deepest_reply_fits_a_small_stack() {
    type Text = Option<String>;
    type Texts = Option<[[Text; 4]; 4]>;
    contracts! {
        struct Wide {
            a: Text, b: Text, c: Text, d: Text, e: Text, f: Text, g: Text, h: Text, i: Text, j: Text, k: Text,
            l: Text, m: Texts, o: Texts, p: Texts, q: Texts, r: Texts, s: Texts, t: Texts, u: Texts, v: Texts,
            #[invariant(range = ..9)] n: u8,
            next: Option<Box<Wide>>,
        }
        struct Count { #[invariant(range = ..9)] n: u8 }
        struct Flat { #[serde(flatten)] count: Count, next: Option<Box<Flat>> }
        #[serde(tag = "kind")]
        enum Tagged { Link { #[invariant(range = ..9)] n: u8, a: Texts, b: Texts, next: Option<Box<Tagged>> } }
        struct Source { #[invariant(range = ..9)] n: u8, next: Option<Box<Converted>> }
        #[serde(from = "Source")]
        struct Converted(Source);
    }
    impl From<Source> for Converted {
        fn from(source: Source) -> Self {
            Self(source)
        }
    }
    fn read_deep<T: Checkable>(tag: &str) {
        for levels in [127, 256] {
            let checker = T::checker().max_depth(levels.max(128));
            let reply = |n| {
                nested(
                    &format!("{{{tag}'n':1,'next':"),
                    &format!("{{{tag}'n':{n}}}"),
                    "}",
                    levels - 1,
                )
            };
            let value = checker
                .check(&reply(1))
                .unwrap_or_else(|why| panic!("{why}"));
            assert!(checker.validate(value.into_inner()).is_ok());
            assert!(brief(without_one_pass(checker).check(&reply(9))).ends_with(".n range"));
        }
    }
    let small = std::thread::Builder::new().stack_size(2 << 20).spawn(|| {
        read_deep::<Wide>("");
        read_deep::<Flat>("");
        read_deep::<Tagged>("'kind':'Link',");
        read_deep::<Converted>("");
        for levels in 1..40 {
            assert!(
                takes_in_one_pass::<Flat>(&nested("{'n':1,'next':", "null", "}", levels)),
                "{levels}"
            );
        }
    });
    small.unwrap().join().unwrap();
}

#[test]
fn long_enums_and_wide_objects_are_looked_up_rightly() {
    let names: Vec<_> = (0..100).map(|index| format!("k{index}")).collect();
    let values: Vec<Value> = names
        .iter()
        .map(|name| json!(name))
        .chain((0..50).map(Value::from))
        .collect();
    let properties: Value = names
        .iter()
        .map(|name| (name.clone(), json!({ "enum": values })))
        .collect();
    let contract = Contract::new(json!({ "properties": properties, "required": names })).unwrap();
    let check = |reply: &Value| {
        brief(
            contract
                .checker()
                .sent_as(Dialect::OpenAi)
                .check(&reply.to_string()),
        )
    };
    let mut reply: Value = names
        .iter()
        .rev()
        .map(|name| (name.clone(), json!(name)))
        .collect();
    reply["k3"] = json!(7.0);
    assert_eq!(check(&reply), "accept");
    reply["k4"] = json!("k100");
    reply.as_object_mut().unwrap().remove("k5");
    let verdict = check(&reply);
    assert!(
        verdict.contains("$.k4 enum") && verdict.contains("$.k5 required"),
        "{verdict}"
    );
}

#[test]
fn an_alias_of_a_flattened_key_never_fills_a_field() {
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, LlmContract)]
    #[serde(rename_all = "lowercase")]
    enum Charge {
        #[serde(alias = "tip")]
        Total,
        Tax,
    }
    #[derive(Debug, serde::Deserialize, LlmContract)]
    struct Bill {
        total: Option<u32>,
        #[serde(flatten)]
        charges: std::collections::BTreeMap<Charge, u32>,
    }

    let bill = Bill::check(r#"{"total": 9, "tax": 5}"#).unwrap();
    assert_eq!((bill.total, bill.charges.len()), (Some(9), 1));
    let rejection = Bill::check(r#"{"tip": 5}"#).unwrap_err();
    assert_eq!(rejection.violations()[0].code(), "duplicate_key");
}
