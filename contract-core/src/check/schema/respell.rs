//! Rewrites an answer as the type's own JSON, and reports what the type cannot hold.
//!
//! Strict spellings and aliases are read back, `3.0` becomes `3`, and a decimal's number becomes its digits.
//! What does not fit is copied as it is, so that the judge of a run-time schema can have the last word.

use std::collections::HashMap;

use super::effort::{Effort, Growth};
use super::lookup::Lookup;
use crate::json::key::RESERVED;
use crate::json::path::Path;
use crate::json::{self, Doc, Item, number, quote};
use crate::model::keyword::Keyword;
use crate::model::shape::{Choice, Form, Ints, Kind, Maps, Node, Probe, Shape, Test};
use crate::model::verdict::{Fault, Layer, Violation, Violations};
use crate::model::walk::Walk;
use crate::request::dialect::Spellings;

pub(crate) struct Reader<'a, 'w> {
    pub(super) shape: &'a Shape,
    /// The spellings of the dialect that was sent, if that is known.
    pub(super) sent: Option<Spellings>,
    pub(crate) out: String,
    pub(crate) findings: Violations,
    /// Takes the violations of the types that values are read through.
    pub(super) domain: &'a mut Walk<'w>,
    pub(super) counts: Counts,
    /// The choice made for each union and value that needed a trial.
    pub(super) choices: HashMap<(usize, usize), super::union::Pick>,
    pub(super) lookup: Lookup<'a>,
    pub(super) effort: Effort,
    /// How many trials the value is being read within.
    pub(super) open_trials: usize,
    /// Whether serde will read the value from a buffer.
    is_buffered: bool,
    /// Whether a value was read whose schema depends on a condition, which a shape cannot show.
    met_condition: bool,
}

/// What has been read so far that tells one valid reading from another.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    /// Strict spellings.
    pub(super) spelled: usize,
    /// Forms that the dialect sent does not use.
    pub(super) foreign: usize,
    /// Values that break their node's keywords. They are counted only in a trial.
    pub(super) unmet: usize,
    /// Each `null` that was read as an absent field.
    pub(super) dropped: usize,
}

/// A point to go back to after a trial.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) out: usize,
    pub(super) findings: usize,
    domain: usize,
    pub(super) counts: Counts,
}

impl<'a, 'w> Reader<'a, 'w> {
    pub(crate) fn new(shape: &'a Shape, sent: Option<Spellings>, domain: &'a mut Walk<'w>) -> Self {
        let findings = Violations::new(domain.findings.limit);
        Self {
            shape,
            sent,
            out: String::new(),
            findings,
            domain,
            counts: Counts::default(),
            choices: HashMap::new(),
            lookup: Lookup::default(),
            effort: Effort::new(Growth::WithSize, 0),
            open_trials: 0,
            is_buffered: false,
            met_condition: false,
        }
    }

    /// Reads the whole answer, and sets aside the work for serde to read what comes of it.
    pub(crate) fn answer(&mut self, answer: Item<'_>, growth: Growth) -> Result<(), Fault> {
        self.effort = Effort::new(growth, answer.raw().len());
        self.root(answer);
        if self.findings.count == 0 {
            self.may_ask_serde(&self.shape.root, 0);
        }
        if self.effort.is_spent() {
            return Err(too_complex());
        }
        Ok(())
    }

    /// Whether a `null` was read as an absent field, where the schema may take it as a value after all.
    pub(crate) fn doubts_a_null(&self) -> bool {
        self.met_condition && self.counts.dropped > 0
    }

    /// Whether the budget lets serde read the value just written, which starts at `start`.
    pub(super) fn may_ask_serde(&mut self, node: &Node, start: usize) -> bool {
        self.effort
            .pay_for_serde(self.shape, node, &self.out[start..])
    }

    /// Reads the root, which may stand inside `{"value"}`.
    fn root(&mut self, answer: Item<'_>) {
        let (shape, root) = (self.shape, &self.shape.root);
        self.out.reserve(answer.raw().len());
        let Some(inner) = answer
            .only("value")
            .filter(|_| shape.is_bare(Maps::AsEntries))
        else {
            return self.read(root, answer, &Path::Root);
        };
        let asked = self
            .sent
            .map(|sent| sent.wrapper && shape.is_bare(sent.maps()));
        let chosen = match asked {
            Some(true) => inner,
            Some(false) if !shape.is_derived() => answer,
            _ if !shape.takes(root, json::Kind::Object) => inner,
            _ => match [answer, inner].map(|item| self.trial(root, item).faults) {
                [0, 0] if asked.is_none() => return self.ambiguous(answer, &Path::Root),
                [own, wrapped] if own < wrapped || own == 0 => answer,
                _ => inner,
            },
        };
        self.read(root, chosen, &Path::Root);
    }

