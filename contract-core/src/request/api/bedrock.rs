//! Writes requests for Amazon Bedrock's Converse.

use serde_json::{Value, json};

use super::route::{HttpRoute, KeyHeader, PathPrefix};
use super::{Format, Parts, RequestWriter, Role, Target, ToolChoice, ToolResult, pruned};
use crate::json::Json;

pub(super) struct BedrockWriter;

impl RequestWriter for BedrockWriter {
    fn route(&self) -> Option<HttpRoute> {
        Some(HttpRoute {
            prefix: PathPrefix::None,
            path: "/model/{model}/converse",
            stream_path: "/model/{model}/converse-stream",
            stream_query: &[],
            model_prefix: "",
            key: KeyHeader::Bearer,
            headers: &[],
        })
    }

    fn format(&self, mut format: Format<'_>) -> Value {
        // Bedrock takes this schema as JSON text, though it takes a tool's as an object.
        format.schema = format.schema.to_string().into();
        let structure = json!({ "jsonSchema": format.fields("schema") });
        json!({
            "outputConfig": { "textFormat": { "type": "json_schema", "structure": structure } },
        })
    }

    fn tool(&self, mut tool: Format<'_>) -> Value {
        tool.schema = json!({ "json": tool.schema });
        json!({ "toolSpec": tool.strict_fields("inputSchema") })
    }

    /// A call is never required, because not every model on Bedrock can be told so.
    fn tools(&self, entries: Vec<Value>, _: ToolChoice) -> Value {
        json!({ "toolConfig": { "tools": entries } })
    }

    fn call(&self, id: &str, name: &str, arguments: &Json) -> Value {
        let call = json!({ "toolUseId": id, "name": name, "input": arguments });
        json!({ "role": "assistant", "content": [{ "toolUse": call }] })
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

    fn message(&self, role: Role, text: &str) -> Value {
        json!({ "role": role.name(), "content": [{ "text": text }] })
    }

    /// The roles must take turns, so text that follows a user's message joins that message.
    fn add_user_text(&self, messages: &mut Vec<Value>, text: &str) {
        if let Some(last) = messages.last_mut()
            && last["role"] == "user"
            && let Some(Value::Array(content)) = last.get_mut("content")
        {
            content.push(json!({ "text": text }));
        } else {
            messages.push(self.message(Role::User, text));
        }
    }

    /// The body names no model and asks for no stream, because the path does both.
    fn body(&self, parts: &Parts<'_>) -> Value {
        pruned(json!({
            "system": parts.system.map(|text| json!([{ "text": text }])),
            "messages": parts.messages,
            "inferenceConfig": pruned(json!({
                "maxTokens": parts.max_tokens,
                "temperature": parts.temperature,
            })),
        }))
    }
}

fn result_block(result: &ToolResult) -> Value {
    let fields = pruned(json!({
        "toolUseId": result.id,
        "status": result.is_error.then_some("error"),
        "content": [{ "text": result.content }],
    }));
    json!({ "toolResult": fields })
}
