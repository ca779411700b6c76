//! Holds a schema, as it is sent, to a provider's size limits and name rules.

use serde_json::Value;

use super::profile::LimitScope;
use super::{Dialect, LimitUse, list, members};
use crate::json::path::KeySegment;
use crate::json::visible::quoted;
use crate::verdict::{Finding, SchemaError, Severity};

/// An enum with more values than this counts toward [`Measure::LongEnumCharacters`].
const LONG_ENUM: usize = 250;

/// Something that a provider counts in a schema.
#[derive(Clone, Copy)]
pub(super) enum Measure {
    Properties,
    Depth,
    EnumValues,
    Characters,
    LongEnumCharacters,
    Optional,
    Unions,
    OptionalInOneObject,
    UnionsInOneObject,
}

impl Measure {
    fn name(self) -> &'static str {
        match self {
            Self::Properties => "properties",
            Self::Depth => "levels of nesting",
            Self::EnumValues => "enum values",
            Self::Characters => "characters in names and enum values",
            Self::LongEnumCharacters => "characters in one enum of over 250 values",
            Self::Optional => "optional properties",
            Self::Unions => "unions",
            Self::OptionalInOneObject => "optional properties in one object",
            Self::UnionsInOneObject => "union properties in one object",
        }
    }

    /// The way to use less of it.
    fn fix(self) -> &'static str {
        match self {
            Self::Properties | Self::Unions | Self::UnionsInOneObject => {
                "split the contract over several requests"
            }
            Self::Depth => "flatten it, or move inner objects to `$defs`",
            Self::EnumValues => "ask for a string, and look it up in an invariant",
            Self::Characters | Self::LongEnumCharacters => "shorten them",
            Self::Optional | Self::OptionalInOneObject => "make some fields required",
        }
    }
}

/// The most of one measure that a provider takes.
pub(super) struct Limit {
    measure: Measure,
    max: usize,
}

impl Limit {
    pub(super) const fn new(measure: Measure, max: usize) -> Self {
        Self { measure, max }
    }
}

/// The names that a provider takes for a tool.
pub(super) struct ToolNames {
    /// The characters that are allowed beside ASCII letters and digits.
    pub(super) marks: &'static str,
    pub(super) max_length: usize,
    /// An underscore counts as a letter here.
    pub(super) must_start_with_letter: bool,
}

impl ToolNames {
    fn takes(&self, name: &str) -> bool {
        let starts_with_letter = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        is_name(name, self.marks, self.max_length)
            && (starts_with_letter || !self.must_start_with_letter)
    }
}

/// The largest count that was met, and the path where that was.
#[derive(Default)]
struct Peak {
    count: usize,
    path: String,
}

impl Peak {
    fn raise(&mut self, count: usize, path: &str) {
        if count > self.count {
            self.count = count;
            self.path = path.to_owned();
        }
    }
}

/// Every measure of one or more schemas.
#[derive(Default)]
struct SchemaSize {
    properties: usize,
    enum_values: usize,
    characters: usize,
    optional: usize,
    unions: usize,
    depth: Peak,
    long_enum_characters: Peak,
    optional_in_one_object: Peak,
    unions_in_one_object: Peak,
    /// The path of the first property whose name some providers do not take in a tool.
    odd_key: Option<String>,
}

impl SchemaSize {
    fn of<'a>(schemas: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut size = Self::default();
        for schema in schemas {
            size.add_schema(schema, "$", 0);
            let reached = (size.optional, size.unions);
            for (name, def) in members(schema, "$defs") {
                size.characters += name.chars().count();
                size.add_schema(def, name, 0);
            }
            // Anthropic has been seen to count only what it reaches without a `$ref`.
            (size.optional, size.unions) = reached;
        }
        size
    }

    /// Counts a schema that stands inside `depth` objects.
    fn add_schema(&mut self, schema: &Value, path: &str, depth: usize) {
        self.add_enum(list(schema, "enum"), path);
        self.add_properties(schema, path, depth);
        let branches = list(schema, "anyOf");
        for branch in branches {
            self.add_schema(branch, path, depth);
        }
        if let Some(items) = schema.get("items") {
            self.add_schema(items, &format!("{path}[*]"), depth);
        }
    }

    fn add_enum(&mut self, values: &[Value], path: &str) {
        let texts = values.iter().filter_map(Value::as_str);
        let characters: usize = texts.map(|text| text.chars().count()).sum();
        self.enum_values += values.len();
        self.characters += characters;
        if values.len() > LONG_ENUM {
            self.long_enum_characters.raise(characters, path);
        }
    }

    fn add_properties(&mut self, schema: &Value, path: &str, depth: usize) {
        let Some(properties) = schema["properties"].as_object() else {
            return;
        };
        let optional = properties
            .len()
            .saturating_sub(list(schema, "required").len());
        let is_union = |property: &&Value| property.get("anyOf").is_some();
        let unions = properties.values().filter(is_union).count();
        self.properties += properties.len();
        self.optional += optional;
        self.unions += unions;
        self.depth.raise(depth + 1, path);
        self.optional_in_one_object.raise(optional, path);
        self.unions_in_one_object.raise(unions, path);
        for (name, property) in properties {
            let path = format!("{path}{}", KeySegment(name));
            self.characters += name.chars().count();
            if self.odd_key.is_none() && !is_name(name, "_.-", 64) {
                self.odd_key = Some(path.clone());
            }
            self.add_schema(property, &path, depth + 1);
        }
    }

    /// How much of a limit is used, and the path of the place that uses it.
    fn use_of(&self, limit: &Limit) -> (LimitUse, &str) {
        fn at(peak: &Peak) -> (usize, &str) {
            (peak.count, &peak.path)
        }

        let (used, path) = match limit.measure {
            Measure::Properties => (self.properties, "$"),
            Measure::EnumValues => (self.enum_values, "$"),
            Measure::Characters => (self.characters, "$"),
            Measure::Optional => (self.optional, "$"),
            Measure::Unions => (self.unions, "$"),
            Measure::Depth => at(&self.depth),
            Measure::LongEnumCharacters => at(&self.long_enum_characters),
            Measure::OptionalInOneObject => at(&self.optional_in_one_object),
            Measure::UnionsInOneObject => at(&self.unions_in_one_object),
        };
        let limit_use = LimitUse {
            name: limit.measure.name(),
            used,
            max: limit.max,
        };
        (limit_use, path)
    }

    /// The error for a property whose name the dialect does not take in a tool, if there is one.
    fn odd_key_error(&self, dialect: Dialect) -> Option<SchemaError> {
        if dialect.profile().takes_any_key_in_tools {
            return None;
        }
        let path = self.odd_key.as_ref()?;
        let problem = format!(
            "in a tool, {dialect} takes only property names of 1 to 64 letters, digits, `_`, `.` and `-`"
        );
        Some(SchemaError::unsupported(problem, "rename it").at(path))
    }
}

