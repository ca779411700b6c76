//! A parsed JSON text.

use std::sync::OnceLock;

use super::scan::{self, Tokens};
use super::{DEEPEST, Item, ScanError, lexeme, wide};

/// One parsed JSON value: its text, and a flat list of tokens that point into the text.
pub(crate) struct Doc<'a> {
    pub(super) text: &'a str,
    pub(super) tokens: Tokens,
    /// Built when a key of a wide object is first looked up.
    pub(super) index: OnceLock<wide::Index>,
}

impl<'a> Doc<'a> {
    /// Parses the whole of `text` by the grammar alone. [`Doc::flaw`] finds what else is wrong.
    pub(crate) fn parse(text: &'a str, max_depth: usize) -> Result<Self, ScanError> {
        let (doc, end) = Self::prefix(text, max_depth)?;
        let at = lexeme::skip_space(text.as_bytes(), end);
        if at < text.len() {
            let expected = "the end of the answer";
            return Err(ScanError::Bad { at, expected });
        }
        Ok(doc)
    }

    /// Parses the value that `text` starts with, and says where it ends.
    pub(crate) fn prefix(text: &'a str, max_depth: usize) -> Result<(Self, usize), ScanError> {
        let mut tokens = Tokens::for_text(text);
        let end = scan::scan(text, max_depth, &mut tokens)?;
        let index = OnceLock::new();
        Ok((
            Self {
                text,
                tokens,
                index,
            },
            end,
        ))
    }

    /// Parses text that this crate wrote, or has already held to its limits.
    ///
    /// The limit on depth is doubled, because a strict spelling can take two levels for one.
    pub(crate) fn trusted(text: &'a str) -> Option<Self> {
        Self::parse(text, 2 * DEEPEST).ok()
    }

    #[inline]
    pub(crate) fn root(&self) -> Item<'_> {
        Item {
            doc: Some(self),
            tokens: &self.tokens.list,
        }
    }

    /// How many levels the value nests. An empty container counts as a level.
    pub(crate) fn depth(&self) -> usize {
        self.tokens.depth
    }
}
