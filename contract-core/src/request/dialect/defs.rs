//! Which definitions are written in place, and which lead back to themselves.

use crate::json;
use crate::model::shape::{Kind, Node, Presence, Shape};

/// How many definitions deep a shape is written in place.
pub(super) const MAX_INLINE: usize = 24;

/// How many nodes deep one is. Without this, deep definitions would add up to a schema too deep for the stack.
pub(super) const MAX_INLINE_NESTING: usize = 128;

/// Whether each definition is written where it is used: those that are small or used once, and in no loop.
pub(super) fn inlined(shape: &Shape, looping: &[bool], objects_too: bool) -> Vec<bool> {
    let mut uses = vec![0_usize; shape.defs.len()];
    let mut pending = shape.root.references();
    while let Some(def) = pending.pop() {
        uses[def] += 1;
        if uses[def] == 1 {
            pending.extend(shape.defs[def].node.references());
        }
    }
    let small = |node: &Node| match &node.kind {
        Kind::Enum(choices) => choices.len() <= 12,
        _ => node.children().is_empty(),
    };
    let each = |(def, found): (usize, &crate::model::shape::Def)| {
        !looping[def] && (small(&found.node) || (uses[def] == 1 && objects_too))
    };
    shape.defs.iter().enumerate().map(each).collect()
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
    // Kosaraju's method: in this order, the new definitions that lead to one are those that it leads to as well.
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

/// The definitions in the order that a depth-first search is done with them. A chain may be too long to recurse on.
fn finishing_order(edges: &[Vec<usize>]) -> Vec<usize> {
    enum Step {
        Enter(usize),
        Leave(usize),
    }

    let mut order = Vec::new();
    let mut entered = vec![false; edges.len()];
    let mut pending: Vec<_> = (0..edges.len()).map(Step::Enter).collect();
    while let Some(step) = pending.pop() {
        match step {
            Step::Enter(def) if entered[def] => {}
            Step::Enter(def) => {
                entered[def] = true;
                pending.push(Step::Leave(def));
                pending.extend(edges[def].iter().copied().map(Step::Enter));
            }
            Step::Leave(def) => order.push(def),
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
        Kind::Object(object) => {
            let props = object.props.iter();
            let needed = props.filter(|p| {
                p.presence == Presence::Required && !shape.takes(&p.node, json::Kind::Null)
            });
            needed
                .flat_map(|prop| inescapable(shape, &prop.node))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// `name` with only the characters that every provider takes in the name of a schema, a tool or a definition.
pub(crate) fn safe_name(name: &str) -> String {
    let safe = name.chars().map(|c| {
        if c.is_ascii_alphanumeric() || c == '-' {
            c
        } else {
            '_'
        }
    });
    let start = (!name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')).then_some('_');
    start.into_iter().chain(safe).take(64).collect()
}
