//! Writes a text without what differs only in print, and keeps the way back to its bytes.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::decompose_compatible;

use super::entities::first_character;
use super::letters::{
    DASH, is_attached, is_chinese_or_japanese, is_emoji, is_in_word, is_invisible, is_line_break,
    is_print_form, last_word, plain_mark,
};
use super::markup::{Markup, WRITTEN, first_mark};

/// A quote may begin before this byte.
pub(super) const MAY_BEGIN: u8 = 1;
/// A quote may end before this byte.
pub(super) const MAY_END: u8 = 2;
/// This byte is there only because a line was full, so a quote may leave it out.
pub(super) const WRAPS: u8 = 4;
/// Marks of Markdown were set aside before this byte.
const FOLLOWS_MARKS: u8 = 8;
/// The place before this byte is inside an amount, where only a currency may begin or end.
pub(super) const IN_AMOUNT: u8 = 16;

/// More line breaks in a row than this count as this many.
const MOST_BREAKS: usize = 16;

const JOINER: char = '\u{200d}';

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Case {
    Kept,
    /// This never accepts a value. It finds the spelling for a hint.
    Ignored,
}

#[derive(Default)]
pub(super) struct Folded {
    /// A run of white space is one space here, or else its line breaks.
    pub(super) text: String,
    /// One for each byte of `text`, and one for its end.
    pub(super) flags: Vec<u8>,
    shifts: Vec<Shift>,
    marks: Vec<Mark>,
    /// What is struck out, in bytes of the source.
    pub(super) struck: Vec<Range<usize>>,
}

/// A place from which the folded text and its source run side by side again.
struct Shift {
    at: u32,
    /// Where the character before it ends in the source.
    end: u32,
    /// Where the character after it starts in the source.
    start: u32,
}

/// A mark of Markdown or a tag of emphasis, which a quote may have or leave out.
pub(super) struct Mark {
    at: u32,
    pub(super) source: u32,
    kind: u8,
}

impl Mark {
    pub(super) fn text(&self) -> &'static str {
        WRITTEN[usize::from(self.kind)]
    }
}

impl Folded {
    pub(super) fn new(source: &str, case: Case) -> Self {
        let Markup { marks, struck } = Markup::find(source);
        let mut writer = Writer {
            source,
            case,
            folded: Self {
                struck,
                ..Self::default()
            },
            next: 0,
            end: 0,
            wraps: Vec::new(),
        };
        writer.folded.text.reserve(source.len());
        let mut at = 0;
        for mark in marks {
            writer.write(at..mark);
            at = writer.set_aside(mark);
        }
        writer.write(at..source.len());
        writer.finish()
    }

    /// Gives the place in the source of the character that starts at `at`.
    pub(super) fn source_start(&self, at: usize) -> usize {
        self.shift(at)
            .map_or(at, |shift| shift.start as usize + at - shift.at as usize)
    }

    /// Gives the end in the source of the character that ends at `at`.
    pub(super) fn source_end(&self, at: usize) -> usize {
        match self.shift(at) {
            Some(shift) if shift.at as usize == at => shift.end as usize,
            _ => self.source_start(at),
        }
    }

    fn shift(&self, at: usize) -> Option<&Shift> {
        self.shifts[..self.shifts.partition_point(|shift| shift.at as usize <= at)].last()
    }

    /// Gives `source_start` for places that are asked for in ascending order, with no search.
    pub(super) fn source_starts(&self) -> impl FnMut(usize) -> usize {
        let mut shifts = self.shifts.iter().peekable();
        let (mut from, mut start) = (0, 0);
        move |at| {
            while let Some(shift) = shifts.next_if(|shift| shift.at as usize <= at) {
                (from, start) = (shift.at as usize, shift.start as usize);
            }
            start + at - from
        }
    }

    pub(super) fn has(&self, at: usize, flag: u8) -> bool {
        self.flags.get(at).is_some_and(|flags| flags & flag != 0)
    }

