//! Walks a value with all the subschemas that apply at each place, to close its objects and say what is wrong.
//!
//! Seeing them together is what lets an object be closed without breaking `allOf`, `$ref` or `then`.

use std::collections::{HashMap, HashSet};

use super::fit::{self, Fit, Settled, WORTH_KEEPING};
use super::graph::{Graph, Id, Sub};
use super::lookup::Lookup;
use super::{Judge, branch, budget};
use crate::json::path::Path;
use crate::json::stack;
use crate::json::{Item, Kind};
use crate::model::verdict::{Violation, Violations};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// The value fits with its objects open, so only unknown keys are left to find.
    UnknownKeys,
    AllFaults,
}

/// Lists what is wrong with `value`, and gives the branches that closing ruled out where a `oneOf` had several.
pub(super) fn walk(
    judge: &Judge,
    value: Item<'_>,
    goal: Goal,
    findings: &mut Violations,
) -> Settled {
    let nothing_settled = Settled::default();
    let graph = judge.checked_graph();
    let mut walker = Walker {
        judge,
        graph,
        fit: Fit::new(graph, judge.settings, &nothing_settled),
        goal,
        findings,
        steps: 0,
        known: HashMap::new(),
        settled: Settled::default(),
    };
    walker.visit(&[0], value, &Path::Root, Mode::Report);
    walker.settled
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Report,
    /// Tries a branch of a union: reports nothing, and ends at the first fault.
    Trial,
}

#[derive(Clone, Copy)]
enum Union<'a> {
    AnyOf(&'a [Id]),
    OneOf(&'a [Id]),
}

/// The subschemas that apply to one value.
#[derive(Clone, Default)]
struct Applied<'a> {
    subs: Vec<&'a Sub>,
    /// The unions whose branches are still to be chosen.
    unions: Vec<Union<'a>>,
}

/// How a value stands to a union.
enum Choice {
    /// These branches apply to it.
    Apply(Vec<Id>),
    /// With these branches, it has passed a trial of all that applies to it.
    Passed(Vec<Id>),
    /// It has failed every trial, and its faults are to be reported by these branches.
    Failed(Vec<Id>),
    TooMany,
    NoBranch,
}

struct Walker<'a> {
    judge: &'a Judge,
    graph: &'a Graph,
    fit: Fit<'a>,
    goal: Goal,
    findings: &'a mut Violations,
    /// How many subschemas have been applied.
    steps: usize,
    /// The outcome of each costly trial, without which recursive unions take exponential time.
    known: HashMap<(Vec<Id>, usize), bool>,
    settled: Settled,
}

impl<'a> Walker<'a> {
    /// Notes a fault, and gives `false`.
    fn fail(&mut self, mode: Mode, violation: impl FnOnce() -> Violation) -> bool {
        // Once the budget is spent every test fails, so what is found then is no fault of the value.
        if mode == Mode::Report && !budget::is_spent() {
            self.findings.add(violation);
        }
        false
    }

