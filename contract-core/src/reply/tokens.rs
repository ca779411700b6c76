//! The tokens of a reply, with their log probabilities.
//!
//! A server may list more tokens than the text has: those of the reasoning before it, and the one
//! that ends the turn after it. So the text is looked for as a run of the tokens.

use std::borrow::Cow;
use std::ops::Range;

use crate::json::{Item, Kind};
use crate::reply::text::marks::{self, Mark};

/// OpenAI's value for a token that is next to impossible. No lower one is kept, since it would take
/// the precision from every sum after it.
const LOWEST: f64 = -9999.0;

/// Rounding can put the logarithm of a certain token this far above zero.
const HIGHEST: f64 = 1e-4;

/// What some servers give, even as its bytes, for a token that is only a part of a character.
const REPLACEMENT: &[u8] = "\u{fffd}".as_bytes();

#[derive(Clone, Debug, Default)]
pub(crate) struct Tokens {
    /// The bytes of all tokens. One character can span several.
    bytes: Vec<u8>,
    /// For each token, where it ends in `bytes`, and the sum of the logarithms up to there.
    ends: Vec<(usize, f64)>,
    /// The sum of all logarithms so far. A token with no bytes is the first part of a character, so
    /// it counts with the next one that has some.
    sum: f64,
    /// A token could not be read, so none of them counts.
    is_broken: bool,
}

/// The tokens of a reply, and where its text starts among their bytes.
pub(crate) struct Run<'a> {
    pub(crate) tokens: Cow<'a, Tokens>,
    pub(crate) start: usize,
}

/// The bytes of one token, and the sum of the logarithms up to it. Users store this.
pub(super) type SavedToken = (Vec<u8>, f64);

impl Tokens {
    pub(super) fn save(&self) -> Vec<SavedToken> {
        if self.is_broken {
            return Vec::new();
        }
        let token = |(index, &(end, sum)): (usize, &(usize, f64))| {
            (self.bytes[self.start_of_token(index)..end].to_vec(), sum)
        };
        self.ends.iter().enumerate().map(token).collect()
    }

    pub(super) fn restore(saved: Vec<SavedToken>) -> Self {
        let mut tokens = Self::default();
        for (bytes, sum) in saved {
            tokens.is_broken |= bytes.is_empty();
            tokens.bytes.extend(bytes);
            tokens.ends.push((tokens.bytes.len(), sum));
        }
        tokens
    }

    /// Adds a list of tokens. Each has its logarithm under `key`, and its text under `bytes` or
    /// else under `token`.
    pub(super) fn add(&mut self, list: Item<'_>, key: &str) {
        for token in list.items() {
            let bytes = token.get("bytes");
            let spelling = match bytes.kind() {
                Kind::Array => bytes,
                _ => token.get("token"),
            };
            self.add_one(spelling, token.get(key));
        }
    }

    /// Adds tokens whose texts and logarithms come in two lists.
    pub(super) fn add_lists(&mut self, texts: Item<'_>, logarithms: Item<'_>) {
        self.is_broken |= texts.items().count() != logarithms.items().count();
        for (text, logarithm) in texts.items().zip(logarithms.items()) {
            self.add_one(text, logarithm);
        }
    }

    /// Adds a token that is spelled as a string, or as a list of bytes.
    pub(super) fn add_one(&mut self, spelling: Item<'_>, logarithm: Item<'_>) {
        self.is_broken |= self.try_to_add(spelling, logarithm).is_none();
    }

    fn try_to_add(&mut self, spelling: Item<'_>, logarithm: Item<'_>) -> Option<()> {
        let logarithm: f64 = logarithm.raw().parse().ok()?;
        if logarithm > HIGHEST {
            return None;
        }
        let start = self.bytes.len();
        for byte in spelling.items() {
            self.bytes.push(byte.raw().parse().ok()?);
        }
        self.bytes.extend(spelling.text().bytes());
        self.sum += logarithm.clamp(LOWEST, 0.0);
        if self.bytes.len() > start {
            self.ends.push((self.bytes.len(), self.sum));
        }
        Some(())
    }

