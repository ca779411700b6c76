//! Reads the keywords of a document into subschemas.
//!
//! The document may not be valid yet. A keyword whose value has the wrong type is passed over here,
//! and `jsonschema` refuses it afterwards.

use std::collections::HashMap;

use jsonschema::Draft;
use serde_json::{Map, Value};

use super::graph::{Graph, Id};
use super::links::{Link, Links, ROOT_URI};
use super::subschema::Subschema;
use super::{drafts, implied};
use crate::json_schema::assertions::assertion::Assertion;
use crate::json_schema::pointer::pointer_to;
use crate::verdict::SchemaError;

/// Loads a document, and follows the references whose keywords are in `references`.
pub(super) fn load(
    document: &Value,
    draft: Draft,
    references: &'static [&'static str],
) -> Result<Graph, SchemaError> {
    Loader::new(draft, references).load(document)
}

/// Loads a document with the subschemas that its draft has a `$ref` hide.
pub(super) fn load_with_hidden(document: &Value, draft: Draft) -> Result<Graph, SchemaError> {
    let mut loader = Loader::new(draft, &["$ref"]);
    loader.references_hide = false;
    loader.load(document)
}

/// In its methods, `pointer` says where a value stands in the document, and `base` is the URI that
/// a reference there is relative to.
struct Loader {
    graph: Graph,
    draft: Draft,
    /// Whether the keywords beside a `$ref` are passed over.
    references_hide: bool,
    links: Links,
    /// The subschemas that are loaded, so that all references to one place share one.
    by_pointer: HashMap<String, Id>,
}

