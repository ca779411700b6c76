//! The `jsonschema` crate's verdict on a whole value, within the check's budget and on a stack that
//! is large enough.
//!
//! It judges a copy of the document. There, a keyword that it would be slow at is a hook that calls
//! our test of it.

use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::sync::Arc;

use jsonschema::{Keyword, ValidationError, Validator};
use serde_json::{Map, Value, json};

use super::fit::Settled;
use super::tape::{Tape, View, is_valid};
use crate::json::Item;
use crate::json::visible::excerpt;
use crate::json_schema::assertions::assertion::Assertion;
use crate::json_schema::assertions::format::{Settings, options};
use crate::json_schema::assertions::pattern::with_ascii_boundaries;
use crate::json_schema::load::drafts;
use crate::json_schema::load::graph::{Graph, Id};
use crate::json_schema::load::subschema::Subschema;
use crate::json_schema::pointer::pointer_to;
use crate::json_schema::vocabulary::CURLY_QUOTES;
use crate::verdict::SchemaError;

/// The keyword of the copy that lists the hooks of a subschema, by their index.
const HOOKS: &str = "x-llm-contract-hooks";

thread_local! {
    /// What closing settled in the value that is being judged. A hook has no other way to learn it.
    static SETTLED: RefCell<Settled> = RefCell::default();
}

/// A compiled copy of a document.
pub(crate) struct Library {
    validator: Validator<Tape>,
    longest_chain: usize,
    /// The keys of `patternProperties` that `jsonschema` backtracks on. No hook can stand for
    /// those.
    hard_key_patterns: Vec<Arc<Assertion>>,
}

impl Library {
    /// Compiles the document as it is.
    pub(crate) fn new(
        document: &Value,
        graph: &Graph,
        settings: Settings,
    ) -> Result<Self, SchemaError> {
        Hooked::new(document, graph, settings).compile()
    }

    /// Compiles the document so that a branch of a `oneOf` fails wherever closing has ruled it out.
    pub(crate) fn relaxed(
        document: &Value,
        graph: &Graph,
        settings: Settings,
    ) -> Result<Self, SchemaError> {
        let mut copy = Hooked::new(document, graph, settings);
        for &branch in graph.subs.iter().flat_map(|sub| &sub.one_of) {
            let branch = &graph.subs[branch];
            copy.add_hook(&branch.pointer, Hook::Branch(branch.origin));
        }
        copy.compile()
    }

    pub(crate) fn is_valid(&self, value: Item<'_>) -> bool {
        self.pay_for_keys(value);
        is_valid(&self.validator, self.longest_chain, value)
    }

    pub(super) fn is_valid_once_settled(&self, value: Item<'_>, settled: Settled) -> bool {
        SETTLED.set(settled);
        let is_valid = self.is_valid(value);
        SETTLED.take();
        is_valid
    }

    /// Tries each key on each hard pattern first. If that uses up the budget, `jsonschema` is shown
    /// no keys.
    fn pay_for_keys(&self, value: Item<'_>) {
        for pattern in self
            .hard_key_patterns
            .iter()
            .filter_map(|assertion| assertion.hard_pattern())
        {
            for (key, _) in value.descendants().flat_map(Item::members) {
                pattern.is_match_by_backtracking(&key);
            }
        }
    }
}

#[derive(Clone)]
enum Hook {
    Assertion(Arc<Assertion>),
    /// This hook passes unless closing has ruled out the branch with this origin for the value.
    Branch(Id),
}

/// The copy of a document, while hooks are put into it.
struct Hooked<'a> {
    document: Cow<'a, Value>,
    graph: &'a Graph,
    settings: Settings,
    hooks: Vec<Hook>,
}

impl<'a> Hooked<'a> {
    fn new(document: &'a Value, graph: &'a Graph, settings: Settings) -> Self {
        let mut copy = Self {
            document: Cow::Borrowed(document),
            graph,
            settings,
            hooks: Vec::new(),
        };
        for sub in &graph.subs {
            for assertion in sub
                .assertions
                .iter()
                .filter(|assertion| assertion.is_slow_in_library())
            {
                if let Some(keywords) = copy.keywords_at(&sub.pointer)
                    && keywords.shift_remove(assertion.name()).is_some()
                {
                    copy.add_hook(&sub.pointer, Hook::Assertion(Arc::clone(assertion)));
                }
            }
        }
        copy
    }

