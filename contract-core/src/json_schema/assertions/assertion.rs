//! One keyword that looks at a value alone: its test, and the violation if that fails.

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use jsonschema::json::Json as _;
use jsonschema::{Draft, Validator};
use serde_json::{Map, Value};

use super::exact::{self, Bound, Choices};
use super::format::{Settings, options};
use super::pattern::HardPattern;
use crate::json::number::Exact;
use crate::json::path::Path;
use crate::json::visible::excerpt;
use crate::json::{Item, Kind};
use crate::json_schema::judge::budget;
use crate::json_schema::judge::tape::{self, Tape, View};
use crate::shape::keyword::Keyword;
use crate::verdict::Violation;

/// `jsonschema` searches an `enum` one value at a time unless all are strings. Past this length, we
/// look the value up in a set instead.
const LONGEST_SEARCHED_ENUM: usize = 16;

/// One keyword of one subschema.
pub(crate) struct Assertion {
    name: &'static str,
    code: &'static str,
    /// A schema of this keyword alone.
    schema: Value,
    /// The test is compiled on first use. It is `None` if the keyword's value is not valid.
    test: OnceLock<Option<Test>>,
    hard_pattern: Option<HardPattern>,
}

enum Test {
    Bound(Bound),
    MultipleOf(Exact),
    Among(Choices),
    Library(Box<Validator<Tape>>),
}

impl Assertion {
    fn new(name: &'static str, code: &'static str, schema: Value) -> Arc<Self> {
        let hard_pattern = schema["pattern"].as_str().and_then(HardPattern::new);
        Arc::new(Self {
            name,
            code,
            schema,
            test: OnceLock::new(),
            hard_pattern,
        })
    }

    /// Finds the assertions among the keywords of a subschema.
    pub(crate) fn all_in(keywords: &Map<String, Value>, draft: Draft) -> Vec<Arc<Self>> {
        let mut all = Vec::new();
        for (keyword, code) in Keyword::assertions() {
            let name = keyword.name();
            if let Some(value) = own_value(name, keywords) {
                all.push(Self::new(name, code, Value::from_iter([(name, value)])));
            }
        }
        // Later drafts only note these two keywords. They are one test, since the second reads what
        // the first decodes.
        if draft == Draft::Draft7 {
            let content = keywords
                .iter()
                .filter(|(name, _)| matches!(&***name, "contentEncoding" | "contentMediaType"));
            let content: Map<_, _> = content
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect();
            if !content.is_empty() {
                all.push(Self::new("content", "format", content.into()));
            }
        }
        all
    }

    pub(crate) fn pattern(pattern: String) -> Arc<Self> {
        Self::new(
            "pattern",
            "pattern",
            Value::from_iter([("pattern", pattern)]),
        )
    }

