//! Writes what any serde deserializer gives as JSON text. Unlike a `Value`, the text keeps a
//! repeated key.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::{DEEPEST, number, quote, stack};

/// Where serde_json has `arbitrary_precision`, it gives a number as a map with this one key.
const NUMBER_KEY: &str = "$serde_json::private::Number";

/// Adds one value to a text.
pub(crate) struct Transcript<'a> {
    out: &'a mut String,
    depth: usize,
    /// What stands before the value, if there turns out to be one.
    separator: &'static str,
}

impl<'a> Transcript<'a> {
    pub(crate) fn to(out: &'a mut String) -> Self {
        Self {
            out,
            depth: 0,
            separator: "",
        }
    }

    fn inner(&mut self, separator: &'static str) -> Transcript<'_> {
        Transcript {
            out: self.out,
            depth: self.depth + 1,
            separator,
        }
    }

    fn write<E>(self, text: &str) -> Result<(), E> {
        self.out.push_str(text);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Transcript<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.depth > DEEPEST {
            return Err(D::Error::custom("parse: $: the value nests too deeply"));
        }
        self.out.push_str(self.separator);
        stack::deeper(|| deserializer.deserialize_any(self))
    }
}

macro_rules! by_display {
    ($($method:ident($type:ty))*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<(), E> {
            self.write(&value.to_string())
        }
    )*};
}

impl<'de> Visitor<'de> for Transcript<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    by_display!(visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_i128(i128) visit_u128(u128));

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        match serde_json::Number::from_f64(value) {
            Some(number) => self.write(&number.to_string()),
            None => Err(E::custom("parse: $: a number is not finite")),
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        quote(text, self.out);
        Ok(())
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.write("null")
    }

    fn visit_none<E: Error>(self) -> Result<(), E> {
        self.write("null")
    }

    fn visit_some<D: Deserializer<'de>>(mut self, deserializer: D) -> Result<(), D::Error> {
        self.inner("").deserialize(deserializer)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.visit_some(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        self.out.push('[');
        let mut separator = "";
        while items.next_element_seed(self.inner(separator))?.is_some() {
            separator = ",";
        }
        self.write("]")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let mut key = members.next_key::<String>()?;
        if key.as_deref() == Some(NUMBER_KEY) {
            let digits: String = members.next_value()?;
            if !has_arbitrary_precision() || !number::is_number(&digits) {
                return Err(A::Error::custom(
                    "schema: $: serde_json reserves a key of this value",
                ));
            }
            return self.write(&digits);
        }
        self.out.push('{');
        while let Some(name) = key {
            quote(&name, self.out);
            members.next_value_seed(self.inner(":"))?;
            key = members.next_key()?;
            if key.is_some() {
                self.out.push(',');
            }
        }
        self.write("}")
    }
}

/// Any crate of the build can turn that feature on, and only then is such a number kept.
fn has_arbitrary_precision() -> bool {
    "1e999".parse::<serde_json::Number>().is_ok()
}
