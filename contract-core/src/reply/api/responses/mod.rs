//! Reads the replies of OpenAI's Responses.
//!
//! This file reads the events and the response as a whole. `items` reads what the output holds.

mod items;

use serde_json::{Value, json};

use super::ReplyReader;
use crate::json::{Item, Kind};
use crate::reply::Usage;
use crate::reply::blocks::{Holds, Unclaimed};
use crate::reply::error::error_in;
use crate::reply::join::{Piece, Stage, index_in};
use crate::reply::{Draft, End, or_no_arguments};
pub(in crate::reply) use items::Items;

pub(super) struct ResponsesReader;

impl ReplyReader for ResponsesReader {
    fn recognises(&self, event: Item<'_>) -> bool {
        event.get("output").kind() == Kind::Array
            || event.get("type").text().starts_with("response.")
    }

    /// The reason is either a `status`, or the reason why a response is incomplete.
    fn ending(&self, reason: &str) -> End {
        match reason {
            "completed" => End::Complete,
            "incomplete" | "max_output_tokens" | "max_messages" | "reasoning_deadline_exceeded" => {
                End::Cut
            }
            "content_filter" => End::Refused,
            "steered" => End::Paused,
            "queued" | "in_progress" | "failed" | "cancelled" => End::Failed,
            _ => End::Unknown,
        }
    }

    fn read(&self, event: Item<'_>, draft: &mut Draft) {
        match event.get("type").text().strip_prefix("response.") {
            None => {
                draft.begin();
                read_response(event, draft);
            }
            Some("created") => draft.begin(),
            Some("completed" | "done") => read_response(event.get("response"), draft),
            Some(name @ ("incomplete" | "failed" | "cancelled")) => {
                read_response(event.get("response"), draft);
                draft.end_with(self.ending(name), name);
            }
            Some(name) => read_progress(name, event, draft),
        }
    }

    fn conclude(&self, draft: &mut Draft) {
        items::conclude(draft);
    }

    fn turn(&self, draft: &Draft) -> Vec<Value> {
        let mut calls = Unclaimed::new(&draft.calls);
        let mut items = Vec::new();
        for (holds, mut item) in draft.blocks.values() {
            let call_id = item["call_id"].as_str().unwrap_or_default();
            if holds == Holds::Call && !draft.items.is_answered(call_id) {
                let Some(call) = calls.claim(&item["call_id"]) else {
                    continue;
                };
                item["arguments"] = or_no_arguments(call.arguments()).into();
            }
            items.push(item);
        }
        for call in calls.rest() {
            items.push(json!({
                "type": "function_call",
                "call_id": call.id(),
                "name": call.name(),
                "arguments": or_no_arguments(call.arguments()),
            }));
        }
        items
    }
}

/// Reads an event of a stream that neither starts nor ends the response.
fn read_progress(name: &str, event: Item<'_>, draft: &mut Draft) {
    let index = event.get("output_index");
    let is_answer = || {
        let holds = draft.blocks.holds(index_in(index).unwrap_or(0));
        holds != Some(Holds::Commentary)
    };
    let arguments = |stage, key| Piece {
        item_id: event.get("item_id").text(),
        ..Piece::new(stage, event.get("call_id"), Item::ABSENT, event.get(key)).at(index)
    };
    match name {
        "output_text.delta" if is_answer() => {
            draft.say_field(event.get("delta"));
            draft.tokens.add(event.get("logprobs"), "logprob");
        }
        "output_text.done" if is_answer() => items::confirm_text(&event.get("text").text(), draft),
        "refusal.delta" => draft.refuse(&event.get("delta").text()),
        "refusal.done" => items::note_refusal(event, draft),
        "content_part.done" if event.get("part").get("type").text() == "refusal" => {
            items::note_refusal(event.get("part"), draft);
        }
        "reasoning_text.delta" | "reasoning_summary_text.delta" | "reasoning.delta" => {
            draft.note_reasoning(event.get("delta"));
        }
        "function_call_arguments.delta" => draft.joiner.add(&arguments(Stage::Delta, "delta")),
        "function_call_arguments.done" => {
            draft.joiner.add(&arguments(Stage::Arguments, "arguments"))
        }
        "output_item.added" => items::announce(index, event.get("item"), draft),
        "output_item.done" => items::finish(index, event.get("item"), draft),
        // The other events tell of a tool's progress. Its item says whether it waits for the
        // client.
        _ => {}
    }
}

/// Reads a whole response. It replaces what the deltas gave, unless its output is empty, as
/// ChatGPT's is.
fn read_response(response: Item<'_>, draft: &mut Draft) {
    let usage = response.get("usage");
    draft.usage.update(Usage {
        input_tokens: usage.get("input_tokens").u64(),
        output_tokens: usage.get("output_tokens").u64(),
        cached_tokens: usage.get("input_tokens_details").get("cached_tokens").u64(),
        cache_write_tokens: usage
            .get("input_tokens_details")
            .get("cache_write_tokens")
            .u64(),
        reasoning_tokens: usage
            .get("output_tokens_details")
            .get("reasoning_tokens")
            .u64(),
    });
    draft.finish(response.get("incomplete_details").get("reason"));
    draft.finish(response.get("status"));
    if let Some(error) = error_in(response) {
        draft.fail_with(error);
    }
    if response.get("output").at(0).exists() {
        items::replace_all(response.get("output"), draft);
    }
    draft.closed = true;
}
