//! The keyword `"x-quote": true`, which is the `quote_of` rule of a run-time schema.
//!
//! It holds for a string or a number, and on a list or an object for each of those inside. Under
//! `anyOf`, it holds if any branch that the value fits has it.

use std::collections::{HashMap, HashSet};

use super::fit::{Fit, Settled, unevaluated_rule};
use super::{Judge, budget};
use crate::check::domain::quote::{self, kinds::Quoted};
use crate::json::path::Path;
use crate::json::{Item, Kind, stack};
use crate::json_schema::load::graph::{Graph, Id, ROOT};
use crate::json_schema::load::subschema::Subschema;
use crate::shape::walk::{Rule, Walk};
use crate::verdict::{SchemaError, Violation};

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
            quoted: Vec::new(),
        };
        let allowance = budget::allowance(value, graph.subs.len());
        if budget::within(allowance, || finder.visit(vec![ROOT], value)).is_none() {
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
    /// Whether the value that starts at each offset must be a quote.
    quoted: Vec<bool>,
}

impl<'a> QuoteFinder<'a> {
    /// Applies all of `ids` at once, so that no value is visited twice and none has to be remembered.
    fn visit(&mut self, ids: Vec<Id>, item: Item<'_>) {
        let subs = self.applying(ids, item);
        if subs.iter().any(|sub| sub.is_quote()) {
            let span = item.offset()..item.offset() + item.raw().len();
            self.quoted.resize(self.quoted.len().max(span.end), false);
            return self.quoted[span].fill(true);
        }
        if subs.is_empty() {
            return;
        }
        let mut unevaluated: HashMap<usize, Vec<Id>> = HashMap::new();
        for sub in &subs {
            if let Some(rule) = unevaluated_rule(sub, item) {
                for child in self.fit.unevaluated(sub, item) {
                    unevaluated
                        .entry(child.value.offset())
                        .or_default()
                        .push(rule);
                }
            }
        }
        for (key, value) in item.members() {
            let mut ids = unevaluated.remove(&value.offset()).unwrap_or_default();
            for sub in &subs {
                self.fit.add_member_schemas(sub, &key, &mut ids);
            }
            stack::deeper(|| self.visit(ids, value));
        }
        for (index, element) in item.items().enumerate() {
            let mut ids = unevaluated.remove(&element.offset()).unwrap_or_default();
            ids.extend(
                subs.iter()
                    .filter_map(|sub| sub.prefix.get(index).copied().or(sub.items)),
            );
            stack::deeper(|| self.visit(ids, element));
        }
    }

    /// Gives the subschemas `ids`, and all their parts that apply to `item`, each once.
    fn applying(&mut self, mut ids: Vec<Id>, item: Item<'_>) -> Vec<&'a Subschema> {
        let mut seen = HashSet::new();
        let mut subs = Vec::new();
        while let Some(id) = ids.pop() {
            if budget::spend(budget::SUBSCHEMA) && seen.insert(id) {
                let sub = &self.graph.subs[id];
                ids.extend(self.fit.required_parts(sub, item));
                ids.extend(self.fit.fitting(&sub.any_of, item));
                ids.extend(self.fit.fitting(&sub.one_of, item));
                subs.push(sub);
            }
        }
        subs
    }

    fn is_quoted(&self, item: Item<'_>) -> bool {
        self.quoted.get(item.offset()) == Some(&true)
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
            Kind::String if self.is_quoted(item) => {
                quote::test(walk, path, RULE, &Quoted::Text(&item.text()), source);
            }
            Kind::Number if self.is_quoted(item) => {
                let number = Quoted::number(item.raw().to_owned(), false);
                quote::test(walk, path, RULE, &number, source);
            }
            _ => {}
        }
    }
}
