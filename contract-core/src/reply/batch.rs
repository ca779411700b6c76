//! Reads one line of the results of a batch.
//!
//! | Provider | The line's id | Its reply |
//! |---|---|---|
//! | OpenAI | `custom_id` | `response.body` |
//! | Anthropic | `custom_id` | `result.message` |
//! | Claude on Vertex AI | `custom_id` | `response` |
//! | Gemini | `key` | `response` |
//! | Bedrock | `recordId` | `modelOutput` |

use super::envelope::Envelope;
use super::error::error_in;
use crate::json::visible::quoted;
use crate::json::{Item, Kind};

/// Gives the id of `line`, if it is a line of batch output.
pub(crate) fn id_of_line(line: Item<'_>) -> Option<Item<'_>> {
    let has_any = |keys: &[&str]| keys.iter().any(|key| line.get(key).exists());
    if has_any(&["custom_id"]) {
        return Some(line.get("custom_id"));
    }
    if has_any(&["recordId"]) && has_any(&["modelOutput", "error"]) {
        return Some(line.get("recordId"));
    }
    let is_of_gemini = line.get("response").kind() == Kind::Object || has_any(&["error", "status"]);
    // On Vertex AI a line has no id, and repeats its request instead.
    let is_marked = has_any(&["key"]) || line.get("request").get("contents").exists();
    (is_marked && is_of_gemini).then(|| line.get("key"))
}

impl Envelope {
    pub(super) fn add_batch_line(&mut self, id: Item<'_>, line: Item<'_>) {
        if self.draft.id.replace(id.text().into()).is_some() {
            return self
                .draft
                .fail("not_an_envelope", "expected one batch line, found several");
        }
        if let Some(error) = error_of_line(line) {
            self.draft.fail_with(error);
        } else if let Some(reply) = reply_of_line(line) {
            self.add(reply);
        } else {
            let outcome = line.get("result").get("type").str();
            let outcome = outcome.map_or("no response".to_owned(), |kind| quoted(&kind));
            self.draft
                .fail("error", format!("the batch request did not run: {outcome}"));
        }
        if let Some(status) = line.get("response").get("status_code").u64()
            && !(200..300).contains(&status)
            && !self.draft.is_refused()
        {
            self.draft.fail(
                "error",
                format!("the batch request ended with HTTP {status}"),
            );
        }
    }
}

fn error_of_line(line: Item<'_>) -> Option<Item<'_>> {
    let status = line.get("status");
    let failed_status = status.get("message").exists().then_some(status);
    error_in(line)
        .or(error_in(line.get("result")))
        .or(failed_status)
}

fn reply_of_line(line: Item<'_>) -> Option<Item<'_>> {
    let (response, result) = (line.get("response"), line.get("result"));
    let reply = if result.get("type").text() == "succeeded" {
        result.get("message")
    } else if response.get("body").exists() || response.get("status_code").exists() {
        response.get("body")
    } else if response.exists() {
        response
    } else {
        line.get("modelOutput")
    };
    reply.members().next().map(|_| reply)
}
