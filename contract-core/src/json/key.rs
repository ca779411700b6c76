//! An object's key, offered to serde as the string, integer or variant that a map asks for.

use std::marker::PhantomData;

use serde::de::{Deserializer, Error, IntoDeserializer, Visitor};

/// Under some of its features, serde_json reads an object whose key starts with this as a number or
/// as raw text. A reply could use that to pass off one kind of value as another.
pub(crate) const RESERVED: &str = "$serde_json::private::";

/// Whether an integer is spelled with no `+` and no leading zero.
///
/// `1`, `01` and `+1` would be one key of a map, and the last would replace the others.
pub(crate) fn is_plain_integer_key(key: &str) -> bool {
    !matches!(
        key.as_bytes(),
        [b'+', ..] | [b'0', _, ..] | [b'-', b'0', ..]
    )
}

/// A `Deserializer` over one key, whose errors are of the type `E`.
pub(crate) struct Key<'a, E>(&'a str, PhantomData<E>);

impl<'a, E> Key<'a, E> {
    #[inline]
    pub(crate) fn new(key: &'a str) -> Self {
        Self(key, PhantomData)
    }
}

/// Writes the methods that read a key as an integer.
macro_rules! parsed {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
            if !is_plain_integer_key(self.0) {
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
