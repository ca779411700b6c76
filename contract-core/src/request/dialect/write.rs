//! Writes a shape's structure in one dialect.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::profile::{AnyValue, Profile, Recursion};
use super::{Finding, Purpose, Severity, constraints, defs};
use crate::json;
use crate::json::path::KeySegment;
use crate::model::shape::{Choice, Kind, Node, Object, Presence, Prop, Rest, Shape, kind_of};

pub(super) fn write(
    shape: &Shape,
    profile: &Profile,
    purpose: Purpose,
    inline: bool,
) -> (Value, Vec<Finding>) {
    let looping = defs::looping(shape, Node::references);
    let refused = match profile.recursion {
        Recursion::Any => vec![false; looping.len()],
        Recursion::Escapable => defs::looping(shape, |node| defs::inescapable(shape, node)),
        Recursion::Refused => looping.clone(),
    };
    let inlined = defs::inlined(shape, &looping, inline);
    let mut writer = Writer {
        shape,
        profile,
        inlined,
        refused,
        depth: 0,
        nesting: 0,
        named: Vec::new(),
        names: HashMap::new(),
        taken_names: HashSet::new(),
        findings: Vec::new(),
    };

    // The root is always written out: several providers take no `$ref` there, and llama.cpp no `"$ref": "#"`.
    let mut root = shape.root.clone();
    while let Kind::Ref(def) = root.kind {
        root = writer.opened(def, &root);
    }
    let mut schema = writer.node(&root, "$");
    if profile.needs_object_root(purpose) && shape.is_bare(profile.spellings.maps()) {
        schema = record(
            Map::from_iter([("value".to_owned(), schema)]),
            vec!["value".into()],
        )
        .into();
    }
    let mut written = Map::new();
    while let Some((def, name, path)) = writer.named.get(written.len()).cloned() {
        written.insert(name, writer.node(&shape.defs[def].node, &path));
    }
    if !written.is_empty() && schema.is_object() {
        schema["$defs"] = written.into();
    }
    (schema, writer.findings)
}

struct Writer<'a> {
    shape: &'a Shape,
    profile: &'a Profile,
    inlined: Vec<bool>,
    /// Definitions whose recursion the dialect does not take.
    refused: Vec<bool>,
    /// How many definitions, and how many nodes, the one being written stands in.
    depth: usize,
    nesting: usize,
    /// The definitions that go to `$defs`, with their names and the path of their first use.
    named: Vec<(usize, String, String)>,
    names: HashMap<usize, String>,
    taken_names: HashSet<String>,
    findings: Vec<Finding>,
}

type Schema = Map<String, Value>;

