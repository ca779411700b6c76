//! Drives a type's own `Deserialize` from a parsed value, and remembers where it failed.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Error as _, IntoDeserializer, Visitor};

use super::guards::{self, Seen};
use super::key::Key;
use super::number::Rounded;
use super::{Doc, Item, Items, Json, Kind, Members};

/// Why a type did not take a value. The message may quote the value.
#[derive(Debug)]
pub struct DeError {
    pub(crate) message: String,
    /// Where the innermost value that failed starts.
    pub(crate) offset: Option<usize>,
}

impl DeError {
    fn at(item: Item<'_>, message: &str) -> Self {
        Self {
            message: message.to_owned(),
            offset: Some(item.offset()),
        }
    }
}

impl fmt::Display for DeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for DeError {}

impl de::Error for DeError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        let message = message.to_string();
        super::brake::count_error(&message);
        Self {
            message,
            offset: None,
        }
    }
}

/// A `Deserializer` over one value.
#[derive(Clone, Copy)]
pub struct De<'a>(pub(crate) Item<'a>);

impl<'a> De<'a> {
    /// Gives the value to `seed`. An error that has no place yet gets this value's.
    fn feed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, DeError> {
        seed.deserialize(self).map_err(|error| DeError {
            offset: error.offset.or(Some(self.0.offset())),
            ..error
        })
    }

    /// Makes serde's own error for a value that is not what was `expected`.
    fn wrong_kind(self, expected: &dyn de::Expected) -> DeError {
        let Err(error) = de::Deserializer::deserialize_any(self, Refusal(expected));
        error
    }

    fn visit_number<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DeError> {
        let raw = self.0.raw();
        if guards::is_decimal::<V::Value>() {
            return match guards::decimal_digits(raw) {
                Some(digits) => visitor.visit_string(digits),
                None => Err(DeError::custom("has more digits than a decimal holds")),
            };
        }
        match Rounded::of(raw) {
            Some(number) => number.visit(visitor),
            None => Err(DeError::custom("out of range")),
        }
    }

    fn visit_array<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DeError> {
        let mut access = ItemAccess {
            items: self.0.items(),
            seen: Seen::for_set::<V::Value>(),
        };
        let value = visitor.visit_seq(&mut access)?;
        // A tuple stops asking once it is full, and would drop the rest.
        if access.items.next().is_some() {
            return Err(DeError::custom("too many items"));
        }
        Ok(value)
    }
}

/// A visitor that takes no value.
struct Refusal<'e>(&'e dyn de::Expected);

impl Visitor<'_> for Refusal<'_> {
    type Value = std::convert::Infallible;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Runs `read` on JSON that this crate wrote.
pub fn read_with<T>(
    text: &str,
    read: impl FnOnce(De<'_>) -> Result<T, DeError>,
) -> Result<T, DeError> {
    let doc = Doc::trusted(text).ok_or_else(|| DeError::custom("not JSON"))?;
    read(De(doc.root()))
}

/// Reads a `T` from JSON that this crate wrote.
pub(crate) fn read<T: DeserializeOwned>(text: &str) -> Result<T, DeError> {
    read_with(text, |de| T::deserialize(de))
}

/// Writes the methods for 128-bit integers, which are read from their digits.
macro_rules! parsed {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DeError> {
            match self.0.raw().parse() {
                Ok(value) => visitor.$visit(value),
                Err(_) => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'a> de::Deserializer<'a> for De<'a> {
    type Error = DeError;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DeError> {
        match self.0.kind() {
            Kind::Null => visitor.visit_unit(),
            Kind::Boolean => visitor.visit_bool(self.0.is_true()),
            Kind::Number => self.visit_number(visitor),
            Kind::String => match self.0.text() {
                Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
                Cow::Owned(text) => visitor.visit_string(text),
            },
            Kind::Array => self.visit_array(visitor),
            Kind::Object => {
                visitor.visit_map(MemberAccess::new(self.0, Seen::for_map::<V::Value>()))
            }
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DeError> {
        if self.0.is_null() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, DeError> {
        if name == Json::SERDE_NAME {
            return visitor.visit_bytes(self.0.raw().as_bytes());
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DeError> {
        match self.0.raw().parse::<f32>() {
            Ok(value) if value.is_finite() => visitor.visit_f32(value),
            Ok(_) => Err(DeError::custom("is beyond a 32-bit float")),
            Err(_) => self.deserialize_any(visitor),
        }
    }

    /// Going by `deserialize_any` would compile a way in for each kind of JSON, for every struct.
    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, DeError> {
        match self.0.kind() {
            Kind::Object => visitor.visit_map(MemberAccess::new(self.0, None)),
            Kind::Array => self.visit_array(visitor),
            _ => Err(self.wrong_kind(&visitor)),
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, DeError> {
        match self.0.str() {
            Some(name) => visitor.visit_enum(name.into_deserializer()),
            None => visitor.visit_enum(MapAccessDeserializer::new(MemberAccess::new(self.0, None))),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DeError> {
        visitor.visit_unit()
    }

    parsed! { deserialize_i128 visit_i128 deserialize_u128 visit_u128 }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map identifier
    }
}

struct ItemAccess<'a> {
    items: Items<'a>,
    /// The items so far, if they go into a set.
    seen: Option<Seen>,
}

impl<'a> de::SeqAccess<'a> for ItemAccess<'a> {
    type Error = DeError;

    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, DeError> {
        let Some(item) = self.items.next() else {
            return Ok(None);
        };
        if let Some(seen) = &mut self.seen
            && !seen.admits_item::<S::Value>(item)
        {
            return Err(DeError::at(item, "repeats an earlier item"));
        }
        De(item).feed(seed).map(Some)
    }
}

struct MemberAccess<'a> {
    members: Members<'a>,
    /// The value of the key just read.
    value: Item<'a>,
    /// The keys so far, if they go into a map.
    seen: Option<Seen>,
}

impl<'a> MemberAccess<'a> {
    fn new(object: Item<'a>, seen: Option<Seen>) -> Self {
        Self {
            members: object.members(),
            value: Item::ABSENT,
            seen,
        }
    }
}

impl<'a> de::MapAccess<'a> for MemberAccess<'a> {
    type Error = DeError;

    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, DeError> {
        let Some((key, value)) = self.members.next() else {
            return Ok(None);
        };
        self.value = value;
        if let Some(seen) = &mut self.seen
            && !seen.admits_key(std::any::type_name::<S::Value>(), &key)
        {
            return Err(DeError::at(value, "this key equals an earlier one"));
        }
        match seed.deserialize(Key::<DeError>::new(&key)) {
            Ok(key) => Ok(Some(key)),
            Err(error) => Err(DeError::at(value, &error.message)),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, DeError> {
        De(self.value).feed(seed)
    }
}
