//! Each provider's size limits and name rules, measured on the schema as it is sent.

use serde_json::Value;

use super::{Dialect, Finding, LimitUse, Severity, list};
use crate::json::path::KeySegment;
use crate::json::visible::quoted;
use crate::model::SchemaError;

/// A largest count, and where it is.
#[derive(Default)]
struct Peak(usize, String);

impl Peak {
    fn raise(&mut self, count: usize, path: &str) {
        if count > self.0 {
            *self = Self(count, path.to_owned());
        }
    }
}

#[derive(Default)]
struct Counts {
    properties: usize,
    enum_values: usize,
    characters: usize,
    optional: usize,
    unions: usize,
    depth: Peak,
    long_enum: Peak,
    optional_in_one: Peak,
    unions_in_one: Peak,
    /// The first property whose name Anthropic does not take in a tool.
    odd_key: Option<String>,
}

impl Counts {
    fn add(&mut self, schema: &Value) {
        self.visit(schema, "$", 0);
        for (name, def) in schema["$defs"].as_object().into_iter().flatten() {
            self.characters += name.chars().count();
            self.visit(def, name, 0);
        }
    }

    fn visit(&mut self, schema: &Value, path: &str, depth: usize) {
        let characters: usize = list(schema, "enum")
            .iter()
            .filter_map(Value::as_str)
            .map(|text| text.chars().count())
            .sum();
        self.enum_values += list(schema, "enum").len();
        self.characters += characters;
        self.long_enum.raise(
            if list(schema, "enum").len() > 250 {
                characters
            } else {
                0
            },
            path,
        );
        if let Some(properties) = schema["properties"].as_object() {
            let optional = properties
                .len()
                .saturating_sub(list(schema, "required").len());
            let unions = properties
                .values()
                .filter(|schema| schema.get("anyOf").is_some())
                .count();
            self.properties += properties.len();
            self.optional += optional;
            self.depth.raise(depth + 1, path);
            self.optional_in_one.raise(optional, path);
            self.unions_in_one.raise(unions, path);
            for (name, property) in properties {
                let path = format!("{path}{}", KeySegment(name));
                self.characters += name.chars().count();
                if !is_name(name, "_.-", 64) {
                    self.odd_key.get_or_insert_with(|| path.clone());
                }
                self.visit(property, &path, depth + 1);
            }
        }
        self.unions += usize::from(!list(schema, "anyOf").is_empty());
        list(schema, "anyOf")
            .iter()
            .for_each(|branch| self.visit(branch, path, depth));
        if let Some(items) = schema.get("items") {
            self.visit(items, &format!("{path}[*]"), depth);
        }
    }

    /// Each limit, with the place that uses most of it and the way to use less.
    fn against(&self, dialect: Dialect) -> Vec<(LimitUse, &str, &'static str)> {
        let total = |name, used, max, fix| (LimitUse { name, used, max }, "$", fix);
        let split = "split the contract over several requests";
        let require = "make some fields required";
        let peaks = [
            &self.depth,
            &self.long_enum,
            &self.optional_in_one,
            &self.unions_in_one,
        ];
        let [depth, long_enum, optional, unions] = peaks.map(|peak| {
            move |name, max, fix| {
                (
                    LimitUse {
                        name,
                        used: peak.0,
                        max,
                    },
                    peak.1.as_str(),
                    fix,
                )
            }
        });
        let azure = dialect == Dialect::Azure;
        match dialect {
            Dialect::OpenAi | Dialect::Azure => vec![
                total(
                    "properties",
                    self.properties,
                    if azure { 100 } else { 5000 },
                    split,
                ),
                depth(
                    "levels of nesting",
                    if azure { 5 } else { 10 },
                    "flatten it, or move inner objects to `$defs`",
                ),
                total(
                    "enum values",
                    self.enum_values,
                    1000,
                    "ask for a string, and look it up in an invariant",
                ),
                total(
                    "characters in names and enum values",
                    self.characters,
                    120_000,
                    "shorten them",
                ),
                long_enum(
                    "characters in one enum of over 250 values",
                    15_000,
                    "shorten them",
                ),
            ],
            // The limits for one object are not documented: one more than each failed as "too complex".
            Dialect::Anthropic => vec![
                total("optional properties", self.optional, 24, require),
                total("unions", self.unions, 16, split),
                optional("optional properties in one object", 23, require),
                unions("union properties in one object", 15, split),
            ],
            _ => Vec::new(),
        }
    }
}

