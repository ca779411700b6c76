//! What each kind of type takes, and where its faults are reported.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use contract_core::{Checkable, Dialect, LlmContract};
use contract_tests::brief;
use contract_tests::gallery::*;
use rust_decimal::Decimal;
use serde::Deserialize;

/// `BAD` stands for a line that breaks its invariant, `OK` for a good one, and `'` for `"`.
fn verdict<T: Checkable>(reply: &str) -> String {
    brief(T::check(&json(reply)))
}

fn json(reply: &str) -> String {
    reply
        .replace("BAD", "{'name':'a','qty':0}")
        .replace("OK", "{'name':'b','qty':1}")
        .replace('\'', "\"")
}

#[test]
fn nested_invariants_run_with_the_right_path() {
    assert_eq!(
        verdict::<External>("{'one':BAD}"),
        "domain: $.one.qty range"
    );
    assert_eq!(
        verdict::<External>("{'two':{'_0':1,'_1':BAD}}"),
        "domain: $.two[1].qty range"
    );
    assert_eq!(
        verdict::<External>("{'value':{'named':{'firstLine':BAD}}}"),
        "domain: $.named.firstLine.qty range"
    );
    assert_eq!(
        verdict::<Internal>("{'name':'a','qty':0,'kind':'item'}"),
        "domain: $.qty range"
    );
    assert_eq!(
        verdict::<Internal>("{'kind':'card','month':2,'last_month':1}"),
        "domain: $.month invariant"
    );
    assert_eq!(
        verdict::<Adjacent>("{'c':{'line':BAD},'t':'Add'}"),
        "domain: $.c.line.qty range"
    );
    assert_eq!(verdict::<Untagged>("[OK,BAD]"), "domain: $[1].qty range");
    assert_eq!(
        verdict::<Tree>("{'line':OK,'children':[{'line':BAD,'children':[]}]}"),
        "domain: $.children[0].line.qty range"
    );
    assert_eq!(
        verdict::<Sets>("{'words':[],'sizes':[],'lines':[OK,{'name':'c','qty':2},BAD]}"),
        "domain: $.lines[2].qty range"
    );
    assert_eq!(
        verdict::<BTreeSet<Line>>("{'value':[OK,BAD]}"),
        "domain: $[1].qty range"
    );
    assert_eq!(
        verdict::<Maps>(
            "{'by_name':[{'key':'x y','value':BAD}],'by_id':{'7':BAD},'by_currency':{}}"
        ),
        r#"domain: $.by_name["x y"].qty range, $.by_id["7"].qty range"#
    );
    assert_eq!(
        verdict::<Stock>("{'counts':{'nope':1}}"),
        "domain: $.counts.nope pattern"
    );
    assert_eq!(
        verdict::<Pointers>("{'boxed':BAD,'counted':BAD,'shared':'','cow':'','slice':[BAD]}"),
        "domain: $.boxed.qty range, $.counted.qty range, $.slice[0].qty range"
    );
    assert_eq!(
        verdict::<Flat>("{'id':1,'name':'a','qty':0,'last':true}"),
        "domain: $.qty range"
    );
    assert_eq!(verdict::<Vec<Summary>>("[BAD]"), "domain: $[0].qty range");
}

#[test]
fn a_bad_field_of_a_variant_is_reported_at_that_field() {
    assert_eq!(
        verdict::<Internal>("{'kind':'card','month':'1','x':1}"),
        "schema: $.month type, $.last_month required, $.x unknown_key"
    );
    assert_eq!(
        verdict::<Internal>("{'kind':'Card'}"),
        "schema: $.kind enum"
    );
    assert_eq!(verdict::<Internal>("{}"), "schema: $.kind required");
    assert_eq!(
        verdict::<Internal>("{'kind':'cash','month':1}"),
        "schema: $.month unknown_key"
    );
    assert_eq!(
        verdict::<Adjacent>("{'t':'Move','c':[1,300]}"),
        "schema: $.c[1] number_range"
    );
    assert_eq!(
        verdict::<External>("{'one':{'name':1,'qty':1}}"),
        "schema: $.one.name type"
    );
    assert_eq!(verdict::<External>("{'wait':null}"), "schema: $ enum");
    assert_eq!(
        verdict::<FlatEnum>("{'id':1,'kind':'card','month':1}"),
        "schema: $.last_month required"
    );
    assert_eq!(
        verdict::<Untagged>("{'name':'a','qty':1,'x':1}"),
        "schema: $.x unknown_key"
    );
    assert_eq!(verdict::<Untagged>("true"), "schema: $ type");
}

