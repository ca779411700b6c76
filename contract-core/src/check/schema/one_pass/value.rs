//! The `Deserializer` of the one pass. It gives a type a value only if the plan expects that value.

use std::borrow::Cow;

use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::cursor::{Cursor, Unsure, watch};
use super::list::ListReader;
use super::object::ObjectReader;
use super::plan::{Expected, Numbers};
use crate::check::schema::debris::NULL_WORD;
use crate::json::number::Rounded;

/// Reads the value at the cursor.
pub(super) struct ValueReader<'c, 'de, 'p> {
    pub(super) cursor: &'c mut Cursor<'de, 'p>,
    pub(super) expected: &'p Expected,
}

impl<'de> ValueReader<'_, 'de, '_> {
    /// Gives the value to `seed`, which stands for an item of a list or the value of a member.
    #[inline]
    pub(super) fn feed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Unsure> {
        let Self { cursor, expected } = self;
        let start = cursor.offset();
        let result = seed.deserialize(ValueReader { cursor, expected });
        // If the seed asked for no value, there may be none in the text, as in `{"a":}`.
        cursor.require(result.is_ok() && cursor.offset() > start);
        result
    }
}

/// Sends methods that ask for one kind of JSON to the method that reads that kind.
macro_rules! read_as {
    ($target:ident: $($method:ident($($ignored:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $ignored,)* visitor: V) -> Result<V::Value, Unsure> {
            self.$target(visitor)
        }
    )*};
}

/// Writes the method for a 128-bit integer, which [`Rounded`] cannot carry.
macro_rules! wide_integer {
    ($method:ident, $visit:ident, $holds:ident) => {
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unsure> {
            if let Numbers::Integers(ints) = self.expected.numbers
                && let Some(Ok(value)) = self.cursor.number_as_written().map(str::parse)
                && ints.$holds(value)
            {
                return watch!(self.cursor, visitor.$visit(value));
            }
            self.cursor.give_up()
        }
    };
}

impl<'de> Deserializer<'de> for ValueReader<'_, 'de, '_> {
    type Error = Unsure;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unsure> {
        match self.cursor.peek() {
            Some(b'"') => self.deserialize_str(visitor),
            Some(b'{') => self.deserialize_map(visitor),
            Some(b'[') => self.deserialize_seq(visitor),
            Some(b't' | b'f') => self.deserialize_bool(visitor),
            Some(b'n') => self.deserialize_unit(visitor),
            _ => self.deserialize_f64(visitor),
        }
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unsure> {
        if self.expected.null && self.cursor.take_word(b"null") {
            return watch!(self.cursor, visitor.visit_unit());
        }
        self.cursor.give_up()
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unsure> {
        let Self { cursor, expected } = self;
        if cursor.peek() == Some(b'n') {
            if expected.null && cursor.take_word(b"null") {
                return watch!(cursor, visitor.visit_none());
            }
            return cursor.give_up();
        }
        // As in `feed`, the inner type must read something.
        let start = cursor.offset();
        let result = visitor.visit_some(ValueReader { cursor, expected });
        cursor.require(result.is_ok() && cursor.offset() > start);
        result
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unsure> {
        let value = self.cursor.take_word(b"true");
        if self.expected.boolean && (value || self.cursor.take_word(b"false")) {
            return watch!(self.cursor, visitor.visit_bool(value));
        }
        self.cursor.give_up()
    }

    /// Reads a number of any type but `f32` and the 128-bit ones. The visitor converts it.
    #[inline]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unsure> {
        match self.cursor.number() {
            Some(number) if self.expected.numbers.takes(number) => {
                watch!(self.cursor, number.visit(visitor))
            }
            _ => self.cursor.give_up(),
        }
    }

    /// Reads an `f32` from its digits, because going by way of an `f64` would round it twice.
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unsure> {
        let numbers = &self.expected.numbers;
        if !matches!(numbers, Numbers::Floats { .. }) {
            return self.deserialize_f64(visitor);
        }
        match self.cursor.number_as_written().map(str::parse::<f32>) {
            Some(Ok(value)) if numbers.takes(Rounded::Float(value.into())) => {
                watch!(self.cursor, visitor.visit_f32(value))
            }
            _ => self.cursor.give_up(),
        }
    }

    wide_integer!(deserialize_i128, visit_i128, holds_signed);
    wide_integer!(deserialize_u128, visit_u128, holds_unsigned);

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unsure> {
        let strings = &self.expected.strings;
        match self.cursor.string() {
            // Only the full reading knows whether the word stands where `null` was meant.
            Some(Cow::Borrowed(text)) if strings.takes(text) && text != NULL_WORD => {
                watch!(self.cursor, visitor.visit_borrowed_str(text))
            }
            Some(Cow::Owned(text)) if strings.takes(&text) && text != NULL_WORD => {
                watch!(self.cursor, visitor.visit_string(text))
            }
            _ => self.cursor.give_up(),
        }
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unsure> {
        let mut list = ListReader::open(self)?;
        let result = visitor.visit_seq(&mut list);
        list.close();
        watch!(list.cursor, result)
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unsure> {
        let mut object = ObjectReader::open(self)?;
        let result = visitor.visit_map(&mut object);
        object.close();
        watch!(object.cursor, result)
    }

    /// Reads a unit variant from a string, and any other variant from an object with one key.
    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Unsure> {
        if self.cursor.peek() == Some(b'{') {
            let mut object = ObjectReader::open(self)?;
            let result = visitor.visit_enum(MapAccessDeserializer::new(&mut object));
            object.close();
            return watch!(object.cursor, result);
        }
        match self.cursor.string() {
            Some(name) if self.expected.strings.takes(&name) => {
                let name: &str = &name;
                watch!(self.cursor, visitor.visit_enum(name.into_deserializer()))
            }
            _ => self.cursor.give_up(),
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Unsure> {
        let Self { cursor, expected } = self;
        let inner = ValueReader { cursor, expected };
        watch!(cursor, visitor.visit_newtype_struct(inner))
    }

    read_as! { deserialize_f64:
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64()
    }
    read_as! { deserialize_str: deserialize_string() deserialize_char() deserialize_identifier() }
    read_as! { deserialize_unit: deserialize_unit_struct(&str) }
    read_as! { deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(&str, usize) }
    read_as! { deserialize_map: deserialize_struct(&str, &[&str]) }
    // A value that the type ignores must still be one that the plan expects.
    read_as! { deserialize_any: deserialize_ignored_any() deserialize_bytes() deserialize_byte_buf() }
}
