//! JSONPath locations.

use std::fmt::{self, Write};

use super::visible::{KEY_LENGTH, quoted};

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
            Self::Key(parent, key) => write!(f, "{parent}{}", KeySegment(key)),
            Self::Entry(parent, key) => parent.key(&key()).fmt(f),
            Self::Element(parent, index) => parent.index(index()).fmt(f),
        }
    }
}

/// One key as a step of a path: `.name` or `["odd key"]`.
pub(crate) struct KeySegment<'a>(pub(crate) &'a str);

impl fmt::Display for KeySegment<'_> {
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
