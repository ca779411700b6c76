//! Follows a value through the shape of its type, to tell a decimal from any other string.

use crate::json::{self, Item};
use crate::shape::{Kind, Node, Object, Rest, Shape};

/// The nodes that one place of a value may be of. There are none where the type is not known.
#[derive(Default)]
pub(super) struct Place<'s> {
    shape: Option<&'s Shape>,
    nodes: Vec<&'s Node>,
}

impl<'s> Place<'s> {
    pub(super) fn root(shape: &'s Shape) -> Self {
        Self {
            shape: Some(shape),
            nodes: shape.leaves(&shape.root),
        }
    }

    /// Whether a string here is a decimal. Of an untagged enum, the first variant that fits counts.
    pub(super) fn is_decimal(&self) -> bool {
        let mut kinds = self.nodes.iter().map(|node| &node.kind);
        let first =
            kinds.find(|kind| matches!(kind, Kind::Decimal(_) | Kind::String(_) | Kind::Any));
        matches!(first, Some(Kind::Decimal(_)))
    }

    /// Keeps only the variants whose tags `object` has.
    pub(super) fn narrowed_to(&self, object: Item<'_>) -> Self {
        let fits = |node: &&Node| match &node.kind {
            Kind::Object(fields) => self.has_tags(fields, object),
            _ => false,
        };
        Self {
            shape: self.shape,
            nodes: self.nodes.iter().copied().filter(fits).collect(),
        }
    }

    fn has_tags(&self, fields: &Object, object: Item<'_>) -> bool {
        let Some(shape) = self.shape else {
            return false;
        };
        fields.props.iter().filter(|prop| prop.tag).all(|prop| {
            let tag = object.get(&prop.name);
            match &shape.resolve(&prop.node).kind {
                Kind::Enum(choices) if tag.kind() == json::Kind::String => {
                    choices.iter().any(|choice| choice.value == *tag.text())
                }
                _ => tag.exists(),
            }
        })
    }

    pub(super) fn member(&self, key: &str) -> Self {
        self.inner(|node| {
            let Kind::Object(fields) = &node.kind else {
                return None;
            };
            let named = fields.props.iter().find(|prop| prop.name == key);
            match (named, &fields.rest) {
                (Some(prop), _) => Some(&prop.node),
                (None, Rest::Entries(entry)) => Some(&entry.1),
                (None, Rest::Open | Rest::Closed) => None,
            }
        })
    }

    pub(super) fn element(&self, index: usize) -> Self {
        self.inner(|node| node.element(index))
    }

    fn inner(&self, child_of: impl Fn(&'s Node) -> Option<&'s Node>) -> Self {
        let Some(shape) = self.shape else {
            return Self::default();
        };
        let children = self.nodes.iter().filter_map(|node| child_of(node));
        let mut nodes: Vec<&Node> = Vec::new();
        // Several variants may lead to one node, which would multiply at each level.
        for leaf in children.flat_map(|child| shape.leaves(child)) {
            if !nodes.iter().any(|node| std::ptr::eq(*node, leaf)) {
                nodes.push(leaf);
            }
        }
        Self {
            shape: Some(shape),
            nodes,
        }
    }
}
