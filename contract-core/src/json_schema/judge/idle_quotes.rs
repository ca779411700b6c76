//! Refuses an `x-quote` that would look like a rule and check nothing, or that names a property which
//! cannot serve as a source.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use crate::json::stack;
use crate::json::visible::quoted;
use crate::json_schema::load::graph::{Graph, Id, ROOT};
use crate::json_schema::load::subschema::Subschema;
use crate::verdict::SchemaError;

pub(super) fn refuse(graph: &Graph) -> Result<(), SchemaError> {
    if graph.subs.iter().all(|sub| sub.quote.is_none()) {
        return Ok(());
    }
    let all = graph.reach([ROOT], Subschema::successors);
    let conditions = all.iter().flat_map(|&id| {
        let sub = &graph.subs[id];
        [sub.not, sub.condition, sub.names, sub.contains]
    });
    let in_conditions = graph.reach(conditions.flatten(), Subschema::successors);
    let outside_objects = graph.reach([ROOT], same_member);
    let mut known = HashMap::new();
    for &id in &all {
        let sub = &graph.subs[id];
        let is_known = |quote: &Value| quote.is_boolean() || quote.is_string();
        let (problem, fix) = if !sub.quote.as_ref().is_none_or(is_known)
            || matches!(sub.quoted_sibling(), Some("true" | "false"))
        {
            (
                "`x-quote` is not a boolean or the name of a property",
                "write `true`, with no quotes",
            )
        } else if sub.is_quote() && in_conditions.contains(&id) {
            (
                "`x-quote` checks nothing under `if`, `not`, `contains` or `propertyNames`",
                "put it on the schema of a value, and let those refer to a schema without it",
            )
        } else if sub.is_quote()
            && sub.types() != ["null"]
            && !may_hold_quote(graph, id, &mut known)
        {
            (
                "`x-quote` checks nothing here, since only strings and numbers are quotes",
                "ask for the words that say so in a string beside it, and put `x-quote` on that",
            )
        } else if sub.quoted_sibling().is_some() && outside_objects.contains(&id) {
            (
                "`x-quote` names a property, and there is no object around it",
                "write `true`",
            )
        } else {
            continue;
        };
        return Err(SchemaError::new(sub.path_of("x-quote"), problem, fix));
    }
    refuse_bad_siblings(graph, &all)
}

/// The subschemas that still speak of the same member of an object: its parts, and its elements.
fn same_member(sub: &Subschema) -> impl Iterator<Item = Id> {
    let elements = sub.prefix.iter().copied().chain(sub.items);
    sub.parts().chain(elements).chain(sub.unevaluated_items)
}

/// Whether a value of this schema may be or hold a string or a number.
fn may_hold_quote(graph: &Graph, id: Id, known: &mut HashMap<Id, bool>) -> bool {
    if let Some(&answer) = known.get(&id) {
        return answer;
    }
    known.insert(id, true);
    let sub = &graph.subs[id];
    let mut holds = |id: Id| stack::deeper(|| may_hold_quote(graph, id, known));
    let types = sub.types();
    let by_type = types.is_empty()
        || types.iter().any(|name| match *name {
            "boolean" | "null" => false,
            "array" => sub.items.is_none() || sub.children().any(&mut holds),
            "object" => {
                let has_more =
                    sub.rules_other_keys() && sub.additional.is_none_or(|id| !graph.subs[id].never);
                sub.properties.is_none()
                    || has_more
                    || sub.parts().chain(sub.children()).any(&mut holds)
            }
            _ => true,
        });
    let mut listed = sub.listed_values().peekable();
    let by_value = listed.peek().is_none() || listed.any(|it| !it.is_boolean() && !it.is_null());
    let mut unions = [&sub.any_of, &sub.one_of].into_iter();
    let by_branch =
        unions.all(|branches| branches.is_empty() || branches.iter().any(|&id| holds(id)));
    // Each part of an object has only some of its properties.
    let mut parts = sub.reference.iter().chain(&sub.all_of);
    let by_part = parts.clone().all(|&id| holds(id))
        || (sub.properties.is_some() || sub.all_of.len() > 1)
            && parts.all(|&id| graph.subs[id].types() != ["boolean"]);
    let answer = !sub.never && by_type && by_value && by_branch && by_part;
    known.insert(id, answer);
    answer
}

