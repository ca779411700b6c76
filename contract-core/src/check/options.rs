//! The settings of a check, and their defaults.

use crate::check::extract::{Extract, Extractor};
use crate::check::schema::full::{BareNulls, Origin};
use crate::reply::text::Reasoning;
use crate::request::api::Api;
use crate::request::dialect::{Dialect, Purpose, Spellings};
use crate::shape::locale::{Locale, UnknownLocale};

#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub(crate) extractor: Extractor,
    /// The dialect that the schema was sent in, if the caller named it.
    pub(crate) sent_as: Option<Dialect>,
    /// The API that the reply came by, if it is known.
    pub(crate) came_by: Option<Api>,
    /// What the schema was sent for.
    pub(crate) purpose: Purpose,
    pub(crate) origin: Origin,
    pub(crate) locale: Result<Option<Locale>, UnknownLocale>,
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

    /// With no dialect named, a reply may still be in that of its API.
    pub(crate) fn bare_nulls(self) -> BareNulls {
        let requires_every_key = |api: Api| api.dialect().profile().spellings.nulls;
        if self.sent_as.is_none() && self.came_by.is_some_and(requires_every_key) {
            BareNulls::InDoubt
        } else {
            BareNulls::AsSent
        }
    }

    /// Whether a bare `null` may leave out a field that takes `null`.
    pub(crate) fn may_leave_out_by_null(self) -> bool {
        self.sent_spellings().is_some_and(|sent| sent.nulls)
            || self.bare_nulls() == BareNulls::InDoubt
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
            came_by: None,
            purpose: Purpose::Answer,
            origin: Origin::Reply,
            locale: Ok(None),
            max_bytes: 16 << 20,
            max_violations: 100,
            one_pass: true,
        }
    }
}
