//! Sorts the quotes of a value into records, and the records into lists, by their paths.
//!
//! An item of a list or an entry of a map is a record, and so is the root. A list of plain values
//! inside an item is a part of that item.

use std::ops::Range;

use crate::json::path_tree::{PathId, PathTree};
use crate::verdict::QuoteRow;

/// Past this many, the plain values of a list are each a record, since laying out a record takes
/// memory for all its fields at once.
const MOST_PARTS: u32 = 1024;

/// The paths of a value, with those that are entries of a map whose keys are quotes.
pub(super) struct Outline<'a> {
    pub(super) paths: &'a PathTree,
    /// In ascending order.
    pub(super) entries: Vec<PathId>,
}

/// Some quotes, in the order of their records.
pub(super) struct Records {
    rows: Vec<u32>,
    /// Where each record ends in `rows`.
    ends: Vec<u32>,
    /// The records of each outermost list.
    pub(super) lists: Vec<Range<usize>>,
}

impl Outline<'_> {
    /// Gives the items and entries that `path` is or lies in, the innermost first.
    fn items_around(&self, path: PathId) -> impl Iterator<Item = PathId> {
        let is_item =
            |id: &PathId| self.paths.is_index(*id) || self.entries.binary_search(id).is_ok();
        std::iter::successors(Some(path), |&id| self.paths.parent(id)).filter(is_item)
    }

    fn record_of(&self, path: PathId) -> PathId {
        let mut items = self.items_around(path);
        match items.next() {
            Some(item) if item == path && self.paths.is_among_first(MOST_PARTS, item) => {
                items.next().unwrap_or(item)
            }
            Some(item) => item,
            None => PathId::ROOT,
        }
    }

    /// Gives the list that the record of `path` is an item of.
    pub(super) fn list_of(&self, path: PathId) -> Option<PathId> {
        self.paths.parent(self.record_of(path))
    }

    /// Says in how many records the record of `path` lies.
    pub(super) fn depth_of(&self, path: PathId) -> usize {
        self.items_around(self.record_of(path)).count()
    }

    /// Sorts the quotes that have these indexes. It uses the `end` of each as room to work in.
    pub(super) fn records(&self, quotes: &mut [QuoteRow], mut rows: Vec<u32>) -> Records {
        for &row in &rows {
            let quote = &mut quotes[row as usize];
            quote.end = self.record_of(quote.path).index() as u32;
        }
        let record = |row: &u32| PathId::from_index(quotes[*row as usize].end);
        // A rule that runs on JSON adds a path a second time, so ids alone do not tell.
        let order = |a: &u32, b: &u32| self.paths.compare(record(a), record(b));
        rows.sort_unstable_by(|a, b| order(a, b).then(a.cmp(b)));

        let mut ends = Vec::with_capacity(rows.len());
        let mut lists: Vec<Range<usize>> = Vec::new();
        let (mut end, mut last_list) = (0, None);
        for fields in rows.chunk_by(|a, b| order(a, b).is_eq()) {
            end += fields.len() as u32;
            ends.push(end);
            let outermost = self.items_around(record(&fields[0])).last();
            let list = outermost.and_then(|item| self.paths.parent(item));
            let goes_on = list
                .zip(last_list)
                .is_some_and(|(a, b)| self.paths.compare(a, b).is_eq());
            match lists.last_mut() {
                Some(last) if goes_on => last.end += 1,
                _ => lists.push(ends.len() - 1..ends.len()),
            }
            last_list = list;
        }
        Records { rows, ends, lists }
    }
}

impl Records {
    /// Gives the indexes of the quotes of one record. There is at least one.
    pub(super) fn rows(&self, record: usize) -> &[u32] {
        let start = record.checked_sub(1).map_or(0, |last| self.ends[last]);
        &self.rows[start as usize..self.ends[record] as usize]
    }
}
