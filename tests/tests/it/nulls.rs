//! Where a dialect requires every key, a field that is left out stays apart from one set to `null`.

use std::collections::BTreeMap;

use contract_core::{
    Api, Call, Completion, Contract, Conversation, Dialect, LlmContract, Prompt, Session, Stream,
    ToolCall, Toolbox, Turn,
};
use contract_tests::brief;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

const ALL_REQUIRED: [Dialect; 2] = [Dialect::OpenAi, Dialect::Azure];

fn set_null() -> Value {
    json!({ "_json": "null" })
}

fn update_schema() -> Value {
    let properties =
        json!({ "id": { "type": "integer" }, "email": { "type": ["string", "null"] } });
    json!({ "type": "object", "required": ["id"], "properties": properties })
}

/// Gives the accepted value of a reply that fits the schema that OpenAI is sent, or its rejection.
fn read_back(schema: &Value, reply: &Value) -> String {
    let contract = Contract::new(schema.clone()).unwrap();
    let sent = contract.schema(Dialect::OpenAi).unwrap();
    let reply = match sent["properties"].get("value") {
        Some(_) => json!({ "value": reply }),
        None => reply.clone(),
    };
    assert!(jsonschema::is_valid(&sent, &reply), "{reply} in {sent}");
    let checker = contract.checker().sent_as(Dialect::OpenAi);
    match checker.check(&reply.to_string()) {
        Ok(value) => value.as_str().to_owned(),
        rejected => brief(rejected),
    }
}

fn chat(message: Value, finish_reason: &str) -> Completion {
    let choice = json!({ "message": message, "finish_reason": finish_reason });
    Completion::read(json!({ "choices": [choice] }).to_string())
}

fn double<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

#[derive(Debug, Deserialize, Serialize, LlmContract)]
struct Update {
    note: Option<String>,
    #[serde(default, deserialize_with = "double")]
    #[serde(skip_serializing_if = "Option::is_none")]
    #[contract(as = Option<String>)]
    email: Option<Option<String>>,
}

