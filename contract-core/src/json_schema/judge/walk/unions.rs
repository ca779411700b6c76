//! Chooses the branches of an `anyOf` or a `oneOf` that apply to a value.
//!
//! The choice decides which keys an object may have. A value can fit several branches while its
//! objects are open and only one once they are closed, so each candidate is tried closed.

use super::{Applied, SchemaWalker, WalkMode, no_branch};
use crate::json::Item;
use crate::json::path::Path;
use crate::json_schema::judge::budget;
use crate::json_schema::load::graph::Id;

#[derive(Clone, Copy)]
pub(super) enum Union<'a> {
    AnyOf(&'a [Id]),
    OneOf(&'a [Id]),
}

impl<'a> Union<'a> {
    fn branches(self) -> &'a [Id] {
        match self {
            Self::AnyOf(branches) | Self::OneOf(branches) => branches,
        }
    }
}

/// How a value stands to a union.
pub(super) enum UnionFit {
    /// These branches apply to it.
    Apply(Vec<Id>),
    /// With these branches, it has passed a trial of all that applies to it.
    Passed(Vec<Id>),
    /// It has failed every trial, and its faults are to be reported by these branches.
    Failed(Vec<Id>),
    /// It fits several branches of a `oneOf`.
    TooMany,
    /// It fits no branch.
    NoBranch,
}

impl<'a> SchemaWalker<'a> {
    pub(super) fn choose(
        &mut self,
        union: Union<'a>,
        applied: &Applied<'a>,
        item: Item<'_>,
    ) -> UnionFit {
        let branches = union.branches();
        let fitting = self.fit.fitting(branches, item);
        let closing_matters = self.judge.defaults.closed && item.is_container();
        if !closing_matters {
            // The fitting branches have been checked in full, so only their types still matter.
            return match (union, fitting.len()) {
                (_, 0) => UnionFit::NoBranch,
                (Union::OneOf(_), 2..) => UnionFit::TooMany,
                _ if self.judge.implies_types => self.choose_by_type(fitting, applied, item),
                _ => UnionFit::Apply(Vec::new()),
            };
        }
        let candidates = match fitting.len() {
            1 => return UnionFit::Apply(fitting),
            // A branch may have failed only for a `oneOf` inside it, which closing will settle.
            0 if self.judge.has_one_of => branches,
            _ => &fitting[..],
        };
        // All the fitting branches of an `anyOf` apply, so each may know some of the keys.
        if matches!(union, Union::AnyOf(_))
            && fitting.len() > 1
            && self.passes_with(&fitting, applied, item)
        {
            return UnionFit::Passed(fitting);
        }
        let mut passing = candidates
            .iter()
            .copied()
            .filter(|&id| self.passes_with(&[id], applied, item));
        match (union, passing.next()) {
            (Union::OneOf(_), Some(_)) if passing.next().is_some() => UnionFit::TooMany,
            (_, Some(branch)) => UnionFit::Passed(vec![branch]),
            (_, None) if fitting.is_empty() => UnionFit::NoBranch,
            (Union::AnyOf(_), None) => UnionFit::Failed(fitting),
            (Union::OneOf(_), None) => UnionFit::Failed(vec![fitting[0]]),
        }
    }

    /// Chooses among the branches that a scalar fits. It may fit one only because the keywords of
    /// that branch are for another type.
    fn choose_by_type(
        &mut self,
        fitting: Vec<Id>,
        applied: &Applied<'a>,
        item: Item<'_>,
    ) -> UnionFit {
        let mut branches = fitting.iter().copied();
        match branches.find(|&id| self.passes_with(&[id], applied, item)) {
            Some(branch) => UnionFit::Passed(vec![branch]),
            None => UnionFit::Failed(fitting[..1].to_vec()),
        }
    }

    /// Tries the value with these branches added to all that applies to it.
    fn passes_with(&mut self, branches: &[Id], applied: &Applied<'a>, item: Item<'_>) -> bool {
        budget::spend(applied.subs.len())
            && self.extend_and_check(
                applied.clone(),
                branches,
                item,
                &Path::Root,
                WalkMode::Trial,
            )
    }

    /// Notes that closing has left only the branch in `chosen`.
    pub(super) fn settle(&mut self, union: Union<'a>, chosen: &[Id], item: Item<'_>) {
        let (Union::OneOf(branches), true) = (union, item.is_container()) else {
            return;
        };
        for &other in branches.iter().filter(|branch| !chosen.contains(branch)) {
            self.settled.rule_out(self.graph.subs[other].origin, item);
        }
    }

    /// Reports the faults by the branch that the value was meant for, or else one for the union.
    pub(super) fn report_no_branch(
        &mut self,
        union: Union<'a>,
        applied: Applied<'a>,
        item: Item<'_>,
        path: &Path<'_>,
    ) {
        let branches = union.branches();
        let before = self.violations.count;
        if let Some(likeliest) = no_branch::likeliest(self.graph, &self.fit, branches, item) {
            self.extend_and_check(applied, &[likeliest], item, path, WalkMode::Report);
        }
        if self.violations.count == before && !budget::is_spent() {
            self.violations
                .add(|| no_branch::violation(self.graph, &self.fit, branches, item, path));
        }
    }
}
