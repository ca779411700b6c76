//! Writes a text in a form in which a plain search for bytes finds a quote, and nothing else.
//!
//! Each unit is followed by a byte that UTF-8 never has, and the whole starts with one. A quote is
//! written in the same way, so it can match only from the start of a unit to the end of one.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::numbers;
use super::units::Cursor;

const BORDER: u8 = 0xff;

/// A checkpoint is kept after about this many bytes of the source.
const CHECKPOINT_GAP: usize = 256;

/// What is kept of a text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Folding {
    /// All but the kind of white space, the kind of quotation marks, and the Unicode form.
    Words,
    /// The same, without letter case. This never accepts a value; it finds the spelling for a hint.
    WordsInAnyCase,
    /// Only the values of its numbers.
    Numbers,
}

impl Folding {
    /// Writes a value as it would stand in a folded source. Gives `None` if nothing can match it.
    pub(super) fn needle(self, value: &str) -> Option<Vec<u8>> {
        if self == Self::Numbers {
            let value = numbers::canonical(value)?;
            return Some([&[BORDER], value.as_bytes(), &[BORDER]].concat());
        }
        match value.trim() {
            "" => None,
            words => Some(Folded::new(words, self).bytes),
        }
    }

    fn write_unit(self, text: &str, unit: Range<usize>, out: &mut Vec<u8>) {
        if self == Self::Numbers {
            for reading in numbers::readings(text, unit) {
                out.extend(reading.value.bytes().chain([BORDER]));
            }
            return;
        }
        let unit = &text[unit];
        if unit.starts_with(char::is_whitespace) {
            out.push(b' ');
        } else if unit.is_ascii() && self == Self::Words {
            out.extend_from_slice(unit.as_bytes());
        } else {
            let mut folded: String = unit.nfc().map(plain_quotation_mark).collect();
            if self == Self::WordsInAnyCase {
                folded = folded.to_uppercase();
            }
            out.extend_from_slice(folded.as_bytes());
        }
        out.push(BORDER);
    }
}

/// Single and double marks stay apart, since 5' is not 5".
fn plain_quotation_mark(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' | '‹' | '›' => '\'',
        '“' | '”' | '„' | '‟' | '«' | '»' | '「' | '」' | '『' | '』' => '"',
        _ => c,
    }
}

/// A folded text, with the way back to the places in its source.
pub(super) struct Folded {
    pub(super) folding: Folding,
    pub(super) bytes: Vec<u8>,
    /// Some places in `bytes`, each with the same place in the source. A table of every unit would
    /// be several times as large as the source.
    checkpoints: Vec<(usize, Cursor)>,
}

impl Folded {
    pub(super) fn new(source: &str, folding: Folding) -> Self {
        let mut bytes = vec![BORDER];
        let mut checkpoints = Vec::new();
        let mut cursor = Cursor::default();
        let mut next_checkpoint = 0;
        loop {
            if cursor.position() >= next_checkpoint {
                checkpoints.push((bytes.len(), cursor));
                next_checkpoint = cursor.position() + CHECKPOINT_GAP;
            }
            let Some(unit) = cursor.next_unit(source) else {
                break;
            };
            folding.write_unit(source, unit, &mut bytes);
        }
        Self {
            folding,
            bytes,
            checkpoints,
        }
    }

    /// Gives the place in the source of a needle that was found at `found`.
    pub(super) fn place(&self, source: &str, found: Range<usize>) -> Option<Range<usize>> {
        // The needle's first border ends the unit before it.
        let first = self.unit_at(source, found.start + 1)?;
        if self.folding != Folding::Numbers {
            return Some(first.start..self.unit_at(source, found.end - 1)?.end);
        }
        let value = self.bytes.get(found.start + 1..found.end - 1)?;
        let mut readings = numbers::readings(source, first).into_iter();
        Some(readings.find(|read| read.value.as_bytes() == value)?.range)
    }

    /// Finds the unit that wrote the byte at `offset`, by folding again from a checkpoint.
    fn unit_at(&self, source: &str, offset: usize) -> Option<Range<usize>> {
        let after = self.checkpoints.partition_point(|(at, _)| *at <= offset);
        let (start, mut cursor) = *self.checkpoints.get(after.checked_sub(1)?)?;
        let mut written = Vec::new();
        loop {
            let unit = cursor.next_unit(source)?;
            self.folding.write_unit(source, unit.clone(), &mut written);
            if start + written.len() > offset {
                return Some(unit);
            }
        }
    }
}
