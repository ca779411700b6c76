//! One value inside a parsed document, and the ways to look into it.

use std::borrow::Cow;

use super::path::Path;
use super::scan::Token;
use super::{Doc, Kind, unescape, wide};

/// A value inside a [`Doc`].
///
/// Looking up what is not there gives an absent item, which reads as `null`. Lookups can therefore
/// be chained, and [`exists`](Self::exists) tells the two apart.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    /// `None` for an item that is absent.
    pub(super) doc: Option<&'a Doc<'a>>,
    /// This value's token, then those of everything inside it.
    pub(super) tokens: &'a [Token],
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
    #[inline]
    pub(crate) fn raw(self) -> &'a str {
        let (Some(doc), Some(token)) = (self.doc, self.tokens.first()) else {
            return "null";
        };
        let span = token.start as usize..token.end as usize;
        doc.text.get(span).unwrap_or("null")
    }

    /// The string with its escapes decoded, or `None` for any other kind of value.
    #[inline]
    pub(crate) fn str(self) -> Option<Cow<'a, str>> {
        let token = self.tokens.first()?;
        if token.kind != Kind::String {
            return None;
        }
        let between_quotes = token.start as usize + 1..token.end as usize - 1;
        let inside = self.doc?.text.get(between_quotes)?;
        if token.has_escapes {
            return Some(Cow::Owned(unescape(inside).text));
        }
        Some(Cow::Borrowed(inside))
    }

    /// The string, or `""` for anything else.
    #[inline]
    pub(crate) fn text(self) -> Cow<'a, str> {
        self.str().unwrap_or_default()
    }

    /// Whether this is the string `text`. Only a string with escapes is decoded for that.
    #[inline]
    pub(crate) fn is_text(self, text: &str) -> bool {
        let may_be = |token: &Token| {
            token.has_escapes || (token.end - token.start) as usize == text.len() + 2
        };
        self.tokens.first().is_some_and(may_be) && self.str().is_some_and(|own| own == text)
    }

    pub(crate) fn is_true(self) -> bool {
        self.raw() == "true"
    }

    pub(crate) fn u64(self) -> Option<u64> {
        self.raw().parse().ok()
    }

    /// What stands directly inside a container of this kind: for an object, keys and values.
    #[inline]
    pub(super) fn children(self, of: Kind) -> Items<'a> {
        let rest = match self.tokens.split_first() {
            Some((own, inside)) if own.kind == of => inside,
            _ => &[],
        };
        Items {
            doc: self.doc,
            rest,
        }
    }

    /// The value that starts at one of this value's tokens.
    #[inline]
    pub(super) fn token_at(self, place: usize) -> Item<'a> {
        let size = self
            .tokens
            .get(place)
            .map_or(0, |token| token.size as usize);
        Item {
            tokens: self.tokens.get(place..place + size).unwrap_or_default(),
            ..self
        }
    }

    /// This value and all that is inside it, keys included. This does not recurse.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        (0..self.tokens.len()).map(move |place| self.token_at(place))
    }

    /// How many containers the innermost value stands in. This does not recurse.
    pub(crate) fn depth(self) -> usize {
        // For each container that is open, the place of the first token after it.
        let mut open_until = Vec::new();
        let mut deepest = 0;
        for (place, token) in self.tokens.iter().enumerate() {
            if token.size > 1 {
                while open_until.pop_if(|end| *end <= place).is_some() {}
                open_until.push(place + token.size as usize);
                deepest = deepest.max(open_until.len());
            }
        }
        deepest
    }

    /// The elements of an array; none for anything else.
    pub(crate) fn items(self) -> Items<'a> {
        self.children(Kind::Array)
    }

    /// The members of an object, in the order written; none for anything else.
    pub(crate) fn members(self) -> Members<'a> {
        Members(self.children(Kind::Object))
    }

    /// The value of the first member named `key`.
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

    /// The element at `index`. Finding it takes a step for each element before it.
    pub(crate) fn at(self, index: usize) -> Item<'a> {
        self.items().nth(index).unwrap_or(Item::ABSENT)
    }

    /// The value of the only member, if that is named `key`.
    pub(crate) fn only(self, key: &str) -> Option<Item<'a>> {
        let mut members = self.members();
        let (name, value) = members.next()?;
        if name != key || members.next().is_some() {
            return None;
        }
        Some(value)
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

/// The elements of an array.
#[derive(Clone)]
pub(crate) struct Items<'a> {
    doc: Option<&'a Doc<'a>>,
    rest: &'a [Token],
}

impl<'a> Iterator for Items<'a> {
    type Item = Item<'a>;

    #[inline]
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

/// The keys and values of an object.
#[derive(Clone)]
pub(crate) struct Members<'a>(Items<'a>);

impl<'a> Iterator for Members<'a> {
    type Item = (Cow<'a, str>, Item<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?.text(), self.0.next()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_leads_to_the_path_of_its_value_or_key() {
        let text = r#"{"a":[1,{"b c":true}],"d":null}"#;
        let doc = Doc::trusted(text).unwrap();
        let table = [
            ("{\"a", "$"),
            ("1", "$.a[0]"),
            ("\"b c", r#"$.a[1]["b c"]"#),
            ("true", r#"$.a[1]["b c"]"#),
            ("null", "$.d"),
        ];
        for (piece, path) in table {
            let offset = text.find(piece).unwrap();
            assert_eq!(doc.root().path_to(offset, &Path::Root), path);
        }
    }

    #[test]
    fn every_key_is_found_on_both_sides_of_the_width_that_is_indexed() {
        for width in [1, wide::WIDE, wide::WIDE + 1, 100] {
            let members: Vec<_> = (0..width).map(|n| format!(r#""k{n}":[{n}]"#)).collect();
            let text = format!("{{{}}}", members.join(","));
            let doc = Doc::trusted(&text).unwrap();
            for n in 0..width {
                assert_eq!(doc.root().get(&format!("k{n}")).at(0).u64(), Some(n as u64));
            }
            assert!(!doc.root().get("k").exists());
        }
    }
}
