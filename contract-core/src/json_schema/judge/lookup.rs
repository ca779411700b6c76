//! Finds the members of an object by name, without reading a wide object again for each name.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::collections::HashMap;

use super::budget;
use crate::json::Item;

/// Up to this many searches, reading the members costs less than building a table of them.
const SEARCHES_WITHOUT_TABLE: usize = 32;

pub(crate) struct Lookup<'a> {
    pub(super) object: Item<'a>,
    searches: Cell<usize>,
    table: OnceCell<HashMap<Cow<'a, str>, Item<'a>>>,
}

impl<'a> Lookup<'a> {
    pub(crate) fn new(object: Item<'a>) -> Self {
        Self {
            object,
            searches: Cell::new(0),
            table: OnceCell::new(),
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<Item<'a>> {
        self.searches.set(self.searches.get() + 1);
        if self.searches.get() > SEARCHES_WITHOUT_TABLE {
            budget::spend(1);
            return self
                .table
                .get_or_init(|| self.object.members().collect())
                .get(key)
                .copied();
        }
        let mut passed = 0;
        let found = self.object.members().find(|(name, _)| {
            passed += 1;
            name == key
        });
        budget::spend(passed);
        found.map(|(_, value)| value)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }
}
