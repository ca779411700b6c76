//! What the derive's output calls to describe a type.

use std::any::TypeId;
use std::collections::HashMap;

use serde::de::{self, DeserializeOwned};
use serde_json::Value;

use super::{Choice, Def, Flat, Kind, Node, Object, Presence, Prop, Rest, Shape, Test};
use crate::json::de::{DeError, read};
use crate::json::number;
use crate::model::keyword::{Keyword, Side};
use crate::model::source::{KeywordCompiler, Source};

/// Collects the definitions of one shape.
pub struct Builder {
    pub(crate) defs: Vec<Def>,
    by_type: HashMap<TypeId, usize>,
    pub(crate) derived: bool,
    /// The invariants to run on the definitions with these names, in the schema that is being imported.
    pub(crate) rules_by_name: Vec<(String, Test)>,
    /// The import of a document sets this.
    pub(crate) keyword_compiler: Option<&'static dyn KeywordCompiler>,
}

impl Builder {
    pub(crate) fn shape(source: &Source) -> Shape {
        let derived = matches!(source, Source::Derived(_));
        let mut builder = Self {
            defs: Vec::new(),
            by_type: HashMap::new(),
            rules_by_name: Vec::new(),
            keyword_compiler: None,
            derived,
        };
        let root = match source {
            Source::Derived(describe) => describe(&mut builder),
            Source::Given(schema) => schema.import(&mut builder),
        };
        builder.merge_from(0, derived);
        Shape {
            root,
            defs: builder.defs,
            source: source.clone(),
            keyword_compiler: builder.keyword_compiler,
        }
    }

    pub(crate) fn define(&mut self, name: &str, node: Node) -> usize {
        self.defs.push(Def {
            name: name.to_owned(),
            node,
            size: 0,
        });
        self.defs.len() - 1
    }

    /// A reference to the definition of `T`, which `build` gives the first time.
    pub fn named<T: 'static>(&mut self, name: &str, build: fn(&mut Self) -> Node) -> Node {
        self.named_by_id(TypeId::of::<T>(), size_of::<T>(), name, build)
    }

    fn named_by_id(
        &mut self,
        id: TypeId,
        size: usize,
        name: &str,
        build: fn(&mut Self) -> Node,
    ) -> Node {
        if !self.by_type.contains_key(&id) {
            let def = self.define(name, Node::default());
            self.by_type.insert(id, def);
            self.defs[def].size = size;
            self.defs[def].node = build(self);
        }
        Node::of(Kind::Ref(self.by_type[&id]))
    }

    /// One value that has all these shapes. They are merged once every definition is known.
    pub fn all(&mut self, parts: Vec<Node>) -> Node {
        Node::of(Kind::Ref(self.define("Part", Node::of(Kind::All(parts)))))
    }
}

impl Node {
    /// `null`.
    pub fn null() -> Self {
        Self::of(Kind::Null)
    }

    /// A closed object.
    pub fn object(props: Vec<Prop>) -> Self {
        Self::of(Kind::Object(Object {
            props,
            rest: Rest::Closed,
        }))
    }

    /// An array with one item of each shape.
    pub fn tuple(items: Vec<Self>) -> Self {
        if items.is_empty() {
            Self::list(Self::null(), Some(0))
        } else {
            Self::of(Kind::Tuple(items))
        }
    }

    /// One of some strings.
    pub fn choices(choices: Vec<Choice>) -> Self {
        Self::of(Kind::Enum(choices))
    }

    /// Any of the branches.
    pub fn union(mut branches: Vec<Self>) -> Self {
        match branches.len() {
            0 => Self::of(Kind::Never),
            1 => branches.remove(0),
            _ => Self::of(Kind::Union(branches)),
        }
    }

    /// Also `null`.
    pub(crate) fn or_null(self) -> Self {
        if self.present().is_some() {
            self
        } else {
            Self::of(Kind::Union(vec![self, Self::null()]))
        }
    }

    /// The shape of an `Option`'s value.
    pub(crate) fn present(&self) -> Option<&Self> {
        match &self.kind {
            Kind::Union(branches) => match &branches[..] {
                [
                    inner,
                    Self {
                        kind: Kind::Null, ..
                    },
                ] => Some(inner),
                _ => None,
            },
            _ => None,
        }
    }

    /// The node that a rule speaks of: an `Option`'s value, or else this one.
    pub(crate) fn subject(&mut self) -> &mut Self {
        if self.present().is_none() {
            return self;
        }
        match &mut self.kind {
            Kind::Union(branches) => &mut branches[0],
            _ => unreachable!("`present` found a union"),
        }
    }

