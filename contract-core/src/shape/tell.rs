//! Tells the model of the rules that an invariant or a Rust type enforces.
//!
//! What is told goes into the schema, as a keyword or in a description. It checks nothing.

use serde_json::Value;

use super::{Annotation, Ints, Kind, Node, Object, Rest, Shown};
use crate::json::number;
use crate::shape::build::{Audience, Builder};
use crate::shape::keyword::{Keyword, Side};
use crate::shape::list::{ListRule, ReadList};
use crate::shape::pattern;

impl Node {
    /// Tells the model of a rule that a keyword says.
    pub(crate) fn hinted(mut self, keyword: Keyword, value: impl Into<Value>) -> Self {
        self.hints.push((keyword, value.into()));
        self
    }

    /// The node that a rule speaks of: an `Option`'s value, or else this one.
    pub(crate) fn subject(&mut self) -> &mut Self {
        if self.present().is_none() {
            return self;
        }
        match &mut self.kind {
            Kind::Union(branches) => &mut branches[0],
            _ => unreachable!("`present` found a union"),
        }
    }

    /// Tells the model of a rule that no keyword says.
    pub fn tell(&mut self, rule: &str) {
        self.notes.push(rule.to_owned());
    }

    /// Tells the model of one end of a `range`. A number gets the `keyword`, and any other value
    /// gets the `rule` in words.
    pub fn tell_bound(&mut self, keyword: Keyword, bound: &str, rule: &str) {
        let subject = self.subject();
        if matches!(subject.kind, Kind::Integer(_) | Kind::Number { .. })
            && number::is_number(bound)
            && !number::is_past_64_bits(bound)
            && let Some(bound) = number::nearest(bound)
        {
            subject.hints.push((keyword, bound.into()));
        } else {
            subject.tell(&format!("{rule} {bound}"));
        }
    }

    /// Tells the model of one end of a `length`.
    pub fn tell_length(&mut self, side: Side, length: usize) {
        let subject = self.subject();
        let keyword = match (&subject.kind, side) {
            (Kind::Array { .. }, Side::Lower) => Keyword::MinItems,
            (Kind::Array { .. }, Side::Upper) => Keyword::MaxItems,
            (Kind::Object(_), Side::Lower) => Keyword::MinProperties,
            (Kind::Object(_), Side::Upper) => Keyword::MaxProperties,
            (Kind::String(_), Side::Lower) => Keyword::MinLength,
            (Kind::String(_), Side::Upper) => Keyword::MaxLength,
            (_, Side::Lower) => return subject.tell(&format!("min length {length}")),
            (_, Side::Upper) => return subject.tell(&format!("max length {length}")),
        };
        subject.hints.push((keyword, length.into()));
    }

    /// Tells the model of a `pattern`.
    pub fn tell_pattern(&mut self, pattern: &str) {
        self.subject()
            .hints
            .push((Keyword::Pattern, pattern::ascii(pattern).into()));
    }

    /// Tells the model of a string's format.
    pub fn tell_format(&mut self, name: &str) {
        self.subject().hints.push((Keyword::Format, name.into()));
    }

    /// Tells the model of a `quote_of`.
    pub fn tell_quote(&mut self) {
        let subject = self.subject();
        subject.is_quote = true;
        subject.tell("must be copied exactly from the source text");
    }

    /// Tells the model of a `quote_of` that names the field `sibling`.
    pub fn tell_quote_of(&mut self, sibling: &str) {
        let subject = self.subject();
        subject.is_quote = true;
        subject.tell(&format!(
            "must be stated in the words that `{sibling}` quotes"
        ));
    }

    /// Tells the model that the keys of a map are quotes. That is no part of a type's hash.
    pub fn tell_quoted_keys(&mut self, builder: &Builder) {
        let subject = self.subject();
        if let Kind::Object(Object {
            rest: Rest::Entries(entry),
            ..
        }) = &subject.kind
            && matches!(entry.0.kind, Kind::String(_) | Kind::Integer(_))
            && builder.audience != Audience::Hash
        {
            subject.tell("its keys must be copied exactly too");
        }
    }

    /// Tells the model of a `one_of`. Only the first list that binds can be the schema's `enum`.
    pub fn tell_list(&mut self, read: ReadList, is_advice: bool) {
        let subject = self.subject();
        if subject.list.is_none_or(|earlier| earlier.is_advice) {
            subject.list = Some(ListRule { read, is_advice });
        }
    }

    /// Tells the model of an `origin`, which names these `results`.
    pub fn tell_origin(&mut self, results: &'static [(&'static str, &'static str)], rule: &str) {
        let subject = self.subject();
        subject.origins.push(results);
        subject.tell(rule);
    }

    /// Puts into words the keywords that `tell` adds. A provider enforces a keyword, and a rule
    /// with `warn` must leave the model free to break it.
    pub fn tell_softly(&mut self, tell: impl FnOnce(&mut Self)) {
        let earlier = self.subject().hints.len();
        tell(self);
        let subject = self.subject();
        for (keyword, value) in subject.hints.split_off(earlier) {
            subject.notes.extend(keyword.in_words(&value));
        }
    }

    /// Calls `tell` on the node that `each` speaks of: a list's item, or a map's value.
    pub fn each(&mut self, tell: impl FnOnce(&mut Self)) {
        let subject = self.subject();
        match &mut subject.kind {
            Kind::Array { item, .. } => tell(item),
            Kind::Object(Object {
                rest: Rest::Entries(entry),
                ..
            }) => tell(&mut entry.1),
            _ => tell(subject),
        }
    }

    /// Tells the model what it gets by leaving a field out.
    pub fn with_default(mut self, make: fn() -> Option<String>) -> Self {
        self.annotations
            .push(Annotation::Default(Shown::Made(make)));
        self
    }

    /// Shows the model a value.
    pub fn with_example(mut self, make: fn() -> Option<String>) -> Self {
        self.annotations
            .push(Annotation::Example(Shown::Made(make)));
        self
    }

    /// The integers that both the type and its `range` take, in words.
    pub(crate) fn integers_in_words(&self, ints: Ints) -> String {
        let least = self
            .integer_hints(Keyword::Minimum)
            .fold(ints.min, i128::max);
        let below_exclusive = self
            .integer_hints(Keyword::ExclusiveMaximum)
            .map(|bound| bound - 1);
        let end_of_rule = self
            .integer_hints(Keyword::Maximum)
            .chain(below_exclusive)
            .min();
        // No one type holds both ends: the type's may be beyond `i128`, and the rule's below zero.
        let greatest = match end_of_rule {
            Some(end) if end < 0 || end.unsigned_abs() < ints.max => end.to_string(),
            _ => ints.max.to_string(),
        };
        let mut words = format!("an integer from {least} to {greatest}");
        if !ints.zero && least <= 0 {
            words += ", and not 0";
        }
        words
    }

    fn integer_hints(&self, wanted: Keyword) -> impl Iterator<Item = i128> {
        self.hints
            .iter()
            .filter(move |(keyword, _)| *keyword == wanted)
            .filter_map(|(_, bound)| bound.as_number()?.as_i128())
    }
}
