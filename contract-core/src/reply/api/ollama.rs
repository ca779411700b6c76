//! Reads the replies of Ollama's `/api/chat`.

use serde_json::{Value, json};

use super::ReplyReader;
use crate::json::{Item, Kind};
use crate::reply::Usage;
use crate::reply::join::{Piece, Stage};
use crate::reply::{Draft, End, ToolCall};
use crate::request::api::pruned;

pub(super) struct OllamaReader;

impl ReplyReader for OllamaReader {
    fn recognises(&self, event: Item<'_>) -> bool {
        event.get("done").kind() == Kind::Boolean
            && ["message", "response", "model"]
                .iter()
                .any(|key| event.get(key).exists())
    }

    fn ending(&self, reason: &str) -> End {
        match reason {
            "stop" => End::Complete,
            "length" => End::Cut,
            "load" | "unload" => End::Failed,
            _ => End::Unknown,
        }
    }

    /// Each line of a stream is a whole envelope with the new text.
    fn read(&self, event: Item<'_>, draft: &mut Draft) {
        let message = event.get("message");
        // `/api/generate` has its text in `response`.
        draft.say_field(message.get("content"));
        draft.say_field(event.get("response"));
        draft.note_reasoning(message.get("thinking"));
        draft.note_reasoning(event.get("thinking"));
        if let Some(thinking) = message.get("thinking").str() {
            draft.blocks.append(0, &["thinking"], &thinking);
        }
        for call in message.get("tool_calls").items() {
            let function = call.get("function");
            draft.joiner.add(&Piece::new(
                Stage::Listed,
                call.get("id"),
                function.get("name"),
                function.get("arguments"),
            ));
        }
        draft.tokens.add(event.get("logprobs"), "logprob");
        draft.usage.update(Usage {
            input_tokens: event.get("prompt_eval_count").u64(),
            output_tokens: event.get("eval_count").u64(),
            ..Usage::default()
        });
        draft.unfinished = !event.get("done").is_true();
        draft.closed |= !draft.unfinished;
        draft.finish(event.get("done_reason"));
        if !draft.unfinished && draft.end.is_none() {
            draft.fail(
                "failed",
                "Ollama ended the reply with no reason, as it does when its runner is lost",
            );
        }
    }

    fn turn(&self, draft: &Draft) -> Vec<Value> {
        let mut message = json!({ "role": "assistant", "content": draft.text });
        if let Some((_, mut block)) = draft.blocks.values().next() {
            message["thinking"] = block["thinking"].take();
        }
        if !draft.calls.is_empty() {
            message["tool_calls"] = draft.calls.iter().map(replay).collect();
        }
        vec![pruned(message)]
    }
}

/// Writes a call as an entry of `tool_calls`, to send it back.
fn replay(call: &ToolCall) -> Value {
    let function = json!({ "name": call.name, "arguments": call.to_object() });
    pruned(json!({ "id": call.id, "function": function }))
}
