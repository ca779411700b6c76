//! JSONPath locations.

use std::fmt::{self, Write};

use super::visible::{KEY_LENGTH, quoted};

/// A place in a value. Each part lives on the stack, so a walk that finds no fault allocates
/// nothing.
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

    /// How many steps lead here from the root.
    pub(crate) fn depth(&self) -> usize {
        match self {
            Self::Root => 0,
            Self::Key(parent, _)
            | Self::Index(parent, _)
            | Self::Entry(parent, _)
            | Self::Element(parent, _) => parent.depth() + 1,
        }
    }

    /// The path as text. Each violation needs this, and it is quicker than going through `Display`.
    pub(crate) fn written(&self) -> String {
        let mut out = String::with_capacity(48);
        self.write(&mut out);
        out
    }

    fn write(&self, out: &mut String) {
        match self {
            Self::Root => out.push('$'),
            Self::Key(parent, key) => {
                parent.write(out);
                KeySegment(key).write(out);
            }
            Self::Index(parent, index) => {
                parent.write(out);
                let _ = write!(out, "[{index}]");
            }
            Self::Entry(parent, key) => parent.key(&key()).write(out),
            Self::Element(parent, index) => parent.index(index()).write(out),
        }
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written())
    }
}

/// One key as a part of a path: `.name`, or `["odd key"]`.
pub(crate) struct KeySegment<'a>(pub(crate) &'a str);

impl KeySegment<'_> {
    fn write(&self, out: &mut String) {
        let key = self.0;
        let is_identifier = key.len() <= KEY_LENGTH
            && key.starts_with(|c: char| !c.is_ascii_digit())
            && key
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if is_identifier {
            out.push('.');
            out.push_str(key);
        } else {
            out.extend(["[", &quoted(key), "]"]);
        }
    }
}

impl fmt::Display for KeySegment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = String::new();
        self.write(&mut out);
        f.write_str(&out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_is_no_identifier_is_quoted() {
        let table = [
            ("qty_2", "$[3].qty_2"),
            ("2nd", r#"$[3]["2nd"]"#),
            ("a.b", r#"$[3]["a.b"]"#),
            ("é", r#"$[3]["é"]"#),
            ("", r#"$[3][""]"#),
        ];
        for (key, expected) in table {
            assert_eq!(Path::Root.index(3).key(key).to_string(), expected);
        }
    }
}
