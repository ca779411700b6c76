//! Lays a record out around one place of one of its fields, and says what that costs.
//!
//! The line of that place is the *core*. Each other field takes the best of its places near there.

use std::ops::Range;

use super::super::claims::{List, Place};
use super::lines::Lines;

// What a field adds to the cost of a layout, by where it stands. On the core it adds nothing.
/// It is on a further line that the record has already, or on the place of an equal field.
const AGAIN: u64 = 1;
/// It is on the core, but in another sentence.
const APART: u64 = 8;
/// It is on a line nearby. The distance in lines is added, up to [`NEAR_LINES`].
pub(super) const NEAR: u64 = 32;
/// It is free and follows past a gap, as after a page break. A field prefers that to all above it. But
/// it may be the next heading, so it costs a layout more than [`ABOVE`] does.
const PAST_GAP: u64 = NEAR + OTHER_SIDE;
/// It is on a line nearby, but not on the side that the order of the fields suggests.
const OTHER_SIDE: u64 = NEAR_LINES as u64 + 1;
/// It is on such a line, but is another record's.
const NEAR_AND_TAKEN: u64 = 46;
/// It is farther above, as in a heading.
const ABOVE: u64 = 48;
/// It is farther below, where nothing that belongs to a record is to be expected.
const BELOW: u64 = 120;

/// What a further line adds if it and the core are both rows, since it may be another record's.
const OTHER_ROW: u64 = 2;

/// What it costs to take only places that other records have, in prose. An equal sentence that
/// wraps is then preferred. A table's row is never given up for parts of other rows.
const SHARED: u64 = 47;

/// What it costs to have its own places only off the core, which is then another record's line. It
/// costs as much to have most fields off the core, which is then a heading.
const BORROWED_CORE: u64 = NEAR_AND_TAKEN - NEAR;

const NEAR_LINES: usize = 6;
const NEAR_BYTES: usize = 120;

/// How many places of a field are tried on each side of the field before it.
const EACH_SIDE: u32 = 4;

/// The places of one record.
pub(super) struct Site {
    /// The place of each field, as an index into all places.
    pub(super) picks: Vec<u32>,
    /// The first byte that it has on its core.
    pub(super) start: u32,
    pub(super) layout: u64,
    /// How many of its places other records have. A heading is no one's.
    pub(super) taken: usize,
    /// Whether it has no place to itself.
    pub(super) is_shared: bool,
    /// How many lines lie between it and its headings.
    pub(super) to_headings: u64,
    /// How far its fields are from each other.
    pub(super) gaps: u64,
}

/// What is known of one place while records are laid out.
#[derive(Clone, Copy, Default)]
pub(super) struct State {
    /// The last round in which a record took it.
    taken_in: u32,
    /// The last trial in which a field picked it.
    picked_in: u32,
    /// For the first place of a list, the place of that list which was last picked.
    last_pick: u32,
}

/// The places of one source, and who has them.
pub(super) struct Ground<'a> {
    pub(super) text: &'a str,
    pub(super) lines: &'a Lines,
    pub(super) places: &'a [Place],
    pub(super) states: &'a mut [State],
    /// Each list of the reply is a round, and starts with all places free.
    pub(super) round: u32,
    pub(super) trial: u32,
}

/// The lines that a record has so far.
struct Core {
    numbers: Range<usize>,
    bytes: Place,
    is_row: bool,
    further: Vec<usize>,
    /// How many lines away a field still counts as near.
    reach: usize,
}

/// One place for one field. The least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pick {
    is_picked: bool,
    price: u64,
    is_taken: bool,
    gap: u64,
    index: u32,
    /// Its line and how far that is from the core, unless it is on the core.
    away: Option<(usize, usize)>,
}

