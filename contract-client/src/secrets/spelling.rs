//! Finds a secret in a server's bytes, however the server has escaped it.
//!
//! A secret may come back in JSON, in JSON that is itself inside a string, in a URL or in a page.
//! The secret and the bytes are both brought to one form that has no escapes, and compared in that.

use std::ops::Range;

/// The most bytes that are read as one character reference of HTML, such as `&#x0002f;`.
const LONGEST_REFERENCE: usize = 10;

/// Gives `bytes` with their escapes decoded. The form is only fit for comparing: backslashes are
/// dropped, since each level of JSON doubles them, and a space is a `+`, as in a query.
pub(super) fn unescaped(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(bytes.len());
    let mut at = 0;
    while at < bytes.len() {
        at += unescape_one(&bytes[at..], &mut plain);
    }
    plain
}

/// Turns ranges of the [`unescaped`] form into ranges of `bytes`. They must be in order and apart.
pub(super) fn as_written(bytes: &[u8], ranges: &[Range<usize>]) -> Vec<Range<usize>> {
    let (mut at, mut plain_length) = (0, 0);
    let mut character = Vec::new();
    let mut advance_to = |offset: usize| {
        while plain_length < offset && at < bytes.len() {
            character.clear();
            at += unescape_one(&bytes[at..], &mut character);
            plain_length += character.len();
        }
        at
    };
    ranges
        .iter()
        .map(|range| advance_to(range.start)..advance_to(range.end))
        .collect()
}

/// Finds each place of any of `needles`, in order. Places that overlap become one.
pub(super) fn places<'a>(
    bytes: &[u8],
    needles: impl Iterator<Item = &'a [u8]>,
) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    for needle in needles {
        let mut at = 0;
        while let Some(found) = find(needle, &bytes[at..]) {
            places.push(at + found..at + found + needle.len());
            at += found + needle.len();
        }
    }
    places.sort_by_key(|place| place.start);
    places.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    places
}

fn find(needle: &[u8], bytes: &[u8]) -> Option<usize> {
    let first = needle.first()?;
    bytes
        .windows(needle.len())
        .position(|window| window[0] == *first && window == needle)
}

/// Adds the next character of `bytes` to `plain`, and says how many bytes it was written with.
fn unescape_one(bytes: &[u8], plain: &mut Vec<u8>) -> usize {
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        // Only backslashes can have come before this byte.
        let escape = match byte {
            b'u' if at > 0 => json_escape(rest),
            b'%' => percent_escape(rest),
            b'&' => character_reference(rest),
            _ => None,
        };
        let (unit, length) = escape.unwrap_or((Unit::Byte(byte), 1));
        at += length;
        match unit {
            Unit::Byte(b'\\') | Unit::Char('\\') => continue,
            Unit::Byte(b' ') | Unit::Char(' ') => plain.push(b'+'),
            Unit::Byte(byte) => plain.push(byte),
            Unit::Char(c) => plain.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
        break;
    }
    at
}

/// What one escape stands for.
enum Unit {
    Byte(u8),
    Char(char),
}

/// Reads `u002f`.
fn json_escape(bytes: &[u8]) -> Option<(Unit, usize)> {
    let c = char::from_u32(number(bytes.get(1..5)?, 16)?)?;
    Some((Unit::Char(c), 5))
}

/// Reads `%2F`, and the `%252F` of a URL that was escaped again.
fn percent_escape(bytes: &[u8]) -> Option<(Unit, usize)> {
    let byte_at = |at: usize| u8::try_from(number(bytes.get(at..at + 2)?, 16)?).ok();
    let (mut byte, mut length) = (byte_at(1)?, 3);
    while byte == b'%'
        && let Some(inner) = byte_at(length)
    {
        (byte, length) = (inner, length + 2);
    }
    Some((Unit::Byte(byte), length))
}

/// Reads `&#47;`, `&#x2F;`, and the names of the characters that a page has to escape.
fn character_reference(bytes: &[u8]) -> Option<(Unit, usize)> {
    let start = &bytes[..bytes.len().min(LONGEST_REFERENCE)];
    let end = start.iter().position(|&byte| byte == b';')?;
    let c = match &start[1..end] {
        b"amp" => '&',
        b"lt" => '<',
        b"gt" => '>',
        b"quot" => '"',
        b"apos" => '\'',
        [b'#', b'x' | b'X', digits @ ..] => char::from_u32(number(digits, 16)?)?,
        [b'#', digits @ ..] => char::from_u32(number(digits, 10)?)?,
        _ => return None,
    };
    Some((Unit::Char(c), end + 1))
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.iter().try_fold(0_u32, |sum, &digit| {
        sum.checked_mul(radix)?
            .checked_add(char::from(digit).to_digit(radix)?)
    })
}
