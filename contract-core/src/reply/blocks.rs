//! The pieces of the model's turn as its API has them, to send back.
//!
//! They are kept as text, because a parsed tree takes some 45 times the memory, and most turns are
//! never sent back.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use super::ToolCall;
use crate::json::{Doc, Item, Kind};

/// The most blocks that one reply may hold.
pub(super) const MOST_BLOCKS: usize = 500_000;

/// What a block holds, as far as the reading of later events depends on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Holds {
    #[default]
    Text,
    /// Text that is no part of the answer.
    Commentary,
    Reasoning,
    /// A call for the client to run.
    Call,
    /// Anything else, such as a tool that the server ran.
    Other,
}

/// The keys that lead to a string in a block.
type Keys = &'static [&'static str];

#[derive(Clone, Debug, Default)]
struct KeptBlock {
    holds: Holds,
    json: Box<str>,
    /// What deltas have added to its strings.
    added: Vec<(Keys, String)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Blocks {
    /// In the order in which they came, since a gateway may use an index twice.
    list: Vec<KeptBlock>,
    /// For each index of a stream, the position in `list` of the last block that had it.
    latest: HashMap<u64, usize>,
    pub(super) too_many: bool,
}

impl Blocks {
    /// Adds a block. One of a stream has the index by which later events name it.
    pub(super) fn push(&mut self, index: Option<u64>, holds: Holds, block: Item<'_>) {
        if block.kind() == Kind::Object {
            self.add(
                index,
                KeptBlock {
                    holds,
                    json: block.raw().into(),
                    added: Vec::new(),
                },
            );
        }
    }

    /// Puts a finished block in the place of the one that was announced at `index`.
    pub(super) fn replace(&mut self, index: u64, holds: Holds, block: Item<'_>) {
        match self.latest.remove(&index) {
            Some(at) if self.list[at].holds == holds => self.list[at].json = block.raw().into(),
            _ => self.push(None, holds, block),
        }
    }

    fn add(&mut self, index: Option<u64>, block: KeptBlock) {
        if self.list.len() == MOST_BLOCKS {
            self.too_many = true;
            return;
        }
        if let Some(index) = index {
            self.latest.insert(index, self.list.len());
        }
        self.list.push(block);
    }

    pub(super) fn holds(&self, index: u64) -> Option<Holds> {
        self.latest.get(&index).map(|&at| self.list[at].holds)
    }

    /// Says that no more will be added to the block at `index`.
    pub(super) fn close(&mut self, index: u64) {
        self.latest.remove(&index);
    }

    /// Appends to a string in the block at `index`, and makes the block or the string if it is not
    /// there.
    pub(super) fn append(&mut self, index: u64, keys: Keys, text: &str) {
        if !self.latest.contains_key(&index) {
            self.add(Some(index), KeptBlock::default());
        }
        let Some(&at) = self.latest.get(&index) else {
            return;
        };
        let added = &mut self.list[at].added;
        match added.iter_mut().find(|(own, _)| *own == keys) {
            Some((_, so_far)) => so_far.push_str(text),
            None => added.push((keys, text.to_owned())),
        }
    }

    pub(super) fn values(&self) -> impl Iterator<Item = (Holds, Value)> {
        self.list
            .iter()
            .map(|block| (block.holds, block.to_value()))
    }
}

impl KeptBlock {
    fn to_value(&self) -> Value {
        let mut block = Doc::trusted(&self.json).map_or(Value::Null, |doc| doc.root().to_value());
        for (keys, text) in &self.added {
            let mut slot = &mut block;
            for key in *keys {
                if !slot.is_object() {
                    *slot = Value::Null;
                }
                slot = &mut slot[key];
            }
            *slot = [slot.as_str().unwrap_or_default(), text].concat().into();
        }
        block
    }
}

/// Hands each joined call to the first block that has its id, so that a turn holds each call once.
pub(super) struct Unclaimed<'a>(HashMap<&'a str, VecDeque<(usize, &'a ToolCall)>>);

impl<'a> Unclaimed<'a> {
    pub(super) fn new(calls: &'a [ToolCall]) -> Self {
        let mut by_id: HashMap<_, VecDeque<_>> = HashMap::new();
        for (position, call) in calls.iter().enumerate() {
            by_id
                .entry(call.id().unwrap_or_default())
                .or_default()
                .push_back((position, call));
        }
        Self(by_id)
    }

    pub(super) fn claim(&mut self, id: &Value) -> Option<&'a ToolCall> {
        let (_, call) = self
            .0
            .get_mut(id.as_str().unwrap_or_default())?
            .pop_front()?;
        Some(call)
    }

    /// The calls that no block claimed, in their order.
    pub(super) fn rest(self) -> impl Iterator<Item = &'a ToolCall> {
        let mut rest: Vec<_> = self.0.into_values().flatten().collect();
        rest.sort_by_key(|(position, _)| *position);
        rest.into_iter().map(|(_, call)| call)
    }
}
