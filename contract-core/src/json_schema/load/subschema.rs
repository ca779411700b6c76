//! One schema inside a document, with its keywords sorted by what they hold.
//!
//! A subschema leads to others in two ways. Its *parts*, such as those under `allOf`, apply to the
//! same value. Its *children*, such as those under `properties`, apply to a member or an element.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::json_schema::assertions::assertion::Assertion;
use crate::json_schema::pointer::pointer_to;

/// The index of a subschema in its graph.
pub(crate) type Id = usize;

/// A field that has no comment holds the keyword of the same name.
#[derive(Clone, Default)]
pub(crate) struct Subschema {
    /// The id that the subschema has in the document as it is written. Following dynamic references
    /// makes copies, and they all share it.
    pub(crate) origin: Id,
    /// The URI of the resource that it stands in.
    pub(crate) resource: String,
    /// A JSON Pointer into the document.
    pub(crate) pointer: String,
    /// Whether this is the schema `false`, which no value fits.
    pub(crate) never: bool,
    /// Whether it has a `$ref` in a draft where that hides the keywords beside it.
    pub(crate) hides_keywords: bool,
    /// The value of `x-quote`. It counts beside `$ref` in every draft.
    pub(crate) quote: Option<Value>,
    /// Every keyword whose value is not a schema.
    pub(crate) plain: Map<String, Value>,
    /// The keywords in `plain` that test the value.
    pub(crate) assertions: Vec<Arc<Assertion>>,
    /// The types that its keywords are for, if it states none.
    pub(crate) implied_types: Vec<&'static str>,
    /// The names under `required`.
    pub(crate) required_names: HashSet<String>,
    /// The target of `$ref`.
    pub(crate) reference: Option<Id>,
    /// Each `$dynamicRef` or `$recursiveRef`: the anchor that may redirect it, and its target if
    /// none does.
    pub(crate) dynamic_references: Vec<(Option<String>, Id)>,
    pub(crate) all_of: Vec<Id>,
    pub(crate) any_of: Vec<Id>,
    pub(crate) one_of: Vec<Id>,
    pub(crate) not: Option<Id>,
    /// The schema under `if`.
    pub(crate) condition: Option<Id>,
    pub(crate) then: Option<Id>,
    /// The schema under `else`.
    pub(crate) otherwise: Option<Id>,
    /// The schemas under `dependentSchemas` or `dependencies`, each with the key that brings it in.
    pub(crate) dependent: Vec<(String, Id)>,
    pub(crate) properties: Option<Vec<(String, Id)>>,
    /// The same as `properties`, for finding one by its name.
    pub(crate) by_name: HashMap<String, Id>,
    /// The schemas under `patternProperties`, each with its pattern.
    pub(crate) patterns: Option<Vec<(Arc<Assertion>, Id)>>,
    /// The schema under `additionalProperties`.
    pub(crate) additional: Option<Id>,
    /// The schema under `unevaluatedProperties`.
    pub(crate) unevaluated: Option<Id>,
    /// The schema under `propertyNames`.
    pub(crate) names: Option<Id>,
    /// The schemas of the first elements, under `prefixItems` or an `items` that is a list.
    pub(crate) prefix: Vec<Id>,
    /// The schema of the elements after those.
    pub(crate) items: Option<Id>,
    pub(crate) unevaluated_items: Option<Id>,
    pub(crate) contains: Option<Id>,
}

impl Subschema {
    /// Where the subschema stands, as the path of a `SchemaError`.
    pub(crate) fn path(&self) -> String {
        format!("#{}", self.pointer)
    }

    /// Where one of its keywords stands, in the same form.
    pub(crate) fn path_of(&self, keyword: &str) -> String {
        pointer_to(&self.path(), keyword)
    }

    /// The names under `type`. With none, any type is allowed.
    pub(crate) fn types(&self) -> Vec<&str> {
        match self.plain.get("type") {
            Some(Value::String(name)) => vec![name],
            other => strings(other).collect(),
        }
    }

    /// Whether it says which types a value may have, by name or by listing the values. A
    /// meta-schema that it refers to says so too.
    pub(crate) fn states_type(&self) -> bool {
        let mut assertions = self.assertions.iter();
        self.plain.contains_key("type")
            || assertions.any(|assertion| matches!(assertion.name(), "enum" | "const" | "$ref"))
    }

    /// The values under `const` and `enum`.
    pub(crate) fn listed_values(&self) -> impl Iterator<Item = &Value> {
        let choices = self.plain.get("enum").and_then(Value::as_array);
        self.plain
            .get("const")
            .into_iter()
            .chain(choices.into_iter().flatten())
    }

    pub(crate) fn is_quote(&self) -> bool {
        self.quote == Some(Value::Bool(true)) || self.quoted_sibling().is_some()
    }

    /// The property that `x-quote` names.
    pub(crate) fn quoted_sibling(&self) -> Option<&str> {
        self.quote.as_ref()?.as_str()
    }

    pub(crate) fn required(&self) -> impl Iterator<Item = &str> {
        strings(self.plain.get("required"))
    }

    /// The lists of keys that an object must have if it has the key that each list stands under.
    pub(crate) fn dependent_keys(
        &self,
    ) -> impl Iterator<Item = (&str, impl Iterator<Item = &str>)> {
        let tables = ["dependentRequired", "dependencies"].into_iter();
        let entries = tables
            .filter_map(|name| self.plain.get(name)?.as_object())
            .flatten();
        entries.map(|(key, needs)| (key.as_str(), strings(Some(needs))))
    }

    /// The name by which a dynamic reference may come here. That of a `$recursiveAnchor` is empty.
    pub(crate) fn dynamic_anchors(&self) -> impl Iterator<Item = &str> {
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
    pub(crate) fn successors(&self) -> impl Iterator<Item = Id> {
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

    /// Replaces each of the [`successors`](Self::successors) by what `target` gives for it.
    pub(crate) fn redirect(&mut self, mut target: impl FnMut(Id) -> Id) {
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
