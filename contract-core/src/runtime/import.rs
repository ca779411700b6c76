//! From a JSON Schema document to a shape. What a shape has no place for stays a keyword.

use std::collections::HashMap;

use serde_json::Value;

use crate::model::keyword::Keyword;
use crate::model::shape::build::Builder;
use crate::model::shape::{Choice, Kind, Node, Object, Presence, Prop, Rest};
use crate::runtime::schema::graph::{Graph, Id, Sub};
use crate::runtime::schema::laxness::subject;

pub(crate) fn import(builder: &mut Builder, document: &Value, graph: &Graph, closed: bool) -> Node {
    builder.keyword_compiler = Some(&super::keywords::Keywords);
    let first = builder.defs.len();
    let mut importer = Importer {
        builder,
        document,
        graph,
        closed,
        defs: HashMap::new(),
        pending: Vec::new(),
    };
    let root = importer.reference(0);
    while let Some((id, def)) = importer.pending.pop() {
        importer.builder.defs[def].node = importer.node(id);
    }
    builder.merge_from(first, false);
    root
}

struct Importer<'a> {
    builder: &'a mut Builder,
    document: &'a Value,
    graph: &'a Graph,
    closed: bool,
    defs: HashMap<Id, usize>,
    pending: Vec<(Id, usize)>,
}

