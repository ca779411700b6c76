//! Gives each quote of an accepted value one of its places. No verdict depends on this.
//!
//! [`records`] groups the quotes, and [`choice`] finds each record the [`site`] where its fields lie
//! nearest together by the source's [`lines`]. A quote of a sibling is then placed inside that.
//!
//! A reply can have a quote for every two bytes, so the work is done in the quotes' own rows. Until
//! the last step, a row's `start` is its claim and its `end` is the index of its place.

mod choice;
pub(super) mod lines;
mod records;
mod site;

use std::collections::HashMap;
use std::ops::Range;

use super::claims::{Claim, Claims, List, Place};
use crate::json::path_tree::{PathId, PathTree};
use crate::verdict::{QuoteRow, QuoteTable};
use choice::{Chooser, Expected};
use records::{Outline, Records};
use site::{Ground, Site, State};

const UNPLACED: u32 = u32::MAX;

/// Turns the claim in each row into a range of its source.
pub(super) fn settle(claims: &Claims, table: &mut QuoteTable) {
    let QuoteTable { paths, rows, .. } = table;
    drop_repeats(claims, paths, rows);
    let keys = rows.iter().filter(|row| claims.get(row.start).is_key);
    let mut entries: Vec<_> = keys.map(|row| row.path).collect();
    entries.sort_unstable();
    let outline = Outline { paths, entries };
    let mut states = vec![State::default(); claims.places.len()];
    for source in 0..claims.sources.len() {
        place_records(claims, source, &outline, rows, &mut states);
    }
    place_inside_siblings(claims, rows);

    // A key has the path of its value, so it is not listed.
    rows.retain(|row| !claims.get(row.start).is_key);
    if claims.sources.iter().any(|source| source.is_window) {
        let is_in_window = |row: &QuoteRow| claims.sources[claims.get(row.start).source].is_window;
        table.in_window = rows.iter().map(is_in_window).collect();
    }
    for row in rows {
        let Place { start, end } = claims.places[row.end as usize];
        (row.start, row.end) = (start, end);
    }
}

/// A rule can run twice on one value: on the JSON that it is read from, and on the value.
fn drop_repeats(claims: &Claims, paths: &PathTree, rows: &mut Vec<QuoteRow>) {
    let compare = |a: u32, b: u32| {
        let (a, b) = (rows[a as usize], rows[b as usize]);
        let value = |row: QuoteRow| {
            (
                claims.get(row.start).list.start,
                claims.get(row.start).is_key,
            )
        };
        value(a)
            .cmp(&value(b))
            .then_with(|| paths.compare(a.path, b.path))
    };
    // Sorting the indexes takes a fraction of the memory that a set of the quotes would.
    let mut order: Vec<u32> = (0..rows.len() as u32).collect();
    order.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    let mut is_repeat = vec![false; order.len()];
    for pair in order.windows(2) {
        is_repeat[pair[1] as usize] = compare(pair[0], pair[1]).is_eq();
    }
    let mut is_repeat = is_repeat.into_iter();
    rows.retain(|_| is_repeat.next() == Some(false));
}

/// Places all that quote one source directly.
fn place_records(
    claims: &Claims,
    source: usize,
    outline: &Outline<'_>,
    rows: &mut [QuoteRow],
    states: &mut [State],
) {
    let mut own = Vec::with_capacity(rows.len());
    own.extend((0..rows.len() as u32).filter(|&row| {
        let claim = claims.get(rows[row as usize].start);
        claim.source == source && claim.sibling.is_none()
    }));
    let count = own.len();
    let records = outline.records(rows, own);
    let reading = &claims.sources[source].reading;
    let ground = Ground {
        text: reading.text(),
        lines: reading.lines(),
        places: &claims.places,
        states,
        round: 0,
        trial: 0,
    };
    let mut placer = Placer {
        claims,
        outline,
        records: &records,
        rows,
        chooser: Chooser::new(ground, count),
        unshared: Vec::new(),
    };
    for list in &records.lists {
        placer.chooser.start_round();
        placer.place_sure(list.clone());
        placer.place_others(list.clone());
        placer.sort_equal_records();
    }
}

struct Placer<'a> {
    claims: &'a Claims,
    outline: &'a Outline<'a>,
    records: &'a Records,
    rows: &'a mut [QuoteRow],
    chooser: Chooser<'a>,
    /// The records of this list that have a site to themselves, each with the start of that.
    unshared: Vec<(usize, u32)>,
}

