//! Keeps the readings of a source, and finds their places by their value.

use std::collections::HashMap;
use std::ops::Range;

use super::value::{Date, Number};

/// One way to read a mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Reading {
    /// It is this number.
    Number(Number),
    /// It may be this number.
    MaybeNumber(Number),
    /// It is this number in a field that cannot be negative, and may be in any other.
    Bracketed(Number),
    /// It may be this number times a scale that we do not know.
    Scalable(Number),
    /// It is this date. A year below 100 is one of two digits.
    Date(Date),
    /// It may be this date, or any date that has the parts which are not zero.
    MaybeDate(Date),
}

impl Reading {
    pub(super) fn number(number: Number, is_sure: bool) -> Self {
        if is_sure {
            Self::Number(number)
        } else {
            Self::MaybeNumber(number)
        }
    }

    pub(super) fn date(date: Date, is_sure: bool) -> Self {
        if is_sure {
            Self::Date(date)
        } else {
            Self::MaybeDate(date)
        }
    }
}

/// Readings as they are found. Each is stored once, however often it occurs.
#[derive(Default)]
pub(super) struct Found {
    ids: HashMap<Reading, usize>,
    places: Vec<(usize, Range<u32>)>,
}

impl Found {
    pub(super) fn add(&mut self, reading: Reading, place: Range<u32>) {
        let next = self.ids.len();
        let id = *self.ids.entry(reading).or_insert(next);
        self.places.push((id, place));
    }

    pub(super) fn into_table(mut self) -> Table {
        (self.places).sort_unstable_by_key(|(id, place)| (*id, place.start, place.end));
        self.places.dedup_by_key(|(id, place)| (*id, place.start));
        let mut starts = vec![0];
        for same in self.places.chunk_by(|a, b| a.0 == b.0) {
            starts.push(starts[starts.len() - 1] + same.len());
        }
        let mut places: Vec<_> = self.places.into_iter().map(|(_, place)| place).collect();
        places.shrink_to_fit();
        Table {
            ids: self.ids,
            starts,
            places,
        }
    }
}

/// The places of each reading, in ascending order.
pub(super) struct Table {
    ids: HashMap<Reading, usize>,
    /// Where the places of each id start, and where the last ones end.
    starts: Vec<usize>,
    places: Vec<Range<u32>>,
}

impl Table {
    pub(super) fn places(&self, reading: Reading) -> &[Range<u32>] {
        match self.ids.get(&reading) {
            Some(&id) => &self.places[self.starts[id]..self.starts[id + 1]],
            None => &[],
        }
    }

    /// Makes the table in which each reading is replaced. Gives `None` if that changes nothing.
    pub(super) fn changed(&self, change: impl Fn(Reading) -> Option<Reading>) -> Option<Self> {
        if self.ids.keys().all(|&it| change(it) == Some(it)) {
            return None;
        }
        let mut found = Found::default();
        for &reading in self.ids.keys() {
            if let Some(changed) = change(reading) {
                for place in self.places(reading) {
                    found.add(changed, place.clone());
                }
            }
        }
        Some(found.into_table())
    }
}

/// A set of offsets in a text.
#[derive(Default)]
pub(super) struct Offsets(Vec<u64>);

impl Offsets {
    /// Adds those that lie between the ends of `range`.
    pub(super) fn add_inside(&mut self, range: Range<usize>) {
        self.0.resize(self.0.len().max(range.end / 64 + 1), 0);
        for offset in range.skip(1) {
            self.0[offset / 64] |= 1 << (offset % 64);
        }
    }

    pub(super) fn has(&self, offset: usize) -> bool {
        (self.0.get(offset / 64)).is_some_and(|bits| bits >> (offset % 64) & 1 == 1)
    }
}
