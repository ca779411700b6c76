//! The budget of work for one reading, and a forecast of serde's share of it.
//!
//! serde reads an untagged enum by trying each variant on a buffer, and forgets what a failed try has read. Where
//! the enum contains itself, each level can double the work. That cannot be stopped once it runs, so it is played
//! through on the shape first. The forecast remembers its results, and so takes little time itself.

use std::collections::HashMap;

use super::union::is_failed_tag;
use crate::json::{self, Doc, Item, number};
use crate::model::shape::{Flat, Kind, Node, Object, Presence, Rest, Shape, Test};

/// The steps that any reply may take. A step is about one value that is read or copied.
const BASE_STEPS: usize = 4_000_000;
/// The further steps for each byte of the reply.
const STEPS_PER_BYTE: usize = 64;
/// How many bytes of text make one step, where they are only scanned or copied.
const BYTES_PER_STEP: usize = 16;

/// How serde's work on a value grows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Growth {
    WithSize,
    /// The type has a [`Fork`](crate::model::shape::Fork).
    Backtracking,
}

pub(super) struct Effort {
    /// The steps that are left; `None` once the reading has asked for more.
    left: Option<usize>,
    growth: Growth,
    /// The most branches of one union that were tried on a value so far.
    widest_trial: usize,
    reply_bytes: usize,
    /// A conversion has refused an array or an object of the right shape, so it may refuse others.
    pub(super) conversion_refused: bool,
}

impl Effort {
    pub(super) fn new(growth: Growth, reply_bytes: usize) -> Self {
        let left = Some(
            reply_bytes
                .saturating_mul(STEPS_PER_BYTE)
                .saturating_add(BASE_STEPS),
        );
        Self {
            left,
            growth,
            widest_trial: 0,
            reply_bytes,
            conversion_refused: false,
        }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.left.is_none()
    }

    /// Takes `steps` from the budget, and says whether it had them.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.left = self.left.and_then(|left| left.checked_sub(steps));
        self.left.is_some()
    }

    /// Allows for reading the reply once by each branch of a union, since its width is not the reply's doing.
    pub(super) fn allow_trials(&mut self, branches: usize) {
        let more = branches.saturating_sub(self.widest_trial);
        self.widest_trial += more;
        self.left = self
            .left
            .map(|left| left.saturating_add(more.saturating_mul(self.reply_bytes)));
    }

    /// Pays for serde to read `text` as the type that `node` describes, and says whether it may.
    pub(super) fn pay_for_serde(&mut self, shape: &Shape, node: &Node, text: &str) -> bool {
        if !self.spend(1 + text.len() / BYTES_PER_STEP) {
            return false;
        }
        if self.growth == Growth::WithSize {
            return true;
        }
        let Some(doc) = Doc::trusted(text) else {
            return true;
        };
        let conversions = if self.conversion_refused {
            Fit::Perhaps
        } else {
            Fit::Yes
        };
        let mut forecast = Forecast {
            shape,
            conversions,
            known: HashMap::new(),
        };
        self.spend(forecast.read(node, doc.root()).steps)
    }
}

/// Whether serde takes a value. It goes on to the next variant unless this is `Yes`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Perhaps,
    Yes,
}

impl From<bool> for Fit {
    fn from(fits: bool) -> Self {
        if fits { Self::Yes } else { Self::No }
    }
}

#[derive(Clone, Copy)]
struct Outcome {
    fit: Fit,
    steps: usize,
    /// Those of the steps that an object's own fields take, apart from what is flattened into it.
    named_steps: usize,
}

impl Outcome {
    fn of(fit: impl Into<Fit>) -> Self {
        Self {
            fit: fit.into(),
            steps: 1,
            named_steps: 0,
        }
    }

    fn add(&mut self, part: Self) {
        self.fit = self.fit.min(part.fit);
        self.steps = self.steps.saturating_add(part.steps);
    }
}

struct Forecast<'a> {
    shape: &'a Shape,
    /// What to expect of a conversion from an array or an object, which would cost too much to ask.
    conversions: Fit,
    /// The outcome for each definition and value, by the value's offset.
    known: HashMap<(usize, usize), Outcome>,
}

