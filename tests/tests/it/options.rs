//! The options of `#[contract(..)]`, formats, defaults, and contexts that have no size.

use std::sync::Arc;

use contract_core::{Api, Completion, Contract, Dialect, LlmContract, LlmTools, Session, Step};
use contract_tests::brief;
use serde::Deserialize;
use serde_json::json;

const SKU: &str = "^[A-Z]+$";
const UNCLOSED: &str = "(";

mod facade {
    pub(crate) use contract_core as inner;
}

#[derive(Debug, Default, Deserialize, LlmContract)]
enum Speed {
    #[default]
    Slow,
}

/// A note for the reader of the code.
#[derive(Debug, Deserialize, LlmContract)]
#[contract(name = "place_order", description = "An order.", retry, partial, crate = facade::inner)]
struct Order {
    #[invariant(pattern = SKU)]
    #[contract(example = "MUG", example = "CUP")]
    sku: Option<String>,
    #[invariant(format = "email")]
    mail: Option<String>,
    #[invariant(each(format = "uri"))]
    #[serde(default)]
    links: Vec<String>,
    #[contract(format = "date")]
    day: Option<String>,
    #[contract(format = "iban", checked_elsewhere)]
    account: Option<String>,
    #[serde(default = "three")]
    #[contract(show_default)]
    priority: u8,
    #[serde(default)]
    #[contract(show_default)]
    speed: Speed,
    #[serde(default = "ticket")]
    #[contract(show_default)]
    number: u32,
}

fn three() -> u8 {
    3
}

fn ticket() -> u32 {
    static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(1);
    NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}

#[test]
fn formats_and_a_constant_pattern_are_checked() {
    let table = [
        (
            json!({ "sku": "MUG", "mail": "ada@example.com", "links": ["https://example.com/"], "day": "2026-03-01", "account": "?" }),
            "accept",
        ),
        (json!({ "sku": "mug" }), "domain: $.sku pattern"),
        (json!({ "mail": "ada" }), "domain: $.mail format"),
        (
            json!({ "mail": "Ada <ada@example.com>" }),
            "domain: $.mail format",
        ),
        (
            json!({ "mail": "a@example.com\nBcc: b@example.com" }),
            "domain: $.mail format",
        ),
        (
            json!({ "links": ["example.com", "http://a b"] }),
            "domain: $.links[0] format, $.links[1] format",
        ),
        (json!({ "day": "2026-02-30" }), "schema: $.day format"),
    ];
    for (reply, expected) in table {
        assert_eq!(brief(Order::check(&reply.to_string())), expected, "{reply}");
    }
}

