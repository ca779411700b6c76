//! What every API's module provides.

use serde_json::{Value, json};

use super::{Draft, End, Target, ToolResult};
use crate::json::Item;

/// A named schema: a response format, or a tool.
pub(crate) struct Format<'a> {
    pub(crate) name: &'a str,
    pub(crate) description: Option<&'a str>,
    pub(crate) schema: Value,
}

impl Format<'_> {
    /// The name, the description if there is one, `strict` if asked for, and the schema under `key`.
    pub(super) fn fields(self, strict: bool, key: &str) -> Value {
        let mut fields = pruned(
            json!({ "name": self.name, "description": self.description, "strict": strict.then_some(true) }),
        );
        fields[key] = self.schema;
        fields
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    User,
    Assistant,
}

impl Role {
    pub(super) fn name(self) -> &'static str {
        if self == Self::User {
            "user"
        } else {
            "assistant"
        }
    }
}

/// What a request holds beside its schemas.
pub(crate) struct Parts<'a> {
    pub(crate) target: Target,
    pub(crate) model: &'a str,
    pub(crate) system: Option<&'a str>,
    pub(crate) messages: &'a [Value],
    pub(crate) max_tokens: Option<u32>,
    pub(crate) temperature: Option<f64>,
    pub(crate) stream: bool,
}

impl Parts<'_> {
    /// The messages, after the system prompt as one of them.
    pub(super) fn with_system(&self) -> Vec<Value> {
        let system = self
            .system
            .map(|text| json!({ "role": "system", "content": text }));
        system
            .into_iter()
            .chain(self.messages.iter().cloned())
            .collect()
    }
}

pub(crate) trait Wire: Sync {
    /// Whether a body, or an event of a stream, is of this API.
    fn recognises(&self, event: Item<'_>) -> bool;

    /// What a finish reason means.
    fn ending(&self, reason: &str) -> End;

    /// Adds a whole body, or one event of a stream, to the draft.
    fn read(&self, event: Item<'_>, draft: &mut Draft);

    /// Has the last word on a draft whose calls are settled.
    fn conclude(&self, _: &mut Draft) {}

    /// The model's turn, as the messages that replay it.
    fn turn(&self, draft: &Draft) -> Vec<Value>;

    /// The request fields for structured output.
    fn format(&self, format: Format<'_>) -> Value;

    /// An entry of the tool list.
    fn tool(&self, tool: Format<'_>) -> Value;

    /// The request fields for a list of tools. `force` asks for a call where every model takes that.
    fn tools(&self, entries: Vec<Value>, _force: bool) -> Value {
        json!({ "tools": entries })
    }

    fn results(&self, results: &[ToolResult]) -> Vec<Value>;

    fn message(&self, role: Role, text: &str) -> Value {
        json!({ "role": role.name(), "content": text })
    }

    fn add_user_text(&self, messages: &mut Vec<Value>, text: &str) {
        messages.push(self.message(Role::User, text));
    }

    /// The budget to send where the API needs one.
    fn default_budget(&self) -> Option<u32> {
        None
    }

    fn body(&self, parts: &Parts<'_>) -> Value;
}

/// Drops the members of an object that are `null` or `{}`.
pub(super) fn pruned(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| {
            !value.is_null() && !value.as_object().is_some_and(serde_json::Map::is_empty)
        });
    }
    object
}

/// Merges objects member by member. Anything else in `more` replaces what is there.
pub(crate) fn merge(into: &mut Value, more: Value) {
    match (into, more) {
        (Value::Object(into), Value::Object(more)) => {
            more.into_iter()
                .for_each(|(key, value)| merge(into.entry(key).or_insert(Value::Null), value));
        }
        (into, more) => *into = more,
    }
}