impl Ground<'_> {
    pub(super) fn is_taken(&self, index: u32) -> bool {
        self.states[index as usize].taken_in == self.round
    }

    pub(super) fn take(&mut self, site: &Site) {
        for &index in &site.picks {
            self.states[index as usize].taken_in = self.round;
        }
    }

    /// Gives the first place of `list` that starts at `byte` or later, or else its end.
    pub(super) fn first_from(&self, list: List, byte: u32) -> u32 {
        let places = &self.places[list.range()];
        list.start + places.partition_point(|place| place.start < byte) as u32
    }

    /// Lays `fields` out with the one at `anchor` on the place `index`. Gives up if the layout costs
    /// more than `most`.
    pub(super) fn site(
        &mut self,
        fields: &[List],
        (anchor, index): (usize, u32),
        most: u64,
    ) -> Option<Site> {
        self.trial = self.trial.wrapping_add(1).max(1);
        self.note_pick(fields[anchor], index);
        let place = self.places[index as usize];
        let (numbers, bytes) = self.lines.around(place);
        let mut core = Core {
            is_row: self.lines.get(numbers.start).is_row,
            numbers,
            bytes,
            further: Vec::new(),
            reach: NEAR_LINES,
        };
        let mut site = Site {
            picks: vec![index; fields.len()],
            start: place.start,
            layout: 0,
            taken: usize::from(self.is_taken(index)),
            is_shared: self.is_taken(index),
            to_headings: 0,
            gaps: 0,
        };
        let (mut beside, mut on_core) = (place, 1);
        let mut is_core_taken = site.is_shared;
        for field in (anchor + 1..fields.len()).chain((0..anchor).rev()) {
            if field + 1 == anchor {
                beside = place;
            }
            let pick = self.pick(fields[field], &core, beside, field > anchor)?;
            self.note_pick(fields[field], pick.index);
            site.picks[field] = pick.index;
            if pick.away.is_none() {
                beside = self.places[pick.index as usize];
                site.start = site.start.min(beside.start);
                is_core_taken &= pick.is_taken;
                on_core += 1;
            }
            if let Some((line, _)) = pick.away
                && core.is_row
                && self.lines.get(line).is_row
                && !core.further.contains(&line)
            {
                site.layout += OTHER_ROW;
            }
            site.add(&pick, &mut core);
            if site.layout > most {
                return None;
            }
        }
        if site.is_shared && !core.is_row {
            site.layout += SHARED;
        } else if (is_core_taken && !site.is_shared) || 3 * on_core < fields.len() {
            site.layout += BORROWED_CORE;
        }
        Some(site)
    }

    fn note_pick(&mut self, list: List, index: u32) {
        self.states[index as usize].picked_in = self.trial;
        self.states[list.start as usize].last_pick = index;
    }

    fn is_picked(&self, index: u32) -> bool {
        self.states[index as usize].picked_in == self.trial
    }

    /// Picks a place for a field that comes after the one `beside` it if `is_later`, and else before.
    fn pick(&self, list: List, core: &Core, beside: Place, is_later: bool) -> Option<Pick> {
        let middle = self.first_from(list, beside.start);
        let nearby = middle.saturating_sub(EACH_SIDE)..middle.saturating_add(EACH_SIDE);
        let is_listed = |index: &u32| (list.start..list.end).contains(index);
        // A long run of equal fields goes on from the last of them.
        let last = Some(self.states[list.start as usize].last_pick);
        let last = last.filter(|last| is_listed(last) && self.is_picked(*last));
        let onwards = last.into_iter();
        let onwards = onwards.flat_map(|last| [last.saturating_sub(1), last, last + 1]);
        let picks = nearby.chain(onwards).filter(is_listed);
        let picks = picks.map(|index| self.weigh(index, core, beside, is_later));
        // Two equal fields of a table's row share a cell before one goes to another row.
        let leaves_row = |pick: &Pick| {
            pick.away.is_some_and(|(line, _)| {
                line < core.numbers.start || pick.price >= PAST_GAP || self.lines.get(line).is_row
            })
        };
        let must_stay = last.is_some() && core.is_row;
        picks
            .filter(|pick| pick.is_picked || !(must_stay && leaves_row(pick)))
            .min()
    }

    fn weigh(&self, index: u32, core: &Core, beside: Place, is_later: bool) -> Pick {
        let place = self.places[index as usize];
        let is_on_other_side = match is_later {
            true => place.start < beside.start,
            false => place.start > beside.start,
        };
        let mut pick = Pick {
            is_picked: self.is_picked(index),
            price: 0,
            is_taken: self.is_taken(index),
            gap: 0,
            index,
            away: None,
        };
        if place.start < core.bytes.end && core.bytes.start < place.end {
            let between =
                place.end.min(beside.end) as usize..place.start.max(beside.start) as usize;
            let between = self.text.get(between).unwrap_or_default();
            pick.gap = between.len() as u64;
            if core.is_row {
                pick.gap |= u64::from(is_on_other_side) << 32;
            } else {
                pick.gap <<= u8::from(is_on_other_side);
                pick.price = if parts_sentences(between) { APART } else { 0 };
            }
            return pick;
        }
        let is_below = place.start >= core.bytes.end;
        let (line, distance) = if is_below {
            let line = self.lines.number_of(place.start);
            (line, line + 1 - core.numbers.end)
        } else {
            let line = self.lines.number_of(place.end - 1);
            (line, core.numbers.start - line)
        };
        let paragraph = |line| self.lines.get(line).paragraph;
        let is_past_table = (core.is_row || self.lines.get(line).is_row)
            && is_below
            && paragraph(line) != paragraph(core.numbers.end - 1);
        let is_near = distance <= core.reach && !is_past_table;
        let blank_lines = paragraph(line).saturating_sub(paragraph(core.numbers.end - 1));
        let follows = is_below && is_later && distance <= 2 * core.reach + blank_lines as usize;
        // A heading serves all the records under it, so the nearest is the best.
        pick.is_taken &= is_below || (is_near && !core.is_row);
        pick.price = match (is_near, pick.is_taken, is_below) {
            _ if core.further.contains(&line) => AGAIN,
            (true, false, _) => {
                NEAR + distance.min(NEAR_LINES) as u64 + OTHER_SIDE * u64::from(is_on_other_side)
            }
            (true, true, true) => NEAR_AND_TAKEN,
            (false, false, true) if follows => PAST_GAP,
            (_, _, false) => ABOVE,
            (false, _, true) => BELOW,
        };
        pick.gap = u64::from(place.start.abs_diff(beside.start));
        pick.away = Some((line, distance));
        pick
    }
}

