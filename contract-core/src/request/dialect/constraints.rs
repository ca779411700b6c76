//! Writes a node's constraints: each as a keyword where the dialect has it, and else in the description.

use serde_json::{Map, Value};

use super::profile::Profile;
use super::{Finding, Severity};
use crate::model::keyword::{Keyword, Side};
use crate::model::pattern::{self, Syntax};
use crate::model::shape::{Ints, Kind, Node, Rest, Shape};

/// Past this, a bound is not exact as the `f64` that most providers read it into.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;

pub(super) fn write(
    shape: &Shape,
    node: &Node,
    profile: &Profile,
    path: &str,
    out: &mut Map<String, Value>,
    findings: &mut Vec<Finding>,
) {
    let mut rules = Vec::new();
    let mut constraints = node.keywords.clone();
    if let Kind::Array {
        length: Some(length),
        ..
    } = node.kind
    {
        constraints.extend([
            (Keyword::MinItems, length.into()),
            (Keyword::MaxItems, length.into()),
        ]);
    }
    constraints.extend_from_slice(&node.hints);
    if let Kind::Integer(Some(ints)) = node.kind {
        type_bounds(ints, profile, path, &mut constraints, findings);
    }
    key_rules(shape, node, profile, &mut constraints, &mut rules);
    for (own_keyword, mut value) in tightest(constraints) {
        // The count of a map's entries is that of the list that spells it.
        let is_list = out.get("type").is_some_and(|name| name == "array");
        let keyword = match own_keyword {
            Keyword::MinProperties if is_list => Keyword::MinItems,
            Keyword::MaxProperties if is_list => Keyword::MaxItems,
            other => other,
        }
        .to_string();
        if let (Value::String(text), "pattern", false) = (&value, &*keyword, profile.is_complete())
        {
            value = pattern::ascii(text).into();
        }
        if out.get(&keyword) == Some(&value) {
            continue;
        } else if !out.contains_key(&keyword) && carries(profile, &keyword, &value, out) {
            out.insert(keyword, value);
        } else {
            rules.push(
                own_keyword
                    .in_words(&value)
                    .unwrap_or_else(|| format!("{keyword}: {value}")),
            );
        }
    }
    rules.extend_from_slice(&node.notes);
    findings.extend(
        rules
            .iter()
            .map(|rule| Finding::new(Severity::Described, path, rule, None)),
    );
    let mut lines = Vec::from_iter(node.description.clone());
    lines.extend(
        out.get("description")
            .and_then(Value::as_str)
            .map(str::to_owned),
    );
    if let Kind::Enum(choices) = &node.kind {
        lines.extend(
            choices
                .iter()
                .filter_map(|choice| Some(format!("{}: {}", choice.value, choice.description?))),
        );
    }
    lines.extend((!rules.is_empty()).then(|| format!("Rules: {}", rules.join("; "))));
    if !lines.is_empty() {
        // Early, so that a reader meets it before a long list of properties.
        let at = usize::from(out.contains_key("type") || out.contains_key("$ref"));
        out.shift_remove("description");
        out.shift_insert(at, "description".to_owned(), lines.join("\n").into());
    }
}

/// Adds the bounds of an integer type. Wide ones that no keyword carries would only be noise in a description.
fn type_bounds(
    ints: Ints,
    profile: &Profile,
    path: &str,
    to: &mut Vec<(Keyword, Value)>,
    findings: &mut Vec<Finding>,
) {
    let ends = [
        (
            Keyword::Minimum,
            i64::try_from(ints.min).ok().map(Value::from),
            ints.min.unsigned_abs(),
        ),
        (
            Keyword::Maximum,
            u64::try_from(ints.max).ok().map(Value::from),
            ints.max,
        ),
    ];
    let mut unsaid = false;
    for (keyword, bound, size) in ends {
        let inside = |value: &Value| {
            value
                .as_f64()
                .is_some_and(|n| n >= ints.min as f64 && n <= ints.max as f64)
        };
        if to.iter().any(|(name, value)| {
            name.bounds_a_number() && name.side() == keyword.side() && inside(value)
        }) {
            continue;
        }
        let integer = Map::from_iter([("type".to_owned(), "integer".into())]);
        match bound {
            Some(bound) if size <= 65_535 || carries(profile, keyword.name(), &bound, &integer) => {
                to.push((keyword, bound));
            }
            _ => unsaid = true,
        }
    }
    if unsaid {
        let note = format!(
            "the check also holds the integer to its type's range, {} to {}",
            ints.min, ints.max
        );
        findings.push(Finding::new(Severity::Note, path, &note, None));
    }
}

