//! Lets `jsonschema` read our parsed values in place.
//!
//! Each reading is paid for from the check's budget. Once that is spent, a value shows no content,
//! which ends the work.

use std::borrow::Cow;
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use jsonschema::json::{Array, Json, JsonNumber, Node, NodeIdentity, Object};
use jsonschema::{JsonType, Validator};
use serde_json::{Number, Value};

use super::budget;
use super::lookup::Lookup;
use crate::json::{Doc, Item, Items, Kind, Members, number, quote, stack};

/// The stack that `jsonschema` may need for each subschema that it is inside of, with a wide margin
/// for a debug build.
const STACK_PER_SUBSCHEMA: usize = 4 << 10;

/// The longest chain of subschemas in a meta-schema, which a document may refer to.
const META_SCHEMA_CHAIN: usize = 6;

/// Asks `validator`, in whose schema at most `longest_chain` subschemas apply to one value in a
/// row.
pub(crate) fn is_valid(validator: &Validator<Tape>, longest_chain: usize, value: Item<'_>) -> bool {
    let subschemas = (longest_chain.max(META_SCHEMA_CHAIN) + 1) * (value.depth() + 1);
    stack::with_room(subschemas * STACK_PER_SUBSCHEMA, || {
        validator.is_valid(View(value))
    })
}

/// Our form of JSON, as `jsonschema` names it in its types.
pub(crate) struct Tape;

impl Json for Tape {
    type Node<'a> = View<'a>;
    type PreparedKey = String;
    type StringBuffer = String;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>(
        buffer: &mut String,
        string: &str,
        read: impl FnOnce(View<'_>) -> T,
    ) -> T {
        buffer.clear();
        quote(string, buffer);
        read(View(
            Doc::trusted(buffer)
                .as_ref()
                .map_or(Item::ABSENT, Doc::root),
        ))
    }
}

/// One of our values, as `jsonschema` sees it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a>(pub(crate) Item<'a>);

impl View<'_> {
    /// Pays for one look at the value, and gives it if it is of this kind.
    fn of_kind(self, kind: Kind) -> Option<Self> {
        if budget::spend(1) && self.0.kind() == kind {
            Some(self)
        } else {
            None
        }
    }

    /// Does the same for a string or a number, which costs more to read the longer it is.
    fn text_of_kind(self, kind: Kind) -> Option<Self> {
        if self.0.kind() == kind && budget::spend_on(self.0.raw()) {
            Some(self)
        } else {
            None
        }
    }
}

impl<'a> Node<'a, Tape> for View<'a> {
    type Object = Lookup<'a>;
    type Array = Self;
    type Number = Self;

    fn as_object(&self) -> Option<Lookup<'a>> {
        self.of_kind(Kind::Object).map(|view| Lookup::new(view.0))
    }

    fn as_array(&self) -> Option<Self> {
        self.of_kind(Kind::Array)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        self.text_of_kind(Kind::String)?.0.str()
    }

    fn as_number(&self) -> Option<Self> {
        self.text_of_kind(Kind::Number)
    }

    fn as_boolean(&self) -> Option<bool> {
        self.of_kind(Kind::Boolean).map(|view| view.0.is_true())
    }

    fn is_null(&self) -> bool {
        self.0.is_null()
    }

    fn json_type(&self) -> JsonType {
        budget::spend(1);
        match self.0.kind() {
            Kind::Null => JsonType::Null,
            Kind::Boolean => JsonType::Boolean,
            Kind::Number => JsonType::Number,
            Kind::String => JsonType::String,
            Kind::Array => JsonType::Array,
            Kind::Object => JsonType::Object,
        }
    }

    fn equals_value(&self, expected: &Value) -> bool {
        budget::spend_on(self.0.raw()) && self.0.equals(expected)
    }

    fn to_value(&self) -> Cow<'a, Value> {
        Cow::Owned(if budget::spend_on(self.0.raw()) {
            self.0.to_value()
        } else {
            Value::Null
        })
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::new(self.0.raw().as_ptr().addr()))
    }
}

impl<'a> Object<'a, Tape> for Lookup<'a> {
    type Node = View<'a>;
    type MemberName = Cow<'a, str>;
    type MembersIter =
        std::iter::Map<Members<'a>, fn((Cow<'a, str>, Item<'a>)) -> (Cow<'a, str>, View<'a>)>;

    fn len(&self) -> usize {
        let count = self.object.members().count();
        budget::spend(count);
        count
    }

    fn get(&self, key: &String) -> Option<View<'a>> {
        Lookup::get(self, key).map(View)
    }

    fn members(&self) -> Self::MembersIter {
        self.object.members().map(|(key, value)| (key, View(value)))
    }
}

impl<'a> Array<'a, Tape> for View<'a> {
    type Node = Self;
    type ElementsIter = std::iter::Map<Items<'a>, fn(Item<'a>) -> Self>;

    fn len(&self) -> usize {
        let count = self.0.items().count();
        budget::spend(count);
        count
    }

    fn elements(&self) -> Self::ElementsIter {
        self.0.items().map(View)
    }

    fn is_unique(&self) -> bool {
        if !budget::spend_on(self.0.raw()) {
            return false;
        }
        // Sorted hashes stay in the cache where a table of texts does not, so the table is only for
        // a likely repeat.
        let state = RandomState::new();
        let mut hashes: Vec<_> = self
            .0
            .items()
            .map(|item| state.hash_one(item.fingerprint()))
            .collect();
        hashes.sort_unstable();
        if hashes.is_sorted_by(|a, b| a < b) {
            return true;
        }
        let mut seen = HashSet::new();
        self.0.items().all(|item| seen.insert(item.fingerprint()))
    }
}

impl JsonNumber for View<'_> {
    fn as_u64(&self) -> Option<u64> {
        number::integer(self.0.raw())?.parse().ok()
    }

    fn as_i64(&self) -> Option<i64> {
        number::integer(self.0.raw())?.parse().ok()
    }

    fn as_f64(&self) -> Option<f64> {
        self.0.raw().parse().ok()
    }

    fn as_str(&self) -> Cow<'_, str> {
        Cow::Borrowed(self.0.raw())
    }

    fn to_number(&self) -> Cow<'_, Number> {
        let exact = number::integer(self.0.raw());
        Cow::Owned(
            number::nearest(exact.as_deref().unwrap_or(self.0.raw())).unwrap_or_else(|| 0.into()),
        )
    }

    fn is_integer(&self) -> bool {
        number::is_integer(self.0.raw())
    }

    fn is_written_as_integer(&self) -> bool {
        number::is_plain_integer(self.0.raw())
    }
}
