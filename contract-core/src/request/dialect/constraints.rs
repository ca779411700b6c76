//! Writes a node's constraints: each as a keyword where the dialect has it, and else in words in
//! the description.

use serde_json::Value;

use super::Schema;
use super::profile::Profile;
use crate::shape::keyword::{Keyword, Side};
use crate::shape::{Ints, Kind, Node, Object, Rest, Shape, pattern};
use crate::verdict::{Finding, Severity};

/// An integer type's bound up to this size is worth words. A larger one would only be noise.
const LARGEST_DESCRIBED_BOUND: u128 = 65_535;

/// How an integer is spelled as the key of a map.
const INTEGER_KEY: &str = "^(0|-?[1-9][0-9]*)$";

type Constraint = (Keyword, Value);

/// Where a constraint goes if the dialect has a keyword for it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wording {
    Keywords,
    AllInWords,
}

/// Adds the constraints and the description of `node` to `schema`, which has its structure.
pub(super) fn write(
    shape: &Shape,
    node: &Node,
    (profile, wording): (&Profile, Wording),
    path: &str,
    schema: &mut Schema,
    findings: &mut Vec<Finding>,
) {
    let mut constraints = Constraints::of(node, profile);
    // A keyword on a value that is sent as JSON text would speak of its wrapper.
    let is_text = profile.spellings.json_text && node.may_be_json_text();
    constraints.wording = if is_text {
        Wording::AllInWords
    } else {
        wording
    };
    match &node.kind {
        Kind::Integer(Some(ints)) => {
            constraints.add_type_bounds(*ints, schema);
            if !constraints.has_bounds_within(*ints) {
                let note = format!(
                    "the check also holds the integer to its type's range, {} to {}",
                    ints.min, ints.max
                );
                findings.push(Finding::new(Severity::Note, path, &note, None));
            }
        }
        Kind::Object(object) => constraints.add_key_rules(shape, object),
        _ => {}
    }
    let mut rules = constraints.write_keywords(schema);
    rules.extend_from_slice(&node.notes);
    for rule in &rules {
        findings.push(Finding::new(Severity::Described, path, rule, None));
    }
    describe(node, &rules, schema);
}

/// What one node asks of a value beyond its structure.
struct Constraints<'a> {
    profile: &'a Profile,
    /// Those that a keyword says, whether or not the dialect has that keyword.
    keywords: Vec<Constraint>,
    /// Those that go into the description.
    in_words: Vec<String>,
    wording: Wording,
}

impl<'a> Constraints<'a> {
    fn of(node: &Node, profile: &'a Profile) -> Self {
        let mut keywords = node.keywords.clone();
        if let Kind::Array {
            length: Some(length),
            ..
        } = node.kind
        {
            keywords.push((Keyword::MinItems, length.into()));
            keywords.push((Keyword::MaxItems, length.into()));
        }
        keywords.extend_from_slice(&node.hints);
        Self {
            profile,
            keywords,
            in_words: Vec::new(),
            wording: Wording::Keywords,
        }
    }

    /// Adds each bound of an integer type that no rule has replaced, and that is either small or
    /// carried by a keyword.
    fn add_type_bounds(&mut self, ints: Ints, schema: &Schema) {
        let least = i64::try_from(ints.min).ok().map(Value::from);
        let greatest = u64::try_from(ints.max).ok().map(Value::from);
        let ends = [
            (
                Side::Lower,
                Keyword::Minimum,
                least,
                ints.min.unsigned_abs(),
            ),
            (Side::Upper, Keyword::Maximum, greatest, ints.max),
        ];
        for (side, keyword, bound, size) in ends {
            let Some(bound) = bound else { continue };
            let is_worth_saying = size <= LARGEST_DESCRIBED_BOUND
                || self.profile.vocabulary.carries(keyword, &bound, schema);
            if is_worth_saying && !self.has_bound_within(side, ints) {
                self.keywords.push((keyword, bound));
            }
        }
    }

    fn has_bounds_within(&self, ints: Ints) -> bool {
        self.has_bound_within(Side::Lower, ints) && self.has_bound_within(Side::Upper, ints)
    }

    /// Whether one side has a bound that lies in the range of an integer type.
    fn has_bound_within(&self, side: Side, ints: Ints) -> bool {
        let range = ints.min as f64..=ints.max as f64;
        self.keywords.iter().any(|(keyword, bound)| {
            keyword.bounds_a_number()
                && keyword.side() == Some(side)
                && bound.as_f64().is_some_and(|bound| range.contains(&bound))
        })
    }

