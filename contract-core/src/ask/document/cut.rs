//! Cuts a text into pieces that overlap, at the places where a record is least likely to be parted.

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};

/// A piece grows by up to this many bytes, rather than end in the middle of a record.
const LONGEST_RECORD: usize = 1000;

/// No more white space than this is looked through.
const MOST_BLANKS: usize = 256;

/// What starts at a place. A later kind is a better place for a cut.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Start {
    Character,
    Word,
    Sentence,
    /// A line with this indent. One that is indented further tends to go on with the line above.
    Line(Reverse<usize>),
    Paragraph,
}

/// Cuts `span` into pieces of about `size` bytes. Each starts and ends later than the one before.
pub(super) fn pieces(text: &str, span: Range<usize>, size: usize) -> Vec<Range<usize>> {
    let cutter = Cutter(&text[..span.end]);
    let mut pieces = Vec::new();
    let (mut start, mut read) = (span.start, span.start);
    while read < span.end {
        let end = cutter.end_of_piece(start, read, size);
        if !text[read..end].trim().is_empty() {
            pieces.push(start..end);
        }
        (start, read) = (cutter.start_of_overlap(start..end), end);
    }
    pieces
}

/// Cuts a piece into smaller ones, unless it is a single record.
pub(super) fn split(text: &str, piece: &Range<usize>) -> Option<Vec<Range<usize>>> {
    let parts = pieces(text, piece.clone(), piece.len() / 5 * 3);
    (parts.len() > 1).then_some(parts)
}

/// Gives a piece that has `span` in its middle, with room for a record on each side.
pub(super) fn around(text: &str, span: &Range<usize>) -> Range<usize> {
    let cutter = Cutter(text);
    let (near, far) = (LONGEST_RECORD / 2, LONGEST_RECORD);
    let before = span.start.saturating_sub(far)..=span.start.saturating_sub(near);
    let after = (span.end + near).min(text.len())..=span.end + far;
    let start = cutter.best(before).map_or(0, |(_, at)| at);
    start..cutter.best(after).map_or(text.len(), |(_, at)| at)
}

/// The text up to the end of what is being cut.
struct Cutter<'a>(&'a str);

impl Cutter<'_> {
    /// Ends the piece from `start` somewhere after `read`, where the piece before it has ended.
    fn end_of_piece(&self, start: usize, read: usize, size: usize) -> usize {
        let full = start.saturating_add(size).max(read + 1);
        if full >= self.0.len() {
            return self.0.len();
        }
        let record = self.record_at(start);
        let is_good = |(kind, _): &(Start, usize)| *kind >= record;
        let late = self.best((start + size / 2).max(read + 1)..=full);
        let found = late
            .filter(is_good)
            .or_else(|| self.starts(read + 1..=full).rfind(is_good))
            .or_else(|| self.starts(full..=read + LONGEST_RECORD).find(is_good))
            .or(late)
            .or_else(|| self.starts(full..=self.0.len()).next());
        found.map_or(self.0.len(), |(_, at)| at)
    }

    /// Starts the next piece within the last quarter of `piece`, or else at its last record.
    fn start_of_overlap(&self, piece: Range<usize>) -> usize {
        let (Range { start, end }, length) = (piece.clone(), piece.len());
        let least = self.record_at(start).min(self.start_at(end));
        let is_good = |(kind, at): &(Start, usize)| *kind >= least && (start + 1..end).contains(at);
        let found = self
            .best(end - length / 4..=end - length / 10 - 1)
            .filter(is_good)
            .or_else(|| self.starts(start + length / 3..=end).rfind(is_good));
        found.map_or(end, |(_, at)| at)
    }

    /// The worst place that is still the start of a record like the one at `start`.
    fn record_at(&self, start: usize) -> Start {
        Start::Line(Reverse(self.indent(start).unwrap_or(0) + 1))
    }

    /// The last of the best places in `range`.
    fn best(&self, range: RangeInclusive<usize>) -> Option<(Start, usize)> {
        self.starts(range).max()
    }

    fn starts(
        &self,
        range: RangeInclusive<usize>,
    ) -> impl DoubleEndedIterator<Item = (Start, usize)> {
        (*range.start()..=self.0.len().min(*range.end()))
            .filter(|&at| self.0.is_char_boundary(at))
            .map(|at| (self.start_at(at), at))
    }

    fn start_at(&self, at: usize) -> Start {
        let (before, after) = self.0.split_at(at);
        let mut earlier = before.chars().rev();
        let (Some(last), Some(next)) = (earlier.next(), after.chars().next()) else {
            return Start::Paragraph;
        };
        if last == '\n' || (last == '\r' && next != '\n') {
            let Some(indent) = self.indent(at) else {
                return Start::Word;
            };
            let mut blanks = earlier.take(MOST_BLANKS).take_while(|c| c.is_whitespace());
            return match blanks.any(|c| c == last) {
                true => Start::Paragraph,
                false => Start::Line(Reverse(indent)),
            };
        }
        match (earlier.next(), last) {
            _ if next.is_whitespace() => Start::Character,
            (_, '。' | '！' | '？') => Start::Sentence,
            (Some('.' | '!' | '?'), ' ') if !next.is_lowercase() => Start::Sentence,
            _ if last.is_whitespace() || matches!(last, '>' | '}') => Start::Word,
            _ => Start::Character,
        }
    }

    /// The indent of the line from `at`, unless that is blank.
    fn indent(&self, at: usize) -> Option<usize> {
        let mut indent = 0;
        for byte in self.0.as_bytes()[at..].iter().take(MOST_BLANKS) {
            match byte {
                b' ' => indent += 1,
                b'\t' => indent += 4,
                b'\r' | b'\n' => return None,
                _ => break,
            }
        }
        Some(indent)
    }
}

#[cfg(test)]
mod tests {
    use super::{pieces, split};

    #[test]
    fn pieces_leave_nothing_out_and_always_get_on() {
        let texts = [
            "one\r\n\r\ntwo three. Four\n  five\n\n\n".repeat(90),
            "é𝄞".repeat(700),
            format!("a{}b", "\n ".repeat(1500)),
            "word ".repeat(900),
        ];
        for text in &texts {
            for size in [1, 2, 7, 64, 999, 2500, usize::MAX] {
                let mut last = 0..0;
                for piece in pieces(text, 0..text.len(), size) {
                    assert!(text[last.end..piece.start.max(last.end)].trim().is_empty());
                    assert!(piece.end > last.end && piece.start >= last.start);
                    assert!(piece.len() <= size.saturating_add(3000), "{piece:?}");
                    let parts = split(text, &piece).unwrap_or_default();
                    assert!(parts.iter().all(|part| part.len() < piece.len()));
                    last = piece;
                }
                assert!(text[last.end..].trim().is_empty());
            }
        }
    }

    #[test]
    fn a_record_keeps_its_indented_lines_and_pieces_overlap() {
        let record = "claim\n    first note\n    second note\n";
        let text = record.repeat(40);
        for size in [5, 100, 400] {
            let pieces = pieces(&text, 0..text.len(), size);
            let is_whole = |at: usize| at.is_multiple_of(record.len());
            assert!(pieces.iter().all(|p| is_whole(p.start) && is_whole(p.end)));
            let overlaps = pieces.windows(2).all(|pair| pair[1].start < pair[0].end);
            assert_eq!(overlaps, size > 2 * record.len(), "{size}");
        }
    }
}
