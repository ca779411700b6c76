//! What one check knows of its quotes: the places where each may stand.
//!
//! A value that quotes a sibling narrows the sibling's places to those that hold it. So an evidence
//! that occurs twice must hold all its values at one of the two. Each list is worked out once, however
//! many values need it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::kinds::Quoted;
use super::reading::Reading;
use super::sought::Identity;

/// The most places that a check keeps, for each byte that it looks in and besides. Only values that
/// hold each other many times over have more, and each then keeps its first [`FEWEST`].
const PLACES_PER_BYTE: usize = 4;
const PLACES_BESIDES: usize = 1 << 20;
const FEWEST: usize = 16;

/// Some bytes of a source. There is at least one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Place {
    pub(super) const ALL: Self = Self {
        start: 0,
        end: u32::MAX,
    };

    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Says which of one value's `places` lie in this one.
    pub(super) fn holds_of(self, places: &[Self]) -> Range<usize> {
        let start = places.partition_point(|place| place.start < self.start);
        start..start + places[start..].partition_point(|place| place.end <= self.end)
    }

    /// Says which of one value's `places` this one lies in.
    fn is_held_by(self, places: &[Self]) -> Range<usize> {
        let start = places.partition_point(|place| place.end < self.end);
        start..start + places[start..].partition_point(|place| place.start <= self.start)
    }
}

/// Some places of one value, in ascending order, as a range of [`Claims::places`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct List {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl List {
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(super) fn len(self) -> u32 {
        self.end - self.start
    }
}

/// That a value stands at one of a list of places.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub(super) list: List,
    pub(super) source: usize,
    /// The claim of the sibling that it must lie in.
    pub(super) sibling: Option<u32>,
    pub(super) is_key: bool,
}

pub(super) struct Source {
    /// An address names a text only while that lives. So every source is borrowed from the context,
    /// which outlives the check.
    pub(super) address: (usize, usize),
    pub(super) reading: Arc<Reading>,
    /// The bytes in which places count.
    pub(super) ranges: Vec<Range<usize>>,
    pub(super) is_window: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Relation {
    LiesIn,
    Holds,
}

#[derive(Default)]
pub(super) struct Claims {
    pub(super) sources: Vec<Source>,
    pub(super) places: Vec<Place>,
    claims: Vec<Claim>,
    /// The claim that all equal values of a source share, by whether they are keys.
    by_value: HashMap<(usize, Identity, bool), u32>,
    narrowed: HashMap<(List, Relation, List), List>,
}

impl Claims {
    pub(super) fn get(&self, id: u32) -> Claim {
        self.claims[id as usize]
    }

    pub(super) fn count(&self) -> usize {
        self.claims.len()
    }

    pub(super) fn add(&mut self, claim: Claim) -> u32 {
        self.claims.push(claim);
        self.claims.len() as u32 - 1
    }

    /// Gives the claim to all places of a value. Its list is empty if there are none.
    pub(super) fn of_value(&mut self, source: usize, value: &Quoted<'_>, is_key: bool) -> u32 {
        let key = (source, Identity::of(value), is_key);
        if let Some(&id) = self.by_value.get(&key) {
            return id;
        }
        let Source {
            reading, ranges, ..
        } = &self.sources[source];
        let found = reading.places(value, ranges, self.room());
        let list = self.add_list(found);
        let id = self.add(Claim {
            list,
            source,
            sibling: None,
            is_key,
        });
        self.by_value.insert(key, id);
        id
    }

    /// Claims the places of `value` that lie in one of `sibling`, unless there are none.
    pub(super) fn inside(&mut self, value: u32, sibling: u32) -> Option<u32> {
        let (value, outer) = (self.get(value), self.current(sibling));
        let list = self.narrow(value.list, Relation::LiesIn, outer);
        if list.len() == 0 {
            return None;
        }
        let (mut inner, mut around) = (list, Some(sibling));
        while let Some(id) = around {
            let outer = self.current(id);
            inner = self.narrow(outer, Relation::Holds, inner);
            self.claims[id as usize].list = inner;
            around = self.get(id).sibling;
        }
        let sibling = Some(sibling);
        Some(self.add(Claim {
            list,
            sibling,
            ..value
        }))
    }

    /// Gives the places that a claim still has, now that others may have narrowed its sibling.
    pub(super) fn current(&mut self, id: u32) -> List {
        let Claim { list, sibling, .. } = self.get(id);
        let Some(sibling) = sibling else {
            return list;
        };
        let outer = self.current(sibling);
        self.narrow(list, Relation::LiesIn, outer)
    }

    /// Gives the places of `list` that have `relation` to one of `others`. It goes through the shorter
    /// of the two.
    fn narrow(&mut self, list: List, relation: Relation, others: List) -> List {
        let key = (list, relation, others);
        if let Some(&narrowed) = self.narrowed.get(&key) {
            return narrowed;
        }
        let (places, others) = (&self.places[list.range()], &self.places[others.range()]);
        let mut kept = Vec::new();
        if places.len() <= others.len() {
            kept.extend(places.iter().filter(|place| match relation {
                Relation::LiesIn => !place.is_held_by(others).is_empty(),
                Relation::Holds => !place.holds_of(others).is_empty(),
            }));
        } else {
            let mut rest = places;
            for other in others {
                let found = match relation {
                    Relation::LiesIn => other.holds_of(rest),
                    Relation::Holds => other.is_held_by(rest),
                };
                kept.extend_from_slice(&rest[found.clone()]);
                rest = &rest[found.end..];
            }
        }
        kept.truncate(self.room());
        let narrowed = self.add_list(kept);
        self.narrowed.insert(key, narrowed);
        narrowed
    }

    /// Says how many places the next list may have.
    fn room(&self) -> usize {
        let bytes: usize = self
            .sources
            .iter()
            .flat_map(|it| &it.ranges)
            .map(Range::len)
            .sum();
        let most = bytes
            .saturating_mul(PLACES_PER_BYTE)
            .saturating_add(PLACES_BESIDES);
        most.min(i32::MAX as usize)
            .saturating_sub(self.places.len())
            .max(FEWEST)
    }

    fn add_list(&mut self, places: Vec<Place>) -> List {
        let start = self.places.len() as u32;
        self.places.extend(places);
        let end = self.places.len() as u32;
        List { start, end }
    }
}
