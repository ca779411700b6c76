//! Tools that are added at run time.

use contract_core::{Api, Call, Conversation, Dialect, LlmContract, LlmTools, Toolbox, Turn};
use contract_tests::brief;
use serde_json::{Value, json};

use crate::conversations::{Done, calls};

#[derive(Debug, LlmTools)]
enum Own {
    /// Closes the ticket.
    Close,
}

/// Gives the name and the arguments of an accepted call, or else the verdict in brief.
fn checked<S: contract_core::Callable>(
    toolbox: &Toolbox<S>,
    name: &str,
    arguments: &str,
) -> String {
    match toolbox
        .check_turn(&calls(&[(name, arguments)]))
        .unwrap()
        .remove(0)
    {
        Ok(Call::Dynamic { name, arguments }) => format!("{name} {}", *arguments),
        other => brief(other),
    }
}

fn names<S>(toolbox: &Toolbox<S>, api: Api) -> Vec<Value> {
    toolbox
        .list(api)
        .unwrap()
        .into_iter()
        .map(|mut tool| tool["name"].take())
        .collect()
}

#[test]
fn illegal_names_are_mapped_and_never_take_the_place_of_a_legal_one() {
    let tool = |name: &str| json!({ "name": name, "inputSchema": { "properties": {} } });
    let listed =
        json!({ "result": { "tools": [tool("crm.add"), tool("crm/add"), tool("crm_add")] } });
    let toolbox = Own::toolbox().with_mcp_tools(&listed).unwrap();
    let (dotted, slashed) = ("crm_add_08dd2dca", "crm_add_187c9d5a");
    assert_eq!(
        names(&toolbox, Api::Anthropic),
        ["close", dotted, slashed, "crm_add"]
    );
    assert_eq!(names(&toolbox, Api::Mcp)[1], "crm.add");
    for (offered, own) in [
        (dotted, "crm.add"),
        (slashed, "crm/add"),
        ("crm_add", "crm_add"),
    ] {
        assert_eq!(checked(&toolbox, offered, "{}"), format!("{own} {{}}"));
    }
    assert_eq!(checked(&toolbox, "close", "{}"), "accept");
    assert_eq!(
        brief(toolbox.check_call("crm_add", "{}")),
        "domain: $ bad_rule"
    );
    assert!(toolbox.with_tool("close", "", json!({})).is_err());
    assert!(
        Own::toolbox()
            .with_mcp_tools(&json!({ "tools": [{ "name": "a" }] }))
            .is_err()
    );
}

#[test]
fn strict_spellings_are_read_back() {
    let tags = json!({ "type": "object", "additionalProperties": { "type": "integer" } });
    let schema = json!({ "properties": { "tags": tags, "note": { "type": "string" } } });
    let toolbox = Toolbox::default()
        .with_tool("tag", "Tags.", schema)
        .unwrap()
        .sent_as(Dialect::OpenAi);
    let spelled = r#"{"tags": [{"key": "a", "value": 1}], "note": null}"#;
    assert_eq!(checked(&toolbox, "tag", spelled), r#"tag {"tags":{"a":1}}"#);
}

#[test]
fn what_a_dialect_cannot_say_is_sent_without_strict_and_still_checked() {
    let too_many = json!({ "enum": Vec::from_iter(0..2000) });
    let schema =
        json!({ "properties": { "code": too_many, "count": { "type": "integer", "maximum": 3 } } });
    let toolbox = Own::toolbox()
        .with_tool("put", "Puts.", schema)
        .unwrap()
        .sent_as(Dialect::OpenAi);
    assert!(
        toolbox
            .list(Api::Responses)
            .unwrap_err()
            .to_string()
            .contains("`put`")
    );

    let toolbox = toolbox.allow_non_strict(true);
    let tools = toolbox.list(Api::Responses).unwrap();
    assert_eq!([0, 1].map(|index| &tools[index]["strict"]), [true, false]);
    assert_eq!(
        checked(&toolbox, "put", r#"{"code": 7}"#),
        r#"put {"code":7}"#
    );
    assert_eq!(
        checked(&toolbox, "put", r#"{"count": 4}"#),
        "schema: $.count maximum"
    );
    assert_eq!(
        checked(&toolbox, "put", r#"{"count": null}"#),
        "schema: $.count type"
    );
}

#[test]
fn all_tools_share_the_limits_of_a_request() {
    let add = |toolbox: Toolbox<Own>, index| {
        toolbox
            .with_tool(&format!("t{index}"), "", json!({ "properties": {} }))
            .unwrap()
    };
    let toolbox = (0..25).fold(Own::toolbox(), add);
    assert!(
        toolbox
            .list(Api::Anthropic)
            .unwrap_err()
            .to_string()
            .contains("strict tools")
    );
    let tools = toolbox.allow_non_strict(true).list(Api::Anthropic).unwrap();
    assert_eq!(
        (
            tools.len(),
            tools.iter().filter(|tool| tool["strict"] == true).count()
        ),
        (26, 20)
    );
}

#[test]
fn a_run_time_tool_can_need_approval() {
    let toolbox = || {
        Toolbox::default()
            .with_tool("crm.drop", "Deletes.", json!({ "properties": {} }))
            .unwrap()
    };
    assert!(toolbox().with_approval("crm.dorp").is_err());
    let toolbox = toolbox().with_approval("crm.drop").unwrap();
    let mut talk = Conversation::new(toolbox, Done::checker(), Api::Chat, "m", "Help").unwrap();
    assert!(matches!(
        talk.receive(&calls(&[("crm_drop", "{}")])),
        Turn::Waiting
    ));
}

fn with_free_values(count: usize) -> Toolbox<()> {
    let schema = json!({ "properties": { "v": {} }, "required": ["v"] });
    (0..count).fold(
        Toolbox::default().allow_non_strict(true),
        |toolbox, index| {
            let name = format!("t{index}");
            toolbox.with_tool(&name, "", schema.clone()).unwrap()
        },
    )
}

#[test]
fn a_tool_with_no_room_is_read_as_it_was_sent() {
    let toolbox = with_free_values(21).sent_as(Dialect::Anthropic);
    let spelled = r#"{"v":{"_json":"1"}}"#;
    assert_eq!(checked(&toolbox, "t19", spelled), r#"t19 {"v":1}"#);
    assert_eq!(checked(&toolbox, "t20", spelled), format!("t20 {spelled}"));
}

#[test]
fn a_tool_whose_room_the_answer_takes_keeps_its_spellings() {
    let optional = |count: usize| {
        let fields = (0..count).map(|index| (format!("f{index}"), json!({ "type": "integer" })));
        json!({ "type": "object", "properties": Value::from_iter(fields) })
    };
    let mut schema = optional(20);
    (schema["properties"]["v"], schema["required"]) = (json!({}), json!(["v"]));
    let toolbox = with_free_values(0).with_tool("put", "", schema).unwrap();
    let answer = contract_core::Contract::new(optional(20)).unwrap();
    let mut talk = Conversation::new(toolbox, answer.checker(), Api::Anthropic, "m", "x").unwrap();
    let tool = talk.request()["tools"][0].take();
    assert!(
        tool["strict"] == false && tool.to_string().contains("_json"),
        "{tool}"
    );
    let turn = talk.receive(&calls(&[("put", r#"{"v":{"_json":"1"}}"#)]));
    assert!(
        matches!(turn, Turn::Run(_, Call::Dynamic { arguments, .. }) if arguments.as_str() == r#"{"v":1}"#)
    );
}
