//! Finds out which kinds of JSON a type's `Deserialize` asks for, without giving it a value.

use std::cell::Cell;

use serde::de::{self, DeserializeOwned, Visitor};

use crate::json::Kind;

/// The most options and newtypes that are opened, since a recursive type has no innermost one.
const MAX_WRAPPERS: usize = 8;

/// Returns the kinds of JSON that `T` is read from, or `None` if its `Deserialize` does not say.
pub(super) fn wanted_by<T: DeserializeOwned>() -> Option<&'static [Kind]> {
    let wanted = Cell::new(None);
    // The asker never gives a value, so the result is an error that tells us nothing.
    let _ = T::deserialize(Asker {
        wanted: &wanted,
        wrappers_left: MAX_WRAPPERS,
    });
    wanted.get()
}

/// A deserializer that notes what it is asked for and then fails, so none of the type's own parsing
/// runs.
struct Asker<'a> {
    wanted: &'a Cell<Option<&'static [Kind]>>,
    /// How many more options and newtypes are opened.
    wrappers_left: usize,
}

impl Asker<'_> {
    fn inner(self) -> Result<Self, de::value::Error> {
        let wrappers_left = self.wrappers_left.checked_sub(1).ok_or_else(no_value)?;
        Ok(Self {
            wrappers_left,
            ..self
        })
    }
}

fn no_value() -> de::value::Error {
    de::Error::custom("no value")
}

/// Writes the methods of `Deserializer` that ask for the given kinds.
macro_rules! wants {
    ($($kinds:expr => $($method:ident($($argument:ty),*))+;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, $(_: $argument,)* _: V) -> Result<V::Value, Self::Error> {
            self.wanted.set(Some($kinds));
            Err(no_value())
        }
    )+)*};
}

impl<'de> de::Deserializer<'de> for Asker<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(no_value())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        visitor.visit_some(self.inner()?)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        visitor.visit_newtype_struct(self.inner()?)
    }

    wants! {
        &[Kind::Boolean] => deserialize_bool();
        &[Kind::Number] => deserialize_i8() deserialize_i16() deserialize_i32()
            deserialize_i64() deserialize_i128() deserialize_u8() deserialize_u16()
            deserialize_u32() deserialize_u64() deserialize_u128()
            deserialize_f32() deserialize_f64();
        &[Kind::Array] => deserialize_seq() deserialize_tuple(usize)
            deserialize_tuple_struct(&str, usize);
        &[Kind::Object] => deserialize_map();
        &[Kind::Object, Kind::Array] => deserialize_struct(&str, &[&str]);
    }

    // A type that asks for a string often takes a number too, so that says nothing.
    serde::forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct enum identifier ignored_any
    }
}
