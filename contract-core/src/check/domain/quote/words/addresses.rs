//! Finds the e-mail addresses and URLs of a folded text, which a quote must take whole.

use std::ops::Range;

use super::letters::{DASH, first_word, is_chinese_or_japanese, is_in_word, last_word};

/// With one of these, a host and a path are a URL even with no scheme. `Node.js/Deno` is none.
const COMMON_DOMAINS: [&str; 10] = [
    "com", "org", "net", "edu", "gov", "io", "co", "eu", "uk", "de",
];

pub(super) fn addresses(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut read = 0;
    memchr::memchr2_iter(b'@', b'/', text.as_bytes()).filter_map(move |at| {
        if at < read {
            return None;
        }
        let address = match text.as_bytes()[at] {
            b'@' => mailbox(text, at)?,
            _ => url(text, at)?,
        };
        read = address.end;
        Some(address)
    })
}

fn is_in_host(c: char) -> bool {
    is_in_word(c) || matches!(c, '.' | '-')
}

/// Reads the address around the `@` at `at`.
fn mailbox(text: &str, at: usize) -> Option<Range<usize>> {
    let before =
        text[..at].trim_end_matches(|c| is_in_host(c) || matches!(c, '_' | '+' | '%' | '\''));
    let name = text[before.len()..at].trim_start_matches(['.', '-', '\'']);
    let after = &text[at + 1..];
    let host =
        after[..after.find(|c| !is_in_host(c)).unwrap_or(after.len())].trim_end_matches(['.', '-']);
    // `3@4.50` is a count and a price.
    let is_address = !name.is_empty() && host.contains(char::is_alphabetic);
    is_address.then(|| at - name.len()..at + 1 + host.len())
}

/// Reads the URL whose first slash is at `at`.
fn url(text: &str, at: usize) -> Option<Range<usize>> {
    let before = &text[..at];
    let start = match before.strip_suffix(':') {
        Some(scheme) if text[at..].starts_with("//") => scheme.len() - last_word(scheme).len(),
        _ => {
            let host = &before[before.trim_end_matches(is_in_host).len()..];
            let (_, domain) = host.rsplit_once('.')?;
            let is_host = first_word(host) == "www" || COMMON_DOMAINS.contains(&domain);
            is_host.then_some(at - host.len())?
        }
    };
    let path = &text[at..at + path_length(&text[at..], &text[..start])];
    let path = path.trim_end_matches(['.', ',', ';', ':', '!', '?', '\'']);
    Some(start..at + path.len())
}

/// A URL ends at a bracket that it did not open, and in a line of CSV at the end of its cell.
fn path_length(path: &str, before_url: &str) -> usize {
    let may_be_cell = before_url.ends_with([',', ';', '\n']);
    let mut depth = 0_usize;
    let mut ends = |c: char| match c {
        '(' | '[' | '{' => {
            depth += 1;
            false
        }
        ')' | ']' | '}' if depth > 0 => {
            depth -= 1;
            false
        }
        ')' | ']' | '}' | ' ' | '\n' | '"' | '<' | '>' | '|' | '`' | DASH => true,
        ',' | ';' => may_be_cell,
        _ => is_chinese_or_japanese(c) && !c.is_alphanumeric(),
    };
    let mut previous = ' ';
    let found = path.find(|c| {
        // Chinese and Japanese go on after a URL with no space, but may also be a part of its path.
        let starts_sentence =
            is_chinese_or_japanese(c) && (previous.is_ascii_alphanumeric() || previous == ',');
        previous = c;
        starts_sentence || ends(c)
    });
    found.unwrap_or(path.len())
}
