//! Writes requests for Anthropic's Messages.
//!
//! A tool call is never required. Newer models, and any model that thinks, answer that with a 400.

use serde_json::{Value, json};

use super::route::{HttpRoute, KeyHeader, PathPrefix};
use super::{Format, Parts, RequestWriter, Target, ToolResult, pruned};
use crate::json::Json;

pub(super) struct AnthropicWriter;

impl RequestWriter for AnthropicWriter {
    fn route(&self) -> Option<HttpRoute> {
        Some(HttpRoute {
            prefix: PathPrefix::OneOf(&["/v1"]),
            path: "/messages",
            stream_path: "/messages",
            stream_query: &[],
            model_prefix: "",
            key: KeyHeader::Named("x-api-key"),
            headers: &[("anthropic-version", "2023-06-01")],
        })
    }

    fn format(&self, format: Format<'_>) -> Value {
        json!({ "output_config": { "format": { "type": "json_schema", "schema": format.schema } } })
    }

    fn tool(&self, tool: Format<'_>) -> Value {
        tool.strict_fields("input_schema")
    }

    fn call(&self, id: &str, name: &str, arguments: &Json) -> Value {
        let block = json!({ "type": "tool_use", "id": id, "name": name, "input": arguments });
        json!({ "role": "assistant", "content": [block] })
    }

    fn answers_beside_tools(&self, _: Target, _: &str) -> bool {
        true
    }

    fn probabilities(&self) -> Option<Value> {
        None
    }

    fn results(&self, results: &[ToolResult]) -> Vec<Value> {
        let blocks: Value = results.iter().map(result_block).collect();
        vec![json!({ "role": "user", "content": blocks })]
    }

    fn default_budget(&self) -> Option<u32> {
        Some(4096)
    }

    fn body(&self, parts: &Parts<'_>) -> Value {
        pruned(json!({
            "model": parts.model,
            "max_tokens": parts.max_tokens,
            "system": parts.system,
            "messages": parts.messages,
            "temperature": parts.temperature,
            "stream": parts.stream.then_some(true),
        }))
    }
}

fn result_block(result: &ToolResult) -> Value {
    json!({
        "type": "tool_result",
        "tool_use_id": result.id,
        "is_error": result.is_error,
        "content": result.content,
    })
}
