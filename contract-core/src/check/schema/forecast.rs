//! A forecast of the work that serde will do on a value.
//!
//! serde reads an untagged enum by trying each variant on a buffer, and forgets what a failed try
//! has read. Where the enum contains itself, each level can double the work. That cannot be stopped
//! once it runs, so it is played through on the shape first. The forecast remembers its results, and
//! so takes little time itself.

use std::collections::HashMap;

use super::effort::BYTES_PER_STEP;
use super::full::is_failed_tag;
use crate::json::{self, Item, number, stack};
use crate::shape::{Flat, Kind, Node, Object, Presence, Rest, Shape, Test};

/// The steps that serde will take to read `item` as the type that `node` describes.
///
/// `conversions` is what to expect of a conversion from an array or an object.
pub(super) fn steps(shape: &Shape, node: &Node, item: Item<'_>, conversions: Taken) -> usize {
    let known = HashMap::new();
    Forecast {
        shape,
        conversions,
        known,
    }
    .read(node, item)
    .steps
}

/// Whether serde takes a value. It goes on to the next variant unless this is `Yes`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Taken {
    No,
    Perhaps,
    Yes,
}

impl From<bool> for Taken {
    fn from(fits: bool) -> Self {
        if fits { Self::Yes } else { Self::No }
    }
}

/// What serde will make of one value, and how many steps that will take.
#[derive(Clone, Copy)]
struct Estimate {
    taken: Taken,
    steps: usize,
    /// Those of the steps that an object's own fields take, apart from what is flattened into it.
    named_steps: usize,
}

impl Estimate {
    fn of(taken: impl Into<Taken>) -> Self {
        Self {
            taken: taken.into(),
            steps: 1,
            named_steps: 0,
        }
    }

    /// Adds a part of the value. The whole is taken only if each part is.
    fn add(&mut self, part: Self) {
        self.taken = self.taken.min(part.taken);
        self.steps = self.steps.saturating_add(part.steps);
    }
}

struct Forecast<'a> {
    shape: &'a Shape,
    /// What to expect of a conversion from an array or an object, which would cost too much to ask.
    conversions: Taken,
    /// The estimate for each definition and value, by the value's offset.
    known: HashMap<(usize, usize), Estimate>,
}

impl<'a> Forecast<'a> {
    fn read(&mut self, node: &'a Node, item: Item<'_>) -> Estimate {
        let mut estimate = stack::deeper(|| self.read_kind(node, item));
        if !item.is_container()
            && estimate.taken == Taken::Yes
            && !self.shape.keywords_hold(node, item)
        {
            // A keyword of an opaque type may or may not be one that its `Deserialize` enforces.
            estimate.taken = Taken::Perhaps;
        }
        for probe in &node.probes {
            let Test::Holds(holds) = probe.test else {
                continue;
            };
            let taken = if item.is_container() {
                self.conversions
            } else {
                holds(item.raw()).is_ok().into()
            };
            estimate.taken = estimate.taken.min(taken);
        }
        estimate
    }

    fn read_kind(&mut self, node: &'a Node, item: Item<'_>) -> Estimate {
        match (&node.kind, item.kind()) {
            (Kind::Ref(def), _) => self.definition(*def, item),
            (Kind::Union(branches), _) => self.union(node, branches, item),
            (Kind::Any, _) => Estimate {
                steps: steps_to_copy(item),
                ..Estimate::of(true)
            },
            (Kind::Enum(choices), _) => {
                Estimate::of(choices.iter().any(|choice| choice.matches(item)))
            }
            (Kind::Integer(ints), json::Kind::Number) => {
                // serde's buffer carries only integers that are written as such and fit in 64 bits.
                let is_carried =
                    number::is_plain_integer(item.raw()) && !number::is_past_64_bits(item.raw());
                let holds =
                    ints.is_none_or(|ints| ints.max <= u64::MAX.into() && ints.holds(item.raw()));
                Estimate::of(is_carried && holds)
            }
            (Kind::String(Some(form)) | Kind::Decimal(form), json::Kind::String) => {
                Estimate::of((form.parses)(&item.text()))
            }
            (Kind::Array { item: each, length }, json::Kind::Array) => {
                self.list(std::iter::repeat(&**each), *length, item)
            }
            (Kind::Tuple(nodes), json::Kind::Array) => {
                self.list(nodes.iter(), Some(nodes.len()), item)
            }
            (Kind::Object(object), json::Kind::Object) => self.object(object, item),
            (Kind::Object(object), json::Kind::Array) if !object.props.is_empty() => {
                // serde may read an array as a struct's fields in their order.
                let mut estimate =
                    self.list(object.props.iter().map(|prop| &prop.node), None, item);
                estimate.taken = estimate.taken.min(Taken::Perhaps);
                estimate
            }
            (_, kind) => Estimate::of(self.shape.takes(node, kind)),
        }
    }

