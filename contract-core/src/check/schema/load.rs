//! What reading a derived type asks of the stack.
//!
//! serde recurses through its own buffers, where no code of ours runs, so the room is made before it
//! starts. The figures are in bytes, and are several times what a debug build was seen to use.

use crate::json::stack;
use crate::shape::{Kind, Node, Shape};

/// For each level of a reply: our own frames, and those of serde's buffers, options and lists.
const PER_LEVEL: usize = 24 << 10;
/// For each type that a value is read through.
const PER_TYPE: usize = 4 << 10;
/// For each field, variant or item of that type. A debug build gives each its own temporaries.
const PER_NODE: usize = 512;
/// How many copies of a value the frames that build it may hold.
const COPIES: usize = 32;

/// The stack that one type needs.
#[derive(Clone, Copy)]
pub(crate) struct Load {
    /// The bytes for each level of a reply, if the heaviest definition stood at all of them.
    level: usize,
    /// The most levels that a reply may have where the stack cannot be grown.
    deepest: usize,
    is_recursive: bool,
}

impl Load {
    pub(super) fn of(shape: &Shape) -> Self {
        let mut known = vec![None; shape.defs.len()];
        let recursive = shape.recursive_defs();
        let (mut heaviest, mut heaviest_recursive, mut others) = (0, 0, 0_usize);
        for def in 0..shape.defs.len() {
            let bytes = frames(shape, def, &mut known);
            heaviest = heaviest.max(bytes);
            if recursive.contains(&def) {
                heaviest_recursive = heaviest_recursive.max(bytes);
            } else {
                others = others.saturating_add(bytes);
            }
        }
        // A definition that does not contain itself stands at one level at most. That gives a second
        // bound, which is the better one if such a definition is heavy.
        let levels = |free: usize, def: usize| free / PER_LEVEL.saturating_add(def);
        let by_recursive = levels(stack::ASSUMED.saturating_sub(others), heaviest_recursive);
        Self {
            level: PER_LEVEL.saturating_add(heaviest),
            deepest: levels(stack::ASSUMED, heaviest).max(by_recursive),
            is_recursive: !recursive.is_empty(),
        }
    }

    /// Whether there is stack for a reply that nests `depth` levels.
    #[inline]
    pub(crate) fn allows(self, depth: usize) -> bool {
        cfg!(feature = "stacker") || depth <= self.deepest
    }

    /// The most levels of a value that was built in code, if there has to be a limit.
    #[inline]
    pub(crate) fn deepest_value(self) -> Option<usize> {
        (self.is_recursive && !cfg!(feature = "stacker")).then_some(self.deepest)
    }

    /// The bytes of stack that suffice to read, walk and drop a value that nests `depth` levels.
    #[inline]
    pub(crate) fn stack(self, depth: usize) -> usize {
        self.level.saturating_mul(depth.saturating_add(2))
    }
}

/// The stack for a definition, and for those that it hands the same value to, as a newtype does.
fn frames(shape: &Shape, def: usize, known: &mut [Option<usize>]) -> usize {
    if let Some(bytes) = known[def] {
        return bytes;
    }
    // The entry is filled at once, so that a loop of references ends here.
    known[def] = Some(0);
    let node = &shape.defs[def].node;
    let own = shape.defs[def]
        .size
        .saturating_mul(COPIES)
        .saturating_add(PER_TYPE + PER_NODE * count(node));
    let inner = same_value(node)
        .into_iter()
        .map(|inner| frames(shape, inner, known))
        .max();
    *known[def].insert(own.saturating_add(inner.unwrap_or(0)))
}

/// How many nodes a definition has, without those that it refers to.
fn count(node: &Node) -> usize {
    1 + node.children().into_iter().map(count).sum::<usize>()
}

/// The definitions that read the very value that `node` does, and not one inside it.
fn same_value(node: &Node) -> Vec<usize> {
    match &node.kind {
        Kind::Ref(def) => vec![*def],
        Kind::Union(branches) => branches.iter().flat_map(same_value).collect(),
        _ => Vec::new(),
    }
}
