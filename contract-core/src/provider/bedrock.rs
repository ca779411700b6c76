//! Amazon Bedrock's Converse. A stream's events come decoded, each as `{"contentBlockDelta": {..}}`.

use serde_json::{Value, json};

use super::wire::pruned;
use super::{Draft, End, Format, Parts, Role, ToolResult, Wire};
use crate::json::Item;

pub(super) struct Bedrock;

const EVENTS: [&str; 5] =
    ["messageStart", "contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop"];

impl Wire for Bedrock {
    fn recognises(&self, event: Item<'_>) -> bool {
        event.get("output").get("message").exists()
            || event.get("stopReason").exists()
            || event.only("metadata").is_some()
            || EVENTS.iter().any(|name| event.get(name).exists())
    }

    fn ending(&self, reason: &str) -> End {
        match reason {
            "end_turn" | "stop_sequence" => End::Complete,
            "tool_use" => End::Calls,
            "max_tokens" | "model_context_window_exceeded" => End::Cut,
            "guardrail_intervened" | "content_filtered" => End::Refused,
            "malformed_model_output" | "malformed_tool_use" => End::Malformed,
            _ => End::Unknown,
        }
    }

    fn read(&self, event: Item<'_>, draft: &mut Draft) {
        let index = |event: Item<'_>| event.get("contentBlockIndex").u64().unwrap_or(0);
        if event.get("messageStart").exists() || event.get("output").exists() {
            draft.begin();
        }
        for (index, content) in (0..).zip(event.get("output").get("message").get("content").items()) {
            block(index, content, draft);
        }
        let (start, delta) = (event.get("contentBlockStart"), event.get("contentBlockDelta"));
        if start.exists() {
            block(index(start), start.get("start"), draft);
        }
        add_delta(index(delta), delta.get("delta"), draft);
        for part in [event, event.get("messageStop"), event.get("metadata")] {
            draft.finish(self, part.get("stopReason"));
            draft.count(part.get("usage").get("inputTokens"), part.get("usage").get("outputTokens"));
        }
        // The usage comes after `messageStop`.
        draft.closed |= draft.end.is_some() && event.get("metadata").exists();
        // A guardrail's own message comes as the text.
        if draft.refusal.is_none()
            && draft.end.as_ref().is_some_and(|(_, reason)| reason == "guardrail_intervened")
        {
            draft.refusal = Some(draft.text.clone());
        }
    }

    fn turn(&self, draft: &Draft) -> Vec<Value> {
        let replay = |block: &Value| {
            let mut block = block.clone();
            if let Some(call) =
                block.get_mut("toolUse").filter(|call| call.is_object() && !call["input"].is_object())
            {
                call["input"] =
                    super::ToolCall::new("", "", call["input"].as_str().unwrap_or_default()).input();
            }
            block
        };
        let content: Vec<_> = draft.blocks.values().filter(|block| block["text"] != "").map(replay).collect();
        vec![json!({ "role": "assistant", "content": content })]
    }

    fn format(&self, format: Format<'_>) -> Value {
        let schema = Format { schema: format.schema.to_string().into(), ..format }.fields(false, "schema");
        json!({ "outputConfig": { "textFormat": { "type": "json_schema", "structure": { "jsonSchema": schema } } } })
    }

    fn tool(&self, tool: Format<'_>) -> Value {
        json!({ "toolSpec": Format { schema: json!({ "json": tool.schema }), ..tool }.fields(true, "inputSchema") })
    }

    // A call is never forced, since not every model takes that.
    fn tools(&self, entries: Vec<Value>, _: bool) -> Value {
        json!({ "toolConfig": { "tools": entries } })
    }

    fn results(&self, results: &[ToolResult]) -> Vec<Value> {
        let block = |result: &ToolResult| {
            let status = result.is_error.then_some("error");
            json!({ "toolResult": pruned(json!({ "toolUseId": result.id, "status": status, "content": [{ "text": result.content }] })) })
        };
        vec![json!({ "role": "user", "content": results.iter().map(block).collect::<Value>() })]
    }

    fn message(&self, role: Role, text: &str) -> Value {
        json!({ "role": role.name(), "content": [{ "text": text }] })
    }

    // The roles must take turns.
    fn add_user_text(&self, messages: &mut Vec<Value>, text: &str) {
        let last = messages.last_mut().filter(|last| last["role"] == "user");
        match last.and_then(|last| last.get_mut("content")?.as_array_mut()) {
            Some(content) => content.push(json!({ "text": text })),
            None => messages.push(self.message(Role::User, text)),
        }
    }

    /// The model, and whether to stream, are in the URL.
    fn body(&self, parts: &Parts<'_>) -> Value {
        pruned(json!({
            "system": parts.system.map(|text| json!([{ "text": text }])),
            "messages": parts.messages,
            "inferenceConfig": pruned(json!({ "maxTokens": parts.max_tokens, "temperature": parts.temperature })),
        }))
    }
}

fn block(index: u64, content: Item<'_>, draft: &mut Draft) {
    draft.blocks.insert(index, content.to_value());
    draft.note_reasoning(content.get("reasoningContent").get("reasoningText").get("text"));
    draft.note_reasoning(content.get("reasoningContent").get("redactedContent"));
    draft.text += &content.get("text").text();
    draft
        .text
        .extend(content.get("citationsContent").get("content").items().map(|cited| cited.get("text").text()));
    let call = content.get("toolUse");
    if call.exists() && call.get("type").text() != "server_tool_use" {
        let call = draft.call(call.get("toolUseId"), call.get("name"), call.get("input"));
        draft.open_calls.insert(index, call);
    }
}

fn add_delta(index: u64, delta: Item<'_>, draft: &mut Draft) {
    if let Some(text) = delta.get("text").str() {
        draft.text += &text;
        draft.append(index, &["text"], &text);
    }
    if let Some(piece) = delta.get("toolUse").get("input").str() {
        draft.open_call(index).into_iter().for_each(|call| call.arguments += &piece);
        draft.append(index, &["toolUse", "input"], &piece);
    }
    for (key, piece) in delta.get("reasoningContent").members() {
        if key != "signature" {
            draft.note_reasoning(piece);
        }
        let nested = ["reasoningContent", "reasoningText", &key];
        draft.append(
            index,
            if key == "redactedContent" { &["reasoningContent", "redactedContent"] } else { &nested },
            &piece.text(),
        );
    }
}
