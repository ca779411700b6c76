//! A schema document as a list of subschemas that point at each other.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jsonschema::Draft;
use serde_json::{Map, Value};

use super::SchemaError;
use super::assertion::Assertion;
use super::drafts;
use super::links::{self, Link, Links};

/// An index into [`Graph::subs`]. The root is 0.
pub(crate) type Id = usize;

/// How deep a schema document may nest.
const MAX_DEPTH: usize = 128;

#[derive(Clone, Default)]
pub(crate) struct Sub {
    /// The same for all copies of one subschema, which are made where dynamic references are followed.
    pub(super) origin: Id,
    /// The URI of the resource that it stands in.
    pub(super) resource: String,
    /// A JSON Pointer into the document.
    pub(crate) pointer: String,
    /// The schema `false`.
    pub(crate) never: bool,
    /// It has a `$ref` in a draft where that hides the keywords beside it.
    pub(crate) hides_keywords: bool,
    /// Every keyword whose value is not a schema.
    pub(crate) plain: Map<String, Value>,
    pub(super) assertions: Vec<Arc<Assertion>>,
    /// The names under `required`.
    pub(super) required_names: HashSet<String>,
    pub(crate) reference: Option<Id>,
    /// Each `$dynamicRef` or `$recursiveRef`: the anchor that may redirect it, and its target if none does.
    pub(super) dynamic_references: Vec<(Option<String>, Id)>,
    pub(crate) all_of: Vec<Id>,
    pub(crate) any_of: Vec<Id>,
    pub(crate) one_of: Vec<Id>,
    pub(crate) not: Option<Id>,
    pub(crate) condition: Option<Id>,
    pub(crate) then: Option<Id>,
    pub(crate) otherwise: Option<Id>,
    pub(crate) dependent: Vec<(String, Id)>,
    pub(crate) properties: Option<Vec<(String, Id)>>,
    pub(super) by_name: HashMap<String, Id>,
    pub(crate) patterns: Option<Vec<(Arc<Assertion>, Id)>>,
    pub(crate) additional: Option<Id>,
    pub(crate) unevaluated: Option<Id>,
    pub(crate) names: Option<Id>,
    pub(crate) prefix: Vec<Id>,
    pub(crate) items: Option<Id>,
    pub(super) unevaluated_items: Option<Id>,
    pub(crate) contains: Option<Id>,
}

impl Sub {
    pub(crate) fn types(&self) -> Vec<&str> {
        match self.plain.get("type") {
            Some(Value::String(name)) => vec![name],
            other => strings(other).collect(),
        }
    }

    pub(crate) fn required(&self) -> impl Iterator<Item = &str> {
        strings(self.plain.get("required"))
    }

    /// The lists of keys that an object must have if it has the key that each list stands under.
    pub(super) fn dependent_keys(
        &self,
    ) -> impl Iterator<Item = (&str, impl Iterator<Item = &str>)> {
        let tables = ["dependentRequired", "dependencies"].into_iter();
        let entries = tables
            .filter_map(|name| self.plain.get(name)?.as_object())
            .flatten();
        entries.map(|(key, needs)| (key.as_str(), strings(Some(needs))))
    }

    /// The name by which a dynamic reference may come here. That of a `$recursiveAnchor` is empty.
    pub(super) fn dynamic_anchors(&self) -> impl Iterator<Item = &str> {
        let named = self.plain.get("$dynamicAnchor").and_then(Value::as_str);
        let is_recursive = self.plain.get("$recursiveAnchor") == Some(&Value::Bool(true));
        named.into_iter().chain(is_recursive.then_some(""))
    }

    /// Whether it says what to do with keys that it does not list.
    pub(crate) fn rules_other_keys(&self) -> bool {
        self.additional.is_some() || self.patterns.is_some() || self.unevaluated.is_some()
    }

