//! Anthropic's Messages.

use serde_json::{Value, json};

use super::wire::pruned;
use super::{Draft, End, Format, Parts, ToolResult, Wire};
use crate::json::Item;

pub(super) struct Anthropic;

/// Where a block keeps its input while it streams. It is taken out again for the replay.
const PARTIAL: &str = "partial_json";

impl Wire for Anthropic {
    fn recognises(&self, event: Item<'_>) -> bool {
        let kind = event.get("type").text();
        kind.starts_with("content_block_")
            || matches!(&*kind, "message" | "message_start" | "message_delta" | "message_stop")
    }

    fn ending(&self, reason: &str) -> End {
        match reason {
            "end_turn" | "stop_sequence" => End::Complete,
            "tool_use" => End::Calls,
            "max_tokens" | "model_context_window_exceeded" => End::Cut,
            "refusal" => End::Refused,
            "pause_turn" | "compaction" | "server_timeout" => End::Paused,
            "schema_enforcement_failed" => End::Malformed,
            _ => End::Unknown,
        }
    }

    fn read(&self, event: Item<'_>, draft: &mut Draft) {
        let (index, delta) = (event.get("index").u64().unwrap_or(0), event.get("delta"));
        match &*event.get("type").text() {
            "message" => self.message_in(event, draft),
            "message_start" => {
                draft.unfinished = true;
                self.message_in(event.get("message"), draft);
            }
            "content_block_stop" => drop(draft.open_calls.remove(&index)),
            "content_block_start" => block(index, event.get("content_block"), draft),
            "content_block_delta" => add_delta(index, delta, draft),
            "message_delta" => self.close(delta, event.get("usage"), draft),
            // A call that never closed, and got no input, must not run as one that has none.
            "message_stop" => {
                draft.closed = true;
                draft.unfinished = draft.open_calls.values().any(|&call| draft.calls[call].arguments == "{}");
            }
            _ => {}
        }
    }

    fn turn(&self, draft: &Draft) -> Vec<Value> {
        let replay = |block: &Value| {
            let mut block = block.clone();
            let partial = block.as_object_mut().and_then(|block| block.shift_remove(PARTIAL));
            if let Some(Value::String(arguments)) = partial {
                block["input"] = super::ToolCall::new("", "", arguments).input();
            }
            block
        };
        let content: Vec<_> = draft.blocks.values().filter(|block| block["text"] != "").map(replay).collect();
        vec![json!({ "role": "assistant", "content": content })]
    }

    fn format(&self, format: Format<'_>) -> Value {
        json!({ "output_config": { "format": { "type": "json_schema", "schema": format.schema } } })
    }

    // A call is never forced: that is a 400 on newer models, and on any that thinks.
    fn tool(&self, tool: Format<'_>) -> Value {
        tool.fields(true, "input_schema")
    }

    fn results(&self, results: &[ToolResult]) -> Vec<Value> {
        let block = |result: &ToolResult| json!({ "type": "tool_result", "tool_use_id": result.id, "is_error": result.is_error, "content": result.content });
        vec![json!({ "role": "user", "content": results.iter().map(block).collect::<Value>() })]
    }

    fn default_budget(&self) -> Option<u32> {
        Some(4096)
    }

    fn body(&self, parts: &Parts<'_>) -> Value {
        pruned(json!({
            "model": parts.model,
            "max_tokens": parts.max_tokens,
            "system": parts.system,
            "messages": parts.messages,
            "temperature": parts.temperature,
            "stream": parts.stream.then_some(true),
        }))
    }
}

impl Anthropic {
    fn message_in(&self, message: Item<'_>, draft: &mut Draft) {
        draft.begin();
        (0..).zip(message.get("content").items()).for_each(|(index, content)| block(index, content, draft));
        draft.open_calls.clear();
        self.close(message, message.get("usage"), draft);
    }

    fn close(&self, message: Item<'_>, usage: Item<'_>, draft: &mut Draft) {
        draft.finish(self, message.get("stop_reason"));
        if matches!(draft.end, Some((End::Refused, _))) {
            draft.refuse(&message.get("stop_details").get("explanation").text());
        }
        draft.count(Item::ABSENT, usage.get("output_tokens"));
        let input = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
        let input = input.iter().filter_map(|key| usage.get(key).u64()).reduce(u64::saturating_add);
        draft.usage.input_tokens = input.max(draft.usage.input_tokens);
    }
}

fn block(index: u64, content: Item<'_>, draft: &mut Draft) {
    draft.blocks.insert(index, content.to_value());
    draft.note_reasoning(content.get("thinking"));
    draft.reasoning_apart |= content.get("type").text() == "redacted_thinking";
    match &*content.get("type").text() {
        "text" => draft.text += &content.get("text").text(),
        "tool_use" => {
            let call = draft.call(content.get("id"), content.get("name"), content.get("input"));
            draft.open_calls.insert(index, call);
        }
        _ => {}
    }
}

fn add_delta(index: u64, delta: Item<'_>, draft: &mut Draft) {
    let key = match &*delta.get("type").text() {
        "text_delta" => "text",
        "thinking_delta" => "thinking",
        "signature_delta" => "signature",
        "input_json_delta" => PARTIAL,
        _ => return,
    };
    draft.note_reasoning(delta.get("thinking"));
    let piece = delta.get(key).text();
    let first = draft.blocks.get(&index).is_none_or(|block| block.get(key).is_none());
    match draft.open_call(index) {
        _ if piece.is_empty() => return,
        // The block starts with `{}` as its input, which the pieces replace.
        Some(call) if key == PARTIAL && first => call.arguments = piece.to_string(),
        Some(call) if key == PARTIAL => call.arguments += &piece,
        _ if key == "text" => draft.text += &piece,
        _ => {}
    }
    draft.append(index, &[key], &piece);
}
