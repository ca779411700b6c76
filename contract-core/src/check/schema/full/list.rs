//! Reads lists and tuples.

use std::cmp::Ordering;

use super::FullReader;
use crate::json::Item;
use crate::json::path::Path;
use crate::shape::Node;
use crate::verdict::Violation;

impl<'a> FullReader<'a, '_> {
    pub(super) fn list(
        &mut self,
        each: &'a Node,
        length: Option<usize>,
        item: Item<'_>,
        path: &Path<'_>,
    ) {
        self.elements(item.items().map(|element| (each, element)), path);
        if let Some(length) = length {
            self.require_length(length, item, path);
        }
    }

    pub(super) fn tuple(&mut self, nodes: &'a [Node], item: Item<'_>, path: &Path<'_>) {
        if item.items().count() != nodes.len() {
            // There is no telling which element was meant for which place, so none is read.
            self.copy(item, path);
            return self.require_length(nodes.len(), item, path);
        }
        self.note_own_form(|sent| sent.numbered);
        self.elements(nodes.iter().zip(item.items()), path);
    }

    /// Whether an object is to be read as the strict spelling of a tuple.
    pub(super) fn is_numbered_tuple(&self, item: Item<'_>) -> bool {
        self.reads(|sent| sent.numbered) && item.get("_0").exists()
    }

    /// Reads a tuple that is spelled `{"_0": .., "_1": ..}`.
    pub(super) fn numbered_tuple(&mut self, nodes: &'a [Node], item: Item<'_>, path: &Path<'_>) {
        let names: Vec<_> = (0..nodes.len()).map(|index| format!("_{index}")).collect();
        if let Some(index) = names.iter().position(|name| !item.get(name).exists()) {
            return self.reject(item, || {
                Violation::of(&path.index(index), "required", "is required, and missing")
            });
        }
        for (key, _) in item.members() {
            if !names.iter().any(|name| *name == key) {
                let known = names.iter().map(String::as_str);
                return self.reject(item, || Violation::unknown_key(path, &key, known));
            }
        }
        self.note_strict_spelling(|sent| sent.numbered);
        let values = names.iter().map(|name| item.get(name));
        self.elements(nodes.iter().zip(values), path);
    }

    /// Writes an array, in which each element is read by the node beside it.
    fn elements<'i>(
        &mut self,
        elements: impl Iterator<Item = (&'a Node, Item<'i>)>,
        path: &Path<'_>,
    ) {
        self.out.push('[');
        for (index, (node, element)) in elements.enumerate() {
            self.separate();
            self.read(node, element, &path.index(index));
        }
        self.out.push(']');
    }

    fn require_length(&mut self, length: usize, item: Item<'_>, path: &Path<'_>) {
        let code = match item.items().count().cmp(&length) {
            Ordering::Equal => return,
            Ordering::Less => "min_items",
            Ordering::Greater => "max_items",
        };
        self.findings
            .add(|| Violation::of(path, code, format!("expected exactly {length} items")));
    }
}
