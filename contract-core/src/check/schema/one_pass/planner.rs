//! Works out from a shape what is sure at each place.
//!
//! The functions here give `None` for "not sure". The place then expects nothing at all, and every
//! reply with a value there goes to the full reading.

use std::collections::BTreeMap;

use super::plan::{
    Bits, Expected, FieldPlan, FieldUse, ListPlan, MapPlan, Numbers, ObjectPlan, SHALLOW, Strings,
    VariantPlan,
};
use crate::check::schema::full::has_map;
use crate::json::quote;
use crate::shape::{Choice, Kind, Node, Object, Presence, Prop, Rest, Shape, Test};

/// Up to this many values of an enum, a search is quicker than a table.
const FEW_CHOICES: usize = 64;

/// The bytes of a key's two quotes and its colon.
const KEY_MARKS: usize = 3;

/// Whether a node has one place, or one for each level of a reply at which it can stand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Levels {
    Shared,
    /// No place below [`SHALLOW`] levels expects anything, which bounds the depth of the pass.
    Apart,
}

/// What is expected at each place. The root is first.
pub(super) fn plan(shape: &Shape, levels: Levels) -> Vec<Expected> {
    let mut planner = Planner {
        shape,
        places: Vec::with_capacity(32),
        level: 0,
        pending: Vec::new(),
        known: BTreeMap::new(),
    };
    planner.place_of(&shape.root);
    while let Some(Unplanned { place, node, level }) = planner.pending.pop() {
        if level > SHALLOW {
            continue;
        }
        if levels == Levels::Apart {
            planner.level = level + 1;
        }
        let mut expected = Expected::default();
        if planner.add(node, &mut expected).is_some() {
            planner.places[place] = expected;
        }
    }
    planner.places
}

struct Planner<'a> {
    shape: &'a Shape,
    places: Vec<Expected>,
    /// The level of the places that are being added. It stays 0 where levels share their places.
    level: usize,
    pending: Vec<Unplanned<'a>>,
    /// The place of each node, by the node's address and level. This is what ends a recursion.
    known: BTreeMap<(usize, usize), usize>,
}

/// A place that has its index, and still expects nothing.
struct Unplanned<'a> {
    place: usize,
    node: &'a Node,
    level: usize,
}

/// Whether a value of the right shape needs no further test than the type's own `Deserialize`.
///
/// The pass runs that `Deserialize` anyway, which answers `Holds`, and it looks for repeats itself.
/// Keywords and all other probes are known only to the full reading.
fn needs_no_more_than_serde(node: &Node) -> bool {
    let is_covered = |test| match test {
        Test::Holds(_) | Test::Repeat(_) => true,
        Test::Lacks(_) => matches!(node.kind, Kind::Object(_)) && !has_map(node),
        _ => false,
    };
    !node.unsure
        && node.keywords.is_empty()
        && node.probes.iter().all(|probe| is_covered(probe.test))
}

impl<'a> Planner<'a> {
    /// The index of the place for `node`. A new place is planned later, so this does not recurse.
    fn place_of(&mut self, node: &'a Node) -> usize {
        let node = match node.kind {
            Kind::Ref(def) if needs_no_more_than_serde(node) => &self.shape.defs[def].node,
            _ => node,
        };
        let level = self.level;
        let key = (std::ptr::from_ref(node).addr(), level);
        *self.known.entry(key).or_insert_with(|| {
            let place = self.places.len();
            self.places.push(Expected::default());
            self.pending.push(Unplanned { place, node, level });
            place
        })
    }

    /// Adds one alternative to a place.
    ///
    /// Two alternatives of one kind of JSON are not sure, since serde and the full reading might
    /// choose differently. Objects are the exception, because their keys tell them apart.
    fn add(&mut self, node: &'a Node, expected: &mut Expected) -> Option<()> {
        if !needs_no_more_than_serde(node) {
            return None;
        }
        let no_numbers = matches!(expected.numbers, Numbers::None);
        let no_strings = matches!(expected.strings, Strings::None);
        let no_list = expected.list.is_none();
        match &node.kind {
            Kind::Ref(def) => self.add(&self.shape.defs[*def].node, expected)?,
            Kind::Union(branches) => {
                for branch in branches {
                    self.add(branch, expected)?;
                }
            }
            Kind::Null => expected.null = true,
            Kind::Boolean => expected.boolean = true,
            Kind::Integer(Some(ints)) if no_numbers => expected.numbers = Numbers::Integers(*ints),
            Kind::Number { single } if no_numbers => {
                let largest = if *single { f32::MAX.into() } else { f64::MAX };
                expected.numbers = Numbers::Floats { largest };
            }
            Kind::String(None) if no_strings => expected.strings = Strings::Any,
            // A decimal that comes as a number is not sure, since an `f64` would round its digits.
            Kind::String(Some(form)) | Kind::Decimal(form) if no_strings => {
                expected.strings = Strings::Fitting(form.fits);
            }
            Kind::Enum(choices) if no_strings => expected.strings = names_of(choices)?,
            Kind::Array { item, length } if no_list => {
                expected.list = Some(self.list(node, item, *length)?);
            }
            Kind::Tuple(items) if no_list => expected.list = Some(self.tuple(items)),
            Kind::Object(object) => {
                self.add_variant(object, expected.object.get_or_insert_default())?;
            }
            _ => return None,
        }
        Some(())
    }

