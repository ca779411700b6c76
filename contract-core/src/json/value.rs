//! The value that a run-time schema accepts.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, IntoDeserializer, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::{Doc, Item};

/// A JSON value, kept as compact text with each number's digits as the model wrote them.
///
/// [`as_str`](Self::as_str) and `Display` are exact. [`to_value`](Self::to_value) and `Serialize`
/// go through `serde_json::Value`, where a fraction becomes the nearest `f64`. Two values are equal
/// if they are equal as JSON, so neither `1.0` for `1` nor the order of keys counts.
///
/// ```
/// use contract_core::Contract;
/// use serde_json::json;
///
/// let contract = Contract::new(json!({ "properties": { "price": { "type": "number" } } }))?;
/// let answer = contract.check(r#"{ "price": 19.90 }"#)?;
/// assert_eq!(answer.as_str(), r#"{"price":19.90}"#);
/// assert_eq!(answer.to_value(), json!({ "price": 19.9 }));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Json(String);

impl Json {
    /// The name of the newtype that `Json` asks a deserializer for. Our deserializer knows it,
    /// and answers with the value's text as bytes, so that no number is rounded.
    pub(super) const SERDE_NAME: &str = "$contract_core::private::Json";

    pub(crate) fn of(item: Item<'_>) -> Self {
        let mut text = String::with_capacity(item.raw().len());
        item.compact(&mut text);
        Self(text)
    }

    /// The JSON text, on one line.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The value as a tree.
    pub fn to_value(&self) -> Value {
        self.with(|item| item.to_value())
    }

    pub(crate) fn with<R>(&self, read: impl FnOnce(Item<'_>) -> R) -> R {
        let doc = Doc::trusted(&self.0);
        read(doc.as_ref().map_or(Item::ABSENT, Doc::root))
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.with(|item| item.fingerprint()) == other.with(|item| item.fingerprint())
    }
}

impl PartialEq<Value> for Json {
    fn eq(&self, other: &Value) -> bool {
        self.with(|item| item.equals(other))
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Json({})", self.0)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(Self::SERDE_NAME, JsonVisitor)
    }
}

/// Takes the text from our own deserializer. From any other, it reads what a `Value` would.
struct JsonVisitor;

macro_rules! by_value {
    ($($method:ident($type:ty))*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<Json, E> {
            self.visit_newtype_struct(value.into_deserializer())
        }
    )*};
}

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any valid JSON value")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Json, E> {
        match str::from_utf8(bytes).ok().and_then(Doc::trusted) {
            Some(doc) => Ok(Json::of(doc.root())),
            None => Err(E::invalid_type(Unexpected::Bytes(bytes), &self)),
        }
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        Value::deserialize(deserializer).map(|value| Json(value.to_string()))
    }

    // The rest is for deserializers that pass over a request for a newtype.
    by_value! {
        visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_i128(i128) visit_u128(u128) visit_f64(f64)
        visit_str(&str)
    }

    fn visit_unit<E: Error>(self) -> Result<Json, E> {
        self.visit_newtype_struct(().into_deserializer())
    }

    fn visit_none<E: Error>(self) -> Result<Json, E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        self.visit_newtype_struct(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Json, A::Error> {
        self.visit_newtype_struct(SeqAccessDeserializer::new(seq))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Json, A::Error> {
        self.visit_newtype_struct(MapAccessDeserializer::new(map))
    }
}
