//! OpenAI's Responses.

use serde_json::{Value, json};

use super::failure::error_in;
use super::wire::pruned;
use super::{Draft, End, Format, Parts, ToolResult, Wire, merge};
use crate::json::{Item, Kind};

pub(super) struct Responses;

/// Items other than function calls that wait for the client. Text beside one is no final answer.
const CLIENT_CALLS: [&str; 5] =
    ["custom_tool_call", "computer_call", "local_shell_call", "apply_patch_call", "mcp_approval_request"];

impl Wire for Responses {
    fn recognises(&self, event: Item<'_>) -> bool {
        event.get("output").kind() == Kind::Array || event.get("type").text().starts_with("response.")
    }

    /// A `status`, or the reason that a response is incomplete.
    fn ending(&self, reason: &str) -> End {
        match reason {
            "completed" => End::Complete,
            "incomplete" | "max_output_tokens" | "max_messages" | "reasoning_deadline_exceeded" => End::Cut,
            "content_filter" => End::Refused,
            "steered" => End::Paused,
            "queued" | "in_progress" | "failed" | "cancelled" => End::Failed,
            _ => End::Unknown,
        }
    }

    fn read(&self, event: Item<'_>, draft: &mut Draft) {
        let index = event.get("output_index").u64().unwrap_or(0);
        let (item, delta) = (event.get("item"), event.get("delta").text());
        let commentary =
            |draft: &Draft| draft.blocks.get(&index).is_some_and(|item| item["phase"] == "commentary");
        match event.get("type").text().strip_prefix("response.") {
            None => {
                draft.begin();
                self.response(event, draft);
            }
            Some("created") => draft.begin(),
            Some("completed" | "done") => self.response(event.get("response"), draft),
            Some(name @ ("incomplete" | "failed")) => {
                self.response(event.get("response"), draft);
                draft.end_with(self.ending(name), name);
            }
            Some("output_text.delta") if !commentary(draft) => draft.text += &delta,
            Some("reasoning_text.delta" | "reasoning_summary_text.delta" | "reasoning.delta") => {
                draft.note_reasoning(event.get("delta"));
            }
            Some("refusal.delta") => draft.refuse(&delta),
            Some("function_call_arguments.delta") => {
                draft.open_call(index).into_iter().for_each(|call| call.arguments += &delta)
            }
            Some("output_item.added" | "output_item.done") => {
                draft.blocks.insert(index, item.to_value());
                note_reasoning(item, draft);
                if item.get("type").text() == "function_call" {
                    let call =
                        draft.call_in_string(item.get("call_id"), item.get("name"), item.get("arguments"));
                    // The finished item takes the place of the one that was opened.
                    let slot = *draft.open_calls.entry(index).or_insert(call);
                    if slot != call {
                        draft.calls.swap_remove(slot);
                    }
                }
            }
            Some(_) => {}
        }
    }

    fn turn(&self, draft: &Draft) -> Vec<Value> {
        draft.blocks.values().cloned().collect()
    }

    fn format(&self, format: Format<'_>) -> Value {
        json!({ "text": { "format": typed("json_schema", format.fields(true, "schema")) } })
    }

    fn tool(&self, tool: Format<'_>) -> Value {
        typed("function", tool.fields(true, "parameters"))
    }

    fn tools(&self, entries: Vec<Value>, force: bool) -> Value {
        super::chat::Chat.tools(entries, force)
    }

    fn results(&self, results: &[ToolResult]) -> Vec<Value> {
        let output = |result: &ToolResult| json!({ "type": "function_call_output", "call_id": result.id, "output": result.content });
        results.iter().map(output).collect()
    }

    fn body(&self, parts: &Parts<'_>) -> Value {
        pruned(json!({
            "model": parts.model,
            "instructions": parts.system,
            "input": parts.messages,
            "max_output_tokens": parts.max_tokens,
            "temperature": parts.temperature,
            "stream": parts.stream.then_some(true),
        }))
    }
}

impl Responses {
    /// A whole response. It replaces what the deltas gave, unless its output is empty, as ChatGPT's is.
    fn response(&self, response: Item<'_>, draft: &mut Draft) {
        draft.count(response.get("usage").get("input_tokens"), response.get("usage").get("output_tokens"));
        draft.closed = true;
        let reason = response.get("incomplete_details").get("reason");
        draft.finish(self, if reason.is_null() { response.get("status") } else { reason });
        if let Some(error) = error_in(response) {
            draft.fail_with(error);
        }
        if response.get("output").at(0).exists() {
            Self::output(response, draft);
        }
        // The items may show what the response's own status does not.
        if draft.blocks.values().any(is_half_made) {
            draft.end_with(End::Cut, "incomplete");
        } else if draft.blocks.values().any(|item| CLIENT_CALLS.iter().any(|kind| item["type"] == *kind))
            // A hosted shell's call has its output after it.
            || draft.blocks.values().next_back().is_some_and(|item| item["type"] == "shell_call")
        {
            draft.end.iter_mut().filter(|(end, _)| end.is_normal()).for_each(|(end, _)| *end = End::Calls);
        }
    }

    fn output(response: Item<'_>, draft: &mut Draft) {
        let streamed_refusal = draft.refusal.take();
        draft.text.clear();
        draft.calls.clear();
        draft.open_calls.clear();
        draft.blocks = (0..).zip(response.get("output").items().map(Item::to_value)).collect();
        for item in response.get("output").items() {
            let (kind, answer) = (item.get("type").text(), item.get("phase").text() != "commentary");
            note_reasoning(item, draft);
            if kind == "function_call" {
                draft.call_in_string(item.get("call_id"), item.get("name"), item.get("arguments"));
            }
            for part in item.get("content").items().filter(|_| kind == "message") {
                match &*part.get("type").text() {
                    "output_text" if answer => draft.text += &part.get("text").text(),
                    "refusal" => draft.refusal.get_or_insert_default().push_str(&part.get("refusal").text()),
                    _ => {}
                }
            }
        }
        draft.refusal = draft.refusal.take().or(streamed_refusal);
    }
}

fn note_reasoning(item: Item<'_>, draft: &mut Draft) {
    if item.get("type").text() == "reasoning" {
        for key in ["summary", "content", "encrypted_content"] {
            draft.note_reasoning(item.get(key));
        }
    }
}

fn is_half_made(item: &Value) -> bool {
    let call = item["type"] == "function_call";
    (item["status"] == "incomplete" && (call || item["type"] == "message"))
        || (item["status"] == "in_progress" && call && item["arguments"] == "")
}

fn typed(kind: &str, fields: Value) -> Value {
    let mut object = json!({ "type": kind });
    merge(&mut object, fields);
    object
}
