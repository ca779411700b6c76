//! Finds a record that two pieces both gave, though at different places.
//!
//! Its values may stand twice in a piece, as where only some of many equal rows are wanted. Or each
//! piece may quote other words for it. A reading of the overlap alone says how many there are.

use std::cmp::Reverse;
use std::ops::Range;

use super::groups::Groups;
use super::merge::Thirds;
use super::piece::{Piece, Record};

/// A piece is compared with at most this many later ones, which keeps the work linear.
const MOST_NEIGHBOURS: usize = 4;

type Test<'t> = &'t dyn Fn(&Record) -> bool;

/// Two pieces that share some bytes, and the groups that they gave.
struct Overlap<'g, 'a> {
    text: &'g str,
    range: Range<usize>,
    groups: &'g Groups<'a>,
    /// The groups that both pieces have.
    both: Vec<usize>,
    /// Those that only the later has, and only the earlier. The nearest to the overlap come first.
    lone: [Vec<usize>; 2],
}

pub(super) fn join_doubles<'a>(
    text: &str,
    groups: &mut Groups<'a>,
    pieces: &[&Piece],
    thirds: &mut Thirds<'a>,
) {
    for (first, earlier) in pieces.iter().enumerate() {
        let later = pieces.iter().enumerate().skip(first + 1);
        for (second, later) in later.take(MOST_NEIGHBOURS) {
            let range = later.range.start..earlier.range.end.min(later.range.end);
            while !range.is_empty()
                && let overlap = Overlap::new(text, range.clone(), groups, [first, second])
                && let Some((kept, double)) = overlap.next_double(thirds)
            {
                groups.join(kept, double);
            }
        }
    }
}

impl<'g, 'a> Overlap<'g, 'a> {
    fn new(text: &'g str, range: Range<usize>, groups: &'g Groups<'a>, pieces: [usize; 2]) -> Self {
        let is_in_both = |group: &usize| {
            let its_pieces = &groups.groups[*group].pieces;
            pieces.iter().all(|piece| its_pieces.contains(piece))
        };
        let [(both, mut earlier), (_, mut later)]: [(Vec<_>, Vec<_>); 2] =
            pieces.map(|piece| groups.of_piece[piece].iter().copied().partition(is_in_both));
        let position = |group: &usize| groups.groups[*group].readings[0].position();
        earlier.sort_by_key(|group| Reverse(position(group)));
        later.sort_by_key(position);
        Self {
            text,
            range,
            groups,
            both,
            lone: [later, earlier],
        }
    }

    /// Finds a group in the overlap that only one piece has, and its double in the other piece.
    fn next_double(&self, thirds: &mut Thirds<'a>) -> Option<(usize, usize)> {
        let [later, earlier] = &self.lone;
        for (lone, others) in [(later, earlier), (earlier, later)] {
            for &group in lone.iter().filter(|&&group| self.has(group)) {
                let double = (self.equal_elsewhere(group, others, thirds))
                    .or_else(|| self.quoted_otherwise(group, others, thirds));
                if let Some(double) = double {
                    return Some((group, double));
                }
            }
        }
        None
    }

    /// An equal record is a double as long as the overlap has more of them than both pieces share.
    fn equal_elsewhere(
        &self,
        group: usize,
        others: &[usize],
        thirds: &mut Thirds<'a>,
    ) -> Option<usize> {
        let is_equal = |other: &Record| self.record(group).says_the_same_as(other, self.text);
        let twin = self.those(others, &is_equal).next()?;
        let shared = self.those(&self.both, &is_equal).count();
        (self.count_in_overlap(&is_equal, thirds)? > shared).then_some(twin)
    }

    /// A record is a double if it alone shares a value such as an id, which the overlap has once.
    fn quoted_otherwise(
        &self,
        group: usize,
        others: &[usize],
        thirds: &mut Thirds<'a>,
    ) -> Option<usize> {
        let twins: Vec<_> = others
            .iter()
            .copied()
            .filter(|&other| self.has(other))
            .collect();
        self.record(group).members().into_iter().find_map(|member| {
            let has_it = |other: &Record| other.members().contains(&member);
            let twin = self.those(&twins, &has_it).next()?;
            let all = [&self.lone[0], &self.lone[1], &self.both];
            let holders = all.map(|among| self.those(among, &has_it).count());
            (holders == [1, 1, 0] && self.count_in_overlap(&has_it, thirds)? == 1).then_some(twin)
        })
    }

    fn count_in_overlap(&self, test: Test<'_>, thirds: &mut Thirds<'a>) -> Option<usize> {
        let third = thirds.of(&self.range)?;
        Some(third.iter().filter(|each| test(each.record)).count())
    }

    fn those(&self, among: &[usize], test: Test<'_>) -> impl Iterator<Item = usize> {
        let groups = among.iter().copied();
        groups.filter(move |&group| test(self.record(group)))
    }

    fn record(&self, group: usize) -> &Record {
        self.groups.groups[group].readings[0].record
    }

    fn has(&self, group: usize) -> bool {
        let mut places = self.groups.groups[group].readings[0].own.iter();
        places.any(|place| self.range.contains(&place.range.start))
    }
}
