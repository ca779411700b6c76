//! What to say of a value that fits no branch of a union.

use serde_json::Value;

use super::budget;
use super::fit::Fit;
use super::graph::{Graph, Id, Sub};
use crate::json::Item;
use crate::json::path::Path;
use crate::model::verdict::Violation;

/// The one branch that the value was plainly meant for: by its type, then its tag, then its keys.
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

/// How many of the value's keys a branch declares; `None` if the value's type or tag rules the branch out.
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
        match sub
            .plain
            .get("enum")
            .and_then(Value::as_array)
            .map(Vec::as_slice)
        {
            Some([only]) => Some(only),
            _ => sub.plain.get("const"),
        }
    })
}

pub(super) fn violation(
    graph: &Graph,
    fit: &Fit<'_>,
    branches: &[Id],
    item: Item<'_>,
    path: &Path<'_>,
) -> Violation {
    let constants: Option<Vec<_>> = branches.iter().map(|&id| tag(graph, id)).collect();
    if let Some(constants) = constants {
        return Violation::not_one_of(path, constants.into_iter().map(Value::to_string), item);
    }
    let types_of = |&id: &Id| {
        graph
            .always_with(id)
            .map(Sub::types)
            .find(|types| !types.is_empty())
    };
    let mut types = branches
        .iter()
        .map(types_of)
        .collect::<Option<Vec<_>>>()
        .unwrap_or_default()
        .concat();
    types.sort_unstable();
    types.dedup();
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
            return Violation::not_one_of(
                &path.key(&key),
                tags.into_iter().map(Value::to_string),
                value,
            );
        }
    }
    Violation::of(path, "any_of", "matches none of the alternatives").quoting(item.raw())
}