impl Loader {
    fn new(draft: Draft, references: &'static [&'static str]) -> Self {
        Self {
            graph: Graph::default(),
            draft,
            references_hide: drafts::is_old(draft),
            links: Links::following(references),
            by_pointer: HashMap::new(),
        }
    }

    fn load(mut self, document: &Value) -> Result<Graph, SchemaError> {
        self.subschema(document, "", ROOT_URI);
        while let Some(link) = self.links.pending.pop() {
            self.follow(&link, document)?;
        }
        Ok(self.graph)
    }

    /// Loads the target of a reference, and notes it in the subschema that has the reference.
    fn follow(&mut self, link: &Link, document: &Value) -> Result<(), SchemaError> {
        let place = format!("#{}/{}", self.graph.subs[link.from].pointer, link.keyword);
        let Some((pointer, base)) = self.links.resolve(link, &place)? else {
            let meta_schema = Assertion::meta_schema(link.absolute());
            self.graph.subs[link.from].assertions.push(meta_schema);
            return Ok(());
        };
        let schema = document
            .pointer(&pointer)
            .ok_or_else(|| link.dangling(&place))?;
        let target = self.subschema(schema, &pointer, &base);
        if link.keyword == "$ref" {
            self.graph.subs[link.from].reference = Some(target);
            return Ok(());
        }
        // A reference is dynamic only if its first target has the anchor that it names.
        let anchor = self.graph.subs[target]
            .dynamic_anchors()
            .find(|name| *name == link.fragment())
            .map(str::to_owned);
        self.graph.subs[link.from]
            .dynamic_references
            .push((anchor, target));
        Ok(())
    }

    fn subschema(&mut self, schema: &Value, pointer: &str, base: &str) -> Id {
        if let Some(&known) = self.by_pointer.get(pointer) {
            return known;
        }
        // The id is taken before the keywords are read, so that the root gets the first.
        let id = self.graph.subs.len();
        self.by_pointer.insert(pointer.to_owned(), id);
        self.graph.subs.push(Subschema::default());

        let mut sub = Subschema {
            origin: id,
            resource: base.to_owned(),
            pointer: pointer.to_owned(),
            never: schema == &Value::Bool(false),
            ..Subschema::default()
        };
        if let Some(keywords) = schema.as_object() {
            sub.resource = self.links.enter(keywords, id, pointer, base, self.draft);
            self.keywords(&mut sub, keywords);
        }
        sub.by_name = sub.properties.iter().flatten().cloned().collect();
        sub.assertions = Assertion::all_in(&sub.plain, self.draft);
        sub.required_names = sub.required().map(str::to_owned).collect();
        if !sub.states_type() {
            sub.implied_types = implied::types_of(&sub);
        }
        self.graph.subs[id] = sub;
        id
    }

    fn keywords(&mut self, sub: &mut Subschema, keywords: &Map<String, Value>) {
        let base = sub.resource.clone();
        sub.hides_keywords = self.references_hide && keywords.contains_key("$ref");
        sub.quote = keywords.get("x-quote").cloned();
        self.graph.has_quotes |= sub.is_quote();
        for (name, value) in keywords {
            let is_hidden = sub.hides_keywords
                && !matches!(name.as_str(), "definitions" | "$defs" | "description");
            if !is_hidden {
                self.graph.has_dynamic_references |=
                    matches!(name.as_str(), "$dynamicRef" | "$recursiveRef");
                self.graph.has_foreign_keywords |= drafts::is_foreign(name, value, self.draft);
                self.keyword(sub, name, value, &base);
            }
        }
        // `additionalItems` counts only beside an `items` that is a list.
        if !sub.hides_keywords
            && keywords.get("items").is_some_and(Value::is_array)
            && let Some(rest) = keywords.get("additionalItems")
        {
            let pointer = pointer_to(&sub.pointer, "additionalItems");
            sub.items = Some(self.subschema(rest, &pointer, &base));
        }
    }

    fn keyword(&mut self, sub: &mut Subschema, name: &str, value: &Value, base: &str) {
        let at = &pointer_to(&sub.pointer, name);
        match name {
            "allOf" => sub.all_of = self.list(value, at, base),
            "anyOf" => sub.any_of = self.list(value, at, base),
            "oneOf" => sub.one_of = self.list(value, at, base),
            "prefixItems" => sub.prefix = self.list(value, at, base),
            "items" if value.is_array() => sub.prefix = self.list(value, at, base),
            "items" => sub.items = Some(self.subschema(value, at, base)),
            "not" => sub.not = Some(self.subschema(value, at, base)),
            "if" => sub.condition = Some(self.subschema(value, at, base)),
            "then" => sub.then = Some(self.subschema(value, at, base)),
            "else" => sub.otherwise = Some(self.subschema(value, at, base)),
            "contains" => sub.contains = Some(self.subschema(value, at, base)),
            "propertyNames" => sub.names = Some(self.subschema(value, at, base)),
            "additionalProperties" => sub.additional = Some(self.subschema(value, at, base)),
            "unevaluatedProperties" => sub.unevaluated = Some(self.subschema(value, at, base)),
            "unevaluatedItems" => sub.unevaluated_items = Some(self.subschema(value, at, base)),
            "properties" => sub.properties = Some(self.named(value, at, base)),
            "patternProperties" => {
                let named = self.named(value, at, base).into_iter();
                let patterns = named.map(|(key, id)| (Assertion::pattern(key), id));
                sub.patterns = Some(patterns.collect());
            }
            "dependentSchemas" => sub.dependent.extend(self.named(value, at, base)),
            // This keyword mixes schemas with lists of keys, and the lists are an assertion.
            "dependencies" => {
                sub.dependent.extend(self.named(value, at, base));
                sub.plain.insert(name.to_owned(), value.clone());
            }
            // These check nothing here, but a reference may lead to an anchor inside them.
            "additionalItems" | "contentSchema" => {
                self.subschema(value, at, base);
            }
            "$defs" | "definitions" => {
                self.named(value, at, base);
            }
            _ => {
                sub.plain.insert(name.to_owned(), value.clone());
            }
        }
    }

    /// Loads an array of schemas.
    fn list(&mut self, schemas: &Value, pointer: &str, base: &str) -> Vec<Id> {
        let mut ids = Vec::new();
        for (index, schema) in schemas.as_array().into_iter().flatten().enumerate() {
            ids.push(self.subschema(schema, &format!("{pointer}/{index}"), base));
        }
        ids
    }

    /// Loads an object of schemas. An array among them is a list of keys under `dependencies`.
    fn named(&mut self, schemas: &Value, pointer: &str, base: &str) -> Vec<(String, Id)> {
        let mut named = Vec::new();
        for (key, schema) in schemas.as_object().into_iter().flatten() {
            if !schema.is_array() {
                let id = self.subschema(schema, &pointer_to(pointer, key), base);
                named.push((key.clone(), id));
            }
        }
        named
    }
}