    /// Says what the free keys of an object must be.
    fn add_key_rules(&mut self, shape: &Shape, object: &Object) {
        let Rest::Entries(entry) = &object.rest else {
            return;
        };
        if self.profile.spellings.entries {
            // In a list of entries the key is a field, which has its own constraints.
            self.in_words.push("must not repeat a key".to_owned());
            return;
        }
        let key = shape.resolve(&entry.0);
        if let Kind::Integer(Some(ints)) = key.kind {
            self.in_words.push(format!(
                "keys are integers from {} to {}",
                ints.min, ints.max
            ));
        }
        self.in_words
            .extend(key.notes.iter().map(|note| format!("keys: {note}")));

        let on_key = constraints_on_key(key);
        // `propertyNames` would also hold for the named fields of the object.
        if self.profile.is_complete() && object.props.is_empty() && !on_key.is_empty() {
            let names = on_key
                .into_iter()
                .map(|(keyword, value)| (keyword.name(), value));
            self.keywords
                .push((Keyword::PropertyNames, names.collect()));
        } else if !matches!(key.kind, Kind::Integer(_)) {
            let rules = on_key
                .iter()
                .filter_map(|(keyword, value)| keyword.in_words(value));
            self.in_words
                .extend(rules.map(|rule| format!("keys: {rule}")));
        }
    }

    /// Writes the keywords that the dialect carries, and returns all the other rules in words.
    fn write_keywords(mut self, schema: &mut Schema) -> Vec<String> {
        for (keyword, mut value) in tightest(self.keywords) {
            if keyword == Keyword::Pattern
                && !self.profile.is_complete()
                && let Value::String(text) = &mut value
            {
                *text = pattern::ascii(text);
            }
            let sent = keyword_as_sent(keyword, schema);
            let written = schema.get(sent.name());
            if written == Some(&value) {
                continue;
            }
            if written.is_none()
                && self.wording == Wording::Keywords
                && self.profile.vocabulary.carries(sent, &value, schema)
            {
                schema.insert(sent.name().to_owned(), value);
            } else {
                let words = keyword.in_words(&value);
                self.in_words
                    .push(words.unwrap_or_else(|| format!("{keyword}: {value}")));
            }
        }
        self.in_words
    }
}

/// The constraints on the key of a map, with only the last value of each keyword.
fn constraints_on_key(key: &Node) -> Vec<Constraint> {
    let mut all = [key.keywords.as_slice(), &key.hints].concat();
    match &key.kind {
        Kind::Integer(_) => return vec![(Keyword::Pattern, INTEGER_KEY.into())],
        Kind::Enum(choices) => {
            let values = choices.iter().map(|choice| choice.value.clone());
            all.push((Keyword::Enum, values.collect()));
        }
        _ => {}
    }
    let mut distinct: Vec<Constraint> = Vec::new();
    for (keyword, value) in all {
        match distinct.iter_mut().find(|(earlier, _)| *earlier == keyword) {
            Some((_, earlier_value)) => *earlier_value = value,
            None => distinct.push((keyword, value)),
        }
    }
    distinct
}

/// A map that is sent as a list counts its entries as items.
fn keyword_as_sent(keyword: Keyword, schema: &Schema) -> Keyword {
    let is_list = schema.get("type").is_some_and(|name| name == "array");
    match keyword {
        Keyword::MinProperties if is_list => Keyword::MinItems,
        Keyword::MaxProperties if is_list => Keyword::MaxItems,
        other => other,
    }
}

/// Keeps the tighter of two bounds with one keyword, and sorts the constraints for writing.
fn tightest(constraints: Vec<Constraint>) -> Vec<Constraint> {
    let mut kept: Vec<Constraint> = Vec::new();
    for (keyword, value) in constraints {
        if value.is_number()
            && let Some(side) = keyword.side()
            && let Some((_, earlier)) = kept.iter_mut().find(|(other, _)| *other == keyword)
        {
            let is_greater = value.as_f64() > earlier.as_f64();
            let is_tighter = match side {
                Side::Lower => is_greater,
                Side::Upper => !is_greater,
            };
            if is_tighter {
                *earlier = value;
            }
        } else {
            kept.push((keyword, value));
        }
    }
    apply_exclusive_flag(&mut kept, Keyword::ExclusiveMinimum, Keyword::Minimum);
    apply_exclusive_flag(&mut kept, Keyword::ExclusiveMaximum, Keyword::Maximum);
    // Lengths go last, so that a dialect which takes one rule for a string gets the pattern or the
    // format. A minimum reads better before its maximum.
    kept.sort_by_key(|(keyword, _)| {
        let is_length = matches!(keyword, Keyword::MinLength | Keyword::MaxLength);
        (is_length, keyword.side() == Some(Side::Upper))
    });
    kept
}

