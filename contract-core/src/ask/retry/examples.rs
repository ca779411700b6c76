//! The examples of a prompt, written as earlier turns.

use serde::Serialize;
use serde_json::Value;

use super::{Mode, Prompt};
use crate::check::Check;
use crate::check::example::spelt_example;
use crate::reply::ToolCall;
use crate::request::api::{Api, Role};
use crate::request::dialect::{Dialect, Purpose};
use crate::verdict::SchemaError;

/// An example in plain text starts with this, or a history could not tell it from the user's own words.
pub(crate) const EXAMPLE_MARK: &str = "An example:\n";

#[derive(Clone)]
pub(super) struct Example {
    pub(super) input: String,
    /// The value in its type's own JSON. The dialect is not known until a session starts.
    value: String,
}

impl Example {
    pub(super) fn new(
        input: String,
        value: &(impl Serialize + ?Sized),
    ) -> Result<Self, SchemaError> {
        let value = serde_json::to_string(value).map_err(|error| {
            let problem = format!("the example cannot be written as JSON: {error}");
            SchemaError::setting(problem, "give a value of the contract's type")
        })?;
        Ok(Self { input, value })
    }
}

/// Writes each example as a question and its answer. With a `tool`, the answer is a call to that.
pub(super) fn turns(
    prompt: &Prompt,
    check: Check<'_>,
    (api, dialect): (Api, Dialect),
    tool: Option<&str>,
) -> Result<Vec<Value>, SchemaError> {
    let writer = api.writer();
    let purpose = if tool.is_some() {
        Purpose::Tool
    } else {
        Purpose::Answer
    };
    let mut messages = Vec::new();
    for (number, example) in (1..).zip(&prompt.examples) {
        let answer = spelt_example(check, &example.value, dialect, purpose).map_err(|fault| {
            let faults: Vec<_> = fault.violations.iter().map(ToString::to_string).collect();
            let problem = format!(
                "example {number} does not fit the contract ({})",
                faults.join("; ")
            );
            SchemaError::setting(problem, "give a value that would be accepted as a reply")
        })?;
        let mark = if prompt.mode == Mode::Text {
            EXAMPLE_MARK
        } else {
            ""
        };
        messages.push(writer.message(Role::User, &format!("{mark}{}", example.input)));
        let Some(tool) = tool else {
            let words = serde_json::from_str::<String>(answer.as_str()).ok();
            let words = words.filter(|_| prompt.mode == Mode::Text);
            messages
                .push(writer.message(Role::Assistant, words.as_deref().unwrap_or(answer.as_str())));
            continue;
        };
        // Mistral takes only ids of nine letters and digits, and no user's turn after a result.
        let id = format!("shown{number:04}");
        messages.push(writer.call(&id, tool, &answer));
        messages.extend(writer.results(&[ToolCall::new(id, tool, "").result("Accepted.")]));
        messages.push(writer.message(Role::Assistant, "Done."));
    }
    Ok(messages)
}
