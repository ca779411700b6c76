//! What to say of a value that fits no branch of a union.

use serde_json::Value;

use crate::json::Item;
use crate::json::path::Path;
use crate::json_schema::judge::budget;
use crate::json_schema::judge::fit::Fit;
use crate::json_schema::load::graph::{Graph, Id};
use crate::json_schema::load::subschema::Subschema;
use crate::verdict::Violation;

/// Finds the one branch that the value was plainly meant for. Of the branches that its type and its
/// tag allow, that is the one which declares most of its keys.
pub(super) fn likeliest(
    graph: &Graph,
    fit: &Fit<'_>,
    branches: &[Id],
    item: Item<'_>,
) -> Option<Id> {
    let mut scores: Vec<_> = branches
        .iter()
        .filter_map(|&id| Some((declared_keys(graph, fit, id, item)?, id)))
        .collect();
    scores.sort_unstable();
    match scores[..] {
        [.., (second, _), (best, _)] if second == best => None,
        [.., (_, id)] => Some(id),
        [] => None,
    }
}

/// Counts how many of the value's keys a branch declares. Gives `None` if the value's type or tag
/// rules the branch out.
fn declared_keys(graph: &Graph, fit: &Fit<'_>, branch: Id, item: Item<'_>) -> Option<usize> {
    let mut count = 0;
    for sub in graph.always_with(branch) {
        let is_other_constant = sub.plain.contains_key("const") && !item.is_container();
        if sub.never || is_other_constant || !fit.has_type(&sub.types(), item) {
            return None;
        }
        for (key, value) in item.members() {
            if !budget::spend(1) {
                return None;
            }
            let Some(&child) = sub.by_name.get(&*key) else {
                continue;
            };
            if tag(graph, child).is_some_and(|tag| !value.equals(tag)) {
                return None;
            }
            count += 1;
        }
    }
    Some(count)
}

/// The only value that a subschema takes.
fn tag(graph: &Graph, id: Id) -> Option<&Value> {
    graph.always_with(id).find_map(|sub| {
        if let Some(Value::Array(options)) = sub.plain.get("enum")
            && let [only] = options.as_slice()
        {
            return Some(only);
        }
        sub.plain.get("const")
    })
}

/// Words the fault as exactly as the branches allow: as a wrong constant, a wrong type, a wrong
/// tag, or else as no match.
pub(super) fn violation(
    graph: &Graph,
    fit: &Fit<'_>,
    branches: &[Id],
    item: Item<'_>,
    path: &Path<'_>,
) -> Violation {
    let constants: Option<Vec<_>> = branches.iter().map(|&id| tag(graph, id)).collect();
    if let Some(constants) = constants {
        return Violation::not_one_of(path, &constants, item);
    }
    let types = allowed_types(graph, branches);
    if !fit.has_type(&types, item) {
        return Violation::wrong_type(path, &types, item);
    }
    for (key, value) in item.members() {
        let tag_in = |&id: &Id| {
            graph
                .always_with(id)
                .find_map(|sub| tag(graph, *sub.by_name.get(&*key)?))
        };
        let tags: Vec<_> = branches.iter().filter_map(tag_in).collect();
        if !tags.is_empty() && !tags.iter().any(|tag| value.equals(tag)) {
            return Violation::not_one_of(&path.key(&key), &tags, value);
        }
    }
    Violation::of(path, "any_of", "matches none of the alternatives").quoting(item.raw())
}

/// Lists the types that the branches allow. The list is empty if one of them allows any type.
fn allowed_types<'a>(graph: &'a Graph, branches: &[Id]) -> Vec<&'a str> {
    let mut all = Vec::new();
    for &branch in branches {
        let mut lists = graph.always_with(branch).map(Subschema::types);
        match lists.find(|types| !types.is_empty()) {
            Some(types) => all.extend(types),
            None => return Vec::new(),
        }
    }
    all.sort_unstable();
    all.dedup();
    all
}
