//! Merges the fields of two objects, and records how serde shares the keys out among the parts.

use std::mem;

use crate::shape::build::Builder;
use crate::shape::{Flat, Kind, MergeRules, Node, Object, Presence, Prop, Rest};

impl Builder {
    /// One object with the fields of both. Each comes with the node that it was taken out of.
    pub(super) fn both_objects(
        &mut self,
        mut first: Object,
        first_node: &mut Node,
        mut second: Object,
        second_node: &mut Node,
    ) -> Object {
        hide_keys(first_node, &second);
        hide_keys(second_node, &first);
        if first_node.buffered {
            mark_buffered(&mut first);
        }
        if second_node.buffered {
            mark_buffered(&mut second);
        }
        if first_node.is_verbatim {
            mark_verbatim(&mut first);
        }
        if second_node.is_verbatim {
            mark_verbatim(&mut second);
        }
        if let Some(flat) = second_node.flat {
            mark_flattened(&first, &mut second, flat);
            if matches!(second.rest, Rest::Entries(_)) {
                mark_seen_by_map(&mut first);
            }
        }
        for prop in second.props {
            match first.props.iter_mut().find(|same| same.name == prop.name) {
                Some(same) => self.merge_field(same, prop),
                None => first.props.push(prop),
            }
        }
        first.rest = self.both_rests(first.rest, second.rest);
        first
    }

    /// Merges two fields of one name.
    fn merge_field(&mut self, field: &mut Prop, other: Prop) {
        field.node = if self.merge_rules == MergeRules::Flatten {
            Node::unsayable("two flattened fields have this name", "rename one of them")
        } else {
            self.both_later(mem::take(&mut field.node), other.node)
        };
        field.tag |= other.tag;
        if other.presence == Presence::Required {
            field.presence = Presence::Required;
        }
    }

    /// What the merged object does with the keys that neither part names.
    fn both_rests(&self, first: Rest, second: Rest) -> Rest {
        // An imported part that says nothing of its keys takes any. It must not open the part that
        // lists them.
        let gives_way = |rest: &Rest| {
            self.merge_rules == MergeRules::AllOf
                && matches!(rest, Rest::Entries(entry) if matches!(entry.1.kind, Kind::Any))
        };
        match (first, second) {
            (Rest::Closed, other) | (other, Rest::Closed) if gives_way(&other) => Rest::Closed,
            (Rest::Open, other) | (other, Rest::Open) if gives_way(&other) => Rest::Open,
            (entries @ Rest::Entries(_), _) | (_, entries @ Rest::Entries(_)) => entries,
            (Rest::Open, Rest::Open) => Rest::Open,
            (Rest::Closed, _) | (_, Rest::Closed) => Rest::Closed,
        }
    }
}

/// Keeps the keys of `other` from the probes of `part`, whose type does not know them.
fn hide_keys(part: &mut Node, other: &Object) {
    for probe in &mut part.probes {
        probe
            .hidden
            .extend(other.props.iter().map(|prop| prop.name.clone()));
    }
}

fn mark_verbatim(object: &mut Object) {
    for prop in &mut object.props {
        prop.node.is_verbatim = true;
    }
    if let Rest::Entries(entry) = &mut object.rest {
        entry.1.is_verbatim = true;
    }
}

fn mark_buffered(object: &mut Object) {
    for prop in &mut object.props {
        prop.node.buffered = true;
    }
    if let Rest::Entries(entry) = &mut object.rest {
        entry.0.buffered = true;
        entry.1.buffered = true;
    }
}

/// Notes how the fields of `part` are flattened. A flattened map that stands `before` them has
/// already seen their keys.
fn mark_flattened(before: &Object, part: &mut Object, flat: Flat) {
    let follows_map = matches!(before.rest, Rest::Entries(_));
    for prop in &mut part.props {
        if follows_map {
            prop.flat = Flat::Doubled;
        } else if prop.flat != Flat::Doubled {
            prop.flat = flat;
        }
    }
}

/// Notes the keys that the fields `before` a flattened map leave for it to see as well.
fn mark_seen_by_map(before: &mut Object) {
    for prop in &mut before.props {
        if prop.flat == Flat::Left {
            prop.flat = Flat::Doubled;
        }
    }
    if let Rest::Entries(entry) = &mut before.rest {
        entry.0.flat = Some(Flat::Doubled);
    }
}
