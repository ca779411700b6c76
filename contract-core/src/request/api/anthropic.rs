//! Writes requests for Anthropic's Messages.
//!
//! A tool call is never required. Newer models, and any model that thinks, answer that with a 400.

use serde_json::{Value, json};

use super::extra::{Own, OwnParts};
use super::media::{Attachment, Refused, Source, web_url};
use super::writer::{Part, write_parts};
use super::{Format, Parts, RequestWriter, Target, ToolResult, pruned};
use crate::json::Json;

pub(super) struct AnthropicWriter;

impl RequestWriter for AnthropicWriter {
    fn own_parts(&self) -> OwnParts {
        &[
            ("/messages", Own::Messages),
            ("/system", Own::System),
            ("/tools", Own::Tools),
            ("/output_config/format/type", Own::Schema),
            ("/output_config/format/schema", Own::Schema),
        ]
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

    fn message_of_parts(&self, parts: &[Part<'_>]) -> Result<Value, Refused> {
        let content = write_parts(
            parts,
            |text| json!({ "type": "text", "text": text }),
            media_block,
        )?;
        Ok(json!({ "role": "user", "content": content }))
    }

    fn json_object(&self) -> Option<Value> {
        None
    }

    fn probabilities(&self) -> Option<Value> {
        None
    }

    fn results(&self, results: &[ToolResult]) -> Vec<Value> {
        let blocks: Value = results.iter().map(result_block).collect();
        vec![json!({ "role": "user", "content": blocks })]
    }

    /// From version 5, Claude thinks by default, out of the same budget.
    fn default_budget(&self, model: &str) -> Option<u32> {
        let version = model
            .split(['-', '.', '@'])
            .find_map(|word| word.parse::<u8>().ok());
        let thinks = model.contains("claude") && version.is_some_and(|version| version >= 5);
        Some(if thinks { 16_384 } else { 4096 })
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

fn media_block(media: &Attachment<'_>) -> Result<Value, Refused> {
    let source = match &media.source {
        Source::Base64(data) => {
            json!({ "type": "base64", "media_type": media.mime_type, "data": data })
        }
        Source::Url(url) => json!({ "type": "url", "url": web_url(url)? }),
    };
    let kind = if media.is_pdf { "document" } else { "image" };
    Ok(json!({ "type": kind, "source": source }))
}