    /// The marks that were set aside before the byte at `at`.
    pub(super) fn marks_at(&self, at: usize) -> &[Mark] {
        if !self.has(at, FOLLOWS_MARKS) {
            return &[];
        }
        let later = &self.marks[self.marks.partition_point(|mark| (mark.at as usize) < at)..];
        &later[..later.partition_point(|mark| mark.at as usize == at)]
    }
}

struct Writer<'a> {
    source: &'a str,
    case: Case,
    folded: Folded,
    /// The place in the source that the end of the folded text stands for, if no shift is added.
    next: usize,
    /// Where the last character that was written ends in the source.
    end: usize,
    wraps: Vec<Range<usize>>,
}

impl Writer<'_> {
    fn write(&mut self, part: Range<usize>) {
        let mut at = part.start;
        while let Some((first, length)) = first_character(&self.source[at..part.end]) {
            let rest = &self.source[at..part.end];
            let plain = plain_length(rest);
            at = if plain > 0 {
                self.write_ascii(&rest[..plain], at..at + plain);
                at + plain
            } else if first.is_whitespace() || (is_invisible(first) && !self.joins_emoji(first)) {
                self.write_gap(at..part.end)
            } else {
                let is_part = |c| is_attached(c) && !is_invisible(c);
                let end = part.end - rest[length..].trim_start_matches(is_part).len();
                self.write_character(first, &self.source[at + length..end], at..end);
                end
            };
        }
    }

    /// Between letters a joiner only shapes them, but it makes one emoji out of two.
    fn joins_emoji(&self, c: char) -> bool {
        c == JOINER && self.folded.text.ends_with(is_emoji)
    }

    fn write_ascii(&mut self, text: &str, source: Range<usize>) {
        let start = self.folded.text.len();
        self.push(text, source);
        if self.case == Case::Ignored {
            self.folded.text[start..].make_ascii_uppercase();
        }
    }

    /// Writes a character with its accents.
    fn write_character(&mut self, first: char, accents: &str, source: Range<usize>) {
        if first.is_ascii() && accents.is_empty() {
            return self.write_ascii(first.encode_utf8(&mut [0; 4]), source);
        }
        let mut plain = Vec::new();
        for c in std::iter::once(first).chain(accents.chars()) {
            if is_print_form(c) {
                decompose_compatible(c, |c| plain.push(c));
            } else {
                plain.push(c);
            }
        }
        let mut plain: String = plain.into_iter().map(plain_mark).nfc().collect();
        if self.case == Case::Ignored {
            plain = plain.to_lowercase().to_uppercase();
        }
        if plain == self.source[source.clone()] {
            return self.push(&plain, source);
        }
        // Each piece stands for the whole, so that no place falls inside a character of the source.
        for piece in plain.chars() {
            self.push(piece.encode_utf8(&mut [0; 4]), source.clone());
        }
    }

    /// Writes the white space and invisible marks that `part` starts with, and gives their end.
    fn write_gap(&mut self, part: Range<usize>) -> usize {
        let (mut end, mut breaks, mut previous) = (part.start, 0, ' ');
        let (mut has_space, mut has_page_break, mut has_soft_hyphen) = (false, false, false);
        while let Some((c, length)) = first_character(&self.source[end..part.end])
            && (c.is_whitespace() || is_invisible(c))
        {
            has_space |= c.is_whitespace();
            has_page_break |= c == '\u{c}';
            has_soft_hyphen |= c == '\u{ad}';
            breaks +=
                usize::from(is_line_break(c) && c != '\u{c}' && (previous, c) != ('\r', '\n'));
            (end, previous) = (end + length, c);
        }
        if !has_space {
            return end;
        }
        let breaks = breaks.clamp(usize::from(has_page_break), MOST_BREAKS);
        let start = self.folded.text.len();
        for _ in 0..breaks.max(1) {
            self.push(if breaks == 0 { " " } else { "\n" }, part.start..end);
        }
        let (before, after) = (&self.source[..part.start], &self.source[end..]);
        let parts_characters = breaks == 1
            && before.ends_with(is_chinese_or_japanese)
            && after.starts_with(is_chinese_or_japanese);
        let parts_word =
            has_soft_hyphen && before.ends_with(is_in_word) && after.starts_with(is_in_word);
        if parts_characters || parts_word {
            self.wraps.push(start..self.folded.text.len());
        }
        end
    }

    /// Gives the end of the mark.
    fn set_aside(&mut self, source: usize) -> usize {
        let kind = first_mark(&self.source[source..]).unwrap_or_default();
        self.folded.marks.push(Mark {
            at: self.folded.text.len() as u32,
            source: source as u32,
            kind: kind as u8,
        });
        source + WRITTEN[kind].len()
    }

    fn push(&mut self, text: &str, source: Range<usize>) {
        self.shift_to(source.start);
        self.folded.text.push_str(text);
        (self.next, self.end) = (source.start + text.len(), source.end);
    }

    fn shift_to(&mut self, start: usize) {
        if self.next != start || self.end != start {
            self.folded.shifts.push(Shift {
                at: self.folded.text.len() as u32,
                end: self.end as u32,
                start: start as u32,
            });
        }
    }

    fn finish(mut self) -> Folded {
        self.shift_to(self.source.len());
        let mut folded = self.folded;
        // Places have 32 bits. Nothing is found in a text that is too long for them.
        if u32::try_from(folded.text.len().max(self.source.len())).is_err() {
            return Folded::new("", self.case);
        }
        folded.flags = vec![0; folded.text.len() + 1];
        for mark in &folded.marks {
            folded.flags[mark.at as usize] |= FOLLOWS_MARKS;
        }
        let breaks = memchr::memchr_iter(b'\n', folded.text.as_bytes());
        let after_dashes = breaks.filter_map(|at| wrap_at_dash(&folded.text, at));
        for at in after_dashes.chain(self.wraps).flatten() {
            folded.flags[at] |= WRAPS;
        }
        folded
    }
}

