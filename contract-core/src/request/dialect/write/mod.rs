//! Writes a shape's structure in one dialect.
//!
//! This file has the walk over the nodes, and the references between them. Enums are written in
//! `choices.rs`, objects, maps and tuples in `objects.rs`, a field that may be left out in
//! `absence.rs`, and defaults in `annotations.rs`. A new kind of node gets an arm in [`Writer::structure`].

mod absence;
mod annotations;
mod choices;
mod objects;

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::constraints::Wording;
use super::defs::{self, Inlining};
use super::lists::Lists;
use super::profile::{AnyValue, Profile, Recursion};
use super::{Dialect, Purpose, Schema, constraints};
use crate::json;
use crate::shape::{Kind, Node, Shape, spelling};
use crate::verdict::{Finding, Severity};

/// How many definitions may be written in place, one inside the other.
const MAX_INLINED_DEPTH: usize = 24;

/// Past this many nested nodes, nothing more is written in place. Deep definitions would otherwise
/// add up to a schema that is too deep for the stack.
const MAX_NODE_DEPTH: usize = 128;

/// Writing every definition in place can double a schema at each level, so it stops here.
const MAX_BARE_NODES: usize = 5000;

/// The schema of `shape`, and what was found while writing it.
pub(super) fn write(
    shape: &Shape,
    dialect: Dialect,
    purpose: Purpose,
    inlining: Inlining,
    lists: &Lists,
) -> (Value, Vec<Finding>) {
    let mut writer = Writer::new(shape, dialect, inlining, lists);
    writer.tells_annotations |= purpose == Purpose::Description;
    writer.is_hashed = dialect == Dialect::Plain && purpose == Purpose::Answer;
    if purpose == Purpose::Tool && !writer.profile.keeps_keywords_in_tools {
        writer.write_bare();
    }
    let mut schema = writer.root(purpose);
    let definitions = writer.definitions();
    if !definitions.is_empty() && schema.is_object() {
        schema["$defs"] = definitions.into();
    }
    (schema, writer.findings)
}

struct Writer<'a> {
    shape: &'a Shape,
    dialect: Dialect,
    profile: &'static Profile,
    lists: &'a Lists,
    tells_annotations: bool,
    /// A derived type's hash is taken of this schema, so its text must never change.
    is_hashed: bool,
    wording: Wording,
    nodes_written: usize,
    /// For each definition, whether it is written where it is used.
    inlined: Vec<bool>,
    /// For each definition, whether it contains itself in a way that the dialect does not take.
    refused: Vec<bool>,
    /// How many inlined definitions the current node stands in.
    inlined_depth: usize,
    /// How many nodes the current node stands in.
    node_depth: usize,
    /// The definitions that go to `$defs`, in the order of their first use.
    referenced: Vec<Referenced>,
    names: HashMap<usize, String>,
    taken_names: HashSet<String>,
    /// The name under `$defs` of the spelling of `null`, once a field has needed it.
    name_of_null: Option<String>,
    findings: Vec<Finding>,
}

/// A definition that goes to `$defs`.
#[derive(Clone)]
struct Referenced {
    def: usize,
    name: String,
    /// The path of its first use, which the findings inside it are reported under.
    path: String,
}

impl<'a> Writer<'a> {
    fn new(shape: &'a Shape, dialect: Dialect, inlining: Inlining, lists: &'a Lists) -> Self {
        let profile = dialect.profile();
        let looping = defs::looping(shape, Node::references);
        let inlined = defs::inlined(shape, &looping, inlining);
        let refused = match profile.recursion {
            Recursion::Any => vec![false; looping.len()],
            Recursion::Escapable => defs::looping(shape, |node| defs::inescapable(shape, node)),
            Recursion::Refused => looping,
        };
        Self {
            shape,
            dialect,
            profile,
            lists,
            tells_annotations: profile.tells_annotations,
            is_hashed: false,
            wording: Wording::Keywords,
            nodes_written: 0,
            inlined,
            refused,
            inlined_depth: 0,
            node_depth: 0,
            referenced: Vec::new(),
            names: HashMap::new(),
            taken_names: HashSet::new(),
            name_of_null: None,
            findings: Vec::new(),
        }
    }

