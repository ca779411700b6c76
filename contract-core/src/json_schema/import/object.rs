//! Reads the members of an object: those that are named, and the rule for the rest.

use std::collections::HashSet;

use serde_json::Value;

use super::Importer;
use crate::json_schema::load::graph::{Graph, Id};
use crate::json_schema::load::subschema::Subschema;
use crate::shape::build::Mark;
use crate::shape::keyword::Keyword;
use crate::shape::{Choice, Kind, Node, Object, Presence, Prop, Rest};

impl Importer<'_> {
    pub(super) fn object(&mut self, sub: &Subschema) -> Node {
        let props = self.props(sub);
        let rest = self.rest(sub, &props);
        Node::of(Kind::Object(Object { props, rest }))
    }

    fn props(&mut self, sub: &Subschema) -> Vec<Prop> {
        let mut props = self.hidden_props(sub);
        let hidden: Vec<_> = props.iter().map(|prop| prop.name.clone()).collect();
        for (name, id) in named_members(self.graph, sub) {
            if hidden.iter().any(|key| key == name) {
                continue;
            }
            let mut node = match id.or(sub.additional) {
                Some(id) => self.node(id),
                None => Node::default(),
            };
            for mark in self.builder.marks_at(&sub.pointer) {
                node.is_verbatim |= matches!(mark, Mark::Verbatim(key) if *key == name);
            }
            if sub.required_names.contains(name) {
                let tag = matches!(&node.kind, Kind::Enum(choices) if choices.len() == 1);
                props.push(Prop {
                    tag,
                    ..Prop::new(name, &[], Presence::Required, node)
                });
            } else if !matches!(node.kind, Kind::Never) {
                props.push(Prop {
                    tag: false,
                    ..Prop::new(name, &[], Presence::Defaulted, node)
                });
            }
        }
        props
    }

    /// Makes the hidden fields of the derived types that stand here. The schema may lack them, so a
    /// stored one is left for its own contract to check.
    fn hidden_props(&self, sub: &Subschema) -> Vec<Prop> {
        let mut props: Vec<Prop> = Vec::new();
        for mark in self.builder.marks_at(&sub.pointer) {
            if let Mark::Hidden(key) = *mark
                && !sub.required_names.contains(key)
                && props.iter().all(|prop| prop.name != key)
            {
                let prop = Prop::new(key, &[], Presence::Defaulted, Node::default());
                props.push(prop.hidden(self.builder));
            }
        }
        props
    }

    /// Reads what the object may hold besides `props`.
    fn rest(&mut self, sub: &Subschema, props: &[Prop]) -> Rest {
        let others = sub.additional.or(sub.unevaluated).map(|id| self.node(id));
        let mut values = Vec::new();
        for (_, id) in sub.patterns.iter().flatten() {
            values.push(self.node(*id));
        }
        let mut key = self.key(sub);
        let is_closed = match others {
            None => self.defaults.closed && sub.properties.is_some(),
            Some(ref others) => matches!(others.kind, Kind::Never),
        };
        match others {
            Some(others) if !is_closed => values.push(others),
            // With no schema for other keys, a single pattern describes every key.
            _ => {
                if let Some([(pattern, _)]) = sub.patterns.as_deref() {
                    key.keywords
                        .push((Keyword::Pattern, pattern.value().clone()));
                }
            }
        }

        if values.is_empty() && is_closed {
            return Rest::Closed;
        }
        let takes_any_value = match values.as_slice() {
            [] => true,
            [only] => matches!(only.kind, Kind::Any),
            _ => false,
        };
        if takes_any_value && !props.is_empty() {
            return Rest::Open;
        }
        let value = if values.is_empty() {
            Node::default()
        } else {
            Node::union(values)
        };
        Rest::Entries(Box::new((key, value)))
    }

    /// Makes the node for the keys: one of the names that `propertyNames` lists, or any string.
    fn key(&self, sub: &Subschema) -> Node {
        if let Some(id) = sub.names
            && let Some(names) = self.written(id)["enum"].as_array()
            && !names.is_empty()
            && names.iter().all(Value::is_string)
        {
            return Node::of(Kind::Enum(names.iter().cloned().map(Choice::of).collect()));
        }
        Node::of(Kind::String(None))
    }
}

/// Lists each key that the subschema names, once, with its schema if it has one. A key that only a
/// condition brings in is listed too, or a model that is held to the shape could never write it.
fn named_members<'a>(graph: &'a Graph, sub: &'a Subschema) -> Vec<(&'a str, Option<Id>)> {
    let dependent = sub.dependent.iter().map(|(_, id)| *id);
    let outcomes = sub.then.into_iter().chain(sub.otherwise).chain(dependent);
    let mut sources = vec![sub];
    sources.extend(
        graph
            .reach(outcomes, Subschema::parts)
            .iter()
            .map(|&id| &graph.subs[id]),
    );

    let mut members = Vec::new();
    for source in sources {
        for (name, id) in source.properties.iter().flatten() {
            members.push((name.as_str(), Some(*id)));
        }
    }
    members.extend(sub.required().map(|name| (name, None)));
    let mut seen = HashSet::new();
    members.retain(|(name, _)| seen.insert(*name));
    members
}
