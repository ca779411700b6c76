//! A reply while it is being put together, from one body or from many events.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::failure::Failure;
use super::{Api, ToolCall, Usage, Wire};
use crate::json::{Item, Kind};

/// Why a reply ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum End {
    Complete,
    Calls,
    /// The budget, or the context window, ran out.
    Cut,
    /// The provider stopped early, and can go on.
    Paused,
    Refused,
    /// The generation went wrong, and the provider's advice is to send the same request again.
    Malformed,
    Failed,
    Unknown,
}

impl End {
    /// What a finish reason of any API means, in any letter case.
    pub(super) fn of_any(reason: &str) -> Self {
        let spellings = [reason.trim().to_lowercase(), reason.trim().to_uppercase()];
        let mut endings =
            Api::ALL.iter().flat_map(|api| spellings.iter().map(|reason| api.wire().ending(reason)));
        endings.find(|end| *end != Self::Unknown).unwrap_or(Self::Unknown)
    }

    pub(super) fn is_normal(self) -> bool {
        matches!(self, Self::Complete | Self::Calls)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Draft {
    /// The answer's text, with any inline reasoning.
    pub(crate) text: String,
    pub(super) calls: Vec<ToolCall>,
    /// The index in `calls` of each call that a stream is still adding to.
    pub(super) open_calls: HashMap<u64, usize>,
    /// The finish reason, and what it means.
    pub(crate) end: Option<(End, String)>,
    /// The stream has not reached its last event.
    pub(crate) unfinished: bool,
    /// The event that closes the stream has come, so no more of the reply or of its usage will.
    pub(crate) closed: bool,
    /// Some reasoning came in a field, block or part of its own.
    pub(super) reasoning_apart: bool,
    pub(super) refusal: Option<String>,
    pub(super) failure: Option<Failure>,
    pub(super) usage: Usage,
    /// The pieces of the model's turn as the API has them, by index, to send back unchanged.
    pub(super) blocks: BTreeMap<u64, Value>,
    /// The `custom_id` of a batch line.
    pub(super) id: Option<String>,
}

impl Draft {
    /// Notes why the reply ended. Nothing undoes an earlier fault.
    pub(super) fn end_with(&mut self, end: End, reason: &str) {
        if self.end.as_ref().is_none_or(|(end, _)| end.is_normal()) {
            self.end = Some((end, reason.to_owned()));
        }
    }

    pub(super) fn has_content(&self) -> bool {
        !self.text.is_empty() || !self.calls.is_empty()
    }

    /// Notes the start of a reply. After content, that is a second one, and the two must not be joined.
    pub(super) fn begin(&mut self) {
        if self.has_content() {
            self.fail("not_an_envelope", "expected one reply, found the start of a second".to_owned());
        }
    }

    /// Notes the finish reason, if `reason` is one.
    pub(super) fn finish(&mut self, wire: &dyn Wire, reason: Item<'_>) {
        if !reason.is_null() {
            let reason = reason.str().unwrap_or(reason.raw().into());
            self.end_with(wire.ending(&reason), &reason);
        }
    }

    pub(super) fn count(&mut self, input: Item<'_>, output: Item<'_>) {
        self.usage.input_tokens = input.u64().or(self.usage.input_tokens);
        self.usage.output_tokens = output.u64().or(self.usage.output_tokens);
    }

    /// Notes a field that holds reasoning, as a string or as a list of parts.
    pub(super) fn note_reasoning(&mut self, reasoning: Item<'_>) {
        self.reasoning_apart |= reasoning.at(0).exists() || !reasoning.text().trim().is_empty();
    }

    pub(super) fn refuse(&mut self, text: &str) {
        if !text.is_empty() {
            self.refusal.get_or_insert_default().push_str(text);
        }
    }

    /// Adds a call. Arguments that come as an object keep their text, so that they are judged as strictly.
    pub(super) fn call(&mut self, id: Item<'_>, name: Item<'_>, arguments: Item<'_>) -> usize {
        let id = id.str().filter(|id| !id.is_empty()).map(Into::into);
        let arguments = if arguments.is_null() { "" } else { arguments.raw() }.to_owned();
        self.calls.push(ToolCall { id, name: name.text().into(), arguments });
        self.calls.len() - 1
    }

    /// Adds a call whose arguments are JSON inside a string, as OpenAI sends them.
    pub(super) fn call_in_string(&mut self, id: Item<'_>, name: Item<'_>, arguments: Item<'_>) -> usize {
        let call = self.call(id, name, arguments);
        if arguments.kind() == Kind::String {
            self.calls[call].arguments = arguments.text().into();
        }
        call
    }

    /// The call that a stream opened at `index`.
    pub(super) fn open_call(&mut self, index: u64) -> Option<&mut ToolCall> {
        self.calls.get_mut(*self.open_calls.get(&index)?)
    }

    pub(super) fn next_block(&self) -> u64 {
        self.blocks.last_key_value().map_or(0, |(index, _)| index.saturating_add(1))
    }

    /// Appends to the string at `path` in a block, and makes it if it is not there.
    pub(super) fn append(&mut self, index: u64, path: &[&str], text: &str) {
        let mut slot = self.blocks.entry(index).or_default();
        for key in path {
            if !slot.is_object() {
                *slot = Value::Null;
            }
            if slot.get(key).is_none() {
                slot[key] = Value::Null;
            }
            let Some(inner) = slot.get_mut(key) else { return };
            slot = inner;
        }
        match slot {
            Value::String(so_far) => so_far.push_str(text),
            _ => *slot = text.into(),
        }
    }
}