    pub(super) fn mark(&self) -> Mark {
        Mark {
            out: self.out.len(),
            findings: self.findings.count,
            domain: self.domain.count(),
            counts: self.counts,
        }
    }

    pub(super) fn rewind(&mut self, mark: Mark) {
        self.out.truncate(mark.out);
        self.findings.rewind(mark.findings);
        self.domain.findings.rewind(mark.domain);
        self.counts = mark.counts;
    }

    /// Whether a strict spelling may be read. A run-time schema reads only those of the dialect sent.
    pub(super) fn reads(&self, spelling: fn(Spellings) -> bool) -> bool {
        self.shape.is_derived() || self.sent.is_some_and(spelling)
    }

    /// Counts a value that came in a strict spelling, or in its own form where there is one.
    pub(super) fn count_form(&mut self, spelled: bool, spelling: fn(Spellings) -> bool) {
        self.counts.spelled += usize::from(spelled);
        self.counts.foreign += usize::from(self.sent.is_some_and(|sent| spelling(sent) != spelled));
    }

    /// Reports a value, and copies it.
    pub(super) fn reject(&mut self, item: Item<'_>, violation: impl FnOnce() -> Violation) {
        self.findings.add(violation);
        self.out.push_str(item.raw());
    }

    pub(super) fn ambiguous(&mut self, item: Item<'_>, path: &Path<'_>) {
        let message = "has two valid readings, as the type's own JSON and as a strict spelling; `sent_as` decides";
        self.reject(item, || Violation::of(path, "ambiguous", message));
    }

    pub(super) fn wrong_type(&mut self, node: &Node, item: Item<'_>, path: &Path<'_>) {
        let shape = self.shape;
        self.reject(item, || {
            let integers = shape
                .leaves(node)
                .iter()
                .all(|leaf| !matches!(leaf.kind, Kind::Number { .. } | Kind::Decimal(_)));
            let name = |kind: json::Kind| {
                if kind == json::Kind::Number && integers {
                    "integer"
                } else {
                    kind.name()
                }
            };
            let kinds: Vec<_> = json::Kind::ALL
                .into_iter()
                .filter(|&kind| shape.takes(node, kind))
                .map(name)
                .collect();
            match kinds[..] {
                [] => Violation::of(path, "not_allowed", "no value is allowed here"),
                _ => Violation::wrong_type(path, &kinds, item),
            }
        });
    }

    pub(super) fn read(&mut self, node: &'a Node, item: Item<'_>, path: &Path<'_>) {
        if !self.effort.spend(1) {
            return;
        }
        let start = self.mark();
        self.met_condition |= node
            .keywords
            .iter()
            .any(|(keyword, _)| matches!(keyword, Keyword::If | Keyword::DependentSchemas));
        let was_buffered = self.is_buffered;
        self.is_buffered |= node.buffered;
        crate::json::stack::deeper(|| self.read_kind(node, item, path));
        self.is_buffered = was_buffered;
        for probe in &node.probes {
            if self.findings.count == start.findings {
                self.probe(probe, node, start.out, path);
            }
        }
        if self.open_trials > 0
            && !node.keywords.is_empty()
            && self.findings.count == start.findings
        {
            self.count_keywords(node, start.out);
        }
    }

    /// Notes whether the value just written, which starts at `start`, breaks a keyword of its node.
    fn count_keywords(&mut self, node: &Node, start: usize) {
        if let Some(doc) = Doc::trusted(&self.out[start..])
            && self.effort.spend(doc.root().weight())
            && !self.shape.keywords_hold(node, doc.root())
        {
            self.counts.unmet += 1;
        }
    }

