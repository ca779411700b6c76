//! Finds the best site for each record of one list.

use std::collections::HashMap;

use super::super::claims::List;
use super::site::{Ground, NEAR, Site};

/// A field with no more places than this has all of them tried.
const FEW: u32 = 32;

/// The most fields of a record whose places are tried as its core. The rarest may be headings.
const ANCHORS: usize = 8;

/// Past the first [`FEW`] of a field, trials are paid for from a sum to which each record adds this
/// many. So a short reply is searched in full, and the time grows only as the reply does.
const TRIALS_PER_RECORD: usize = 128;
const FIRST_TRIALS: usize = 16 << 10;

/// Where the order of the list suggests that a record stands.
#[derive(Clone, Copy)]
pub(super) enum Expected {
    /// From the start of the record before it, up to that of the next which is sure.
    Between(u32, u32),
    /// Near the first of the records inside it.
    Near(u32),
}

pub(super) struct Chooser<'a> {
    pub(super) ground: Ground<'a>,
    /// What is left of the sum. A trial costs one for each field.
    spare: usize,
    /// The cheapest layout of this round. Records of one list look alike, so a search of many places
    /// ends at one that is as good.
    cheapest: Option<u64>,
    /// For each list of places, the first that may still be free.
    first_free: HashMap<List, u32>,
}

impl<'a> Chooser<'a> {
    pub(super) fn new(ground: Ground<'a>, quotes: usize) -> Self {
        Self {
            ground,
            spare: FIRST_TRIALS + TRIALS_PER_RECORD.saturating_mul(quotes),
            cheapest: None,
            first_free: HashMap::new(),
        }
    }

    pub(super) fn start_round(&mut self) {
        self.ground.round += 1;
        self.cheapest = None;
        self.first_free = HashMap::new();
    }

    /// Takes the site of a record that stands on one line, if only one line has all its fields.
    pub(super) fn take_sure(&mut self, fields: &[List]) -> Option<Site> {
        let (anchor, list) = fields.iter().enumerate().min_by_key(|(_, it)| it.len())?;
        if list.len() > if fields.len() == 1 { 1 } else { FEW } {
            return None;
        }
        let mut sure: Option<Site> = None;
        for index in list.start..list.end {
            let site = self.ground.site(fields, (anchor, index), NEAR);
            match (&sure, site.filter(|site| site.layout < NEAR)) {
                (Some(sure), Some(site)) if sure.start != site.start => return None,
                (None, site) => sure = site,
                _ => {}
            }
        }
        sure.map(|site| self.take(site, fields))
    }

    /// Takes the site that is laid out best. Of such it prefers one that is free, then one that is
    /// `expected`, and then the one whose fields lie nearest together.
    pub(super) fn take_best(&mut self, fields: &[List], expected: Expected) -> Option<Site> {
        let mut anchors: Vec<_> = (0..fields.len()).collect();
        anchors.sort_by_key(|&field| (fields[field].len(), fields[field].start));
        anchors.dedup_by_key(|field| fields[*field]);
        let mut best = None;
        for &anchor in anchors.iter().take(ANCHORS) {
            self.search(fields, anchor, expected, &mut best);
            // A line that has all the fields has this one too.
            if best.as_ref().is_some_and(|best| best.layout < NEAR) {
                break;
            }
        }
        best.map(|site| self.take(site, fields))
    }

    /// Tries the places of one field, from where the record is expected and round to there again.
    fn search(
        &mut self,
        fields: &[List],
        anchor: usize,
        expected: Expected,
        best: &mut Option<Site>,
    ) {
        let list = fields[anchor];
        let first = match expected {
            Expected::Between(start, _) => self.ground.first_from(list, start),
            Expected::Near(byte) => self.ground.first_from(list, byte).saturating_sub(1),
        };
        let first = first.max(list.start);
        let free = self.first_free(list);
        let unpaid = if fields.len() == 1 && free.is_none() {
            1
        } else {
            FEW
        };
        let mut in_turn = (first..list.end).chain(list.start..first);
        let soonest = in_turn.clone().take(unpaid as usize);
        in_turn.nth(unpaid as usize - 1);
        for (count, index) in (0..).zip(soonest.chain(free).chain(in_turn)) {
            if count > unpaid || (count == unpaid && free.is_none()) {
                if fields.len() == 1 || self.spare < fields.len() {
                    return;
                }
                self.spare -= fields.len();
            }
            let most = best.as_ref().map_or(u64::MAX, |best| best.layout);
            if let Some(site) = self.ground.site(fields, (anchor, index), most)
                && best
                    .as_ref()
                    .is_none_or(|best| cost(&site, expected) < cost(best, expected))
            {
                *best = Some(site);
            }
            let is_good =
                |best: &Site| best.taken == 0 && best.layout <= self.cheapest.unwrap_or(0);
            let has_both_sides = count > 0 || matches!(expected, Expected::Between(..));
            if list.len() > FEW && has_both_sides && best.as_ref().is_some_and(is_good) {
                return;
            }
        }
    }

    fn first_free(&mut self, list: List) -> Option<u32> {
        let first = self.first_free.entry(list).or_insert(list.start);
        while *first < list.end && self.ground.is_taken(*first) {
            *first += 1;
        }
        (*first < list.end).then_some(*first)
    }

    fn take(&mut self, mut site: Site, fields: &[List]) -> Site {
        self.ground.take(&site);
        self.cheapest = Some(site.layout.min(self.cheapest.unwrap_or(u64::MAX)));
        // Equal fields have their places in order. The places of one list are next to each other.
        let mut by_list: Vec<_> = (0..fields.len()).collect();
        by_list.sort_by_key(|&field| fields[field].start);
        let mut ascending = site.picks.clone();
        ascending.sort_unstable();
        for (field, pick) in by_list.into_iter().zip(ascending) {
            site.picks[field] = pick;
        }
        site
    }
}

fn cost(site: &Site, expected: Expected) -> (u64, usize, u64, u64) {
    let surprise = match expected {
        Expected::Between(start, end) if (start..=end).contains(&site.start) => 0,
        Expected::Between(..) => 1 + site.to_headings,
        Expected::Near(byte) => byte.abs_diff(site.start).into(),
    };
    (site.layout, site.taken, surprise, site.gaps)
}
