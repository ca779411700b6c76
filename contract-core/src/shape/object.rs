//! The fields of an object, and what it does with other keys.

use serde::de::{self, DeserializeOwned};

use super::build::{Audience, Builder};
use super::{Choice, Kind, Node};

/// An object: a struct, a map, or both at once through `flatten`.
#[derive(Clone, Default)]
pub(crate) struct Object {
    pub(crate) props: Vec<Prop>,
    pub(crate) rest: Rest,
}

impl Object {
    /// Whether serde gives one key to two flattened parts.
    pub(crate) fn has_doubled_keys(&self) -> bool {
        self.props.iter().any(|prop| prop.flat == Flat::Doubled)
            || matches!(&self.rest, Rest::Entries(entry) if entry.0.flat == Some(Flat::Doubled))
    }

    /// The key and the value of an object that has no named fields.
    pub(crate) fn as_map(&self) -> Option<(&Node, &Node)> {
        match &self.rest {
            Rest::Entries(entry) if self.props.is_empty() => Some((&entry.0, &entry.1)),
            _ => None,
        }
    }
}

/// What an object does with keys that it does not name.
#[derive(Clone, Default)]
pub(crate) enum Rest {
    /// It rejects them.
    #[default]
    Closed,
    /// It takes them, without asking for them.
    Open,
    /// It takes keys and values of these shapes.
    Entries(Box<(Node, Node)>),
}

/// A named field.
#[derive(Clone)]
pub struct Prop {
    pub(crate) name: String,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) node: Node,
    pub(crate) presence: Presence,
    /// The field tells a union's branches apart, by being there or by its one value.
    pub(crate) tag: bool,
    pub(crate) flat: Flat,
    /// The model is not told of the field, and may not write it.
    pub(crate) is_hidden: bool,
    /// The field's Rust type has one value for a missing key and another for `null`, as a double
    /// option does.
    pub(crate) tells_null_apart: bool,
    /// Makes what the field is if its key is missing.
    pub(crate) default: Option<MakeDefault>,
}

/// Runs the user's code that makes a default.
pub(crate) type MakeDefault = fn() -> Made;

/// What can be said of a default.
pub struct Made {
    /// The JSON that the field reads as just this value.
    pub json: Option<String>,
    /// A text that is another for another value.
    pub print: Option<String>,
}

/// How serde reads a key of an object that has flattened fields.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flat {
    /// As one of the object's own fields.
    Named,
    /// For a flattened type that takes the key out of the object.
    Taken,
    /// For a flattened type that leaves the key for those after it.
    Left,
    /// For a flattened type, and for a flattened map as well.
    Doubled,
}

impl Prop {
    /// A field.
    pub fn new(
        name: &str,
        aliases: &'static [&'static str],
        presence: Presence,
        node: Node,
    ) -> Self {
        Self {
            name: name.to_owned(),
            aliases,
            node,
            presence,
            tag: false,
            flat: Flat::Named,
            is_hidden: false,
            tells_null_apart: false,
            default: None,
        }
    }

    /// Says how the field's default is made.
    pub fn defaulted(mut self, make: MakeDefault) -> Self {
        self.default = Some(make);
        self
    }

    /// Hides the field from the model, unless the shape is for stored values. The field keeps its
    /// place, so that a map beside it cannot take the key and hand it to serde.
    pub fn hidden(self, builder: &Builder) -> Self {
        if builder.audience == Audience::Storage {
            return self;
        }
        Self {
            node: Node::of(Kind::Never),
            presence: Presence::Defaulted,
            is_hidden: true,
            ..self
        }
    }

    /// Marks a field with a default, whose type is not written as a single `Option`. It may still be
    /// one, behind an alias or a type parameter.
    pub fn may_tell_null_apart(mut self) -> Self {
        let is_plain_option = self.presence == Presence::Optional
            && self.node.present().is_some()
            && self.node.probes.is_empty();
        self.tells_null_apart = !is_plain_option;
        self
    }

    /// The field that names an enum's variant.
    pub fn tag(name: &str, aliases: &'static [&'static str], node: Node) -> Self {
        Self {
            tag: true,
            ..Self::new(name, aliases, Presence::Required, node)
        }
    }

    /// Whether `key` is the field's name, or one of its aliases.
    pub(crate) fn is_named(&self, key: &str) -> bool {
        self.name == key || self.aliases.contains(&key)
    }

    /// The one value of a tag that names its variant by its value, and not by its key.
    pub(crate) fn variant_name(&self) -> Option<&Choice> {
        match &self.node.kind {
            Kind::Enum(choices) if self.tag && choices.len() == 1 => choices.first(),
            _ => None,
        }
    }
}

/// What a missing key means.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    /// It is a fault.
    Required,
    /// It means the same as `null`.
    Optional,
    /// It means something else than `null`, such as a default.
    Defaulted,
}

impl Presence {
    /// `Optional` if serde reads a missing `T` as `None`, and else `otherwise`.
    pub fn of<T: DeserializeOwned>(otherwise: Self) -> Self {
        if is_option::<T>() {
            Self::Optional
        } else {
            otherwise
        }
    }
}

/// Whether `T` can be read from a missing field. This is the question that serde's derive asks.
pub(super) fn is_option<T: DeserializeOwned>() -> bool {
    struct Missing;

    impl<'de> de::Deserializer<'de> for Missing {
        type Error = de::value::Error;

        fn deserialize_any<V: de::Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
            Err(de::Error::custom(""))
        }

        fn deserialize_option<V: de::Visitor<'de>>(
            self,
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            visitor.visit_none()
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
            newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
        }
    }

    T::deserialize(Missing).is_ok()
}
