//! The list of records in a contract, and the contract that a part of that list is held to.
//!
//! A rule on the list itself, such as its least length or its sum, holds only for the whole. A model
//! that was held to it for one piece of a document would make records up, or leave some out.

use crate::check::compiled::Compiled;
use crate::json::path::KeySegment;
use crate::json::{Doc, quote};
use crate::shape::build::{Audience, Builder};
use crate::shape::source::Source;
use crate::shape::walk::Walk;
use crate::shape::{Kind, Node, Rest, Shape, Test};
use crate::verdict::{SchemaError, Violation};

/// Where the list is: at the root, or in the root's only field.
#[derive(Clone)]
pub(crate) struct List {
    field: Option<String>,
    pub(crate) path: String,
}

impl List {
    /// Finds the list of `whole`, and makes the contract of a part of it.
    pub(crate) fn with_part(whole: &Compiled) -> Result<(Self, Compiled), SchemaError> {
        let no_list = || {
            let fix = "ask for a `Vec`, a struct whose only field is one, or a schema of `type: array` with `items`";
            SchemaError::setting("a document is read into a plain list of records", fix)
        };
        let source = match whole.source() {
            Source::Given(schema) => Source::Given(schema.for_part().ok_or_else(no_list)?),
            derived @ Source::Derived(_) => derived.clone(),
        };
        let mut shape = Builder::shape(&source, Audience::Model);
        let field = match shape.is_derived() {
            true => drop_list_rules(&mut shape).ok_or_else(no_list)?,
            false => None,
        };
        if !whole.needs_source() && !shape.nodes().any(|node| node.is_quote) {
            return Err(SchemaError::setting(
                "a record has no quote, so it has no place in the document to be known by",
                "put `quote_of` or `x-quote` on a field that is copied from the document",
            ));
        }
        let path = match &field {
            Some(name) => format!("${}", KeySegment(name)),
            None => "$".to_owned(),
        };
        let list = Self { field, path };
        Ok((list.clone(), whole.for_part(source, shape, list)))
    }

    /// Ends the walk of a part: forgets what it found of the list itself, and keeps its JSON.
    #[cold]
    pub(super) fn end_part(&self, walk: &mut Walk<'_>) {
        let counts = |violation: &Violation| {
            let is_of_program = matches!(violation.code(), "bad_rule" | "context");
            is_of_program || self.item_of(violation.path()).is_some()
        };
        let found = walk.findings.kept.len();
        walk.findings.kept.retain(counts);
        walk.findings.count -= found - walk.findings.kept.len();
        let details = walk.details.get_or_insert_default();
        details.warnings.retain(counts);
        details.own_json = walk.text.map(str::to_owned);
    }

    /// Gives the index of the item that `path` leads into, and the rest of the path.
    pub(crate) fn item_of<'p>(&self, path: &'p str) -> Option<(usize, &'p str)> {
        let rest = path.strip_prefix(&self.path)?.strip_prefix('[')?;
        let (index, rest) = rest.split_once(']')?;
        Some((index.parse().ok()?, rest))
    }

    pub(crate) fn path_of(&self, index: usize) -> String {
        format!("{}[{index}]", self.path)
    }

    /// The JSON of each item, in the own JSON of a value.
    pub(crate) fn items<'j>(&self, json: &'j str) -> Vec<&'j str> {
        let Some(doc) = Doc::trusted(json) else {
            return Vec::new();
        };
        let list = match self.field {
            Some(_) => doc.root().members().next().map(|(_, list)| list),
            None => Some(doc.root()),
        };
        let items = list.into_iter().flat_map(|list| list.items());
        items
            .map(|item| &json[item.offset()..][..item.raw().len()])
            .collect()
    }

    /// The own JSON of the value that has `items`.
    pub(crate) fn holding(&self, items: &[&str]) -> String {
        let list = format!("[{}]", items.join(","));
        let Some(field) = &self.field else {
            return list;
        };
        let mut key = String::new();
        quote(field, &mut key);
        format!("{{{key}:{list}}}")
    }
}

/// Takes out all that tells the model of a rule on the list, and gives the name of its field. Gives
/// `None` if there is no list, or if the type cannot be made of just a part of it.
fn drop_list_rules(shape: &mut Shape) -> Option<Option<String>> {
    let mut field = None;
    let mut next = drop_rules(&mut shape.root, &mut field)?;
    while let Some(def) = next {
        next = drop_rules(&mut shape.defs[def].node, &mut field)?;
    }
    Some(field)
}

/// Goes from `node` toward the list, and gives the definition in which the way goes on.
fn drop_rules(node: &mut Node, field: &mut Option<String>) -> Option<Option<usize>> {
    let converts = |test: Test| matches!(test, Test::Holds(_));
    if node.probes.iter().any(|probe| converts(probe.test)) {
        return None;
    }
    node.hints.clear();
    node.notes.clear();
    node.keywords.clear();
    match &mut node.kind {
        Kind::Array { length: None, .. } => Some(None),
        Kind::Ref(def) => Some(Some(*def)),
        Kind::Object(object) if field.is_none() && !matches!(object.rest, Rest::Entries(_)) => {
            let [prop] = &mut object.props[..] else {
                return None;
            };
            *field = Some(prop.name.clone());
            drop_rules(&mut prop.node, field)
        }
        _ => None,
    }
}
