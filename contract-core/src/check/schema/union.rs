//! Chooses the branch of a union that a value was meant for, so that faults are reported inside that branch.

use super::respell::{Reader, without};
use crate::json::path::Path;
use crate::json::{self, Doc, Item};
use crate::model::shape::{Kind, Node, Object, Presence, Prop, Rest, Test};
use crate::model::verdict::{Violation, list};

#[derive(Clone, Copy)]
pub(crate) enum Pick {
    Branch(usize),
    Ambiguous,
    None,
}

/// How well a value suits a branch, seen without going into its fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    OtherKind,
    OtherTag,
    OtherKeys,
    Alike,
}

/// The outcome of reading a value by one branch.
pub(super) struct Trial {
    pub(super) faults: usize,
    spelled: bool,
    foreign: bool,
    /// The value breaks a keyword of the branch.
    unmet: bool,
    /// How many times `null` was read as an absent field of a run-time schema.
    dropped: usize,
    /// For a branch that fails, how many of the value's keys it does not know.
    strangers: usize,
    text: String,
}

impl Trial {
    /// The least is the branch that was meant. Of branches that all fail, it knows most of the keys.
    /// Of those that pass, it keeps to its keywords and to the dialect, and then keeps each `null` that it can.
    fn rank(&self) -> impl Ord + use<> {
        if self.faults > 0 {
            return (true, self.strangers, self.faults, self.foreign, 0);
        }
        (
            false,
            usize::from(self.unmet),
            0,
            self.foreign,
            self.dropped,
        )
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn union(
        &mut self,
        node: &'a Node,
        branches: &'a [Node],
        item: Item<'_>,
        path: &Path<'_>,
    ) {
        let (mut best, mut first, mut rivals) = (Likeness::OtherKind, 0, Vec::new());
        for (index, branch) in branches.iter().enumerate() {
            match self.likeness(branch, item) {
                likeness if likeness > best => {
                    (best, first, rivals) = (likeness, index, Vec::new())
                }
                likeness if likeness == best && best > Likeness::OtherTag => rivals.push(index),
                _ => {}
            }
        }
        let key = (std::ptr::from_ref(node).addr(), item.offset());
        let pick = match best {
            Likeness::OtherKind | Likeness::OtherTag => return self.no_branch(node, item, path),
            _ if rivals.is_empty() => Pick::Branch(first),
            _ => self
                .choices
                .get(&key)
                .copied()
                .filter(|_| item.is_container())
                .unwrap_or_else(|| {
                    let pick = self.pick(branches, std::iter::once(first).chain(rivals), item);
                    // Without this, each level of a recursive type would try the levels below it again.
                    if item.is_container() {
                        self.choices.insert(key, pick);
                    }
                    pick
                }),
        };
        match pick {
            Pick::Branch(index) => {
                let start = self.mark();
                self.read(&branches[index], item, path);
                if self.findings.count == start.findings
                    && self.serde_may_differ(branches, index, item)
                    && self.may_ask_serde(node, start.out)
                {
                    self.same_variant(&branches[index], start.out, path);
                }
            }
            Pick::Ambiguous => self.ambiguous(item, path),
            Pick::None => self.reject(item, || {
                Violation::of(path, "any_of", "matches none of the variants").quoting(item.raw())
            }),
        }
    }

    pub(super) fn trial(&mut self, node: &'a Node, item: Item<'_>) -> Trial {
        let start = self.mark();
        self.open_trials += 1;
        self.read(node, item, &Path::Root);
        self.open_trials -= 1;
        let faults = self.findings.count - start.findings;
        let trial = Trial {
            faults,
            spelled: self.counts.spelled > start.counts.spelled,
            foreign: self.counts.foreign > start.counts.foreign,
            unmet: self.counts.unmet > start.counts.unmet,
            dropped: if self.shape.is_derived() {
                0
            } else {
                self.counts.dropped - start.counts.dropped
            },
            strangers: 0,
            text: if faults == 0 {
                self.out[start.out..].to_owned()
            } else {
                String::new()
            },
        };
        self.rewind(start);
        trial
    }

    fn pick(
        &mut self,
        branches: &'a [Node],
        indexes: impl Iterator<Item = usize>,
        item: Item<'_>,
    ) -> Pick {
        self.effort.allow_trials(branches.len());
        let mut trials = Vec::new();
        for index in indexes {
            let mut trial = self.trial(&branches[index], item);
            if trial.faults > 0 {
                trial.strangers = self.strangers(&branches[index], item);
            }
            trials.push((index, trial));
        }
        let rank = |(_, trial): &(usize, Trial)| trial.rank();
        trials.sort_by_key(rank);
        let Some((first @ (index, best), others)) = trials.split_first() else {
            return Pick::None;
        };
        let value = |trial: &Trial| Doc::trusted(&trial.text).map(|doc| doc.root().fingerprint());
        let differs = |other: &Trial| {
            other.faults == 0
                && other.unmet == best.unmet
                && (best.spelled || other.spelled)
                && value(other) != value(best)
        };
        match others.first() {
            Some(second) if best.faults > 0 && rank(second) == rank(first) => Pick::None,
            _ if best.faults == 0
                && self.sent.is_none()
                && others.iter().any(|(_, other)| differs(other)) =>
            {
                Pick::Ambiguous
            }
            _ => Pick::Branch(*index),
        }
    }

    fn strangers(&mut self, branch: &'a Node, item: Item<'_>) -> usize {
        let Kind::Object(object) = &self.shape.resolve(branch).kind else {
            return 0;
        };
        item.members()
            .filter(|(key, _)| self.lookup.field(object, key).is_none())
            .count()
    }

    /// Whether another branch could catch the value in serde, which reads an array as a struct too.
    ///
    /// Asking serde reads the whole value again, at every level of a recursive type, so it is spared where it can be.
    fn serde_may_differ(&self, branches: &[Node], chosen: usize, item: Item<'_>) -> bool {
        let catches = |leaf: &&Node| match &leaf.kind {
            Kind::Object(object) => {
                item.kind() == json::Kind::Object
                    || object.as_map().is_none()
                    || self.counts.spelled > 0
            }
            Kind::Array { .. } | Kind::Tuple(_) => {
                item.kind() == json::Kind::Array || self.counts.spelled > 0
            }
            Kind::Enum(_) => item.kind() == json::Kind::Object,
            Kind::Any => true,
            _ => leaf
                .probes
                .iter()
                .any(|probe| matches!(probe.test, Test::Holds(_))),
        };
        let mut others = branches
            .iter()
            .enumerate()
            .filter(|(index, _)| *index != chosen);
        variant_probes(&branches[chosen]).next().is_some()
            && (!item.is_container()
                || others.any(|(_, branch)| self.shape.leaves(branch).iter().any(catches)))
    }

    fn same_variant(&mut self, branch: &Node, start: usize, path: &Path<'_>) {
        let text = &self.out[start..];
        let agrees = |(pick, index, hidden): VariantProbe<'_>| {
            Some(index)
                == if hidden.is_empty() {
                    pick(text)
                } else {
                    pick(&without(text, hidden))
                }
        };
        if !variant_probes(branch).all(agrees) {
            let message = "serde would not read this as the variant that it matches";
            self.findings
                .add(|| Violation::of(path, "variant", message));
        }
    }