    /// The subschema at `pointer`, in a form where one more keyword counts. It is `None` for the
    /// schema `false`.
    fn keywords_at(&mut self, pointer: &str) -> Option<&mut Map<String, Value>> {
        let schema = self.document.to_mut().pointer_mut(pointer)?;
        if *schema == true {
            *schema = json!({});
        }
        let keywords = schema.as_object_mut()?;
        // In an old draft, a `$ref` would hide a hook beside it, so it moves under `allOf`.
        if drafts::is_old(self.settings.draft)
            && let Some(target) = keywords.shift_remove("$ref")
        {
            keywords.retain(|name, _| matches!(name.as_str(), "definitions" | "$defs"));
            keywords.insert("allOf".to_owned(), json!([{ "$ref": target }]));
        }
        Some(keywords)
    }

    fn add_hook(&mut self, pointer: &str, hook: Hook) {
        let index = self.hooks.len();
        self.hooks.push(hook);
        let Some(keywords) = self.keywords_at(pointer) else {
            return;
        };
        match keywords.get_mut(HOOKS) {
            Some(Value::Array(indexes)) => indexes.push(index.into()),
            _ => {
                keywords.insert(HOOKS.to_owned(), json!([index]));
            }
        }
    }

    /// No hook can stand for a key of `patternProperties`, so its word boundaries are spelt out.
    /// That changes the pointers below it, so the longest pointer goes first.
    fn spell_out_boundaries_in_keys(&mut self) {
        let has_hard_key = |sub: &&Subschema| {
            let mut patterns = sub.patterns.iter().flatten();
            patterns.any(|(pattern, _)| pattern.hard_pattern().is_some())
        };
        let subs = self.graph.subs.iter().filter(has_hard_key);
        let mut pointers: Vec<_> = subs
            .map(|sub| pointer_to(&sub.pointer, "patternProperties"))
            .collect();
        pointers.sort_by_key(|pointer| Reverse(pointer.len()));
        for pointer in pointers {
            if let Some(Value::Object(schemas)) = self.document.to_mut().pointer_mut(&pointer) {
                *schemas = std::mem::take(schemas)
                    .into_iter()
                    .map(|(pattern, schema)| (with_ascii_boundaries(&pattern), schema))
                    .collect();
            }
        }
    }

    fn compile(mut self) -> Result<Library, SchemaError> {
        self.spell_out_boundaries_in_keys();
        let Self {
            document,
            graph,
            settings,
            hooks,
        } = self;
        let mut options = options(settings);
        if !hooks.is_empty() {
            options = options.with_keyword(HOOKS, move |_, indexes, _| {
                let indexes = indexes
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Value::as_u64);
                let hooks = indexes.filter_map(|index| hooks.get(usize::try_from(index).ok()?));
                Ok(Box::new(Hooks {
                    hooks: hooks.cloned().collect(),
                    settings,
                }))
            });
        }
        let validator = options.build(&document).map_err(|error| {
            let problem = format!(
                "not a valid JSON Schema: {}",
                excerpt(&error.to_string(), 300)
            );
            let fix = match error.instance().as_str() {
                Some(text) if text.starts_with(CURLY_QUOTES) => "use straight quotation marks",
                _ => "correct the keyword's value",
            };
            SchemaError::new(format!("#{}", error.instance_path()), problem, fix)
        })?;
        let key_patterns = graph
            .subs
            .iter()
            .flat_map(|sub| sub.patterns.iter().flatten());
        let hard = key_patterns
            .map(|(pattern, _)| pattern)
            .filter(|pattern| pattern.is_slow_in_library());
        Ok(Library {
            validator,
            longest_chain: graph.longest_chain,
            hard_key_patterns: hard.cloned().collect(),
        })
    }
}

/// The hooks of one subschema.
struct Hooks {
    hooks: Vec<Hook>,
    settings: Settings,
}

impl<'i> Keyword<'i, Tape> for Hooks {
    fn validate(&self, value: View<'i>) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) {
            Ok(())
        } else {
            Err(ValidationError::custom("does not fit the schema"))
        }
    }

    fn is_valid(&self, View(value): View<'i>) -> bool {
        self.hooks.iter().all(|hook| match hook {
            Hook::Assertion(assertion) => assertion.holds(self.settings, value),
            Hook::Branch(origin) => {
                !SETTLED.with_borrow(|settled| settled.rules_out(*origin, value))
            }
        })
    }
}
