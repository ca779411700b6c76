//! Reads a value by the branch of a union that it was meant for, so that its faults are reported
//! inside that branch.

use super::FullReader;
use super::likeness::Likeness;
use super::probe::without;
use super::trial::Pick;
use crate::json::path::Path;
use crate::json::{self, Item};
use crate::shape::{Kind, Node, Test};
use crate::verdict::Violation;

impl<'a> FullReader<'a, '_> {
    pub(super) fn union(
        &mut self,
        node: &'a Node,
        branches: &'a [Node],
        item: Item<'_>,
        path: &Path<'_>,
    ) {
        let Some((first, rivals)) = self.likest_branches(branches, item) else {
            return self.no_branch(node, item, path);
        };
        let pick = if rivals.is_empty() {
            Pick::Branch(first)
        } else {
            self.pick_once(node, branches, std::iter::once(first).chain(rivals), item)
        };
        match pick {
            Pick::Branch(index) => {
                let start = self.out.len();
                let earlier_findings = self.findings.count;
                self.read(&branches[index], item, path);
                if self.findings.count == earlier_findings
                    && self.serde_may_differ(branches, index, item)
                    && self.may_ask_serde(node, start)
                {
                    self.require_same_variant(&branches[index], start, path);
                }
            }
            Pick::Ambiguous => self.ambiguous(item, path),
            Pick::NullsInDoubt => self.nulls_in_doubt(item, path),
            Pick::None => self.reject(item, || {
                Violation::of(path, "any_of", "matches none of the variants").quoting(item.raw())
            }),
        }
    }

    /// The first of the branches that the value is most like, and the others that tie with it.
    /// Gives `None` if the value's kind or its tag rules out all of them.
    fn likest_branches(
        &mut self,
        branches: &'a [Node],
        item: Item<'_>,
    ) -> Option<(usize, Vec<usize>)> {
        let mut best = Likeness::OtherTag;
        let mut likest = None;
        for (index, branch) in branches.iter().enumerate() {
            let likeness = self.likeness(branch, item);
            if likeness > best {
                best = likeness;
                likest = Some((index, Vec::new()));
            } else if likeness == best
                && let Some((_, rivals)) = &mut likest
            {
                rivals.push(index);
            }
        }
        likest
    }

    /// Picks by trial, and remembers the pick for a container. Without that, each level of a
    /// recursive type would try all the levels below it again.
    fn pick_once(
        &mut self,
        node: &'a Node,
        branches: &'a [Node],
        candidates: impl Iterator<Item = usize>,
        item: Item<'_>,
    ) -> Pick {
        if !item.is_container() {
            return self.pick(branches, candidates, item);
        }
        let key = (std::ptr::from_ref(node).addr(), item.offset());
        if let Some(pick) = self.picks.get(&key) {
            return *pick;
        }
        let pick = self.pick(branches, candidates, item);
        self.picks.insert(key, pick);
        pick
    }

    /// Whether serde might read the value as another variant than the one that was chosen.
    ///
    /// Asking serde reads the whole value again, at every level of a recursive type. So for a
    /// container it is asked only if some other branch could catch the value.
    fn serde_may_differ(&self, branches: &[Node], chosen: usize, item: Item<'_>) -> bool {
        let mut probes = branches[chosen].probes.iter();
        if !probes.any(|probe| matches!(probe.test, Test::Variant(..))) {
            return false;
        }
        if !item.is_container() {
            return true;
        }
        branches.iter().enumerate().any(|(index, branch)| {
            index != chosen
                && self
                    .shape
                    .leaves(branch)
                    .iter()
                    .any(|leaf| self.could_catch(leaf, item))
        })
    }

    /// Whether serde could read the container `item` as `leaf`, which is no union.
    fn could_catch(&self, leaf: &Node, item: Item<'_>) -> bool {
        let is_object = item.kind() == json::Kind::Object;
        // Reading a strict spelling back turns an object into an array, or an array into an object.
        let may_have_changed_kind = self.signs.spelled > 0;
        match &leaf.kind {
            // serde reads a struct from an array too, but not a map.
            Kind::Object(object) => is_object || may_have_changed_kind || object.as_map().is_none(),
            Kind::Array { .. } | Kind::Tuple(_) => !is_object || may_have_changed_kind,
            // serde reads a unit variant from `{"High": null}`.
            Kind::Enum(_) => is_object,
            Kind::Any => true,
            // A conversion may take more than its shape says.
            _ => leaf
                .probes
                .iter()
                .any(|probe| matches!(probe.test, Test::Holds(_))),
        }
    }

    /// Rejects the value just written, which starts at `start`, if serde reads another variant.
    fn require_same_variant(&mut self, branch: &Node, start: usize, path: &Path<'_>) {
        for probe in &branch.probes {
            if let Test::Variant(variant_of, index) = probe.test
                && variant_of(&without(&self.out[start..], &probe.hidden)) != Some(index)
            {
                let message = "serde would not read this as the variant that it matches";
                return self.report(path, "variant", message);
            }
        }
    }
}
