//! The keyword `"x-quote": true`, which is the `quote_of` rule of a run-time schema.
//!
//! It holds for a string or a number, and on a list or an object for each of those inside. Under
//! `anyOf`, it holds if any branch that the value fits has it.

use std::collections::HashSet;

use super::fit::{Fit, Settled, unevaluated_rule};
use super::{Judge, budget};
use crate::check::domain::quote::{self, kinds::Quoted};
use crate::json::path::Path;
use crate::json::{Item, Kind, stack};
use crate::model::SchemaError;
use crate::model::verdict::Violation;
use crate::model::walk::{Rule, Walk};
use crate::runtime::schema::load::graph::{Graph, Id, ROOT};
use crate::runtime::schema::load::subschema::Subschema;

/// A model can mend a false quote, as it can any other fault against a run-time schema.
const RULE: Rule = Rule {
    code: None,
    message: None,
    retry: true,
    warn: false,
    spans_fields: false,
};

/// Refuses an `x-quote` that would look like a rule and check nothing.
pub(super) fn refuse_idle_keywords(graph: &Graph) -> Result<(), SchemaError> {
    if graph.subs.iter().all(|sub| sub.quote.is_none()) {
        return Ok(());
    }
    let describing = graph.reach([ROOT], |sub| {
        sub.parts()
            .chain(sub.children())
            .chain(sub.unevaluated_items)
    });
    for id in graph.reach([ROOT], Subschema::successors) {
        let sub = &graph.subs[id];
        let (problem, fix) = if sub.quote.as_ref().is_some_and(|quote| !quote.is_boolean()) {
            ("`x-quote` is not a boolean", "write `true`, with no quotes")
        } else if sub.is_quote() && !describing.contains(&id) {
            (
                "`x-quote` checks nothing under `if`, `not`, `contains` or `propertyNames`",
                "put it on the schema of a value",
            )
        } else {
            continue;
        };
        return Err(SchemaError::new(sub.path_of("x-quote"), problem, fix));
    }
    Ok(())
}

impl Judge {
    /// Looks in the source for each quote of a value that fits the schema.
    pub(crate) fn test_quotes(&self, value: Item<'_>, walk: &mut Walk<'_>) {
        let context = walk.context;
        let Some(source) = context.source_text() else {
            return quote::report_missing_source(walk, &Path::Root);
        };
        let graph = self.checked_graph();
        let settled = Settled::default();
        let mut finder = QuoteFinder {
            graph,
            fit: Fit::new(graph, self.settings, &settled),
            visited: HashSet::new(),
            quoted: HashSet::new(),
        };
        let allowance = budget::allowance(value, graph.subs.len());
        if budget::within(allowance, || finder.visit(ROOT, value)).is_none() {
            let message = "takes too much work to find its quotes";
            return walk
                .findings
                .add(|| Violation::of(&Path::Root, "too_complex", message));
        }
        finder.test(value, &Path::Root, walk, source);
    }
}

struct QuoteFinder<'a> {
    graph: &'a Graph,
    fit: Fit<'a>,
    /// Each subschema that has been applied, with the offset of its value.
    visited: HashSet<(Id, usize)>,
    /// The offsets of the values that must be quotes.
    quoted: HashSet<usize>,
}

impl QuoteFinder<'_> {
    fn visit(&mut self, id: Id, item: Item<'_>) {
        if budget::spend(budget::SUBSCHEMA) && self.visited.insert((id, item.offset())) {
            stack::deeper(|| self.visit_keywords(id, item));
        }
    }

    fn visit_keywords(&mut self, id: Id, item: Item<'_>) {
        let sub = &self.graph.subs[id];
        if sub.is_quote() {
            return self.quoted.extend(item.descendants().map(Item::offset));
        }
        let mut parts = self.fit.required_parts(sub, item);
        parts.extend(self.fit.fitting(&sub.any_of, item));
        parts.extend(self.fit.fitting(&sub.one_of, item));
        for part in parts {
            self.visit(part, item);
        }
        for (key, value) in item.members() {
            let mut ids = Vec::new();
            self.fit.add_member_schemas(sub, &key, &mut ids);
            for id in ids {
                self.visit(id, value);
            }
        }
        for (index, element) in item.items().enumerate() {
            if let Some(id) = sub.prefix.get(index).copied().or(sub.items) {
                self.visit(id, element);
            }
        }
        if let Some(rule) = unevaluated_rule(sub, item) {
            for child in self.fit.unevaluated(sub, item) {
                self.visit(rule, child.value);
            }
        }
    }

    /// Tests the values that were found, in the order of the reply.
    fn test<'w>(&self, item: Item<'_>, path: &Path<'_>, walk: &mut Walk<'w>, source: &'w str) {
        match item.kind() {
            Kind::Object => {
                for (key, value) in item.members() {
                    stack::deeper(|| self.test(value, &path.key(&key), walk, source));
                }
            }
            Kind::Array => {
                for (index, element) in item.items().enumerate() {
                    stack::deeper(|| self.test(element, &path.index(index), walk, source));
                }
            }
            Kind::String if self.quoted.contains(&item.offset()) => {
                quote::test(walk, path, RULE, &Quoted::Text(&item.text()), source);
            }
            Kind::Number if self.quoted.contains(&item.offset()) => {
                let number = Quoted::Number(item.raw().to_owned());
                quote::test(walk, path, RULE, &number, source);
            }
            _ => {}
        }
    }
}
