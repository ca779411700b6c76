//! Rules that cannot be evaluated, or that do not do what their author meant.

use std::time::Duration;

use contract_core::{
    Api, Completion, Dialect, LlmContract, LlmTools, Mode, Prompt, Session, Step, Stop,
};
use contract_tests::brief;
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::json;

use crate::nested_rules::warnings;

#[test]
fn patterns_with_large_counts_work() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct Texts(
        #[invariant(pattern = r"^\p{L}{1,255}$")] String,
        #[invariant(pattern = r"^[\p{L}\p{N} ]{1,500}$")] String,
        #[invariant(pattern = r"^.{1,20000}$")] String,
        #[invariant(pattern = r"^#.{1,20000}$")] String,
    );

    assert_eq!(
        brief(Texts::check(r##"["héllo", "٣ é", "any", "#1"]"##)),
        "accept"
    );
    let long = json!(["é".repeat(256), "a!", "a\nb", "1"]).to_string();
    assert_eq!(
        brief(Texts::check(&long)),
        "domain: $[0] pattern, $[1] pattern, $[2] pattern, $[3] pattern"
    );
    assert_eq!(warnings::<Texts>(), [""; 0]);
}

#[test]
fn a_negated_class_inside_brackets_is_ascii() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct Word(#[invariant(pattern = r"^[^\W_]+$")] String);

    assert_eq!(brief(Word::check(r#""e3""#)), "accept");
    assert_eq!(brief(Word::check(r#""é٣""#)), "domain: $ pattern");
    assert_eq!(
        Word::schema(Dialect::Plain).unwrap()["pattern"],
        r"^[^\W_]+$"
    );
}

#[derive(Debug, Deserialize, LlmContract)]
struct Broken {
    #[invariant(
        pattern = r"^(\p{L}{1,100} ){1,100}$",
        retry,
        code = "own",
        message = "must be words"
    )]
    words: Option<String>,
    #[invariant(each(range = "5 dollars"..), retry)]
    amounts: Option<Vec<Decimal>>,
    #[invariant(range = ..="10.5", retry)]
    due: Option<chrono::NaiveDate>,
    #[invariant(range = ..f64::NAN, retry)]
    ratio: Option<f64>,
}

const BROKEN: [(&str, &str); 4] = [
    (r#"{"words": "a "}"#, "$.words"),
    (r#"{"amounts": ["7"]}"#, "$.amounts[0]"),
    (r#"{"due": "2026-01-01"}"#, "$.due"),
    (r#"{"ratio": 1}"#, "$.ratio"),
];

#[test]
fn a_rule_that_cannot_be_evaluated_blames_the_program() {
    for (reply, path) in BROKEN {
        let rejection = Broken::check(reply).unwrap_err();
        assert!(
            rejection
                .to_string()
                .ends_with("the fault is in the program, not in the reply")
        );
        assert_eq!(
            brief::<()>(Err(rejection)),
            format!("domain: {path} bad_rule")
        );
    }
    assert_eq!(
        warnings::<Broken>(),
        [
            "$.words: the pattern is invalid or too large to compile, so every reply is rejected",
            "$.amounts: the bound \"5 dollars\" is no value of this type, so every reply is rejected",
            "$.due: the bound \"10.5\" is no value of this type, so every reply is rejected",
            "$.ratio: the bound `f64::NAN` is no value of this type, so every reply is rejected",
        ]
    );
    assert!(Session::new(Broken::checker(), Api::Chat, "model", "question").is_err());
}

#[test]
fn a_rule_that_cannot_be_evaluated_is_not_retried() {
    // `lint` sees the shape that `as` names, so this session starts.
    #[derive(Debug, Deserialize, LlmContract)]
    struct Unseen(#[contract(as = serde_json::Value)] Broken);

    for (reply, _) in BROKEN {
        let prompt = Prompt::new().user("question").mode(Mode::Prompt);
        let mut session = Session::new(Unseen::checker(), Api::Chat, "model", prompt).unwrap();
        let Step::Failed(failure) = session.receive(&Completion::from_text(reply)) else {
            panic!("{reply}")
        };
        assert_eq!(failure.stop(), Stop::Domain);
    }
}

#[test]
fn a_panic_in_a_rule_rejects() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[invariant(self.a * self.b == self.c, at = c)]
    struct Product {
        a: Decimal,
        b: Decimal,
        c: Decimal,
        #[invariant(each(with = |word: &String| &word[..1] == "a"))]
        words: Option<Vec<String>>,
    }

    assert_eq!(
        brief(Product::check(r#"{"a": 2, "b": 3, "c": 6}"#)),
        "accept"
    );
    let huge = r#"{"a": "9999999999999999", "b": "9999999999999999", "c": 1}"#;
    assert_eq!(brief(Product::check(huge)), "domain: $.c panic");
    let words = r#"{"a": 2, "b": 3, "c": 6, "words": ["é", "b"]}"#;
    assert_eq!(
        brief(Product::check(words)),
        "domain: $.words[0] panic, $.words[1] invariant"
    );
}

#[test]
fn a_wild_miss_is_told_the_range_of_the_rule() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct Review {
        #[invariant(range = 1..=5)]
        stars: Option<u8>,
        #[invariant(each(range = -20..-10))]
        colds: Option<Vec<i8>>,
        #[invariant(range = 3..=1000)]
        wide: Option<u8>,
    }

    let table = [
        (
            r#"{"stars": 600}"#,
            "schema: $.stars: expected an integer from 1 to 5",
        ),
        (
            r#"{"stars": -1}"#,
            "schema: $.stars: expected an integer from 1 to 5",
        ),
        (
            r#"{"colds": [600]}"#,
            "schema: $.colds[0]: expected an integer from -20 to -11",
        ),
        (
            r#"{"wide": 600}"#,
            "schema: $.wide: expected an integer from 3 to 255",
        ),
    ];
    for (reply, message) in table {
        assert_eq!(Review::check(reply).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_function_that_the_model_knows_only_by_name_is_a_warning() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct Names {
        #[invariant(with = str::is_ascii)]
        bare: String,
        #[invariant(each(with = str::is_ascii), message = "must be ASCII")]
        explained: Vec<String>,
        /// In ASCII.
        #[invariant(with = str::is_ascii)]
        documented: String,
    }

    assert_eq!(
        warnings::<Names>(),
        ["$.bare: the model is told only that the value must pass `str::is_ascii`"]
    );
}

#[test]
fn as_with_another_kind_of_json_is_a_warning() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct Kinds {
        #[contract(as = String)]
        list: Vec<std::ffi::CString>,
        #[contract(as = String)]
        time: Option<Duration>,
        #[contract(as = Vec<String>)]
        right_list: Vec<std::ffi::CString>,
        #[contract(as = String)]
        right_text: Option<std::net::SocketAddrV4>,
    }

    let paths: Vec<_> = warnings::<Kinds>()
        .iter()
        .map(|warning| warning[..6].to_owned())
        .collect();
    assert_eq!(paths, ["$.list", "$.time"]);
}

#[test]
fn a_function_need_not_take_the_context() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(context = usize)]
    struct Name(
        #[invariant(with = is_lower, with = fits, with = |name: &String| name != "x")] String,
    );

    fn is_lower(name: &str) -> bool {
        !name.contains(char::is_uppercase)
    }

    fn fits(name: &str, most: &usize) -> bool {
        name.len() <= *most
    }

    assert_eq!(brief(Name::check_with(r#""ada""#, &3_usize)), "accept");
    for name in [r#""Ada""#, r#""adam""#, r#""x""#] {
        assert_eq!(
            brief(Name::check_with(name, &3_usize)),
            "domain: $ invariant"
        );
    }
}

#[test]
fn a_log_has_no_text_from_the_reply() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct Reply {
        #[invariant(each(range = ..=5), each(range = 1.., warn))]
        #[serde(default)]
        scores: std::collections::BTreeMap<String, u8>,
        #[invariant(with = is_known)]
        to: Option<String>,
    }

    fn is_known(name: &str) -> Result<(), String> {
        Err(format!("{name} is unknown"))
    }

    let table = [
        (
            r#"{"scores": {"ada": 9}}"#,
            "domain: $.scores.*: must be at most 5",
        ),
        (
            r#"{"scores": {"x\"].[ada": 9}}"#,
            "domain: $.scores.*: must be at most 5",
        ),
        (r#"{"ada": 1}"#, "schema: $.*: unknown key"),
        (r#"{"scores": {"ada": 1, "ada": 2}}"#, "parse: $.scores.*: "),
        (r#"{"to": "ada"}"#, "domain: $.to: must pass `is_known`"),
    ];
    for (reply, start) in table {
        let rejection = Reply::check(reply).unwrap_err();
        let log = format!("{rejection} {rejection:?} {}", serde_json::json!(rejection));
        assert!(log.starts_with(start) && !log.contains("ada"), "{log}");
        assert!(rejection.feedback().contains("ada"), "{reply}");
    }
    let accepted = Reply::check(r#"{"scores": {"ada": 0}}"#).unwrap();
    let warning = &accepted.warnings()[0];
    assert_eq!(warning.to_string(), "$.scores.*: must be at least 1");
    assert_eq!(warning.path(), "$.scores.ada");
}

#[test]
fn a_tool_set_takes_a_renaming_for_deserializing_alone() {
    #[derive(Debug, PartialEq, LlmTools)]
    #[serde(rename_all_fields(deserialize = "camelCase"))]
    enum Tools {
        Find {
            order_id: u8,
        },
        #[serde(rename_all(serialize = "lowercase", deserialize = "kebab-case"))]
        Cancel {
            order_id: u8,
        },
    }

    let toolbox = Tools::toolbox();
    assert_eq!(
        *toolbox.check_call("find", r#"{"orderId": 1}"#).unwrap(),
        Tools::Find { order_id: 1 }
    );
    assert_eq!(
        *toolbox.check_call("cancel", r#"{"order-id": 1}"#).unwrap(),
        Tools::Cancel { order_id: 1 }
    );
}
