//! A shape, flattened for the one-pass reading: at each place, what is sure to be right for each kind of JSON.

use std::collections::{HashMap, HashSet};

use super::effort::Growth;
use super::load::Load;
use super::lookup::FEW;
use crate::model::shape::{Ints, Kind, Maps, Node, Object, Presence, Rest, Shape, Test};

/// How deep a recursive type is read without measuring the reply first.
pub(super) const SHALLOW: usize = 12;

pub(crate) struct Plan {
    /// The root is first.
    pub(super) steps: Vec<Step>,
    /// For a recursive type, the same steps written out level by level, which take nothing below [`SHALLOW`].
    pub(super) shallow: Option<Vec<Step>>,
    pub(super) wrapper: Wrapper,
    pub(crate) load: Load,
    pub(crate) growth: Growth,
}

/// What `{"value": ..}` at the root can mean.
#[derive(PartialEq)]
pub(super) enum Wrapper {
    /// The type's own JSON.
    Own,
    /// The strict spelling.
    Spelling,
    Either,
}

/// The default takes nothing, which hands the reply over to the full reading.
#[derive(Default)]
pub(super) struct Step {
    pub(super) null: bool,
    pub(super) boolean: bool,
    pub(super) ints: Option<Ints>,
    /// The largest magnitude of a float.
    pub(super) float: Option<f64>,
    pub(super) text: Text,
    pub(super) array: Option<Array>,
    pub(super) record: Option<Record>,
}

#[derive(Default)]
pub(super) enum Text {
    #[default]
    None,
    Any,
    Form(fn(&str) -> bool),
    OneOf(Vec<String>),
    OneOfMany(HashSet<String>),
}

impl Text {
    #[inline]
    pub(super) fn takes(&self, text: &str) -> bool {
        match self {
            Self::Any => true,
            Self::OneOf(names) => names.iter().any(|name| name == text),
            Self::OneOfMany(names) => names.contains(text),
            Self::Form(fits) => fits(text),
            Self::None => false,
        }
    }
}

pub(super) struct Array {
    /// The step of each position. The last one goes on for a list.
    pub(super) items: Vec<usize>,
    pub(super) length: Option<usize>,
    /// A set of strings or integers.
    pub(super) unique: bool,
}

/// Up to 64 objects at once. Each key and tag that is read rules some of them out.
#[derive(Default)]
pub(super) struct Record {
    /// Field `n` has bit `n` in a set of fields.
    pub(super) fields: Vec<Field>,
    /// The fields that each variant needs.
    pub(super) required: Vec<u64>,
    /// The steps of a map's keys and values.
    pub(super) rest: Option<(usize, usize)>,
}

#[derive(Default)]
pub(super) struct Field {
    pub(super) name: String,
    /// Each variant that has this field, as a bit, and its step there.
    pub(super) uses: Vec<(u64, usize)>,
    /// For a tag, each value and the variant that it names.
    pub(super) tags: Vec<(String, u64)>,
    /// The same in brief, if just one variant has this field, and it is no tag.
    pub(super) sole: Option<Sole>,
}

pub(super) struct Sole {
    pub(super) bit: u64,
    pub(super) variant: u64,
    pub(super) step: usize,
}

impl Plan {
    pub(crate) fn new(shape: &Shape) -> Self {
        let has_value = |leaf: &&Node| match &leaf.kind {
            Kind::Object(object) => {
                !matches!(object.rest, Rest::Closed)
                    || object.props.iter().any(|p| p.is_named("value"))
            }
            kind => matches!(kind, Kind::Any),
        };
        let wrapper = match (
            shape.is_bare(Maps::AsEntries),
            shape.leaves(&shape.root).iter().any(has_value),
        ) {
            (false, _) => Wrapper::Own,
            (true, false) => Wrapper::Spelling,
            (true, true) => Wrapper::Either,
        };
        let is_recursive = shape.is_recursive();
        Self {
            steps: Planner::plan(shape, None),
            shallow: is_recursive.then(|| Planner::plan(shape, Some(0))),
            wrapper,
            load: Load::of(shape),
            growth: if shape.forks().is_empty() {
                Growth::WithSize
            } else {
                Growth::Backtracking
            },
        }
    }

    #[inline]
    pub(crate) fn is_recursive(&self) -> bool {
        self.shallow.is_some()
    }
}

struct Planner<'a> {
    shape: &'a Shape,
    steps: Vec<Step>,
    /// The level of the steps that are being added, if each level has its own.
    level: Option<usize>,
    pending: Vec<(usize, &'a Node, Option<usize>)>,
    /// The step of each node, by its address and level.
    known: HashMap<(usize, Option<usize>), usize>,
}

/// Whether the type's own `Deserialize` fails wherever the full reading would, once the shape is right.
fn is_sure(node: &Node) -> bool {
    let passive = |test| matches!(test, Test::Holds(_) | Test::Repeat(_));
    !node.unsure && node.keywords.is_empty() && node.probes.iter().all(|probe| passive(probe.test))
}

