//! Which numbers and dates count as quotes of a source.

mod random;

use chrono::NaiveDate;
use contract_core::{Api, Checkable, Contract, LlmContract, LlmTools, Session};
use contract_tests::{brief, laws, rows, shared};
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};

macro_rules! quoted {
    ($($name:ident($type:ty);)*) => {$(
        #[derive(Debug, Deserialize, LlmContract)]
        #[contract(context = str)]
        struct $name(#[invariant(quote_of = ctx, retry)] $type);
    )*};
}

quoted! {
    Money(Decimal);
    Count(u32);
    Wide(u128);
    Double(f64);
    Single(f32);
    Day(NaiveDate);
    JiffDay(jiff::civil::Date);
    TimeDay(time::Date);
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Accepted,
    Final,
    Retried,
}

fn verdict<T: Checkable<str>>(reply: &str, source: &str, locale: &str) -> Verdict {
    let checker = T::checker().context(source);
    let checker = if locale.is_empty() {
        checker
    } else {
        checker.locale(locale)
    };
    let Err(rejection) = checker.check(reply) else {
        return Verdict::Accepted;
    };
    let violation = &rejection.violations()[0];
    match (violation.code(), rejection.allows_retry()) {
        ("quote", true) => Verdict::Retried,
        ("ambiguous_number" | "ambiguous_date", false)
            if violation.message().contains("`locale`") =>
        {
            Verdict::Final
        }
        _ => panic!("{reply} in {source:?}: {rejection}"),
    }
}

/// Judges a date, or else a decimal.
fn judge(value: &str, source: &str, locale: &str) -> Verdict {
    let reply = json!(value).to_string();
    match value.parse::<NaiveDate>() {
        Ok(_) => verdict::<Day>(&reply, source, locale),
        Err(_) => verdict::<Money>(&reply, source, locale),
    }
}

#[test]
fn each_source_says_its_values_and_no_others() {
    let mut wrong = Vec::new();
    let lines = include_str!("../../../cases/mentions.txt").lines();
    for line in lines.filter(|line| line.contains('¦') && !line.starts_with('#')) {
        let cells = Vec::from_iter(line.split('¦').map(str::trim));
        let source = cells[1].replace("\\n", "\n").replace("\\r", "\r");
        let kinds = [Verdict::Accepted, Verdict::Final, Verdict::Retried];
        for (values, expected) in cells[2..].iter().zip(kinds) {
            for value in values.split_whitespace() {
                let found = judge(value, &source, cells[0]);
                if found != expected {
                    wrong.push(format!(
                        "{value} in {source:?}: {found:?}, not {expected:?}"
                    ));
                }
            }
        }
        laws::quotes(format!("2{source}").as_bytes());
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_reported_number_and_date_gets_its_verdict() {
    let mut count = 0;
    for row in rows(include_str!("../../../cases/quotes.jsonl")) {
        let schema = row["schema"].to_string();
        if schema.contains("number") || schema.contains("date") {
            let contract = Contract::new(row["schema"].clone()).unwrap();
            let checker = contract.checker().source(row["source"].as_str().unwrap());
            let found = match checker.check(row["text"].as_str().unwrap()) {
                Ok(_) => "accept".to_owned(),
                Err(rejection) => rejection.layer().to_string(),
            };
            assert_eq!(found, row["expect"], "{}", row["id"]);
            count += 1;
        }
    }
    assert!(count > 40);
}

#[test]
fn brackets_are_positive_only_where_the_field_cannot_be_negative() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(context = str)]
    struct Price(
        #[invariant(range = 0.0..)]
        #[invariant(quote_of = ctx, retry)]
        f64,
    );

    let source = "within (30) days";
    assert_eq!(verdict::<Count>("30", source, ""), Verdict::Accepted);
    assert_eq!(verdict::<Price>("30", source, ""), Verdict::Accepted);
    assert_eq!(verdict::<Double>("30", source, ""), Verdict::Final);
    // No reply could have the sign, so to ask again would only lead to another number.
    assert_eq!(
        verdict::<Count>("30", "paid -30 on day 2", ""),
        Verdict::Final
    );

    let contract = Contract::new(json!({ "type": "number", "minimum": 0, "x-quote": true }));
    assert!(
        contract
            .unwrap()
            .checker()
            .source(source)
            .check("30")
            .is_ok()
    );
}

#[test]
fn a_float_equals_the_digits_that_it_is_nearest_to() {
    let pi = "3.14159265358979323846264338327950288419716939937510";
    assert_eq!(verdict::<Double>(pi, pi, ""), Verdict::Accepted);
    assert_eq!(verdict::<Single>(pi, pi, ""), Verdict::Accepted);
    assert_eq!(verdict::<Double>("3.1415927", pi, ""), Verdict::Retried);
    assert_eq!(
        verdict::<Single>("16777217", "16,777,217", ""),
        Verdict::Accepted
    );
    assert_eq!(verdict::<Double>("1e300", "1E+300", ""), Verdict::Accepted);
    assert_eq!(verdict::<Double>("0", "1e-999", ""), Verdict::Retried);

    let (most, less) = (u128::MAX.to_string(), (u128::MAX - 1).to_string());
    assert_eq!(verdict::<Wide>(&most, &most, ""), Verdict::Accepted);
    assert_eq!(verdict::<Wide>(&less, &most, ""), Verdict::Retried);
    assert_eq!(
        verdict::<Wide>(&most, &format!("{most}.1"), ""),
        Verdict::Retried
    );
}

#[test]
fn the_dates_of_each_crate_are_quotes() {
    for (reply, expected) in [
        ("\"2026-03-14\"", Verdict::Accepted),
        ("\"2026-04-14\"", Verdict::Retried),
    ] {
        assert_eq!(verdict::<JiffDay>(reply, "14 March 2026", ""), expected);
        assert_eq!(verdict::<TimeDay>(reply, "14 March 2026", ""), expected);
    }
}

#[test]
fn a_place_counts_the_bytes_of_the_source() {
    let source = "é\u{200b} – **–１，\u{a0}x** &minus;€\u{a0}１\u{202f}２５０\u{200e} million\u{200b}, ٣ März 2026.";
    let money = Money::checker()
        .context(source)
        .check("-1250000000")
        .unwrap();
    let expected = "&minus;€\u{a0}１\u{202f}２５０\u{200e} million";
    assert_eq!(&source[money.quotes()[0].range()], expected);
    let day = Day::checker()
        .context(source)
        .check("\"2026-03-03\"")
        .unwrap();
    assert_eq!(&source[day.quotes()[0].range()], "٣ März 2026");
}

#[test]
fn a_doubt_keeps_its_own_code_and_may_be_a_warning() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(context = str)]
    struct Soft(#[invariant(quote_of = ctx, warn, code = "made_up")] f64);

    let soft = Soft::checker().context("1.250 kg").check("1250").unwrap();
    assert_eq!(soft.warnings()[0].code(), "ambiguous_number");
}