fn schema<const N: usize>(keywords: [(&str, Value); N]) -> Schema {
    keywords
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

fn typed(name: &str) -> Schema {
    schema([("type", name.into())])
}

fn record(properties: Schema, required: Vec<Value>) -> Schema {
    let (properties, required) = (
        ("properties", properties.into()),
        ("required", required.into()),
    );
    schema([
        ("type", "object".into()),
        properties,
        required,
        ("additionalProperties", false.into()),
    ])
}

/// A union, with bare unions among the branches opened, and no branch twice.
fn any_of(branches: impl Iterator<Item = Value>) -> Schema {
    let mut flat: Vec<Value> = Vec::new();
    for branch in branches {
        let inner = branch
            .get("anyOf")
            .and_then(Value::as_array)
            .filter(|_| branch.as_object().is_some_and(|b| b.len() == 1));
        for branch in inner.cloned().unwrap_or_else(|| vec![branch]) {
            if !flat.contains(&branch) {
                flat.push(branch);
            }
        }
    }
    match &mut flat[..] {
        [Value::Object(only)] => std::mem::take(only),
        _ => schema([("anyOf", flat.into())]),
    }
}

impl Writer<'_> {
    fn refuse(&mut self, path: &str, problem: &str, fix: &str) -> Schema {
        self.findings
            .push(Finding::new(Severity::Refused, path, problem, Some(fix)));
        Schema::new()
    }

    fn opened(&self, def: usize, at: &Node) -> Node {
        let mut node = self.shape.defs[def].node.clone();
        node.absorb(at);
        node
    }

    fn may_inline(&self, def: usize) -> bool {
        // A derived type's hash rests on what is inlined, and no such type nests as deep as a document can.
        let has_room = self.shape.is_derived() || self.nesting < defs::MAX_INLINE_NESTING;
        self.inlined[def] && self.depth < defs::MAX_INLINE && has_room
    }

    fn node(&mut self, node: &Node, path: &str) -> Value {
        self.nesting += 1;
        let written = crate::json::stack::deeper(|| self.node_by_kind(node, path));
        self.nesting -= 1;
        written
    }

    fn node_by_kind(&mut self, node: &Node, path: &str) -> Value {
        let name = self.profile.name;
        if let Some((problem, fix)) = node.unsayable {
            self.refuse(path, problem, fix);
            return false.into();
        }
        let mut out = match &node.kind {
            Kind::Ref(def) if self.may_inline(*def) => {
                self.depth += 1;
                let written = self.node(&self.opened(*def, node), path);
                self.depth -= 1;
                return written;
            }
            Kind::Ref(def) => self.reference(*def, path),
            Kind::Any => match self.profile.any {
                AnyValue::Empty => Schema::new(),
                AnyValue::Spelled => any_of(json::Kind::ALL.into_iter().map(|kind| match kind {
                    json::Kind::Object => json!({ "type": "object", "additionalProperties": true }),
                    _ => typed(kind.name()).into(),
                })),
                AnyValue::Refused => self.refuse(
                    path,
                    &format!("{name} cannot take a value of any type"),
                    "give it a type, or ask for a string that holds the JSON",
                ),
            },
            Kind::Never | Kind::All(_) if self.profile.is_complete() => return false.into(),
            Kind::Never | Kind::All(_) => self.refuse(
                path,
                "no value fits here",
                "remove it, or mend what conflicts",
            ),
            Kind::Null => typed("null"),
            Kind::Boolean => typed("boolean"),
            Kind::Integer(_) => typed("integer"),
            Kind::Number { .. } => typed("number"),
            Kind::Decimal(_) | Kind::String(_) => typed("string"),
            Kind::Enum(choices) => self.choices(choices, path),
            Kind::Array { item, .. } => schema([
                ("type", "array".into()),
                ("items", self.node(item, &format!("{path}[*]"))),
            ]),
            Kind::Tuple(items) => self.tuple(items, path),
            Kind::Object(object) => self.object(object, path),
            Kind::Union(branches) => any_of(branches.iter().map(|branch| self.node(branch, path))),
        };
        constraints::write(
            self.shape,
            node,
            self.profile,
            path,
            &mut out,
            &mut self.findings,
        );
        if let Some(target) = out
            .get("$ref")
            .filter(|_| out.len() > 1 && !self.profile.described_refs)
        {
            let branches = json!([{ "$ref": target }]);
            out.shift_remove("$ref");
            out.shift_insert(0, "anyOf".to_owned(), branches);
        }
        out.into()
    }

    fn reference(&mut self, def: usize, path: &str) -> Schema {
        let (dialect, own_name) = (self.profile.name, &self.shape.defs[def].name);
        if self.refused[def] {
            let (problem, fix) = match self.profile.recursion {
                Recursion::Escapable => (
                    format!(
                        "{dialect} takes recursion only through a list or an optional field, and `{own_name}` has neither"
                    ),
                    "make the recursive field an `Option` or a `Vec`",
                ),
                _ => (
                    format!("{dialect} cannot take recursion, and `{own_name}` contains itself"),
                    "ask for a flat list whose items name their parent, unroll it to a fixed depth, or use prompt-only mode",
                ),
            };
            return self.refuse(path, &problem, fix);
        }
        let name = self.name_of(def, path);
        schema([("$ref", format!("#/$defs/{name}").into())])
    }

    /// The name of a definition under `$defs`. The first use gives it one.
    fn name_of(&mut self, def: usize, path: &str) -> String {
        if let Some(name) = self.names.get(&def) {
            return name.clone();
        }
        let mut name = defs::safe_name(&self.shape.defs[def].name);
        while !self.taken_names.insert(name.clone()) {
            name = format!("{name}_{}", self.named.len());
        }
        self.names.insert(def, name.clone());
        self.named.push((def, name.clone(), path.to_owned()));
        name
    }

    fn choices(&mut self, choices: &[Choice], path: &str) -> Schema {
        let of_kind = |kind| -> Vec<_> {
            choices
                .iter()
                .map(|choice| choice.value.clone())
                .filter(|value| kind_of(value) == kind)
                .collect()
        };
        let mut branches = Vec::new();
        for (kind, values) in json::Kind::ALL
            .map(|kind| (kind, of_kind(kind)))
            .into_iter()
            .filter(|(_, v)| !v.is_empty())
        {
            let name = self.profile.name;
            let awkward = |value: &Value| {
                value
                    .as_str()
                    .is_some_and(|text| text.contains(['"', '\n']))
            };
            let mut branch = typed(if values.iter().all(|v| v.is_i64() || v.is_u64()) {
                "integer"
            } else {
                kind.name()
            });
            match kind {
                json::Kind::Array | json::Kind::Object if !self.profile.is_complete() => {
                    let problem =
                        format!("{name} takes only strings, numbers and booleans as constants");
                    return self.refuse(path, &problem, "describe the object or the list instead");
                }
                json::Kind::String
                    if self.profile.spellings.nulls && values.iter().any(awkward) =>
                {
                    let problem =
                        format!("{name} takes no `\"` and no line break in an enum value");
                    return self.refuse(path, &problem, "rename the value");
                }
                json::Kind::Null => {}
                json::Kind::Boolean if values.len() > 1 => {}
                // Gemini's enums are of strings and numbers.
                json::Kind::Boolean if self.profile.recursion == Recursion::Escapable => {
                    let rule = format!("must be {}", values[0]);
                    self.findings
                        .push(Finding::new(Severity::Described, path, &rule, None));
                    branch.insert("description".to_owned(), rule.into());
                }
                _ => drop(branch.insert("enum".to_owned(), values.into())),
            }
            branches.push(branch.into());
        }
        any_of(branches.into_iter())
    }

    fn tuple(&mut self, items: &[Node], path: &str) -> Schema {
        let items: Vec<_> = items
            .iter()
            .enumerate()
            .map(|(at, item)| self.node(item, &format!("{path}[{at}]")))
            .collect();
        if self.profile.spellings.numbered {
            let names = || (0..items.len()).map(|at| format!("_{at}"));
            return record(
                names().zip(items.iter().cloned()).collect(),
                names().map(Value::from).collect(),
            );
        }
        let count = Value::from(items.len());
        schema([
            ("type", "array".into()),
            ("prefixItems", items.into()),
            ("minItems", count.clone()),
            ("maxItems", count),
        ])
    }

    fn object(&mut self, object: &Object, path: &str) -> Schema {
        let (name, entries) = (self.profile.name, self.profile.spellings.entries);
        let any_key = format!("{path}.*");
        if let Rest::Entries(entry) = &object.rest
            && !self.shape.leaves(&entry.0).iter().all(|key| {
                matches!(
                    key.kind,
                    Kind::String(_) | Kind::Enum(_) | Kind::Integer(_) | Kind::Decimal(_)
                )
            })
        {
            return self.refuse(
                path,
                "a map's key must be a string, an integer or a plain enum",
                "use a list of structs",
            );
        }
        if let Some((key, value)) = object.as_map().filter(|_| entries) {
            let fields = schema([
                ("key", self.node(key, &any_key)),
                ("value", self.node(value, &any_key)),
            ]);
            return schema([
                ("type", "array".into()),
                (
                    "items",
                    record(fields, vec!["key".into(), "value".into()]).into(),
                ),
            ]);
        }
        let properties = object
            .props
            .iter()
            .map(|prop| (prop.name.clone(), self.prop(prop, path)))
            .collect();
        let required = object
            .props
            .iter()
            .filter(|p| self.profile.spellings.nulls || p.presence == Presence::Required);
        let mut out = record(
            properties,
            required.map(|prop| prop.name.as_str().into()).collect(),
        );
        match &object.rest {
            Rest::Closed => {}
            Rest::Open if entries => {
                let note =
                    format!("{name} closes every object, so the model cannot add keys of its own");
                self.findings
                    .push(Finding::new(Severity::Note, path, &note, None));
            }
            Rest::Open => out["additionalProperties"] = true.into(),
            Rest::Entries(_) if entries => {
                let problem =
                    format!("{name} cannot take named fields and free keys in one object");
                return self.refuse(
                    path,
                    &problem,
                    "give the map a field of its own, in place of `flatten`",
                );
            }
            Rest::Entries(entry) => {
                out["additionalProperties"] = self.node(&entry.1, &any_key);
                if object.props.is_empty() {
                    out.retain(|keyword, _| keyword != "properties" && keyword != "required");
                }
            }
        }
        out
    }

    fn prop(&mut self, prop: &Prop, parent: &str) -> Value {
        let path = format!("{parent}{}", KeySegment(&prop.name));
        let nullable = self.shape.takes(&prop.node, json::Kind::Null);
        if self.profile.spellings.nulls && prop.presence != Presence::Required && !nullable {
            let (mut value, mut either) = (prop.node.clone(), Node::default());
            either.description = value.description.take();
            either.kind = Kind::Union(vec![value, Node::null()]);
            return self.node(&either, &path);
        }
        match prop.node.present() {
            Some(value)
                if self.profile.spares_unions
                    && self.shape.is_derived()
                    && prop.presence == Presence::Optional =>
            {
                let mut value = value.clone();
                value.absorb(&prop.node);
                self.node(&value, &path)
            }
            _ => self.node(&prop.node, &path),
        }
    }
}