    fn list(&mut self, list: &Node, item: &'a Node, length: Option<usize>) -> Option<ListPlan> {
        let mut probes = list.probes.iter();
        let is_set = probes.any(|probe| matches!(probe.test, Test::Repeat(_)));
        if is_set && !self.is_equal_as_text(item) {
            return None;
        }
        Some(ListPlan {
            items: vec![self.place_of(item)],
            length,
            is_set,
        })
    }

    fn tuple(&mut self, items: &'a [Node]) -> ListPlan {
        ListPlan {
            items: items.iter().map(|item| self.place_of(item)).collect(),
            length: Some(items.len()),
            is_set: false,
        }
    }

    /// Whether two keys or items are equal in Rust only if they are the same text.
    ///
    /// The pass finds repeats by their text, so it would miss two spellings of one UUID or path.
    fn is_equal_as_text(&self, node: &Node) -> bool {
        if !node.probes.is_empty() {
            return false;
        }
        match node.kind {
            Kind::Ref(def) => {
                let target = &self.shape.defs[def].node;
                matches!(target.kind, Kind::Enum(_)) && target.probes.is_empty()
            }
            Kind::String(None) | Kind::Integer(_) => true,
            _ => false,
        }
    }

    fn add_variant(&mut self, object: &'a Object, plan: &mut ObjectPlan) -> Option<()> {
        let bit = Bits::only(plan.variants.len())?;
        // A map takes any key, so no key could tell it from another variant. It must stand alone.
        match &object.rest {
            Rest::Closed if plan.map.is_none() => {}
            Rest::Entries(entry) if plan.variants.is_empty() && self.is_equal_as_text(&entry.0) => {
                plan.map = Some(MapPlan {
                    key: self.place_of(&entry.0),
                    value: self.place_of(&entry.1),
                });
            }
            _ => return None,
        }
        plan.fields.reserve(object.props.len());
        let mut required = Bits::NONE;
        for prop in &object.props {
            let field = self.add_field(prop, bit, plan)?;
            // Only the full reading runs the rules of a key that is missing.
            let has_rules = !self.shape.rules_for_missing(prop).is_empty();
            if prop.presence == Presence::Required || has_rules {
                required.add(field);
            }
        }
        plan.variants.push(VariantPlan { bit, required });
        Some(())
    }

    /// Notes that `variant` has the field `prop`, and gives the field's bit.
    fn add_field(&mut self, prop: &'a Prop, variant: Bits, plan: &mut ObjectPlan) -> Option<Bits> {
        // An alias becomes a field of no variant. It is then never sure, nor taken for a map's key.
        for alias in prop.aliases {
            field_named(plan, alias)?;
        }
        let field = field_named(plan, &prop.name)?;
        match prop.variant_name() {
            Some(name) => field.tags.push((name.value.as_str()?.to_owned(), variant)),
            None => {
                let place = self.place_of(&prop.node);
                field.uses.push(FieldUse { variant, place });
            }
        }
        let is_written_plainly = field.written.len() == field.name.len() + KEY_MARKS;
        field.only_use = match field.uses[..] {
            [only] if field.tags.is_empty() && is_written_plainly => Some(only),
            _ => None,
        };
        Some(field.bit)
    }
}

/// The values of an enum, if all are strings. Aliases are left out, so they are not sure.
fn names_of(choices: &[Choice]) -> Option<Strings> {
    let mut names = Vec::with_capacity(choices.len());
    for choice in choices {
        names.push(choice.value.as_str()?.to_owned());
    }
    if names.len() <= FEW_CHOICES {
        return Some(Strings::OneOf(names));
    }
    Some(Strings::OneOfMany(names.into_iter().collect()))
}

/// The field with this name, which is added if it is new. Gives `None` if no bit is left for it.
fn field_named<'p>(plan: &'p mut ObjectPlan, name: &str) -> Option<&'p mut FieldPlan> {
    if let Some(index) = plan.fields.iter().position(|field| field.name == name) {
        return plan.fields.get_mut(index);
    }
    let mut written = String::with_capacity(name.len() + KEY_MARKS);
    quote(name, &mut written);
    written.push(':');
    plan.fields.push(FieldPlan {
        name: name.to_owned(),
        written,
        bit: Bits::only(plan.fields.len())?,
        uses: Vec::new(),
        tags: Vec::new(),
        only_use: None,
    });
    plan.fields.last_mut()
}
