//! The examples of a prompt. `gallery.rs` holds each type's examples to its schema in every dialect.

use contract_core::{Api, LlmContract, Mode, Prompt, Session};
use serde_json::json;

#[derive(serde::Serialize, serde::Deserialize, LlmContract)]
#[contract(context = String)]
struct Trip {
    #[invariant(quote_of = ctx)]
    city: Option<String>,
}

fn start(api: Api, prompt: Prompt) -> Result<serde_json::Value, contract_core::SchemaError> {
    let source = String::from("To Rome");
    Ok(Session::new(Trip::checker().context(&source), api, "m", prompt)?.request())
}

#[test]
fn an_example_stands_before_the_question_with_a_source_of_its_own() {
    let oslo = Trip {
        city: Some("Oslo".to_owned()),
    };
    let prompt = Prompt::from("To Rome").example("To Oslo", &oslo).unwrap();
    let request = start(Api::Chat, prompt.clone()).unwrap();
    let texts: Vec<_> = (0..3)
        .map(|index| &request["messages"][index]["content"])
        .collect();
    assert_eq!(texts, ["To Oslo", r#"{"city":"Oslo"}"#, "To Rome"]);

    let messages = &start(Api::Anthropic, prompt.mode(Mode::Tool)).unwrap()["messages"];
    let [call, result] = [1, 2].map(|index| &messages[index]["content"][0]);
    assert_eq!(
        (&call["name"], &call["input"]),
        (&json!("Trip"), &json!(oslo))
    );
    assert_eq!(call["id"], result["tool_use_id"]);
}

#[test]
fn an_example_of_another_shape_is_refused() {
    let prompt = Prompt::new()
        .example("To Oslo", &json!({ "town": "Oslo" }))
        .unwrap();
    let error = start(Api::Chat, prompt).unwrap_err().to_string();
    assert!(
        error.contains("example 1") && error.contains("$.town"),
        "{error}"
    );
}

#[test]
fn an_example_that_breaks_a_rule_is_refused() {
    #[derive(serde::Serialize, serde::Deserialize, LlmContract)]
    struct Stars(#[invariant(range = 1..=5)] u8);

    let start = |stars| {
        let prompt = Prompt::new().example("Good", &Stars(stars)).unwrap();
        Session::new(Stars::checker(), Api::Chat, "m", prompt).map(drop)
    };
    assert!(start(5).is_ok());
    assert!(start(9).unwrap_err().to_string().contains("at most 5"));
}
