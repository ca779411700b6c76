//! A field of the caller's joins the request or is refused, and never replaces what is ours.

use contract_core::{Api, Conversation, LlmContract, LlmTools, Mode, Prompt, Session, Toolbox};
use contract_tests::APIS;
use serde_json::{Value, json};

use crate::conversations::Done;

#[derive(Debug, LlmTools)]
enum Own {
    /// Closes the ticket.
    Close,
}

fn prompt(fields: &Value) -> Prompt {
    let fields = fields.as_object().unwrap().iter();
    fields.fold(Prompt::from("Help"), |prompt, (name, value)| {
        prompt.field(name, value.clone())
    })
}

fn request(api: Api, prompt: Prompt) -> Result<Value, String> {
    let session = Session::new(Done::checker(), api, "m", prompt);
    Ok(session.map_err(|error| error.to_string())?.request())
}

/// The fields that offer one tool, in the API's form.
fn offer(api: Api, name: &str) -> Value {
    let toolbox = Toolbox::default().with_tool(name, "", json!({ "properties": {} }));
    toolbox.unwrap().request_fields(api).unwrap()
}

#[test]
fn further_tools_join_ours_unless_one_has_the_same_name() {
    for api in APIS {
        let start = |name| {
            let prompt = prompt(&offer(api, name));
            Conversation::new(Own::toolbox(), Done::checker(), api, "m", prompt)
        };
        let talk = start("search").unwrap();
        let sent = talk.request().to_string();
        assert!(
            sent.contains(r#""close""#) && sent.contains(r#""search""#),
            "{sent}"
        );
        let resumed = Conversation::resume(Own::toolbox(), Done::checker(), &talk.park());
        assert_eq!(resumed.unwrap().request(), talk.request());

        let error = start("close").unwrap_err().to_string();
        assert!(error.contains("would replace a tool"), "{error}");
    }
}

#[test]
fn a_system_prompt_follows_the_one_that_has_the_schema() {
    let cached = json!({ "type": "text", "text": "MINE", "cache_control": {} });
    let parts = json!({ "parts": [{ "text": "MINE" }] });
    for (api, fields, own_name) in [
        (Api::Anthropic, json!({ "system": [cached] }), "system"),
        (Api::Anthropic, json!({ "system": "MINE" }), "system"),
        (Api::Bedrock, json!({ "system": parts["parts"] }), "system"),
        (
            Api::Responses,
            json!({ "instructions": "MINE" }),
            "instructions",
        ),
        (
            Api::Gemini,
            json!({ "systemInstruction": parts }),
            "systemInstruction",
        ),
        (
            Api::Gemini,
            json!({ "system_instruction": parts }),
            "systemInstruction",
        ),
    ] {
        let system =
            request(api, prompt(&fields).mode(Mode::Prompt)).unwrap()[own_name].to_string();
        assert!(system.find("boolean").unwrap() < system.find("MINE").unwrap());
    }
}

#[test]
fn the_schema_and_the_messages_cannot_be_replaced() {
    for api in APIS {
        let other_format = u8::request_fields(api).unwrap();
        let name = other_format.as_object().unwrap().keys().next().unwrap();
        let messages = json!({ "messages": [], "input": "x", "contents": [] });
        for fields in [json!({ name: null }), messages, other_format.clone()] {
            let error = request(api, prompt(&fields)).unwrap_err();
            assert!(error.contains("would replace"), "{error}");
        }
        request(api, prompt(&other_format).mode(Mode::Prompt)).unwrap();
    }
}

#[test]
fn a_setting_is_replaced_and_a_list_grows() {
    let fields =
        json!({ "store": true, "include": ["x"], "text": { "format": { "strict": false } } });
    let sent = request(Api::Responses, prompt(&fields).probabilities(true)).unwrap();
    assert_eq!(
        json!([
            sent["store"],
            sent["include"],
            sent["text"]["format"]["strict"]
        ]),
        json!([true, ["message.output_text.logprobs", "x"], false])
    );
}