    /// Sets the description.
    pub fn doc(mut self, text: &str) -> Self {
        self.absorb(&Self {
            description: Some(text.to_owned()),
            ..Self::default()
        });
        self
    }

    /// Marks a value that serde buffers.
    pub fn buffered(mut self) -> Self {
        self.buffered = true;
        self
    }

    /// Asks `holds` whether the type takes a value that has the right shape.
    ///
    /// The shape may be that of another type, whose parser a single pass would never run.
    pub fn holding(mut self, holds: fn(&str) -> Result<(), DeError>) -> Self {
        self.unsure |= !self.suits_any_type();
        self.probed(Test::Holds(holds))
    }

    /// Asks `T` itself.
    pub fn held_by<T: DeserializeOwned>(self) -> Self {
        self.holding(|text| read::<T>(text).map(drop))
    }

    /// Asks `T`, which serde converts from the type that has this shape. That type's own parser does run.
    pub fn converted_to<T: DeserializeOwned>(self) -> Self {
        self.probed(Test::Holds(|text| read::<T>(text).map(drop)))
    }

    /// Takes `null` if `T` is an `Option`.
    pub fn nullable_like<T: DeserializeOwned>(self) -> Self {
        if is_option::<T>() {
            self.or_null()
        } else {
            self
        }
    }

    /// Marks a branch of an untagged enum. `pick` gives the index of the variant that serde reads.
    pub fn variant(self, pick: fn(&str) -> Option<usize>, index: usize) -> Self {
        Self {
            buffered: true,
            unsure: true,
            ..self
        }
        .probed(Test::Variant(pick, index))
    }

    /// Tells the model of a rule that no keyword says.
    pub fn tell(&mut self, rule: &str) {
        self.notes.push(rule.to_owned());
    }

    /// Tells the model of one end of a `range`. `keyword` is for numbers, and `rule` for all else.
    pub fn tell_bound(&mut self, keyword: Keyword, bound: &str, rule: &str) {
        let subject = self.subject();
        match number::nearest(bound)
            .filter(|_| number::is_number(bound) && !number::is_past_64_bits(bound))
        {
            Some(bound) if matches!(subject.kind, Kind::Integer(_) | Kind::Number { .. }) => {
                subject.hints.push((keyword, bound.into()));
            }
            _ => subject.tell(&format!("{rule} {bound}")),
        }
    }

    /// Tells the model of one end of a `length`.
    pub fn tell_length(&mut self, side: Side, length: usize) {
        let subject = self.subject();
        let keyword = match (&subject.kind, side) {
            (Kind::Array { .. }, Side::Lower) => Keyword::MinItems,
            (Kind::Array { .. }, Side::Upper) => Keyword::MaxItems,
            (Kind::Object(_), Side::Lower) => Keyword::MinProperties,
            (Kind::Object(_), Side::Upper) => Keyword::MaxProperties,
            (Kind::String(_), Side::Lower) => Keyword::MinLength,
            (Kind::String(_), Side::Upper) => Keyword::MaxLength,
            (_, Side::Lower) => return subject.tell(&format!("min length {length}")),
            (_, Side::Upper) => return subject.tell(&format!("max length {length}")),
        };
        subject.hints.push((keyword, length.into()));
    }

    /// Tells the model of a `pattern`.
    pub fn tell_pattern(&mut self, pattern: &str) {
        self.subject().hints.push((
            Keyword::Pattern,
            crate::model::pattern::ascii(pattern).into(),
        ));
    }

    /// The node that `each` speaks of.
    pub fn each(&mut self, tell: impl FnOnce(&mut Self)) {
        let subject = self.subject();
        match &mut subject.kind {
            Kind::Array { item, .. } => tell(item),
            Kind::Object(Object {
                rest: Rest::Entries(entry),
                ..
            }) => tell(&mut entry.1),
            _ => tell(subject),
        }
    }
}

impl Choice {
    /// A variant's name.
    pub fn new(
        name: &str,
        aliases: &'static [&'static str],
        description: Option<&'static str>,
    ) -> Self {
        Self {
            value: name.into(),
            aliases,
            description,
        }
    }

    pub(crate) fn of(value: Value) -> Self {
        Self {
            value,
            aliases: &[],
            description: None,
        }
    }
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
        }
    }

    /// The field that names an enum's variant.
    pub fn tag(name: &str, aliases: &'static [&'static str], node: Node) -> Self {
        Self {
            tag: true,
            ..Self::new(name, aliases, Presence::Required, node)
        }
    }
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
fn is_option<T: DeserializeOwned>() -> bool {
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
