//! A deserializer that follows one route into a type, and fails at its end.
//!
//! A type gives up at its first error, so each field and variant needs a trip of its own from the
//! root. Where a trip first meets a fork, it lists the routes that go on from there.

use std::any::type_name;
use std::collections::BTreeSet;

use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};

use super::{Reader, Survey};
use crate::shape::types::derived;

/// The error that ends each trip.
pub(super) type Stop = de::value::Error;

fn stop() -> Stop {
    de::Error::custom("the survey gives no value")
}

/// Makes every trip into the type `name`.
pub(super) fn explore(
    survey: &mut Survey,
    name: &'static str,
    reader: Reader,
    is_known: &dyn Fn(&str) -> bool,
) {
    let mut trips = Trips {
        survey,
        is_known,
        forks: BTreeSet::new(),
        pending: vec![Vec::new()],
        route: Vec::new(),
        steps: 0,
        owner: name,
    };
    while let Some(route) = trips.pending.pop() {
        (trips.route, trips.steps, trips.owner) = (route, 0, name);
        let _ = reader(Surveyor(&mut trips));
    }
}

struct Trips<'s> {
    survey: &'s mut Survey,
    is_known: &'s dyn Fn(&str) -> bool,
    /// The visitors whose routes are listed, each with the index of its variant if it has one.
    forks: BTreeSet<(&'static str, Option<usize>)>,
    pending: Vec<Vec<usize>>,
    /// The way that this trip takes at each fork.
    route: Vec<usize>,
    /// How many forks it has passed.
    steps: usize,
    /// The innermost type so far that is not one of serde's own helpers.
    owner: &'static str,
}

/// The deserializer of a survey.
pub struct Surveyor<'t, 's>(&'t mut Trips<'s>);

impl<'t, 's> Surveyor<'t, 's> {
    /// Goes into the value that `seed` reads.
    pub(super) fn enter<'de, S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<S::Value, Stop> {
        self.arrive(type_name::<S::Value>())?;
        seed.deserialize(self)
    }

    fn arrive(&mut self, name: &'static str) -> Result<(), Stop> {
        if is_helper(name) {
            return Ok(());
        }
        self.0.owner = name;
        if (self.0.is_known)(name) {
            return Err(stop());
        }
        self.0.survey.note(name);
        Ok(())
    }

    /// Notes the type that a visitor builds, which need not be the one that was asked for.
    fn meet(&mut self, name: &'static str) -> Result<(), Stop> {
        if !self.0.owner.contains(name) && derived::find(name).is_some() {
            self.0.survey.indirect.insert(self.0.owner);
        }
        self.arrive(name)
    }

    /// Gives the way to take, out of `ways`, into what `V` visits.
    fn fork<'de, V: Visitor<'de>>(
        &mut self,
        variant: Option<usize>,
        ways: usize,
    ) -> Result<usize, Stop> {
        self.meet(type_name::<V::Value>())?;
        let trips = &mut *self.0;
        if let Some(&way) = trips.route.get(trips.steps) {
            trips.steps += 1;
            return Ok(way);
        }
        if trips.forks.insert((type_name::<V>(), variant)) {
            let routes = (0..ways).map(|way| [&trips.route[..], &[way]].concat());
            trips.pending.extend(routes);
        }
        Err(stop())
    }

    fn lose_sight(self) -> Stop {
        self.0.survey.unseen_in.insert(self.0.owner);
        stop()
    }

    fn again(&mut self) -> Surveyor<'_, 's> {
        Surveyor(self.0)
    }

    fn fields<'de, V: Visitor<'de>>(
        mut self,
        variant: Option<usize>,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        let way = self.fork::<V>(variant, fields.len())?;
        visitor.visit_map(Field(self, fields.get(way).copied()))
    }

    fn elements<'de, V: Visitor<'de>>(
        mut self,
        variant: Option<usize>,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        // All the items of an array have one type.
        let is_array = type_name::<V::Value>().starts_with('[');
        let way = self.fork::<V>(variant, if is_array { 1 } else { length })?;
        visitor.visit_seq(Element(self, way))
    }
}

/// Whether a type is serde's own, or one that its derive has written.
fn is_helper(name: &str) -> bool {
    let path = derived::outer_path(name);
    path.starts_with("serde::") || path.starts_with("serde_core::") || name.contains("::__")
}

