//! The warnings for what a retry has lost.

use std::collections::BTreeMap;

use contract_core::{
    Api, Completion, Conversation, Dialect, LlmContract, LlmTools, Prompt, Session, Step, Turn,
};
use serde::Deserialize;

#[derive(Debug, Deserialize, LlmContract)]
#[serde(tag = "by")]
enum Payment {
    Card { number: String },
    Cash,
}

#[derive(Debug, Deserialize, LlmContract)]
struct Bill {
    #[invariant(range = ..=100, retry)]
    net: Option<u32>,
    #[serde(alias = "vat")]
    tax: Option<u32>,
    #[serde(default)]
    notes: Vec<String>,
    #[serde(default)]
    done: Vec<String>,
    #[serde(default)]
    fees: BTreeMap<String, u8>,
    payment: Option<Payment>,
}

/// The warnings after these replies, of which only the last passes.
fn warnings(prompt: Prompt, replies: &[&str]) -> String {
    let prompt = prompt.user("Read it.");
    let mut session = Session::new(Bill::checker(), Api::Gemini, "m", prompt).unwrap();
    let steps = replies.iter();
    let steps = steps.map(|reply| session.receive(&Completion::from_text(*reply)));
    let Some(Step::Accepted(outcome)) = steps.last() else {
        panic!("{replies:?}");
    };
    let logged = serde_json::to_value(outcome.value().warnings()).unwrap();
    let warnings = logged.as_array().unwrap().iter();
    let brief = warnings.map(|each| format!("{} {}", each["code"], each["path"]));
    brief.collect::<Vec<_>>().join(", ").replace('"', "")
}

#[test]
fn a_loss_leaves_a_warning() {
    let rows: [(&[&str], &str); 8] = [
        (
            &[r#"{"net": 500}"#, r#"{"net": null}"#],
            "became_null $.net",
        ),
        (&[r#"Here: {"net": 500}"#, "{}"], "became_null $.net"),
        (
            &[r#"{"net": 500}"#, r#"{"net": 400}"#, "{}"],
            "became_null $.net",
        ),
        (&[r#"{"net": 500}"#, "No.", "{}"], "became_null $.net"),
        (
            &[r#"{"net": 500, "vat": 2}"#, r#"{"net": 5}"#],
            "became_null $.tax",
        ),
        (
            &[r#"{"fees": {"secret": 300}}"#, r#"{"fees": {}}"#],
            "became_null $.fees.*",
        ),
        (
            &[
                r#"{"net": 500, "notes": ["a", "b", "c"]}"#,
                r#"{"net": 5, "notes": ["c", "a"]}"#,
            ],
            "item_vanished $.notes[1]",
        ),
        (
            &[
                r#"{"net": 5, "notes": ["a", "b", "c"#,
                r#"{"notes": ["a"]}"#,
            ],
            "became_null $.net, item_vanished $.notes[1]",
        ),
    ];
    for (replies, expected) in rows {
        assert_eq!(warnings(Prompt::new(), replies), expected, "{replies:?}");
    }
    let narrow = Prompt::new().retry_fields_only(true);
    let replies = [r#"{"net": 500, "tax": 2}"#, r#"{"net": null}"#];
    assert_eq!(warnings(narrow, &replies), "became_null $.net");
}

#[test]
fn what_is_corrected_or_moved_leaves_none() {
    let rows = [
        [r#"{"net": 500}"#, r#"{"net": 5}"#],
        [r#"{"net": 500}"#, r#"{"tax": 500}"#],
        [r#"{"net": 500, "vat": 2}"#, r#"{"net": 5, "tax": 2}"#],
        [r#"{"net": "null"}"#, r#"{"net": null}"#],
        [r#"{"net": 5, "extra": 1}"#, r#"{"net": 5}"#],
        [r#"{"fees": {"a": 1}, "x": 1}"#, r#"{"fees": {"b": 1}}"#],
        [
            r#"{"net": 500, "notes": ["a", "b"]}"#,
            r#"{"net": 5, "notes": ["B", "a"]}"#,
        ],
        [
            r#"{"net": 500, "notes": ["a", "b"]}"#,
            r#"{"net": 5, "notes": ["a"], "done": ["b"]}"#,
        ],
        [
            r#"{"payment": {"by": "Card", "number": 1}}"#,
            r#"{"payment": {"by": "Cash"}}"#,
        ],
    ];
    for replies in rows {
        assert_eq!(warnings(Prompt::new(), &replies), "", "{replies:?}");
    }
}

#[test]
fn a_warning_survives_park_and_resume() {
    #[derive(Debug, LlmTools)]
    enum Desk {
        /// Looks around.
        Look,
    }
    let resume = |parked: String| Conversation::resume(Desk::toolbox(), Bill::checker(), &parked);
    let mut talk = Conversation::new(Desk::toolbox(), Bill::checker(), Api::Chat, "m", "Read it.");
    for reply in [r#"{"net": 500}"#, r#"{"net": null}"#] {
        let _ = talk
            .as_mut()
            .unwrap()
            .receive(&Completion::from_text(reply));
        talk = Ok(resume(talk.unwrap().park()).unwrap());
    }
    let Turn::Answer(outcome) = talk.unwrap().advance() else {
        panic!("the second answer has passed");
    };
    assert_eq!(outcome.value().warnings()[0].code(), "became_null");
}

#[test]
fn the_way_to_say_nothing_is_one_that_the_rule_takes() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(context = String)]
    struct Trip {
        #[serde(default)]
        #[invariant(quote_of = ctx, retry)]
        from: String,
        #[serde(default = "home")]
        #[invariant(quote_of = ctx, retry)]
        to: Option<String>,
    }
    fn home() -> Option<String> {
        Some("Oslo".to_owned())
    }
    let rows = [
        (Dialect::OpenAi, r#"{"_json":"null"}"#),
        (Dialect::Anthropic, "null"),
        (Dialect::Gemini, "null"),
    ];
    let source = String::from("From Rome.");
    for (dialect, nothing) in rows {
        let checker = Trip::checker().context(&source).sent_as(dialect);
        let schema = checker.schema(dialect).unwrap();
        assert_eq!(schema["required"], serde_json::json!(["from", "to"]));
        assert!(!schema["properties"]["from"].to_string().contains("null"));
        let told = schema["properties"]["to"].to_string();
        assert_eq!(told.contains("null is right"), nothing == "null", "{told}");
        let reply = format!(r#"{{"from": "Rome", "to": {nothing}}}"#);
        assert_eq!(checker.check(&reply).unwrap().to, None);
    }
}