impl Placer<'_> {
    fn quotes(&self, record: usize) -> impl Iterator<Item = QuoteRow> {
        let rows = self.records.rows(record).iter();
        rows.map(|&row| self.rows[row as usize])
    }

    fn fields(&self, record: usize) -> impl Iterator<Item = List> {
        self.quotes(record)
            .map(|row| self.claims.get(row.start).list)
    }

    fn path(&self, record: usize) -> PathId {
        self.rows[self.records.rows(record)[0] as usize].path
    }

    /// Gives the first byte of a record, if it has been placed.
    fn start(&self, record: usize) -> Option<u32> {
        let placed = self.quotes(record).take_while(|row| row.end != UNPLACED);
        placed
            .map(|row| self.claims.places[row.end as usize].start)
            .min()
    }

    fn set(&mut self, record: usize, picks: impl IntoIterator<Item = u32>) {
        for (&row, pick) in self.records.rows(record).iter().zip(picks) {
            self.rows[row as usize].end = pick;
        }
    }

    fn settle(&mut self, record: usize, site: Site) {
        if !site.is_shared {
            self.unshared.push((record, site.start));
        }
        self.set(record, site.picks);
    }

    /// Records that can stand in only one place go first, so that no other takes that.
    fn place_sure(&mut self, list: Range<usize>) {
        for record in list {
            match self.chooser.take_sure(&Vec::from_iter(self.fields(record))) {
                Some(site) => self.settle(record, site),
                None => self.set(record, std::iter::repeat(UNPLACED)),
            }
        }
    }

    fn place_others(&mut self, list: Range<usize>) {
        let mut last_start = 0;
        let mut next_sure = (list.start, u32::MAX);
        for record in list.clone() {
            if let Some(start) = self.start(record) {
                last_start = start;
                continue;
            }
            if next_sure.0 <= record {
                let sure = (record..list.end).find_map(|next| Some((next, self.start(next)?)));
                next_sure = sure.unwrap_or((list.end, u32::MAX));
            }
            let (next, next_start) = next_sure;
            let depth = |record| self.outline.depth_of(self.path(record));
            let expected = if next == record + 1 && next < list.end && depth(next) > depth(record) {
                Expected::Near(next_start)
            } else {
                Expected::Between(last_start, next_start)
            };
            let fields = Vec::from_iter(self.fields(record));
            match self.chooser.take_best(&fields, expected) {
                Some(site) => {
                    last_start = site.start;
                    self.settle(record, site);
                }
                // Each field has a place, so there is always a site.
                None => self.set(record, fields.iter().map(|list| list.start)),
            }
        }
    }

    /// Has equal records of one list take their sites in the order of the source.
    fn sort_equal_records(&mut self) {
        let unshared = std::mem::take(&mut self.unshared).into_iter();
        let with_list = |(record, start)| (self.outline.list_of(self.path(record)), record, start);
        let mut sites: Vec<_> = unshared.map(with_list).collect();
        let compare = |a: &(_, usize, u32), b: &(Option<PathId>, usize, u32)| {
            Ord::cmp(&a.0, &b.0).then_with(|| self.fields(a.1).cmp(self.fields(b.1)))
        };
        sites.sort_unstable_by(|a, b| compare(a, b).then(a.1.cmp(&b.1)));
        let mut moves = Vec::new();
        for equals in sites.chunk_by(|a, b| compare(a, b).is_eq()) {
            let mut ascending = equals.to_vec();
            ascending.sort_by_key(|&(.., start)| start);
            for (to, from) in equals
                .iter()
                .zip(ascending)
                .filter(|(to, from)| to.1 != from.1)
            {
                moves.push((to.1, Vec::from_iter(self.quotes(from.1).map(|row| row.end))));
            }
        }
        for (record, picks) in moves {
            self.set(record, picks);
        }
    }
}

/// Places each quote of a sibling inside that sibling's place. Equal ones take successive places.
fn place_inside_siblings(claims: &Claims, rows: &mut [QuoteRow]) {
    let sibling = |claim: Claim| claim.sibling.map(|id| claims.get(id));
    let depth = |row: &QuoteRow| {
        std::iter::successors(Some(claims.get(row.start)), |&it| sibling(it)).count()
    };
    let deepest = rows.iter().map(depth).max().unwrap_or(0);
    if deepest < 2 {
        return;
    }
    let mut chosen = vec![None; claims.count()];
    let mut counts: HashMap<(usize, Place, Place), usize> = HashMap::new();
    for level in 1..=deepest {
        for row in rows.iter_mut().filter(|row| depth(row) == level) {
            let claim = claims.get(row.start);
            if let Some(sibling) = claim.sibling {
                let outer = chosen[sibling as usize].unwrap_or(Place::ALL);
                let inside = outer.holds_of(&claims.places[claim.list.range()]);
                row.end = claim.list.start;
                if !inside.is_empty() {
                    let first = claims.places[claim.list.start as usize + inside.start];
                    let count = counts.entry((claim.source, outer, first)).or_default();
                    row.end += (inside.start + *count).min(inside.end - 1) as u32;
                    *count += 1;
                }
            }
            chosen[row.start as usize] = Some(claims.places[row.end as usize]);
        }
    }
}
