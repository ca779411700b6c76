//! Strings in and out of JSON's escapes.

use std::fmt::Write;

use super::lexeme;

pub(crate) struct Unescaped {
    pub(crate) text: String,
    /// Whether a `\u` escape was half of a surrogate pair. Such an escape stays in the text as it
    /// was written, so that from an envelope it reaches the check of the answer.
    pub(crate) has_lone_surrogate: bool,
}

/// Decodes the escapes of a string that has been scanned.
pub(crate) fn unescape(mut rest: &str) -> Unescaped {
    let mut text = String::with_capacity(rest.len());
    let mut has_lone_surrogate = false;
    while let Some(at) = rest.find('\\') {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let decoded = first_escape(rest);
        has_lone_surrogate |= decoded.is_none();
        let (character, length) = decoded.unwrap_or(('\\', 1));
        text.push(character);
        rest = &rest[length..];
    }
    text.push_str(rest);
    Unescaped {
        text,
        has_lone_surrogate,
    }
}

/// The character of the escape that `text` starts with, and how many bytes the escape takes.
fn first_escape(text: &str) -> Option<(char, usize)> {
    let character = match *text.as_bytes().get(1)? {
        b'u' => return first_unicode_escape(text),
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        byte @ (b'"' | b'\\' | b'/') => char::from(byte),
        _ => return None,
    };
    Some((character, 2))
}

/// Decodes one `\u` escape, or two that form a surrogate pair.
fn first_unicode_escape(text: &str) -> Option<(char, usize)> {
    const LENGTH: usize = r"\u0000".len();
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let units = [unit(text), text.get(LENGTH..).and_then(unit)];
    let character = char::decode_utf16(units.into_iter().flatten())
        .next()?
        .ok()?;
    Some((character, LENGTH * character.len_utf16()))
}

/// Appends `text` as a JSON string.
#[inline]
pub(crate) fn quote(text: &str, out: &mut String) {
    if lexeme::next_special(text.as_bytes(), 0).is_some() {
        let _ = write!(out, "{}", serde_json::Value::from(text));
        return;
    }
    out.push('"');
    out.push_str(text);
    out.push('"');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_decoded_and_a_lone_surrogate_stays_as_written() {
        let table = [
            (r#"a\"\\\/\b\f\n\r\t"#, "a\"\\/\u{8}\u{c}\n\r\t", false),
            (r"\u00e9\u0041", "éA", false),
            (r"\ud83d\ude00!", "😀!", false),
            (r"\\ud83d", r"\ud83d", false),
            (r"\ud83d", r"\ud83d", true),
            (r"\ud83d\u0041", r"\ud83dA", true),
            (r"\ude00\ud83d", r"\ude00\ud83d", true),
        ];
        for (written, text, has_lone_surrogate) in table {
            let found = unescape(written);
            assert_eq!(found.text, text);
            assert_eq!(found.has_lone_surrogate, has_lone_surrogate, "{written}");
        }
    }

    #[test]
    fn quoting_agrees_with_serde_json() {
        for text in ["", "plain é", "a\"b", "longer than a word\\", "\n\u{1}"] {
            let mut out = String::new();
            quote(text, &mut out);
            assert_eq!(out, serde_json::to_string(text).unwrap());
        }
    }
}
