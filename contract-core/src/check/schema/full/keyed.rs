//! Reads the two strict spellings that could pass for a value: JSON text in `{"_json": ..}`, and
//! the list `_other_keys`.
//!
//! Either is read only if the dialect that was sent has it. If the dialect is not known, a reply
//! that could mean either is rejected. If it is known to have them, their keys are never data, so a
//! spelling that is broken cannot pass for a value by another reading.

use super::FullReader;
use super::map::WrittenKeys;
use crate::json::path::Path;
use crate::json::{self, Doc, Integers, Item};
use crate::request::dialect::Spellings;
use crate::shape::spelling::{self, TEXT_DEPTH, json_text};
use crate::shape::{Kind, Node, Object, Rest};
use crate::verdict::Violation;

impl<'a> FullReader<'a, '_> {
    pub(super) fn may_be_sent(&self, spelling: fn(Spellings) -> bool) -> bool {
        self.sent.map_or(self.shape.is_derived(), spelling)
    }

    pub(super) fn is_json_text(&self, node: &Node, item: Item<'_>) -> bool {
        self.may_be_sent(|sent| sent.json_text)
            && json_text(item).is_some()
            && node.may_be_json_text()
    }

    /// Reads the value that is written inside `wrapper`. It has no spellings of its own.
    pub(super) fn json_text(&mut self, node: &'a Node, wrapper: Item<'_>, path: &Path<'_>) {
        // A trial reads on, so that a union sees that it has two readings.
        if self.sent.is_none() && self.open_trials == 0 {
            return self.ambiguous(wrapper, path);
        }
        self.note_strict_spelling(|sent| sent.json_text);
        self.signs.keyed += 1;
        let text = json_text(wrapper).unwrap_or(Item::ABSENT).text();
        let doc = Doc::parse(text.trim_ascii(), TEXT_DEPTH).ok();
        let Some(doc) = doc.filter(|doc| doc.flaw(Integers::Within64Bits).is_none()) else {
            let message = format!(
                "`_json` must hold the text of one JSON value, with no repeated key, no integer beyond 64 bits, and at most {TEXT_DEPTH} levels"
            );
            return self.reject_spelling(wrapper, path, message);
        };
        match &node.kind {
            Kind::Enum(choices) => self.choice(choices, doc.root(), path),
            _ => {
                self.out.push_str(doc.root().raw());
                self.report_losses_of_derived(node, doc.root(), path);
            }
        }
    }

    /// Whether the member `key` of `object` is the list of its free keys.
    pub(super) fn lists_other_keys(&self, object: &Object, key: &str, value: Item<'_>) -> bool {
        value.kind() == json::Kind::Array
            && self.may_be_sent(|sent| sent.entries)
            && key.starts_with('_')
            && object.other_keys_field().is_some_and(|name| name == key)
    }

    /// Writes the entries of `list` as members of the object at `path`.
    pub(super) fn other_keys(
        &mut self,
        object: &'a Object,
        list: Item<'_>,
        path: &Path<'_>,
        keys: &mut WrittenKeys,
    ) {
        let Rest::Entries(entry) = &object.rest else {
            return;
        };
        let may_be_a_value = self.sent.is_none() && self.trial(&entry.1, list).faults == 0;
        if may_be_a_value {
            return self.report(path, "ambiguous", super::AMBIGUOUS);
        }
        self.note_strict_spelling(|sent| sent.entries);
        self.signs.keyed += 1;
        for pair in list.items() {
            match self.key_of_pair(&entry.0, pair) {
                Some(key) if self.lookup.field(object, &key).is_none() => {
                    self.entry(entry, &key, pair.get("value"), path, keys);
                }
                _ => {
                    let message = "`_other_keys` must list {\"key\", \"value\"}, and no key that is a named field";
                    self.note_misspelling(Violation::of(path, "type", message).quoting(pair.raw()));
                }
            }
        }
    }

    /// Copies a value that is not read any further, and so must have no spelling left in it.
    pub(super) fn copy(&mut self, item: Item<'_>, path: &Path<'_>) {
        self.out.push_str(item.raw());
        if !self.sent.is_some_and(|sent| sent.json_text) || !item.is_container() {
            return;
        }
        let mut keys = item.descendants().chain([item]).flat_map(Item::members);
        if let Some((key, _)) = keys.find(|(key, _)| spelling::is_key(key)) {
            self.refuse_stray_key(&key, path);
        }
    }

    /// Reports a key that names no field of the object at `path`, if it is that of a spelling.
    pub(super) fn refuse_stray_key(&mut self, key: &str, path: &Path<'_>) {
        if self.sent.is_some_and(|sent| sent.json_text) && spelling::is_key(key) {
            let message = "has a `_json` or an `_other_keys` that does not fit the schema there";
            self.note_misspelling(Violation::of(path, "type", message));
        }
    }

    pub(super) fn reject_spelling(&mut self, item: Item<'_>, path: &Path<'_>, message: String) {
        self.note_misspelling(Violation::of(path, "type", message).quoting(item.raw()));
        self.out.push_str(item.raw());
    }

    pub(super) fn note_misspelling(&mut self, violation: Violation) {
        if self.open_trials == 0 && self.misspelling.is_none() {
            self.misspelling = Some(violation.clone());
        }
        self.findings.add(|| violation);
    }

    /// Whether one of these spellings was read.
    pub(crate) fn has_read_keyed_spelling(&self) -> bool {
        self.signs.keyed > 0
    }
}
