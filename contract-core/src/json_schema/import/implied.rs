//! Gives a node that has only keywords the types that they imply, so that a model is asked for no
//! value that the check then rejects.

use std::mem;

use super::own::applies_to;
use crate::json_schema::vocabulary::type_implied_by;
use crate::shape::build::Builder;
use crate::shape::{Kind, Node, Rest};

/// This must follow the merge, since another part may state the type.
pub(crate) fn imply_types(builder: &mut Builder) {
    let mut pending: Vec<_> = builder.defs.iter_mut().map(|def| &mut def.node).collect();
    while let Some(node) = pending.pop() {
        if matches!(node.kind, Kind::Any) {
            imply_type(node);
            continue;
        }
        match &mut node.kind {
            Kind::Array { item, .. } => pending.push(item),
            Kind::Tuple(nodes) | Kind::Union(nodes) => pending.extend(nodes),
            Kind::Object(object) => {
                pending.extend(object.props.iter_mut().map(|prop| &mut prop.node));
                if let Rest::Entries(entry) = &mut object.rest {
                    pending.push(&mut entry.1);
                }
            }
            _ => {}
        }
    }
}

fn imply_type(node: &mut Node) {
    let keywords = node.keywords.iter();
    let mut types: Vec<_> = keywords
        .filter_map(|(keyword, value)| type_implied_by(keyword.name(), value))
        .collect();
    types.sort_unstable();
    types.dedup();
    if types.is_empty() {
        return;
    }
    let keywords = mem::take(&mut node.keywords);
    let branches = types.into_iter().map(|name| {
        let mut branch = any_value_of(name);
        let applying = keywords.iter().filter(|(it, _)| applies_to(*it, name));
        branch.keywords.extend(applying.cloned());
        branch
    });
    let mut typed = Node::union(branches.collect());
    typed.absorb(node);
    *node = typed;
}

fn any_value_of(type_name: &str) -> Node {
    let string = Node::of(Kind::String(None));
    match type_name {
        "number" => Node::of(Kind::Number { single: false }),
        "string" => string,
        "array" => Node::list(Node::default(), None),
        _ => Node::map(string, Node::default()),
    }
}