    fn read_kind(&mut self, node: &'a Node, item: Item<'_>, path: &Path<'_>) {
        match (&node.kind, item.kind()) {
            (Kind::Ref(def), _) => self.read(&self.shape.defs[*def].node, item, path),
            (Kind::Union(branches), _) => self.union(node, branches, item, path),
            (Kind::Any, _) => self.any(node, item, path),
            (Kind::Enum(choices), _) => self.choice(choices, item, path),
            (Kind::Null, json::Kind::Null) | (Kind::Boolean, json::Kind::Boolean) => {
                self.out.push_str(item.raw())
            }
            (Kind::Integer(ints), json::Kind::Number) if number::is_integer(item.raw()) => {
                self.integer(node, *ints, item, path)
            }
            (Kind::Number { single: true }, json::Kind::Number)
                if self.shape.is_derived() && !item.raw().parse().is_ok_and(f32::is_finite) =>
            {
                self.reject(item, || {
                    Violation::of(path, "number_range", "is beyond a 32-bit float")
                        .quoting(item.raw())
                });
            }
            (Kind::Number { .. }, json::Kind::Number)
            | (Kind::String(None), json::Kind::String) => {
                self.out.push_str(item.raw());
            }
            (Kind::String(Some(form)) | Kind::Decimal(form), json::Kind::String) => {
                self.form(*form, &item.text(), item, path)
            }
            (Kind::Decimal(form), json::Kind::Number) => {
                let digits = item
                    .raw()
                    .contains(['e', 'E'])
                    .then(|| number::Exact::new(item.raw()).plain())
                    .flatten();
                self.form(*form, digits.as_deref().unwrap_or(item.raw()), item, path);
            }
            (Kind::Array { item: each, length }, json::Kind::Array) => {
                self.list(item.items().map(|element| (&**each, element)), path);
                self.length(*length, item, path);
            }
            (Kind::Tuple(nodes), json::Kind::Array) if item.items().count() == nodes.len() => {
                self.count_form(false, |sent| sent.numbered);
                self.list(nodes.iter().zip(item.items()), path);
            }
            (Kind::Tuple(nodes), json::Kind::Array) => {
                self.out.push_str(item.raw());
                self.length(Some(nodes.len()), item, path);
            }
            (Kind::Tuple(nodes), json::Kind::Object)
                if self.reads(|sent| sent.numbered) && item.get("_0").exists() =>
            {
                self.numbered(nodes, item, path);
            }
            (Kind::Object(object), json::Kind::Object) => self.object(node, object, item, path),
            (Kind::Object(object), json::Kind::Array)
                if self.reads(|sent| sent.entries) && object.as_map().is_some() =>
            {
                self.entries(node, object, item, path);
            }
            _ => self.wrong_type(node, item, path),
        }
    }

    fn any(&mut self, node: &Node, item: Item<'_>, path: &Path<'_>) {
        self.out.push_str(item.raw());
        if self.shape.is_derived() {
            self.fits_a_value(node, item, path);
        }
    }

    /// Finds what a `serde_json::Value` would round or misread.
    fn fits_a_value(&mut self, node: &Node, item: Item<'_>, path: &Path<'_>) {
        if item.kind() == json::Kind::Number && number::is_past_64_bits(item.raw()) {
            self.findings
                .add(|| Violation::of(path, "number_range", "the integer is beyond 64 bits"));
        } else if item.kind() == json::Kind::Number
            && node.keeps_digits
            && self.is_buffered
            && is_rounded(item.raw())
        {
            self.findings
                .add(|| Violation::of(path, "number_range", "has more digits than a 64-bit float"));
        }
        item.items()
            .enumerate()
            .for_each(|(index, element)| self.fits_a_value(node, element, &path.index(index)));
        for (key, value) in item.members() {
            self.reserved(&key, path);
            self.fits_a_value(node, value, &path.key(&key));
        }
    }

    pub(super) fn reserved(&mut self, key: &str, path: &Path<'_>) {
        if key.starts_with(RESERVED) {
            self.findings
                .add(|| Violation::of(&path.key(key), "key", "serde_json reserves this key"));
        }
    }

    fn choice(&mut self, choices: &'a [Choice], item: Item<'_>, path: &Path<'_>) {
        match self
            .lookup
            .choice(choices, item)
            .map(|choice| choice.value.as_str())
        {
            Some(Some(name)) => quote(name, &mut self.out),
            Some(None) => self.out.push_str(item.raw()),
            None => self.reject(item, || {
                Violation::not_one_of(path, choices.iter().map(|c| c.value.to_string()), item)
            }),
        }
    }

    fn integer(&mut self, node: &Node, ints: Option<Ints>, item: Item<'_>, path: &Path<'_>) {
        let digits = number::integer(item.raw()).filter(|_| self.shape.is_derived());
        match (ints, digits) {
            (Some(ints), digits) if !digits.as_ref().is_some_and(|digits| ints.holds(digits)) => {
                self.reject(item, || {
                    let message = format!("expected {}", node.integers_in_words(ints));
                    Violation::of(path, "number_range", message).quoting(item.raw())
                })
            }
            (_, digits) => self.out.push_str(digits.as_deref().unwrap_or(item.raw())),
        }
    }

    fn form(&mut self, form: Form, text: &str, item: Item<'_>, path: &Path<'_>) {
        if (form.fits)(text) && (form.parses)(text) {
            return quote(text, &mut self.out);
        }
        self.reject(item, || {
            Violation::of(path, "format", format!("expected {}", form.what)).quoting(item.raw())
        });
    }

