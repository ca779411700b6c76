//! The full reading: it rewrites an answer as the type's own JSON, and reports all that the type
//! cannot hold.
//!
//! Strict spellings and aliases are read back, `3.0` becomes `3`, and a decimal's number becomes its
//! digits. What does not fit is copied as it is, so that the judge of a run-time schema can have the
//! last word.
//!
//! This file sends each value to the code for its kind, in [`scalar`], [`list`], [`object`], [`map`]
//! or [`union`]. A union narrows its branches by [`likeness`], and tells those that are left apart
//! by [`trial`]. [`probe`] then asks the Rust type what no shape can say, with the help of
//! [`dropped`]. [`places`] notes where
//! each value stands, for its probability. [`keyed`] reads the spellings that could pass for a value.
//! [`nulls`] tells a field that is left out from one that is `null`.
//! [`strings`] has the search for debris run on what was written.

mod dropped;
mod keyed;
mod likeness;
mod list;
mod lookup;
mod map;
mod nulls;
mod object;
mod places;
mod probe;
mod scalar;
mod strings;
mod trial;
mod union;

use std::collections::HashMap;

pub(super) use likeness::is_failed_tag;
pub(crate) use nulls::BareNulls;
pub(crate) use places::Places;
pub(super) use probe::has_map;
#[cfg(feature = "schemars")]
pub(crate) use probe::only_members;
pub(crate) use probe::refused;

use super::debris;
use super::effort::{Effort, Growth};
use crate::json::path::Path;
use crate::json::{self, Item, number, stack};
use crate::request::dialect::Spellings;
use crate::shape::keyword::Keyword;
use crate::shape::walk::Walk;
use crate::shape::{Kind, Maps, Node, Shape};
use crate::verdict::{Fault, Layer, Violation, Violations};
use lookup::NameTables;
use trial::{Pick, Signs};

/// One full reading of one answer.
pub(crate) struct FullReader<'a, 'w> {
    shape: &'a Shape,
    /// The spellings of the dialect that was sent, if that is known.
    sent: Option<Spellings>,
    /// The type's own JSON, as far as it has been written.
    pub(crate) out: String,
    pub(crate) findings: Violations,
    /// Takes the violations of the types that values are read through.
    domain: &'a mut Walk<'w>,
    /// Set this to have the place of each value noted. No invariant runs then.
    pub(crate) places: Option<Places<'a>>,
    debris: debris::Places,
    signs: Signs,
    /// The branch picked for each union and container, by the union's address and the offset.
    picks: HashMap<(usize, usize), Pick>,
    lookup: NameTables<'a>,
    effort: Effort,
    /// How many trials the value is being read within.
    open_trials: usize,
    /// Whether serde will read the value from a buffer.
    is_buffered: bool,
    /// Whether a value was read whose schema depends on a condition, which a shape cannot show.
    met_condition: bool,
    /// The first spelling that could not be read back. The judge of a run-time schema would take
    /// it for a value, so this is reported in any case.
    pub(crate) misspelling: Option<Violation>,
    pub(crate) origin: Origin,
    pub(crate) bare_nulls: BareNulls,
}

/// Where the JSON that is read comes from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// It is as the model wrote it.
    Reply,
    /// Another parser has read it, and may have rounded a number.
    Parsed,
    /// It is a value of the type, which has its hidden fields.
    Example,
    /// The program has stored it, or has built it.
    Program,
}

impl Origin {
    /// Whether a model wrote the strings, so that they may hold debris.
    pub(crate) fn is_model(self) -> bool {
        matches!(self, Self::Reply | Self::Parsed)
    }
}

const AMBIGUOUS: &str =
    "has two valid readings, as the type's own JSON and as a strict spelling; `sent_as` decides";

impl<'a, 'w> FullReader<'a, 'w> {
    pub(crate) fn new(shape: &'a Shape, sent: Option<Spellings>, domain: &'a mut Walk<'w>) -> Self {
        Self {
            shape,
            sent,
            out: String::new(),
            findings: Violations::new(domain.findings.limit),
            domain,
            places: None,
            debris: debris::Places::default(),
            signs: Signs::default(),
            picks: HashMap::new(),
            lookup: NameTables::default(),
            effort: Effort::new(Growth::WithSize, 0),
            open_trials: 0,
            is_buffered: false,
            met_condition: false,
            misspelling: None,
            origin: Origin::Reply,
            bare_nulls: BareNulls::AsSent,
        }
    }

