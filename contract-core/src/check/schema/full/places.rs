//! Notes where each value stands in the answer, under its path in the type's own JSON. A strict
//! spelling makes the two differ, so only the reading can say.

use std::ops::Range;

use super::FullReader;
use crate::json::path::Path;
use crate::json::{Item, stack};

/// A path, with the bytes of the answer that hold its value. A path can be listed several times.
pub(crate) type Place = (String, Range<usize>);

impl FullReader<'_, '_> {
    pub(super) fn count_places(&self) -> usize {
        self.places.as_ref().map_or(0, Vec::len)
    }

    /// Notes a value that has just been read. If the reading noted nothing inside it, as for a value
    /// of any type, all that is inside is noted too.
    #[inline]
    pub(super) fn note_place(&mut self, item: Item<'_>, path: &Path<'_>, earlier_places: usize) {
        if self.open_trials > 0 {
            return;
        }
        match &mut self.places {
            Some(places) if places.len() == earlier_places => add_all(item, path, places),
            Some(places) => places.push(place(item, path)),
            None => {}
        }
    }
}

fn place(item: Item<'_>, path: &Path<'_>) -> Place {
    (
        path.written(),
        item.offset()..item.offset() + item.raw().len(),
    )
}

fn add_all(item: Item<'_>, path: &Path<'_>, places: &mut Vec<Place>) {
    places.push(place(item, path));
    for (index, element) in item.items().enumerate() {
        stack::deeper(|| add_all(element, &path.index(index), places));
    }
    for (key, value) in item.members() {
        stack::deeper(|| add_all(value, &path.key(&key), places));
    }
}