impl<'a> Planner<'a> {
    fn plan(shape: &'a Shape, level: Option<usize>) -> Vec<Step> {
        let mut planner = Self {
            shape,
            steps: Vec::new(),
            level,
            pending: Vec::new(),
            known: HashMap::new(),
        };
        planner.step(&shape.root);
        while let Some((index, node, level)) = planner.pending.pop() {
            if level.is_some_and(|level| level > SHALLOW) {
                continue;
            }
            planner.level = level.map(|level| level + 1);
            let mut step = Step::default();
            if planner.add(node, &mut step).is_some() {
                planner.steps[index] = step;
            }
        }
        planner.steps
    }

    fn step(&mut self, node: &'a Node) -> usize {
        let node = match node.kind {
            Kind::Ref(def) if is_sure(node) => &self.shape.defs[def].node,
            _ => node,
        };
        *self
            .known
            .entry((std::ptr::from_ref(node).addr(), self.level))
            .or_insert_with(|| {
                self.steps.push(Step::default());
                self.pending.push((self.steps.len() - 1, node, self.level));
                self.steps.len() - 1
            })
    }

    /// Adds one alternative to a step; `None` if that leaves the step unsure.
    fn add(&mut self, node: &'a Node, step: &mut Step) -> Option<()> {
        let numbers_free = step.ints.is_none() && step.float.is_none();
        match &node.kind {
            _ if !is_sure(node) => return None,
            Kind::Ref(def) => self.add(&self.shape.defs[*def].node, step)?,
            Kind::Union(branches) => branches
                .iter()
                .try_for_each(|branch| self.add(branch, step))?,
            Kind::Null => step.null = true,
            Kind::Boolean => step.boolean = true,
            Kind::Integer(Some(ints)) if numbers_free => step.ints = Some(*ints),
            Kind::Number { single } if numbers_free => {
                step.float = Some(if *single { f32::MAX.into() } else { f64::MAX })
            }
            Kind::String(None) if matches!(step.text, Text::None) => step.text = Text::Any,
            Kind::String(Some(form)) | Kind::Decimal(form) if matches!(step.text, Text::None) => {
                step.text = Text::Form(form.fits);
            }
            Kind::Enum(choices) if matches!(step.text, Text::None) => {
                let names = choices
                    .iter()
                    .map(|choice| choice.value.as_str().map(str::to_owned));
                let names: Vec<_> = names.collect::<Option<_>>()?;
                step.text = if names.len() <= 4 * FEW {
                    Text::OneOf(names)
                } else {
                    Text::OneOfMany(names.into_iter().collect())
                };
            }
            Kind::Array { item, length } if step.array.is_none() => {
                let unique = node
                    .probes
                    .iter()
                    .any(|probe| matches!(probe.test, Test::Repeat(_)));
                (!unique || self.is_equal_as_text(item)).then_some(())?;
                step.array = Some(Array {
                    items: vec![self.step(item)],
                    length: *length,
                    unique,
                });
            }
            Kind::Tuple(items) if step.array.is_none() => {
                let items: Vec<_> = items.iter().map(|item| self.step(item)).collect();
                step.array = Some(Array {
                    length: Some(items.len()),
                    items,
                    unique: false,
                });
            }
            Kind::Object(object) => self.variant(object, step.record.get_or_insert_default())?,
            _ => return None,
        }
        Some(())
    }

    /// Whether two keys or items are equal in Rust only if they are the same text.
    fn is_equal_as_text(&self, node: &Node) -> bool {
        node.probes.is_empty()
            && match node.kind {
                Kind::Ref(def) => {
                    let target = &self.shape.defs[def].node;
                    matches!(target.kind, Kind::Enum(_)) && target.probes.is_empty()
                }
                Kind::String(None) | Kind::Integer(_) => true,
                _ => false,
            }
    }

    fn variant(&mut self, object: &'a Object, record: &mut Record) -> Option<()> {
        let variant = 1_u64.checked_shl(u32::try_from(record.required.len()).ok()?)?;
        match &object.rest {
            Rest::Closed if record.rest.is_none() => {}
            Rest::Entries(entry) if variant == 1 && self.is_equal_as_text(&entry.0) => {
                record.rest = Some((self.step(&entry.0), self.step(&entry.1)));
            }
            _ => return None,
        }
        let mut required = 0;
        for prop in &object.props {
            // An alias is a field of no variant, so it is handed over, and never taken for a map's key.
            for alias in prop.aliases {
                field(record, alias);
            }
            let at = field(record, &prop.name);
            let bit = 1_u64.checked_shl(u32::try_from(at).ok()?)?;
            // Only the full reading runs the rules of a key that is missing.
            if prop.presence == Presence::Required || !self.shape.rules_for_missing(prop).is_empty()
            {
                required |= bit;
            }
            let field = &mut record.fields[at];
            match prop.variant_name() {
                Some(name) => field.tags.push((name.value.as_str()?.to_owned(), variant)),
                None => field.uses.push((variant, self.step(&prop.node))),
            }
            field.sole = match (&field.uses[..], &field.tags[..]) {
                (&[(variant, step)], []) => Some(Sole { bit, variant, step }),
                _ => None,
            };
        }
        record.required.push(required);
        Some(())
    }
}

fn field(record: &mut Record, name: &str) -> usize {
    record
        .fields
        .iter()
        .position(|field| field.name == name)
        .unwrap_or_else(|| {
            record.fields.push(Field {
                name: name.to_owned(),
                ..Field::default()
            });
            record.fields.len() - 1
        })
}
