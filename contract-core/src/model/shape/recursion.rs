//! Where a shape contains itself, and where that makes serde read one value many times.

use std::collections::HashSet;

use super::{Flat, Kind, Node, Object, Rest, Shape};

/// A union with two branches that both lead back to it, and that no tag tells apart.
pub(crate) struct Fork<'a> {
    pub(crate) union: &'a Node,
    /// Two branches lead back through the same place, so each level can double serde's work on a valid reply.
    pub(crate) doubles: bool,
}

impl Shape {
    /// Whether some definition contains itself, so that a value can be of any depth.
    pub(crate) fn is_recursive(&self) -> bool {
        let users = self.users();
        (0..self.defs.len()).any(|def| leading_to(def, &users).contains(&def))
    }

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

    fn fork<'a>(&'a self, union: &'a Node, back: &HashSet<usize>) -> Option<Fork<'a>> {
        let Kind::Union(branches) = &union.kind else {
            return None;
        };
        let mut ways = Vec::new();
        for (branch, node) in branches.iter().enumerate() {
            ways.extend(
                self.leaves(node)
                    .into_iter()
                    .map(|leaf| (branch, leaf, ways_back(union, leaf, back))),
            );
        }
        ways.retain(|(_, _, ways)| !ways.is_empty());
        let mut fork = None;
        for (index, (first_branch, first, first_ways)) in ways.iter().enumerate() {
            for (second_branch, second, second_ways) in &ways[index + 1..] {
                // Two leaves of one branch belong to a union further in, which is looked at by itself.
                if first_branch == second_branch || are_told_apart(first, second) {
                    continue;
                }
                if first_ways
                    .iter()
                    .any(|way| second_ways.iter().any(|other| way.meets(other)))
                {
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
    fn meets(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Field(first), Self::Field(second)) => first == second,
            (Self::Item, Self::Item) => true,
            (Self::Item, _) | (_, Self::Item) => false,
            (Self::Entry, _) | (_, Self::Entry) => true,
        }
    }
}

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
    first.props.iter().filter(|prop| prop.tag).any(|tag| {
        second.props.iter().filter(|prop| prop.tag).any(|other| {
            match (tag.variant_name(), other.variant_name()) {
                (Some(name), Some(other_name)) => {
                    tag.name == other.name && name.value != other_name.value
                }
                (None, None) => tag.name != other.name,
                _ => false,
            }
        })
    })
}
