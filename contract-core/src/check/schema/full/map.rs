//! Reads the entries of a map, from an object or from the strict spelling as a list.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use super::FullReader;
use crate::json::path::Path;
use crate::json::{self, Doc, Item, number, quote};
use crate::shape::{Flat, Kind, Node, Object, Rest, Test};
use crate::verdict::Violation;

/// The keys of one map, as they were written out.
#[derive(Default)]
pub(super) struct WrittenKeys {
    spans: Vec<Range<usize>>,
    /// Whether one was rejected. The key's type cannot then be asked which of them are equal.
    has_fault: bool,
}

impl<'a> FullReader<'a, '_> {
    /// Whether an array is to be read as the strict spelling of `object`.
    pub(super) fn may_be_entries(&self, object: &Object) -> bool {
        self.reads(|sent| sent.entries) && object.as_map().is_some()
    }

    /// Reads a map that is spelled as a list of `{"key": .., "value": ..}`.
    pub(super) fn entries(
        &mut self,
        node: &Node,
        object: &'a Object,
        item: Item<'_>,
        path: &Path<'_>,
    ) {
        let Rest::Entries(entry) = &object.rest else {
            return;
        };
        let mut names = Vec::new();
        for pair in item.items() {
            let Some(name) = self.key_of_pair(&entry.0, pair) else {
                let key = if self.is_numeric(&entry.0) {
                    "a number"
                } else {
                    "a string"
                };
                let message = format!(
                    "expected an object, or a list of {{\"key\", \"value\"}} with {key} as each key"
                );
                return self.reject(item, || {
                    Violation::of(path, "type", message).quoting(pair.raw())
                });
            };
            names.push(name);
        }
        self.note_strict_spelling(|sent| sent.entries);
        let mut keys = WrittenKeys::default();
        self.out.push('{');
        for (name, pair) in names.iter().zip(item.items()) {
            self.entry(entry, name, pair.get("value"), path, &mut keys);
        }
        self.out.push('}');
        self.report_repeated_key(node, &keys, path);
    }

    /// The key of a pair as text, if the pair has just its two members and a key of the right kind.
    pub(super) fn key_of_pair<'i>(&self, key_node: &Node, pair: Item<'i>) -> Option<Cow<'i, str>> {
        if !pair.get("value").exists() || pair.members().count() != 2 {
            return None;
        }
        let key = pair.get("key");
        match key.kind() {
            json::Kind::String if self.shape.takes(key_node, json::Kind::String) => key.str(),
            json::Kind::Number if self.is_numeric(key_node) => {
                Some(number::integer(key.raw()).unwrap_or(key.raw().into()))
            }
            _ => None,
        }
    }

    fn is_numeric(&self, key_node: &Node) -> bool {
        matches!(
            self.shape.resolve(key_node).kind,
            Kind::Integer(_) | Kind::Decimal(_)
        )
    }

    /// Reads one key and its value into the map at `map`, and notes the key in `keys`.
    pub(super) fn entry(
        &mut self,
        (key_node, value_node): &'a (Node, Node),
        key: &str,
        value: Item<'_>,
        map: &Path<'_>,
        keys: &mut WrittenKeys,
    ) {
        let path = map.key(key);
        self.report_if_reserved(key, map);
        if key_node.flat == Some(Flat::Doubled) {
            self.report_doubled(key, map);
        }
        self.separate();
        let start = self.out.len();
        let earlier_findings = self.findings.count;
        self.map_key(key_node, key, &path);
        keys.has_fault |= self.findings.count > earlier_findings;
        keys.spans.push(start..self.out.len());
        self.out.push(':');
        self.read(value_node, value, &path);
    }

    /// Reads a key as a value of its own type, and writes it as a string.
    fn map_key(&mut self, node: &'a Node, key: &str, path: &Path<'_>) {
        if matches!(node.kind, Kind::String(None)) && node.probes.is_empty() {
            return quote(key, &mut self.out);
        }
        // Any other spelling of an integer, such as `01`, is read as a string, and so is rejected.
        let is_integer = matches!(self.shape.resolve(node).kind, Kind::Integer(_))
            && number::is_number(key)
            && number::integer(key).is_some_and(|digits| digits == key);
        if is_integer {
            self.out.push('"');
            self.read_text(node, key, path);
            self.out.push('"');
        } else {
            let mut string = String::new();
            quote(key, &mut string);
            self.read_text(node, &string, path);
        }
    }

    pub(super) fn read_text(&mut self, node: &'a Node, json: &str, path: &Path<'_>) {
        let doc = Doc::trusted(json);
        self.read(node, doc.as_ref().map_or(Item::ABSENT, Doc::root), path);
    }

    /// A key that is an alias of an enum is written as its variant's name. If that is also the name
    /// of a field beside the map, serde would give the value to the field.
    pub(super) fn report_keys_that_became_fields(
        &mut self,
        object: &'a Object,
        keys: &WrittenKeys,
        path: &Path<'_>,
    ) {
        if object.props.is_empty() || self.effort.is_spent() {
            return;
        }
        for span in &keys.spans {
            let key = decoded(&self.out[span.clone()]);
            if self.lookup.field(object, &key).is_some() {
                self.report_doubled(&key, path);
            }
        }
    }

    /// Reports the first key that equals an earlier one, since serde would keep only the last.
    #[inline]
    pub(super) fn report_repeated_key(&mut self, map: &Node, keys: &WrittenKeys, path: &Path<'_>) {
        if keys.spans.len() < 2 || self.effort.is_spent() {
            return;
        }
        let texts: Vec<_> = keys
            .spans
            .iter()
            .map(|span| &self.out[span.clone()])
            .collect();
        let mut seen = HashSet::with_capacity(texts.len());
        let mut repeat = texts.iter().position(|text| !seen.insert(*text));
        if repeat.is_none() && !keys.has_fault {
            repeat = first_repeat_by_type(map, &texts);
        }
        let Some(text) = repeat.and_then(|index| texts.get(index)) else {
            return;
        };
        let key = decoded(text);
        self.report(&path.key(&key), "duplicate_key", "this key is repeated");
    }
}

/// The text of a key that was written out as a JSON string.
fn decoded(written: &str) -> String {
    match Doc::trusted(written) {
        Some(doc) => doc.root().text().into_owned(),
        None => String::new(),
    }
}

/// Asks the key's type for a repeat, as two spellings of one UUID differ as text.
fn first_repeat_by_type(map: &Node, keys: &[&str]) -> Option<usize> {
    map.probes.iter().find_map(|probe| match probe.test {
        Test::Repeat(repeat) => repeat(&format!("[{}]", keys.join(","))),
        _ => None,
    })
}
