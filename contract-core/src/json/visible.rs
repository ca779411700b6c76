//! Text from a reply, made fit for a log: short, on one line, and with nothing that a terminal
//! would act on.

use std::fmt::Write;

/// The most characters of a key that are shown.
pub(super) const KEY_LENGTH: usize = 48;

/// A name from a reply in double quotes, escaped and shortened.
pub(crate) fn quoted(name: &str) -> String {
    let mut out = String::with_capacity(name.len().min(KEY_LENGTH) + 2);
    out.push('"');
    for (index, c) in name.chars().enumerate() {
        if index == KEY_LENGTH {
            out.push('…');
            break;
        }
        if matches!(c, '"' | '\\') {
            out.push('\\');
        }
        push_visible(c, &mut out);
    }
    out.push('"');
    out
}

/// At most `length` characters of `text`, and an ellipsis if there were more.
pub(crate) fn excerpt(text: &str, length: usize) -> String {
    let mut out = String::with_capacity(text.len().min(length));
    push_excerpt(text, length, &mut out);
    out
}

/// Appends what [`excerpt`] gives.
pub(crate) fn push_excerpt(text: &str, length: usize, out: &mut String) {
    if text.len() <= length && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return out.push_str(text);
    }
    for (index, c) in text.chars().enumerate() {
        if index == length {
            return out.push('…');
        }
        push_visible(c, out);
    }
}

#[inline]
fn push_visible(c: char, out: &mut String) {
    match c {
        ' '..='~' => out.push(c),
        '\n' => out.push_str("\\n"),
        // These are the controls, and the marks that reorder, hide or break text.
        '\0'..='\u{1f}'
        | '\u{7f}'..='\u{9f}'
        | '\u{200b}'..='\u{200f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}'
        | '\u{feff}' => drop(write!(out, "\\u{:04x}", u32::from(c))),
        _ => out.push(c),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_is_short_and_has_no_controls() {
        let table = [
            ("abcd", "abcd"),
            ("abcde", "abcd…"),
            ("éééé", "éééé"),
            ("a\nb", r"a\nb"),
            ("\u{1b}[2J", r"\u001b[2J"),
            ("\u{202e}a\u{7f}", r"\u202ea\u007f"),
        ];
        for (text, expected) in table {
            assert_eq!(excerpt(text, 4), expected);
        }
    }

    #[test]
    fn a_quoted_name_cannot_end_its_own_quotes() {
        assert_eq!(quoted(r#"a"b\"#), r#""a\"b\\""#);
        let longest = "k".repeat(KEY_LENGTH);
        assert_eq!(quoted(&longest), format!("\"{longest}\""));
        assert_eq!(quoted(&format!("{longest}k")), format!("\"{longest}…\""));
    }
}
