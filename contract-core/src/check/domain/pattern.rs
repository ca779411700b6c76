//! The rule `pattern = "^a+$"`, which looks for a regular expression in a string.

use std::sync::OnceLock;

use super::Tested;
use crate::shape::pattern::Matcher;

/// A value that `pattern` can match.
#[diagnostic::on_unimplemented(
    message = "`pattern` and `format` do not apply to `{Self}`",
    label = "needs a string",
    note = "for the items of a list, write `each(pattern = \"..\")`"
)]
pub trait Text {
    /// Returns the string to search.
    fn text(&self) -> &str;
}

#[diagnostic::do_not_recommend]
impl<T: AsRef<str> + ?Sized> Text for T {
    #[inline]
    fn text(&self) -> &str {
        self.as_ref()
    }
}

/// A regular expression in a `static`, which is compiled on its first use.
pub struct Pattern {
    source: &'static str,
    /// This holds `None` if the pattern does not compile.
    matcher: OnceLock<Option<Matcher>>,
}

impl Pattern {
    /// Stores a pattern. The derive has checked its syntax, unless it comes from a constant.
    pub const fn new(source: &'static str) -> Self {
        Self {
            source,
            matcher: OnceLock::new(),
        }
    }

    /// Looks for a match anywhere in `text`.
    #[inline]
    pub fn test(&self, text: &str) -> Tested {
        let Some(matcher) = self.matcher.get_or_init(|| Matcher::new(self.source)) else {
            return Tested::BadRule;
        };
        if matcher.matches(text) {
            Tested::Holds
        } else {
            Tested::Fails
        }
    }
}