    /// Finds `text` at the end of the tokens, where only the end of the turn may follow it. An
    /// earlier run would be a draft in the reasoning.
    pub(crate) fn run_of(&self, text: &str) -> Option<Run<'_>> {
        if self.is_broken || self.ends.is_empty() || text.is_empty() {
            return None;
        }
        let mut ends = self.possible_ends().into_iter();
        ends.find_map(|end| self.run_ending_at(end, text))
    }

    /// Where the text may end: at the last byte, or before each end token or white space from there
    /// back. There are only a few, so that trying each takes linear time.
    fn possible_ends(&self) -> Vec<usize> {
        const MOST: usize = 8;
        let mut ends = vec![self.bytes.len()];
        while let Some(&end) = ends.last().filter(|_| ends.len() < MOST) {
            let trimmed = self.bytes[..end].trim_ascii_end().len();
            let start = self.start_of_token(self.token_at(end.saturating_sub(1)));
            if trimmed < end {
                // The text may have kept the white space of earlier tokens.
                ends.extend((trimmed < start).then_some(start));
                ends.push(trimmed);
            } else if start < end && is_end_token(&self.bytes[start..end]) {
                ends.push(start);
            } else {
                break;
            }
        }
        ends
    }

    fn run_ending_at(&self, end: usize, text: &str) -> Option<Run<'_>> {
        let run = match self.bytes[..end].strip_suffix(text.as_bytes()) {
            Some(before) => Run {
                tokens: Cow::Borrowed(self),
                start: before.len(),
            },
            None => self.with_characters_of(text, end)?,
        };
        run.starts_with_token().then_some(run)
    }

    /// Puts the characters of `text` in the place of each run of U+FFFD, going back from `end`. All
    /// the tokens of such a run then count for all of its characters.
    fn with_characters_of(&self, text: &str, end: usize) -> Option<Run<'_>> {
        // Each piece has the bytes of some tokens, and the bytes of the text that they stand for.
        let mut pieces = Vec::new();
        let (mut listed, mut written) = (&self.bytes[..end], text);
        while let Some(last) = written.chars().next_back() {
            let (listed_end, written_end) = (listed.len(), written.len());
            if last.is_ascii() || !has_replacement_among_letters(listed) {
                let length = same_stretch(listed, written)?;
                listed = &listed[..listed_end - length];
                written = &written[..written_end - length];
                continue;
            }
            listed = &listed[..listed.iter().rposition(u8::is_ascii).map_or(0, |at| at + 1)];
            written = written.trim_end_matches(|c: char| !c.is_ascii());
            pieces.push((listed.len()..listed_end, written.len()..written_end));
        }
        let start = listed.len();
        let mut tokens = Self {
            bytes: [listed, text.as_bytes()].concat(),
            ..Self::default()
        };
        let mut pieces = pieces.iter().rev().peekable();
        // The offsets of one byte in the list and in the new bytes, after the last piece that was passed.
        let (mut old, mut new) = (0, 0);
        for &(token_end, sum) in &self.ends {
            while let Some((listed, written)) = pieces.next_if(|(it, _)| it.end <= token_end) {
                (old, new) = (listed.end, start + written.end);
            }
            if pieces.peek().is_none_or(|(it, _)| token_end <= it.start) {
                tokens.ends.push((token_end - old + new, sum));
            }
        }
        Some(Run {
            tokens: Cow::Owned(tokens),
            start,
        })
    }

    /// Gives the bytes of all tokens before the offset `end`.
    pub(crate) fn bytes_before(&self, end: usize) -> &[u8] {
        self.bytes.get(..end).unwrap_or_default()
    }

    /// Gives the sum of the logarithms of each token that has a byte in `span`.
    pub(crate) fn logarithm(&self, span: Range<usize>) -> f64 {
        let last = self.ends.partition_point(|(end, _)| *end < span.end);
        let count = (last + 1).min(self.ends.len());
        self.sum_before(count) - self.sum_before(self.token_at(span.start))
    }

    /// The index of the token that has the byte at `at`.
    fn token_at(&self, at: usize) -> usize {
        self.ends.partition_point(|(end, _)| *end <= at)
    }

    fn start_of_token(&self, index: usize) -> usize {
        self.before(index).0
    }

    fn sum_before(&self, index: usize) -> f64 {
        self.before(index).1
    }

    fn before(&self, index: usize) -> (usize, f64) {
        let before = index.checked_sub(1).and_then(|last| self.ends.get(last));
        before.copied().unwrap_or_default()
    }
}

impl Run<'_> {
    /// Whether the text starts where a token does, or after its white space or the end of a tag. The
    /// text `5` is no run of the token `15`.
    fn starts_with_token(&self) -> bool {
        let tokens = &self.tokens;
        let token_start = tokens.start_of_token(tokens.token_at(self.start));
        let lead = tokens.bytes[token_start..self.start].trim_ascii_end();
        lead.is_empty() || lead.ends_with(b">")
    }
}

/// Whether a token is one that ends a turn. Each model has its own, so any control token counts.
fn is_end_token(token: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(token) else {
        return false;
    };
    let is_known = matches!(marks::at_start_of(text), Some((Mark::Frame, _)));
    is_known || (text.starts_with(['<', '[']) && text.ends_with(['>', ']']) && is_name(text))
}

/// Whether a token in brackets has a name, unlike a piece of JSON such as `[]` or `[1]`.
fn is_name(token: &str) -> bool {
    token.starts_with('<') || token.contains(|c: char| c.is_ascii_uppercase() || c == '~')
}

/// Whether U+FFFD is among the bytes beyond ASCII that `listed` ends with.
fn has_replacement_among_letters(listed: &[u8]) -> bool {
    let start = listed.iter().rposition(u8::is_ascii).map_or(0, |at| at + 1);
    memchr::memmem::find(&listed[start..], REPLACEMENT).is_some()
}

/// The length of the last stretch of `written` that is all ASCII or has none, if `listed` ends with it.
fn same_stretch(listed: &[u8], written: &str) -> Option<usize> {
    let is_ascii = written.ends_with(|c: char| c.is_ascii());
    let before = written.trim_end_matches(|c: char| c.is_ascii() == is_ascii);
    let stretch = &written[before.len()..];
    listed
        .ends_with(stretch.as_bytes())
        .then_some(stretch.len())
}
