//! JSONPath locations, and text from a reply made fit for a log.

use std::fmt::{self, Write};

/// A place in a value. Each step lives on the stack, so a walk that finds nothing allocates nothing.
#[derive(Clone, Copy)]
pub enum Path<'a> {
    /// `$`
    Root,
    /// A member of an object.
    Key(&'a Path<'a>, &'a str),
    /// An element of an array.
    Index(&'a Path<'a>, usize),
    /// A member whose key is only worked out if the path is shown.
    Entry(&'a Path<'a>, &'a dyn Fn() -> String),
    /// An element whose index is only worked out if the path is shown.
    Element(&'a Path<'a>, &'a dyn Fn() -> usize),
}

impl<'a> Path<'a> {
    /// The member named `key`.
    #[inline]
    pub fn key(&'a self, key: &'a str) -> Self {
        Self::Key(self, key)
    }

    /// The element at `index`.
    #[inline]
    pub fn index(&'a self, index: usize) -> Self {
        Self::Index(self, index)
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => f.write_char('$'),
            Self::Index(parent, index) => write!(f, "{parent}[{index}]"),
            Self::Key(parent, key) => write!(f, "{parent}{}", Step(key)),
            Self::Entry(parent, key) => parent.key(&key()).fmt(f),
            Self::Element(parent, index) => parent.index(index()).fmt(f),
        }
    }
}

/// The most characters of a key that a path shows.
const KEY_LENGTH: usize = 48;

/// One key as a step of a path: `.name` or `["odd key"]`.
pub(crate) struct Step<'a>(pub(crate) &'a str);

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.0;
        let plain = key.len() <= KEY_LENGTH
            && key.starts_with(|c: char| !c.is_ascii_digit())
            && key
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if plain {
            write!(f, ".{key}")
        } else {
            write!(f, "[{}]", quoted(key))
        }
    }
}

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
