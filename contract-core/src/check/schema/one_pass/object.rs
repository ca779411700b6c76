//! Reads a struct, a map or a variant of an enum in the one pass.
//!
//! An object may at first be any variant of its plan. Each key and each tag rules out those that do
//! not have it. The object is sure if, at its end, a variant is left whose required fields came.

use std::borrow::Cow;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{DeserializeSeed, MapAccess};

use super::cursor::{Cursor, Unsure, same, watch};
use super::plan::{Bits, FieldPlan, MapPlan, Numbers, ObjectPlan};
use super::value::ValueReader;
use crate::json::key::{Key, RESERVED, is_plain_integer_key};
use crate::json::repeats::Digests;

/// What must be read next.
#[derive(Clone, Copy)]
enum Due<'p> {
    KeyOrEnd,
    /// A value, by its index among the plan's places.
    Value(usize),
    /// The value of a tag, which names a variant.
    Tag(&'p FieldPlan),
}

pub(super) struct ObjectReader<'c, 'de, 'p> {
    pub(super) cursor: &'c mut Cursor<'de, 'p>,
    plan: &'p ObjectPlan,
    /// The variants that the object can still be.
    variants: Bits,
    /// The fields that have come.
    seen: Bits,
    /// The index of the field after the last one that came, which is likely to come next.
    likely: usize,
    is_first: bool,
    due: Due<'p>,
    /// The keys so far that belong to a map, and to no field.
    map_keys: Digests,
}

impl<'c, 'de, 'p> ObjectReader<'c, 'de, 'p> {
    /// Reads the `{`, if the plan expects an object here.
    #[inline]
    pub(super) fn open(value: ValueReader<'c, 'de, 'p>) -> Result<Self, Unsure> {
        let ValueReader { cursor, expected } = value;
        let Some(plan) = &expected.object else {
            return cursor.give_up();
        };
        if !cursor.open(b'{') {
            return cursor.give_up();
        }
        Ok(Self {
            cursor,
            plan,
            variants: Bits::ALL,
            seen: Bits::NONE,
            likely: 0,
            is_first: true,
            due: Due::KeyOrEnd,
            map_keys: Digests::default(),
        })
    }

    /// Reads the `}`, and gives up unless the object is a whole variant with no repeated key.
    #[inline]
    pub(super) fn close(&mut self) {
        let is_whole = self.plan.variants.iter().any(|variant| {
            self.variants.overlaps(variant.bit) && self.seen.contains_all(variant.required)
        });
        let is_sure = self.cursor.close(b'}')
            && matches!(self.due, Due::KeyOrEnd)
            && is_whole
            && self.map_keys.all_differ();
        self.cursor.require(is_sure);
    }