#[test]
fn the_type_has_its_name_and_retries_every_rule() {
    let tool = Order::tool(Api::Responses).unwrap();
    assert_eq!(
        [&tool["name"], &tool["description"]],
        ["place_order", "An order."]
    );
    let mut session = Session::new(Order::checker(), Api::Chat, "m", "Order.").unwrap();
    assert!(matches!(
        session.receive(&Completion::from_text(r#"{"sku": "mug"}"#)),
        Step::Retry
    ));
}

#[test]
fn defaults_examples_and_titles_reach_the_model() {
    let dialects = [
        Dialect::OpenAi,
        Dialect::Anthropic,
        Dialect::Gemini,
        Dialect::Mcp,
    ];
    let schemas = dialects.map(|dialect| Order::schema(dialect).unwrap().to_string());
    for text in schemas.into_iter().chain([Order::prompt()]) {
        let text = text.replace('\\', "");
        assert!(
            text.contains("Default: 3") && text.contains(r#"Default: "Slow""#),
            "{text}"
        );
        assert!(text.contains(r#"Examples: "MUG", "CUP""#), "{text}");
        // Neither the empty list nor the number that changes is worth telling.
        assert_eq!(text.matches("Default").count(), 2, "{text}");
    }
    let level = json!({ "type": "integer", "default": 3, "examples": [1, 2], "title": "Urgency" });
    let contract = Contract::new(json!({ "properties": { "level": level } })).unwrap();
    assert_eq!(
        contract.schema(Dialect::OpenAi).unwrap()["properties"]["level"]["description"],
        "Urgency\nDefault: 3\nExamples: 1, 2"
    );
}

#[test]
fn lint_warns_of_rules_that_compile_and_are_not_what_was_meant() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct Slips {
        #[invariant(range = 1..=1000, message = "got {value}")]
        wide: u8,
        #[invariant(range = 0..256, message = "must be like {\"a\": 1}")]
        fine: u8,
        #[invariant(pattern = UNCLOSED)]
        code: String,
    }
    let lint = Slips::lint(Dialect::OpenAi).to_string();
    assert_eq!(
        (
            lint.matches("outside the range of `u8`").count(),
            lint.matches("its braces").count()
        ),
        (1, 1),
        "{lint}"
    );
    assert!(lint.contains("the pattern is invalid"), "{lint}");
    assert_eq!(
        brief(Slips::check(r#"{"wide": 1, "fine": 1, "code": "("}"#)),
        "domain: $.code bad_rule"
    );
}

#[test]
fn a_bound_replaces_those_of_the_derive() {
    trait Unit {
        type Amount;
    }
    struct Cents;
    impl Unit for Cents {
        type Amount = u8;
    }
    #[derive(Deserialize, LlmContract)]
    #[contract(bound = "U::Amount: LlmContract")]
    struct Price<U: Unit> {
        amount: U::Amount,
    }
    assert_eq!(Price::<Cents>::check(r#"{"amount": 7}"#).unwrap().amount, 7);
}

trait Stock: Send + Sync {
    fn skus(&self) -> Vec<String>;
}

impl Stock for u8 {
    fn skus(&self) -> Vec<String> {
        vec![format!("S{self}")]
    }
}

#[test]
fn a_context_may_be_a_str_or_a_trait_object() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(context = str)]
    struct City(#[invariant(quote_of = ctx)] String);

    let message = String::from("A table in Oslo.");
    assert_eq!(
        Vec::<City>::check_with(r#"["Oslo"]"#, message.as_str())
            .unwrap()
            .quotes()[0]
            .range(),
        11..15
    );
    assert_eq!(
        brief(City::check_with(r#""Lima""#, "Oslo")),
        "domain: $ quote"
    );

    #[derive(Debug, LlmTools)]
    #[contract(context = dyn Stock)]
    enum Shop {
        /// Buys.
        Buy {
            #[invariant(one_of = ctx.skus(), with = |sku: &String, stock: &dyn Stock| stock.skus().contains(sku))]
            sku: String,
        },
    }
    let shared: Arc<dyn Stock> = Arc::new(7_u8);
    let toolbox = Shop::toolbox().context(shared);
    assert_eq!(
        toolbox.list(Api::Responses).unwrap()[0]["parameters"]["properties"]["sku"]["enum"],
        json!(["S7"])
    );
    assert!(
        matches!(&*toolbox.check_call("buy", r#"{"sku": "S7"}"#).unwrap(), Shop::Buy { sku } if sku == "S7")
    );
    let local = 8_u8;
    assert!(
        Shop::toolbox()
            .context(&local as &dyn Stock)
            .check_call("buy", r#"{"sku": "S7"}"#)
            .is_err()
    );
}

#[test]
fn the_newer_types_take_nothing_that_their_parsers_would_alter() {
    use std::time::{Duration, SystemTime};
    assert_eq!(
        *Duration::check(r#"{"secs": 1, "nanos": 5}"#).unwrap(),
        Duration::new(1, 5)
    );
    assert_eq!(
        *chrono::Weekday::check(r#""Friday""#).unwrap(),
        chrono::Weekday::Fri
    );
    let rejections = [
        Duration::check(r#"{"secs": 1, "nanos": 1000000000}"#).err(),
        Duration::check("[1, 2]").err(),
        SystemTime::check(r#"{"secs_since_epoch": 18446744073709551615, "nanos_since_epoch": 0}"#)
            .err(),
        serde_json::Number::check("100000000000000000000001").err(),
        chrono::Weekday::check(r#""fRI""#).err(),
        ulid::Ulid::check(r#""81ARZ3NDEKTSV4RRFFQ69G5FAV""#).err(),
        time::Time::check(r#""09:30:00.1234567891""#).err(),
        time::Date::check(r#""2026-02-30""#).err(),
    ];
    for (index, rejection) in rejections.into_iter().enumerate() {
        assert_eq!(
            rejection.map(|rejection| rejection.layer()),
            Some(contract_core::Layer::Schema),
            "{index}"
        );
    }
}
