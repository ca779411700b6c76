//! The rule `quote_of = self.evidence`, as far as the field that is quoted goes.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use super::Search;
use crate::shape::walk::Walk;

/// A field that others quote, after its own rule has run.
#[derive(Clone, Copy)]
pub struct Sibling<'a> {
    /// Its key in the JSON.
    pub(super) name: &'a str,
    pub(super) standing: Standing,
}

#[derive(Clone, Copy)]
pub(super) enum Standing {
    /// It is `null` or left out.
    Absent,
    /// It was not found, and that was only a warning.
    Warned,
    /// It rejects the value, or has not come yet. Those that quote it may be right, so they wait.
    Unknown,
    /// It was found, and has this claim.
    Found(u32),
}

impl<'a> Sibling<'a> {
    /// Stands for a field while only a part of a stream is checked.
    pub const UNKNOWN: Self = Self {
        name: "",
        standing: Standing::Unknown,
    };

    /// Stands for a field that the reply does not have.
    #[cfg(feature = "json-schema")]
    pub(crate) fn absent(name: &'a str) -> Self {
        let standing = Standing::Absent;
        Self { name, standing }
    }

    /// Runs the `rules` of the field `name`, and notes how its quote fared.
    pub fn tested<'w>(
        walk: &mut Walk<'w>,
        name: &'a str,
        rules: impl FnOnce(&mut Walk<'w>),
    ) -> Self {
        Self::start(walk);
        rules(walk);
        Self::end(walk, name)
    }

    /// Has the next quote get a claim of its own, which others can narrow.
    pub(crate) fn start(walk: &mut Walk<'_>) {
        walk.with_memo(|search: &mut Search, _| search.sibling = Some(Standing::Absent));
    }

    pub(crate) fn end(walk: &mut Walk<'_>, name: &'a str) -> Self {
        let standing = walk.with_memo(|search: &mut Search, _| search.sibling.take());
        let standing = standing.unwrap_or(Standing::Absent);
        Self { name, standing }
    }
}

/// A field that others can quote.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be quoted, since it is no text",
    label = "needs a field that is a `String` or an `Option<String>`"
)]
pub trait Passage {}

macro_rules! passages {
    ($($type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Passage for $type {}
    )*};
}

passages!(String, Box<str>, Rc<str>, Arc<str>, Cow<'_, str>);

/// Has the compiler refuse a sibling that is no text.
pub fn sibling_must_be_text<T: Passage>(_: Option<&T>) {}
