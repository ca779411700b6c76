//! Many paths, kept as a tree so that they share their starts.
//!
//! A reply can have a value for every two bytes, each under a hundred long keys. Written out, their
//! paths would take thousands of times the reply's size. Here each takes eight bytes.

use std::cmp::Ordering;
use std::fmt::Write;

use super::path::{KeySegment, Path};
use super::visible::KEY_LENGTH;

/// Keys that agree in this many bytes are written alike, since a path shows only a key's start.
const TELLING_BYTES: usize = 4 * (KEY_LENGTH + 1);

/// The bit that marks a step as a key. The others then give its place in the list of keys.
const IS_KEY: u32 = 1 << 31;

/// One path of a tree. Ids count up from that of the root, and a parent's is below its child's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PathId(u32);

impl PathId {
    pub(crate) const ROOT: Self = Self(0);

    /// Undoes [`index`](Self::index).
    pub(crate) fn from_index(index: u32) -> Self {
        Self(index)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
struct Node {
    parent: PathId,
    step: u32,
}

/// The last part of a path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step<'a> {
    Index(usize),
    /// A key as a path writes it, with its dot or its brackets.
    Key(&'a str),
}

#[derive(Clone, Default)]
pub(crate) struct PathTree {
    /// All paths but the root.
    nodes: Vec<Node>,
    /// The written keys, one after the other, and where each ends.
    keys: String,
    key_ends: Vec<usize>,
    /// The way to the path that was last added, with the start of each key as it came.
    last: Vec<(PathId, Vec<u8>)>,
}

impl PathTree {
    /// Adds a path. It shares its start with the one before, so a walk that goes back to an earlier
    /// branch adds that a second time.
    pub(crate) fn add(&mut self, path: &Path<'_>) -> PathId {
        self.add_with_depth(path).0
    }

    fn add_with_depth(&mut self, path: &Path<'_>) -> (PathId, usize) {
        match *path {
            Path::Root => (PathId::ROOT, 0),
            Path::Key(parent, key) => self.add_key(parent, key),
            Path::Index(parent, index) => self.add_index(parent, index),
            Path::Entry(parent, key) => self.add_key(parent, &key()),
            Path::Element(parent, index) => self.add_index(parent, index()),
        }
    }

    fn add_key(&mut self, parent: &Path<'_>, key: &str) -> (PathId, usize) {
        let (parent, depth) = self.add_with_depth(parent);
        let start = &key.as_bytes()[..key.len().min(TELLING_BYTES)];
        if let Some((id, earlier)) = self.last.get(depth)
            && self.node(*id).step >= IS_KEY
            && earlier == start
        {
            return (*id, depth + 1);
        }
        let step = IS_KEY | self.key_ends.len() as u32;
        let _ = write!(self.keys, "{}", KeySegment(key));
        push_sparingly(&mut self.key_ends, self.keys.len());
        self.branch(depth, Node { parent, step }, start.to_vec())
    }

    fn add_index(&mut self, parent: &Path<'_>, index: usize) -> (PathId, usize) {
        let (parent, depth) = self.add_with_depth(parent);
        let step = index.min(IS_KEY as usize - 1) as u32;
        match self.last.get(depth) {
            Some((id, _)) if self.node(*id).step == step => (*id, depth + 1),
            _ => self.branch(depth, Node { parent, step }, Vec::new()),
        }
    }

    /// Leaves the last path after `depth` steps.
    fn branch(&mut self, depth: usize, node: Node, key: Vec<u8>) -> (PathId, usize) {
        push_sparingly(&mut self.nodes, node);
        let id = PathId(self.nodes.len() as u32);
        self.last.truncate(depth);
        self.last.push((id, key));
        (id, depth + 1)
    }

    /// The root has no node, so it gets one that leads back to itself.
    fn node(&self, id: PathId) -> Node {
        let node = id.index().checked_sub(1).and_then(|at| self.nodes.get(at));
        node.copied().unwrap_or(Node {
            parent: PathId::ROOT,
            step: 0,
        })
    }

    pub(crate) fn parent(&self, id: PathId) -> Option<PathId> {
        (id != PathId::ROOT).then(|| self.node(id).parent)
    }

    /// Whether the path is that of an element of an array.
    pub(crate) fn is_index(&self, id: PathId) -> bool {
        id != PathId::ROOT && self.node(id).step < IS_KEY
    }

    /// Whether the path is that of one of the first `count` elements of an array.
    pub(crate) fn is_among_first(&self, count: u32, id: PathId) -> bool {
        self.is_index(id) && self.node(id).step < count
    }

    fn step(&self, id: PathId) -> Step<'_> {
        let step = self.node(id).step;
        if step < IS_KEY {
            return Step::Index(step as usize);
        }
        let key = (step - IS_KEY) as usize;
        let start = key.checked_sub(1).map_or(0, |last| self.key_ends[last]);
        Step::Key(&self.keys[start..self.key_ends[key]])
    }

    /// Gives a path as a violation would have it.
    pub(crate) fn written(&self, mut id: PathId) -> String {
        let mut steps = Vec::new();
        while id != PathId::ROOT {
            steps.push(self.step(id));
            id = self.node(id).parent;
        }
        let mut out = String::from('$');
        for step in steps.into_iter().rev() {
            match step {
                Step::Index(index) => drop(write!(out, "[{index}]")),
                Step::Key(key) => out.push_str(key),
            }
        }
        out
    }

    /// Orders two paths step by step. They are equal if they are written alike.
    pub(crate) fn compare(&self, mut first: PathId, mut second: PathId) -> Ordering {
        let (mut first_steps, mut second_steps) = (Vec::new(), Vec::new());
        // Only the steps below the nearest common ancestor can differ.
        while first != second {
            let (id, steps) = if first.0 > second.0 {
                (&mut first, &mut first_steps)
            } else {
                (&mut second, &mut second_steps)
            };
            steps.push(self.step(*id));
            *id = self.node(*id).parent;
        }
        first_steps.iter().rev().cmp(second_steps.iter().rev())
    }
}

/// A finished tree, in which a written path can be looked up.
#[derive(Clone)]
pub(crate) struct PathIndex {
    tree: PathTree,
    /// All paths but the root, by their parent and then by their last step.
    sorted: Vec<PathId>,
}

impl PathIndex {
    pub(crate) fn new(tree: PathTree) -> Self {
        let mut sorted: Vec<_> = (1..=tree.nodes.len() as u32).map(PathId).collect();
        sorted.sort_unstable_by_key(|&id| (tree.node(id).parent.0, tree.step(id)));
        Self { tree, sorted }
    }

