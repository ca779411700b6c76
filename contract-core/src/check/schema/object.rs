//! Reads structs and maps.

use std::collections::HashSet;

use super::respell::Reader;
use crate::json::path::Path;
use crate::json::{self, Doc, Item, number, quote};
use crate::model::shape::{Flat, Kind, Node, Object, Presence, Rest, Test};
use crate::model::verdict::Violation;

/// The keys of one map, as they were written out.
#[derive(Default)]
struct Keys {
    spans: Vec<std::ops::Range<usize>>,
    faulty: bool,
}

impl<'a> Reader<'a, '_> {
    /// Writes the named fields in their declared order, so that a tag comes before its content, and then the rest.
    pub(super) fn object(
        &mut self,
        node: &Node,
        object: &'a Object,
        item: Item<'_>,
        path: &Path<'_>,
    ) {
        let mut slots = vec![Item::ABSENT; object.props.len()];
        let mut next = 0;
        let mut others = Vec::new();
        for (key, value) in item.members() {
            match self.position(object, &key, next) {
                Some(slot) if slots[slot].exists() => {
                    let message = "this field is given twice, under two of its names";
                    self.findings.add(|| {
                        Violation::of(
                            &path.key(&object.props[slot].name),
                            "duplicate_key",
                            message,
                        )
                    });
                }
                Some(slot) => (slots[slot], next) = (value, slot + 1),
                None => others.push((key, value)),
            }
        }
        self.out.push('{');
        for (prop, value) in object.props.iter().zip(slots) {
            let optional = prop.presence != Presence::Required;
            if !value.exists() {
                if !optional {
                    self.findings.add(|| Violation::missing(path, &prop.name));
                }
                for rules in self.shape.rules_for_missing(prop) {
                    rules("null", &path.key(&prop.name), self.domain);
                }
            } else if value.is_null()
                && optional
                && self.reads(|sent| sent.nulls)
                && !self.shape.takes(&prop.node, json::Kind::Null)
            {
                self.count_form(true, |sent| sent.nulls);
                self.counts.dropped += 1;
            } else {
                if prop.flat == Flat::Doubled {
                    self.doubled(&prop.name, path);
                }
                self.separate();
                quote(&prop.name, &mut self.out);
                self.out.push(':');
                self.read(&prop.node, value, &path.key(&prop.name));
            }
        }
        if object.as_map().is_some() {
            self.count_form(false, |sent| sent.entries);
        }
        let mut keys = Keys::default();
        for (key, value) in others {
            if let Rest::Entries(entry) = &object.rest {
                self.entry(entry, &key, value, path, &mut keys);
                continue;
            } else if matches!(object.rest, Rest::Closed) {
                self.findings.add(|| {
                    Violation::unknown_key(path, &key, object.props.iter().map(|prop| &*prop.name))
                });
            }
            self.separate();
            quote(&key, &mut self.out);
            self.out.extend([":", value.raw()]);
        }
        self.out.push('}');
        self.distinct(node, &keys, path);
    }

    /// A map spelled as a list of `{"key", "value"}`.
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
        let numeric = matches!(
            self.shape.resolve(&entry.0).kind,
            Kind::Integer(_) | Kind::Decimal(_)
        );
        let key_of = |pair: Item<'_>| {
            let key = pair.get("key");
            let whole = pair.get("value").exists() && pair.members().count() == 2;
            match key.kind() {
                json::Kind::String if self.shape.takes(&entry.0, json::Kind::String) => key.str(),
                json::Kind::Number if numeric => {
                    number::integer(key.raw()).or(Some(key.raw().into()))
                }
                _ => None,
            }
            .filter(|_| whole)
            .map(|key| key.into_owned())
        };
        let names: Vec<_> = item.items().map(key_of).collect();
        if let Some(index) = names.iter().position(Option::is_none) {
            let key = if numeric { "a number" } else { "a string" };
            let message = format!(
                "expected an object, or a list of {{\"key\", \"value\"}} with {key} as each key"
            );
            return self.reject(item, || {
                Violation::of(path, "type", message).quoting(item.at(index).raw())
            });
        }
        self.count_form(true, |sent| sent.entries);
        let mut keys = Keys::default();
        self.out.push('{');
        for (key, pair) in names.iter().flatten().zip(item.items()) {
            self.entry(entry, key, pair.get("value"), path, &mut keys);
        }
        self.out.push('}');
        self.distinct(node, &keys, path);
    }

    fn entry(
        &mut self,
        entry: &'a (Node, Node),
        key: &str,
        value: Item<'_>,
        map: &Path<'_>,
        keys: &mut Keys,
    ) {
        let path = map.key(key);
        self.reserved(key, map);
        if entry.0.flat == Some(Flat::Doubled) {
            self.doubled(key, map);
        }
        self.separate();
        let start = self.mark();
        if matches!(entry.0.kind, Kind::String(None)) && entry.0.probes.is_empty() {
            quote(key, &mut self.out);
        } else {
            // The key is read as a value of its own type, and put back in quotes if that is a number.
            let plain =
                number::is_number(key) && number::integer(key).is_some_and(|digits| digits == key);
            let numeric = plain && matches!(self.shape.resolve(&entry.0).kind, Kind::Integer(_));
            let mut text = String::new();
            if numeric {
                text.push_str(key)
            } else {
                quote(key, &mut text)
            }
            self.out.extend(numeric.then_some('"'));
            self.read(
                &entry.0,
                Doc::trusted(&text).as_ref().map_or(Item::ABSENT, Doc::root),
                &path,
            );
            self.out.extend(numeric.then_some('"'));
        }
        keys.faulty |= self.findings.count > start.findings;
        keys.spans.push(start.out..self.out.len());
        self.out.push(':');
        self.read(&entry.1, value, &path);
    }

    /// Reports a key that equals an earlier one, as text or as the key's type sees it.
    fn distinct(&mut self, node: &Node, keys: &Keys, path: &Path<'_>) {
        if keys.spans.len() < 2 || self.effort.is_spent() {
            return;
        }
        let texts = || keys.spans.iter().map(|span| &self.out[span.clone()]);
        let mut seen = HashSet::with_capacity(keys.spans.len());
        let by_type = node
            .probes
            .iter()
            .filter(|_| !keys.faulty)
            .filter_map(|probe| match probe.test {
                Test::Repeat(repeat) => {
                    repeat(&format!("[{}]", texts().collect::<Vec<_>>().join(",")))
                }
                _ => None,
            });
        if let Some(key) = texts()
            .position(|key| !seen.insert(key))
            .into_iter()
            .chain(by_type)
            .next()
            .and_then(|at| texts().nth(at))
        {
            let key = Doc::trusted(key)
                .map(|doc| doc.root().text().into_owned())
                .unwrap_or_default();
            self.findings
                .add(|| Violation::of(&path.key(&key), "duplicate_key", "this key is repeated"));
        }
    }

    fn doubled(&mut self, key: &str, object: &Path<'_>) {
        let message = "the Rust type would hold this key twice, once in a flattened map";
        self.findings
            .add(|| Violation::of(&object.key(key), "duplicate_key", message));
    }

    /// The field that `key` names. Fields mostly come in order, so `likely` is tried first.
    fn position(&mut self, object: &'a Object, key: &str, likely: usize) -> Option<usize> {
        if object
            .props
            .get(likely)
            .is_some_and(|prop| prop.name == key)
        {
            return Some(likely);
        }
        self.lookup.field(object, key)
    }
}