    fn likeness(&mut self, node: &'a Node, item: Item<'_>) -> Likeness {
        let node = self.shape.resolve(node);
        match (&node.kind, item.kind()) {
            (Kind::Union(branches), _) => branches
                .iter()
                .map(|branch| self.likeness(branch, item))
                .max()
                .unwrap_or(Likeness::OtherKind),
            (Kind::Object(object), json::Kind::Object) => self.object_likeness(object, item),
            (Kind::Object(object), json::Kind::Array)
                if object.as_map().is_some() && self.reads(|sent| sent.entries) =>
            {
                if item.items().take(1).all(|pair| pair.get("key").exists()) {
                    Likeness::Alike
                } else {
                    Likeness::OtherKeys
                }
            }
            (Kind::Tuple(_), json::Kind::Object)
                if item.get("_0").exists() && self.reads(|sent| sent.numbered) =>
            {
                Likeness::Alike
            }
            (_, kind) if !self.shape.takes(node, kind) => Likeness::OtherKind,
            (Kind::Enum(choices), _) => match self.lookup.choice(choices, item) {
                Some(_) => Likeness::Alike,
                None => Likeness::OtherTag,
            },
            _ => Likeness::Alike,
        }
    }

    fn object_likeness(&mut self, object: &'a Object, item: Item<'_>) -> Likeness {
        if object.props.iter().any(|prop| is_failed_tag(prop, item)) {
            return Likeness::OtherTag;
        }
        let complete = object
            .props
            .iter()
            .all(|prop| prop.presence != Presence::Required || member(item, prop).is_some());
        let mut known = || {
            item.members()
                .all(|(key, _)| self.lookup.field(object, &key).is_some())
        };
        if complete && (!matches!(object.rest, Rest::Closed) || known()) {
            Likeness::Alike
        } else {
            Likeness::OtherKeys
        }
    }

