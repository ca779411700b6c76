//! Judges a value by a loaded schema.
//!
//! [`Judge`] joins three readings of the schema:
//!
//! - [`library`] asks the `jsonschema` crate, which reads our values through [`tape`].
//! - [`fit`] is our own yes or no. It catches what `jsonschema` passes over or rounds.
//! - [`walk`] closes objects, holds values to implied types, and says what is wrong and where.
//!
//! All three pay for their work from one [`budget`], and find an object's members with [`lookup`].
//! A new keyword that holds schemas needs its test in `fit`, and its violation in `walk`.
//! [`quotes`] runs `x-quote` on a value that has passed all three, and [`idle_quotes`] refuses
//! one that could not run.

pub(crate) mod budget;
mod fit;
mod idle_quotes;
pub(crate) mod library;
mod lookup;
mod quotes;
pub(crate) mod tape;
#[cfg(test)]
mod tests;
mod walk;

use std::sync::OnceLock;

use jsonschema::Draft;
use serde_json::Value;

use super::assertions::exact;
use super::assertions::format::Settings;
use super::load::graph::{Graph, ROOT};
use super::load::subschema::Subschema;
use super::load::{self, dynamic, root, siblings};
use crate::json::path::Path;
use crate::json::stack;
use crate::json::{Item, Kind};
use crate::verdict::{SchemaError, Violation, Violations};
use fit::{Fit, Settled};
use library::Library;
use walk::WalkGoal;

/// The stack that loading a schema of the greatest depth may need in a debug build.
const STACK_TO_LOAD: usize = 16 << 20;

/// Which of this crate's defaults apply on top of plain JSON Schema.
#[derive(Clone, Copy)]
pub(crate) struct Defaults {
    /// An object that lists `properties` takes no other key. Keywords also imply their type, and
    /// count beside a `$ref` in every draft.
    pub(crate) closed: bool,
    /// Known formats are asserted.
    pub(crate) formats: bool,
}

impl Defaults {
    pub(crate) const ALL: Self = Self {
        closed: true,
        formats: true,
    };
    pub(crate) const NONE: Self = Self {
        closed: false,
        formats: false,
    };
}

/// The `schema` layer's judge. No value is accepted unless `jsonschema` has passed it.
///
/// Our own code only adds rejections: [`fit`] checks what `jsonschema` passes over or rounds, and
/// [`walk`] closes objects and says what is wrong. Where closing leaves one branch of a `oneOf`
/// that had several, `jsonschema` is asked again with just the other branches ruled out, for just
/// that value.
///
/// `jsonschema`'s own errors are not used: they quote values, have no bound on their number, and
/// take exponential time under a recursive `anyOf`.
pub(crate) struct Judge {
    pub(crate) document: Value,
    /// The document's subschemas, in which a dynamic reference leads nowhere.
    pub(crate) graph: Graph,
    /// The document and its graph as they were given, if a `$ref` has had to be moved since.
    pub(super) as_given: Option<(Value, Graph)>,
    pub(crate) defaults: Defaults,
    /// The graph with its dynamic references followed, if it has any.
    resolved: Option<Graph>,
    pub(super) settings: Settings,
    has_one_of: bool,
    /// Whether a value may be held to a type that its keywords only imply.
    implies_types: bool,
    compares_numbers: bool,
    library: Library,
    /// The library that knows which branches closing has ruled out. Few checks need it, so it is
    /// compiled on first use.
    relaxed_library: OnceLock<Option<Library>>,
}

impl Judge {
    pub(crate) fn new(document: Value, defaults: Defaults) -> Result<Self, SchemaError> {
        stack::with_room(STACK_TO_LOAD, || Self::load(document, defaults))
    }

