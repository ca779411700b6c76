//! Makes one shape of several that describe the same value: `flatten`, an internal tag, `allOf`.
//!
//! `settle.rs` goes through the definitions and finds the parts to merge. This file merges two
//! nodes by their kinds, and `objects.rs` merges the fields of two objects.

mod objects;
mod settle;

use std::mem;

use super::build::Builder;
use super::{Choice, Kind, Node, Object, Prop, Test, kind_of};

/// Whose rules decide what two parts make together.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MergeRules {
    /// Those of serde for `flatten` and internal tags, which hold in a derived type.
    Flatten,
    /// Those of JSON Schema for `allOf`, which hold in an imported schema.
    AllOf,
}

impl Builder {
    /// The shape of a value that has both shapes.
    fn both(&mut self, first: Node, second: Node) -> Node {
        // A part that asks for nothing leaves a reference unopened, so that recursion stays finite.
        // A flattened `Value` does ask for something: it takes the keys that are left over.
        if asks_for_nothing(&first) {
            return absorbing(second, &first);
        }
        if asks_for_nothing(&second) && self.merge_rules == MergeRules::AllOf {
            return absorbing(first, &second);
        }
        let first = self.opened(first);
        let second = self.opened(second);
        self.both_opened(first, second)
    }

    /// A copy of what `node` refers to.
    fn opened(&self, mut node: Node) -> Node {
        while let Kind::Ref(def) = node.kind {
            node = absorbing(self.defs[def].node.clone(), &node);
        }
        node
    }

    fn both_opened(&mut self, mut first: Node, mut second: Node) -> Node {
        let kind = match (mem::take(&mut first.kind), mem::take(&mut second.kind)) {
            (Kind::Union(branches), kind) => {
                second.kind = kind;
                return self.spread(branches, &first, |builder, branch| {
                    builder.both(branch, second.clone())
                });
            }
            (kind, Kind::Union(branches)) => {
                first.kind = kind;
                return self.spread(branches, &second, |builder, branch| {
                    builder.both(first.clone(), branch)
                });
            }
            (Kind::Object(one), Kind::Object(other)) => {
                Kind::Object(self.both_objects(one, &mut first, other, &mut second))
            }
            (kind @ Kind::Object(_), other) if self.merge_rules == MergeRules::Flatten => {
                first.kind = kind;
                return self.flatten_into(first, other, second);
            }
            (one, other) => self.both_kinds(one, other),
        };
        second.unsure |= matches!(&kind, Kind::Object(object) if object.has_doubled_keys());
        second.kind = kind;
        // What is verbatim, buffered or flattened has been marked field by field, so the whole is not.
        Node {
            is_verbatim: false,
            buffered: false,
            flat: None,
            ..absorbing(second, &first)
        }
    }

    /// The kind of a value that has both kinds, where neither is a union and not both are objects.
    fn both_kinds(&mut self, first: Kind, second: Kind) -> Kind {
        match (first, second) {
            (Kind::Any, kind) | (kind, Kind::Any) => kind,
            (Kind::Enum(mut choices), Kind::Enum(others)) => {
                choices.retain(|choice| others.iter().any(|other| other.value == choice.value));
                enum_or_never(choices)
            }
            (Kind::Enum(mut choices), kind) | (kind, Kind::Enum(mut choices)) => {
                choices.retain(|choice| kind.takes_itself(kind_of(&choice.value)));
                enum_or_never(choices)
            }
            (Kind::Array { item, length }, Kind::Array { item: other, .. }) => Kind::Array {
                item: Box::new(self.both_later(*item, *other)),
                length,
            },
            (tuple @ Kind::Tuple(_), Kind::Array { .. })
            | (Kind::Array { .. }, tuple @ Kind::Tuple(_)) => tuple,
            (integer @ Kind::Integer(_), Kind::Number { .. })
            | (Kind::Number { .. }, integer @ Kind::Integer(_)) => integer,
            (first, second) if mem::discriminant(&first) == mem::discriminant(&second) => first,
            _ => Kind::Never,
        }
    }

    /// Two shapes of a value further in. Their merge waits, since they may lead back here.
    fn both_later(&mut self, first: Node, second: Node) -> Node {
        if matches!((&first.kind, &second.kind), (Kind::Ref(one), Kind::Ref(other)) if one == other)
        {
            first
        } else if asks_for_nothing(&first) {
            absorbing(second, &first)
        } else if asks_for_nothing(&second) {
            absorbing(first, &second)
        } else {
            self.all(vec![first, second])
        }
    }

    /// A union of `merge` applied to each of the `branches` that were taken out of `union`.
    fn spread(
        &mut self,
        branches: Vec<Node>,
        union: &Node,
        merge: impl Fn(&mut Self, Node) -> Node,
    ) -> Node {
        // The probes move down into the branches, where the other part's keys can be hidden from
        // them. So do the marks that the merge of two objects reads.
        let moved_down = Node {
            probes: union.probes.clone(),
            is_verbatim: union.is_verbatim,
            buffered: union.buffered,
            flat: union.flat,
            ..Node::default()
        };
        let left_above = Node {
            probes: Vec::new(),
            is_verbatim: false,
            buffered: false,
            flat: None,
            shares_fields: union.shares_fields || union.flat.is_some(),
            ..union.clone()
        };
        let merged = branches
            .into_iter()
            .map(|branch| merge(self, absorbing(branch, &moved_down)))
            .filter(Node::counts_as_branch);
        absorbing(Node::union(merged.collect()), &left_above)
    }

    /// Flattens a Rust type that is no object into `object`. `kind` was taken out of `part`.
    fn flatten_into(&mut self, object: Node, kind: Kind, mut part: Node) -> Node {
        let as_object = match kind {
            // A flattened `None` or unit adds no key. serde also gives `None` for a value that it
            // failed to read, so its verdict cannot be relied on.
            Kind::Null => {
                part.probes
                    .retain(|probe| !matches!(probe.test, Test::Present(_)));
                Node {
                    unsure: true,
                    ..Node::of(Kind::Object(Object::default()))
                }
            }
            Kind::Any => Node::map(Node::of(Kind::String(None)), Node::default()),
            Kind::Enum(choices) => Node::union(choices.iter().filter_map(unit_variant).collect()),
            _ => {
                let problem = "a flattened field, or the content of an internally tagged variant, must be an object";
                return Node::unsayable(problem, "give it a field of its own");
            }
        };
        self.both(object, absorbing(as_object, &part))
    }
}

/// `node`, with all that `other` says beside its kind.
fn absorbing(mut node: Node, other: &Node) -> Node {
    node.absorb(other);
    node
}

fn asks_for_nothing(node: &Node) -> bool {
    matches!(node.kind, Kind::Any) && node.keywords.is_empty()
}

fn enum_or_never(choices: Vec<Choice>) -> Kind {
    if choices.is_empty() {
        Kind::Never
    } else {
        Kind::Enum(choices)
    }
}

/// A flattened unit variant, which serde reads from `{"Name": null}`.
fn unit_variant(choice: &Choice) -> Option<Node> {
    let tag = Prop::tag(choice.value.as_str()?, choice.aliases, Node::null());
    Some(Node::object(vec![tag]))
}

#[cfg(test)]
mod tests;