impl<'a> Forecast<'a> {
    fn read(&mut self, node: &'a Node, item: Item<'_>) -> Outcome {
        let mut outcome = crate::json::stack::deeper(|| self.read_kind(node, item));
        if !item.is_container() && outcome.fit == Fit::Yes && !self.shape.keywords_hold(node, item)
        {
            // A keyword of an opaque type may or may not be one that its `Deserialize` enforces.
            outcome.fit = Fit::Perhaps;
        }
        for probe in &node.probes {
            let Test::Holds(holds) = probe.test else {
                continue;
            };
            let fit = if item.is_container() {
                self.conversions
            } else {
                holds(item.raw()).is_ok().into()
            };
            outcome.fit = outcome.fit.min(fit);
        }
        outcome
    }

    fn read_kind(&mut self, node: &'a Node, item: Item<'_>) -> Outcome {
        match (&node.kind, item.kind()) {
            (Kind::Ref(def), _) => self.definition(*def, item),
            (Kind::Union(branches), _) => self.union(node, branches, item),
            (Kind::Any, _) => Outcome {
                steps: copy(item),
                ..Outcome::of(true)
            },
            (Kind::Enum(choices), _) => {
                Outcome::of(choices.iter().any(|choice| choice.matches(item)))
            }
            (Kind::Integer(ints), json::Kind::Number) => {
                let is_carried =
                    number::is_plain_integer(item.raw()) && !number::is_past_64_bits(item.raw());
                let holds =
                    ints.is_none_or(|ints| ints.max <= u64::MAX.into() && ints.holds(item.raw()));
                Outcome::of(is_carried && holds)
            }
            (Kind::String(Some(form)) | Kind::Decimal(form), json::Kind::String) => {
                Outcome::of((form.parses)(&item.text()))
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
                let mut outcome = self.list(object.props.iter().map(|prop| &prop.node), None, item);
                outcome.fit = outcome.fit.min(Fit::Perhaps);
                outcome
            }
            (_, kind) => Outcome::of(self.shape.takes(node, kind)),
        }
    }

    fn definition(&mut self, def: usize, item: Item<'_>) -> Outcome {
        let key = (def, item.offset());
        if let Some(outcome) = self.known.get(&key) {
            return *outcome;
        }
        let outcome = self.read(&self.shape.defs[def].node, item);
        self.known.insert(key, outcome);
        outcome
    }

    fn union(&mut self, node: &'a Node, branches: &'a [Node], item: Item<'_>) -> Outcome {
        let mut total = Outcome::of(false);
        if node.present().is_none() {
            total.steps = copy(item);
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
            total.fit = total.fit.max(tried.fit);
            if tried.fit == Fit::Yes {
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
    ) -> Outcome {
        let mut total = Outcome::of(true);
        for (node, element) in nodes.zip(item.items()) {
            total.add(self.read(node, element));
            if total.fit == Fit::No {
                return total;
            }
        }
        total.add(Outcome::of(
            length.is_none_or(|length| length == item.items().count()),
        ));
        total
    }

    /// serde reads the members in the order written, and misses a field only at the end.
    fn object(&mut self, object: &'a Object, item: Item<'_>) -> Outcome {
        let mut total = Outcome::of(true);
        for (key, value) in item.members() {
            let prop = object.props.iter().find(|prop| prop.is_named(&key));
            let part = match (prop, &object.rest) {
                (Some(prop), _) => self.read(&prop.node, value),
                (None, Rest::Entries(entry)) => self.entry(entry, value),
                // The shape does not say whether serde ignores an unknown key or denies it.
                (None, _) => Outcome::of(Fit::Perhaps),
            };
            total.add(part);
            // What is flattened is read after the named fields, so its faults stop none of them.
            if prop.is_some_and(|prop| prop.flat == Flat::Named) {
                total.named_steps = total.named_steps.saturating_add(part.steps);
                if part.fit == Fit::No {
                    return total;
                }
            }
        }
        let mut required = object
            .props
            .iter()
            .filter(|prop| prop.presence == Presence::Required);
        total.add(Outcome::of(
            required.all(|prop| item.members().any(|(key, _)| prop.is_named(&key))),
        ));
        total
    }

    fn entry(&mut self, entry: &'a (Node, Node), value: Item<'_>) -> Outcome {
        let mut outcome = self.read(&entry.1, value);
        // serde's buffer cannot carry an integer key.
        outcome.add(Outcome::of(self.shape.takes(&entry.0, json::Kind::String)));
        outcome
    }
}

/// The steps to copy a value into a buffer.
fn copy(item: Item<'_>) -> usize {
    item.weight() + item.raw().len() / (BYTES_PER_STEP * BYTES_PER_STEP)
}
