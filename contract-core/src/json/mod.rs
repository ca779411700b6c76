//! JSON as the model wrote it.
//!
//! `serde_json::Value` keeps the last of two equal keys, rounds long numbers and costs some 70 bytes
//! a node. A check can afford none of these, so it reads a flat list of tokens that point into the text.

pub(crate) mod brake;
pub(crate) mod de;
mod guards;
pub(crate) mod key;
pub(crate) mod number;
pub(crate) mod path;
pub(crate) mod scan;
pub(crate) mod stack;
mod strict;
mod text;
mod value;
pub(crate) mod visible;
mod wide;

use std::borrow::Cow;
use std::sync::OnceLock;

pub(crate) use scan::{Kind, ScanError};
pub(crate) use strict::{Flaw, Integers};
pub(crate) use text::quote;
pub use value::Json;

use crate::json::path::Path;
use scan::Token;

/// The deepest nesting that a caller can allow. Values are walked by recursion, here and in serde.
pub(crate) const DEEPEST: usize = 256;

/// One parsed JSON value.
pub(crate) struct Doc<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    index: OnceLock<wide::Index>,
}

impl<'a> Doc<'a> {
    /// Parses the whole of `text`. [`Doc::flaw`] finds what the grammar allows and a reply may not hold.
    pub(crate) fn parse(text: &'a str, max_depth: usize) -> Result<Self, ScanError> {
        let (doc, end) = Self::prefix(text, max_depth)?;
        match scan::skip_space(text.as_bytes(), end) {
            at if at == text.len() => Ok(doc),
            at => Err(ScanError::Bad {
                at,
                expected: "the end of the answer",
            }),
        }
    }

    /// Parses the value that `text` starts with, and says where it ends.
    pub(crate) fn prefix(text: &'a str, max_depth: usize) -> Result<(Self, usize), ScanError> {
        let mut tokens = Vec::new();
        let end = scan::scan(text, max_depth, &mut tokens)?;
        Ok((
            Self {
                text,
                tokens,
                index: OnceLock::new(),
            },
            end,
        ))
    }

    /// Parses text that this crate wrote, or has already held to its limits.
    pub(crate) fn trusted(text: &'a str) -> Option<Self> {
        Self::parse(text, 2 * DEEPEST).ok()
    }

    pub(crate) fn root(&self) -> Item<'_> {
        Item {
            doc: Some(self),
            tokens: &self.tokens,
        }
    }

    /// How many levels the value nests.
    pub(crate) fn depth(&self) -> usize {
        let mut open_until = Vec::new();
        let mut deepest = 0;
        for (place, token) in self.tokens.iter().enumerate() {
            if matches!(token.kind, Kind::Array | Kind::Object) {
                while open_until.pop_if(|end| *end <= place).is_some() {}
                open_until.push(place + token.size as usize);
                deepest = deepest.max(open_until.len());
            }
        }
        deepest
    }
}

/// A value inside a [`Doc`]. Looking up what is not there gives an item that reads as `null`.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    /// `None` for an item that is absent.
    doc: Option<&'a Doc<'a>>,
    /// This value's token, then those of everything inside it.
    tokens: &'a [Token],
}