/// Rewrites Draft 4's `"exclusiveMinimum": true`, which makes the bound beside it exclusive.
fn apply_exclusive_flag(constraints: &mut Vec<Constraint>, exclusive: Keyword, inclusive: Keyword) {
    let is_flag = |(keyword, value): &Constraint| *keyword == exclusive && *value == true;
    let Some(flag) = constraints.iter().position(is_flag) else {
        return;
    };
    constraints.remove(flag);
    for (keyword, _) in constraints {
        if *keyword == inclusive {
            *keyword = exclusive;
        }
    }
}

/// Writes the description: the node's own, then what each enum value means, then the rules.
fn describe(node: &Node, rules: &[String], schema: &mut Schema) {
    let mut lines = Vec::from_iter(node.description.clone());
    if let Some(Value::String(written)) = schema.get("description") {
        lines.push(written.clone());
    }
    if let Kind::Enum(choices) = &node.kind {
        for choice in choices {
            if let Some(meaning) = choice.description {
                lines.push(format!("{}: {meaning}", choice.value));
            }
        }
    }
    if !rules.is_empty() {
        lines.push(format!("Rules: {}", rules.join("; ")));
    }
    if lines.is_empty() {
        return;
    }
    // The description stands right after the type, so that a reader meets it before a long list of
    // properties.
    let has_type = schema.contains_key("type") || schema.contains_key("$ref");
    schema.shift_remove("description");
    schema.shift_insert(
        usize::from(has_type),
        "description".to_owned(),
        lines.join("\n").into(),
    );
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::request::dialect::Dialect;

    /// Reads constraints such as `minimum 1, pattern "a"`.
    fn parse(list: &str) -> Vec<Constraint> {
        let constraint = |text: &str| {
            let (name, value) = text.split_once(' ').unwrap();
            (Keyword::from_name(name).unwrap(), value.parse().unwrap())
        };
        list.split(", ").map(constraint).collect()
    }

    #[test]
    fn the_tightest_bounds_are_kept_in_order() {
        let table = [
            ("minimum 1, minimum 3, minimum 2", "minimum 3"),
            ("maxItems 5, maxItems 2, maxItems 9", "maxItems 2"),
            ("maximum 9, minimum 1", "minimum 1, maximum 9"),
            ("multipleOf 2, multipleOf 3", "multipleOf 2, multipleOf 3"),
            ("minimum 1, exclusiveMinimum true", "exclusiveMinimum 1"),
            ("exclusiveMaximum true, maximum 9", "exclusiveMaximum 9"),
            (r#"minLength 1, pattern "a""#, r#"pattern "a", minLength 1"#),
        ];
        for (given, kept) in table {
            assert_eq!(tightest(parse(given)), parse(kept), "{given}");
        }
    }

    #[test]
    fn a_constraint_is_a_keyword_or_else_words() {
        use Dialect::{Anthropic, Azure, Gemini, LlamaCpp, OpenAi, Plain};

        // A dialect, a type, its constraints, the keywords that are written, and the words.
        #[rustfmt::skip]
        let table = [
            (OpenAi, "integer", "minimum 1", json!({ "minimum": 1 }), ""),
            (Azure, "integer", "minimum 1", json!({}), "must be at least 1"),
            (OpenAi, "integer", "maximum 9007199254740994", json!({}), "must be at most 9007199254740994"),
            (LlamaCpp, "number", "minimum 1", json!({}), "must be at least 1"),
            (Anthropic, "array", "minItems 2", json!({}), "must have at least 2 items"),
            (Anthropic, "array", "minProperties 1", json!({ "minItems": 1 }), ""),
            (Anthropic, "array", "maxProperties 1", json!({}), "must have at most 1 entry"),
            (Gemini, "string", r#"format "uuid""#, json!({}), "must have the format uuid"),
            (OpenAi, "string", r#"pattern "\\d""#, json!({ "pattern": "[0-9]" }), ""),
            (Plain, "string", r#"pattern "\\d""#, json!({ "pattern": r"\d" }), ""),
            (Plain, "string", r#"pattern "(?i)a""#, json!({}), "must match the pattern (?i)a"),
            (Plain, "string", r#"pattern "a", pattern "b""#, json!({ "pattern": "a" }), "must match the pattern b"),
            (LlamaCpp, "string", r#"maxLength 9, format "date""#, json!({ "format": "date" }), "must have at most 9 characters"),
            (OpenAi, "string", "not true", json!({}), "not: true"),
        ];
        for (dialect, type_name, given, keywords, words) in table {
            let node = Node {
                hints: parse(given),
                ..Node::null()
            };
            let mut schema = Schema::from_iter([("type".to_owned(), type_name.into())]);
            let rules = Constraints::of(&node, dialect.profile()).write_keywords(&mut schema);
            schema.shift_remove("type");
            assert_eq!(Value::from(schema), keywords, "{given} in {dialect}");
            assert_eq!(rules.join("; "), words, "{given} in {dialect}");
        }
    }
}