/// Says what the keys of a map must be.
fn key_rules(
    shape: &Shape,
    node: &Node,
    profile: &Profile,
    to: &mut Vec<(Keyword, Value)>,
    rules: &mut Vec<String>,
) {
    let Kind::Object(object) = &node.kind else {
        return;
    };
    let Rest::Entries(entry) = &object.rest else {
        return;
    };
    if profile.spellings.entries {
        return rules.push("must not repeat a key".to_owned());
    }
    let key = shape.resolve(&entry.0);
    let mut keywords: Map<_, _> = key
        .keywords
        .iter()
        .chain(&key.hints)
        .map(|(keyword, value)| (keyword.to_string(), value.clone()))
        .collect();
    match &key.kind {
        Kind::Enum(choices) => drop(keywords.insert(
            "enum".to_owned(),
            choices.iter().map(|c| c.value.clone()).collect(),
        )),
        Kind::Integer(ints) => {
            rules.extend(
                ints.map(|ints| format!("keys are integers from {} to {}", ints.min, ints.max)),
            );
            keywords = Map::from_iter([("pattern".to_owned(), "^(0|-?[1-9][0-9]*)$".into())]);
        }
        _ => {}
    }
    rules.extend(key.notes.iter().map(|note| format!("keys: {note}")));
    if profile.is_complete() && object.props.is_empty() && !keywords.is_empty() {
        to.push((Keyword::PropertyNames, keywords.into()));
    } else if !matches!(key.kind, Kind::Integer(_)) {
        rules.extend(keywords.iter().filter_map(|(name, value)| {
            Some(format!(
                "keys: {}",
                Keyword::from_name(name)?.in_words(value)?
            ))
        }));
    }
}

/// Keeps the tighter of two bounds with one keyword, and puts a string's pattern and format before its length.
fn tightest(constraints: Vec<(Keyword, Value)>) -> Vec<(Keyword, Value)> {
    let mut kept: Vec<(Keyword, Value)> = Vec::new();
    for (keyword, value) in constraints {
        let lower = keyword.side() == Some(Side::Lower);
        let bound = value.is_number() && keyword.side().is_some();
        match kept.iter_mut().find(|(name, _)| bound && *name == keyword) {
            Some((_, old)) if (value.as_f64() > old.as_f64()) == lower => *old = value,
            Some(_) => {}
            None => kept.push((keyword, value)),
        }
    }
    // Draft 4's `exclusiveMinimum: true` makes the bound beside it exclusive.
    for (flag, bound) in [
        (Keyword::ExclusiveMinimum, Keyword::Minimum),
        (Keyword::ExclusiveMaximum, Keyword::Maximum),
    ] {
        if let Some(at) = kept
            .iter()
            .position(|(name, value)| *name == flag && *value == true)
        {
            kept.remove(at);
            kept.iter_mut()
                .filter(|(name, _)| *name == bound)
                .for_each(|(name, _)| *name = flag);
        }
    }
    kept.sort_by_key(|(name, _)| {
        (
            matches!(name, Keyword::MinLength | Keyword::MaxLength),
            name.side() == Some(Side::Upper),
        )
    });
    kept
}

/// Whether the dialect takes `keyword` beside what `schema` already has.
fn carries(profile: &Profile, keyword: &str, value: &Value, schema: &Map<String, Value>) -> bool {
    let text = value.as_str().unwrap_or_default();
    let Some(keywords) = profile.keywords else {
        return keyword != "pattern" || pattern::is_within(text, Syntax::Ecma);
    };
    // Beside `anyOf`, `$ref` or `enum`, a constraint is refused or ignored.
    let Some(kind) = schema
        .get("type")
        .and_then(Value::as_str)
        .filter(|_| !schema.contains_key("enum"))
    else {
        return false;
    };
    let alone = !profile.one_string_rule
        || !(schema.contains_key("pattern") || schema.contains_key("format"));
    let count = value
        .as_u64()
        .is_some_and(|count| count <= profile.max_count);
    keywords.contains(&keyword)
        && match keyword {
            "pattern" => kind == "string" && alone && pattern::is_within(text, profile.patterns),
            "format" => kind == "string" && alone && profile.formats.contains(&text),
            "minLength" | "maxLength" => kind == "string" && alone && count,
            "minItems" | "maxItems" => kind == "array" && count,
            _ => {
                let whole = kind == "integer" && !value.is_f64();
                (whole || (profile.bounds_on_floats && matches!(kind, "integer" | "number")))
                    && value.as_f64().is_some_and(|bound| bound.abs() <= MAX_EXACT)
            }
        }
}