/// Writes the methods that ask for a value with nothing inside it.
macro_rules! scalars {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(mut self, _: V) -> Result<V::Value, Stop> {
            self.meet(type_name::<V::Value>())?;
            Err(stop())
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Surveyor<'_, '_> {
    type Error = Stop;

    fn deserialize_any<V: Visitor<'de>>(mut self, _: V) -> Result<V::Value, Stop> {
        let name = type_name::<V::Value>();
        if is_helper(name) {
            return Err(self.lose_sight());
        }
        self.meet(name)?;
        self.0.survey.indirect.insert(name);
        Err(stop())
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Stop> {
        self.fork::<V>(None, 1)?;
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.0.survey.serde_names.insert(name);
        // As a list of one, a derived newtype shows the type of its field.
        match self.fork::<V>(None, 2)? {
            0 => visitor.visit_newtype_struct(self),
            _ => visitor.visit_seq(Element(self, 0)),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        self.elements(None, 1, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.elements(None, length, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.0.survey.serde_names.insert(name);
        self.elements(None, length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Stop> {
        let way = self.fork::<V>(None, 2)?;
        visitor.visit_map(Entry(self, way))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.0.survey.serde_names.insert(name);
        self.fields(None, fields, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.0.survey.serde_names.insert(name);
        let way = self.fork::<V>(None, variants.len())?;
        visitor.visit_enum(Variant(self, way, variants.get(way).ok_or_else(stop)?))
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.deserialize_unit(visitor)
    }

    scalars! {
        deserialize_bool deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_i128 deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
        deserialize_u128 deserialize_f32 deserialize_f64 deserialize_char deserialize_str
        deserialize_string deserialize_bytes deserialize_byte_buf deserialize_unit
        deserialize_identifier deserialize_ignored_any
    }
}

/// A struct that has only the field with this name.
struct Field<'t, 's>(Surveyor<'t, 's>, Option<&'static str>);

impl<'de> de::MapAccess<'de> for Field<'_, '_> {
    type Error = Stop;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        let name = self.1.take().ok_or_else(stop)?;
        seed.deserialize(name.into_deserializer()).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        self.0.again().enter(seed)
    }
}

/// A map whose key is gone into if the way is 0, and else its value.
struct Entry<'t, 's>(Surveyor<'t, 's>, usize);

impl<'de> de::MapAccess<'de> for Entry<'_, '_> {
    type Error = Stop;

    fn next_entry_seed<K: DeserializeSeed<'de>, S: DeserializeSeed<'de>>(
        &mut self,
        key: K,
        value: S,
    ) -> Result<Option<(K::Value, S::Value)>, Stop> {
        self.0.0.survey.keys.insert(type_name::<K::Value>());
        match self.1 {
            0 => self.0.again().enter(key).and(Err(stop())),
            _ => self.0.again().enter(value).and(Err(stop())),
        }
    }

    /// A struct with a flattened field asks for a key alone, and does not say which keys it knows.
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, _: S) -> Result<Option<S::Value>, Stop> {
        Err(self.0.again().lose_sight())
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, _: S) -> Result<S::Value, Stop> {
        Err(stop())
    }
}

/// A list with this many elements before the one that is gone into.
struct Element<'t, 's>(Surveyor<'t, 's>, usize);

impl<'de> de::SeqAccess<'de> for Element<'_, '_> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        let Some(before) = self.1.checked_sub(1) else {
            return self.0.again().enter(seed).and(Err(stop()));
        };
        self.1 = before;
        // Only a standard type is given a value, so that none of the user's parsing runs.
        let passed = match derived::outer_path(type_name::<S::Value>()) {
            "alloc::string::String" | "char" => seed.deserialize("a".into_deserializer()),
            "core::option::Option" => seed.deserialize(().into_deserializer()),
            "bool" => seed.deserialize(true.into_deserializer()),
            number if number.len() <= "usize".len() => seed.deserialize(1_u8.into_deserializer()),
            _ => Err(stop()),
        };
        passed.map(Some).map_err(|_| self.0.again().lose_sight())
    }
}

/// An enum that has the variant with this index and name.
struct Variant<'t, 's>(Surveyor<'t, 's>, usize, &'static str);

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = Stop;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Stop> {
        let name: de::value::StrDeserializer<'_, Stop> = self.2.into_deserializer();
        Ok((seed.deserialize(name)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = Stop;

    fn unit_variant(self) -> Result<(), Stop> {
        Err(stop())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        self.0.enter(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Stop> {
        self.0.elements(Some(self.1), length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.0.fields(Some(self.1), fields, visitor)
    }
}