    /// Says what is wrong with a value that is of no branch's kind, or that names no variant.
    fn no_branch(&mut self, node: &Node, item: Item<'_>, path: &Path<'_>) {
        let leaves = self.shape.leaves(node);
        let (mut tags, mut names) = (Vec::new(), Vec::new());
        for leaf in &leaves {
            match &leaf.kind {
                Kind::Object(object) => {
                    tags.extend(object.props.iter().find(|prop| is_failed_tag(prop, item)))
                }
                Kind::Enum(choices) => {
                    names.extend(choices.iter().map(|choice| choice.value.to_string()))
                }
                _ => {}
            }
        }
        let named: Vec<_> = tags
            .iter()
            .filter(|tag| tag.variant_name().is_some())
            .collect();
        let keyed = tags.iter().filter(|tag| tag.variant_name().is_none());
        names
            .extend(keyed.map(|tag| format!("{{{}: …}}", crate::json::visible::quoted(&tag.name))));
        if let Some(tag) = named.last().filter(|_| item.kind() == json::Kind::Object) {
            let values = named
                .iter()
                .filter(|other| other.name == tag.name)
                .filter_map(|other| other.variant_name());
            let mut values: Vec<_> = values.map(|choice| choice.value.to_string()).collect();
            values.dedup();
            let path = path.key(&tag.name);
            self.reject(item, || match member(item, tag) {
                Some(found) => Violation::not_one_of(&path, values.into_iter(), found),
                None => Violation::of(
                    &path,
                    "required",
                    format!("is required: one of {}", list(values.into_iter())),
                ),
            });
        } else if !names.is_empty()
            && (self.shape.takes(node, item.kind()) || item.kind() == json::Kind::String)
        {
            self.reject(item, || {
                Violation::not_one_of(path, names.into_iter(), item)
            });
        } else {
            self.wrong_type(node, item, path);
        }
    }
}

fn member<'i>(item: Item<'i>, prop: &Prop) -> Option<Item<'i>> {
    let names = std::iter::once(&*prop.name).chain(prop.aliases.iter().copied());
    names
        .map(|name| item.get(name))
        .find(|value| value.exists())
}

pub(super) fn is_failed_tag(prop: &Prop, item: Item<'_>) -> bool {
    prop.tag
        && !member(item, prop)
            .is_some_and(|value| prop.variant_name().is_none_or(|name| name.matches(value)))
}

type VariantProbe<'n> = (fn(&str) -> Option<usize>, usize, &'n [String]);

fn variant_probes(node: &Node) -> impl Iterator<Item = VariantProbe<'_>> {
    node.probes.iter().filter_map(|probe| match probe.test {
        Test::Variant(pick, index) => Some((pick, index, &probe.hidden[..])),
        _ => None,
    })
}
