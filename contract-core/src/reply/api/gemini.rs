//! Reads the replies of Gemini's `generateContent`.

use serde_json::{Value, json};

use super::ReplyReader;
use crate::json::Item;
use crate::reply::blocks::{Holds, Unclaimed};
use crate::reply::join::{Piece, Stage};
use crate::reply::usage::{Usage, total};
use crate::reply::{Draft, End};

pub(super) struct GeminiReader;

impl ReplyReader for GeminiReader {
    fn recognises(&self, event: Item<'_>) -> bool {
        ["candidates", "promptFeedback", "usageMetadata"]
            .iter()
            .any(|key| event.get(key).is_container())
    }

    fn ending(&self, reason: &str) -> End {
        match reason {
            "STOP" => End::Complete,
            "MAX_TOKENS" => End::Cut,
            "CONTINUATION" => End::Paused,
            "SAFETY"
            | "RECITATION"
            | "LANGUAGE"
            | "BLOCKLIST"
            | "PROHIBITED_CONTENT"
            | "SPII"
            | "MODEL_ARMOR"
            | "ESCALATION"
            | "IMAGE_SAFETY"
            | "IMAGE_PROHIBITED_CONTENT"
            | "IMAGE_RECITATION" => End::Refused,
            "MALFORMED_FUNCTION_CALL" | "MALFORMED_RESPONSE" => End::Malformed,
            "UNEXPECTED_TOOL_CALL"
            | "TOO_MANY_TOOL_CALLS"
            | "MISSING_THOUGHT_SIGNATURE"
            | "PUP_LIMITED_DISABLED"
            | "NO_IMAGE"
            | "IMAGE_OTHER"
            | "OTHER" => End::Failed,
            _ => End::Unknown,
        }
    }

    /// Each event of a stream is a whole envelope with the new parts.
    fn read(&self, event: Item<'_>, draft: &mut Draft) {
        note_usage(event.get("usageMetadata"), draft);
        let feedback = event.get("promptFeedback");
        if let Some(reason) = feedback.get("blockReason").str() {
            draft.end = Some((End::Refused, reason.into()));
            draft.refuse(&feedback.get("blockReasonMessage").text());
        }
        let Some(candidate) = event
            .get("candidates")
            .items()
            .find(|candidate| candidate.get("index").u64().unwrap_or(0) == 0)
        else {
            return;
        };
        for part in candidate.get("content").get("parts").items() {
            read_part(part, draft);
        }
        let tokens = candidate.get("logprobsResult").get("chosenCandidates");
        draft.tokens.add(tokens, "logProbability");
        draft.finish(candidate.get("finishReason"));
        if let Some(token) = candidate.get("continuationToken").str() {
            draft.continuation = Some(token.into_owned());
        }
        if draft.ending() == Some(End::Refused) {
            draft.refuse(&candidate.get("finishMessage").text());
        }
    }

    fn turn(&self, draft: &Draft) -> Vec<Value> {
        let mut calls = Unclaimed::new(&draft.calls);
        let mut parts = Vec::new();
        for (holds, part) in draft.blocks.values() {
            if holds != Holds::Call || calls.claim(&part["functionCall"]["id"]).is_some() {
                parts.push(part);
            }
        }
        vec![json!({ "role": "model", "parts": parts })]
    }
}

fn note_usage(usage: Item<'_>, draft: &mut Draft) {
    // Gemini counts the results of its own tools apart from the prompt, and the reasoning apart
    // from the answer.
    draft.usage.update(Usage {
        input_tokens: total(usage, &["promptTokenCount", "toolUsePromptTokenCount"]),
        output_tokens: total(usage, &["candidatesTokenCount", "thoughtsTokenCount"]),
        cached_tokens: usage.get("cachedContentTokenCount").u64(),
        cache_write_tokens: None,
        reasoning_tokens: usage.get("thoughtsTokenCount").u64(),
    });
}

fn read_part(part: Item<'_>, draft: &mut Draft) {
    let text = part.get("text");
    let call = part.get("functionCall");
    let is_text = text.exists() || part.only("thoughtSignature").is_some();
    // With built-in tools, Gemini has sent `STOP` and gone on.
    if !is_text || !text.text().is_empty() {
        draft.go_on();
    }
    if part.get("thought").is_true() {
        draft.note_reasoning(text);
    } else if is_text {
        draft.say_field(text);
    } else {
        draft.part_text();
    }
    if call.get("willContinue").is_true() || call.get("partialArgs").at(0).exists() {
        draft.fail(
            "failed",
            "arguments in pieces are not read; turn off `streamFunctionCallArguments`",
        );
    }
    keep_for_replay(part, draft);
    if !call.is_null() {
        draft.joiner.add(&Piece::new(
            Stage::Listed,
            call.get("id"),
            call.get("name"),
            call.get("args"),
        ));
    }
}

/// Keeps a part for the model's turn. Parts of bare text that follow each other become one.
fn keep_for_replay(part: Item<'_>, draft: &mut Draft) {
    // Parts have no index. This one stands for the run of bare text that is still growing.
    const RUN: u64 = 0;
    if part.only("text").is_some() {
        let text = part.get("text").text();
        if !text.is_empty() {
            draft.blocks.append(RUN, &["text"], &text);
        }
        return;
    }
    let holds = if part.get("functionCall").is_null() {
        Holds::Other
    } else {
        Holds::Call
    };
    draft.blocks.close(RUN);
    draft.blocks.push(None, holds, part);
}
