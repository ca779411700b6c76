//! The one-pass reading: serde_json drives the type's own `Deserialize`, and a guard watches all that goes by.
//!
//! The guard accepts only what the [`Plan`] is sure of. On anything else it gives up, and the full reading decides.
//! serde alone would take an unknown key, an array for a struct, `{"High": null}` for a unit variant and a repeated
//! map key, so each of those must stop here.

use std::cell::Cell;
use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess,
    Visitor,
};

use super::plan::{Array, Field, Plan, Record, SHALLOW, Step, Wrapper};
use crate::json::Doc;
use crate::json::key::{Key, RESERVED};
use crate::json::stack;

/// The depth at which serde_json stops by itself.
pub(crate) const DEPTH: usize = 128;

/// Gives `then` the value and its own JSON, if `text` is sure to pass the `parse` and `schema` layers.
#[inline]
pub(crate) fn read<T: DeserializeOwned, R>(
    plan: &Plan,
    text: &str,
    then: impl FnOnce(T, &str) -> R,
) -> Option<R> {
    let text = if plan.wrapper == Wrapper::Own {
        text
    } else {
        unwrapped(plan, text)?
    };
    match &plan.shallow {
        None => read_by(&plan.steps, text, then),
        Some(shallow) => read_recursive(plan, shallow, text, then),
    }
}

#[inline]
fn read_by<T: DeserializeOwned, R>(
    steps: &[Step],
    text: &str,
    then: impl FnOnce(T, &str) -> R,
) -> Option<R> {
    let run = Run {
        steps,
        unsure: Cell::new(false),
    };
    let mut json = serde_json::Deserializer::from_str(text);
    match T::deserialize(Guard {
        inner: &mut json,
        step: steps.first()?,
        run: &run,
    }) {
        Ok(value) if !run.unsure.get() && json.end().is_ok() => Some(then(value, text)),
        _ => None,
    }
}

/// Reads a type that can nest to any depth. Only a reply that is not shallow pays for measuring its depth.
#[inline(never)]
fn read_recursive<T: DeserializeOwned, R>(
    plan: &Plan,
    shallow: &[Step],
    text: &str,
    then: impl FnOnce(T, &str) -> R,
) -> Option<R> {
    let tries_shallow = stack::has_room(plan.load.stack(SHALLOW));
    if tries_shallow && let Some(value) = read_by(shallow, text, |value, _| value) {
        return Some(then(value, text));
    }
    let depth = Doc::parse(text.trim_ascii(), DEPTH).ok()?.depth();
    if tries_shallow && depth <= SHALLOW {
        return None;
    }
    stack::with_room(plan.load.stack(depth), || read_by(&plan.steps, text, then))
}

fn unwrapped<'t>(plan: &Plan, text: &'t str) -> Option<&'t str> {
    let space = [' ', '\n', '\r', '\t'];
    let Some(members) = text
        .strip_prefix('{')
        .map(|rest| rest.trim_start_matches(space))
    else {
        return Some(text);
    };
    match members.strip_prefix("\"value\"") {
        Some(rest) if plan.wrapper == Wrapper::Spelling => rest
            .trim_start_matches(space)
            .strip_prefix(':')?
            .strip_suffix('}'),
        Some(_) => None,
        // The key may be `value` in escapes.
        None => (!members.bytes().take(7).any(|byte| byte == b'\\')).then_some(text),
    }
}

struct Run<'p> {
    steps: &'p [Step],
    /// Set by any error, since a `deserialize_with` function may swallow it.
    unsure: Cell<bool>,
}

#[cold]
fn unsure<T, E: Error>() -> Result<T, E> {
    Err(E::custom(""))
}

/// A deserializer, a visitor or a seed, held to one step.
struct Guard<'p, T> {
    inner: T,
    step: &'p Step,
    run: &'p Run<'p>,
}

impl<'p, T> Guard<'p, T> {
    /// Takes the inner value out, and puts `other` under the same guard.
    #[inline]
    fn swap<U>(self, other: U) -> (T, Guard<'p, U>) {
        (
            self.inner,
            Guard {
                inner: other,
                step: self.step,
                run: self.run,
            },
        )
    }
}

