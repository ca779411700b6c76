//! The settings of a check, and their defaults.

use crate::check::extract::{Extract, Extractor};
use crate::check::schema::full::Origin;
use crate::reply::text::Reasoning;
use crate::request::dialect::{Dialect, Purpose, Spellings};

#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub(crate) extractor: Extractor,
    /// The dialect that the schema was sent in, if the caller named it.
    pub(crate) sent_as: Option<Dialect>,
    /// What the schema was sent for.
    pub(crate) purpose: Purpose,
    pub(crate) origin: Origin,
    pub(crate) max_bytes: usize,
    pub(crate) max_violations: usize,
    /// Whether the one-pass reading is tried. Only tests that compare the two readings turn it off.
    pub(crate) one_pass: bool,
}

impl Options {
    /// Gives the strict spellings that the model was asked for, if the dialect is known.
    pub(crate) fn sent_spellings(self) -> Option<Spellings> {
        let mut spellings = self.sent_as?.profile().spellings;
        spellings.wrapper |= self.purpose == Purpose::Tool;
        Some(spellings)
    }
}

impl Default for Options {
    #[inline]
    fn default() -> Self {
        let extractor = Extractor {
            mode: Extract::Auto,
            repair: false,
            max_depth: 128,
            reasoning: Reasoning::MayBeInline,
        };
        Self {
            extractor,
            sent_as: None,
            purpose: Purpose::Answer,
            origin: Origin::Reply,
            max_bytes: 16 << 20,
            max_violations: 100,
            one_pass: true,
        }
    }
}
