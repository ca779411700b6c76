//! The grammar of single tokens: white space, strings, numbers and the three words.
//!
//! Each function takes the offset at which its token starts, and gives the offset after it.

use super::ScanError;

#[inline]
pub(crate) fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(at) {
        at += 1;
    }
    at
}

/// The byte at `at`, if it `fits`. The end of the text is a cut, and any other byte is a fault.
#[inline]
pub(super) fn expect(
    bytes: &[u8],
    at: usize,
    fits: impl Fn(u8) -> bool,
    expected: &'static str,
) -> Result<u8, ScanError> {
    match bytes.get(at) {
        Some(&byte) if fits(byte) => Ok(byte),
        Some(_) => Err(ScanError::Bad { at, expected }),
        None => Err(ScanError::Cut),
    }
}

/// A string that has been scanned.
pub(crate) struct StringEnd {
    /// The offset after the closing quote.
    pub(crate) end: usize,
    pub(crate) has_escapes: bool,
}

/// Scans the string whose opening quote is at `start`.
#[inline(always)]
pub(crate) fn string(bytes: &[u8], start: usize) -> Result<StringEnd, ScanError> {
    let at = next_special(bytes, start + 1).ok_or(ScanError::Cut)?;
    if bytes[at] == b'"' {
        return Ok(StringEnd {
            end: at + 1,
            has_escapes: false,
        });
    }
    let end = rest_of_string(bytes, at)?;
    Ok(StringEnd {
        end,
        has_escapes: true,
    })
}

/// Scans a string on from its first backslash or control character, which is at `at`.
fn rest_of_string(bytes: &[u8], mut at: usize) -> Result<usize, ScanError> {
    let expected = "a closing quote, or an escape such as `\\n` for this control character";
    while expect(bytes, at, |byte| byte >= b' ', expected)? == b'\\' {
        at = next_special(bytes, escape(bytes, at)?).ok_or(ScanError::Cut)?;
    }
    Ok(at + 1)
}

/// Scans the escape whose backslash is at `start`.
fn escape(bytes: &[u8], start: usize) -> Result<usize, ScanError> {
    let is_known = |byte| b"\"\\/bfnrtu".contains(&byte);
    let expected = "a JSON escape (write `\\\\` for a backslash)";
    if expect(bytes, start + 1, is_known, expected)? != b'u' {
        return Ok(start + 2);
    }
    let expected = "four hex digits after `\\u`";
    for at in start + 2..start + 6 {
        expect(bytes, at, |byte| byte.is_ascii_hexdigit(), expected)?;
    }
    Ok(start + 6)
}

/// A word in which each of the eight bytes is 1.
const ONES: u64 = u64::MAX / 255;

/// The first quote, backslash or control character from `at` on. It tests eight bytes at a time.
#[inline(always)]
pub(super) fn next_special(bytes: &[u8], mut at: usize) -> Option<usize> {
    while let Some(chunk) = bytes.get(at..)?.first_chunk() {
        // In little-endian order the first byte of the text is the lowest of the word.
        let word = u64::from_le_bytes(*chunk);
        let marks = mark_equal(word, b'"') | mark_equal(word, b'\\') | mark_below(word, b' ');
        if marks != 0 {
            return Some(at + marks.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    let is_special = |byte: &u8| matches!(byte, b'"' | b'\\' | ..b' ');
    Some(at + bytes[at..].iter().position(is_special)?)
}

/// Sets the top bit of the lowest byte of `word` that is less than `bound`, which is at most 128.
///
/// Subtracting `bound` makes just such a byte wrap round, which sets its top bit. `!word` drops the
/// bytes whose top bit was set before. The borrow can mark higher bytes falsely, so only the lowest
/// mark means anything.
#[inline(always)]
fn mark_below(word: u64, bound: u8) -> u64 {
    word.wrapping_sub(ONES * u64::from(bound)) & !word & (ONES << 7)
}

/// Like [`mark_below`], for a byte that equals `byte`. The exclusive or turns such a byte into 0.
#[inline(always)]
fn mark_equal(word: u64, byte: u8) -> u64 {
    mark_below(word ^ (ONES * u64::from(byte)), 1)
}

#[inline]
pub(crate) fn number(bytes: &[u8], mut at: usize) -> Result<usize, ScanError> {
    if bytes.get(at) == Some(&b'-') {
        at += 1;
    }
    // A leading zero is the whole of the integer part, so `01` is a number and then a stray `1`.
    at = match bytes.get(at) {
        Some(b'0') => at + 1,
        _ => digits(bytes, at)?,
    };
    if bytes.get(at) == Some(&b'.') {
        at = digits(bytes, at + 1)?;
    }
    if let Some(b'e' | b'E') = bytes.get(at) {
        at += 1;
        if let Some(b'+' | b'-') = bytes.get(at) {
            at += 1;
        }
        at = digits(bytes, at)?;
    }
    Ok(at)
}

/// Scans one digit or more.
#[inline]
fn digits(bytes: &[u8], mut at: usize) -> Result<usize, ScanError> {
    expect(bytes, at, |byte| byte.is_ascii_digit(), "a digit")?;
    while bytes.get(at).is_some_and(u8::is_ascii_digit) {
        at += 1;
    }
    Ok(at)
}

/// Scans `true`, `false` or `null`.
#[inline]
pub(super) fn word(bytes: &[u8], at: usize, word: &[u8]) -> Result<usize, ScanError> {
    let rest = bytes.get(at..).unwrap_or_default();
    if rest.starts_with(word) {
        return Ok(at + word.len());
    }
    if word.starts_with(rest) {
        return Err(ScanError::Cut);
    }
    Err(ScanError::Bad {
        at,
        expected: "a value",
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_bytes_at_a_time_find_what_one_at_a_time_would() {
        for filler in [b'a', b' ', b'!', b'#', 0x80, 0xff] {
            for byte in 0..=u8::MAX {
                for position in 0..20 {
                    let mut bytes = [filler; 20];
                    bytes[position] = byte;
                    let is_special = byte == b'"' || byte == b'\\' || byte < 0x20;
                    assert_eq!(next_special(&bytes, 0), is_special.then_some(position));
                }
            }
        }
    }
}