impl<'p> Run<'p> {
    #[inline]
    fn guard<T>(&'p self, inner: T, step: usize) -> Guard<'p, T> {
        Guard {
            inner,
            step: &self.steps[step],
            run: self,
        }
    }

    /// Gives up without an error, so that a value on its way out is not moved.
    #[inline]
    fn require(&self, sure: bool) {
        if !sure {
            self.unsure.set(true);
        }
    }
}

/// Notes an error on its way out. As a function, this would copy the value.
macro_rules! watch {
    ($run:expr, $result:expr) => {{
        let result = $result;
        $run.require(result.is_ok());
        result
    }};
}

macro_rules! forward {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, D::Error> {
            let (inner, visitor) = self.swap(visitor);
            let run = visitor.run;
            watch!(run, inner.$method($($argument,)* visitor))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Guard<'_, D> {
    type Error = D::Error;

    forward! {
        deserialize_any() deserialize_bool() deserialize_char() deserialize_str() deserialize_string()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_option() deserialize_unit() deserialize_seq()
        deserialize_map() deserialize_identifier()
        deserialize_unit_struct(name: &'static str) deserialize_newtype_struct(name: &'static str)
        deserialize_tuple(length: usize) deserialize_tuple_struct(name: &'static str, length: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.deserialize_any(Variant(visitor))
    }

    // serde_json reads these three without checking what it passes.
    serde::forward_to_deserialize_any! { bytes byte_buf ignored_any }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Guard<'_, S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        let (seed, deserializer) = self.swap(deserializer);
        seed.deserialize(deserializer)
    }
}

macro_rules! visit {
    ($($method:ident($($value:ident: $type:ty)?) if |$step:ident| $sure:expr;)*) => {$(
        #[inline]
        fn $method<E: Error>(self $(, $value: $type)?) -> Result<V::Value, E> {
            let $step = self.step;
            if $sure { self.inner.$method($($value)?) } else { unsure() }
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Guard<'_, V> {
    type Value = V::Value;

    fn expecting(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }

    visit! {
        visit_unit() if |step| step.null;
        visit_none() if |step| step.null;
        visit_bool(value: bool) if |step| step.boolean;
        visit_u64(value: u64) if |step| step.ints.map_or(step.float.is_some(), |ints| ints.holds_unsigned(value.into()));
        visit_i64(value: i64) if |step| step.ints.map_or(step.float.is_some(), |ints| ints.holds_signed(value.into()));
        visit_u128(value: u128) if |step| step.ints.is_some_and(|ints| ints.holds_unsigned(value));
        visit_i128(value: i128) if |step| step.ints.is_some_and(|ints| ints.holds_signed(value));
        visit_f64(value: f64) if |step| step.float.is_some_and(|max| value.abs() <= max);
        visit_str(value: &str) if |step| step.text.takes(value);
        visit_borrowed_str(value: &'de str) if |step| step.text.takes(value);
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        let (visitor, deserializer) = self.swap(deserializer);
        visitor.visit_some(deserializer)
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<V::Value, D::Error> {
        let (visitor, deserializer) = self.swap(deserializer);
        visitor.visit_newtype_struct(deserializer)
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        let Some(array) = &self.step.array else {
            return unsure();
        };
        let mut seq = Seq {
            inner,
            array,
            run: self.run,
            count: 0,
            hashes: Vec::new(),
        };
        let value = self.inner.visit_seq(&mut seq);
        self.run.require(
            array.length.is_none_or(|length| length == seq.count) && all_differ(&mut seq.hashes),
        );
        value
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        let Some(record) = &self.step.record else {
            return unsure();
        };
        let keys = Keys {
            record,
            run: self.run,
            variants: u64::MAX,
            seen: 0,
            likely: 0,
            next: None,
            hashes: Vec::new(),
        };
        let mut map = Map { inner, keys };
        let value = self.inner.visit_map(&mut map);
        let Keys { variants, seen, .. } = map.keys;
        let complete = |(variant, required): (usize, &u64)| {
            variants >> variant & 1 == 1 && required & !seen == 0
        };
        self.run.require(
            record.required.iter().enumerate().any(complete) && all_differ(&mut map.keys.hashes),
        );
        value
    }
}

/// Reads an enum from a string or an object, so that the guard sees which it was.
struct Variant<V>(V);

impl<'de, V: Visitor<'de>> Visitor<'de> for Variant<V> {
    type Value = V::Value;

    fn expecting(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }

    #[inline]
    fn visit_str<E: Error>(self, name: &str) -> Result<V::Value, E> {
        self.0.visit_enum(name.into_deserializer())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        self.0.visit_enum(MapAccessDeserializer::new(map))
    }
}

/// Reads a string, shows it to a test, and then gives it to a seed.
struct Peek<S, F>(S, F);

impl<'de, S: DeserializeSeed<'de>, F: FnOnce(&str) -> bool> DeserializeSeed<'de> for Peek<S, F> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de, S: DeserializeSeed<'de>, F: FnOnce(&str) -> bool> Visitor<'de> for Peek<S, F> {
    type Value = S::Value;

    fn expecting(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }

    #[inline]
    fn visit_str<E: Error>(self, text: &str) -> Result<S::Value, E> {
        if (self.1)(text) {
            self.0.deserialize(Key::new(text))
        } else {
            unsure()
        }
    }
}

/// `a == b`, without a call to `memcmp` for a short key: its first and last words cover all of it.
#[inline(always)]
fn same(a: &[u8], b: &[u8]) -> bool {
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            2..4 => ends::<2>(a, b),
            4..8 => ends::<4>(a, b),
            8..=16 => ends::<8>(a, b),
            _ => a == b,
        }
}

/// FNV-1a. A collision only hands the reply over.
fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

#[inline]
fn all_differ(hashes: &mut [u64]) -> bool {
    hashes.len() < 2 || {
        hashes.sort_unstable();
        hashes.windows(2).all(|pair| pair[0] != pair[1])
    }
}

struct Seq<'p, A> {
    inner: A,
    array: &'p Array,
    run: &'p Run<'p>,
    count: usize,
    hashes: Vec<u64>,
}

impl<'de, A: SeqAccess<'de>> Seq<'_, A> {
    fn next_in_set<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
        step: &Step,
    ) -> Result<Option<S::Value>, A::Error> {
        let Some(ints) = step.ints else {
            return self.inner.next_element_seed(Peek(seed, |text: &str| {
                self.hashes.push(hash(text));
                step.text.takes(text)
            }));
        };
        match self.inner.next_element::<i64>()? {
            Some(value) if ints.holds_signed(value.into()) => {
                self.hashes.push(value.cast_unsigned());
                seed.deserialize(value.into_deserializer()).map(Some)
            }
            Some(_) => unsure(),
            None => Ok(None),
        }
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Seq<'_, A> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let Some(&step) = self.array.items.get(self.count).or(self.array.items.last()) else {
            return unsure();
        };
        let element = match self.array.unique {
            false => self.inner.next_element_seed(self.run.guard(seed, step)),
            true => self.next_in_set(seed, &self.run.steps[step]),
        };
        self.count += usize::from(matches!(element, Ok(Some(_))));
        self.run.require(element.is_ok());
        element
    }
}

