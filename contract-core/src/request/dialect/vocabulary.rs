//! Which constraints a dialect has keywords for.

use serde_json::Value;

use super::Schema;
use crate::shape::keyword::Keyword;
use crate::shape::pattern::{self, PatternLevel};

/// Past this, a bound is not exact as the `f64` that most providers read it into.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;

/// The keywords of a dialect.
pub(super) enum Vocabulary {
    /// All of JSON Schema.
    Complete,
    Subset(Subset),
}

/// The keywords of a dialect that takes only some, and the values that each may have.
pub(super) struct Subset {
    pub(super) keywords: &'static [Keyword],
    pub(super) formats: &'static [&'static str],
    pub(super) patterns: PatternLevel,
    /// The largest length or count that a keyword may hold.
    pub(super) max_count: u64,
    /// A string may have more than one of a pattern, a format and a length.
    pub(super) combines_string_rules: bool,
    /// A bound may be a fraction, and may stand on a number that is no integer.
    pub(super) takes_bounds_on_floats: bool,
}

impl Vocabulary {
    /// Whether the dialect takes this constraint beside what `schema` already has.
    pub(super) fn carries(&self, keyword: Keyword, value: &Value, schema: &Schema) -> bool {
        match self {
            Self::Subset(subset) => subset.carries(keyword, value, schema),
            // The pattern of an invariant may use Rust's syntax, which JSON Schema does not have.
            Self::Complete if keyword == Keyword::Pattern => {
                pattern::is_within(value.as_str().unwrap_or_default(), PatternLevel::Ecma)
            }
            Self::Complete => true,
        }
    }
}

impl Subset {
    fn carries(&self, keyword: Keyword, value: &Value, schema: &Schema) -> bool {
        // Providers refuse or ignore a constraint beside `enum`, and beside `anyOf` or `$ref`,
        // which have no `type`.
        if !self.keywords.contains(&keyword) || schema.contains_key("enum") {
            return false;
        }
        let Some(type_name) = schema.get("type").and_then(Value::as_str) else {
            return false;
        };
        let has_string_rule = schema.contains_key("pattern") || schema.contains_key("format");
        let takes_string_rule =
            type_name == "string" && (self.combines_string_rules || !has_string_rule);
        let text = value.as_str().unwrap_or_default();
        match keyword {
            Keyword::Pattern => takes_string_rule && pattern::is_within(text, self.patterns),
            Keyword::Format => takes_string_rule && self.formats.contains(&text),
            Keyword::MinLength | Keyword::MaxLength => takes_string_rule && self.takes_count(value),
            Keyword::MinItems | Keyword::MaxItems => {
                type_name == "array" && self.takes_count(value)
            }
            Keyword::Minimum
            | Keyword::Maximum
            | Keyword::ExclusiveMinimum
            | Keyword::ExclusiveMaximum
            | Keyword::MultipleOf => self.takes_number(value, type_name),
            // A subset that lists another keyword needs a rule for it here.
            _ => false,
        }
    }

    fn takes_count(&self, count: &Value) -> bool {
        count.as_u64().is_some_and(|count| count <= self.max_count)
    }

    fn takes_number(&self, number: &Value, type_name: &str) -> bool {
        let suits_type = match type_name {
            "integer" => self.takes_bounds_on_floats || !number.is_f64(),
            "number" => self.takes_bounds_on_floats,
            _ => false,
        };
        suits_type
            && number
                .as_f64()
                .is_some_and(|number| number.abs() <= MAX_EXACT)
    }
}
