//! OpenAI's Chat Completions, and the hosts that copy it.

use serde_json::{Value, json};

use super::ReplyReader;
use crate::json::{Doc, Item, Kind};
use crate::reply::call::Input;
use crate::reply::error::error_in;
use crate::reply::join::{Joiner, Piece, Stage, index_in};
use crate::reply::{Draft, End, ToolCall, or_no_arguments};
use crate::request::api::merge;

pub(super) struct ChatReader;

impl ReplyReader for ChatReader {
    fn recognises(&self, event: Item<'_>) -> bool {
        event.get("choices").kind() == Kind::Array
    }

    fn ending(&self, reason: &str) -> End {
        match reason {
            "stop" | "eos" | "eos_token" => End::Complete,
            "tool_calls" | "function_call" => End::Calls,
            "length" | "model_length" | "repetition" => End::Cut,
            "content_filter" | "sensitive" => End::Refused,
            "insufficient_system_resource" => End::Malformed,
            "error" | "network_error" | "abort" | "aborted" => End::Failed,
            _ => End::Unknown,
        }
    }

    fn read(&self, event: Item<'_>, draft: &mut Draft) {
        let groq = event.get("x_groq");
        for usage in [groq.get("usage"), event.get("usage")] {
            draft.count(usage.get("prompt_tokens"), usage.get("completion_tokens"));
        }
        // Groq says here why it stopped a stream, and may give `stop` beside it.
        if let Some(error) = error_in(groq) {
            draft.fail_with(error);
        }
        // Alternatives are numbered. Choices that are not are parts of one reply, as some gateways send its calls.
        let is_first = |choice: &Item<'_>| index_in(choice.get("index")).unwrap_or(0) == 0;
        let mut parts = event.get("choices").items().filter(is_first);
        if let Some(choice) = parts.next() {
            read_choice(choice, draft);
        }
        for part in parts {
            read_further_part(part, draft);
        }
        // A first choice that ends with calls, and has none, has left them to the others.
        if matches!(draft.end, Some((End::Calls, _)))
            && draft.joiner.size() + draft.restated.size() == 0
        {
            for part in event
                .get("choices")
                .items()
                .filter(|choice| !is_first(choice))
            {
                add_calls(part.get("message"), Stage::Listed, &mut draft.joiner);
                note_end(part, draft);
            }
        }
    }

    fn turn(&self, draft: &Draft) -> Vec<Value> {
        let mut message = json!({ "role": "assistant", "content": Some(&draft.text).filter(|text| !text.is_empty()) });
        if !draft.calls.is_empty() {
            message["tool_calls"] = draft.calls.iter().map(replay).collect();
            for (_, reasoning) in draft.blocks.values() {
                merge(&mut message, reasoning);
            }
        }
        vec![message]
    }
}

fn replay(call: &ToolCall) -> Value {
    if call.input == Input::Text {
        return json!({ "id": call.id(), "type": "custom", "custom": { "name": call.name, "input": call.arguments } });
    }
    // llama.cpp and vLLM refuse a history whose arguments are not JSON.
    let arguments = or_no_arguments(&call.arguments);
    let arguments = if Doc::trusted(arguments).is_some() {
        arguments
    } else {
        "{}"
    };
    json!({ "id": call.id(), "type": "function", "function": { "name": call.name, "arguments": arguments } })
}

fn read_choice(choice: Item<'_>, draft: &mut Draft) {
    let delta = choice.get("delta");
    let whole = choice.get("message");
    let reason = choice.get("finish_reason");
    // Some hosts send an empty `delta` beside a whole message, and others the message so far beside each delta.
    let whole_counts = !draft.has_content() || !reason.text().is_empty();
    let is_delta = delta.kind() == Kind::Object
        && (has_content(delta) || !has_content(whole) || !whole_counts);
    if is_delta {
        add_message(delta, Stage::Delta, draft);
    } else if draft.has_content() && has_content(whole) {
        restate(whole, draft);
    } else {
        add_message(whole, Stage::Listed, draft);
    }
    // Snowflake: a finished body has an empty reason, and so has every chunk of a stream.
    if reason.raw() == "\"\"" && !is_delta && whole.kind() == Kind::Object && draft.end.is_none() {
        draft.end_with(End::Complete, "");
    }
    // xAI may put `end_turn` on chunks before the last.
    if !reason.text().is_empty() {
        draft.end_is_tentative = is_delta && has_content(delta) && reason.text() == "end_turn";
    }
    note_end(choice, draft);
}

fn read_further_part(choice: Item<'_>, draft: &mut Draft) {
    if choice.get("delta").kind() == Kind::Object {
        add_message(choice.get("delta"), Stage::Delta, draft);
    } else {
        draft.part_text();
        add_message(choice.get("message"), Stage::Listed, draft);
    }
    note_end(choice, draft);
}

