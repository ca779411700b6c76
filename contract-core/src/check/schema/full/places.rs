//! Notes where each value stands in the answer, under its path in the type's own JSON. A strict
//! spelling makes the two differ, so only the reading can say.

use super::FullReader;
use crate::json::path::Path;
use crate::json::{Item, stack};

/// Takes each value that is read, with its path. It can get one value several times, and it gets
/// the keys of maps too, as values of other documents.
pub(crate) struct Places<'a> {
    take: &'a mut dyn FnMut(&Path<'_>, Item<'_>),
    count: usize,
}

impl<'a> Places<'a> {
    pub(crate) fn new(take: &'a mut dyn FnMut(&Path<'_>, Item<'_>)) -> Self {
        Self { take, count: 0 }
    }

    fn add(&mut self, item: Item<'_>, path: &Path<'_>) {
        self.count += 1;
        (self.take)(path, item);
    }

    fn add_all(&mut self, item: Item<'_>, path: &Path<'_>) {
        self.add(item, path);
        for (index, element) in item.items().enumerate() {
            stack::deeper(|| self.add_all(element, &path.index(index)));
        }
        for (key, value) in item.members() {
            stack::deeper(|| self.add_all(value, &path.key(&key)));
        }
    }
}

impl FullReader<'_, '_> {
    pub(super) fn count_places(&self) -> usize {
        self.places.as_ref().map_or(0, |places| places.count)
    }

    /// Notes a value that has just been read. If the reading noted nothing inside it, as for a value
    /// of any type, all that is inside is noted too.
    #[inline]
    pub(super) fn note_place(&mut self, item: Item<'_>, path: &Path<'_>, earlier_places: usize) {
        if self.open_trials > 0 {
            return;
        }
        match &mut self.places {
            Some(places) if places.count == earlier_places => places.add_all(item, path),
            Some(places) => places.add(item, path),
            None => {}
        }
    }
}
