//! The lines of a source, by which places are near each other or far apart.

use std::ops::Range;

use super::super::claims::Place;

pub(crate) struct Lines {
    lines: Vec<Line>,
}

#[derive(Clone, Copy)]
pub(super) struct Line {
    start: u32,
    /// How many blank lines stand before it.
    pub(super) paragraph: u32,
    /// Whether it has cells, and is no prose.
    pub(super) is_row: bool,
}

impl Lines {
    pub(crate) fn read(source: &str) -> Self {
        let mut lines = Vec::new();
        let (mut start, mut paragraph) = (0, 0);
        for line in source.split_inclusive('\n') {
            let text = line.trim();
            lines.push(Line {
                start,
                paragraph,
                is_row: has_cells(text),
            });
            start += line.len() as u32;
            paragraph += u32::from(text.is_empty());
        }
        Self { lines }
    }

    /// Gives the number of the line that has this byte.
    pub(super) fn number_of(&self, byte: u32) -> usize {
        let after = self.lines.partition_point(|line| line.start <= byte);
        after.saturating_sub(1)
    }

    pub(super) fn get(&self, number: usize) -> Line {
        self.lines[number]
    }

    /// Gives the numbers of the lines that `place` lies on, and their bytes.
    pub(super) fn around(&self, place: Place) -> (Range<usize>, Place) {
        let numbers = self.number_of(place.start)..self.number_of(place.end - 1) + 1;
        let bytes = Place {
            start: self.lines[numbers.start].start,
            end: self.lines.get(numbers.end).map_or(u32::MAX, |it| it.start),
        };
        (numbers, bytes)
    }
}

/// Two spaces after a full stop are a typist's habit, and a comma between digits is of a number.
fn has_cells(line: &str) -> bool {
    let parts_cells = |three: &[u8]| match *three {
        [before, b' ', b' '] => !b".!?:".contains(&before),
        [before, b',' | b';', after] => {
            after.is_ascii_alphanumeric() && !(before.is_ascii_digit() && after.is_ascii_digit())
        }
        _ => false,
    };
    line.contains(['|', '\t', '│']) || line.as_bytes().windows(3).any(parts_cells)
}
