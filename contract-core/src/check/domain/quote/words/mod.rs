//! Finds strings in a source, as a person who copies them would.
//!
//! [`fold`] drops what differs only in print, with [`markup`], [`entities`] and [`letters`].
//! [`borders`] says where a quote may begin and end, with [`joins`] and [`addresses`].
//! [`index`] gives the few places at which a value may stand, and [`compare`] decides on each.

mod addresses;
mod borders;
mod compare;
mod entities;
mod fold;
mod index;
mod joins;
mod letters;
mod markup;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::mentions::Mentions;
pub(crate) use compare::Needle;
pub(super) use entities::entity;
use fold::{Case, Folded, IN_AMOUNT};
use index::{FEW, Index, Start};
pub(super) use markup::Markup;

/// The words of one source. It is read once, and then serves any number of checks.
pub(crate) struct Words {
    folded: Folded,
    index: Index,

    sifted: Mutex<Sifted>,
    in_any_case: OnceLock<Box<Words>>,
}

/// The true starts of the values that have many false ones, as `0` has in a table of `0.00`.
#[derive(Default)]
struct Sifted {
    starts: HashMap<Needle, Arc<[u32]>>,
    size: usize,
}

/// A search gave up, since it met more than a few places that do not have the value.
struct TooManyMisses;

impl Words {
    /// `mentions` are those of the same source, and say where its amounts are.
    pub(crate) fn read(source: &str, mentions: &Mentions) -> Self {
        Self::with_case(source, Case::Kept, &|offset| mentions.is_inside(offset))
    }

    fn with_case(source: &str, case: Case, is_in_amount: &dyn Fn(usize) -> bool) -> Self {
        let mut folded = Folded::new(source, case);
        borders::mark(&mut folded, is_in_amount);
        Self {
            index: Index::new(&folded),
            folded,
            sifted: Mutex::default(),
            in_any_case: OnceLock::new(),
        }
    }

    /// Gives the first place of a value that lies wholly `within` these bytes of the source.
    pub(crate) fn next(&self, needle: &Needle, within: Range<usize>) -> Option<Range<usize>> {
        let candidates = self.index.candidates(&needle.key);
        let search = |starts: &[u32]| self.search(needle, starts, &within);
        search(candidates)
            .or_else(|TooManyMisses| search(&self.sift(needle, candidates)))
            .ok()?
    }

    /// Gives the first place `within` the source that differs from `value` only in letter case.
    /// `source` is the text that was read.
    pub(crate) fn in_any_case(
        &self,
        source: &str,
        value: &str,
        within: Range<usize>,
    ) -> Option<Range<usize>> {
        let needle = Needle::with_case(value, Case::Ignored)?;
        let words = self.in_any_case.get_or_init(|| {
            let places = (0..self.folded.text.len()).filter(|at| self.folded.has(*at, IN_AMOUNT));
            let in_amounts = Vec::from_iter(places.map(self.folded.source_starts()));
            let is_in_amount = |offset| in_amounts.binary_search(&offset).is_ok();
            Box::new(Self::with_case(source, Case::Ignored, &is_in_amount))
        });
        words.next(&needle, within)
    }

    fn search(
        &self,
        needle: &Needle,
        starts: &[u32],
        within: &Range<usize>,
    ) -> Result<Option<Range<usize>>, TooManyMisses> {
        let source = |start: &u32| self.start(*start).source as usize;
        let later = &starts[starts.partition_point(|start| source(start) < within.start)..];
        let mut misses = 0;
        for &start in later.iter().take_while(|start| source(start) < within.end) {
            match self.place_at(needle, start) {
                // A mark of Markdown that the value starts with may lie before the range.
                Some(place) if place.start < within.start => {}
                Some(place) => return Ok((place.end <= within.end).then_some(place)),
                None if misses == FEW => return Err(TooManyMisses),
                None => misses += 1,
            }
        }
        Ok(None)
    }

    fn start(&self, start: u32) -> Start {
        self.index.starts[start as usize]
    }

    fn place_at(&self, needle: &Needle, start: u32) -> Option<Range<usize>> {
        let start = self.start(start);
        self.index.has_key(start, &needle.key).then_some(())?;
        needle.place_at(&self.folded, start.at as usize)
    }

    /// Tries all of a value's candidates once, however often the value is asked for.
    fn sift(&self, needle: &Needle, candidates: &[u32]) -> Arc<[u32]> {
        let sifted = || self.sifted.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(starts) = sifted().starts.get(needle) {
            return Arc::clone(starts);
        }
        let is_true = |start: &u32| self.place_at(needle, *start).is_some();
        let starts: Arc<[u32]> = candidates.iter().copied().filter(is_true).collect();
        let mut sifted = sifted();
        // A source may serve replies without end, so what it keeps is held to its own size.
        if sifted.size > 4 * self.folded.text.len() {
            *sifted = Sifted::default();
        }
        sifted.size += starts.len() + needle.size();
        sifted.starts.insert(needle.clone(), Arc::clone(&starts));
        starts
    }
}