    /// Reads the whole answer into `out` and `findings`.
    ///
    /// Fails only if the reading, with serde's work on what comes of it, would take too long.
    pub(crate) fn answer(&mut self, answer: Item<'_>, growth: Growth) -> Result<(), Fault> {
        self.effort = Effort::new(growth, answer.raw().len());
        self.out.reserve(answer.raw().len());
        match self.unwrapped(answer) {
            Some(value) => self.read(&self.shape.root, value, &Path::Root),
            None => self.ambiguous(answer, &Path::Root),
        }
        if self.findings.count == 0 {
            self.may_ask_serde(&self.shape.root, 0);
        }
        if self.effort.is_spent() {
            return Err(too_complex());
        }
        Ok(())
    }

    /// Reads one part of an answer into `out` and `findings`. Gives `None` if that took too long.
    pub(crate) fn part(
        &mut self,
        node: &'a Node,
        item: Item<'_>,
        path: &Path<'_>,
        growth: Growth,
    ) -> Option<()> {
        self.effort = Effort::new(growth, item.raw().len());
        self.read(node, item, path);
        if self.findings.count == 0 {
            self.may_ask_serde(node, 0);
        }
        (!self.effort.is_spent()).then_some(())
    }

    /// Whether `item` has the shape of `node`.
    pub(crate) fn fits(&mut self, node: &'a Node, item: Item<'_>) -> bool {
        self.effort = Effort::new(Growth::WithSize, item.raw().len());
        self.trial(node, item).faults == 0
    }

    /// Whether a `null` was read as an absent field, where the schema may take it as a value.
    pub(crate) fn doubts_a_null(&self) -> bool {
        self.met_condition && self.signs.dropped > 0
    }