fn note_end(choice: Item<'_>, draft: &mut Draft) {
    let reason = choice.get("finish_reason");
    let had_calls = matches!(draft.end, Some((End::Calls, _)));
    if reason.raw() != "\"\"" {
        draft.finish(reason);
    }
    // A `stop` after `tool_calls` does not make the text a final answer.
    if had_calls {
        draft.correct_end(End::Calls);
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

/// A last chunk may give the whole message again. It must then hold the text that was streamed.
fn restate(message: Item<'_>, draft: &mut Draft) {
    let mut whole = Draft::default();
    add_message(message, Stage::Listed, &mut whole);
    let completes_it = draft.end.is_none() && whole.text.starts_with(&draft.text);
    if completes_it || whole.text == draft.text {
        draft.replace_text(whole.text);
    } else if !whole.text.is_empty() {
        draft.begin();
    }
    draft.problem = draft.problem.take().or(whole.problem);
    draft.refusal = draft.refusal.take().or(whole.refusal);
    add_calls(message, Stage::Listed, &mut draft.restated);
}

fn add_message(message: Item<'_>, stage: Stage, draft: &mut Draft) {
    let content = message.get("content");
    if content.kind() == Kind::Array {
        for part in content.items() {
            add_part(part, draft);
        }
    } else {
        draft.say_field(content);
    }
    draft.refuse(&message.get("refusal").text());
    for key in [
        "reasoning",
        "reasoning_content",
        "reasoning_details",
        "reasoning_text",
    ] {
        draft.note_reasoning(message.get(key));
    }
    // DeepSeek wants its reasoning back.
    if let Some(reasoning) = message.get("reasoning_content").str() {
        draft.blocks.append(0, &["reasoning_content"], &reasoning);
    }
    let calls = message.get("tool_calls");
    if !matches!(calls.kind(), Kind::Null | Kind::Array) || !calls.items().all(is_known_call) {
        draft.not_understood("a tool call of an unknown form");
    }
    add_calls(message, stage, &mut draft.joiner);
    if has_content(message) {
        draft.go_on();
    }
}

/// Mistral and some gateways send the content as a list of parts.
fn add_part(part: Item<'_>, draft: &mut Draft) {
    let text = part.get("text");
    match &*part.get("type").text() {
        _ if part.kind() == Kind::String => draft.say_field(part),
        _ if part.get("thought").is_true() => draft.note_reasoning(text),
        "text" | "output_text" => draft.say_field(text),
        "refusal" => draft.refuse(&part.get("refusal").text()),
        "thinking" | "redacted_thinking" | "reasoning" => {
            for key in ["thinking", "data", "reasoning", "summary", "text"] {
                draft.note_reasoning(part.get(key));
            }
        }
        "reference" | "tool_reference" | "image_url" => {}
        _ => draft.unknown_type(part),
    }
}

fn add_calls(message: Item<'_>, stage: Stage, joiner: &mut Joiner) {
    for call in message.get("tool_calls").items() {
        joiner.add(&piece_of(call, stage));
    }
    // The older form of a call. Snowflake sends a blank one with every reply, and some gateways send both forms.
    let function = message.get("function_call");
    if !function.is_null() && !message.get("tool_calls").at(0).exists() {
        joiner.add(&Piece::new(
            stage,
            Item::ABSENT,
            function.get("name"),
            function.get("arguments"),
        ));
    }
}

fn piece_of(call: Item<'_>, stage: Stage) -> Piece<'_> {
    let function = call.get("function");
    let custom = call.get("custom");
    let is_custom =
        !custom.is_null() && (function.is_null() || call.get("type").text() == "custom");
    let piece = if is_custom {
        Piece {
            input: Input::Text,
            ..Piece::new(
                stage,
                call.get("id"),
                custom.get("name"),
                custom.get("input"),
            )
        }
    } else {
        Piece::new(
            stage,
            call.get("id"),
            function.get("name"),
            function.get("arguments"),
        )
    };
    piece.at(call.get("index"))
}

/// Whether an entry of `tool_calls` has its name and arguments where they are read, if it has any.
fn is_known_call(call: Item<'_>) -> bool {
    let function = call.get("function");
    let has_any = |item: Item<'_>, keys: &[&str]| keys.iter().any(|key| !item.get(key).is_null());
    let other_names = ["args", "input", "parameters"];
    let is_misplaced = has_any(call, &other_names)
        || has_any(function, &other_names)
        || has_any(call, &["arguments"]);
    call.kind() == Kind::Object
        && matches!(function.kind(), Kind::Null | Kind::Object)
        && matches!(function.get("name").kind(), Kind::Null | Kind::String)
        && (has_any(function, &["arguments"]) || !is_misplaced)
        && (!function.is_null() || !has_any(call, &["name"]))
}

/// Whether a message or a delta has any text, or any piece of a call.
fn has_content(message: Item<'_>) -> bool {
    let is_filled = |item: Item<'_>| item.weight() > 1 || !item.text().is_empty();
    let has_piece = |function: Item<'_>| {
        ["name", "arguments", "input"]
            .iter()
            .any(|key| is_filled(function.get(key)))
    };
    is_filled(message.get("content"))
        || has_piece(message.get("function_call"))
        || message
            .get("tool_calls")
            .items()
            .any(|call| has_piece(call.get("function")) || has_piece(call.get("custom")))
}
