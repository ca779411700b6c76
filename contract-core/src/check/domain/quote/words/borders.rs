//! Decides where in a folded source a quote may begin and end.

use std::ops::Range;

use super::addresses::addresses;
use super::entities::entity_name;
use super::fold::{Folded, IN_AMOUNT, MAY_BEGIN, MAY_END, WRAPS};
use super::joins::{
    are_one_number, dash_joins, ends_short_name, is_date_run_into_word, is_power, is_sign,
    mark_joins, parts_date_and_time,
};
use super::letters::{
    DASH, first_word, is_attached, is_currency_sign, is_dash, is_in_word, is_superscript,
    is_word_letter, last_word,
};

const BORDER: u8 = MAY_BEGIN | MAY_END;

/// French and Italian words that lose their vowel before the next, which stays a word of its own.
const ELIDED: [&str; 21] = [
    "c", "d", "j", "l", "m", "n", "s", "t", "qu", "jusqu", "lorsqu", "puisqu", "un", "all", "dall",
    "dell", "nell", "sull", "coll", "quest", "quell",
];

/// After a name and a hyphen these leave the name as it is, as in `Oslo-based`.
const AFTER_NAMES: [&str; 6] = ["based", "born", "bound", "headquartered", "led", "owned"];

/// The small words that Hebrew and Arabic write onto the next, each in the order in which they come.
const PREFIXES: [&[&[&str]]; 2] = [
    &[&["ו"], &["כש", "ש"], &["ב", "כ", "ל", "מ"], &["ה"]],
    &[&["و", "ف"], &["ب", "ك", "ل"], &["ال", "ل"]],
];

/// Sets the flags of each place where a quote may begin or end.
pub(super) fn mark(folded: &mut Folded, is_in_amount: &dyn Fn(usize) -> bool) {
    let mut borders = Borders {
        text: &folded.text,
        flags: &mut folded.flags,
    };
    borders.open_between_words();
    for (at, c) in folded.text.char_indices() {
        if !c.is_ascii_alphanumeric() || c == 'T' {
            borders.read_mark(at, c);
        }
    }
    for address in addresses(&folded.text) {
        borders.close(address.start + 1..address.end);
    }
    close_by_source(folded, is_in_amount);
}

/// Closes the places inside amounts and struck-out text, which are known by their bytes in the source.
fn close_by_source(folded: &mut Folded, is_in_amount: &dyn Fn(usize) -> bool) {
    let mut struck = std::mem::take(&mut folded.struck);
    struck.sort_unstable_by_key(|range| range.start);
    let mut struck = struck.into_iter().peekable();

    let mut all_flags = std::mem::take(&mut folded.flags);
    let mut source_start = folded.source_starts();
    for (at, flags) in all_flags
        .iter_mut()
        .enumerate()
        .filter(|(_, flags)| **flags & BORDER != 0)
    {
        let place = source_start(at);
        while struck.next_if(|range| range.end <= place).is_some() {}
        if struck.peek().is_some_and(|range| range.start < place) {
            *flags &= !BORDER;
        } else if is_in_amount(place) {
            *flags |= IN_AMOUNT;
        }
    }
    drop(source_start);
    folded.flags = all_flags;
}

struct Borders<'a> {
    text: &'a str,
    flags: &'a mut [u8],
}