    /// The root value, which may stand inside `{"value": ..}`. Gives `None` if the answer is valid
    /// both with that wrapper and without it, and nothing says which was meant.
    fn unwrapped<'i>(&mut self, answer: Item<'i>) -> Option<Item<'i>> {
        let shape = self.shape;
        let inner = match answer.only("value") {
            Some(inner) if shape.is_bare(Maps::AsEntries) => inner,
            _ => return Some(answer),
        };
        let was_sent_wrapped = self
            .sent
            .map(|sent| sent.wrapper && shape.is_bare(sent.maps()));
        if was_sent_wrapped == Some(false) && !shape.is_derived() {
            return Some(answer);
        }
        if was_sent_wrapped == Some(true) || !shape.takes(&shape.root, json::Kind::Object) {
            return Some(inner);
        }
        let own_faults = self.trial(&shape.root, answer).faults;
        let wrapped_faults = self.trial(&shape.root, inner).faults;
        if own_faults == 0 && wrapped_faults == 0 && was_sent_wrapped.is_none() {
            return None;
        }
        if own_faults == 0 || own_faults < wrapped_faults {
            return Some(answer);
        }
        Some(inner)
    }

    /// Reads one value by one node.
    fn read(&mut self, node: &'a Node, item: Item<'_>, path: &Path<'_>) {
        if !self.effort.spend(1) {
            return;
        }
        let start = self.out.len();
        let earlier_findings = self.findings.count;
        let earlier_places = self.count_places();
        self.met_condition |= has_condition(node);
        let was_buffered = self.is_buffered;
        self.is_buffered |= node.buffered;
        // Only these lead to another level of recursion, and asking for stack is not free.
        if item.is_container()
            || matches!(node.kind, Kind::Ref(_) | Kind::Union(_))
            || !node.probes.is_empty()
        {
            stack::deeper(|| self.read_kind(node, item, path));
        } else {
            self.read_kind(node, item, path);
        }
        self.is_buffered = was_buffered;
        self.note_place(item, path, earlier_places);
        self.note_strings(node, item, start);

        // A probe takes the value's shape for granted, so none runs once there is a fault.
        for probe in &node.probes {
            if self.findings.count == earlier_findings {
                self.probe(probe, node, start, path);
            }
        }
        let is_on_trial = self.open_trials > 0;
        if is_on_trial && !node.keywords.is_empty() && self.findings.count == earlier_findings {
            self.count_keywords(node, start);
        }
    }

    /// Sends a value to the code for its kind. Any pairing that is not listed is a wrong type.
    fn read_kind(&mut self, node: &'a Node, item: Item<'_>, path: &Path<'_>) {
        match (&node.kind, item.kind()) {
            (Kind::Ref(def), _) => self.read(&self.shape.defs[*def].node, item, path),
            (Kind::Union(branches), _) => self.union(node, branches, item, path),
            (Kind::Any | Kind::Enum(_), json::Kind::Object) if self.is_json_text(node, item) => {
                self.json_text(node, item, path);
            }
            (Kind::Integer(_) | Kind::Decimal(_), json::Kind::Number)
                if self.may_be_rounded(item) =>
            {
                let message =
                    "has more digits than a 64-bit float keeps, so it may have been rounded";
                self.reject(item, || Violation::of(path, "number_range", message));
            }
            (Kind::Any, _) => self.any(node, item, path),
            (Kind::Enum(choices), _) => self.choice(choices, item, path),
            (Kind::Null, json::Kind::Null)
            | (Kind::Boolean, json::Kind::Boolean)
            | (Kind::Number { single: false }, json::Kind::Number)
            | (Kind::String(None), json::Kind::String) => self.out.push_str(item.raw()),
            (Kind::Integer(ints), json::Kind::Number) if number::is_integer(item.raw()) => {
                self.integer(node, *ints, item, path);
            }
            (Kind::Number { single: true }, json::Kind::Number) => self.single_float(item, path),
            (Kind::String(Some(form)) | Kind::Decimal(form), json::Kind::String) => {
                self.form(*form, &item.text(), item, path);
            }
            (Kind::Decimal(form), json::Kind::Number) => self.decimal_number(*form, item, path),
            (Kind::Array { item: each, length }, json::Kind::Array) => {
                self.list(each, *length, item, path);
            }
            (Kind::Tuple(nodes), json::Kind::Array) => self.tuple(nodes, item, path),
            (Kind::Tuple(nodes), json::Kind::Object) if self.is_numbered_tuple(item) => {
                self.numbered_tuple(nodes, item, path);
            }
            (Kind::Object(object), json::Kind::Object) => self.object(node, object, item, path),
            (Kind::Object(object), json::Kind::Array) if self.may_be_entries(object) => {
                self.entries(node, object, item, path);
            }
            _ => self.wrong_type(node, item, path),
        }
    }

    /// Whether a strict spelling may be read. A run-time schema reads only those that were sent.
    fn reads(&self, spelling: fn(Spellings) -> bool) -> bool {
        self.shape.is_derived() || self.sent.is_some_and(spelling)
    }

    /// Whether the budget lets serde read the value just written, which starts at `start`.
    fn may_ask_serde(&mut self, node: &Node, start: usize) -> bool {
        self.effort
            .pay_for_serde(self.shape, node, &self.out[start..])
    }

    /// Writes a comma, unless a bracket has just been opened.
    fn separate(&mut self) {
        if !matches!(self.out.as_bytes().last(), Some(b'[' | b'{')) {
            self.out.push(',');
        }
    }

    /// Reports a fault at `path`, whose message is fixed.
    fn report(&mut self, path: &Path<'_>, code: &'static str, message: &'static str) {
        self.findings.add(|| Violation::of(path, code, message));
    }

    /// Reports a value, and copies it as it is.
    fn reject(&mut self, item: Item<'_>, violation: impl FnOnce() -> Violation) {
        self.findings.add(violation);
        // The faults of a derived type count, and a trial has just failed. In any other case, the
        // judge of a run-time schema may still take the value.
        if self.shape.is_derived() || self.open_trials > 0 {
            self.out.push_str(item.raw());
        } else {
            self.copy(item, &Path::Root);
        }
    }

    fn ambiguous(&mut self, item: Item<'_>, path: &Path<'_>) {
        self.reject(item, || Violation::of(path, "ambiguous", AMBIGUOUS));
    }

    fn wrong_type(&mut self, node: &Node, item: Item<'_>, path: &Path<'_>) {
        let shape = self.shape;
        self.reject(item, || match type_names(shape, node)[..] {
            [] => Violation::of(path, "not_allowed", "no value is allowed here"),
            ref names => Violation::wrong_type(path, names, item),
        });
    }
}

fn has_condition(node: &Node) -> bool {
    let mut keywords = node.keywords.iter();
    keywords.any(|(keyword, _)| matches!(keyword, Keyword::If | Keyword::DependentSchemas))
}

/// The types that `node` takes, by their names in JSON Schema.
fn type_names(shape: &Shape, node: &Node) -> Vec<&'static str> {
    let takes_fractions =
        |leaf: &&Node| matches!(leaf.kind, Kind::Number { .. } | Kind::Decimal(_));
    let mut names = Vec::new();
    for kind in json::Kind::ALL {
        if !shape.takes(node, kind) {
            continue;
        }
        if kind == json::Kind::Number && !shape.leaves(node).iter().any(takes_fractions) {
            names.push("integer");
        } else {
            names.push(kind.name());
        }
    }
    names
}

/// The fault of an answer whose reading passes the budget of work.
pub(crate) fn too_complex() -> Fault {
    let message = "takes too much work to match against its alternatives; nest it less deeply";
    Fault::new(Layer::Schema, "too_complex", message)
}
