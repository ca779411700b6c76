//! Tests the keywords that speak of a value itself, and not of its members or elements.

use super::{SchemaWalker, WalkMode};
use crate::json::path::Path;
use crate::json::{Item, Kind};
use crate::json_schema::judge::fit;
use crate::json_schema::judge::lookup::Lookup;
use crate::json_schema::load::subschema::Subschema;
use crate::verdict::Violation;

impl<'a> SchemaWalker<'a> {
    /// Checks what the subschemas say of the value itself. A value of the wrong type gets just that
    /// one violation, since the other keywords would only add noise.
    pub(super) fn keywords(
        &mut self,
        subs: &[&'a Subschema],
        item: Item<'_>,
        path: &Path<'_>,
        mode: WalkMode,
    ) -> bool {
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
            if !fits && mode == WalkMode::Trial {
                break;
            }
        }
        fits
    }

    /// Holds the value to the types that its keywords are for, if no subschema states a type.
    pub(super) fn has_implied_type(
        &mut self,
        subs: &[&'a Subschema],
        item: Item<'_>,
        path: &Path<'_>,
        mode: WalkMode,
    ) -> bool {
        if !self.judge.implies_types || subs.iter().any(|sub| sub.states_type()) {
            return true;
        }
        let implied = subs.iter().flat_map(|sub| &sub.implied_types);
        let mut types: Vec<_> = implied.copied().collect();
        types.sort_unstable();
        types.dedup();
        self.fit.has_type(&types, item)
            || self.fail(mode, || Violation::wrong_type(path, &types, item))
    }

    fn constraints(
        &mut self,
        sub: &'a Subschema,
        item: Item<'_>,
        path: &Path<'_>,
        mode: WalkMode,
    ) -> bool {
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
}

fn contains_violation(sub: &Subschema, path: &Path<'_>) -> Violation {
    let (least, most) = fit::contains_bounds(sub);
    let most = most
        .map(|most| format!(" and at most {most}"))
        .unwrap_or_default();
    let message =
        format!("must have at least {least}{most} of the items that `contains` describes");
    Violation::of(path, "contains", message)
}
