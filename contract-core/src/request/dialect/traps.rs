//! Warns of types that serde reads otherwise than their schema suggests.

use crate::model::shape::{Fork, Kind, Node, Shape, Test};

/// What is wrong at one node, and the fix.
pub(super) type Trap = (&'static str, &'static str);

const BACKTRACKING: Trap = (
    "serde's work on this recursive untagged enum can double at each level, so a deep value is rejected",
    "give the enum a tag",
);
const DOUBLED: Trap = (
    "serde also gives a flattened map the keys of another flattened field, so a reply with such a key is rejected",
    "give the map a field of its own, or put it after the others and flatten only plain structs beside it",
);
const SHADOWED: Trap = (
    "serde picks the first variant of the right type without its invariants, so a later one is never read",
    "use a tag, or move the rule into a `try_from`",
);

pub(super) fn at(shape: &Shape, forks: &[Fork<'_>], node: &Node) -> Vec<Trap> {
    let mut traps = Vec::new();
    if forks
        .iter()
        .any(|fork| fork.doubles && std::ptr::eq(fork.union, node))
    {
        traps.push(BACKTRACKING);
    }
    if matches!(&node.kind, Kind::Object(object) if object.has_doubled_keys()) {
        traps.push(DOUBLED);
    }
    if hides_a_variant(shape, node) {
        traps.push(SHADOWED);
    }
    traps
}

/// Whether an untagged variant takes every value of a later one, as far as serde can see.
fn hides_a_variant(shape: &Shape, node: &Node) -> bool {
    let Kind::Union(branches) = &node.kind else {
        return false;
    };
    let is_untagged = |branch: &&Node| {
        branch
            .probes
            .iter()
            .any(|probe| matches!(probe.test, Test::Variant(..)))
    };
    let variants: Vec<_> = branches.iter().filter(is_untagged).collect();
    variants.iter().enumerate().any(|(index, first)| {
        variants[index + 1..]
            .iter()
            .any(|later| covers(unconverted(shape, first), &shape.resolve(later).kind))
    })
}

/// The kind that `node` stands for; `None` if a conversion may refuse a value of that kind.
fn unconverted<'a>(shape: &'a Shape, node: &'a Node) -> Option<&'a Kind> {
    if node
        .probes
        .iter()
        .any(|probe| matches!(probe.test, Test::Holds(_)))
    {
        return None;
    }
    match &node.kind {
        Kind::Ref(def) => unconverted(shape, &shape.defs[*def].node),
        kind => Some(kind),
    }
}

fn covers(first: Option<&Kind>, later: &Kind) -> bool {
    match (first, later) {
        (Some(Kind::String(None)), Kind::String(_)) => true,
        (Some(Kind::Number { .. }), Kind::Number { .. } | Kind::Integer(_)) => true,
        (Some(Kind::Integer(Some(first))), Kind::Integer(Some(later))) => {
            let is_carried = first.max <= u64::MAX.into();
            is_carried
                && first.min <= later.min
                && first.max >= later.max
                && (first.zero || !later.zero)
        }
        _ => false,
    }
}