#[test]
fn the_locale_holds_wherever_a_source_is_given() {
    #[derive(Debug, Deserialize, LlmTools)]
    #[contract(context = str)]
    enum Scales {
        /// Weighs a load.
        Weigh {
            #[invariant(quote_of = ctx)]
            kilos: u32,
        },
    }

    let toolbox = || Scales::toolbox().context("1.250 kg");
    let call = r#"{"kilos": 1250}"#;
    assert!(toolbox().check_call("weigh", call).is_err());
    let checked = toolbox().locale("de").check_call("weigh", call).unwrap();
    assert!(matches!(*checked, Scales::Weigh { kilos: 1250 }));

    let contract = Contract::new(json!({ "type": "number", "x-quote": true })).unwrap();
    let row = json!({ "input": "1.250 kg", "text": "1250", "expect": "accept" });
    contract
        .checker()
        .locale("de")
        .assert_cases(&row.to_string());
}

#[test]
fn an_unknown_locale_is_the_fault_of_the_program() {
    for tag in ["", "german", "xx", "en-UK", "de-DE-x"] {
        let checker = Count::checker().context("5").locale(tag);
        assert_eq!(brief(checker.check("5")), "domain: $ bad_rule");
        let error = Session::new(checker, Api::Chat, "m", "Hello").unwrap_err();
        assert!(error.to_string().contains("locale"), "{error}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn few_labelled_values_of_long_documents_are_rejected() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(context = str)]
    struct Values {
        #[invariant(each(quote_of = ctx), warn)]
        strings: Vec<String>,
        #[invariant(each(quote_of = ctx), warn)]
        numbers: Vec<f64>,
        #[invariant(each(quote_of = ctx), warn)]
        dates: Vec<NaiveDate>,
    }

    let (mut count, mut rejected, mut rejected_dates) = (0, 0, 0);
    for name in [
        "vehicle_schedule_sparse",
        "ifta_tax_summary",
        "loss_run_external",
    ] {
        let read = |ending| {
            std::fs::read_to_string(shared(&format!("documents/{name}_001.{ending}"))).unwrap()
        };
        let (source, records) = (read("md"), rows(&read("jsonl")));
        let values = || {
            records
                .iter()
                .flat_map(|it| it.as_object().unwrap().values())
        };
        let strings = Vec::from_iter(
            values()
                .filter_map(Value::as_str)
                .filter(|it| !it.is_empty()),
        );
        let numbers = values()
            .filter_map(Value::as_f64)
            .map(|it| (it * 1e4).round() / 1e4);
        let dates = strings
            .iter()
            .filter_map(|it| NaiveDate::parse_from_str(it, "%m/%d/%y").ok());
        let reply = json!({ "strings": strings, "numbers": Vec::from_iter(numbers), "dates": Vec::from_iter(dates) });
        let checked = Values::checker()
            .context(source.as_str())
            .check(&reply.to_string())
            .unwrap();
        let of_dates = checked
            .warnings()
            .iter()
            .filter(|it| it.path().starts_with("$.dates"))
            .count();
        count += checked.strings.len() + checked.numbers.len();
        rejected += checked.warnings().len() - of_dates;
        rejected_dates += of_dates;
        assert!(
            of_dates * 1000 <= checked.dates.len() * 3,
            "{of_dates} dates"
        );
    }
    println!("{rejected} of {count} values are rejected, and {rejected_dates} when read as dates");
    assert_eq!(count, 17_810);
    assert!(rejected * 1000 <= count * 3);
}
