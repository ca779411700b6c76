//! Finds the types that serde reads otherwise than their schema suggests.

use crate::shape::{Fork, Kind, Node, Shape, Test};

/// One such way to be misread, and the way out.
pub(super) struct Trap {
    pub(super) problem: &'static str,
    pub(super) fix: &'static str,
}

const BACKTRACKING: Trap = Trap {
    problem: "serde's work on this recursive untagged enum can double at each level, so a deep value is rejected",
    fix: "give the enum a tag",
};
const DOUBLED_KEYS: Trap = Trap {
    problem: "serde also gives a flattened map the keys of another flattened field, so a reply with such a key is rejected",
    fix: "give the map a field of its own, or put it after the others and flatten only plain structs beside it",
};
const HIDDEN_VARIANT: Trap = Trap {
    problem: "serde picks the first variant of the right type without its invariants, so a later one is never read",
    fix: "use a tag, or move the rule into a `try_from`",
};

/// The traps at one node of a shape that has these `forks`.
pub(super) fn at(shape: &Shape, forks: &[Fork<'_>], node: &Node) -> Vec<Trap> {
    let mut traps = Vec::new();
    let doubles_here = |fork: &Fork<'_>| fork.doubles && std::ptr::eq(fork.union, node);
    if forks.iter().any(doubles_here) {
        traps.push(BACKTRACKING);
    }
    if matches!(&node.kind, Kind::Object(object) if object.has_doubled_keys()) {
        traps.push(DOUBLED_KEYS);
    }
    if hides_a_variant(shape, node) {
        traps.push(HIDDEN_VARIANT);
    }
    traps
}

/// Whether an untagged variant takes every value of a later one, as far as serde can see.
fn hides_a_variant(shape: &Shape, node: &Node) -> bool {
    let Kind::Union(branches) = &node.kind else {
        return false;
    };
    let variants: Vec<_> = branches
        .iter()
        .filter(|branch| is_untagged_variant(branch))
        .collect();
    for (index, variant) in variants.iter().enumerate() {
        let Some(kind) = unconverted_kind(shape, variant) else {
            continue;
        };
        let is_hidden = |later: &&Node| covers(kind, &shape.resolve(later).kind);
        if variants[index + 1..].iter().any(is_hidden) {
            return true;
        }
    }
    false
}

fn is_untagged_variant(branch: &Node) -> bool {
    branch
        .probes
        .iter()
        .any(|probe| matches!(probe.test, Test::Variant(..)))
}

/// The kind that `node` stands for. It is `None` if a conversion may refuse a value of that kind.
fn unconverted_kind<'a>(shape: &'a Shape, node: &'a Node) -> Option<&'a Kind> {
    if node
        .probes
        .iter()
        .any(|probe| matches!(probe.test, Test::Holds(_)))
    {
        return None;
    }
    match &node.kind {
        Kind::Ref(def) => unconverted_kind(shape, &shape.defs[*def].node),
        kind => Some(kind),
    }
}

/// Whether serde reads every value of the kind `later` as one of the kind `first`.
fn covers(first: &Kind, later: &Kind) -> bool {
    match (first, later) {
        (Kind::String(None), Kind::String(_)) => true,
        (Kind::Number { .. }, Kind::Number { .. } | Kind::Integer(_)) => true,
        (Kind::Integer(Some(first)), Kind::Integer(Some(later))) => {
            // serde reads no 128-bit integer from its buffer, so such a variant hides nothing.
            let fits_buffer = first.max <= u64::MAX.into();
            let covers_range = first.min <= later.min && first.max >= later.max;
            let covers_zero = first.zero || !later.zero;
            fits_buffer && covers_range && covers_zero
        }
        _ => false,
    }
}