impl<'a> Item<'a> {
    pub(crate) const ABSENT: Item<'static> = Item {
        doc: None,
        tokens: &[],
    };

    pub(crate) fn kind(self) -> Kind {
        self.tokens.first().map_or(Kind::Null, |token| token.kind)
    }

    pub(crate) fn exists(self) -> bool {
        !self.tokens.is_empty()
    }

    pub(crate) fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    pub(crate) fn is_container(self) -> bool {
        matches!(self.kind(), Kind::Array | Kind::Object)
    }

    /// Where the value starts. No two values of a document start at the same byte.
    pub(crate) fn offset(self) -> usize {
        self.tokens.first().map_or(0, |token| token.start as usize)
    }

    /// How many tokens the value has.
    pub(crate) fn weight(self) -> usize {
        self.tokens.len()
    }

    /// The value exactly as written.
    pub(crate) fn raw(self) -> &'a str {
        let span = |token: &Token| self.doc?.text.get(token.start as usize..token.end as usize);
        self.tokens.first().and_then(span).unwrap_or("null")
    }

    pub(crate) fn str(self) -> Option<Cow<'a, str>> {
        let token = self
            .tokens
            .first()
            .filter(|token| token.kind == Kind::String)?;
        let inner = self
            .doc?
            .text
            .get(token.start as usize + 1..token.end as usize - 1)?;
        Some(if token.escaped {
            Cow::Owned(text::unescape(inner).0)
        } else {
            Cow::Borrowed(inner)
        })
    }

    /// The string, or `""` for anything else.
    pub(crate) fn text(self) -> Cow<'a, str> {
        self.str().unwrap_or_default()
    }

    pub(crate) fn is_true(self) -> bool {
        self.raw() == "true"
    }

    pub(crate) fn u64(self) -> Option<u64> {
        self.raw().parse().ok()
    }

    fn children(self, of: Kind) -> Items<'a> {
        let rest = self
            .tokens
            .get(1..)
            .filter(|_| self.kind() == of)
            .unwrap_or_default();
        Items {
            doc: self.doc,
            rest,
        }
    }

    /// The elements of an array; none for anything else.
    pub(crate) fn items(self) -> Items<'a> {
        self.children(Kind::Array)
    }

    /// The members of an object, in the order written; none for anything else.
    pub(crate) fn members(self) -> Members<'a> {
        Members(self.children(Kind::Object))
    }

    pub(crate) fn get(self, key: &str) -> Item<'a> {
        for (index, (name, value)) in self.members().enumerate() {
            if index == wide::WIDE {
                return self.get_by_index(key).unwrap_or(Item::ABSENT);
            }
            if name == key {
                return value;
            }
        }
        Item::ABSENT
    }

    pub(crate) fn at(self, index: usize) -> Item<'a> {
        self.items().nth(index).unwrap_or(Item::ABSENT)
    }

    /// The value of the only member, if that is named `key`.
    pub(crate) fn only(self, key: &str) -> Option<Item<'a>> {
        let mut members = self.members();
        let (name, value) = members.next()?;
        (name == key && members.next().is_none()).then_some(value)
    }

    /// The value at `path`, taking `self` as the root.
    pub(crate) fn find(self, path: &Path<'_>) -> Item<'a> {
        match path {
            Path::Root => self,
            Path::Key(parent, key) => self.find(parent).get(key),
            Path::Index(parent, index) => self.find(parent).at(*index),
            Path::Entry(parent, key) => self.find(parent).get(&key()),
            Path::Element(parent, index) => self.find(parent).at(index()),
        }
    }

    /// The path of the value, or of the key, that starts at `offset`.
    pub(crate) fn path_to(self, offset: usize, here: &Path<'_>) -> String {
        let reaches = |item: Item<'_>| offset < item.offset() + item.raw().len();
        if offset > self.offset() {
            if let Some((key, value)) = self.members().find(|(_, value)| reaches(*value)) {
                return value.path_to(offset, &here.key(&key));
            }
            if let Some((index, value)) =
                self.items().enumerate().find(|(_, value)| reaches(*value))
            {
                return value.path_to(offset, &here.index(index));
            }
        }
        here.to_string()
    }
}

#[derive(Clone)]
pub(crate) struct Items<'a> {
    doc: Option<&'a Doc<'a>>,
    rest: &'a [Token],
}

impl<'a> Iterator for Items<'a> {
    type Item = Item<'a>;

    fn next(&mut self) -> Option<Item<'a>> {
        let (tokens, rest) = self
            .rest
            .split_at_checked(self.rest.first()?.size as usize)?;
        self.rest = rest;
        Some(Item {
            doc: self.doc,
            tokens,
        })
    }
}

#[derive(Clone)]
pub(crate) struct Members<'a>(Items<'a>);

impl<'a> Iterator for Members<'a> {
    type Item = (Cow<'a, str>, Item<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?.text(), self.0.next()?))
    }
}