    /// Has every definition that can be written in place written so, and every constraint in words.
    fn write_bare(&mut self) {
        let looping = defs::looping(self.shape, Node::references);
        self.inlined = looping.into_iter().map(|is_looping| !is_looping).collect();
        self.wording = Wording::AllInWords;
    }

    fn root(&mut self, purpose: Purpose) -> Value {
        // The root is always written out, since several providers take no `$ref` there, and
        // llama.cpp takes no `"$ref": "#"`.
        let mut root = self.shape.root.clone();
        while let Kind::Ref(def) = root.kind {
            root = self.opened(def, &root);
        }
        let written = self.node(&root, "$");
        if self.profile.needs_object_root(purpose)
            && self.shape.is_bare(self.profile.spellings.maps())
        {
            return record(schema([("value", written)])).into();
        }
        written
    }

    /// The content of `$defs`. Writing one definition may add others to the list.
    fn definitions(&mut self) -> Schema {
        let mut written = Schema::new();
        while let Some(next) = self.referenced.get(written.len()).cloned() {
            let definition = self.node(&self.shape.defs[next.def].node, &next.path);
            written.insert(next.name, definition);
        }
        if let Some(name) = self.name_of_null.take() {
            written.insert(name, absence::spelled_null());
        }
        written
    }

    fn node(&mut self, node: &Node, path: &str) -> Value {
        self.nodes_written += 1;
        self.node_depth += 1;
        let written = json::stack::deeper(|| self.structure_and_constraints(node, path));
        self.node_depth -= 1;
        written
    }

    fn structure_and_constraints(&mut self, node: &Node, path: &str) -> Value {
        if let Some((problem, fix)) = node.unsayable {
            self.refuse(path, problem, fix);
            return false.into();
        }
        if let Some(rule) = node.list {
            let listed = self.lists.apply(rule, node, path, &mut self.findings);
            return self.node(&listed, path);
        }
        match node.kind {
            Kind::Ref(def) if self.may_inline(def) => return self.inline(def, node, path),
            Kind::Never | Kind::All(_) if self.profile.is_complete() => return false.into(),
            _ => {}
        }
        let mut written = self.structure(node, path);
        constraints::write(
            self.shape,
            node,
            (self.profile, self.wording),
            path,
            &mut written,
            &mut self.findings,
        );
        if self.tells_annotations {
            annotations::write(self.shape, node, path, &mut written);
        }
        if !self.profile.takes_keywords_beside_ref {
            set_reference_apart(&mut written);
        }
        written.into()
    }

    fn structure(&mut self, node: &Node, path: &str) -> Schema {
        match &node.kind {
            Kind::Ref(def) => self.reference(*def, path),
            Kind::Any => self.any_value(path),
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
            Kind::Array { item, .. } => list_of(self.node(item, &format!("{path}[*]"))),
            Kind::Tuple(items) => self.tuple(items, path),
            Kind::Object(object) => self.object(object, path),
            Kind::Union(branches) => any_of(branches.iter().map(|branch| self.node(branch, path))),
        }
    }

    fn any_value(&mut self, path: &str) -> Schema {
        match self.profile.any_value {
            AnyValue::EmptySchema => Schema::new(),
            AnyValue::UnionOfTypes => any_of(json::Kind::ALL.map(|kind| match kind {
                json::Kind::Object => json!({ "type": "object", "additionalProperties": true }),
                _ => typed(kind.name()).into(),
            })),
            AnyValue::Text => self.json_text("any JSON value", path),
        }
    }

    /// Asks for `what` as JSON text, in an object of its own.
    fn json_text(&mut self, what: &str, path: &str) -> Schema {
        let note = "the value is sent as JSON text, which only a checker that knows the dialect reads back";
        let fix = "outside a session, check with `sent_as`";
        self.findings
            .push(Finding::new(Severity::Note, path, note, Some(fix)));
        let text = json!({ "type": "string", "description": format!("The JSON text of {what}") });
        record(schema([(spelling::JSON_TEXT, text)]))
    }

    /// Reports what the dialect cannot take. The empty schema that this returns only holds the
    /// place, so that the writer can go on to find the other problems.
    fn refuse(&mut self, path: &str, problem: &str, fix: &str) -> Schema {
        self.findings
            .push(Finding::new(Severity::Refused, path, problem, Some(fix)));
        Schema::new()
    }