    fn list<'i>(&mut self, elements: impl Iterator<Item = (&'a Node, Item<'i>)>, path: &Path<'_>) {
        self.out.push('[');
        for (index, (node, element)) in elements.enumerate() {
            self.separate();
            self.read(node, element, &path.index(index));
        }
        self.out.push(']');
    }

    /// Writes a comma, unless a bracket has just been opened.
    pub(super) fn separate(&mut self) {
        if !self.out.ends_with(['[', '{']) {
            self.out.push(',');
        }
    }

    fn length(&mut self, length: Option<usize>, item: Item<'_>, path: &Path<'_>) {
        if let Some(length) = length.filter(|&length| length != item.items().count()) {
            let code = if item.items().count() < length {
                "min_items"
            } else {
                "max_items"
            };
            self.findings
                .add(|| Violation::of(path, code, format!("expected exactly {length} items")));
        }
    }

    /// A tuple spelled `{"_0", "_1"}`.
    fn numbered(&mut self, nodes: &'a [Node], item: Item<'_>, path: &Path<'_>) {
        let names: Vec<_> = (0..nodes.len()).map(|index| format!("_{index}")).collect();
        if let Some(index) = names.iter().position(|name| !item.get(name).exists()) {
            return self.reject(item, || {
                Violation::of(&path.index(index), "required", "is required, and missing")
            });
        } else if let Some((key, _)) = item
            .members()
            .find(|(key, _)| !names.iter().any(|name| name == key))
        {
            return self.reject(item, || {
                Violation::unknown_key(path, &key, names.iter().map(String::as_str))
            });
        }
        self.count_form(true, |sent| sent.numbered);
        self.list(
            nodes.iter().zip(names.iter().map(|name| item.get(name))),
            path,
        );
    }

    /// Puts a question to the Rust type about the value just written, which starts at `start`.
    fn probe(&mut self, probe: &Probe, node: &Node, start: usize, path: &Path<'_>) {
        if matches!(probe.test, Test::Variant(..)) || !self.may_ask_serde(node, start) {
            return;
        }
        let visible =
            (!probe.hidden.is_empty()).then(|| without(&self.out[start..], &probe.hidden));
        let text = visible.as_deref().unwrap_or(&self.out[start..]);
        match probe.test {
            Test::Holds(holds) => {
                if let Err(error) = holds(text) {
                    self.effort.conversion_refused |= text.starts_with(['[', '{']);
                    self.findings.add(|| refused(path, &error.message));
                }
            }
            Test::Present(is_present) => {
                if !is_present(text) {
                    let message = "serde would drop these fields, as it cannot read them where they are flattened";
                    self.findings
                        .add(|| Violation::of(path, "variant", message));
                }
            }
            Test::Rules(rules) => rules(text, path, self.domain),
            Test::Repeat(repeat) if matches!(node.kind, Kind::Array { .. }) => {
                if let Some(index) = repeat(text) {
                    self.findings.add(|| {
                        Violation::of(
                            &path.index(index),
                            "duplicate_item",
                            "repeats an earlier item",
                        )
                    });
                }
            }
            // A map asks this of its keys, and a union of the branch that it chose.
            Test::Repeat(_) | Test::Variant(..) => {}
        }
    }
}

pub(crate) fn too_complex() -> Fault {
    let message = "takes too much work to match against its alternatives; nest it less deeply";
    Fault::new(Layer::Schema, "too_complex", message)
}

/// Whether a number changes its value on the way through an `f64`.
fn is_rounded(raw: &str) -> bool {
    let exact = |raw: &str| number::Exact::new(raw).to_string();
    number::nearest(raw).is_none_or(|nearest| exact(&nearest.to_string()) != exact(raw))
}

/// The violation for a value that has the right shape, and that its type does not take.
pub(crate) fn refused(path: &Path<'_>, reason: &str) -> Violation {
    // The type's own message may quote the value, so only the model sees it.
    Violation::of(path, "invalid_value", "is not a value that its type takes").quoting(reason)
}

/// An object's text without some of its members.
pub(super) fn without(object: &str, hidden: &[String]) -> String {
    let doc = Doc::trusted(object);
    let mut out = String::from('{');
    for (key, value) in doc
        .iter()
        .flat_map(|doc| doc.root().members())
        .filter(|(key, _)| !hidden.iter().any(|h| h == key))
    {
        out.extend((out.len() > 1).then_some(','));
        quote(&key, &mut out);
        out.extend([":", value.raw()]);
    }
    out + "}"
}