fn refuse_bad_siblings(graph: &Graph, all: &BTreeSet<Id>) -> Result<(), SchemaError> {
    if graph.subs.iter().all(|sub| sub.quoted_sibling().is_none()) {
        return Ok(());
    }
    let quotes = all.iter().copied().filter(|&id| graph.subs[id].is_quote());
    let in_quotes = graph.reach(quotes, Subschema::successors);
    let mut wholes = vec![Vec::new(); graph.subs.len()];
    for &id in all {
        graph.subs[id]
            .parts()
            .for_each(|part| wholes[part].push(id));
    }
    for &id in all {
        let sub = &graph.subs[id];
        let is_element = |child: &Id| sub.items == Some(*child) || sub.prefix.contains(child);
        let members = graph.reach(
            sub.children().filter(|child| !is_element(child)),
            same_member,
        );
        let mut object = None;
        for member in members.into_iter().map(|id| &graph.subs[id]) {
            let Some(name) = member.quoted_sibling() else {
                continue;
            };
            let object = object.get_or_insert_with(|| Object::around(graph, id, &wholes));
            if let Some((problem, fix)) = object.fault_of(name, in_quotes.contains(&id)) {
                let problem = format!("`x-quote` names {}, which {problem}", quoted(name));
                return Err(SchemaError::new(member.path_of("x-quote"), problem, fix));
            }
        }
    }
    Ok(())
}

/// All the subschemas that may describe one object.
struct Object<'a> {
    graph: &'a Graph,
    parts: BTreeSet<Id>,
}

impl<'a> Object<'a> {
    /// `wholes` has, for each subschema, those that it is a part of.
    fn around(graph: &'a Graph, id: Id, wholes: &[Vec<Id>]) -> Self {
        let mut around = BTreeSet::new();
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            if around.insert(id) {
                pending.extend(&wholes[id]);
            }
        }
        // Another branch of a union describes another object.
        let required = graph.reach(around, |sub| {
            sub.reference.iter().chain(&sub.all_of).copied()
        });
        let mut parts = graph.reach([id], Subschema::parts);
        parts.extend(required);
        Self { graph, parts }
    }

    /// Gives the subschemas that may apply to the property `name`.
    fn property(&self, name: &str) -> Vec<&'a Subschema> {
        let graph = self.graph;
        let own = self
            .parts
            .iter()
            .filter_map(|&id| graph.subs[id].by_name.get(name));
        let ids = graph.reach(own.copied(), Subschema::parts);
        ids.into_iter().map(|id| &graph.subs[id]).collect()
    }

    fn fault_of(&self, name: &str, is_all_quoted: bool) -> Option<(&'static str, &'static str)> {
        let subs = self.property(name);
        let types: Vec<_> = subs.iter().flat_map(|sub| sub.types()).collect();
        if subs.is_empty() {
            Some((
                "is no property beside it",
                "name a property of the same object",
            ))
        } else if !types.is_empty() && !types.contains(&"string") {
            Some(("is no string", "name the property that holds the words"))
        } else if !is_all_quoted && !subs.iter().any(|sub| sub.is_quote()) {
            Some((
                "is no quote itself, so the model could make it up",
                "give that property `\"x-quote\": true`",
            ))
        } else if self.leads_back(name) {
            Some((
                "leads back to itself",
                "give one of them `\"x-quote\": true`",
            ))
        } else {
            None
        }
    }

    fn leads_back(&self, name: &str) -> bool {
        let named_by = |name: &str| {
            self.property(name)
                .into_iter()
                .filter_map(Subschema::quoted_sibling)
        };
        let mut seen = BTreeSet::new();
        let mut pending = Vec::from_iter(named_by(name));
        while let Some(next) = pending.pop() {
            if seen.insert(next) {
                pending.extend(named_by(next));
            }
        }
        seen.contains(name)
    }
}
