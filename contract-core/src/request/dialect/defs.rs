//! Decides which definitions are written in place, and finds those that lead back to themselves.

use crate::json;
use crate::shape::{Kind, Node, Presence, Shape};

/// An enum with at most this many values is repeated at each use.
const LARGEST_SMALL_ENUM: usize = 12;

/// The longest name that every provider takes.
const LONGEST_NAME: usize = 64;

/// Which definitions are written where they are used, and not under `$defs`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Inlining {
    SmallOrUsedOnce,
    SmallOnly,
}

/// Whether each definition is written where it is used. One that is `looping` never is.
///
/// The hash of a derived type rests on this choice, so it must never change.
pub(super) fn inlined(shape: &Shape, looping: &[bool], inlining: Inlining) -> Vec<bool> {
    let uses = count_uses(shape);
    let is_inlined = |def: usize| {
        let is_single = inlining == Inlining::SmallOrUsedOnce && uses[def] == 1;
        !looping[def] && (is_single || is_small(&shape.defs[def].node))
    };
    (0..shape.defs.len()).map(is_inlined).collect()
}

/// How many references to each definition can be reached from the root.
fn count_uses(shape: &Shape) -> Vec<usize> {
    let mut uses = vec![0; shape.defs.len()];
    let mut pending = shape.root.references();
    while let Some(def) = pending.pop() {
        uses[def] += 1;
        if uses[def] == 1 {
            pending.extend(shape.defs[def].node.references());
        }
    }
    uses
}

fn is_small(node: &Node) -> bool {
    match &node.kind {
        Kind::Enum(choices) => choices.len() <= LARGEST_SMALL_ENUM,
        _ => node.children().is_empty(),
    }
}

/// Whether each definition lies on a loop of the references that `edges` gives.
pub(super) fn looping(shape: &Shape, edges: impl Fn(&Node) -> Vec<usize>) -> Vec<bool> {
    let edges: Vec<_> = shape.defs.iter().map(|def| edges(&def.node)).collect();
    let mut users = vec![Vec::new(); edges.len()];
    for (user, used) in edges.iter().enumerate() {
        for &def in used {
            users[def].push(user);
        }
    }
    // This is Kosaraju's method. In this order, the ungrouped definitions that lead to one are
    // exactly those that it leads to as well, so they share its loops.
    let mut group_of = vec![None; edges.len()];
    for first in finishing_order(&edges).into_iter().rev() {
        let mut pending = vec![first];
        while let Some(def) = pending.pop() {
            if group_of[def].is_none() {
                group_of[def] = Some(first);
                pending.extend(&users[def]);
            }
        }
    }
    let on_loop = |def: usize| {
        edges[def]
            .iter()
            .any(|&next| group_of[next] == group_of[def])
    };
    (0..edges.len()).map(on_loop).collect()
}

/// The definitions in the order that a depth-first search is done with them. The search keeps its
/// own stack, since a chain of definitions may be too long to recurse on.
fn finishing_order(edges: &[Vec<usize>]) -> Vec<usize> {
    enum Task {
        Enter(usize),
        Leave(usize),
    }

    let mut order = Vec::new();
    let mut entered = vec![false; edges.len()];
    let mut pending: Vec<_> = (0..edges.len()).map(Task::Enter).collect();
    while let Some(task) = pending.pop() {
        match task {
            Task::Enter(def) if entered[def] => {}
            Task::Enter(def) => {
                entered[def] = true;
                pending.push(Task::Leave(def));
                pending.extend(edges[def].iter().copied().map(Task::Enter));
            }
            Task::Leave(def) => order.push(def),
        }
    }
    order
}

/// The references that a value cannot leave out by a missing key, a `null` or an empty list.
pub(super) fn inescapable(shape: &Shape, node: &Node) -> Vec<usize> {
    match &node.kind {
        Kind::Ref(def) => vec![*def],
        Kind::Tuple(nodes) | Kind::Union(nodes) => nodes
            .iter()
            .flat_map(|node| inescapable(shape, node))
            .collect(),
        Kind::Object(object) => object
            .props
            .iter()
            .filter(|prop| prop.presence == Presence::Required)
            .filter(|prop| !shape.takes(&prop.node, json::Kind::Null))
            .flat_map(|prop| inescapable(shape, &prop.node))
            .collect(),
        _ => Vec::new(),
    }
}

/// Rewrites `name` so that every provider takes it as that of a schema, a tool or a definition.
pub(crate) fn safe_name(name: &str) -> String {
    let mut safe = String::new();
    if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        safe.push('_');
    }
    for c in name.chars() {
        let is_safe = c.is_ascii_alphanumeric() || c == '-';
        safe.push(if is_safe { c } else { '_' });
    }
    safe.truncate(LONGEST_NAME);
    safe
}
