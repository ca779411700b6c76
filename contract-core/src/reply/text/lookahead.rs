//! Looks ahead in a reply, on a budget that keeps the reading of any text linear.

use crate::json::{ScanError, scan};

/// The bytes that may open a block or a mark. `0x97` is the middle byte of `◁`, whose first byte it shares with every
/// curly quote and dash.
static OPENS: [bool; 256] = {
    let mut opens = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        opens[byte] = matches!(byte as u8, b'{' | b'[' | b'<' | b'`' | b'~' | 0x97);
        byte += 1;
    }
    opens
};

/// Whether a byte may be part of what opens a block or a mark.
#[inline]
pub(super) fn may_open(byte: u8) -> bool {
    OPENS[usize::from(byte)]
}

/// A reply, and how much more of it may be looked at ahead of the reader.
pub(super) struct Lookahead<'a> {
    pub(super) text: &'a str,
    max_depth: usize,
    budget: usize,
}

impl<'a> Lookahead<'a> {
    pub(super) fn new(text: &'a str, max_depth: usize) -> Self {
        // Honest replies look at each byte three or four times. The constant spares short ones from any doubt.
        Self {
            text,
            max_depth,
            budget: text.len().saturating_mul(16).saturating_add(1 << 16),
        }
    }

    pub(super) fn spend(&mut self, bytes: usize) {
        self.budget = self.budget.saturating_sub(bytes);
    }

    pub(super) fn is_spent(&self) -> bool {
        self.budget == 0
    }

    /// The next place, from `from` on, where a block or a mark may open.
    pub(super) fn next_opening(&self, mut from: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        loop {
            let at = from + bytes.get(from..)?.iter().position(|&byte| may_open(byte))?;
            if bytes[at].is_ascii() {
                return Some(at);
            }
            if at > from && bytes[at - 1..].starts_with("◁".as_bytes()) {
                return Some(at - 1);
            }
            from = at + 1;
        }
    }

    /// Whether only blanks stand before `at` on its line.
    pub(super) fn starts_line(&self, at: usize) -> bool {
        let before = self.text[..at].trim_end_matches([' ', '\t', '\u{feff}']);
        before.is_empty() || before.ends_with(['\n', '\r'])
    }

    /// How often the byte at `at` is repeated there.
    pub(super) fn run(&self, at: usize) -> usize {
        let bytes = &self.text.as_bytes()[at..];
        bytes
            .iter()
            .take_while(|byte| Some(*byte) == bytes.first())
            .count()
    }

    /// The end of the JSON value at `at`.
    pub(super) fn end_of_json(&mut self, at: usize) -> Result<usize, ScanError> {
        let measured = scan::measure(&self.text[at..], self.max_depth);
        self.spend(match measured {
            Ok(length)
            | Err(ScanError::Bad { at: length, .. } | ScanError::Deep { at: length }) => length,
            Err(ScanError::Cut) => self.text.len() - at,
        });
        measured.map(|length| at + length)
    }

    /// The end of the inline code that the backticks at `start` open, if they close on their line.
    pub(super) fn end_of_inline_code(&mut self, start: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let run = self.run(start);
        let mut at = start + run;
        while !self.is_spent() {
            let skipped = memchr::memchr2(b'`', b'\n', &bytes[at..]);
            self.spend(skipped.unwrap_or(bytes.len() - at));
            at += skipped?;
            if bytes[at] == b'\n' {
                return None;
            }
            let found = self.run(at);
            at += found;
            if found == run {
                // Backticks that stand before a word open other code, so the first ones were stray.
                let before_word = bytes.get(at).is_some_and(u8::is_ascii_alphabetic);
                let opens_other_code = before_word && (run >= 3 || bytes[at - run - 1] == b' ');
                return if opens_other_code { None } else { Some(at) };
            }
        }
        None
    }

    /// Where the fence that opens at `open` closes, searching from `at`. Fence marks inside JSON do not count, and
    /// those with a `json` label open the next fence instead.
    pub(super) fn closing_fence(&mut self, open: usize, mut at: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let mark = bytes[open];
        let run = self.run(open);
        while !self.is_spent() {
            let skipped = memchr::memchr3(mark, b'{', b'[', &bytes[at..]);
            self.spend(skipped.unwrap_or(bytes.len() - at) + 1);
            at += skipped?;
            if bytes[at] != mark {
                at = self.end_of_json(at).unwrap_or(at + 1);
                continue;
            }
            let found = self.run(at);
            self.spend(found);
            if found >= run {
                let label = bytes.get(at + found..at + found + "json".len());
                let opens_json = label.is_some_and(|label| label.eq_ignore_ascii_case(b"json"));
                return if opens_json { None } else { Some(at) };
            }
            at += found;
        }
        None
    }
}
