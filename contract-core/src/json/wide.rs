//! An index of the keys of wide objects. Without it, looking up each key would take quadratic time.

use std::collections::HashMap;

use super::{Doc, Item};

/// An object with more members than this is looked up by the index.
pub(super) const WIDE: usize = 32;

/// The sorted keys of each wide object, by the object's offset.
pub(super) type Index = HashMap<usize, Vec<u32>>;

impl<'a> Item<'a> {
    /// [`Item::get`] for a wide object. The first call builds the document's index.
    pub(super) fn get_by_index(self, key: &str) -> Option<Item<'a>> {
        let doc = self.doc?;
        let places = doc
            .index
            .get_or_init(|| doc.index_keys())
            .get(&self.offset())?;
        let first = places.partition_point(|&place| *self.token_at(place as usize).text() < *key);
        let place = *places.get(first)? as usize;
        if self.token_at(place).text() != key {
            return None;
        }
        Some(self.token_at(place + 1))
    }

    /// Where this object's keys stand among its tokens, in the order of their text.
    fn sorted_keys(self) -> Vec<u32> {
        let mut keys = Vec::new();
        let mut place = 1;
        for (key, value) in self.members() {
            keys.push((key, place as u32));
            place += 1 + value.weight();
        }
        // Of two equal keys the earlier comes first, as in a search.
        keys.sort_unstable();
        keys.into_iter().map(|(_, place)| place).collect()
    }
}

impl Doc<'_> {
    fn index_keys(&self) -> Index {
        let mut index = Index::new();
        for item in self.root().descendants() {
            if item.members().nth(WIDE).is_some() {
                index.insert(item.offset(), item.sorted_keys());
            }
        }
        index
    }
}
