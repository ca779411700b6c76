//! Error bodies, which every provider spells in its own way.

use super::{Draft, End};
use crate::json::visible::excerpt;
use crate::json::{Item, Kind};

#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub(super) code: &'static str,
    pub(super) message: String,
    pub(super) resend: bool,
}

/// Error codes that are really refusals: Azure's filter, and the policy codes of Responses.
const REFUSALS: [&str; 5] = [
    "content_filter",
    "invalid_prompt",
    "bio_policy",
    "misalignment_policy_violation",
    "image_content_policy_violation",
];

/// The error in a body or an event, if it is one.
pub(super) fn error_in(event: Item<'_>) -> Option<Item<'_>> {
    let says = |key, value| event.get(key).text() == value;
    let alone = |key| {
        event.get(key).exists()
            && event
                .members()
                .all(|(name, _)| name == key || name == "request_id" || name == "__type")
    };
    // Bedrock's streams name the event after the exception.
    let exception = || {
        event
            .members()
            .find(|(name, _)| name.ends_with("Exception"))
            .map(|(_, error)| error)
    };
    match event.get("error") {
        error if error.kind() == Kind::Object => Some(error),
        error if !error.is_null() && error.raw() != "false" => Some(event),
        _ if says("type", "error")
            || says("object", "error")
            || alone("detail")
            || alone("Message") =>
        {
            Some(event)
        }
        _ if alone("message") && event.get("message").kind() == Kind::String => Some(event),
        _ => exception(),
    }
}

impl Draft {
    /// Notes the first thing that goes wrong.
    pub(crate) fn fail(&mut self, code: &'static str, message: String) {
        self.failure.get_or_insert(Failure {
            code,
            message,
            resend: false,
        });
    }

    pub(super) fn fail_with(&mut self, error: Item<'_>) {
        // An Anthropic batch line holds a whole error body.
        let error = Some(error.get("error"))
            .filter(|inner| inner.kind() == Kind::Object)
            .unwrap_or(error);
        let first = |keys: &[&str]| {
            keys.iter()
                .find_map(|key| error.get(key).str().filter(|text| !text.is_empty()))
        };
        // Mistral lists what is wrong with a request.
        let listed = || {
            [error, error.get("message")]
                .iter()
                .find_map(|at| at.get("detail").at(0).get("msg").str())
        };
        let message = first(&["message", "error", "detail", "Message"])
            .or_else(listed)
            .unwrap_or_default();
        let kind = first(&["code", "status", "type"]).filter(|kind| kind != "error");
        if let Some(kind) = kind.as_ref().filter(|kind| REFUSALS.contains(&&***kind)) {
            self.end = Some((End::Refused, kind.to_string()));
            self.refusal.get_or_insert(message.into_owned());
            return;
        }
        // Groq answers a bad generation with a 400 whose message may quote it.
        let resend = error.get("failed_generation").exists();
        let kind = kind
            .map(|kind| format!(" ({})", excerpt(&kind, 60)))
            .unwrap_or_default();
        let message = match () {
            _ if resend => format!("the provider could not use what the model generated{kind}"),
            _ if message.is_empty() => format!("the provider sent an error{kind}"),
            _ => format!(
                "the provider sent an error{kind}: {}",
                excerpt(without_reply(&message), 300)
            ),
        };
        self.failure.get_or_insert(Failure {
            code: "error",
            message,
            resend,
        });
    }
}

/// llama.cpp and Ollama quote a reply that they could not parse, and no reply may reach a log.
fn without_reply(message: &str) -> &str {
    let quotes = ["Failed to parse input", "error parsing tool call"]
        .iter()
        .any(|start| message.starts_with(start));
    if quotes {
        message.split(':').next().unwrap_or_default()
    } else {
        message
    }
}