fn is_name(name: &str, marks: &str, max: usize) -> bool {
    (1..=max).contains(&name.len())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

fn exceeded(limit: &LimitUse, dialect: Dialect) -> String {
    format!(
        "{} {} pass {dialect}'s limit of {}",
        limit.used, limit.name, limit.max
    )
}

const ODD_KEY: &str =
    "in a tool, anthropic takes only property names of 1 to 64 letters, digits, `_`, `.` and `-`";

/// How much of each limit `schema` uses. One that it passes is added to `findings`.
pub(super) fn measure(
    schema: &Value,
    dialect: Dialect,
    findings: &mut Vec<Finding>,
) -> Vec<LimitUse> {
    let mut counts = Counts::default();
    counts.add(schema);
    if let Some(path) = counts
        .odd_key
        .as_ref()
        .filter(|_| dialect == Dialect::Anthropic)
    {
        findings.push(Finding::new(
            Severity::Warning,
            path,
            ODD_KEY,
            Some("rename it"),
        ));
    }
    let limits = counts.against(dialect);
    for (limit, path, fix) in limits.iter().filter(|(limit, ..)| limit.is_exceeded()) {
        findings.push(Finding::new(
            Severity::Refused,
            path,
            &exceeded(limit, dialect),
            Some(fix),
        ));
    }
    limits.into_iter().map(|(limit, ..)| limit).collect()
}

/// Holds a tool to the provider's rules for names.
pub(crate) fn check_tool(name: &str, schema: &Value, dialect: Dialect) -> Result<(), SchemaError> {
    let (marks, max) = match dialect {
        Dialect::Anthropic => ("_-", 128),
        Dialect::Gemini => ("_.:-", 128),
        Dialect::Mcp | Dialect::Plain => ("_.-", 128),
        _ => ("_-", 64),
    };
    let starts_well = dialect != Dialect::Gemini
        || name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    if !is_name(name, marks, max) || !starts_well {
        let fix =
            format!("start with a letter, and use at most {max} letters, digits and `{marks}`");
        return Err(SchemaError::new(
            "$",
            format!("{dialect} does not take the tool name {}", quoted(name)),
            fix,
        ));
    }
    let mut counts = Counts::default();
    counts.add(schema);
    let odd_key = counts.odd_key.filter(|_| dialect == Dialect::Anthropic);
    odd_key.map_or(Ok(()), |path| {
        Err(SchemaError::new(path, ODD_KEY, "rename it"))
    })
}

/// Holds all the strict schemas of one request to the limits that they share.
pub(crate) fn check_request(
    tools: &[Value],
    answer: Option<&Value>,
    dialect: Dialect,
) -> Result<(), SchemaError> {
    if dialect != Dialect::Anthropic {
        return Ok(());
    }
    let mut counts = Counts::default();
    tools
        .iter()
        .chain(answer)
        .for_each(|schema| counts.add(schema));
    let tools = LimitUse {
        name: "strict tools",
        used: tools.len(),
        max: 20,
    };
    let mut limits = counts
        .against(dialect)
        .into_iter()
        .map(|(limit, ..)| limit)
        .chain([tools]);
    limits.find(LimitUse::is_exceeded).map_or(Ok(()), |limit| {
        let problem = format!("over the whole request, {}", exceeded(&limit, dialect));
        Err(SchemaError::new(
            "$",
            problem,
            "offer fewer tools at a time, or make more fields required",
        ))
    })
}
