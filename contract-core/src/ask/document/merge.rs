//! Makes one list of the records of all the pieces, with each record once.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::compare::Reading;
use super::piece::{Piece, Place, Record};
use super::{cut, holds};

/// Gives the records in the order of the text.
///
/// # Errors
/// Where two pieces differ on a record, this gives a piece around it, for a third reading to settle.
pub(super) fn merge<'a>(
    text: &str,
    pieces: &'a [Piece],
) -> Result<Vec<&'a Record>, Vec<Range<usize>>> {
    let (thirds, mut firsts): (Vec<_>, Vec<_>) = pieces.iter().partition(|piece| piece.settles);
    firsts.sort_by_key(|piece| (piece.range.start, piece.range.end));
    let common = common_places(&firsts);
    let mut groups = Groups::default();
    for piece in firsts {
        groups.add(readings(piece, &common));
    }

    let thirds: HashMap<_, _> = thirds.into_iter().map(|p| (p.range(), p)).collect();
    let (mut records, mut disputed) = (Vec::new(), Vec::new());
    for group in &groups.groups {
        let position = fullest(group).map_or(0, Reading::position);
        if let Some(reading) = undisputed(group, text) {
            records.push((position, reading.record));
            continue;
        }
        let range = piece_around(group, text);
        let third = thirds.get(&range).map(|piece| readings(piece, &common));
        match third.and_then(|third| settled(group, third, text)) {
            Some(record) => records.push((position, record)),
            None => disputed.push(range),
        }
    }
    if !disputed.is_empty() {
        disputed.sort_by_key(|range| (range.start, range.end));
        disputed.dedup();
        return Err(disputed);
    }
    records.sort_by_key(|(position, _)| *position);
    Ok(records.into_iter().map(|(_, record)| record).collect())
}

/// The places that several records of one piece quote, such as a heading.
fn common_places(pieces: &[&Piece]) -> HashSet<Range<usize>> {
    let mut common = HashSet::new();
    for piece in pieces {
        let mut first_user = HashMap::new();
        for (index, record) in piece.records.iter().enumerate() {
            for place in record.places() {
                if *first_user.entry(&place.range).or_insert(index) != index {
                    common.insert(place.range.clone());
                }
            }
        }
    }
    common
}

fn readings<'a>(piece: &'a Piece, common: &HashSet<Range<usize>>) -> Vec<Reading<'a>> {
    let reading = |record: &'a Record| {
        let rank = |place: &Place| {
            let is_in_piece = holds(&piece.range, &place.range);
            (is_in_piece, !common.contains(&place.range))
        };
        let best = record.places().map(rank).max();
        Reading {
            piece: piece.range(),
            record,
            own: record.places().filter(|p| Some(rank(p)) == best).collect(),
        }
    };
    piece.records.iter().map(reading).collect()
}

/// The readings of each record, and an index of their places.
#[derive(Default)]
struct Groups<'a> {
    groups: Vec<Vec<Reading<'a>>>,
    fields: HashMap<String, Field>,
}

#[derive(Default)]
struct Field {
    /// The start of each place, with its group.
    starts: BTreeSet<(usize, usize)>,
    longest: usize,
}

impl<'a> Groups<'a> {
    /// Adds the records of one piece. They are different records, so no two join one group.
    fn add(&mut self, readings: Vec<Reading<'a>>) {
        let mut pairs = Vec::new();
        for (index, reading) in readings.iter().enumerate() {
            for group in self.near(reading) {
                let others = self.groups[group].iter();
                let likeness = others.filter_map(|other| reading.likeness(other)).max();
                pairs.extend(likeness.map(|likeness| (Reverse(likeness), index, group)));
            }
        }
        pairs.sort_unstable();
        let (mut homes, mut taken) = (vec![None; readings.len()], HashSet::new());
        for (_, index, group) in pairs {
            if homes[index].is_none() && taken.insert(group) {
                homes[index] = Some(group);
            }
        }
        for (reading, home) in readings.into_iter().zip(homes) {
            self.insert(reading, home);
        }
    }

    /// The groups that have a place near one of `reading`'s.
    fn near(&self, reading: &Reading<'_>) -> BTreeSet<usize> {
        let mut groups = BTreeSet::new();
        for place in &reading.own {
            if let Some(field) = self.fields.get(&place.field()) {
                let from = place.range.start.saturating_sub(field.longest);
                let near = field.starts.range((from, 0)..(place.range.end, 0));
                groups.extend(near.map(|&(_, group)| group));
            }
        }
        groups
    }

    fn insert(&mut self, reading: Reading<'a>, home: Option<usize>) {
        let index = home.unwrap_or(self.groups.len());
        for place in &reading.own {
            let field = self.fields.entry(place.field()).or_default();
            field.starts.insert((place.range.start, index));
            field.longest = field.longest.max(place.range.len());
        }
        match self.groups.get_mut(index) {
            // A record in a caption comes with each piece of its table.
            Some(group) if group.iter().any(|other| other.record == reading.record) => {}
            Some(group) => group.push(reading),
            None => self.groups.push(vec![reading]),
        }
    }
}

fn fullest<'g, 'a>(group: impl IntoIterator<Item = &'g Reading<'a>>) -> Option<&'g Reading<'a>> {
    group
        .into_iter()
        .min_by_key(|reading| Reverse(reading.quoted_bytes()))
}

/// The reading that says all that the others say.
fn undisputed<'g, 'a>(group: &'g [Reading<'a>], text: &str) -> Option<&'g Reading<'a>> {
    let covers_all = |reading: &&Reading<'_>| group.iter().all(|other| reading.covers(other, text));
    fullest(group.iter().filter(covers_all))
}

fn piece_around(group: &[Reading<'_>], text: &str) -> Range<usize> {
    let spans = group.iter().map(Reading::span);
    let span = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
    cut::around(text, &span.unwrap_or_default())
}

/// The third reading of a record stands if it bears out one of the first two.
fn settled<'a>(group: &[Reading<'a>], third: Vec<Reading<'a>>, text: &str) -> Option<&'a Record> {
    let bears_out = |reading: &Reading<'_>| {
        let earlier = group.iter().filter(|other| reading.covers(other, text));
        earlier.filter_map(|other| reading.likeness(other)).max()
    };
    let candidates = third
        .iter()
        .filter_map(|reading| Some((bears_out(reading)?, reading.record)));
    Some(candidates.max_by_key(|(likeness, _)| *likeness)?.1)
}