impl Site {
    fn add(&mut self, pick: &Pick, core: &mut Core) {
        if pick.is_picked {
            self.layout += AGAIN;
            return;
        }
        let Some((line, distance)) = pick.away else {
            // In a table only the order of the cells tells, and not how wide they are.
            self.gaps += pick.gap >> if core.is_row { 32 } else { 0 };
            return self.add_own(pick);
        };
        if pick.price == AGAIN {
            self.layout += AGAIN;
            return;
        }
        if core.further.len() == NEAR_LINES {
            core.further.remove(0);
        }
        core.further.push(line);
        if line < core.numbers.start && (core.is_row || pick.price == ABOVE) {
            // A heading is no more the first row's than the last one's.
            self.layout += ABOVE;
            self.to_headings += distance as u64;
        } else {
            self.gaps += pick.gap;
            self.add_own(pick);
            if pick.price == PAST_GAP {
                self.layout += ABOVE + 1 - PAST_GAP;
            }
        }
        if pick.price < ABOVE {
            core.reach = core.reach.max(distance + NEAR_LINES);
        }
    }

    fn add_own(&mut self, pick: &Pick) {
        self.layout += pick.price;
        self.taken += usize::from(pick.is_taken);
        self.is_shared &= pick.is_taken;
    }
}

fn parts_sentences(between: &str) -> bool {
    between.len() > NEAR_BYTES
        || [". ", "; ", "! ", "? ", "。"]
            .iter()
            .any(|end| between.contains(end))
}
