//! The keyword `x-quote`, which is the `quote_of` rule of a run-time schema. It is `true`, or the name
//! of a property of the nearest object around it.
//!
//! It holds for a string or a number, and on a list or an object for each of those inside, and for
//! each key that the schema does not list. Under `anyOf`, it holds if any branch that the value fits
//! has it, unless another lists the value.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::fit::{Fit, Settled, unevaluated_rule};
use super::{Judge, budget};
use crate::check::domain::quote::kinds::Quoted;
use crate::check::domain::quote::sibling::Sibling;
use crate::check::domain::quote::{self, Sought};
use crate::json::path::Path;
use crate::json::{Item, Kind, stack};
use crate::json_schema::load::graph::{Graph, Id, ROOT};
use crate::json_schema::load::subschema::Subschema;
use crate::shape::walk::{Rule, Walk};
use crate::verdict::Violation;

/// A model can mend a false quote, as it can any other fault against a run-time schema.
const RULE: Rule = Rule {
    code: None,
    message: None,
    retry: true,
    warn: false,
    spans_fields: false,
};

impl Judge {
    /// Looks in the source for each quote of a value that fits the schema.
    pub(crate) fn test_quotes(&self, value: Item<'_>, walk: &mut Walk<'_>) {
        let context = walk.context;
        let Some(source) = context.source_text() else {
            return quote::report_missing_source(walk, &Path::Root);
        };
        let graph = self.checked_graph();
        let settled = Settled::default();
        let start = walk.mark();
        let mut finder = QuoteFinder {
            graph,
            fit: Fit::new(graph, self.settings, &settled),
            source,
            walk,
            named: graph
                .subs
                .iter()
                .filter_map(Subschema::quoted_sibling)
                .collect(),
            unsigned: HashMap::new(),
        };
        let allowance = budget::allowance(value, graph.subs.len());
        let visit = || finder.visit(vec![ROOT], value, &Path::Root, &Around::default());
        if budget::within(allowance, visit).is_none() {
            walk.rewind(start);
            let message = "takes too much work to find its quotes";
            walk.findings
                .add(|| Violation::of(&Path::Root, "too_complex", message));
        }
    }
}

struct QuoteFinder<'a, 'w> {
    graph: &'a Graph,
    fit: Fit<'a>,
    source: &'a str,
    walk: &'a mut Walk<'w>,
    /// The properties that some `x-quote` names.
    named: HashSet<&'a str>,
    /// Whether a subschema takes no negative number.
    unsigned: HashMap<Id, bool>,
}

/// What the lists and objects around a value say of it.
#[derive(Clone, Default)]
struct Around<'a> {
    /// Whether it must be in the source.
    is_quote: bool,
    /// The siblings that it must be in.
    within: Vec<Sibling<'a>>,
    /// The members of the nearest object that may be named, as far as they have been tested.
    siblings: Vec<(&'a str, Sibling<'a>)>,
}

/// A member of an object, with the subschemas that are for it.
type Member<'v> = (Cow<'v, str>, Item<'v>, Vec<Id>);