    fn definition(&mut self, def: usize, item: Item<'_>) -> Estimate {
        let key = (def, item.offset());
        if let Some(estimate) = self.known.get(&key) {
            return *estimate;
        }
        let estimate = self.read(&self.shape.defs[def].node, item);
        self.known.insert(key, estimate);
        estimate
    }

    /// serde copies the value into a buffer, and tries the variants in order until one takes it.
    fn union(&mut self, node: &'a Node, branches: &'a [Node], item: Item<'_>) -> Estimate {
        let mut total = Estimate::of(false);
        if node.present().is_none() {
            total.steps = steps_to_copy(item);
        }
        for branch in branches {
            if let Kind::Object(object) = &self.shape.resolve(branch).kind
                && item.kind() != json::Kind::Array
                && object.props.iter().any(|prop| is_failed_tag(prop, item))
            {
                continue;
            }
            let tried = self.read(branch, item);
            let mut steps = tried.steps;
            if node.shares_fields {
                // The fields that all branches share are read once, before any is tried.
                steps -= tried.named_steps.min(total.named_steps).min(steps);
                total.named_steps = total.named_steps.max(tried.named_steps);
            }
            total.steps = total.steps.saturating_add(steps);
            total.taken = total.taken.max(tried.taken);
            if tried.taken == Taken::Yes {
                break;
            }
        }
        total
    }

    fn list(
        &mut self,
        nodes: impl Iterator<Item = &'a Node>,
        length: Option<usize>,
        item: Item<'_>,
    ) -> Estimate {
        let mut total = Estimate::of(true);
        for (node, element) in nodes.zip(item.items()) {
            total.add(self.read(node, element));
            if total.taken == Taken::No {
                return total;
            }
        }
        total.add(Estimate::of(
            length.is_none_or(|length| length == item.items().count()),
        ));
        total
    }

    /// serde reads the members in the order written, and misses a field only at the end.
    fn object(&mut self, object: &'a Object, item: Item<'_>) -> Estimate {
        let mut total = Estimate::of(true);
        for (key, value) in item.members() {
            let prop = object.props.iter().find(|prop| prop.is_named(&key));
            let part = match (prop, &object.rest) {
                (Some(prop), _) => self.read(&prop.node, value),
                (None, Rest::Entries(entry)) => self.entry(entry, value),
                // The shape does not say whether serde ignores an unknown key or denies it.
                (None, _) => Estimate::of(Taken::Perhaps),
            };
            total.add(part);
            // What is flattened is read after the named fields, so its faults stop none of them.
            if prop.is_some_and(|prop| prop.flat == Flat::Named) {
                total.named_steps = total.named_steps.saturating_add(part.steps);
                if part.taken == Taken::No {
                    return total;
                }
            }
        }
        let mut required = object
            .props
            .iter()
            .filter(|prop| prop.presence == Presence::Required);
        total.add(Estimate::of(
            required.all(|prop| item.members().any(|(key, _)| prop.is_named(&key))),
        ));
        total
    }

    fn entry(&mut self, entry: &'a (Node, Node), value: Item<'_>) -> Estimate {
        let mut estimate = self.read(&entry.1, value);
        // serde's buffer cannot carry an integer key.
        estimate.add(Estimate::of(self.shape.takes(&entry.0, json::Kind::String)));
        estimate
    }
}

/// The steps to copy a value into a buffer.
fn steps_to_copy(item: Item<'_>) -> usize {
    item.weight() + item.raw().len() / (BYTES_PER_STEP * BYTES_PER_STEP)
}
