//! Titles, defaults and examples. They are told to the model, and are no part of a hash.

use std::sync::LazyLock;

use super::{Kind, Node, Rest, Shape};
use crate::json::{self, Doc, Item, quote};

/// What helps the model with a value, and rules nothing out.
#[derive(Clone)]
pub(crate) enum Annotation {
    Title(String),
    Default(Shown),
    Example(Shown),
}

/// The JSON text of a value.
#[derive(Clone)]
pub(crate) enum Shown {
    Given(String),
    /// The user's code makes the value, so it runs only when a schema is written.
    Made(fn() -> Option<String>),
}

/// Writes a value of `node` for the model, without its hidden fields. Gives `None` for a value
/// that differs each time, such as a new id.
pub(crate) fn show(shape: &Shape, node: &Node, value: &Shown) -> Option<String> {
    let text = match value {
        Shown::Given(text) => text.clone(),
        Shown::Made(make) => {
            let (first, second) = std::panic::catch_unwind(|| (make(), make())).ok()?;
            first.filter(|first| Some(first) == second.as_ref())?
        }
    };
    let doc = Doc::trusted(&text)?;
    Some(without_hidden(shape, &[node], doc.root()))
}

/// Writes `value`, which is of one of `nodes`.
fn without_hidden(shape: &Shape, nodes: &[&Node], value: Item<'_>) -> String {
    let leaves: Vec<_> = nodes.iter().flat_map(|node| shape.leaves(node)).collect();
    let mut parts = Vec::new();
    for (index, item) in value.items().enumerate() {
        let inner = leaves.iter().filter_map(|leaf| match &leaf.kind {
            Kind::Any => Some(*leaf),
            _ => leaf.element(index),
        });
        parts.push(without_hidden(shape, &Vec::from_iter(inner), item));
    }
    for (key, member) in value.members() {
        if let Some(inner) = nodes_of_member(&leaves, &key) {
            let mut written = String::new();
            quote(&key, &mut written);
            parts.push(written + ":" + &without_hidden(shape, &inner, member));
        }
    }
    match value.kind() {
        json::Kind::Array => format!("[{}]", parts.join(",")),
        json::Kind::Object => format!("{{{}}}", parts.join(",")),
        _ => value.raw().to_owned(),
    }
}

/// Lists what the member `key` of one of `leaves` may be. Gives `None` if the model may not write it.
fn nodes_of_member<'a>(leaves: &[&'a Node], key: &str) -> Option<Vec<&'a Node>> {
    static ANY: LazyLock<Node> = LazyLock::new(Node::default);
    let mut nodes = Vec::new();
    for leaf in leaves {
        let Kind::Object(object) = &leaf.kind else {
            nodes.extend(matches!(leaf.kind, Kind::Any).then_some(*leaf));
            continue;
        };
        match (
            object.props.iter().find(|prop| prop.is_named(key)),
            &object.rest,
        ) {
            (Some(prop), _) if prop.is_hidden => return None,
            (Some(prop), _) => nodes.push(&prop.node),
            (None, Rest::Entries(entry)) => nodes.push(&entry.1),
            (None, Rest::Open) => nodes.push(&ANY),
            (None, Rest::Closed) => {}
        }
    }
    (!nodes.is_empty()).then_some(nodes)
}
