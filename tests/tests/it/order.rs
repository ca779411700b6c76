//! The main job, on the README's order.

use contract_core::{Completion, Dialect, Layer, LlmContract};
use contract_tests::brief;
use contract_tests::order::{Currency, GOOD, Order};
use serde_json::json;

fn with(from: &str, to: &str) -> String {
    assert!(GOOD.contains(from));
    brief(Order::check(&GOOD.replace(from, to)))
}

#[test]
fn a_good_order_is_accepted_bare_or_fenced() {
    let order = Order::check(GOOD).unwrap();
    assert_eq!(
        (&*order.sku, order.quantity, order.currency, order.shipped),
        ("AB-1234", 3, Currency::Eur, None)
    );
    assert_eq!(
        Order::check(&format!("Here:\n```json\n{GOOD}\n```\nDone.")).unwrap(),
        order
    );
    assert_eq!(with(r#" "shipped": null,"#, ""), "accept");
    assert_eq!(with(": 3,", ": 3.0,"), "accept");
}

#[test]
fn a_wrong_shape_is_schema() {
    assert_eq!(with(r#""quantity": 3,"#, ""), "schema: $.quantity required");
    assert_eq!(
        with(": 3,", r#": 3, "odd key": 1,"#),
        r#"schema: $["odd key"] unknown_key"#
    );
    assert_eq!(with(": 3,", r#": "1","#), "schema: $.quantity type");
    assert_eq!(with(": 3,", ": null,"), "schema: $.quantity type");
    assert_eq!(
        with(": 3,", ": 3.0000000000000000001,"),
        "schema: $.quantity type"
    );
    assert_eq!(
        with(": 3,", ": 2147483648,"),
        "schema: $.quantity number_range"
    );
    assert_eq!(with("EUR", "eur"), "schema: $.currency enum");
    assert_eq!(
        with(r#""EUR""#, r#"{"EUR": null}"#),
        "schema: $.currency enum"
    );
    assert_eq!(with("2026-03-02", "2026-02-30"), "schema: $.ordered format");
    assert_eq!(with("2026-03-02", "2026-3-2"), "schema: $.ordered format");
    assert_eq!(
        brief(Order::check(
            r#"["AB-1234", 3, "EUR", "2026-03-02", null, []]"#
        )),
        "schema: $ type"
    );
}

#[test]
fn a_broken_rule_is_domain() {
    assert_eq!(
        with(r#"["gift"]"#, r#"["a", "b", "c", "d", "e", "f"]"#),
        "domain: $.tags length"
    );
    assert_eq!(with("gift", &"é".repeat(21)), "domain: $.tags[0] length");
    assert_eq!(with("gift", &"é".repeat(20)), "accept");
    assert_eq!(
        with("null", r#""2026-03-01""#),
        "domain: $.shipped invariant"
    );
    assert_eq!(with(": 3,", ": -3,"), "domain: $.quantity range");
    assert_eq!(with("AB-1234", "AB-1234\\n"), "domain: $.sku pattern");
}

#[test]
fn what_is_cut_refused_or_blank_never_reaches_the_schema() {
    let layer = |completion| {
        Order::checker()
            .check_completion(&completion)
            .unwrap_err()
            .layer()
    };
    for end in 1..GOOD.len() {
        assert_eq!(
            Order::check(&GOOD[..end]).unwrap_err().layer(),
            Layer::Truncation,
            "{end}"
        );
    }
    assert_eq!(
        layer(Completion::from_text(GOOD).with_finish_reason("Length")),
        Layer::Truncation
    );
    assert_eq!(
        layer(
            Completion::from_text(GOOD)
                .with_finish_reason("length")
                .with_finish_reason("stop")
        ),
        Layer::Truncation
    );
    assert_eq!(
        layer(Completion::from_text(GOOD).with_finish_reason("tired")),
        Layer::Provider
    );
    assert_eq!(
        layer(Completion::from_text(GOOD).with_finish_reason("tool_calls")),
        Layer::Extract
    );
    assert_eq!(layer(Completion::from_text(" \n")), Layer::Empty);
    let refused = Order::checker()
        .check_completion(&Completion::from_text(GOOD).with_refusal("No."))
        .unwrap_err();
    assert_eq!(
        (refused.layer(), refused.refusal()),
        (Layer::Refusal, Some("No."))
    );
}

#[test]
fn a_secret_stays_out_of_logs_and_reaches_the_model() {
    const SECRET: &str = "4111111111111111";
    let replies = [
        GOOD.replace("AB-1234", SECRET),
        GOOD.replace(": 3,", &format!(": {SECRET},")),
        GOOD.replace(": 3,", &format!(": \"{SECRET}\",")),
        GOOD.replace("EUR", SECRET),
        GOOD.replace("2026-03-02", SECRET),
        GOOD.replace(": 3,", &format!(": x{SECRET},")),
        GOOD.replace("null", &format!("null, \"card\": \"{SECRET}\"")),
        format!("{GOOD} {}", GOOD.replace("AB-1234", SECRET)),
        format!("{{\"sku\": \"{SECRET}"),
        SECRET.to_owned(),
    ];
    let runtime = contract_core::Contract::new(Order::schema(Dialect::Plain).unwrap()).unwrap();
    for reply in &replies {
        for rejection in [
            Order::check(reply).unwrap_err(),
            runtime.check(reply).unwrap_err(),
        ] {
            let logged = format!(
                "{rejection} {rejection:?} {rejection:#?} {}",
                json!(rejection)
            );
            assert!(!logged.contains(SECRET), "{logged}");
            assert_eq!(rejection.raw(), reply);
        }
    }
    assert!(
        Order::check(&replies[3])
            .unwrap_err()
            .feedback()
            .contains(SECRET)
    );
}

#[test]
fn keys_are_escaped_and_shortened() {
    let rejection = Order::check(&GOOD.replace(
        "null",
        &format!("null, \"\\u001b[2J\\n{}\": 1", "k".repeat(9000)),
    ))
    .unwrap_err();
    let shown = rejection.to_string();
    assert!(
        shown.len() < 300 && !shown.contains(['\u{1b}', '\n']),
        "{shown}"
    );
}

#[test]
fn limits_are_stated_and_settable() {
    let deep = |levels| "[".repeat(levels) + &"]".repeat(levels);
    assert_eq!(brief(serde_json::Value::check(&deep(128))), "accept");
    assert!(
        serde_json::Value::check(&deep(129))
            .unwrap_err()
            .to_string()
            .starts_with("parse: $: nesting passes the limit of 128")
    );
    assert_eq!(
        brief(
            serde_json::Value::checker()
                .max_depth(200)
                .check(&deep(200))
        ),
        "accept"
    );
    assert_eq!(
        brief(Order::checker().max_depth(1).check(GOOD)),
        "parse: $ max_depth"
    );
    assert_eq!(
        brief(Order::checker().max_bytes(50).check(GOOD)),
        "parse: $ max_bytes"
    );
    assert_eq!(
        brief(Order::check(&(" ".repeat(16 << 20) + GOOD))),
        "parse: $ max_bytes"
    );

    let many = json!(vec!["x"; 5000]).to_string();
    let rejection = Vec::<u8>::check(&many).unwrap_err();
    assert_eq!(
        (rejection.violations().len(), rejection.omitted()),
        (100, 4900)
    );
    assert!(rejection.feedback().len() < 4000);
    assert_eq!(
        Vec::<u8>::checker()
            .max_violations(0)
            .check(&many)
            .unwrap_err()
            .violations()
            .len(),
        1
    );
}

#[test]
fn bad_syntax_has_a_line_and_a_column() {
    let rejection = Order::check("Hé:\n```json\n{\n  \"é\": 'x'\n}\n```").unwrap_err();
    assert_eq!(rejection.violations()[0].position(), Some((4, 8)));
}

#[test]
fn the_response_format_is_strict_and_in_declared_order() {
    let format = serde_json::to_value(Order::response_format().unwrap()).unwrap();
    let (wrapper, names) = (
        &format["json_schema"],
        ["sku", "quantity", "currency", "ordered", "shipped", "tags"],
    );
    assert_eq!(
        (&wrapper["name"], &wrapper["strict"]),
        (&json!("Order"), &json!(true))
    );
    assert_eq!(wrapper["schema"]["required"], json!(names));
    assert!(
        wrapper["schema"]["properties"]
            .as_object()
            .unwrap()
            .keys()
            .eq(names)
    );
}

/// Users store these. They must never change.
#[test]
fn schema_hashes_are_pinned() {
    let runtime = |schema| {
        contract_core::Contract::new(schema)
            .unwrap()
            .schema_hash()
            .to_owned()
    };
    assert_eq!(
        Order::schema_hash(),
        "b534aa97995197e46a9f87455fbe3b3cf99d23e9e72fd793fc79496ba2192465"
    );
    assert_eq!(
        contract_tests::gallery::Tree::schema_hash(),
        "4ead8ed3824eabe84a700006bf3cb542e3902487de50ab4ef6033dd674a07d09"
    );
    assert_eq!(
        runtime(
            json!({ "properties": { "a": { "type": "number", "minimum": 1.0, "default": 2 } } })
        ),
        "d464f9255c01f5dad2677d55169f3d707bb2df8692d42ab1d251dbbe35bc19b9"
    );
    assert_eq!(
        runtime(Order::schema(Dialect::Plain).unwrap()),
        Order::schema_hash()
    );

    let named = |name: &str| {
        runtime(
            json!({ "$defs": { name: { "type": "null" } }, "items": { "$ref": format!("#/$defs/{name}") } }),
        )
    };
    assert_eq!(named("A"), named("B"));
    assert_ne!(
        runtime(json!({ "properties": { "a": {}, "b": {} } })),
        runtime(json!({ "properties": { "b": {}, "a": {} } }))
    );
}

#[test]
fn a_checker_can_be_shared() {
    let checker = Order::checker().repair(true);
    std::thread::scope(|scope| {
        assert!(scope.spawn(|| checker.check(GOOD).is_ok()).join().unwrap())
    });
}
