//! An object's key, offered to serde as the string, integer or variant that a map asks for.

use std::marker::PhantomData;

use serde::de::{Deserializer, Error, IntoDeserializer, Visitor};

/// serde_json reads an object with such a key as a number or as raw text, under some of its features.
pub(crate) const RESERVED: &str = "$serde_json::private::";

pub(crate) struct Key<'a, E>(&'a str, PhantomData<E>);

impl<'a, E> Key<'a, E> {
    #[inline]
    pub(crate) fn new(key: &'a str) -> Self {
        Self(key, PhantomData)
    }
}

macro_rules! parsed {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
            // `1`, `01` and `+1` would be one key, and the last would replace the others.
            if matches!(self.0.as_bytes(), [b'+', ..] | [b'0', _, ..] | [b'-', b'0', ..]) {
                return Err(E::custom("an integer key must have no `+` and no leading zero"));
            }
            visitor.$visit(self.0.parse().map_err(E::custom)?)
        }
    )*};
}

impl<'de, E: Error> Deserializer<'de> for Key<'_, E> {
    type Error = E;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        visitor.visit_str(self.0)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, E> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, E> {
        visitor.visit_enum(self.0.into_deserializer())
    }

    parsed! {
        deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32 deserialize_i64 visit_i64
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32 deserialize_u64 visit_u64
        deserialize_i128 visit_i128 deserialize_u128 visit_u128
    }

    serde::forward_to_deserialize_any! {
        bool f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct map struct
        identifier ignored_any
    }
}