    /// The subschemas that add to the shape of the same value.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Id> {
        let lists = self
            .all_of
            .iter()
            .chain(&self.any_of)
            .chain(&self.one_of)
            .copied();
        let singles = [self.reference, self.then, self.otherwise]
            .into_iter()
            .flatten();
        singles
            .chain(lists)
            .chain(self.dependent.iter().map(|(_, id)| *id))
    }

    /// The subschemas that give the shape of a member or an element.
    pub(crate) fn children(&self) -> impl Iterator<Item = Id> {
        let named = self.properties.iter().flatten().map(|(_, id)| *id);
        let matched = self.patterns.iter().flatten().map(|(_, id)| *id);
        let singles = [self.additional, self.unevaluated, self.items]
            .into_iter()
            .flatten();
        named
            .chain(matched)
            .chain(singles)
            .chain(self.prefix.iter().copied())
    }

    /// Every subschema that a check may go on to from here.
    pub(super) fn successors(&self) -> impl Iterator<Item = Id> {
        let others = [
            self.not,
            self.condition,
            self.names,
            self.contains,
            self.unevaluated_items,
        ];
        self.parts()
            .chain(self.children())
            .chain(others.into_iter().flatten())
    }

    /// Replaces each of those.
    pub(super) fn redirect(&mut self, mut target: impl FnMut(Id) -> Id) {
        let singles = [
            &mut self.reference,
            &mut self.not,
            &mut self.condition,
            &mut self.then,
            &mut self.otherwise,
            &mut self.additional,
            &mut self.unevaluated,
            &mut self.names,
            &mut self.items,
            &mut self.unevaluated_items,
            &mut self.contains,
        ];
        let lists = [
            &mut self.all_of,
            &mut self.any_of,
            &mut self.one_of,
            &mut self.prefix,
        ];
        let named = self
            .properties
            .iter_mut()
            .flatten()
            .chain(&mut self.dependent)
            .map(|(_, id)| id);
        let matched = self.patterns.iter_mut().flatten().map(|(_, id)| id);
        for id in singles
            .into_iter()
            .flatten()
            .chain(lists.into_iter().flatten())
            .chain(named)
            .chain(matched)
        {
            *id = target(*id);
        }
        self.by_name = self.properties.iter().flatten().cloned().collect();
    }
}

fn strings(list: Option<&Value>) -> impl Iterator<Item = &str> {
    list.and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

#[derive(Default)]
pub(crate) struct Graph {
    pub(crate) subs: Vec<Sub>,
    /// The most subschemas that apply to one value in a row.
    pub(super) longest_chain: usize,
    pub(super) has_dynamic_references: bool,
    /// It has a keyword that its draft does not know, and that `jsonschema` therefore passes over.
    pub(super) has_foreign_keywords: bool,
}

impl Graph {
    /// The document as it is written: a dynamic reference leads nowhere. The schema's hash rests on this.
    pub(crate) fn new(document: &Value, draft: Draft) -> Result<Self, SchemaError> {
        if depth_passes(document, MAX_DEPTH) {
            let problem = format!("the schema nests deeper than {MAX_DEPTH} levels");
            return Err(SchemaError::new(
                "#",
                problem,
                "move parts of it to `$defs`",
            ));
        }
        let mut graph = Self::following(&["$ref"], document, draft)?;
        graph.longest_chain = links::refuse_loops(&graph)?;
        Ok(graph)
    }

    /// Loads a document, and finds the targets of the references with these keywords.
    pub(super) fn following(
        references: &'static [&'static str],
        document: &Value,
        draft: Draft,
    ) -> Result<Self, SchemaError> {
        let links = Links::following(references);
        let mut loader = Loader {
            graph: Self::default(),
            draft,
            links,
            by_pointer: HashMap::new(),
        };
        loader.load(document, String::new(), links::ROOT_URI);
        while let Some(link) = loader.links.pending.pop() {
            loader.follow(&link, document)?;
        }
        Ok(loader.graph)
    }

    /// A subschema and all the parts that may add to the shape of its value.
    pub(super) fn whole(&self, id: Id) -> Vec<&Sub> {
        self.reach([id].into_iter(), Sub::parts)
            .into_iter()
            .map(|id| &self.subs[id])
            .collect()
    }

    /// A subschema and those that its `$ref`s and `allOf`s lead to.
    pub(super) fn always_with(&self, id: Id) -> impl Iterator<Item = &Sub> {
        let parts = self.reach([id].into_iter(), |sub| {
            sub.reference.into_iter().chain(sub.all_of.iter().copied())
        });
        parts.into_iter().map(|id| &self.subs[id])
    }

    /// Marks all that `start` leads to through `next`, and `start` itself.
    pub(crate) fn reach<'a, I>(
        &'a self,
        start: impl Iterator<Item = Id>,
        next: impl Fn(&'a Sub) -> I,
    ) -> Vec<Id>
    where
        I: Iterator<Item = Id>,
    {
        let mut seen = std::collections::BTreeSet::new();
        let mut pending: Vec<_> = start.collect();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                pending.extend(next(&self.subs[id]));
            }
        }
        seen.into_iter().collect()
    }
}

fn depth_passes(value: &Value, limit: usize) -> bool {
    let passes = |child| limit == 0 || depth_passes(child, limit - 1);
    match value {
        Value::Array(items) => items.iter().any(passes),
        Value::Object(members) => members.values().any(passes),
        _ => false,
    }
}

