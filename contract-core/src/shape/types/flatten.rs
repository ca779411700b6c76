//! What serde does with a flattened field, found by asking its type.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeOwned, Deserializer, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

use crate::json::de::read;
use crate::shape::{Flat, Node, Test};

/// Marks the shape of a flattened field that is read as a `T`.
pub fn flattened<T: DeserializeOwned>(mut node: Node) -> Node {
    let request = T::deserialize(Request::default()).err().unwrap_or_default();
    node.flat = Some(if request.takes_keys {
        Flat::Taken
    } else {
        Flat::Left
    });
    if request.optional {
        // serde makes `None` of a flattened `Option` that it fails to read, so ask whether it would
        // fail.
        node = node.probed(Test::Present(|text| {
            read::<Holder<Present<T>>>(text).is_ok()
        }));
        node.unsure = true;
    }
    node.buffered()
}

#[derive(Deserialize)]
struct Holder<T> {
    #[serde(flatten)]
    _value: T,
}

/// What a type asks a deserializer for. This is that deserializer, and the error that carries its
/// answer out.
#[derive(Debug, Default)]
struct Request {
    /// An `Option`, perhaps inside newtypes.
    optional: bool,
    /// A struct or an enum, for which serde takes the keys out of the object. A map only looks at
    /// them.
    takes_keys: bool,
    /// How many options and newtypes have been opened. A type can be made of nothing else.
    opened: usize,
}

impl Request {
    const MOST_OPENED: usize = 16;
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("there is no value to read")
    }
}

impl std::error::Error for Request {}

impl de::Error for Request {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::default()
    }
}

impl<'de> Deserializer<'de> for Request {
    type Error = Self;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self> {
        Err(self)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self> {
        if self.opened == Self::MOST_OPENED {
            return Err(self);
        }
        visitor.visit_some(Self {
            optional: true,
            opened: self.opened + 1,
            ..self
        })
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Self> {
        if self.opened == Self::MOST_OPENED {
            return Err(self);
        }
        visitor.visit_newtype_struct(Self {
            opened: self.opened + 1,
            ..self
        })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        _: V,
    ) -> Result<V::Value, Self> {
        Err(Self {
            takes_keys: true,
            ..self
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        _: V,
    ) -> Result<V::Value, Self> {
        Err(Self {
            takes_keys: true,
            ..self
        })
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map identifier ignored_any
    }
}

/// Reads a `T` whose outermost `Option` must be `Some`.
struct Present<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Present<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(NeverNone(deserializer)).map(|_| Self(PhantomData))
    }
}

/// Wraps the deserializer of a flattened field, which takes only the requests that are named here.
struct NeverNone<D>(D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for NeverNone<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_struct(name, fields, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_enum(name, variants, visitor)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_unit(visitor)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_unit(visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf seq tuple
        tuple_struct map identifier ignored_any
    }
}
