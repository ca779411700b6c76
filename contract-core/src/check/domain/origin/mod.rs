//! The rule `origin(..)`, which says where an id or a recipient may come from.
//!
//! [`seen`] holds all that a conversation has met of such values. [`words`] finds those of a user's
//! message, and [`selector`] those of a tool's result.

pub(crate) mod seen;
pub(crate) mod selector;
mod words;

use std::borrow::Cow;

use super::one_of::kinds::Listed;
use crate::json::path::Path;
use crate::shape::list::Label;
use crate::shape::walk::{Rule, Walk};
use seen::Seen;

/// A value that `origin` can look up.
#[diagnostic::on_unimplemented(
    message = "`origin` does not apply to `{Self}`",
    label = "needs a string or an integer",
    note = "for the items of a list, write `each(origin(..))`; for a newtype, put the rule on its field"
)]
pub trait Id {
    /// Returns the text to look up.
    fn id(&self) -> Cow<'_, str>;
}

#[diagnostic::do_not_recommend]
impl<T: Listed + ?Sized> Id for T {
    fn id(&self) -> Cow<'_, str> {
        match self.label() {
            Label::Text(text) => text.into(),
            Label::Integer(number) => number.to_string().into(),
        }
    }
}

/// What one rule allows.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    /// Whether a word of the user counts.
    pub user: bool,
    /// Each tool whose results count, with the path of the field.
    pub results: &'a [(&'a str, &'a str)],
    /// Whether any other value waits for a person, and is not rejected.
    pub approval: bool,
}

impl Sources<'_> {
    /// Words the rule for the model. That is a part of a type's hash, so it never changes.
    pub fn in_words(self) -> String {
        let user = self.user.then(|| "the user's own words".to_owned());
        let results = (self.results.iter())
            .map(|(tool, path)| format!("`{path}` of an earlier result of `{tool}`"));
        let sources = Vec::from_iter(user.into_iter().chain(results)).join(", or from ");
        match self.approval {
            true => format!("waits for approval unless it is copied exactly from {sources}"),
            false => format!("must be copied exactly from {sources}"),
        }
    }

    /// Tests that `value` has one of these origins.
    pub fn test<T: Id + ?Sized>(self, walk: &mut Walk<'_>, path: &Path<'_>, rule: Rule, value: &T) {
        self.test_text(walk, path, rule, Some(&value.id()));
    }

    /// `None` stands for a value that is no string and no integer, and so has no origin.
    pub(crate) fn test_text(
        self,
        walk: &mut Walk<'_>,
        path: &Path<'_>,
        rule: Rule,
        id: Option<&str>,
    ) {
        // An example belongs to no conversation, and never runs.
        if walk.is_example() {
            return;
        }
        let seen = walk
            .quoting
            .seen
            .and_then(|seen| seen.downcast_ref::<Seen>());
        let Some(seen) = seen else {
            let rule = Rule {
                message: None,
                retry: false,
                ..rule
            };
            let message = format_args!("has an origin only in a call of a `Conversation`");
            return walk.fail(path, rule, "origin", message);
        };
        if id.is_some_and(|id| seen.has(self, id)) {
            return;
        }
        if self.approval {
            walk.details.get_or_insert_default().needs_approval = true;
            return;
        }
        walk.add(rule, || {
            let violation = rule.violation(path, "origin", format_args!("{}", self.in_words()));
            match id {
                Some(id) => violation.quoting(&serde_json::Value::from(id).to_string()),
                None => violation,
            }
        });
    }
}