pub(crate) fn pointer_to(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// Reads a document that may not be valid yet: a keyword with a value of the wrong type is left to `jsonschema`.
struct Loader {
    graph: Graph,
    draft: Draft,
    links: Links,
    by_pointer: HashMap<String, Id>,
}

impl Loader {
    fn follow(&mut self, link: &Link, document: &Value) -> Result<(), SchemaError> {
        let place = format!("#{}/{}", self.graph.subs[link.from].pointer, link.keyword);
        let Some((pointer, base)) = self.links.resolve(link, &place)? else {
            self.graph.subs[link.from]
                .assertions
                .push(Assertion::meta_schema(link.absolute()));
            return Ok(());
        };
        let schema = document
            .pointer(&pointer)
            .ok_or_else(|| link.dangling(&place))?;
        let target = self.load(schema, pointer, &base);
        if link.keyword == "$ref" {
            self.graph.subs[link.from].reference = Some(target);
            return Ok(());
        }
        // A reference is dynamic only if its first target has the anchor that it names.
        let anchor = self.graph.subs[target]
            .dynamic_anchors()
            .find(|name| *name == link.fragment());
        let anchor = anchor.map(str::to_owned);
        self.graph.subs[link.from]
            .dynamic_references
            .push((anchor, target));
        Ok(())
    }

    fn load(&mut self, schema: &Value, pointer: String, base: &str) -> Id {
        let id = self.graph.subs.len();
        if let Some(&known) = self.by_pointer.get(&pointer) {
            return known;
        }
        self.by_pointer.insert(pointer.clone(), id);
        self.graph.subs.push(Sub::default());
        let mut sub = Sub {
            origin: id,
            resource: base.to_owned(),
            never: schema == &Value::Bool(false),
            ..Sub::default()
        };
        if let Some(keywords) = schema.as_object() {
            let base = self.links.enter(keywords, id, &pointer, base, self.draft);
            sub.resource.clone_from(&base);
            let hidden = drafts::is_old(self.draft) && keywords.contains_key("$ref");
            sub.hides_keywords = hidden;
            for (name, value) in keywords {
                if !hidden || matches!(&**name, "definitions" | "$defs" | "description") {
                    self.keyword(&mut sub, name, value, pointer_to(&pointer, name), &base);
                }
            }
            if keywords.get("items").is_some_and(Value::is_array) && !hidden {
                let rest = keywords.get("additionalItems");
                sub.items = rest
                    .map(|rest| self.load(rest, pointer_to(&pointer, "additionalItems"), &base));
            }
        }
        sub.by_name = sub.properties.iter().flatten().cloned().collect();
        sub.assertions = Assertion::all_in(&sub.plain, self.draft);
        sub.required_names = sub.required().map(str::to_owned).collect();
        sub.pointer = pointer;
        self.graph.subs[id] = sub;
        id
    }

    fn keyword(&mut self, sub: &mut Sub, name: &str, value: &Value, at: String, base: &str) {
        self.graph.has_dynamic_references |= matches!(name, "$dynamicRef" | "$recursiveRef");
        self.graph.has_foreign_keywords |= drafts::is_foreign(name, value, self.draft);
        let list = |loader: &mut Self| -> Vec<Id> {
            let schemas = value.as_array().into_iter().flatten().enumerate();
            schemas
                .map(|(index, schema)| loader.load(schema, format!("{at}/{index}"), base))
                .collect()
        };
        let named = |loader: &mut Self| -> Vec<(String, Id)> {
            let schemas = value
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, schema)| !schema.is_array());
            schemas
                .map(|(key, schema)| (key.clone(), loader.load(schema, pointer_to(&at, key), base)))
                .collect()
        };
        let one = |loader: &mut Self| Some(loader.load(value, at.clone(), base));
        match name {
            "allOf" => sub.all_of = list(self),
            "anyOf" => sub.any_of = list(self),
            "oneOf" => sub.one_of = list(self),
            "prefixItems" => sub.prefix = list(self),
            "items" if value.is_array() => sub.prefix = list(self),
            "items" => sub.items = one(self),
            "not" => sub.not = one(self),
            "if" => sub.condition = one(self),
            "then" => sub.then = one(self),
            "else" => sub.otherwise = one(self),
            "contains" => sub.contains = one(self),
            "propertyNames" => sub.names = one(self),
            "additionalProperties" => sub.additional = one(self),
            "unevaluatedProperties" => sub.unevaluated = one(self),
            "unevaluatedItems" => sub.unevaluated_items = one(self),
            "additionalItems" | "contentSchema" => drop(one(self)),
            "properties" => sub.properties = Some(named(self)),
            "$defs" | "definitions" => drop(named(self)),
            "patternProperties" => {
                sub.patterns = Some(
                    named(self)
                        .into_iter()
                        .map(|(key, id)| (Assertion::pattern(key), id))
                        .collect(),
                );
            }
            "dependentSchemas" => sub.dependent.extend(named(self)),
            _ => {
                if name == "dependencies" {
                    sub.dependent.extend(named(self));
                }
                sub.plain.insert(name.to_owned(), value.clone());
            }
        }
    }
}