    /// Finds each path that is written as `path`. There can be several, since long keys are cut.
    pub(crate) fn find(&self, path: &str) -> Vec<PathId> {
        let Some(mut rest) = path.strip_prefix('$') else {
            return Vec::new();
        };
        let mut found = vec![PathId::ROOT];
        while !rest.is_empty() && !found.is_empty() {
            let Some((step, after)) = first_step(rest) else {
                return Vec::new();
            };
            let children = found.iter().flat_map(|&id| self.children(id, step));
            found = children.copied().collect();
            rest = after;
        }
        found
    }

    fn children(&self, parent: PathId, step: Step<'_>) -> &[PathId] {
        let order = |&id: &PathId| {
            let own = (self.tree.node(id).parent.0, self.tree.step(id));
            own.cmp(&(parent.0, step))
        };
        let start = self.sorted.partition_point(|id| order(id).is_lt());
        let end = self.sorted.partition_point(|id| order(id).is_le());
        &self.sorted[start..end]
    }
}

/// Splits the first step off the rest of a written path.
fn first_step(steps: &str) -> Option<(Step<'_>, &str)> {
    let length = if let Some(name) = steps.strip_prefix('.') {
        1 + name.find(['.', '[']).unwrap_or(name.len())
    } else if steps.starts_with("[\"") {
        super::lexeme::string(steps.as_bytes(), 1).ok()?.end + 1
    } else {
        let (index, rest) = steps.strip_prefix('[')?.split_once(']')?;
        return Some((Step::Index(index.parse().ok()?), rest));
    };
    let (key, rest) = steps.split_at_checked(length)?;
    Some((Step::Key(key), rest))
}

/// Pushes to a list that has an entry for each value of a reply. The list grows by a quarter at a
/// time, where doubling would leave as much room unused as the entries take.
pub(crate) fn push_sparingly<T>(list: &mut Vec<T>, entry: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 4 + 8);
    }
    list.push(entry);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_written_compared_and_found_as_its_text_is() {
        let long = "é".repeat(200);
        let keys = ["a", "", "a.b", "\"]\\", "\n", &long, &long[..120], "a"];
        let mut tree = PathTree::default();
        let mut added = Vec::new();
        for key in keys {
            let member = Path::Root.key(key);
            for path in [member.index(0), member.key(key), member.index(10), member] {
                added.push((tree.add(&path), path.written()));
            }
        }
        let index = PathIndex::new(tree.clone());
        for (id, text) in &added {
            assert_eq!(tree.written(*id), *text);
            for (other, other_text) in &added {
                assert_eq!(tree.compare(*id, *other).is_eq(), text == other_text);
                assert_eq!(index.find(text).contains(other), text == other_text);
            }
        }
        for absent in ["", "a", "$a", "$.", "$.a[1]", "$.a[", "$[\"", "$[\"\""] {
            assert_eq!(index.find(absent), []);
        }
    }
}
