//! The position of the one pass in the text, and the error with which the pass gives up.
//!
//! Only a release build is made to inline these steps. A debug build would copy them into the
//! reading of each of the user's types, which makes it slow to compile.

use std::borrow::Cow;
use std::fmt;

use super::DEPTH;
use super::plan::Expected;
use crate::check::schema::debris::Debris;
use crate::json::number::Rounded;
use crate::json::{lexeme, unescape};

/// The error of the one pass. No rejection shows it, because the full reading finds the fault anew.
///
/// The message of a type's own error is kept all the same, because the type may catch the error
/// and store its text in the value.
#[derive(Debug)]
pub(super) struct Unsure(Option<Box<Box<str>>>);

impl fmt::Display for Unsure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(message) => f.write_str(message),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Unsure {}

impl serde::de::Error for Unsure {
    #[cold]
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Some(Box::new(message.to_string().into())))
    }
}

/// Gives up if `$result` is an error, since a `deserialize_with` function may swallow the error on
/// its way out. This is a macro because a function would copy the value.
macro_rules! watch {
    ($cursor:expr, $result:expr) => {{
        let result = $result;
        $cursor.require(result.is_ok());
        result
    }};
}
pub(super) use watch;

pub(super) struct Cursor<'de, 'p> {
    text: &'de str,
    /// The offset of the first byte that has not been read.
    at: usize,
    /// How many containers are open.
    depth: usize,
    /// Once this is set, nothing clears it, and the value that serde returns is dropped.
    has_given_up: bool,
    /// Whether the text has a `<`. Without one, only a string with escapes can be debris in any
    /// field. One search of the whole text costs far less than one for each string.
    may_have_markup: bool,
    pub(super) places: &'p [Expected],
}

impl<'de, 'p> Cursor<'de, 'p> {
    #[inline]
    pub(super) fn new(text: &'de str, places: &'p [Expected]) -> Self {
        Self {
            text,
            at: 0,
            depth: 0,
            has_given_up: false,
            may_have_markup: memchr::memchr(b'<', text.as_bytes()).is_some(),
            places,
        }
    }

    /// Whether the text held one sure value and nothing else.
    #[inline]
    pub(super) fn has_read_all(&mut self) -> bool {
        // A type may return without asking for a value, and then nothing has been checked.
        self.at > 0 && self.peek().is_none() && !self.has_given_up
    }

    /// Gives up, with an error that stops serde.
    #[inline]
    pub(super) fn give_up<T>(&mut self) -> Result<T, Unsure> {
        self.has_given_up = true;
        Err(Unsure(None))
    }

    /// Gives up, and tells serde that the container has no more members.
    ///
    /// An error would not do where the cursor cannot move on, because a visitor that skips the
    /// members it cannot read would ask again for ever.
    #[inline]
    pub(super) fn give_up_and_end<T>(&mut self) -> Result<Option<T>, Unsure> {
        self.has_given_up = true;
        Ok(None)
    }

    /// Gives up unless `is_sure`. There is no error, so that a value on its way out is not moved.
    #[inline]
    pub(super) fn require(&mut self, is_sure: bool) {
        if !is_sure {
            self.has_given_up = true;
        }
    }

    #[inline]
    pub(super) fn offset(&self) -> usize {
        self.at
    }

    /// Skips white space, and gives the next byte without reading it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn peek(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        let byte = *bytes.get(self.at)?;
        // All white space is at most a blank, so one comparison settles the usual case.
        if byte > b' ' {
            return Some(byte);
        }
        self.at = lexeme::skip_space(bytes, self.at);
        bytes.get(self.at).copied()
    }

    /// Reads `byte` if it comes next, and says whether it did.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    /// Reads `word` if it comes next, and says whether it did.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn take_word(&mut self, word: &[u8]) -> bool {
        self.peek();
        let next = self.text.as_bytes().get(self.at..self.at + word.len());
        let is_next = next.is_some_and(|next| same(next, word));
        if is_next {
            self.at += word.len();
        }
        is_next
    }

    /// Reads a key and its colon if they come next as `written`, and gives what is in the quotes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn take_key(&mut self, written: &str) -> Option<&'de str> {
        if !self.take_word(written.as_bytes()) {
            return None;
        }
        self.text.get(self.at - written.len() + 1..self.at - 2)
    }

    /// Reads the bracket that opens a container, and says whether the pass may go inside.
    #[inline]
    pub(super) fn open(&mut self, bracket: u8) -> bool {
        self.depth += 1;
        self.depth < DEPTH && self.take(bracket)
    }

    /// Reads the bracket that closes a container. It is not next if the type left members unread.
    #[inline]
    pub(super) fn close(&mut self, bracket: u8) -> bool {
        self.depth -= 1;
        self.take(bracket)
    }

    /// Reads a string. A lone surrogate gives `None`, since the `parse` layer rejects it, and so does
    /// what may be debris.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn string(&mut self) -> Option<Cow<'de, str>> {
        if self.peek() != Some(b'"') {
            return None;
        }
        let string = lexeme::string(self.text.as_bytes(), self.at).ok()?;
        let inside = self.text.get(self.at + 1..string.end - 1)?;
        self.at = string.end;
        if string.has_escapes || self.may_have_markup {
            return unescaped_if_clean(inside, string.has_escapes);
        }
        Some(Cow::Borrowed(inside))
    }

    /// Reads a number at its nearest value. One that is beyond an `f64` gives `None`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn number(&mut self) -> Option<Rounded> {
        self.peek();
        let Some((number, end)) = Rounded::short(self.text.as_bytes(), self.at) else {
            return Rounded::of(self.number_as_written()?);
        };
        self.at = end;
        Some(number)
    }

    /// Reads a number, and gives its text.
    pub(super) fn number_as_written(&mut self) -> Option<&'de str> {
        self.peek();
        let start = self.at;
        self.at = lexeme::number(self.text.as_bytes(), start).ok()?;
        self.text.get(start..self.at)
    }
}

/// Gives the text of a string that needs a closer look. It stands apart to keep the usual case short.
#[inline(never)]
fn unescaped_if_clean(inside: &str, has_escapes: bool) -> Option<Cow<'_, str>> {
    let mut text = Cow::Borrowed(inside);
    if has_escapes {
        let unescaped = unescape(inside);
        text = (!unescaped.has_lone_surrogate).then_some(Cow::Owned(unescaped.text))?;
    }
    Debris::in_text(&text).is_none().then_some(text)
}

/// `a == b`, without a call to `memcmp` where the two are as short as most keys are.
///
/// A slice of `N` to `2 * N` bytes is covered by its first `N` and its last `N`, which may overlap.
/// Each of those is compared as one machine word.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn same(a: &[u8], b: &[u8]) -> bool {
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    if a.len() != b.len() {
        return false;
    }
    match a.len() {
        8..=16 => same_ends::<8>(a, b),
        4..8 => same_ends::<4>(a, b),
        2..4 => same_ends::<2>(a, b),
        _ => a == b,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn same_sees_a_difference_at_every_position_of_every_length() {
        for length in 0..20 {
            let word = vec![b'a'; length];
            assert!(same(&word, &word));
            assert!(!same(&word, &vec![b'a'; length + 1]));
            for position in 0..length {
                let mut other = word.clone();
                other[position] = b'b';
                assert!(!same(&word, &other), "byte {position} of {length}");
            }
        }
    }
}