    fn visit(&mut self, ids: &[Id], item: Item<'_>, path: &Path<'_>, mode: Mode) -> bool {
        if self.goal == Goal::UnknownKeys && !item.is_container() {
            return true;
        }
        if mode == Mode::Report || !item.is_container() {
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

    fn extend_and_check(
        &mut self,
        mut applied: Applied<'a>,
        ids: &[Id],
        item: Item<'_>,
        path: &Path<'_>,
        mode: Mode,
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
            let parts = self.fit.sure_parts(sub, item);
            self.apply(&parts, item, applied);
        }
    }

    /// Chooses the branches of each union, then checks the value.
    fn check(
        &mut self,
        mut applied: Applied<'a>,
        item: Item<'_>,
        path: &Path<'_>,
        mode: Mode,
    ) -> bool {
        while let Some(union) = applied.unions.pop() {
            match self.choose(union, &applied, item) {
                Choice::Apply(branches) => self.apply(&branches, item, &mut applied),
                Choice::Passed(_) if mode == Mode::Trial || self.goal == Goal::UnknownKeys => {
                    return true;
                }
                Choice::Passed(branches) => {
                    // The value is walked again, since a trial does not note what it settles further down.
                    self.settle(union, &branches, item);
                    self.apply(&branches, item, &mut applied);
                }
                Choice::Failed(_) if mode == Mode::Trial => return false,
                Choice::Failed(branches) => self.apply(&branches, item, &mut applied),
                Choice::TooMany => {
                    return self.fail(mode, || {
                        Violation::of(path, "one_of", "matches more than one alternative")
                    });
                }
                Choice::NoBranch => {
                    if mode == Mode::Report {
                        self.report_no_branch(union, applied, item, path);
                    }
                    return false;
                }
            }
        }
        if budget::is_spent() {
            return false;
        }
        let mut fits =
            self.goal == Goal::UnknownKeys || self.keywords(&applied.subs, item, path, mode);
        if fits || mode == Mode::Report {
            fits &= match item.kind() {
                Kind::Object => self.members(&applied.subs, item, path, mode),
                Kind::Array => self.elements(&applied.subs, item, path, mode),
                _ => true,
            };
        }
        fits
    }

    fn choose(&mut self, union: Union<'a>, applied: &Applied<'a>, item: Item<'_>) -> Choice {
        let (Union::AnyOf(branches) | Union::OneOf(branches)) = union;
        let fitting = self.fit.fitting(branches, item);
        let closing_matters = self.judge.defaults.closed && item.is_container();
        if !closing_matters {
            return match (union, fitting.len()) {
                (_, 0) => Choice::NoBranch,
                (Union::OneOf(_), 2..) => Choice::TooMany,
                _ => Choice::Apply(Vec::new()),
            };
        }
        let candidates = match fitting.len() {
            1 => return Choice::Apply(fitting),
            // A branch may have failed only for a `oneOf` inside it, which closing will settle.
            0 if self.judge.has_one_of => branches,
            _ => &fitting[..],
        };
        // All the fitting branches of an `anyOf` apply, so each may know some of the keys.
        if matches!(union, Union::AnyOf(_))
            && fitting.len() > 1
            && self.passes_with(&fitting, applied, item)
        {
            return Choice::Passed(fitting);
        }
        let mut passing = candidates
            .iter()
            .copied()
            .filter(|&id| self.passes_with(&[id], applied, item));
        match (union, passing.next()) {
            (Union::OneOf(_), Some(_)) if passing.next().is_some() => Choice::TooMany,
            (_, Some(branch)) => Choice::Passed(vec![branch]),
            (_, None) if fitting.is_empty() => Choice::NoBranch,
            (Union::AnyOf(_), None) => Choice::Failed(fitting),
            (Union::OneOf(_), None) => Choice::Failed(vec![fitting[0]]),
        }
    }

    /// Tries the value with these branches added to all that applies to it.
    fn passes_with(&mut self, branches: &[Id], applied: &Applied<'a>, item: Item<'_>) -> bool {
        budget::spend(applied.subs.len())
            && self.extend_and_check(applied.clone(), branches, item, &Path::Root, Mode::Trial)
    }

    /// Notes that closing has left only the branch in `chosen`.
    fn settle(&mut self, union: Union<'a>, chosen: &[Id], item: Item<'_>) {
        let Union::OneOf(branches) = union else {
            return;
        };
        for &other in branches.iter().filter(|branch| !chosen.contains(branch)) {
            self.settled.rule_out(self.graph.subs[other].origin, item);
        }
    }

    fn report_no_branch(
        &mut self,
        union: Union<'a>,
        applied: Applied<'a>,
        item: Item<'_>,
        path: &Path<'_>,
    ) {
        let (Union::AnyOf(branches) | Union::OneOf(branches)) = union;
        let before = self.findings.count;
        if let Some(likeliest) = branch::likeliest(self.graph, &self.fit, branches, item) {
            self.extend_and_check(applied, &[likeliest], item, path, Mode::Report);
        }
        if self.findings.count == before && !budget::is_spent() {
            self.findings
                .add(|| branch::violation(self.graph, &self.fit, branches, item, path));
        }
    }

    /// Checks what the subschemas say of the value itself.
    fn keywords(&mut self, subs: &[&'a Sub], item: Item<'_>, path: &Path<'_>, mode: Mode) -> bool {
        let mut fits = true;
        for sub in subs {
            let types = sub.types();
            if sub.never {
                return self.fail(mode, || {
                    Violation::of(path, "not_allowed", "no value is allowed here")
                });
            }
            if !self.fit.has_type(&types, item) {
                return self.fail(mode, || Violation::wrong_type(path, &types, item));
            }
            fits &= self.constraints(sub, item, path, mode);
            if !fits && mode == Mode::Trial {
                break;
            }
        }
        fits
    }

    fn constraints(&mut self, sub: &'a Sub, item: Item<'_>, path: &Path<'_>, mode: Mode) -> bool {
        let mut fits = true;
        for assertion in &sub.assertions {
            if !assertion.holds(self.judge.settings, item) {
                fits = self.fail(mode, || assertion.violation(path, item));
            }
        }
        if item.kind() == Kind::Object {
            let object = Lookup::new(item);
            for key in sub.required().filter(|key| !object.has(key)) {
                fits = self.fail(mode, || Violation::missing(path, key));
            }
        }
        if sub.not.is_some_and(|not| self.fit.fits(not, item)) {
            fits = self.fail(mode, || {
                Violation::of(path, "not", "has a form that the schema rules out")
            });
        }
        if item.kind() == Kind::Array && !self.fit.contains_enough(sub, item) {
            fits = self.fail(mode, || contains_violation(sub, path));
        }
        fits
    }

    fn members(&mut self, subs: &[&'a Sub], item: Item<'_>, path: &Path<'_>, mode: Mode) -> bool {
        let is_closed = self.judge.defaults.closed
            && subs.iter().any(|sub| sub.properties.is_some())
            && !subs.iter().any(|sub| sub.rules_other_keys());
        let unevaluated = self.unevaluated(subs, item);
        let mut needed = None;
        let mut fits = true;
        let mut ids = Vec::new();
        for (key, value) in item.members() {
            ids.clear();
            for sub in subs {
                self.fit.add_member_schemas(sub, &key, &mut ids);
                if self.goal == Goal::AllFaults && !self.fit.allows_key(sub, &key) {
                    let message = "the schema rules out this key";
                    fits = self.fail(mode, || Violation::of(&path.key(&key), "key", message));
                }
            }
            ids.extend(unevaluated.get(&value.offset()).into_iter().flatten());
            let is_unknown = is_closed
                && ids.is_empty()
                && !subs.iter().any(|sub| sub.required_names.contains(&*key))
                && !needed
                    .get_or_insert_with(|| keys_needed_by_others(subs, item))
                    .contains(&*key);
            if is_unknown || ids.iter().any(|&id| self.graph.subs[id].never) {
                fits = self.fail(mode, || unknown_key(subs, &key, path));
            } else if !ids.is_empty() {
                fits &= self.visit(&ids, value, &path.key(&key), mode);
            }
            if (!fits && mode == Mode::Trial) || budget::is_spent() {
                break;
            }
        }
        fits
    }

    fn elements(&mut self, subs: &[&'a Sub], item: Item<'_>, path: &Path<'_>, mode: Mode) -> bool {
        let unevaluated = self.unevaluated(subs, item);
        let mut fits = true;
        let mut ids = Vec::new();
        for (index, element) in item.items().enumerate() {
            ids.clear();
            ids.extend(
                subs.iter()
                    .filter_map(|sub| sub.prefix.get(index).copied().or(sub.items)),
            );
            ids.extend(unevaluated.get(&element.offset()).into_iter().flatten());
            if !ids.is_empty() {
                fits &= self.visit(&ids, element, &path.index(index), mode);
            }
            if (!fits && mode == Mode::Trial) || !budget::spend(subs.len()) {
                break;
            }
        }
        fits
    }

    /// The `unevaluatedProperties` or `unevaluatedItems` that apply to each child, by the child's offset.
    fn unevaluated(&mut self, subs: &[&'a Sub], item: Item<'_>) -> HashMap<usize, Vec<Id>> {
        let mut rules: HashMap<_, Vec<_>> = HashMap::new();
        for sub in subs {
            let Some(rule) = fit::unevaluated_rule(sub, item) else {
                continue;
            };
            // A value that fits has no child under the schema `false`.
            if self.goal == Goal::UnknownKeys && self.graph.subs[rule].never {
                continue;
            }
            for child in self.fit.unevaluated(sub, item) {
                rules.entry(child.value.offset()).or_default().push(rule);
            }
        }
        rules
    }
}

/// The keys that `dependentRequired` asks of an object, given the keys that it has.
fn keys_needed_by_others<'a>(subs: &[&'a Sub], item: Item<'_>) -> HashSet<&'a str> {
    let object = Lookup::new(item);
    let lists = subs.iter().flat_map(|sub| sub.dependent_keys());
    lists
        .filter(|(key, _)| object.has(key))
        .flat_map(|(_, needed)| needed)
        .collect()
}

fn unknown_key(subs: &[&Sub], key: &str, path: &Path<'_>) -> Violation {
    let declared = subs.iter().flat_map(|sub| sub.properties.iter().flatten());
    let mut listed = HashSet::from([key]);
    Violation::unknown_key(
        path,
        key,
        declared
            .map(|(name, _)| &**name)
            .filter(|name| listed.insert(name)),
    )
}

fn contains_violation(sub: &Sub, path: &Path<'_>) -> Violation {
    let (least, most) = fit::contains_bounds(sub);
    let most = most
        .map(|most| format!(" and at most {most}"))
        .unwrap_or_default();
    let message =
        format!("must have at least {least}{most} of the items that `contains` describes");
    Violation::of(path, "contains", message)
}
