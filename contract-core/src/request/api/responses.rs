//! Writes requests for OpenAI's Responses.

use serde_json::{Value, json};

use super::extra::{Own, OwnParts};
use super::media::{Attachment, Refused, Source};
use super::writer::{Part, write_parts};
use super::{Format, Parts, RequestWriter, Target, ToolChoice, ToolResult, merge, pruned};
use crate::json::Json;

pub(super) struct ResponsesWriter;

impl RequestWriter for ResponsesWriter {
    fn own_parts(&self) -> OwnParts {
        &[
            ("/input", Own::Messages),
            ("/instructions", Own::System),
            ("/tools", Own::Tools),
            ("/text/format/type", Own::Schema),
            ("/text/format/schema", Own::Schema),
        ]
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

    fn message_of_parts(&self, parts: &[Part<'_>]) -> Result<Value, Refused> {
        let content = write_parts(
            parts,
            |text| json!({ "type": "input_text", "text": text }),
            media_part,
        )?;
        Ok(json!({ "role": "user", "content": content }))
    }

    fn json_object(&self) -> Option<Value> {
        Some(json!({ "text": { "format": { "type": "json_object" } } }))
    }

    fn probabilities(&self) -> Option<Value> {
        Some(json!({ "include": ["message.output_text.logprobs"] }))
    }

    fn results(&self, results: &[ToolResult]) -> Vec<Value> {
        results.iter().map(result_item).collect()
    }

    fn body(&self, parts: &Parts<'_>) -> Value {
        // That mode needs the word "JSON" in the input, and does not look in the instructions.
        let (instructions, input) = if parts.is_json_object {
            (None, parts.messages_with_system())
        } else {
            (parts.system, parts.messages.to_vec())
        };
        pruned(json!({
            "model": parts.model,
            "instructions": instructions,
            "input": input,
            // Each request has the whole history, so a copy at the provider would serve nothing.
            "store": false,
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

fn media_part(media: &Attachment<'_>) -> Result<Value, Refused> {
    let url = media.as_url()?;
    if !media.is_pdf {
        return Ok(json!({ "type": "input_image", "image_url": url, "detail": "auto" }));
    }
    Ok(match media.source {
        Source::Base64(_) => {
            json!({ "type": "input_file", "filename": media.file_name(), "file_data": url })
        }
        Source::Url(_) => json!({ "type": "input_file", "file_url": url }),
    })
}