impl Importer<'_> {
    fn reference(&mut self, id: Id) -> Node {
        let def = *self.defs.entry(id).or_insert_with(|| {
            let name = self.graph.subs[id]
                .pointer
                .rsplit('/')
                .next()
                .filter(|name| !name.is_empty());
            let def = self.builder.define(name.unwrap_or("Root"), Node::default());
            self.pending.push((id, def));
            def
        });
        Node::of(Kind::Ref(def))
    }

    /// A subschema, or what it refers to.
    fn target(&self, id: Id) -> &Sub {
        &self.graph.subs[self.graph.subs[id].reference.unwrap_or(id)]
    }

    /// That target as the document has it.
    fn written(&self, id: Id) -> &Value {
        self.document
            .pointer(&self.target(id).pointer)
            .unwrap_or(&Value::Null)
    }

    fn nodes(&mut self, ids: &[Id]) -> Vec<Node> {
        ids.iter().map(|&id| self.node(id)).collect()
    }

    fn node(&mut self, id: Id) -> Node {
        crate::json::stack::deeper(|| self.with_parts(id))
    }

    /// What a subschema says, together with the parts that it refers to.
    fn with_parts(&mut self, id: Id) -> Node {
        let sub = &self.graph.subs[id];
        // zod writes `{"not": {}}` for a missing value.
        if sub.never
            || sub.not.is_some_and(|not| {
                *self.written(not) == true || *self.written(not) == serde_json::json!({})
            })
        {
            return Node::of(Kind::Never);
        }
        let own = self.own(sub);
        let mut parts = Vec::from_iter(sub.reference.map(|target| self.reference(target)));
        parts.extend(self.nodes(&sub.all_of));
        for branches in [&sub.any_of, &sub.one_of]
            .into_iter()
            .filter(|branches| !branches.is_empty())
        {
            let mut branches = self.nodes(branches);
            branches.retain(Node::counts_as_branch);
            parts.push(Node::union(branches));
        }
        if parts.is_empty() || !matches!(own.kind, Kind::Any) || !own.keywords.is_empty() {
            parts.insert(0, own);
        }
        let mut node = if parts.len() == 1 {
            parts.remove(0)
        } else {
            self.builder.all(parts)
        };
        if sub.one_of.len() > 1 && !self.is_tagged(&sub.one_of) {
            node.tell("must match exactly one of the alternatives");
        }
        match sub.plain.get("description").and_then(Value::as_str) {
            Some(text) => node.doc(text),
            None => node,
        }
    }

    /// Whether each branch has a constant of its own, so that no value can match two.
    fn is_tagged(&self, branches: &[Id]) -> bool {
        let constant = |id: Id| constants(self.target(id)).is_some();
        branches.iter().all(|&id| {
            constant(id)
                || self
                    .target(id)
                    .properties
                    .iter()
                    .flatten()
                    .any(|(_, id)| constant(*id))
        })
    }

    /// What a subschema says itself, without the parts that it refers to.
    fn own(&mut self, sub: &Sub) -> Node {
        let written = self
            .document
            .pointer(&sub.pointer)
            .and_then(Value::as_object);
        // What a `$ref` hides is not checked, so the model is not told of it.
        let written = if sub.hides_keywords { None } else { written }
            .into_iter()
            .flatten();
        let is_kept = |keyword, value: &Value| match keyword {
            // These two become the node's kind.
            Keyword::Enum | Keyword::Const => false,
            Keyword::UniqueItems | Keyword::ExclusiveMinimum | Keyword::ExclusiveMaximum => {
                *value != false
            }
            _ => true,
        };
        let keywords: Vec<_> = written
            .filter_map(|(name, value)| Some((Keyword::from_name(name)?, value)))
            .filter(|(keyword, value)| is_kept(*keyword, value))
            .map(|(keyword, value)| match (keyword, sub.names) {
                (Keyword::PropertyNames, Some(names)) => (keyword, self.written(names).clone()),
                _ => (keyword, value.clone()),
            })
            .collect();
        let mut types = sub.types();
        if let Some(mut values) = constants(sub) {
            let named = |value: &Value| types.contains(&crate::model::shape::kind_of(value).name());
            values.retain(|value| {
                types.is_empty()
                    || named(value)
                    || (value.is_number() && types.contains(&"integer"))
            });
            let choices: Vec<_> = values.into_iter().map(Choice::of).collect();
            return Node {
                keywords,
                ..Node::of(if choices.is_empty() {
                    Kind::Never
                } else {
                    Kind::Enum(choices)
                })
            };
        }
        if types.is_empty() {
            if sub.properties.is_some()
                || sub.additional.is_some()
                || sub.required().next().is_some()
            {
                types.push("object");
            } else if sub.items.is_some() || !sub.prefix.is_empty() {
                types.push("array");
            } else {
                return Node {
                    keywords,
                    ..Node::default()
                };
            }
        }
        let each = |name: &str| {
            let general = if name == "integer" { "number" } else { name };
            let applies = |keyword: &Keyword| {
                subject(keyword.name()).map_or(name != "null", |(kind, _)| kind == general)
            };
            let mut node = self.typed(name, sub);
            node.keywords.extend(
                keywords
                    .iter()
                    .filter(|(keyword, _)| applies(keyword))
                    .cloned(),
            );
            node
        };
        Node::union(types.into_iter().map(each).collect())
    }

    fn typed(&mut self, name: &str, sub: &Sub) -> Node {
        match name {
            "null" => Node::null(),
            "boolean" => Node::of(Kind::Boolean),
            "integer" => Node::of(Kind::Integer(None)),
            "number" => {
                // schemars gives an `f32` this format, and serde would make infinity of a number beyond it.
                let format = sub.plain.get("format").and_then(Value::as_str);
                Node::of(Kind::Number {
                    single: format == Some("float"),
                })
            }
            "string" => Node::of(Kind::String(None)),
            "array" if sub.prefix.is_empty() => {
                Node::list(sub.items.map(|id| self.node(id)).unwrap_or_default(), None)
            }
            "array"
                if sub.plain.get("minItems").and_then(Value::as_u64)
                    > Some(sub.prefix.len() as u64) =>
            {
                Node::unsayable(
                    "a tuple cannot be sent with more items after it",
                    "put the rest in a list of its own",
                )
            }
            "array" => Node::tuple(self.nodes(&sub.prefix)),
            _ => self.object(sub),
        }
    }

    fn object(&mut self, sub: &Sub) -> Node {
        let mut props: Vec<Prop> = Vec::new();
        let outcomes = sub
            .then
            .into_iter()
            .chain(sub.otherwise)
            .chain(sub.dependent.iter().map(|(_, id)| *id));
        let outcomes = self.graph.reach(outcomes, Sub::parts);
        let conditional = outcomes
            .iter()
            .flat_map(|&id| self.graph.subs[id].properties.iter().flatten());
        let declared = sub
            .properties
            .iter()
            .flatten()
            .map(|(name, id)| (&**name, Some(*id)));
        let others = conditional
            .map(|(name, id)| (&**name, Some(*id)))
            .chain(sub.required().map(|name| (name, None)));
        let required: std::collections::HashSet<_> = sub.required().collect();
        let mut seen = std::collections::HashSet::new();
        for (name, id) in declared
            .chain(others)
            .filter(|(name, _)| seen.insert(*name))
        {
            let node = id
                .or(sub.additional)
                .map(|id| self.node(id))
                .unwrap_or_default();
            let presence = if required.contains(name) {
                Presence::Required
            } else {
                Presence::Defaulted
            };
            let tag = presence == Presence::Required
                && matches!(&node.kind, Kind::Enum(only) if only.len() == 1);
            if presence == Presence::Required || !matches!(node.kind, Kind::Never) {
                props.push(Prop {
                    tag,
                    ..Prop::new(name, &[], presence, node)
                });
            }
        }
        let names = sub.names.and_then(|id| self.written(id)["enum"].as_array());
        let mut key = Node::of(
            match names.filter(|names| !names.is_empty() && names.iter().all(Value::is_string)) {
                Some(names) => Kind::Enum(names.iter().cloned().map(Choice::of).collect()),
                None => Kind::String(None),
            },
        );
        let others = sub.additional.or(sub.unevaluated).map(|id| self.node(id));
        let mut values: Vec<_> = sub
            .patterns
            .iter()
            .flatten()
            .map(|(_, id)| self.node(*id))
            .collect();
        if let (Some([(pattern, _)]), None | Some(Kind::Never)) =
            (sub.patterns.as_deref(), others.as_ref().map(|n| &n.kind))
        {
            key.keywords
                .push((Keyword::Pattern, pattern.value().clone()));
        }
        let closed = others
            .as_ref()
            .map_or(self.closed && sub.properties.is_some(), |n| {
                matches!(n.kind, Kind::Never)
            });
        values.extend(others.filter(|_| !closed));
        let rest = match &values[..] {
            [] if closed => Rest::Closed,
            []
            | [
                Node {
                    kind: Kind::Any, ..
                },
            ] if !props.is_empty() => Rest::Open,
            [] => Rest::Entries(Box::new((key, Node::default()))),
            _ => Rest::Entries(Box::new((key, Node::union(values)))),
        };
        Node::of(Kind::Object(Object { props, rest }))
    }
}

fn constants(sub: &Sub) -> Option<Vec<Value>> {
    sub.plain
        .get("const")
        .map(|only| vec![only.clone()])
        .or_else(|| sub.plain.get("enum")?.as_array().cloned())
}
