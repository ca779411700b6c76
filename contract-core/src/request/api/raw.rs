//! Tells which APIs a message that the caller wrote can belong to.

use serde_json::Value;

use super::Api;
use super::Api::{Anthropic, Bedrock, Chat, Gemini, Ollama, Responses};

/// Whether nothing in `message` is known to belong only to other APIs. A key or a type that is not
/// known here passes, since providers add new ones.
pub(crate) fn may_be_of(api: Api, message: &Value) -> bool {
    let Value::Object(members) = message else {
        return false;
    };
    let by_keys = members
        .iter()
        .map(|(key, value)| owners_of_member(key, value));
    let parts = message["content"].as_array().into_iter().flatten();
    let mut signs = by_keys.chain(parts.map(owners_of_part)).flatten();
    signs.all(|owners| owners.contains(&api))
}

fn owners_of_member(key: &str, value: &Value) -> Option<&'static [Api]> {
    match (key, value.as_str()) {
        ("parts", _) | ("role", Some("model")) => Some(&[Gemini]),
        ("role", Some("tool")) | ("tool_calls", _) => Some(&[Chat, Ollama]),
        ("images", _) if value[0].is_string() => Some(&[Ollama]),
        ("type", Some("function_call" | "function_call_output" | "reasoning")) => {
            Some(&[Responses])
        }
        ("content", Some(_)) => Some(&[Chat, Responses, Anthropic, Ollama]),
        ("content", None) if value.is_array() => Some(&[Chat, Responses, Anthropic, Bedrock]),
        _ => None,
    }
}

fn owners_of_part(part: &Value) -> Option<&'static [Api]> {
    match part["type"].as_str() {
        None if part.is_object() => Some(&[Bedrock]),
        Some("text") => Some(&[Chat, Anthropic]),
        Some("image_url" | "file") => Some(&[Chat]),
        Some("input_text" | "input_image" | "input_file" | "output_text") => Some(&[Responses]),
        Some("tool_use" | "tool_result") => Some(&[Anthropic]),
        Some("image" | "document") if part.get("source").is_some() => Some(&[Anthropic]),
        _ => None,
    }
}
