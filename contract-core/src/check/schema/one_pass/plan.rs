//! A shape, flattened for the one pass: at each place in a reply, the values that are sure.

use std::collections::HashSet;

use super::cursor::same;
use super::planner::{self, Levels};
use crate::check::schema::effort::Growth;
use crate::check::schema::load::Load;
use crate::json::number::Rounded;
use crate::shape::{Ints, Kind, Maps, Node, Rest, Shape};

/// How deep a recursive type is read without measuring the reply first.
pub(super) const SHALLOW: usize = 12;

/// What is worked out once for a derived type, so that each check can be quick.
pub(crate) struct Plan {
    /// What is expected at each place. The root is first, and containers refer to others by index.
    pub(super) places: Vec<Expected>,
    /// For a recursive type, the same written out level by level, with nothing below [`SHALLOW`].
    pub(super) shallow: Option<Vec<Expected>>,
    pub(super) wrapper: Wrapper,
    pub(crate) load: Load,
    pub(crate) growth: Growth,
    /// A reply could have a spelling that passes for a value, which only the full reading knows.
    has_keyed_spellings: bool,
    /// A field tells a missing key from `null`, and what its `null` means depends on the dialect.
    pub(crate) spells_nulls: bool,
}

impl Plan {
    pub(crate) fn new(shape: &Shape) -> Self {
        let mut plan = Self {
            places: planner::plan(shape, Levels::Shared),
            shallow: None,
            wrapper: Wrapper::of(shape),
            load: Load::of(shape),
            growth: Growth::WithSize,
            has_keyed_spellings: shape.has_keyed_spellings(),
            spells_nulls: shape.has_fields_that_spell_null(),
        };
        if shape.is_recursive() {
            plan.shallow = Some(planner::plan(shape, Levels::Apart));
            if !shape.forks().is_empty() {
                plan.growth = Growth::Backtracking;
            }
        }
        plan
    }

    /// Whether `json` may have such a spelling.
    #[inline]
    pub(crate) fn may_find_keyed_spelling(&self, json: &str) -> bool {
        self.has_keyed_spellings && crate::shape::spelling::may_have_key(json)
    }

    #[inline]
    pub(crate) fn is_recursive(&self) -> bool {
        self.shallow.is_some()
    }
}

/// What `{"value": ..}` at the root can mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wrapper {
    /// It is the type's own JSON, because the type is a struct and is never wrapped.
    Own,
    /// It is the strict spelling of a root that is no struct.
    Spelling,
    /// It could be either, because the type is wrapped and can itself have the key `value`.
    Either,
}

impl Wrapper {
    fn of(shape: &Shape) -> Self {
        if !shape.is_bare(Maps::AsEntries) {
            Self::Own
        } else if shape.leaves(&shape.root).into_iter().any(takes_key_value) {
            Self::Either
        } else {
            Self::Spelling
        }
    }
}

fn takes_key_value(node: &Node) -> bool {
    match &node.kind {
        Kind::Any => true,
        Kind::Object(object) => {
            !matches!(object.rest, Rest::Closed)
                || object.props.iter().any(|prop| prop.is_named("value"))
        }
        _ => false,
    }
}

/// The values that are sure at one place, for each kind of JSON.
///
/// The default expects nothing, so the pass gives up on any reply that has a value there.
#[derive(Default)]
pub(super) struct Expected {
    pub(super) null: bool,
    pub(super) boolean: bool,
    pub(super) numbers: Numbers,
    pub(super) strings: Strings,
    pub(super) list: Option<ListPlan>,
    pub(super) object: Option<ObjectPlan>,
}

#[derive(Default)]
pub(super) enum Numbers {
    #[default]
    None,
    Integers(Ints),
    Floats {
        largest: f64,
    },
}

impl Numbers {
    #[inline]
    pub(super) fn takes(&self, number: Rounded) -> bool {
        match (self, number) {
            (Self::Integers(ints), Rounded::Unsigned(value)) => ints.holds_unsigned(value.into()),
            (Self::Integers(ints), Rounded::Negative(value)) => ints.holds_signed(value.into()),
            (Self::Floats { largest }, Rounded::Float(value)) => value.abs() <= *largest,
            // Even an `f32` reaches past every 64-bit integer.
            (Self::Floats { .. }, Rounded::Unsigned(_) | Rounded::Negative(_)) => true,
            // `3.0` may be an integer, but only the full reading can tell that from its digits.
            (Self::Integers(_), Rounded::Float(_)) | (Self::None, _) => false,
        }
    }
}

