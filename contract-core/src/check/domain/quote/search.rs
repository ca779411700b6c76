//! Finds values in one source. However many there are, it reads the source only a few times.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::folded::{Folded, Folding};
use crate::json::{Doc, Item};

/// Looking for all the values of a reply at once costs about as much as this many single searches
/// in the source, and this many in a text as long as the reply.
const SEARCHES_PER_BATCH: usize = 8;
const REPLIES_PER_BATCH: usize = 256;

/// An automaton takes some fifty times the memory of its needles. So one is made for at most this
/// share of the reply, unless that is below the least size.
const AUTOMATA_PER_REPLY: usize = 16;
const LEAST_AUTOMATON: usize = 16 << 10;

/// The start of a needle that does not occur.
const NOWHERE: usize = usize::MAX;

pub(super) struct Search {
    folded: Folded,
    /// Where each needle that has been looked for first starts in the folded source. The key is
    /// the needle's hash under a random seed, which takes far less memory than the needle does.
    starts: HashMap<u64, usize>,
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
        let start = match self.starts.get(&self.key(&needle)) {
            Some(&NOWHERE) => return None,
            // A hash alone must never accept a value.
            Some(&start) if self.folded.bytes[start..].starts_with(&needle) => start,
            _ => self.find_one(&needle, json_ahead)?,
        };
        self.folded.place(source, start..start + length)
    }

    fn key(&self, needle: &[u8]) -> u64 {
        self.starts.hasher().hash_one(needle)
    }

    fn find_one(&mut self, needle: &[u8], json_ahead: Option<&str>) -> Option<usize> {
        let size = self.folded.bytes.len();
        let start = memchr::memmem::find(&self.folded.bytes, needle);
        self.starts
            .insert(self.key(needle), start.unwrap_or(NOWHERE));
        if let (Some(searched), Some(json)) = (&mut self.searched, json_ahead) {
            *searched = searched.saturating_add(size);
            let batch_cost = size
                .saturating_mul(SEARCHES_PER_BATCH)
                .saturating_add(json.len().saturating_mul(REPLIES_PER_BATCH));
            if *searched > batch_cost {
                self.searched = None;
                self.find_values_of(json);
            }
        }
        start
    }

    /// Looks for each scalar of `json`, many at a time.
    fn find_values_of(&mut self, json: &str) -> Option<()> {
        let doc = Doc::trusted(json)?;
        let most_bytes = (json.len() / AUTOMATA_PER_REPLY).max(LEAST_AUTOMATON);
        let is_scalar = |item: &Item<'_>| !item.is_container();
        let (mut needles, mut bytes) = (HashSet::new(), 0);
        for item in doc.root().descendants().filter(is_scalar) {
            let value = item.str().unwrap_or(item.raw().into());
            let Some(needle) = self.folded.folding.needle(&value) else {
                continue;
            };
            let length = needle.len();
            // So few needles can be this long that a single search for each costs no more.
            let is_wanted = length <= self.folded.bytes.len().min(most_bytes)
                && !self.starts.contains_key(&self.key(&needle));
            if is_wanted && needles.insert(needle) {
                bytes += length;
            }
            if bytes >= most_bytes {
                self.find_all(needles.drain().collect())?;
                bytes = 0;
            }
        }
        self.find_all(needles.into_iter().collect())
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
                    self.starts
                        .insert(self.key(&needle), start.unwrap_or(NOWHERE));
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
            batch.find_values_of(&json).unwrap();
            assert!(batch.starts.len() > 1);
            for value in &values {
                let single = Search::new(&source, folding).find(&source, value, None);
                assert_eq!(batch.find(&source, value, None), single, "{value}");
            }
        }
    }
}
