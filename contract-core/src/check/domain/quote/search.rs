//! Finds values in one source. However many there are, it reads the source only a few times.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::folded::{Folded, Folding};
use crate::json::{Doc, Item};

/// Looking for all the values of a reply at once costs about as much as this many single searches
/// in the source, and this many in a text as long as the reply.
const SEARCHES_PER_BATCH: usize = 8;
const REPLIES_PER_BATCH: usize = 256;

pub(super) struct Search {
    folded: Folded,
    /// Where each needle that has been looked for first starts in the folded source, if anywhere.
    starts: HashMap<Vec<u8>, Option<usize>>,
    /// What the single searches have cost, in bytes. This is `None` once the batch has run.
    searched: Option<usize>,
}

impl Search {
    pub(super) fn new(source: &str, folding: Folding) -> Self {
        Self {
            folded: Folded::new(source, folding),
            starts: HashMap::new(),
            searched: Some(0),
        }
    }

    /// Gives the first place of `value` in the source. `json_ahead` holds the values that may be
    /// asked for next. It changes how long they take, and never what is found.
    pub(super) fn find(
        &mut self,
        source: &str,
        value: &str,
        json_ahead: Option<&str>,
    ) -> Option<Range<usize>> {
        let needle = self.folded.folding.needle(value)?;
        let length = needle.len();
        let start = match self.starts.get(&needle) {
            Some(known) => *known,
            None => self.find_one(needle, json_ahead),
        }?;
        self.folded.place(source, start..start + length)
    }

    fn find_one(&mut self, needle: Vec<u8>, json_ahead: Option<&str>) -> Option<usize> {
        let size = self.folded.bytes.len();
        let start = memchr::memmem::find(&self.folded.bytes, &needle);
        self.starts.insert(needle, start);
        if let (Some(searched), Some(json)) = (&mut self.searched, json_ahead) {
            *searched = searched.saturating_add(size);
            let batch_cost = size
                .saturating_mul(SEARCHES_PER_BATCH)
                .saturating_add(json.len().saturating_mul(REPLIES_PER_BATCH));
            if *searched > batch_cost {
                self.searched = None;
                self.find_all(self.needles_in(json));
            }
        }
        start
    }

    fn needles_in(&self, json: &str) -> Vec<Vec<u8>> {
        let Some(doc) = Doc::trusted(json) else {
            return Vec::new();
        };
        let is_scalar = |item: &Item<'_>| !item.is_container();
        let mut needles = HashSet::new();
        for item in doc.root().descendants().filter(is_scalar) {
            let value = item.str().unwrap_or(item.raw().into());
            needles.extend(self.folded.folding.needle(&value));
        }
        needles.retain(|needle| needle.len() <= self.folded.bytes.len());
        needles.into_iter().collect()
    }

    /// Looks for all of `needles` in one pass, or in a few if they occur very often.
    fn find_all(&mut self, mut needles: Vec<Vec<u8>>) -> Option<()> {
        let haystack = &self.folded.bytes;
        while !needles.is_empty() {
            let automaton = AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::ContiguousNFA))
                .prefilter(false)
                .build(&needles)
                .ok()?;
            let mut starts = vec![None; needles.len()];
            let mut matches = automaton.try_find_overlapping_iter(haystack).ok()?;
            // Needles that hold each other can match many times at each place. Past this number,
            // it is quicker to start again without those that have been found.
            for found in matches.by_ref().take(haystack.len()) {
                starts[found.pattern().as_usize()].get_or_insert(found.start());
            }
            let is_complete = matches.next().is_none();
            for (needle, start) in std::mem::take(&mut needles).into_iter().zip(starts) {
                if start.is_some() || is_complete {
                    self.starts.insert(needle, start);
                } else {
                    needles.push(needle);
                }
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_finds_what_single_searches_find() {
        let source = format!("{}b 1,250 c", "a ".repeat(400));
        let mut values: Vec<_> = (1..12).map(|count| "a ".repeat(count)).collect();
        values.extend(["a b", "c", "250", "1,250", "1250", "d", ""].map(String::from));
        let json = serde_json::to_string(&values).unwrap();
        for folding in [Folding::Words, Folding::Numbers] {
            let mut batch = Search::new(&source, folding);
            batch.find_all(batch.needles_in(&json)).unwrap();
            assert!(batch.starts.len() > 1);
            for value in &values {
                let single = Search::new(&source, folding).find(&source, value, None);
                assert_eq!(batch.find(&source, value, None), single, "{value}");
            }
        }
    }
}
