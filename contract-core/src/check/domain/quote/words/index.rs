//! Narrows down the places of a source at which a value may start.
//!
//! A text's *key* leaves out all that a value and its source may write differently. The places where
//! a quote may begin are sorted into a tree by the bytes of the key that follow them. A branch is
//! made only when a value first leads there, so a few values cost little more than one pass.

use std::sync::{Arc, OnceLock};

use super::fold::{Folded, MAY_BEGIN, WRAPS};
use super::letters::is_dash;
use super::markup::MARKS;

/// So few places are quicker to try than to sort.
pub(super) const FEW: usize = 8;

/// The tree looks at this many bytes of a key at most.
const DEEPEST: usize = 256;

/// A place where a quote may begin: in the key, in the folded text and in the source.
#[derive(Clone, Copy)]
pub(super) struct Start {
    key: u32,
    pub(super) at: u32,
    pub(super) source: u32,
}

pub(super) struct Index {
    key: Vec<u8>,
    pub(super) starts: Vec<Start>,
    root: Node,
}

struct Node {
    /// Indexes of `starts`, in ascending order.
    members: Arc<[u32]>,
    children: OnceLock<Vec<(u8, Node)>>,
}

impl Index {
    pub(super) fn new(folded: &Folded) -> Self {
        let mut starts = Vec::new();
        let mut source_start = folded.source_starts();
        let key = key(folded, |at, key| {
            starts.push(Start {
                key: key as u32,
                at: at as u32,
                source: source_start(at) as u32,
            });
        });
        // A mark may start a quote just before the space of its gap, which that quote's key lacks.
        for start in &mut starts {
            start.key += u32::from(key.get(start.key as usize) == Some(&b' '));
        }
        starts.shrink_to_fit();
        let root = Node::new((0..starts.len() as u32).collect());
        Self { key, starts, root }
    }

    /// Lists, in ascending order, all starts that have `key`, and some others.
    pub(super) fn candidates(&self, key: &[u8]) -> &[u32] {
        let mut node = &self.root;
        for (depth, byte) in key.iter().enumerate().take(DEEPEST) {
            if node.members.len() <= FEW {
                break;
            }
            let children = node.children.get_or_init(|| self.split(node, depth));
            match children.binary_search_by_key(byte, |(byte, _)| *byte) {
                Ok(child) => node = &children[child].1,
                Err(_) => return &[],
            }
        }
        &node.members
    }

    pub(super) fn has_key(&self, start: Start, key: &[u8]) -> bool {
        self.key[start.key as usize..].starts_with(key)
    }

    fn split(&self, node: &Node, depth: usize) -> Vec<(u8, Node)> {
        let mut lists = [const { Vec::new() }; 256];
        for &member in node.members.iter() {
            if let Some(&byte) = self
                .key
                .get(self.starts[member as usize].key as usize + depth)
            {
                lists[usize::from(byte)].push(member);
            }
        }
        // A child with nearly all the members shares its parent's list. Otherwise a source that
        // repeats itself would be copied once for each byte of a value.
        let nearly_all = node.members.len() - node.members.len() / 8;
        let child = |list: Vec<u32>| {
            Node::new(if list.len() > nearly_all {
                Arc::clone(&node.members)
            } else {
                list.into()
            })
        };
        (0..=u8::MAX)
            .zip(lists)
            .filter(|(_, list)| !list.is_empty())
            .map(|(byte, list)| (byte, child(list)))
            .collect()
    }
}

impl Node {
    fn new(members: Arc<[u32]>) -> Self {
        Self {
            members,
            children: OnceLock::new(),
        }
    }
}

/// Writes the key of a text, and tells `on_start` each place where a quote may begin, in the text
/// and in the key.
///
/// The key has no dashes and no marks of Markdown. It has a space only between ASCII words, and not
/// where there is also a dash or the line was merely full.
pub(super) fn key(folded: &Folded, mut on_start: impl FnMut(usize, usize)) -> Vec<u8> {
    let mut key = Vec::with_capacity(folded.text.len());
    let (mut has_space, mut may_join) = (false, false);
    for (at, c) in folded.text.char_indices() {
        if c == ' ' || c == '\n' {
            has_space = true;
            may_join |= folded.has(at, WRAPS);
            continue;
        }
        if folded.has(at, MAY_BEGIN) {
            on_start(at, key.len());
        }
        if is_dash(c) {
            may_join = true;
        } else if !MARKS.contains(&c) {
            let parts_words =
                c.is_ascii_alphanumeric() && key.last().is_some_and(u8::is_ascii_alphanumeric);
            if has_space && !may_join && parts_words {
                key.push(b' ');
            }
            match u8::try_from(c) {
                Ok(byte) if c.is_ascii() => key.push(byte),
                _ => key.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            }
            (has_space, may_join) = (false, false);
        }
    }
    key
}