/// Gives the length of the ASCII that `text` starts with and that folding leaves as it is.
fn plain_length(text: &str) -> usize {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'&';
    let stays = |pair: &[u8]| match *pair {
        [b' ', next] => is_plain(next),
        [byte, next] => is_plain(byte) && next.is_ascii(),
        _ => false,
    };
    text.as_bytes()
        .windows(2)
        .take_while(|pair| stays(pair))
        .count()
}

/// Gives what a quote may leave out of a line break at `at` that follows a hyphen or a dash.
///
/// The hyphen itself may go only between letters, since `10-20` is not `1020`.
fn wrap_at_dash(text: &str, at: usize) -> Option<Range<usize>> {
    let line = text[..at].strip_suffix(['-', DASH])?;
    let after = text[at..].trim_start_matches('\n');
    let end = text.len() - after.len();
    let (is_hyphen, before) = (at - line.len() == 1, line.trim_end_matches(' '));
    let is_letter = |c: char| is_in_word(c) && !c.is_numeric();
    // A space before the hyphen or a blank line after it is a slip only inside a word.
    let is_tidy = before.len() == line.len() && end - at == 1;
    if is_hyphen && before.ends_with(is_letter) && after.starts_with(is_letter) {
        return (is_tidy || after.starts_with(char::is_lowercase)).then_some(before.len()..end);
    }
    let word = last_word(before);
    let is_sign_of_amount = word.starts_with(char::is_numeric)
        && before[..before.len() - word.len()].ends_with(['.', ',']);
    let is_inside = !word.is_empty() && after.starts_with(is_in_word);
    (is_tidy && is_inside && !is_sign_of_amount).then_some(at..end)
}
