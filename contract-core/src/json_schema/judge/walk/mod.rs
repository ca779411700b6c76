//! Walks a value with all the subschemas that apply at each place in it, to close its objects and
//! to say what is wrong. Seeing them together is what lets an object be closed without breaking
//! `allOf`, `$ref` or `then`.
//!
//! At each place, the walk gathers the subschemas and chooses the branches of their [`unions`]. It
//! then tests the value's own [`keywords`], and goes on into its [`children`]. Each of these steps
//! gives whether the value fits.

mod children;
mod keywords;
mod no_branch;
mod unions;

use std::collections::HashMap;

use super::fit::{Fit, Settled, WORTH_KEEPING};
use super::{Judge, budget};
use crate::json::path::Path;
use crate::json::stack;
use crate::json::{Item, Kind};
use crate::json_schema::load::graph::{Graph, Id, ROOT};
use crate::json_schema::load::subschema::Subschema;
use crate::verdict::{Violation, Violations};
use unions::{Union, UnionFit};

/// What a walk looks for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WalkGoal {
    /// The value fits with its objects open, so only unknown keys and implied types are left.
    OwnDefaults,
    /// The value does not fit, so every keyword is tested.
    AllFaults,
}

/// Lists what is wrong with `value`, and gives the branches that closing ruled out where a `oneOf`
/// had several.
pub(super) fn walk(
    judge: &Judge,
    value: Item<'_>,
    goal: WalkGoal,
    violations: &mut Violations,
) -> Settled {
    let nothing_settled = Settled::default();
    let graph = judge.checked_graph();
    let mut walker = SchemaWalker {
        judge,
        graph,
        fit: Fit::new(graph, judge.settings, &nothing_settled),
        goal,
        violations,
        steps: 0,
        known: HashMap::new(),
        settled: Settled::default(),
    };
    walker.visit(&[ROOT], value, &Path::Root, WalkMode::Report);
    walker.settled
}

#[derive(Clone, Copy, PartialEq)]
enum WalkMode {
    /// Every fault is reported.
    Report,
    /// A branch of a union is being tried. Nothing is reported, and the first fault ends the trial.
    Trial,
}

/// The subschemas that apply to one value.
#[derive(Clone, Default)]
struct Applied<'a> {
    subs: Vec<&'a Subschema>,
    /// The unions whose branches are still to be chosen.
    unions: Vec<Union<'a>>,
}

struct SchemaWalker<'a> {
    judge: &'a Judge,
    graph: &'a Graph,
    fit: Fit<'a>,
    goal: WalkGoal,
    violations: &'a mut Violations,
    /// How many subschemas have been applied.
    steps: usize,
    /// The outcome of each costly trial, without which recursive unions take exponential time.
    known: HashMap<(Vec<Id>, usize), bool>,
    settled: Settled,
}

impl<'a> SchemaWalker<'a> {
    /// Notes a fault, and gives `false`.
    fn fail(&mut self, mode: WalkMode, violation: impl FnOnce() -> Violation) -> bool {
        // Once the budget is spent every test fails, so what is found then is no fault of the
        // value.
        if mode == WalkMode::Report && !budget::is_spent() {
            self.violations.add(violation);
        }
        false
    }

    /// Checks a value by the subschemas `ids`.
    fn visit(&mut self, ids: &[Id], item: Item<'_>, path: &Path<'_>, mode: WalkMode) -> bool {
        if self.goal == WalkGoal::OwnDefaults && !item.is_container() && !self.judge.implies_types {
            return true;
        }
        if mode == WalkMode::Report || !item.is_container() {
            return self.extend_and_check(Applied::default(), ids, item, path, mode);
        }
        let key = (ids.to_vec(), item.offset());
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let before = self.steps + self.fit.steps();
        let fits = self.extend_and_check(Applied::default(), ids, item, path, mode);
        if self.steps + self.fit.steps() - before > WORTH_KEEPING {
            self.known.insert(key, fits);
        }
        fits
    }

    /// Adds the subschemas `ids` to those in `applied`, and checks the value by them all.
    fn extend_and_check(
        &mut self,
        mut applied: Applied<'a>,
        ids: &[Id],
        item: Item<'_>,
        path: &Path<'_>,
        mode: WalkMode,
    ) -> bool {
        stack::deeper(|| {
            self.apply(ids, item, &mut applied);
            self.check(applied, item, path, mode)
        })
    }

    /// Adds subschemas, and the parts that come with them whatever branches are chosen.
    fn apply(&mut self, ids: &[Id], item: Item<'_>, applied: &mut Applied<'a>) {
        for &id in ids {
            let sub = &self.graph.subs[id];
            self.steps += 1;
            if !budget::spend(budget::SUBSCHEMA + applied.subs.len() / 16) {
                return;
            }
            if applied.subs.iter().any(|seen| std::ptr::eq(*seen, sub)) {
                continue;
            }
            applied.subs.push(sub);
            if !sub.any_of.is_empty() {
                applied.unions.push(Union::AnyOf(&sub.any_of));
            }
            if !sub.one_of.is_empty() {
                applied.unions.push(Union::OneOf(&sub.one_of));
            }
            let parts = self.fit.required_parts(sub, item);
            self.apply(&parts, item, applied);
        }
    }

    /// Chooses the branches of each union, then checks the value.
    fn check(
        &mut self,
        mut applied: Applied<'a>,
        item: Item<'_>,
        path: &Path<'_>,
        mode: WalkMode,
    ) -> bool {
        while let Some(union) = applied.unions.pop() {
            match self.choose(union, &applied, item) {
                UnionFit::Apply(branches) => self.apply(&branches, item, &mut applied),
                UnionFit::Passed(_)
                    if mode == WalkMode::Trial || self.goal == WalkGoal::OwnDefaults =>
                {
                    // The trial covered all that applies to the value, so nothing is left to check.
                    return true;
                }
                UnionFit::Passed(branches) => {
                    // The value is walked again, since a trial does not note what it settles
                    // further down.
                    self.settle(union, &branches, item);
                    self.apply(&branches, item, &mut applied);
                }
                UnionFit::Failed(_) if mode == WalkMode::Trial => return false,
                UnionFit::Failed(branches) => self.apply(&branches, item, &mut applied),
                UnionFit::TooMany => {
                    return self.fail(mode, || {
                        Violation::of(path, "one_of", "matches more than one alternative")
                    });
                }
                UnionFit::NoBranch => {
                    if mode == WalkMode::Report {
                        self.report_no_branch(union, applied, item, path);
                    }
                    return false;
                }
            }
        }
        !budget::is_spent() && self.check_value(&applied.subs, item, path, mode)
    }

    /// Checks the value and its children by `subs`, once all the branches are chosen.
    fn check_value(
        &mut self,
        subs: &[&'a Subschema],
        item: Item<'_>,
        path: &Path<'_>,
        mode: WalkMode,
    ) -> bool {
        if !self.has_implied_type(subs, item, path, mode) {
            return false;
        }
        let fits_itself =
            self.goal == WalkGoal::OwnDefaults || self.keywords(subs, item, path, mode);
        if !fits_itself && mode == WalkMode::Trial {
            return false;
        }
        let children_fit = match item.kind() {
            Kind::Object => self.members(subs, item, path, mode),
            Kind::Array => self.elements(subs, item, path, mode),
            _ => true,
        };
        fits_itself && children_fit
    }
}
