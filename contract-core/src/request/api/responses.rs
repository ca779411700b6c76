//! Writes requests for OpenAI's Responses.

use serde_json::{Value, json};

use super::route::{HttpRoute, KeyHeader, PathPrefix};
use super::{Format, Parts, RequestWriter, Target, ToolChoice, ToolResult, merge, pruned};
use crate::json::Json;

pub(super) struct ResponsesWriter;

impl RequestWriter for ResponsesWriter {
    fn route(&self) -> Option<HttpRoute> {
        Some(HttpRoute {
            prefix: PathPrefix::ForBareHost("/v1"),
            path: "/responses",
            stream_path: "/responses",
            stream_query: &[],
            model_prefix: "",
            key: KeyHeader::Bearer,
            headers: &[],
        })
    }

    fn format(&self, format: Format<'_>) -> Value {
        json!({ "text": { "format": with_type("json_schema", format.strict_fields("schema")) } })
    }

    fn tool(&self, tool: Format<'_>) -> Value {
        with_type("function", tool.strict_fields("parameters"))
    }

    fn tools(&self, entries: Vec<Value>, choice: ToolChoice) -> Value {
        super::chat::ChatWriter.tools(entries, choice)
    }

    fn call(&self, id: &str, name: &str, arguments: &Json) -> Value {
        json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments.as_str() })
    }

    fn answers_beside_tools(&self, target: Target, _: &str) -> bool {
        !target.compatible
    }

    fn probabilities(&self) -> Option<Value> {
        Some(json!({ "include": ["message.output_text.logprobs"] }))
    }

    fn results(&self, results: &[ToolResult]) -> Vec<Value> {
        results.iter().map(result_item).collect()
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

fn result_item(result: &ToolResult) -> Value {
    json!({ "type": "function_call_output", "call_id": result.id, "output": result.content })
}

/// Puts a `type` before the other fields of an object.
fn with_type(kind: &str, fields: Value) -> Value {
    let mut object = json!({ "type": kind });
    merge(&mut object, fields);
    object
}