#[test]
fn nothing_is_dropped() {
    assert_eq!(
        verdict::<Sets>("{'words':['a','b','a'],'sizes':[1,1.0],'lines':[OK,OK]}"),
        "schema: $.words[2] duplicate_item, $.sizes[1] duplicate_item, $.lines[1] duplicate_item"
    );
    assert_eq!(
        verdict::<BTreeSet<Decimal>>("['1.0','1.00']"),
        "schema: $[1] duplicate_item"
    );
    assert_eq!(
        verdict::<HashMap<String, u8>>("{'a':1,'a':1}"),
        "parse: $.a duplicate_key"
    );
    assert_eq!(
        verdict::<HashMap<String, u8>>("[{'key':'a','value':1},{'key':'a','value':2}]"),
        "schema: $.a duplicate_key"
    );
    assert_eq!(
        verdict::<BTreeMap<u8, u8>>("{'1':1,'01':2}"),
        r#"schema: $["01"] type"#
    );
    assert_eq!(
        verdict::<BTreeMap<std::path::PathBuf, u8>>("{'a/b':1,'a//b':2}"),
        r#"schema: $["a//b"] duplicate_key"#
    );
    assert_eq!(
        verdict::<Renamed>("{'firstName':'a','name':'a','e-mail':''}"),
        "schema: $.firstName duplicate_key"
    );
    assert_eq!(verdict::<Overlapping>("{'a':1,'b':2}"), "schema: $ variant");
    assert_eq!(
        verdict::<FlatOption>("{'id':1,'name':'a'}"),
        "schema: $.qty required"
    );
    assert_eq!(
        verdict::<Defaults>("{'cache':1}"),
        "schema: $.cache unknown_key"
    );
    assert_eq!(
        verdict::<Arrays>("{'rgb':[1,2,3,4],'queue':[]}"),
        "schema: $.rgb max_items"
    );
}

#[test]
fn aliases_are_read_and_not_advertised() {
    assert_eq!(
        Renamed::check(&json("{'name':'a','e-mail':''}"))
            .unwrap()
            .first_name,
        "a"
    );
    assert_eq!(*Priority::check("\"Urgent\"").unwrap(), Priority::High);
    assert!(
        !Priority::schema(Dialect::Plain)
            .unwrap()
            .to_string()
            .contains("Urgent")
    );
}

#[test]
fn null_and_missing() {
    let defaults = |reply| Defaults::check(&json(reply)).unwrap().into_inner();
    assert_eq!(
        defaults("{}"),
        Defaults {
            tags: vec![],
            size: 7,
            limit: Some(7),
            cache: 0
        }
    );
    assert_eq!(
        defaults("{'tags':null,'size':null,'limit':null}"),
        Defaults {
            tags: vec![],
            size: 7,
            limit: None,
            cache: 0
        }
    );
    assert_eq!(verdict::<Options>("{'due':null}"), "accept");
    assert_eq!(verdict::<Options>("{}"), "schema: $.due required");
}

