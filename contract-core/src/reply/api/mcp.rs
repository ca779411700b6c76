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
        const KEYS: [&str; 5] = [
            "content",
            "structuredContent",
            "isError",
            "resultType",
            "_meta",
        ];
        let result = result(event);
        // No other key is allowed, so that another API's message without its finish reason is not
        // taken for a result.
        let has_only_content = result.get("content").kind() == Kind::Array
            && result.members().all(|(key, _)| KEYS.contains(&&*key));
        has_only_content
            || result.get("structuredContent").exists()
            || result.get("resultType").exists()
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
                .filter_map(|block| block.get("text").str())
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