impl<'a> QuoteFinder<'a, '_> {
    /// Applies all of `ids` at once, so that no value is visited twice and none has to be remembered.
    fn visit(&mut self, ids: Vec<Id>, item: Item<'_>, path: &Path<'_>, around: &Around<'a>) {
        let subs = self.applying(ids.clone(), item);
        let mut around = Cow::Borrowed(around);
        for sub in subs.iter().filter(|sub| sub.is_quote()) {
            let around = around.to_mut();
            around.is_quote = true;
            if let Some(name) = sub.quoted_sibling() {
                let tested = around.siblings.iter().find(|(other, _)| *other == name);
                around
                    .within
                    .push(tested.map_or(Sibling::absent(name), |(_, it)| *it));
            }
        }
        match item.kind() {
            _ if subs.is_empty() && !around.is_quote => {}
            Kind::Object => self.visit_members(&subs, item, path, around.into_owned()),
            Kind::Array => {
                let mut unevaluated = self.unevaluated(&subs, item);
                for (index, element) in item.items().enumerate() {
                    let mut ids = unevaluated.remove(&element.offset()).unwrap_or_default();
                    let own = |sub: &&Subschema| sub.prefix.get(index).copied().or(sub.items);
                    ids.extend(subs.iter().filter_map(own));
                    stack::deeper(|| self.visit(ids, element, &path.index(index), &around));
                }
            }
            Kind::String if around.is_quote => {
                let is_date =
                    |sub: &&Subschema| sub.plain.get("format").is_some_and(|it| it == "date");
                let text = item.text();
                self.test(
                    &Sought::of(Quoted::Text(&text)).date(subs.iter().any(is_date)),
                    path,
                    &around,
                );
            }
            Kind::Number if around.is_quote => {
                let is_unsigned = ids.into_iter().any(|id| self.is_unsigned(id));
                let number = Quoted::number(item.raw().to_owned(), is_unsigned);
                self.test(&Sought::of(number), path, &around);
            }
            _ => {}
        }
    }

    fn visit_members(
        &mut self,
        subs: &[&'a Subschema],
        object: Item<'_>,
        path: &Path<'_>,
        mut around: Around<'a>,
    ) {
        around.siblings.clear();
        let mut unevaluated = self.unevaluated(subs, object);
        // Those that others may quote go first. An object or a list is no text, whatever its name.
        let is_named = |this: &Self, (key, value): &(Cow<'_, str>, Item<'_>)| {
            value.kind() == Kind::String && this.named.contains(&**key)
        };
        let named = object.members().filter(|each| is_named(self, each));
        let mut pending: Vec<_> = named
            .map(|each| self.member(subs, each, &mut unevaluated))
            .collect();
        while !pending.is_empty() {
            let ready =
                (0..pending.len()).find(|&index| !self.quotes_one_of(&pending[index], &pending));
            let next = pending.remove(ready.unwrap_or(0));
            let Some(&name) = self.named.get(&*next.0) else {
                continue;
            };
            Sibling::start(self.walk);
            self.visit_member(subs, next, path, &around);
            around.siblings.push((name, Sibling::end(self.walk, name)));
        }
        for each in object.members() {
            if !is_named(self, &each) {
                let member = self.member(subs, each, &mut unevaluated);
                self.visit_member(subs, member, path, &around);
            }
        }
    }

    fn member<'v>(
        &self,
        subs: &[&'a Subschema],
        (key, value): (Cow<'v, str>, Item<'v>),
        unevaluated: &mut HashMap<usize, Vec<Id>>,
    ) -> Member<'v> {
        let mut ids = unevaluated.remove(&value.offset()).unwrap_or_default();
        for sub in subs {
            self.fit.add_member_schemas(sub, &key, &mut ids);
        }
        (key, value, ids)
    }

    fn visit_member(
        &mut self,
        subs: &[&'a Subschema],
        member: Member<'_>,
        path: &Path<'_>,
        around: &Around<'a>,
    ) {
        let (key, value, ids) = member;
        let path = path.key(&key);
        if around.is_quote && !subs.iter().any(|sub| self.lists_key(sub, &key)) {
            self.test(&Sought::key(&key), &path, around);
        }
        stack::deeper(|| self.visit(ids, value, &path, around));
    }

    fn quotes_one_of(&mut self, (_, value, ids): &Member<'_>, others: &[Member<'_>]) -> bool {
        let subs = self.applying(ids.clone(), *value);
        let mut names = subs.iter().filter_map(|sub| sub.quoted_sibling());
        names.any(|name| others.iter().any(|(key, ..)| key == name))
    }

    fn test(&mut self, sought: &Sought<'_>, path: &Path<'_>, around: &Around<'a>) {
        if around.within.is_empty() {
            return quote::test(self.walk, path, RULE, sought, self.source);
        }
        for sibling in &around.within {
            quote::quote_of_sibling(self.walk, path, RULE, sought, *sibling);
        }
    }

    /// Gives the subschemas that `unevaluatedProperties` or `unevaluatedItems` adds, by the offset of
    /// the child that they are for.
    fn unevaluated(&mut self, subs: &[&'a Subschema], item: Item<'_>) -> HashMap<usize, Vec<Id>> {
        let mut unevaluated: HashMap<usize, Vec<Id>> = HashMap::new();
        for sub in subs {
            if let Some(rule) = unevaluated_rule(sub, item) {
                for child in self.fit.unevaluated(sub, item) {
                    unevaluated
                        .entry(child.value.offset())
                        .or_default()
                        .push(rule);
                }
            }
        }
        unevaluated
    }

    /// Gives the subschemas `ids`, and all their parts that apply to `item`, each once.
    fn applying(&mut self, mut ids: Vec<Id>, item: Item<'_>) -> Vec<&'a Subschema> {
        let mut seen = HashSet::new();
        let mut subs = Vec::new();
        while let Some(id) = ids.pop() {
            if budget::spend(budget::SUBSCHEMA) && seen.insert(id) {
                let sub = &self.graph.subs[id];
                ids.extend(self.fit.required_parts(sub, item));
                let branches = self.fit.fitting(&sub.any_of, item);
                let is_choice = |id: &Id| {
                    self.lists_values(*id) && !self.graph.always_with(*id).any(Subschema::is_quote)
                };
                match branches.iter().copied().find(is_choice) {
                    Some(choice) => ids.push(choice),
                    None => ids.extend(branches),
                }
                ids.extend(self.fit.fitting(&sub.one_of, item));
                subs.push(sub);
            }
        }
        subs
    }

    /// Whether a subschema takes only values that it lists, which the model then cannot make up.
    fn lists_values(&self, id: Id) -> bool {
        let mut parts = self.graph.always_with(id);
        parts.any(|sub| sub.listed_values().next().is_some())
    }

    fn lists_key(&self, sub: &Subschema, key: &str) -> bool {
        sub.by_name.contains_key(key)
            || sub.required_names.contains(key)
            || sub.names.is_some_and(|names| self.lists_values(names))
    }

    /// Whether the field cannot be negative. The branch that the value fits does not tell that alone.
    fn is_unsigned(&mut self, id: Id) -> bool {
        if let Some(&answer) = self.unsigned.get(&id) {
            return answer;
        }
        self.unsigned.insert(id, false);
        let sub = &self.graph.subs[id];
        let mut is_unsigned = |id: &Id| stack::deeper(|| self.is_unsigned(*id));
        let is_not_negative = |value: &Value| value.as_f64().is_some_and(|least| least >= 0.0);
        let bounds = ["minimum", "exclusiveMinimum"].map(|name| sub.plain.get(name));
        let (types, listed) = (sub.types(), Vec::from_iter(sub.listed_values()));
        let answer = bounds.into_iter().flatten().any(is_not_negative)
            || !(types.is_empty() || types.contains(&"number") || types.contains(&"integer"))
            || (!listed.is_empty()
                && listed
                    .iter()
                    .all(|it| !it.is_number() || is_not_negative(it)))
            || sub
                .reference
                .iter()
                .chain(&sub.all_of)
                .any(&mut is_unsigned)
            || [&sub.any_of, &sub.one_of]
                .iter()
                .any(|branches| !branches.is_empty() && branches.iter().all(&mut is_unsigned));
        self.unsigned.insert(id, answer);
        answer
    }
}
