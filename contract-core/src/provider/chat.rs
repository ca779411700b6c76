//! OpenAI's Chat Completions, and the hosts that copy it.

use serde_json::{Value, json};

use super::failure::error_in;
use super::wire::pruned;
use super::{Draft, End, Format, Parts, ToolResult, Wire, or_no_arguments};
use crate::json::{Item, Kind};

pub(super) struct Chat;

impl Wire for Chat {
    fn recognises(&self, event: Item<'_>) -> bool {
        event.get("choices").kind() == Kind::Array
    }

    fn ending(&self, reason: &str) -> End {
        match reason {
            "stop" => End::Complete,
            "tool_calls" | "function_call" => End::Calls,
            "length" | "model_length" | "repetition" => End::Cut,
            "content_filter" => End::Refused,
            "insufficient_system_resource" => End::Malformed,
            "error" | "abort" | "aborted" => End::Failed,
            _ => End::Unknown,
        }
    }

    fn read(&self, event: Item<'_>, draft: &mut Draft) {
        draft.count(event.get("usage").get("prompt_tokens"), event.get("usage").get("completion_tokens"));
        let Some(choice) =
            event.get("choices").items().find(|choice| choice.get("index").u64().unwrap_or(0) == 0)
        else {
            return;
        };
        let (delta, whole) = (choice.get("delta"), choice.get("message"));
        // Some hosts send an empty `delta` beside a whole message, and others the message so far beside each delta.
        let only_whole = !draft.has_content() && !has_content(delta) && has_content(whole);
        let streamed = delta.kind() == Kind::Object && !only_whole;
        let message = if streamed { delta } else { whole };
        if !streamed && has_content(whole) {
            // A last chunk may repeat all the text.
            if whole.get("content").text() == draft.text {
                draft.text.clear();
            }
            draft.begin();
        }
        draft.text += &message.get("content").text();
        // Mistral sends a list of text and thinking chunks.
        for chunk in message.get("content").items() {
            match &*chunk.get("type").text() {
                "text" => draft.text += &chunk.get("text").text(),
                "refusal" => draft.refuse(&chunk.get("refusal").text()),
                _ => draft.note_reasoning(chunk.get("thinking")),
            }
        }
        draft.refuse(&message.get("refusal").text());
        for key in ["reasoning", "reasoning_content", "reasoning_details", "reasoning_text"] {
            draft.note_reasoning(message.get(key));
        }
        // DeepSeek wants its reasoning back.
        if let Some(reasoning) = message.get("reasoning_content").str() {
            draft.append(0, &["reasoning_content"], &reasoning);
        }
        for call in message.get("tool_calls").items() {
            add_call(draft, call, call.get("function"), streamed);
        }
        // The older form of a call. Snowflake sends a blank one with every reply.
        let function = message.get("function_call");
        if function.members().any(|(_, value)| !value.text().is_empty()) {
            add_call(draft, Item::ABSENT, function, streamed);
        }
        // Content after the finish reason shows that the reply had not finished.
        if has_content(message) {
            draft.end.take_if(|(end, _)| end.is_normal());
        }
        match choice.get("finish_reason") {
            // Snowflake: a finished body has this, and so has every chunk of a stream.
            reason if reason.raw() == "\"\"" => {
                let finished = !streamed && whole.kind() == Kind::Object;
                draft.end = draft.end.take().or(finished.then(|| (End::Complete, String::new())));
            }
            reason => draft.finish(self, reason),
        }
        // OpenRouter has reported cut arguments as `tool_calls`, and only the upstream's own reason told the truth.
        if let Some(native) = choice.get("native_finish_reason").str() {
            match End::of_any(&native) {
                End::Complete | End::Calls | End::Unknown => {}
                fault => draft.end_with(fault, &native),
            }
        }
        if let Some(error) = error_in(choice) {
            draft.fail_with(error);
        }
    }

    fn turn(&self, draft: &Draft) -> Vec<Value> {
        let calls = draft.calls.iter().map(|call| {
            // llama.cpp and vLLM refuse a history whose arguments are not JSON.
            let arguments = Some(or_no_arguments(&call.arguments)).filter(|text| crate::json::Doc::trusted(text).is_some());
            json!({ "id": call.id(), "type": "function", "function": { "name": call.name, "arguments": arguments.unwrap_or("{}") } })
        });
        let mut message =
            json!({ "role": "assistant", "content": Some(&draft.text).filter(|text| !text.is_empty()) });
        if !draft.calls.is_empty() {
            message["tool_calls"] = calls.collect();
            draft.blocks.values().for_each(|reasoning| super::merge(&mut message, reasoning.clone()));
        }
        vec![message]
    }

    fn format(&self, format: Format<'_>) -> Value {
        json!({ "response_format": { "type": "json_schema", "json_schema": format.fields(true, "schema") } })
    }

    fn tool(&self, tool: Format<'_>) -> Value {
        json!({ "type": "function", "function": tool.fields(true, "parameters") })
    }

    // llama.cpp reads only the string form of `tool_choice`.
    fn tools(&self, entries: Vec<Value>, force: bool) -> Value {
        pruned(json!({ "tools": entries, "tool_choice": force.then_some("required") }))
    }

    fn results(&self, results: &[ToolResult]) -> Vec<Value> {
        results
            .iter()
            .map(|result| json!({ "role": "tool", "tool_call_id": result.id, "content": result.content }))
            .collect()
    }

    fn body(&self, parts: &Parts<'_>) -> Value {
        let budget = if parts.target.compatible { "max_tokens" } else { "max_completion_tokens" };
        pruned(json!({
            "model": parts.model,
            "messages": parts.with_system(),
            budget: parts.max_tokens,
            "temperature": parts.temperature,
            "stream": parts.stream.then_some(true),
            // Mistral refuses fields that it does not know.
            "stream_options": (parts.stream && !parts.target.compatible).then(|| json!({ "include_usage": true })),
        }))
    }
}

/// Whether a message or a delta has any text, or any piece of a call.
fn has_content(message: Item<'_>) -> bool {
    let filled = |item: Item<'_>| item.weight() > 1 || !item.text().is_empty();
    let mut calls = message.get("tool_calls").items().map(|call| call.get("function"));
    filled(message.get("content"))
        || calls.any(|call| filled(call.get("name")) || filled(call.get("arguments")))
}

fn add_call(draft: &mut Draft, call: Item<'_>, function: Item<'_>, streamed: bool) {
    let (id, index) = (call.get("id"), call.get("index").u64().unwrap_or(0));
    let (name, arguments) = (function.get("name"), function.get("arguments"));
    // Some hosts give every call the index 0, and only the id tells them apart. With neither, a name starts a call.
    let same = |open: &&mut super::ToolCall| match &*id.text() {
        "" => call.get("index").exists() || name.text().is_empty() || open.name.is_empty(),
        id => open.id.as_deref().is_none_or(|own| own == id),
    };
    match draft.open_call(index).filter(|_| streamed).filter(same) {
        Some(open) => {
            if open.name.is_empty() {
                open.name = name.text().into();
            }
            open.arguments +=
                &if arguments.is_container() { arguments.raw().into() } else { arguments.text() };
        }
        None => {
            let call = draft.call_in_string(id, name, arguments);
            draft.open_calls.insert(index, call);
        }
    }
}