#[test]
fn numbers_arrive_exactly_or_not_at_all() {
    let amount = |text: &str| {
        Money::check(&format!(r#"{{"amount": {text}, "currency": "EUR"}}"#))
            .map(|money| money.amount.to_string())
    };
    for text in [
        "12345678901234567.89",
        "\"12345678901234567.89\"",
        "1234567890123456789e-2",
    ] {
        assert_eq!(amount(text).unwrap(), "12345678901234567.89");
    }
    for text in [
        "0.12345678901234567890123456789012",
        "\"1_000\"",
        "\"1e3\"",
        "\"+1\"",
        "\".5\"",
        "1e40",
    ] {
        assert_eq!(brief(amount(text)), "schema: $.amount format", "{text}");
    }
    assert_eq!(brief(amount("0.009")), "domain: $.amount range");
    let wide = Wide::check(&format!(
        r#"{{"signed": {}, "unsigned": {}.0}}"#,
        i128::MIN,
        u128::MAX
    ))
    .unwrap();
    assert_eq!((wide.signed, wide.unsigned), (i128::MIN, u128::MAX));
    assert_eq!(
        *u64::check("9007199254740993.0").unwrap(),
        9_007_199_254_740_993
    );
    assert_eq!(verdict::<u32>("-1"), "schema: $ number_range");
    assert_eq!(verdict::<f32>("1e60"), "schema: $ number_range");
    assert_eq!(verdict::<f64>("1e999"), "parse: $ number_range");
    assert_eq!(
        verdict::<Anything>("{'data':[18446744073709551616]}"),
        "schema: $.data[0] number_range"
    );
}

#[test]
fn what_serdes_buffer_cannot_carry_is_rejected_and_linted() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[serde(untagged)]
    enum Amount {
        Exact(u128),
        Rounded(f64),
    }
    #[derive(Debug, Deserialize, LlmContract)]
    struct Holder {
        #[serde(flatten)]
        wide: Option<Wide>,
    }
    assert_eq!(
        verdict::<Amount>("18446744073709551617"),
        "schema: $ variant"
    );
    assert_eq!(
        verdict::<Holder>("{'signed':1,'unsigned':18446744073709551617}"),
        "schema: $ variant"
    );
    assert!(Holder::check("{}").unwrap().wide.is_none());
    assert!(!Amount::lint(Dialect::Plain).is_ok() && !Holder::lint(Dialect::Plain).is_ok());
}

#[test]
fn two_readings_that_differ_need_sent_as() {
    type Lists = BTreeMap<String, Vec<u8>>;
    let reply = r#"{"value": []}"#;
    assert_eq!(verdict::<Lists>(reply), "schema: $ ambiguous");
    assert_eq!(
        verdict::<Lists>(r#"{"v\u0061lue": []}"#),
        "schema: $ ambiguous"
    );
    assert_eq!(
        Lists::checker()
            .sent_as(Dialect::OpenAi)
            .check(reply)
            .unwrap()
            .len(),
        0
    );
    assert_eq!(
        Lists::checker()
            .sent_as(Dialect::Gemini)
            .check(reply)
            .unwrap()
            .len(),
        1
    );
    assert_eq!(verdict::<Lists>("{'value':[1]}"), "accept");
}

#[test]
fn conversions_fail_at_their_field_and_keep_their_message_for_the_model() {
    let rejection = Custom::check(&json("{'colour':'zz','even':77}")).unwrap_err();
    assert!(
        rejection.feedback().contains("77 is odd") && !format!("{rejection:?}").contains("77 is")
    );
    assert_eq!(
        brief::<()>(Err(rejection)),
        "schema: $.colour invalid_value, $.even invalid_value"
    );
    assert_eq!(
        verdict::<Foreign>("{'size':{'width':10}}"),
        "schema: $.size.width maximum"
    );
    assert_eq!(
        verdict::<Foreign>("{'size':{'width':1,'x':1}}"),
        "schema: $.size.x unknown_key"
    );
}

#[test]
fn a_function_that_swallows_errors_cannot_hide_a_wrong_type() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct Lenient {
        #[serde(deserialize_with = "or_zero")]
        #[contract(as = u8)]
        count: u8,
    }
    fn or_zero<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        Ok(u8::deserialize(deserializer).unwrap_or(0))
    }
    assert_eq!(Lenient::check(r#"{"count": 2}"#).unwrap().count, 2);
    assert_eq!(verdict::<Lenient>("{'count':'x'}"), "schema: $.count type");
}

#[test]
fn a_deep_value_under_a_recursive_enum_is_explained() {
    let reply =
        "{'op':'negate','of':".repeat(120) + "{'op':'number','value':'x'}" + &"}".repeat(120);
    assert_eq!(
        verdict::<Expr>(&reply),
        format!("schema: ${}.value type", ".of".repeat(120))
    );
    assert_eq!(verdict::<Expr>(&reply.replace("'x'", "1.0")), "accept");
}

#[test]
fn a_struct_with_a_tag_reads_what_serde_writes() {
    const MOST: u32 = 9;
    #[derive(Debug, serde::Deserialize, LlmContract)]
    #[serde(tag = "type")]
    struct Refund {
        #[invariant(range = 1..=MOST)]
        count: std::num::NonZeroU32,
    }
    let verdict = |reply| contract_tests::brief(Refund::check(reply));
    assert_eq!(verdict(r#"{"type": "Refund", "count": 1}"#), "accept");
    assert_eq!(verdict(r#"{"count": 10}"#), "domain: $.count range");
    assert_eq!(
        verdict(r#"{"type": "Charge", "count": 1}"#),
        "schema: $.type enum"
    );
}

#[test]
fn an_accepted_url_has_the_format_that_was_asked_for() {
    let verdict = |url: &str| contract_tests::brief(url::Url::check(&format!("\"{url}\"")));
    for url in ["https://[::1]/a?b=%5B", "https://example.com/Köln"] {
        assert_eq!(verdict(url), "accept");
    }
    for url in [
        "x:3/ex[/a]",
        "https://example.com/a|b",
        "https://example.com/100%",
    ] {
        assert_eq!(verdict(url), "schema: $ format", "{url}");
    }
}
