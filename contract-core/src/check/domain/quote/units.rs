//! Cuts a text into the units that a quote must take whole: words, numbers, runs of white space,
//! and single marks.

use std::ops::{Range, RangeInclusive};

use unicode_normalization::char::is_combining_mark;

use super::numbers;

/// A place between two units of a text, from which the rest can be read.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    start: usize,
    /// Up to here stands a list such as `1,2,3`, whose commas are marks of their own.
    list_end: usize,
}

impl Cursor {
    pub(super) fn position(self) -> usize {
        self.start
    }

    /// Moves past the next unit, and gives it.
    pub(super) fn next_unit(&mut self, text: &str) -> Option<Range<usize>> {
        let start = self.start;
        let first = text.get(start..)?.chars().next()?;
        self.start = if first.is_whitespace() {
            end_of_run(text, start, char::is_whitespace)
        } else if is_word_letter(first) {
            end_of_word(text, start, &mut self.list_end)
        } else if let Some(digits) = digits_after_sign(text, start) {
            end_of_word(text, digits, &mut self.list_end)
        } else {
            end_of_run(text, start + first.len_utf8(), is_attached)
        };
        Some(start..self.start)
    }
}

fn end_of_run(text: &str, start: usize, belongs: fn(char) -> bool) -> usize {
    let rest = &text[start..];
    start + rest.find(|c| !belongs(c)).unwrap_or(rest.len())
}

/// Finds the end of letters and digits, with the separators that stand inside a number.
fn end_of_word(text: &str, start: usize, list_end: &mut usize) -> usize {
    let mut end = start;
    loop {
        end = end_of_run(text, end, |c| is_word_letter(c) || is_attached(c));
        if let Some(length) = negation_at(text, end) {
            return end + length;
        }
        let digits_start = text[..end]
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .len();
        if digits_start == end {
            return end;
        }
        let is_in_list = end < *list_end;
        let mut number_end = end_of_digits(text, end, !is_in_list);
        if number_end > end && is_list(&text[digits_start..number_end]) {
            *list_end = number_end;
            number_end = end_of_digits(text, end, false);
        }
        if number_end == end {
            return end;
        }
        end = number_end;
    }
}

/// Goes on from the digit before `end`, over each separator that has a digit after it.
fn end_of_digits(text: &str, mut end: usize, takes_commas: bool) -> usize {
    let is_separator = |c| matches!(c, '.' | '\'' | '’') || (c == ',' && takes_commas);
    while let Some(rest) = text[end..].strip_prefix(is_separator)
        && starts_with_digit(rest)
    {
        end = end_of_run(text, text.len() - rest.len(), |c| c.is_ascii_digit());
    }
    end
}

/// Whether digits with commas between them are several numbers, since they cannot be one.
fn is_list(digits: &str) -> bool {
    digits.contains(',') && numbers::values(digits).is_empty()
}

/// Gives the length of the `'t` that ends `can't`. Any other apostrophe parts words, as in `Oslo's`.
fn negation_at(text: &str, at: usize) -> Option<usize> {
    let rest = text[at..].strip_prefix(['\'', '’'])?;
    let rest = rest.strip_prefix(['t', 'T'])?;
    let is_negation = text[..at].ends_with(['n', 'N']) && !rest.starts_with(is_word_letter);
    is_negation.then_some(text.len() - rest.len() - at)
}

/// Gives the start of the digits if a minus sign or a decimal point at `start` belongs to them.
/// After a word, as in `AB-12`, it does not.
fn digits_after_sign(text: &str, start: usize) -> Option<usize> {
    let rest = &text[start..];
    let rest = rest.strip_prefix(numbers::MINUS).unwrap_or(rest);
    let rest = rest.strip_prefix('.').unwrap_or(rest);
    (starts_with_digit(rest) && may_start_number(text, start)).then_some(text.len() - rest.len())
}

/// Whether a sign at `start` stands apart from what comes before it.
pub(super) fn may_start_number(text: &str, start: usize) -> bool {
    !text[..start].ends_with(|c: char| is_word_letter(c) || matches!(c, '.' | '-' | '%' | ')'))
}

pub(super) fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn is_word_letter(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric() || c == '_';
    }
    c.is_alphanumeric() && !has_no_spaces(c)
}

/// Whether `c` belongs to the character before it: an accent, a soft hyphen, a joiner, or the rest
/// of a decomposed Korean syllable.
fn is_attached(c: char) -> bool {
    !c.is_ascii()
        && (is_combining_mark(c)
            || matches!(
                c,
                '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{1160}'..='\u{11ff}'
            ))
}

/// Whether `c` is of a script that puts no space after each word. Each such character is a unit.
fn has_no_spaces(c: char) -> bool {
    const SCRIPTS: [RangeInclusive<char>; 8] = [
        // Thai, Lao, Tibetan and Burmese.
        '\u{0e00}'..='\u{109f}',
        // Khmer.
        '\u{1780}'..='\u{17ff}',
        // Korean has spaces, but writes a particle onto the word before it.
        '\u{1100}'..='\u{11ff}',
        '\u{ac00}'..='\u{d7ff}',
        // Chinese and Japanese.
        '\u{2e80}'..='\u{9fff}',
        '\u{f900}'..='\u{faff}',
        '\u{ff66}'..='\u{ffdc}',
        '\u{20000}'..='\u{3ffff}',
    ];
    SCRIPTS.iter().any(|script| script.contains(&c))
}

#[cfg(test)]
mod tests {
    use super::Cursor;

    #[test]
    fn a_text_is_cut_where_words_and_numbers_end() {
        let table = [
            ("Hi,  you", "Hi|,|  |you"),
            ("1,250.50, 7.", "1,250.50|,| |7|."),
            ("1,2,3.5", "1|,|2|,|3.5"),
            ("v1.2.3a", "v1.2.3a"),
            ("AB-12 -5 .5", "AB|-|12| |-5| |.5"),
            ("Oslo's can't", "Oslo|'|s| |can't"),
            ("東京3人", "東|京|3|人"),
            ("cafe\u{301}s", "cafe\u{301}s"),
            ("น้ำ", "น้|ำ"),
        ];
        for (text, expected) in table {
            let mut cursor = Cursor::default();
            let cut = Vec::from_iter(std::iter::from_fn(|| text.get(cursor.next_unit(text)?)));
            assert_eq!(cut.join("|"), expected);
        }
    }
}
