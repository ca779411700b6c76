//! Reads `null` in a named field. A dialect that requires every key has the model leave a field out
//! with it, and has a spelling for the `null` that is a value.

use super::FullReader;
use crate::json::path::Path;
use crate::json::{self, Item};
use crate::shape::{Presence, Prop, spelling};
use crate::verdict::Violation;

/// Which bare `null`s leave their field out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BareNulls {
    /// Those that the dialect says.
    AsSent,
    /// Only those in a field whose shape takes `null`. In any other, a condition may allow it.
    KeptUnderConditions,
    /// The dialect is not known, and may be one that requires every key.
    InDoubt,
}

impl<'a> FullReader<'a, '_> {
    pub(super) fn null_means_absent(&self, prop: &Prop) -> bool {
        if prop.presence == Presence::Required {
            return false;
        }
        let takes_null = self.shape.takes(&prop.node, json::Kind::Null);
        match self.sent {
            Some(sent) if sent.nulls => {
                (takes_null || self.bare_nulls != BareNulls::KeptUnderConditions)
                    && (sent.leaves_null_free(self.shape, &prop.node)
                        || self.shape.spells_null(prop))
            }
            _ => self.shape.is_derived() && !takes_null,
        }
    }

    /// Deals with a bare `null` in a field of the object at `path`, unless it is the field's value.
    pub(super) fn takes_null_for_absent(
        &mut self,
        prop: &Prop,
        null: Item<'_>,
        path: &Path<'_>,
    ) -> bool {
        if self.null_means_absent(prop) {
            self.note_strict_spelling(|sent| sent.nulls);
            if self.shape.takes(&prop.node, json::Kind::Null) {
                self.signs.left_out += 1;
            } else {
                self.signs.dropped += 1;
            }
            self.note_place(null, &path.key(&prop.name), self.count_places());
            return true;
        }
        if self.bare_nulls == BareNulls::InDoubt && self.open_trials == 0 && self.may_delete(prop) {
            let message = "is null, which leaves the field out in one dialect and sets it to null \
                           in another; `sent_as` decides";
            self.note_misspelling(Violation::of(&path.key(&prop.name), "ambiguous", message));
            return true;
        }
        false
    }

    /// Whether a `null` in this field can tell the program to delete what a missing key would keep.
    fn may_delete(&self, prop: &Prop) -> bool {
        self.shape.spells_null(prop) && (prop.tells_null_apart || !self.shape.is_derived())
    }

    pub(super) fn is_spelled_null(&self, prop: &Prop, value: Item<'_>) -> bool {
        // In a run-time schema, one branch of a union may require a field that another does not.
        let is_offered = || {
            self.shape.spells_null(prop)
                || (!self.shape.is_derived() && self.shape.takes(&prop.node, json::Kind::Null))
        };
        value.kind() == json::Kind::Object
            && self.may_be_sent(|sent| sent.nulls)
            && spelling::is_spelled_null(value)
            && is_offered()
    }

    pub(super) fn spelled_null(&mut self, prop: &'a Prop, value: Item<'_>, path: &Path<'_>) {
        if self.sent.is_none() && (prop.tells_null_apart || self.fits_as_data(prop, value)) {
            return self.ambiguous(value, path);
        }
        self.note_strict_spelling(|sent| sent.nulls);
        self.signs.keyed += 1;
        self.read_text(&prop.node, "null", path);
        self.note_place(value, path, self.count_places());
    }

    fn fits_as_data(&mut self, prop: &'a Prop, value: Item<'_>) -> bool {
        self.trial(&prop.node, value).faults == 0
    }

    /// Reports an object whose branches disagree on which of its `null`s is a value.
    pub(super) fn nulls_in_doubt(&mut self, item: Item<'_>, path: &Path<'_>) {
        let message = format!(
            "leaves out every field of which one is required; to set one to null, write {}",
            spelling::SPELLED_NULL
        );
        self.reject_spelling(item, path, message);
    }
}
