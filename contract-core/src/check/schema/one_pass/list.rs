//! Reads a list, a tuple or a set in the one pass.

use serde::de::{DeserializeSeed, IntoDeserializer, SeqAccess};

use super::cursor::{Cursor, Unsure, watch};
use super::plan::{Expected, ListPlan, Numbers};
use super::value::ValueReader;
use crate::json::key::Key;
use crate::json::repeats::Digests;

pub(super) struct ListReader<'c, 'de, 'p> {
    pub(super) cursor: &'c mut Cursor<'de, 'p>,
    plan: &'p ListPlan,
    /// How many items have been read.
    count: usize,
    /// The items so far, if the list is a set.
    items: Digests,
}

impl<'c, 'de, 'p> ListReader<'c, 'de, 'p> {
    /// Reads the `[`, if the plan expects a list here.
    #[inline]
    pub(super) fn open(value: ValueReader<'c, 'de, 'p>) -> Result<Self, Unsure> {
        let ValueReader { cursor, expected } = value;
        let Some(plan) = &expected.list else {
            return cursor.give_up();
        };
        if !cursor.open(b'[') {
            return cursor.give_up();
        }
        Ok(Self {
            cursor,
            plan,
            count: 0,
            items: Digests::default(),
        })
    }

    /// Reads the `]`, and gives up if the list has the wrong length or a set has a repeat.
    #[inline]
    pub(super) fn close(&mut self) {
        let is_sure = self.cursor.close(b']')
            && self.plan.length.is_none_or(|length| length == self.count)
            && self.items.all_differ();
        self.cursor.require(is_sure);
    }

    /// Reads an item of a set, and notes it. The planner allows only integers and strings here.
    fn set_item<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
        expected: &Expected,
    ) -> Result<S::Value, Unsure> {
        if let Numbers::Integers(ints) = expected.numbers {
            // The full reading is left `-0`, and the rare integers that an `i64` does not hold.
            if let Some(value) = self.cursor.number().and_then(|number| number.as_i64())
                && ints.holds_signed(value.into())
            {
                self.items.note_integer(value);
                return watch!(self.cursor, seed.deserialize(value.into_deserializer()));
            }
        } else if let Some(text) = self.cursor.string()
            && expected.strings.takes(&text)
        {
            self.items.note_text(&text);
            return watch!(self.cursor, seed.deserialize(Key::new(&text)));
        }
        self.cursor.give_up()
    }
}

impl<'de> SeqAccess<'de> for ListReader<'_, 'de, '_> {
    type Error = Unsure;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Unsure> {
        if self.cursor.peek() == Some(b']') {
            return Ok(None);
        }
        // A value must follow the comma, so a trailing comma makes the item give up.
        let is_separated = self.count == 0 || self.cursor.take(b',');
        let (true, Some(place)) = (is_separated, self.plan.place_of_item(self.count)) else {
            return self.cursor.give_up_and_end();
        };
        self.count += 1;
        let expected = &self.cursor.places[place];
        if self.plan.is_set {
            return self.set_item(seed, expected).map(Some);
        }
        let cursor = &mut *self.cursor;
        ValueReader { cursor, expected }.feed(seed).map(Some)
    }
}