#[test]
fn a_run_time_field_is_left_out_by_null_and_set_by_its_spelling() {
    for email in [
        json!({ "type": ["string", "null"] }),
        json!({ "enum": ["a", null] }),
        json!({ "type": "null" }),
        json!({ "anyOf": [{ "type": "object" }, { "type": "null" }] }),
        json!({ "anyOf": [{ "$ref": "#" }, { "type": "null" }], "default": null }),
        json!({}),
    ] {
        let mut schema = update_schema();
        schema["properties"]["email"] = email;
        let read = |email| read_back(&schema, &json!({ "id": 7, "email": email }));
        assert_eq!(read(Value::Null), r#"{"id":7}"#, "{schema}");
        assert_eq!(read(set_null()), r#"{"id":7,"email":null}"#, "{schema}");
    }

    let contract = Contract::new(update_schema()).unwrap();
    let reply = r#"{"id":7,"email":null}"#;
    for &dialect in Dialect::ALL {
        let value = contract.checker().sent_as(dialect).check(reply).unwrap();
        assert_eq!(value.as_str() != reply, ALL_REQUIRED.contains(&dialect));
    }
    let spelled = json!({ "id": 7, "email": set_null() }).to_string();
    assert_eq!(brief(contract.check(&spelled)), "schema: $ ambiguous");
}

#[test]
fn no_branch_or_condition_turns_a_field_that_was_left_out_into_null() {
    let nullable = json!({ "type": ["string", "null"] });
    let either = json!({
        "properties": { "a": nullable, "b": nullable },
        "anyOf": [{ "required": ["a"] }, { "required": ["b"] }],
    });
    for (reply, expected) in [
        (json!({ "a": null, "b": "x" }), r#"{"b":"x"}"#),
        (json!({ "a": "x", "b": null }), r#"{"a":"x"}"#),
        (json!({ "a": set_null(), "b": null }), r#"{"a":null}"#),
        (json!({ "a": null, "b": null }), "schema: $ type"),
    ] {
        assert_eq!(read_back(&either, &reply), expected);
    }

    let conditional = json!({
        "properties": { "gift": { "type": "boolean" }, "email": nullable },
        "required": ["gift"],
        "if": { "properties": { "gift": { "const": true } } },
        "then": { "properties": { "card": { "type": "string" } } },
        "else": { "properties": { "card": { "type": "null" } }, "required": ["card"] },
    });
    for (gift, expected) in [
        (true, r#"{"gift":true}"#),
        (false, r#"{"gift":false,"card":null}"#),
    ] {
        let reply = json!({ "gift": gift, "email": null, "card": null });
        assert_eq!(read_back(&conditional, &reply), expected);
    }
}

#[test]
fn a_tool_of_a_conversation_gets_only_what_the_model_set() {
    for (email, expected) in [
        (Value::Null, r#"{"id":7}"#),
        (set_null(), r#"{"id":7,"email":null}"#),
    ] {
        let listed = json!({ "tools": [{ "name": "update", "inputSchema": update_schema() }] });
        let tools = Toolbox::default().with_mcp_tools(&listed).unwrap();
        let mut talk = Conversation::new(tools, bool::checker(), Api::Chat, "m", "go").unwrap();
        let call = ToolCall::new(
            "a",
            "update",
            json!({ "id": 7, "email": email }).to_string(),
        );
        let Turn::Run(_, Call::Dynamic { arguments, .. }) =
            talk.receive(&Completion::from_text("").with_call(call))
        else {
            panic!("the call was not handed out");
        };
        assert_eq!(arguments.as_str(), expected);
    }
}

#[test]
fn a_double_option_has_three_values_in_every_dialect() {
    for &dialect in Dialect::ALL {
        let sent = Update::schema(dialect).unwrap();
        let (left_out, cleared) = if ALL_REQUIRED.contains(&dialect) {
            (
                json!({ "note": null, "email": null }),
                json!({ "note": null, "email": set_null() }),
            )
        } else {
            (json!({}), json!({ "email": null }))
        };
        for (reply, expected) in [(left_out, None), (cleared, Some(None))] {
            assert!(jsonschema::is_valid(&sent, &reply), "{reply} in {sent}");
            let checker = Update::checker().sent_as(dialect);
            assert_eq!(checker.check(&reply.to_string()).unwrap().email, expected);
        }
    }
    assert_eq!(
        Update::schema(Dialect::OpenAi).unwrap()["properties"]["note"],
        json!({ "anyOf": [{ "type": "string" }, { "type": "null" }] })
    );
}

#[test]
fn any_type_whose_default_may_not_be_null_has_the_spelling() {
    #[derive(Debug, Default, PartialEq, Deserialize, LlmContract)]
    #[serde(from = "Option<u8>")]
    enum Change {
        #[default]
        Keep,
        Set(Option<u8>),
    }

    impl From<Option<u8>> for Change {
        fn from(value: Option<u8>) -> Self {
            Self::Set(value)
        }
    }

    type Maybe = Option<u8>;

    fn tags() -> Option<BTreeMap<String, String>> {
        Some(BTreeMap::new())
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Settings {
        #[serde(default)]
        change: Change,
        #[serde(default = "tags")]
        tags: Option<BTreeMap<String, String>>,
        #[serde(default)]
        plain: Maybe,
    }

    let check = |value: Value| {
        let reply = json!({ "change": value, "tags": value, "plain": null }).to_string();
        let checker = Settings::checker().sent_as(Dialect::OpenAi);
        let settings = checker.check(&reply).unwrap().into_inner();
        (settings.change, settings.tags, settings.plain)
    };
    assert_eq!(check(Value::Null), (Change::Keep, tags(), None));
    assert_eq!(check(set_null()), (Change::Set(None), None, None));

    let sent = Settings::schema(Dialect::OpenAi).unwrap();
    assert!(!sent["properties"]["plain"].to_string().contains("$ref"));
    let could_be_a_map = json!({ "tags": set_null() }).to_string();
    assert_eq!(
        brief(Settings::check(&could_be_a_map)),
        "schema: $.tags ambiguous"
    );
}

#[test]
fn a_null_that_could_delete_needs_the_dialect_on_openais_apis() {
    let text = r#"{"note": null, "email": null}"#;
    assert_eq!(Update::check(text).unwrap().email, Some(None));
    let reply = chat(json!({ "content": text }), "stop");
    assert_eq!(
        brief(Update::checker().check_completion(&reply)),
        "schema: $.email ambiguous"
    );

    let function = json!({ "name": "update", "arguments": r#"{"id": 7, "email": null}"# });
    let call = json!({ "id": "a", "type": "function", "function": function });
    let reply = chat(json!({ "tool_calls": [call] }), "tool_calls");
    let tools = Toolbox::default().with_tool("update", "", update_schema());
    let tools = tools.unwrap();
    let verdict = tools.check_turn(&reply).unwrap().remove(0);
    assert_eq!(verdict.unwrap_err().violations()[0].code(), "ambiguous");
    assert!(tools.sent_as(Dialect::Plain).check_turn(&reply).unwrap()[0].is_ok());
}

#[test]
fn an_example_is_shown_in_the_same_spelling() {
    let example = |email| Update { note: None, email };
    let prompt = Prompt::from("go")
        .example("keep", &example(None))
        .unwrap()
        .example("clear", &example(Some(None)))
        .unwrap();
    let session = Session::new(Update::checker(), Api::Chat, "m", prompt).unwrap();
    let messages = &session.request()["messages"];
    assert_eq!(messages[1]["content"], r#"{"note":null,"email":null}"#);
    assert_eq!(
        messages[3]["content"],
        r#"{"note":null,"email":{"_json":"null"}}"#
    );
}

#[test]
fn a_stream_reads_the_same_spelling() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(partial)]
    struct Address {
        city: String,
    }

    fn home() -> Option<Address> {
        let city = "Oslo".to_owned();
        Some(Address { city })
    }

    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(partial)]
    struct Move {
        #[serde(default = "home")]
        from: Option<Address>,
        #[serde(default = "home")]
        to: Option<Address>,
    }

    let checker = Move::checker().sent_as(Dialect::OpenAi);
    let text = r#"{"from": null, "to": {"_json": "null"}}"#;
    let (mut stream, mut partials, mut shown) = (Stream::new(), checker.partials(), None);
    for piece in text.split_inclusive(|_| true) {
        stream.feed_text(piece);
        partials.update(&stream, &mut shown);
    }
    let shown: PartialMove = shown.unwrap();
    assert!(shown.from.is_none() && shown.to.is_none());
    let whole = checker.check(text).unwrap().into_inner();
    assert_eq!(whole.from.unwrap().city, "Oslo");
    assert!(whole.to.is_none());
}

#[test]
fn a_default_that_the_context_must_vouch_for_is_not_offered() {
    struct Letter {
        text: String,
        teams: Vec<String>,
    }

    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(context = Letter)]
    struct Routed {
        #[serde(default)]
        #[invariant(quote_of = ctx.text)]
        sender: String,
        #[serde(default)]
        #[invariant(one_of = ctx.teams)]
        team: String,
    }

    let letter = Letter {
        text: "From Ada".to_owned(),
        teams: vec!["sales".to_owned()],
    };
    let checker = Routed::checker().context(&letter);
    for dialect in [Dialect::OpenAi, Dialect::Anthropic, Dialect::Mcp] {
        let sent = checker.schema(dialect).unwrap();
        assert_eq!(sent["required"], json!(["sender", "team"]));
        let text = sent.to_string();
        assert!(!text.contains("null") && !text.contains("leave"), "{text}");
    }
    let routed = checker.check(r#"{"sender": "Ada", "team": "sales"}"#);
    assert_eq!(routed.map(|it| it.sender.len() + it.team.len()).unwrap(), 8);
}
