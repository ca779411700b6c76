//! Finishes each definition: merges its parts, and cuts what could never end.

use std::mem;

use super::absorbing;
use crate::shape::build::Builder;
use crate::shape::{Kind, MergeRules, Node};

/// How many definitions a shape may have.
const MAX_DEFS: usize = 20_000;
/// How many alternatives one value may have. A merge multiplies those of its parts.
const MAX_BRANCHES: usize = 2_000;

/// How far one definition is.
#[derive(Clone, Copy)]
enum Settling {
    NotBegun,
    UnderWay,
    Done { branches: usize },
}

impl Builder {
    /// Replaces each `All` from the definition `first` on, and cuts what would refer to itself for
    /// the same value.
    pub(crate) fn merge_from(&mut self, first: usize, rules: MergeRules) {
        self.merge_rules = rules;
        let mut progress = Vec::new();
        // A merge may add definitions, so the length is read anew each time.
        let mut def = first;
        while def < self.defs.len() {
            self.settle(def, &mut progress);
            def += 1;
        }
    }

    /// Finishes a definition, and returns its number of alternatives. The result is `None` for one
    /// that is already under way, which means that it has led back to itself.
    fn settle(&mut self, def: usize, progress: &mut Vec<Settling>) -> Option<usize> {
        progress.resize(self.defs.len(), Settling::NotBegun);
        match progress[def] {
            Settling::Done { branches } => return Some(branches),
            Settling::UnderWay => return None,
            Settling::NotBegun => progress[def] = Settling::UnderWay,
        }
        let mut node = mem::take(&mut self.defs[def].node);
        let mut branches = self.settle_references(&mut node, progress).max(1);
        if branches > MAX_BRANCHES || def > MAX_DEFS {
            node = Node::unsayable(
                "its parts combine in too many ways",
                "nest the parts under keys of their own",
            );
            branches = 1;
        } else if let Kind::All(parts) = &mut node.kind {
            let parts = mem::take(parts).into_iter();
            let merged = parts.reduce(|first, second| self.both(first, second));
            node = absorbing(merged.unwrap_or_default(), &node);
        }
        self.defs[def].node = node;
        progress[def] = Settling::Done { branches };
        Some(branches)
    }

    /// Settles the definitions that describe the same value as `node`, and counts its alternatives.
    fn settle_references(&mut self, node: &mut Node, progress: &mut Vec<Settling>) -> usize {
        match &mut node.kind {
            Kind::Ref(def) => {
                if let Some(branches) = self.settle(*def, progress) {
                    return branches;
                }
                *node = Node::unsayable(
                    "the type contains itself with no key or list between",
                    "add a field",
                );
                1
            }
            Kind::Union(branches) => branches
                .iter_mut()
                .map(|branch| self.settle_references(branch, progress))
                .sum(),
            Kind::All(parts) => parts
                .iter_mut()
                .map(|part| self.settle_references(part, progress))
                .fold(1, usize::saturating_mul),
            _ => 1,
        }
    }
}
