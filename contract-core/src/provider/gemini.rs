//! Gemini's `generateContent`.

use serde_json::{Value, json};

use super::wire::pruned;
use super::{Draft, End, Format, Parts, Role, ToolResult, Wire};
use crate::json::Item;

pub(super) struct Gemini;

impl Wire for Gemini {
    fn recognises(&self, event: Item<'_>) -> bool {
        ["candidates", "promptFeedback", "usageMetadata"].iter().any(|key| event.get(key).is_container())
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
        let (usage, feedback) = (event.get("usageMetadata"), event.get("promptFeedback"));
        draft.count(usage.get("promptTokenCount"), Item::ABSENT);
        let output =
            ["candidatesTokenCount", "thoughtsTokenCount"].iter().filter_map(|key| usage.get(key).u64());
        draft.usage.output_tokens = output.reduce(u64::saturating_add).or(draft.usage.output_tokens);
        if let Some(reason) = feedback.get("blockReason").str() {
            draft.end = Some((End::Refused, reason.into()));
            draft.refuse(&feedback.get("blockReasonMessage").text());
        }
        let Some(candidate) =
            event.get("candidates").items().find(|c| c.get("index").u64().unwrap_or(0) == 0)
        else {
            return;
        };
        for part in candidate.get("content").get("parts").items() {
            let (text, call) = (part.get("text").text(), part.get("functionCall"));
            // With built-in tools, Gemini has sent `STOP` and gone on.
            if !text.is_empty() || !(part.get("text").exists() || part.only("thoughtSignature").is_some()) {
                draft.end.take_if(|(end, _)| end.is_normal());
            }
            if call.get("willContinue").is_true() {
                draft.fail(
                    "failed",
                    "arguments in pieces are not read; turn off `streamFunctionCallArguments`".to_owned(),
                );
            }
            if part.get("thought").is_true() {
                draft.note_reasoning(part.get("text"));
            } else {
                draft.text += &text;
            }
            if call.exists() {
                draft.call(call.get("id"), call.get("name"), call.get("args"));
            }
            let bare_text = |block: &Value| {
                block.as_object().is_some_and(|block| block.len() == 1 && block.contains_key("text"))
            };
            match draft.blocks.last_key_value().filter(|(_, last)| bare_text(last)).map(|(index, _)| *index) {
                Some(last) if part.only("text").is_some() => draft.append(last, &["text"], &text),
                _ if part.only("text").is_some() && text.is_empty() => {}
                _ => drop(draft.blocks.insert(draft.next_block(), part.to_value())),
            }
        }
        draft.finish(self, candidate.get("finishReason"));
        if matches!(draft.end, Some((End::Refused, _))) {
            draft.refuse(&candidate.get("finishMessage").text());
        }
    }

    fn turn(&self, draft: &Draft) -> Vec<Value> {
        vec![json!({ "role": "model", "parts": draft.blocks.values().collect::<Vec<_>>() })]
    }

    fn format(&self, format: Format<'_>) -> Value {
        json!({ "generationConfig": { "responseMimeType": "application/json", "responseJsonSchema": format.schema } })
    }

    fn tool(&self, tool: Format<'_>) -> Value {
        json!({ "functionDeclarations": [tool.fields(false, "parametersJsonSchema")] })
    }

    // Gemini has no `strict`. `VALIDATED` is its automatic mode with the schemas enforced.
    fn tools(&self, entries: Vec<Value>, force: bool) -> Value {
        let declarations: Vec<_> = entries.iter().map(|entry| &entry["functionDeclarations"][0]).collect();
        json!({
            "tools": [{ "functionDeclarations": declarations }],
            "toolConfig": { "functionCallingConfig": { "mode": if force { "ANY" } else { "VALIDATED" } } },
        })
    }

    fn results(&self, results: &[ToolResult]) -> Vec<Value> {
        let part = |result: &ToolResult| {
            let key = if result.is_error { "error" } else { "output" };
            json!({ "functionResponse": pruned(json!({ "name": result.name, "id": result.id, "response": { key: result.content } })) })
        };
        vec![json!({ "role": "user", "parts": results.iter().map(part).collect::<Value>() })]
    }

    fn message(&self, role: Role, text: &str) -> Value {
        json!({ "role": if role == Role::User { "user" } else { "model" }, "parts": [{ "text": text }] })
    }

    /// The model, and whether to stream, are in the URL.
    fn body(&self, parts: &Parts<'_>) -> Value {
        pruned(json!({
            "systemInstruction": parts.system.map(|text| json!({ "parts": [{ "text": text }] })),
            "contents": parts.messages,
            "generationConfig": pruned(json!({ "maxOutputTokens": parts.max_tokens, "temperature": parts.temperature })),
        }))
    }
}