fn is_name(name: &str, marks: &str, max_length: usize) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
    (1..=max_length).contains(&name.len()) && name.chars().all(is_allowed)
}

fn excess_in_words(limit: &LimitUse, dialect: Dialect) -> String {
    let LimitUse { name, used, max } = limit;
    format!("{used} {name} pass {dialect}'s limit of {max}")
}

/// How much of each limit `schema` uses. Each limit that it passes is added to `findings`.
pub(super) fn measure(
    schema: &Value,
    dialect: Dialect,
    findings: &mut Vec<Finding>,
) -> Vec<LimitUse> {
    let size = SchemaSize::of([schema]);
    // This is only a warning here, since the schema may never be sent as a tool.
    if let Some(error) = size.odd_key_error(dialect) {
        findings.push(Finding::new(
            Severity::Warning,
            error.path(),
            error.message(),
            Some(error.fix()),
        ));
    }
    let mut uses = Vec::new();
    for limit in dialect.profile().limits {
        let (limit_use, path) = size.use_of(limit);
        if limit_use.is_exceeded() {
            let problem = excess_in_words(&limit_use, dialect);
            findings.push(Finding::new(
                Severity::Refused,
                path,
                &problem,
                Some(limit.measure.fix()),
            ));
        }
        uses.push(limit_use);
    }
    uses
}

pub(crate) fn takes_tool_name(name: &str, dialect: Dialect) -> bool {
    dialect.profile().tool_names.takes(name)
}

/// Holds a tool to the provider's rules for its name and for the names of its properties.
pub(crate) fn check_tool(name: &str, schema: &Value, dialect: Dialect) -> Result<(), SchemaError> {
    let names = &dialect.profile().tool_names;
    if !names.takes(name) {
        let problem = format!("{dialect} does not take the tool name {}", quoted(name));
        let fix = format!(
            "start with a letter, and use at most {} letters, digits and `{}`",
            names.max_length, names.marks
        );
        return Err(SchemaError::unsupported(problem, fix));
    }
    match SchemaSize::of([schema]).odd_key_error(dialect) {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

/// Holds all the strict schemas of one request to the limits that they share.
pub(crate) fn check_request(
    tools: &[Value],
    answer: Option<&Value>,
    dialect: Dialect,
) -> Result<(), SchemaError> {
    let profile = dialect.profile();
    let LimitScope::WholeRequest { max_tools } = profile.limit_scope else {
        return Ok(());
    };
    let size = SchemaSize::of(tools.iter().chain(answer));
    let mut uses: Vec<_> = profile
        .limits
        .iter()
        .map(|limit| size.use_of(limit).0)
        .collect();
    uses.push(LimitUse {
        name: "strict tools",
        used: tools.len(),
        max: max_tools,
    });
    let Some(exceeded) = uses.into_iter().find(LimitUse::is_exceeded) else {
        return Ok(());
    };
    Err(SchemaError::unsupported(
        format!(
            "over the whole request, {}",
            excess_in_words(&exceeded, dialect)
        ),
        "offer fewer tools at a time, or make more fields required",
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_dialect_has_its_own_tool_names() {
        let table = [
            (Dialect::OpenAi, "a".repeat(64), true),
            (Dialect::OpenAi, "a".repeat(65), false),
            (Dialect::Anthropic, "a".repeat(128), true),
            (Dialect::Bedrock, "a".repeat(65), false),
            (Dialect::OpenAi, "crm.update".to_owned(), false),
            (Dialect::Mcp, "crm.update".to_owned(), true),
            (Dialect::Gemini, "crm:update".to_owned(), true),
            (Dialect::Gemini, "2fa".to_owned(), false),
            (Dialect::Plain, "2fa".to_owned(), true),
            (Dialect::Plain, String::new(), false),
        ];
        for (dialect, name, is_taken) in table {
            let result = check_tool(&name, &json!({}), dialect);
            assert_eq!(result.is_ok(), is_taken, "{name} in {dialect}");
        }
    }
}
