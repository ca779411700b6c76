//! Text from a reply, made fit for a log.

use std::fmt::Write;

/// The most characters of a key that a path shows.
pub(super) const KEY_LENGTH: usize = 48;

/// A name from a reply in double quotes, escaped and shortened.
pub(crate) fn quoted(name: &str) -> String {
    let short: String = name.chars().take(KEY_LENGTH + 1).collect();
    let mut out = String::from('"');
    for (index, c) in short.chars().enumerate() {
        match c {
            _ if index == KEY_LENGTH => out.push('…'),
            '"' | '\\' => out.extend(['\\', c]),
            _ => push_visible(c, &mut out),
        }
    }
    out + "\""
}

/// At most `length` characters of `text`, on one line, with nothing that a terminal would act on.
pub(crate) fn excerpt(text: &str, length: usize) -> String {
    let mut out = String::new();
    let mut chars = text.chars();
    chars
        .by_ref()
        .take(length)
        .for_each(|c| push_visible(c, &mut out));
    out.extend(chars.next().map(|_| '…'));
    out
}

fn push_visible(c: char, out: &mut String) {
    match c {
        '\n' => out.push_str("\\n"),
        // Controls, and the marks that reorder, hide or break text.
        '\0'..='\u{1f}'
        | '\u{7f}'..='\u{9f}'
        | '\u{200b}'..='\u{200f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}'
        | '\u{feff}' => drop(write!(out, "\\u{:04x}", u32::from(c))),
        _ => out.push(c),
    }
}
