//! Reads the tool results of the Model Context Protocol.

use serde_json::Value;

use super::ReplyReader;
use crate::json::{Item, Kind};
use crate::reply::{Draft, End};

pub(super) struct McpReader;

/// The result, inside its JSON-RPC response or alone.
fn result(event: Item<'_>) -> Item<'_> {
    if event.get("jsonrpc").exists() {
        event.get("result")
    } else {
        event
    }
}

impl ReplyReader for McpReader {
    fn recognises(&self, event: Item<'_>) -> bool {
        // A result may have keys of its own. These would make it another API's message, which must
        // not pass without its finish reason.
        const OF_A_MESSAGE: [&str; 9] = [
            "role",
            "type",
            "model",
            "id",
            "usage",
            "stop_reason",
            "stopReason",
            "finish_reason",
            "tool_calls",
        ];
        let result = result(event);
        let has_content = result.get("content").kind() == Kind::Array
            && OF_A_MESSAGE.iter().all(|key| !result.get(key).exists());
        has_content || result.get("structuredContent").exists() || result.get("resultType").exists()
    }

    fn ending(&self, reason: &str) -> End {
        if reason == "complete" {
            End::Complete
        } else {
            End::Unknown
        }
    }

    fn read(&self, event: Item<'_>, draft: &mut Draft) {
        let result = result(event);
        let structured = result.get("structuredContent");
        draft.begin();
        if structured.is_null() {
            // Each block is a text of its own: `1` and `2` are not `12`.
            let texts: Vec<_> = result
                .get("content")
                .items()
                .filter_map(|block| {
                    block
                        .get("text")
                        .str()
                        .or_else(|| block.get("resource").get("text").str())
                })
                .collect();
            draft.text += &texts.join("\n");
        } else {
            draft.text += structured.raw();
        }
        draft.end = Some((End::Complete, String::new()));
        let kind = result.get("resultType");
        if !kind.is_null() {
            let kind = kind.str().unwrap_or(kind.raw().into());
            draft.end_with(self.ending(&kind), &kind);
        }
        if !matches!(result.get("isError").raw(), "false" | "null") {
            draft.fail("error", "the tool reported an error");
        }
    }

    fn turn(&self, _: &Draft) -> Vec<Value> {
        Vec::new()
    }
}