    /// Reads the key and the colon of the field at `index`, if they come next, and gives its name.
    ///
    /// Keys mostly come in the declared order. Comparing the text with the key that is expected
    /// then saves both the scan for its closing quote and the search for its field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_key_of(&mut self, index: usize) -> Option<&'de str> {
        let field = self.plan.fields.get(index)?;
        let only = field.only_use?;
        if self.seen.overlaps(field.bit) {
            return None;
        }
        let name = self.cursor.take_key(&field.written)?;
        self.seen.add(field.bit);
        // If the field's variant was ruled out, none is left, and `close` gives up.
        self.variants.keep(only.variant);
        self.likely = index + 1;
        self.due = Due::Value(only.place);
        Some(name)
    }

    /// Reads any key and its colon, and gives the key to `seed`.
    #[inline(never)]
    fn any_key<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Unsure> {
        // A field may have been left out, or the last ones may have come first.
        let next = if self.likely + 1 < self.plan.fields.len() {
            self.likely + 1
        } else {
            0
        };
        if let Some(name) = self.take_key_of(next) {
            return seed.deserialize(BorrowedStrDeserializer::new(name));
        }
        // Only the key of a map can be an integer or a newtype, which takes a `Key` to read.
        match &self.take_any_key() {
            Some(Cow::Borrowed(name)) if self.plan.map.is_none() => {
                seed.deserialize(BorrowedStrDeserializer::new(name))
            }
            Some(key) => seed.deserialize(Key::new(key)),
            None => self.cursor.give_up(),
        }
    }

    /// The part of that which is the same for every type.
    #[inline]
    fn take_any_key(&mut self) -> Option<Cow<'de, str>> {
        let key = self.cursor.string()?;
        if !self.cursor.take(b':') {
            return None;
        }
        self.due = self.admit_key(&key)?;
        Some(key)
    }

    /// Notes a key, and says what its value must be. Gives `None` if the key is not sure.
    #[inline]
    fn admit_key(&mut self, key: &str) -> Option<Due<'p>> {
        let plan = self.plan;
        let is_named = |field: &FieldPlan| same(field.name.as_bytes(), key.as_bytes());
        let Some(index) = plan.fields.iter().position(is_named) else {
            return self.admit_map_key(plan.map?, key);
        };
        let field = &plan.fields[index];
        if self.seen.overlaps(field.bit) {
            return None;
        }
        self.seen.add(field.bit);
        self.likely = index + 1;

        let variants = self.variants;
        let mut uses = field.uses.iter().filter(|it| variants.overlaps(it.variant));
        let is_tag = !field.tags.is_empty();
        match (uses.next(), uses.next()) {
            (None, _) if is_tag => Some(Due::Tag(field)),
            (Some(only), None) if !is_tag => {
                self.variants = only.variant;
                Some(Due::Value(only.place))
            }
            // No variant that is left has this field, or several do and its value could be either's.
            _ => None,
        }
    }

    #[inline]
    fn admit_map_key(&mut self, map: MapPlan, key: &str) -> Option<Due<'p>> {
        let expected = &self.cursor.places[map.key];
        let is_sure = match expected.numbers {
            // Only one spelling of each integer is sure, so that equal keys are equal as text.
            Numbers::Integers(ints) => is_plain_integer_key(key) && ints.holds(key),
            _ => expected.strings.takes(key) && !key.starts_with(RESERVED),
        };
        if !is_sure {
            return None;
        }
        self.map_keys.note_text(key);
        Some(Due::Value(map.value))
    }

    /// Reads the value of a tag, and keeps only the variants that it names.
    fn tag<S: DeserializeSeed<'de>>(
        &mut self,
        field: &FieldPlan,
        seed: S,
    ) -> Result<S::Value, Unsure> {
        let Some(name) = self.cursor.string() else {
            return self.cursor.give_up();
        };
        self.variants.keep(field.variants_named(&name));
        if self.variants == Bits::NONE {
            return self.cursor.give_up();
        }
        watch!(self.cursor, seed.deserialize(Key::new(&name)))
    }
}

impl<'de> MapAccess<'de> for ObjectReader<'_, 'de, '_> {
    type Error = Unsure;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Unsure> {
        if self.cursor.peek() == Some(b'}') {
            return Ok(None);
        }
        let is_separated = self.is_first || self.cursor.take(b',');
        if !is_separated || !matches!(self.due, Due::KeyOrEnd) {
            return self.cursor.give_up_and_end();
        }
        self.is_first = false;
        let key = match self.take_key_of(self.likely) {
            // A borrowed key is not copied when serde buffers it for a tag or for `flatten`.
            Some(name) => seed.deserialize(BorrowedStrDeserializer::new(name)),
            None => self.any_key(seed),
        };
        watch!(self.cursor, key).map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Unsure> {
        match std::mem::replace(&mut self.due, Due::KeyOrEnd) {
            Due::Value(place) => {
                let expected = &self.cursor.places[place];
                let cursor = &mut *self.cursor;
                ValueReader { cursor, expected }.feed(seed)
            }
            Due::Tag(field) => self.tag(field, seed),
            Due::KeyOrEnd => self.cursor.give_up(),
        }
    }
}