    fn may_inline(&self, def: usize) -> bool {
        // A derived type is exempt from the limit on nodes. Its hash rests on what is inlined, and
        // no Rust type nests as deep as a document can.
        let has_room = self.shape.is_derived() || self.node_depth < MAX_NODE_DEPTH;
        let is_too_large =
            self.wording == Wording::AllInWords && self.nodes_written > MAX_BARE_NODES;
        self.inlined[def] && self.inlined_depth < MAX_INLINED_DEPTH && has_room && !is_too_large
    }

    fn inline(&mut self, def: usize, reference: &Node, path: &str) -> Value {
        self.inlined_depth += 1;
        let written = self.node(&self.opened(def, reference), path);
        self.inlined_depth -= 1;
        written
    }

    /// A copy of a definition, with all that the `reference` to it says beside.
    fn opened(&self, def: usize, reference: &Node) -> Node {
        let mut node = self.shape.defs[def].node.clone();
        node.absorb(reference);
        node
    }

    fn reference(&mut self, def: usize, path: &str) -> Schema {
        if self.refused[def] {
            return self.refuse_recursion(def, path);
        }
        let name = self.name_of(def, path);
        schema([("$ref", format!("#/$defs/{name}").into())])
    }

    fn refuse_recursion(&mut self, def: usize, path: &str) -> Schema {
        let dialect = self.dialect;
        let name = &self.shape.defs[def].name;
        if self.profile.recursion == Recursion::Escapable {
            let problem = format!(
                "{dialect} takes recursion only through a list or an optional field, and `{name}` has neither"
            );
            return self.refuse(
                path,
                &problem,
                "make the recursive field an `Option` or a `Vec`",
            );
        }
        let problem = format!("{dialect} cannot take recursion, and `{name}` contains itself");
        let fix = "ask for a flat list whose items name their parent, unroll it to a fixed depth, or use prompt-only mode";
        self.refuse(path, &problem, fix)
    }

    /// The name of a definition under `$defs`. Its first use gives it one.
    fn name_of(&mut self, def: usize, path: &str) -> String {
        if let Some(name) = self.names.get(&def) {
            return name.clone();
        }
        let name = self.unique_name(defs::safe_name(&self.shape.defs[def].name));
        self.names.insert(def, name.clone());
        self.referenced.push(Referenced {
            def,
            name: name.clone(),
            path: path.to_owned(),
        });
        name
    }

    fn unique_name(&mut self, mut name: String) -> String {
        while !self.taken_names.insert(name.clone()) {
            name = format!("{name}_{}", self.referenced.len());
        }
        name
    }
}

/// Moves a `$ref` that has other keywords beside it into a union of one, where it stands alone.
fn set_reference_apart(written: &mut Schema) {
    if written.len() > 1
        && let Some(target) = written.shift_remove("$ref")
    {
        written.shift_insert(0, "anyOf".to_owned(), json!([{ "$ref": target }]));
    }
}

fn schema<const N: usize>(keywords: [(&str, Value); N]) -> Schema {
    keywords
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

fn typed(name: &str) -> Schema {
    schema([("type", name.into())])
}

fn list_of(item: Value) -> Schema {
    schema([("type", "array".into()), ("items", item)])
}

fn closed_object(properties: Schema, required: Vec<String>) -> Schema {
    schema([
        ("type", "object".into()),
        ("properties", properties.into()),
        ("required", required.into()),
        ("additionalProperties", false.into()),
    ])
}

/// A closed object whose properties are all required.
fn record(properties: Schema) -> Schema {
    let required = properties.keys().cloned().collect();
    closed_object(properties, required)
}

/// A union that has no branch twice. A single branch stands for itself.
fn any_of(branches: impl IntoIterator<Item = Value>) -> Schema {
    let mut distinct: Vec<Value> = Vec::new();
    for branch in branches.into_iter().flat_map(alternatives) {
        if !distinct.contains(&branch) {
            distinct.push(branch);
        }
    }
    match &mut distinct[..] {
        [Value::Object(only)] => std::mem::take(only),
        _ => schema([("anyOf", distinct.into())]),
    }
}

/// The branches of a schema that is a union and nothing more, or else the schema itself.
fn alternatives(mut written: Value) -> Vec<Value> {
    if let Value::Object(keywords) = &mut written
        && keywords.len() == 1
        && let Some(Value::Array(branches)) = keywords.get_mut("anyOf")
    {
        return std::mem::take(branches);
    }
    vec![written]
}