impl Borders<'_> {
    /// Opens each place that is not inside a run of letters, or inside what is printed as one sign.
    fn open_between_words(&mut self) {
        let (mut previous, mut is_in_flag) = (' ', false);
        for (at, c) in self.text.char_indices() {
            if is_attached(c) {
                continue;
            }
            let is_flag_letter = matches!(c, '🇦'..='🇿');
            let is_joined = (is_word_letter(previous) && is_word_letter(c))
                || (is_flag_letter && is_in_flag)
                || (!c.is_ascii() && are_one_number(previous, c))
                || previous == '\u{200d}'
                || c == '\u{200d}';
            if !is_joined {
                self.flags[at] |= BORDER;
            }
            (previous, is_in_flag) = (c, is_flag_letter && !is_in_flag);
        }
        self.flags[self.text.len()] |= MAY_END;
    }

    /// Closes the places around a mark that holds a word together, or opens one inside a word.
    fn read_mark(&mut self, at: usize, mark: char) {
        let end = at + mark.len_utf8();
        let (before, after) = (&self.text[..at], &self.text[end..]);
        if mark == '/' && is_date_run_into_word(before, after) {
            self.flags[at - 2] |= BORDER;
        }
        // An entity that we do not know may be a letter of the word that it touches.
        if let Some(name) = entity_name(&self.text[at..])
            && name.contains(char::is_lowercase)
        {
            let end = end + name.len() + 1;
            let goes_on = self.text[end..].starts_with(|c| is_in_word(c) || c == '&');
            self.close(at + usize::from(!before.ends_with(is_in_word))..end + usize::from(goes_on));
        }
        match mark {
            ' ' | '\n' if self.flags[at] & WRAPS != 0 => self.read_wrap(at),
            '-' | DASH if is_sign(before, after) => self.flags[end] |= IN_AMOUNT,
            '(' => self.read_bracket(end),
            '-' | DASH if dash_joins(before, mark, after) => self.close_hyphen(at, end),
            // The dash of `3–5` is no sign of either number.
            '-' | DASH if before.ends_with(is_in_word) && after.starts_with(is_in_word) => {
                self.flags[at] &= !MAY_BEGIN;
                self.flags[end] &= !MAY_END;
            }
            '_' if !before.ends_with('_') => self.read_underscores(at),
            '\'' => self.read_apostrophe(at),
            '+' | '#' | '-' if ends_short_name(before, after) => self.close(at..at + 1),
            '.' if after.starts_with('.') => self.close(end..end + 1),
            '.' | ':' | '/' | '*' | '&' if mark_joins(before, mark, after) => {
                self.close(at..end + 1)
            }
            '.' if !before.ends_with('.')
                && !before.ends_with(is_in_word)
                && after.starts_with(char::is_numeric) =>
            {
                self.close(end..end + 1)
            }
            'T' if parts_date_and_time(before, after) => {
                self.flags[at] |= MAY_END;
                self.flags[end] |= MAY_BEGIN;
            }
            '\u{5d0}'..='\u{6ff}' if !before.ends_with(is_in_word) => self.open_after_prefixes(at),
            _ if is_superscript(mark) && is_power(before) => self.close(at..at + 1),
            _ => {}
        }
    }

    fn close(&mut self, places: Range<usize>) {
        for flags in &mut self.flags[places] {
            *flags &= !BORDER;
        }
    }

    /// The brackets of `(3,812)` or `($5)` are a sign. Those of `(2019)` or `(1.2)` are none.
    fn read_bracket(&mut self, start: usize) {
        let is_in_amount =
            |c: char| c.is_ascii_digit() || is_currency_sign(c) || c == ',' || c == '.';
        let after = self.text[start..].trim_start_matches(is_in_amount);
        let end = self.text.len() - after.len();
        let amount = &self.text[start..end];
        let is_money = amount.contains(is_currency_sign)
            || self.text[..start - 1].ends_with(is_currency_sign)
            || matches!(
                amount.as_bytes(),
                [.., b',', _, _, _] | [.., b'.' | b',', _, _]
            );
        if is_money && after.starts_with(')') {
            self.flags[start] |= IN_AMOUNT;
            self.flags[end] |= IN_AMOUNT;
        }
    }

    fn close_hyphen(&mut self, at: usize, end: usize) {
        let follows_name = last_word(&self.text[..at]).starts_with(char::is_uppercase)
            && AFTER_NAMES.contains(&first_word(&self.text[end..]));
        self.close(at + usize::from(follows_name)..end + 1);
    }

    /// A word that runs over a line's end is one word, as it would be on one line.
    fn read_wrap(&mut self, at: usize) {
        if at > 0 && self.flags[at - 1] & WRAPS != 0 && !self.text[..at].ends_with('-') {
            return;
        }
        let length = self.flags[at..]
            .iter()
            .take_while(|flags| *flags & WRAPS != 0)
            .count();
        let (before, after) = (&self.text[..at], &self.text[at + length..]);
        match before.char_indices().next_back() {
            Some((dash, mark)) if is_dash(mark) && dash_joins(&before[..dash], mark, after) => {
                self.close(dash..at + length + 1);
            }
            Some((_, last)) if is_in_word(last) => self.close(at..at + length + 1),
            _ => {}
        }
    }

    /// One or two belong to the name that they touch. More are a line in a form or a table.
    fn read_underscores(&mut self, at: usize) {
        let after = self.text[at..].trim_start_matches('_');
        let end = self.text.len() - after.len();
        if end - at <= 2 {
            let start = at + usize::from(!self.text[..at].ends_with(is_in_word));
            self.close(start..end + usize::from(after.starts_with(is_in_word)));
        }
    }

    /// `Oslo's` and `d'Oslo` have the word Oslo, but `can't` has no can, and `O'Brien` no Brien.
    fn read_apostrophe(&mut self, at: usize) {
        let (left, right) = (
            last_word(&self.text[..at]),
            first_word(&self.text[at + 1..]),
        );
        if left.is_empty() || right.is_empty() {
            return;
        }
        let is_elided = ELIDED.iter().any(|word| word.eq_ignore_ascii_case(left));
        let is_ending = right == "S" || (right.starts_with(char::is_lowercase) && right != "t");
        self.flags[at] &= if is_ending && !is_elided {
            !MAY_BEGIN
        } else {
            !BORDER
        };
        self.flags[at + 1] &= if is_elided { !MAY_END } else { !BORDER };
    }

    fn open_after_prefixes(&mut self, start: usize) {
        let word = first_word(&self.text[start..]);
        for slots in PREFIXES {
            let mut rest = word;
            for slot in slots {
                let Some(stem) = slot.iter().find_map(|prefix| rest.strip_prefix(prefix)) else {
                    continue;
                };
                rest = stem.trim_start_matches(is_attached);
                if rest.chars().filter(|c| !is_attached(*c)).nth(1).is_some() {
                    self.flags[start + word.len() - rest.len()] |= MAY_BEGIN;
                }
            }
        }
    }
}