/// What the keys of an object have shown so far.
struct Keys<'p> {
    record: &'p Record,
    run: &'p Run<'p>,
    /// The variants that the object can still be.
    variants: u64,
    seen: u64,
    /// The field after the last one, which mostly comes next.
    likely: usize,
    /// The step of the value to come; `None` for a tag.
    next: Option<usize>,
    hashes: Vec<u64>,
}

impl Keys<'_> {
    /// Keys mostly come in the declared order, so that case is kept short enough to inline.
    #[inline(always)]
    fn admit(&mut self, key: &str) -> bool {
        if let Some(Field {
            name,
            sole: Some(sole),
            ..
        }) = self.record.fields.get(self.likely)
            && same(name.as_bytes(), key.as_bytes())
            && self.seen & sole.bit == 0
        {
            (self.seen, self.likely) = (self.seen | sole.bit, self.likely + 1);
            (self.variants, self.next) = (self.variants & sole.variant, Some(sole.step));
            return true;
        }
        self.admit_any(key)
    }

    #[inline(never)]
    fn admit_any(&mut self, key: &str) -> bool {
        let fields = &self.record.fields;
        let Some(at) = fields
            .iter()
            .position(|field| same(field.name.as_bytes(), key.as_bytes()))
        else {
            return self.admit_other(key);
        };
        let Some(bit) = 1_u64
            .checked_shl(at as u32)
            .filter(|bit| self.seen & bit == 0)
        else {
            return false;
        };
        let field = &fields[at];
        (self.seen, self.likely) = (self.seen | bit, at + 1);
        let mut uses = field
            .uses
            .iter()
            .filter(|(variant, _)| self.variants & variant != 0);
        match (uses.next(), uses.next()) {
            (Some(&(variant, step)), None) if field.tags.is_empty() => {
                (self.variants, self.next) = (variant, Some(step))
            }
            (None, _) if !field.tags.is_empty() => self.next = None,
            _ => return false,
        }
        true
    }

    fn admit_other(&mut self, key: &str) -> bool {
        let Some((key_step, value_step)) = self.record.rest else {
            return false;
        };
        self.next = Some(value_step);
        self.hashes.push(hash(key));
        let step = &self.run.steps[key_step];
        let plain = || key == "0" || !key.trim_start_matches('-').starts_with(['0', '+']);
        step.ints.map_or_else(
            || step.text.takes(key) && !key.starts_with(RESERVED),
            |ints| plain() && ints.holds(key),
        )
    }

    fn admit_tag(&mut self, name: &str) -> bool {
        let tags = self
            .record
            .fields
            .get(self.likely.wrapping_sub(1))
            .into_iter()
            .flat_map(|field| &field.tags);
        self.variants &= tags
            .filter(|(tag, _)| tag == name)
            .fold(0, |variants, (_, variant)| variants | variant);
        self.variants != 0
    }
}

struct Map<'p, A> {
    inner: A,
    keys: Keys<'p>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Map<'_, A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let run = self.keys.run;
        watch!(
            run,
            self.inner
                .next_key_seed(Peek(seed, |key: &str| self.keys.admit(key)))
        )
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        let run = self.keys.run;
        watch!(
            run,
            match self.keys.next {
                Some(step) => self.inner.next_value_seed(run.guard(seed, step)),
                None => self
                    .inner
                    .next_value_seed(Peek(seed, |name: &str| self.keys.admit_tag(name))),
            }
        )
    }
}
