//! Notes what the search for debris must know of a value's node, and then runs that search.

use super::FullReader;
use crate::check::schema::debris::{self, NULL_WORD};
use crate::json::path::Path;
use crate::json::{self, Doc, Item};
use crate::shape::{Kind, Node};
use crate::verdict::Violations;

impl FullReader<'_, '_> {
    /// Notes the value just written, which starts at `start`.
    #[inline]
    pub(super) fn note_strings(&mut self, node: &Node, item: Item<'_>, start: usize) {
        if self.open_trials > 0 {
            return;
        }
        let is_exempt = node.is_verbatim || matches!(node.kind, Kind::Enum(_));
        if is_exempt && debris::may_be_in(&self.out[start..]) {
            self.debris.exempt.insert(start);
        }
        // Free JSON uses the word as data, as in a schema's `"type": "null"`.
        if matches!(node.kind, Kind::Union(_))
            && is_null_word(item)
            && !self.shape.takes_null_only_as_any(node)
        {
            self.debris.null_words.insert(start);
        }
    }

    /// Notes the value of a field, which is about to be written. `may_be_absent` says whether `null`
    /// would have left the field out.
    #[inline]
    pub(super) fn note_null_word(
        &mut self,
        node: &Node,
        value: Item<'_>,
        may_be_absent: impl FnOnce(&Self) -> bool,
    ) {
        if self.open_trials == 0
            && is_null_word(value)
            && (self.shape.takes(node, json::Kind::Null) || may_be_absent(self))
        {
            self.debris.null_words.insert(self.out.len());
        }
    }

    /// Gives the debris in all that has been written.
    pub(crate) fn find_debris(&self) -> Violations {
        let mut found = Violations::new(self.findings.limit);
        if debris::may_be_in(&self.out)
            && let Some(doc) = Doc::trusted(&self.out)
        {
            self.debris.report(doc.root(), &Path::Root, &mut found);
        }
        found
    }
}

fn is_null_word(item: Item<'_>) -> bool {
    item.is_text(NULL_WORD)
}
