//! Goes into the members of an object and the elements of an array. This is where objects are
//! closed.

use std::collections::{HashMap, HashSet};

use super::{SchemaWalker, WalkGoal, WalkMode};
use crate::json::Item;
use crate::json::path::Path;
use crate::json_schema::judge::lookup::Lookup;
use crate::json_schema::judge::{budget, fit};
use crate::json_schema::load::graph::Id;
use crate::json_schema::load::subschema::Subschema;
use crate::verdict::Violation;

impl<'a> SchemaWalker<'a> {
    pub(super) fn members(
        &mut self,
        subs: &[&'a Subschema],
        item: Item<'_>,
        path: &Path<'_>,
        mode: WalkMode,
    ) -> bool {
        // An object is closed if a subschema lists its keys, and none says what to do with others.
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
                if self.goal == WalkGoal::AllFaults && !self.fit.allows_key(sub, &key) {
                    let message = "the schema rules out this key";
                    fits = self.fail(mode, || Violation::of(&path.key(&key), "key", message));
                }
            }
            ids.extend(unevaluated.get(&value.offset()).into_iter().flatten());
            // A key that the schema asks for is known, even if no subschema describes its value.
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
            if (!fits && mode == WalkMode::Trial) || budget::is_spent() {
                break;
            }
        }
        fits
    }

    pub(super) fn elements(
        &mut self,
        subs: &[&'a Subschema],
        item: Item<'_>,
        path: &Path<'_>,
        mode: WalkMode,
    ) -> bool {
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
            if (!fits && mode == WalkMode::Trial) || !budget::spend(subs.len()) {
                break;
            }
        }
        fits
    }

    /// The `unevaluatedProperties` or `unevaluatedItems` that apply to each child, by the child's
    /// offset.
    fn unevaluated(&mut self, subs: &[&'a Subschema], item: Item<'_>) -> HashMap<usize, Vec<Id>> {
        let mut rules: HashMap<_, Vec<_>> = HashMap::new();
        for sub in subs {
            let Some(rule) = fit::unevaluated_rule(sub, item) else {
                continue;
            };
            // A value that fits has no child under the schema `false`.
            if self.goal == WalkGoal::OwnDefaults && self.graph.subs[rule].never {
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
fn keys_needed_by_others<'a>(subs: &[&'a Subschema], item: Item<'_>) -> HashSet<&'a str> {
    let object = Lookup::new(item);
    let lists = subs.iter().flat_map(|sub| sub.dependent_keys());
    lists
        .filter(|(key, _)| object.has(key))
        .flat_map(|(_, needed)| needed)
        .collect()
}

fn unknown_key(subs: &[&Subschema], key: &str, path: &Path<'_>) -> Violation {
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