    /// A reference to one of the meta-schemas, which `jsonschema` has built in.
    pub(crate) fn meta_schema(uri: String) -> Arc<Self> {
        Self::new("$ref", "schema", Value::from_iter([("$ref", uri)]))
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn value(&self) -> &Value {
        &self.schema[self.name]
    }

    pub(crate) fn hard_pattern(&self) -> Option<&HardPattern> {
        self.hard_pattern.as_ref()
    }

    /// Whether `jsonschema`'s own test of this keyword takes more than linear time.
    pub(crate) fn is_slow_in_library(&self) -> bool {
        match self.value() {
            Value::Array(values) if self.name == "enum" => {
                values.len() > LONGEST_SEARCHED_ENUM && !values.iter().all(Value::is_string)
            }
            _ => self.hard_pattern.is_some(),
        }
    }

    /// Whether the test may turn on digits that a float does not keep.
    pub(crate) fn compares_numbers(&self) -> bool {
        match (self.name, self.value()) {
            ("enum", Value::Array(values)) => !values.iter().all(Value::is_string),
            ("const", value) => !value.is_string(),
            (name, _) => name == "multipleOf" || allowed_order(name).is_some(),
        }
    }

    pub(crate) fn is_valid_keyword(&self, settings: Settings) -> bool {
        match &self.hard_pattern {
            Some(pattern) => pattern.is_valid(),
            None => self.test(settings).is_some(),
        }
    }

    /// Tests a value. A keyword passes any value that is not of the type it applies to.
    pub(crate) fn holds(&self, settings: Settings, item: Item<'_>) -> bool {
        if let Some(pattern) = &self.hard_pattern {
            return item.str().is_none_or(|text| pattern.is_match(&text));
        }
        if !item.is_container() && !budget::spend_on(item.raw()) {
            return false;
        }
        let is_number = item.kind() == Kind::Number;
        match self.test(settings) {
            Some(Test::Bound(bound)) => !is_number || bound.holds(item.raw()),
            Some(Test::MultipleOf(step)) => {
                !is_number || Exact::new(item.raw()).is_multiple_of(step)
            }
            Some(Test::Among(choices)) => choices.contains(item),
            Some(Test::Library(validator)) => self.ask_library(validator, item),
            None => {
                budget::give_up();
                false
            }
        }
    }

    fn ask_library(&self, validator: &Validator<Tape>, item: Item<'_>) -> bool {
        if self.name == "$ref" {
            // A meta-schema is recursive, unlike the other keywords here.
            return tape::is_valid(validator, 0, item);
        }
        validator.is_valid(View(item))
    }

    pub(crate) fn holds_for_key(&self, settings: Settings, key: &str) -> bool {
        Tape::with_string_node(&mut String::new(), key, |View(item)| {
            self.holds(settings, item)
        })
    }

    fn test(&self, settings: Settings) -> Option<&Test> {
        self.test.get_or_init(|| self.compile(settings)).as_ref()
    }

    fn compile(&self, mut settings: Settings) -> Option<Test> {
        if let Some(allows) = allowed_order(self.name) {
            return Some(Test::Bound(Bound::new(self.value().as_number()?, allows)));
        }
        match self.name {
            "const" => {
                return Some(Test::Among(Choices::new(std::slice::from_ref(
                    self.value(),
                ))));
            }
            "enum" => return Some(Test::Among(Choices::new(self.value().as_array()?))),
            "multipleOf" if self.value().as_f64() > Some(0.0) => {
                let step = exact::as_written(self.value().as_number()?);
                return Some(Test::MultipleOf(step));
            }
            // An old draft would pass over this keyword.
            "dependentRequired" => settings.draft = Draft::Draft202012,
            _ => {}
        }
        let validator = options(settings).build(&self.schema).ok()?;
        Some(Test::Library(Box::new(validator)))
    }

    pub(crate) fn violation(&self, path: &Path<'_>, found: Item<'_>) -> Violation {
        let message = match (self.name, self.value()) {
            ("enum", Value::Array(options)) => {
                return Violation::not_one_of(path, &Vec::from_iter(options), found);
            }
            ("content", _) => format!("must have the content {}", self.schema),
            ("$ref", uri) => format!("must fit the meta-schema {uri}"),
            (name, value) => Keyword::from_name(name)
                .and_then(|keyword| keyword.in_words(value))
                .unwrap_or_default(),
        };
        Violation::of(path, self.code, excerpt(&message, 300)).quoting(found.raw())
    }
}

/// The value of the keyword `name` in a form that can be tested alone. It is `None` if there is
/// nothing to test.
fn own_value(name: &str, keywords: &Map<String, Value>) -> Option<Value> {
    match (name, keywords.get(name)?) {
        // Draft 4 has these as flags beside the bound.
        ("exclusiveMinimum", Value::Bool(true)) => keywords.get("minimum").cloned(),
        ("exclusiveMaximum", Value::Bool(true)) => keywords.get("maximum").cloned(),
        ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(false)) => None,
        ("dependencies", Value::Object(needs)) => {
            let mut lists = needs.clone();
            lists.retain(|_, need| need.is_array());
            Some(lists.into())
        }
        (_, value) => Some(value.clone()),
    }
}

/// How a number must compare with the value of the keyword `name`, if that is a bound.
fn allowed_order(name: &str) -> Option<fn(Ordering) -> bool> {
    match name {
        "minimum" => Some(Ordering::is_ge),
        "maximum" => Some(Ordering::is_le),
        "exclusiveMinimum" => Some(Ordering::is_gt),
        "exclusiveMaximum" => Some(Ordering::is_lt),
        _ => None,
    }
}
