//! The visit to each item of a collection.

use crate::json::path::Path;
use crate::shape::walk::Walk;

/// A collection whose items can be visited, either by the rule `each` or to run their own rules.
#[diagnostic::on_unimplemented(
    message = "`each` does not apply to `{Self}`",
    label = "needs a list, a set or a map",
    note = "put the rule directly in `#[invariant(..)]`"
)]
pub trait Each {
    /// The type of an item, which for a map is the type of its values.
    type Item;
    /// Visits each item with its path.
    fn each(
        &self,
        path: &Path<'_>,
        walk: &mut Walk<'_>,
        visit: impl FnMut(&Self::Item, &Path<'_>, &mut Walk<'_>),
    );

    /// Does the same, and gives the key of each entry of a map, unless the schema lists that key.
    fn each_with_key(
        &self,
        path: &Path<'_>,
        walk: &mut Walk<'_>,
        mut visit: impl FnMut(Option<&str>, &Self::Item, &Path<'_>, &mut Walk<'_>),
    ) {
        self.each(path, walk, |item, path, walk| visit(None, item, path, walk));
    }
}
