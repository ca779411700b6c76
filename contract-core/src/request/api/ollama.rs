//! Writes requests for Ollama's `/api/chat`.

use serde_json::{Value, json};

use super::route::{HttpRoute, KeyHeader, PathPrefix};
use super::{Format, Parts, RequestWriter, Target, ToolResult, pruned};
use crate::json::Json;

pub(super) struct OllamaWriter;

impl RequestWriter for OllamaWriter {
    fn route(&self) -> Option<HttpRoute> {
        Some(HttpRoute {
            prefix: PathPrefix::OneOf(&["/api"]),
            path: "/chat",
            stream_path: "/chat",
            stream_query: &[],
            model_prefix: "",
            key: KeyHeader::Bearer,
            headers: &[],
        })
    }

    fn format(&self, format: Format<'_>) -> Value {
        json!({ "format": format.schema })
    }

    fn tool(&self, tool: Format<'_>) -> Value {
        json!({ "type": "function", "function": tool.fields("parameters") })
    }

    fn call(&self, _: &str, name: &str, arguments: &Json) -> Value {
        let function = json!({ "name": name, "arguments": arguments });
        json!({ "role": "assistant", "content": "", "tool_calls": [{ "function": function }] })
    }

    /// The schema becomes a grammar, which leaves the model no way to call.
    fn answers_beside_tools(&self, _: Target, _: &str) -> bool {
        false
    }

    fn probabilities(&self) -> Option<Value> {
        Some(json!({ "logprobs": true }))
    }

    fn results(&self, results: &[ToolResult]) -> Vec<Value> {
        results.iter().map(result_message).collect()
    }

    fn body(&self, parts: &Parts<'_>) -> Value {
        pruned(json!({
            "model": parts.model,
            "messages": parts.messages_with_system(),
            "options": pruned(json!({
                "num_predict": parts.max_tokens,
                "temperature": parts.temperature,
            })),
            "stream": parts.stream,
            // By default, Ollama drops what does not fit the context, and still ends with `stop`.
            "truncate": false,
            "shift": false,
        }))
    }
}

fn result_message(result: &ToolResult) -> Value {
    json!({ "role": "tool", "tool_name": result.name, "content": result.content })
}