    fn load(mut document: Value, defaults: Defaults) -> Result<Self, SchemaError> {
        let draft = Draft::default().detect(&document);
        let mut graph = load::as_written(&document, draft)?;
        let mut as_given = None;
        if defaults.closed {
            root::refuse_wrapper(&document)?;
            if root::make_object(&mut document, &graph) {
                graph = load::as_written(&document, draft)?;
            }
            if let Some(unhidden) = siblings::unhidden(&document, &graph, draft)? {
                as_given = Some((document, graph));
                graph = load::as_written(&unhidden, draft)?;
                document = unhidden;
            }
        }
        let mut resolved = None;
        if graph.has_dynamic_references {
            resolved = Some(dynamic::resolved(&document, draft)?);
        }
        let checked = resolved.as_ref().unwrap_or(&graph);
        let settings = Settings {
            draft,
            formats: defaults.formats,
        };
        let library = Library::new(&document, checked, settings)?;
        idle_quotes::refuse(checked)?;
        let mut assertions = checked.subs.iter().flat_map(|sub| &sub.assertions);
        let mut hard_patterns = assertions.clone().filter_map(|each| each.hard_pattern());
        if checked.has_foreign_keywords || hard_patterns.any(|pattern| !pattern.is_valid()) {
            refuse_invalid_keywords(checked, settings)?;
        }
        Ok(Self {
            has_one_of: checked.subs.iter().any(|sub| !sub.one_of.is_empty()),
            implies_types: defaults.closed
                && checked.subs.iter().any(|sub| !sub.implied_types.is_empty()),
            compares_numbers: assertions.any(|assertion| assertion.compares_numbers()),
            document,
            graph,
            as_given,
            defaults,
            resolved,
            settings,
            library,
            relaxed_library: OnceLock::new(),
        })
    }

    /// The graph that values are checked by.
    pub(super) fn checked_graph(&self) -> &Graph {
        self.resolved.as_ref().unwrap_or(&self.graph)
    }

    pub(crate) fn judge(&self, value: Item<'_>, violations: &mut Violations) {
        let allowance = budget::allowance(value, self.checked_graph().subs.len());
        if budget::within(allowance, || self.find_faults(value, violations)).is_none() {
            let message = "the schema's unions or patterns take too much work to check this value";
            violations.add(|| Violation::of(&Path::Root, "too_complex", message));
        }
    }

    fn find_faults(&self, value: Item<'_>, violations: &mut Violations) {
        // A value that fits with its objects open can only break this crate's own defaults.
        if self.library.is_valid(value) && self.fits_what_library_misses(value, &Settled::default())
        {
            if self.defaults.closed {
                walk::walk(self, value, WalkGoal::OwnDefaults, violations);
            }
            return;
        }
        let before = violations.count;
        let settled = walk::walk(self, value, WalkGoal::AllFaults, violations);
        // The value does not fit as plain JSON Schema, so a walk that finds no fault is not enough
        // to accept it. It must also fit once the branches that closing ruled out are left aside.
        if violations.count == before
            && !self.fits_once_settled(value, settled)
            && !budget::is_spent()
        {
            violations.add(|| Violation::of(&Path::Root, "schema", "does not fit the schema"));
        }
    }

    /// Asks our own reading, but only where `jsonschema` may have passed a value wrongly: the
    /// schema has a keyword of another draft, or the value has a number that a float would round.
    fn fits_what_library_misses(&self, value: Item<'_>, settled: &Settled) -> bool {
        let graph = self.checked_graph();
        let may_round =
            |item: Item<'_>| item.kind() == Kind::Number && exact::may_round(item.raw());
        let may_miss = graph.has_foreign_keywords
            || (self.compares_numbers && value.descendants().any(may_round));
        !may_miss || Fit::new(graph, self.settings, settled).fits(ROOT, value)
    }

    /// Judges the value again, with the branches in `settled` failing wherever they were ruled out.
    fn fits_once_settled(&self, value: Item<'_>, settled: Settled) -> bool {
        if settled.is_empty() || !self.fits_what_library_misses(value, &settled) {
            return false;
        }
        let compile = || Library::relaxed(&self.document, self.checked_graph(), self.settings).ok();
        match self
            .relaxed_library
            .get_or_init(|| stack::with_room(STACK_TO_LOAD, compile))
        {
            Some(library) => library.is_valid_once_settled(value, settled),
            None => false,
        }
    }
}

/// `jsonschema` does not look under a keyword of another draft, and is not shown a hard pattern,
/// so it has not found what is invalid there.
fn refuse_invalid_keywords(graph: &Graph, settings: Settings) -> Result<(), SchemaError> {
    for id in graph.reach([ROOT], Subschema::successors) {
        let sub = &graph.subs[id];
        let key_patterns = sub.patterns.iter().flatten().map(|(pattern, _)| pattern);
        for assertion in sub.assertions.iter().chain(key_patterns) {
            if !assertion.is_valid_keyword(settings) {
                let problem = format!(
                    "not a valid JSON Schema: `{}` has a wrong value",
                    assertion.name()
                );
                return Err(SchemaError::new(
                    sub.path(),
                    problem,
                    "correct the keyword's value",
                ));
            }
        }
    }
    Ok(())
}