#[derive(Default)]
pub(super) enum Strings {
    #[default]
    None,
    Any,
    /// Those that have a format's spelling. The type's own parser then checks the rest.
    Fitting(fn(&str) -> bool),
    OneOf(Vec<String>),
    OneOfMany(HashSet<String>),
}

impl Strings {
    /// Most strings are free text, so only that case is inlined.
    #[inline]
    pub(super) fn takes(&self, text: &str) -> bool {
        matches!(self, Self::Any) || self.takes_in_particular(text)
    }

    fn takes_in_particular(&self, text: &str) -> bool {
        match self {
            Self::None => false,
            Self::Any => true,
            Self::Fitting(fits) => fits(text),
            Self::OneOf(names) => names
                .iter()
                .any(|name| same(name.as_bytes(), text.as_bytes())),
            Self::OneOfMany(names) => names.contains(text),
        }
    }
}

pub(super) struct ListPlan {
    /// The place of each item of a tuple, or the one place of all items of a list.
    pub(super) items: Vec<usize>,
    pub(super) length: Option<usize>,
    /// Whether the items must differ. They are then strings or integers.
    pub(super) is_set: bool,
}

impl ListPlan {
    /// The last place goes on for all later items. `length` stops a tuple that is too long.
    #[inline]
    pub(super) fn place_of_item(&self, index: usize) -> Option<usize> {
        self.items.get(index).or(self.items.last()).copied()
    }
}

/// Up to 64 kinds of object at once, with up to 64 fields between them. A struct is one variant.
#[derive(Default)]
pub(super) struct ObjectPlan {
    pub(super) fields: Vec<FieldPlan>,
    pub(super) variants: Vec<VariantPlan>,
    /// What the keys that name no field must be. Without it, such a key is not sure.
    pub(super) map: Option<MapPlan>,
}

pub(super) struct VariantPlan {
    /// This variant in a set of variants.
    pub(super) bit: Bits,
    /// The fields that must come.
    pub(super) required: Bits,
}

/// The places of a map's keys and of its values.
#[derive(Clone, Copy)]
pub(super) struct MapPlan {
    pub(super) key: usize,
    pub(super) value: usize,
}

pub(super) struct FieldPlan {
    pub(super) name: String,
    /// The key as it is usually written, with its quotes and its colon.
    pub(super) written: String,
    /// This field in a set of fields.
    pub(super) bit: Bits,
    /// Each variant that has this field as an ordinary one.
    pub(super) uses: Vec<FieldUse>,
    /// If the field is a tag, each of its values and the variant that the value names.
    pub(super) tags: Vec<(String, Bits)>,
    /// The one entry of `uses`, if the field is no tag and its name needs no escapes.
    pub(super) only_use: Option<FieldUse>,
}

impl FieldPlan {
    /// The variants whose tag has the value `name`.
    pub(super) fn variants_named(&self, name: &str) -> Bits {
        let mut named = Bits::NONE;
        for (tag, variant) in &self.tags {
            if same(tag.as_bytes(), name.as_bytes()) {
                named.add(*variant);
            }
        }
        named
    }
}

/// A variant that has a field, and the place of the field's value in that variant.
#[derive(Clone, Copy)]
pub(super) struct FieldUse {
    pub(super) variant: Bits,
    pub(super) place: usize,
}

/// A set of fields or of variants. The one with index `n` is bit `n`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Bits(u64);

impl Bits {
    pub(super) const NONE: Self = Self(0);
    pub(super) const ALL: Self = Self(u64::MAX);

    /// The set of just `index`, or `None` if that is past the 64 that fit.
    pub(super) fn only(index: usize) -> Option<Self> {
        1_u64.checked_shl(u32::try_from(index).ok()?).map(Self)
    }

    #[inline]
    pub(super) fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    /// Drops all that is not in `other`.
    #[inline]
    pub(super) fn keep(&mut self, other: Self) {
        self.0 &= other.0;
    }

    #[inline]
    pub(super) fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub(super) fn contains_all(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}
