//! Where a shape contains itself, and where that makes serde read one value many times.

use std::collections::HashSet;

use super::{Flat, Kind, Node, Object, Prop, Rest, Shape};

/// A union with two branches that both lead back to it, and that no tag tells apart.
pub(crate) struct Fork<'a> {
    pub(crate) union: &'a Node,
    /// Two branches lead back through the same place, so each level can double serde's work on a
    /// valid reply.
    pub(crate) doubles: bool,
}

impl Shape {
    /// Whether some definition contains itself, so that a value can be of any depth.
    pub(crate) fn is_recursive(&self) -> bool {
        !self.recursive_defs().is_empty()
    }

    /// The definitions that contain themselves.
    pub(crate) fn recursive_defs(&self) -> HashSet<usize> {
        let users = self.users();
        let contains_itself = |def: &usize| leading_to(*def, &users).contains(def);
        (0..self.defs.len()).filter(contains_itself).collect()
    }

    /// Every fork of the shape.
    pub(crate) fn forks(&self) -> Vec<Fork<'_>> {
        let users = self.users();
        let mut forks = Vec::new();
        for (index, def) in self.defs.iter().enumerate() {
            let back = leading_to(index, &users);
            if !back.contains(&index) {
                continue;
            }
            let mut pending = vec![&def.node];
            while let Some(node) = pending.pop() {
                forks.extend(self.fork(node, &back));
                pending.extend(node.children());
            }
        }
        forks
    }

    /// For each definition, those that refer to it.
    fn users(&self) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.defs.len()];
        for (user, def) in self.defs.iter().enumerate() {
            for used in def.node.references() {
                users[used].push(user);
            }
        }
        users
    }

    /// The fork at `union`, if it is one. `back` has the definitions that lead back to it.
    fn fork<'a>(&'a self, union: &'a Node, back: &HashSet<usize>) -> Option<Fork<'a>> {
        let leaves = self.recursive_leaves(union, back);
        let mut fork = None;
        for (index, first) in leaves.iter().enumerate() {
            for second in &leaves[index + 1..] {
                // Two leaves of one branch belong to a union further in, which has its own turn.
                if first.branch == second.branch || are_told_apart(first.node, second.node) {
                    continue;
                }
                if first.shares_a_way_with(second) {
                    return Some(Fork {
                        union,
                        doubles: true,
                    });
                }
                fork = Some(Fork {
                    union,
                    doubles: false,
                });
            }
        }
        fork
    }

    /// The alternatives of `union` that lead back to it. There are none if it is no union.
    fn recursive_leaves<'a>(
        &'a self,
        union: &'a Node,
        back: &HashSet<usize>,
    ) -> Vec<RecursiveLeaf<'a>> {
        let Kind::Union(branches) = &union.kind else {
            return Vec::new();
        };
        let mut leaves = Vec::new();
        for (branch, branch_node) in branches.iter().enumerate() {
            for node in self.leaves(branch_node) {
                let ways = ways_back(union, node, back);
                if !ways.is_empty() {
                    leaves.push(RecursiveLeaf { branch, node, ways });
                }
            }
        }
        leaves
    }
}

/// An alternative of a union that leads back to that union.
struct RecursiveLeaf<'a> {
    /// The index of the branch that it belongs to.
    branch: usize,
    node: &'a Node,
    ways: Vec<Way<'a>>,
}

impl RecursiveLeaf<'_> {
    fn shares_a_way_with(&self, other: &Self) -> bool {
        self.ways
            .iter()
            .any(|own| other.ways.iter().any(|way| own.meets(way)))
    }
}

/// The definitions from which one or more references lead to `target`.
fn leading_to(target: usize, users: &[Vec<usize>]) -> HashSet<usize> {
    let mut found = HashSet::new();
    let mut pending = users[target].clone();
    while let Some(def) = pending.pop() {
        if found.insert(def) {
            pending.extend(&users[def]);
        }
    }
    found
}

/// A place in a branch that leads back to its union.
enum Way<'a> {
    Field(&'a str),
    Entry,
    Item,
}

impl Way<'_> {
    /// Whether one part of a value can stand in both places.
    fn meets(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Field(first), Self::Field(second)) => first == second,
            (Self::Item, Self::Item) => true,
            (Self::Item, _) | (_, Self::Item) => false,
            (Self::Entry, _) | (_, Self::Entry) => true,
        }
    }
}

/// The places in `leaf` that refer to one of the definitions in `back`.
fn ways_back<'a>(union: &Node, leaf: &'a Node, back: &HashSet<usize>) -> Vec<Way<'a>> {
    let leads_back = |node: &Node| node.references().iter().any(|def| back.contains(def));
    let Kind::Object(Object { props, rest }) = &leaf.kind else {
        return if leads_back(leaf) {
            vec![Way::Item]
        } else {
            Vec::new()
        };
    };
    let mut ways = Vec::new();
    for prop in props {
        // serde reads a named field once, before it tries the variants that are flattened beside it.
        let is_read_once = union.shares_fields && prop.flat == Flat::Named;
        if !is_read_once && leads_back(&prop.node) {
            ways.push(Way::Field(&prop.name));
        }
    }
    if matches!(rest, Rest::Entries(entry) if leads_back(&entry.1)) {
        ways.push(Way::Entry);
    }
    ways
}

/// Whether a tag decides between two branches before either's fields are read.
fn are_told_apart(first: &Node, second: &Node) -> bool {
    let (Kind::Object(first), Kind::Object(second)) = (&first.kind, &second.kind) else {
        return false;
    };
    let is_tag = |prop: &&Prop| prop.tag;
    first.props.iter().filter(is_tag).any(|tag| {
        let mut others = second.props.iter().filter(is_tag);
        others.any(|other| tags_differ(tag, other))
    })
}

fn tags_differ(first: &Prop, second: &Prop) -> bool {
    match (first.variant_name(), second.variant_name()) {
        // Internal tags have one key, and differ in its value.
        (Some(one), Some(other)) => first.name == second.name && one.value != other.value,
        // External tags differ in their key.
        (None, None) => first.name != second.name,
        _ => false,
    }
}
