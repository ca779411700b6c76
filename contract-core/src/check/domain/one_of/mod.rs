//! The rule `one_of = ctx.labels`, which holds a value to a list that is known at run time.
//!
//! [`kinds`] has the types that it takes. `request::dialect` writes the same list into the schema.

pub(crate) mod kinds;

use std::any::TypeId;
use std::collections::HashMap;
use std::marker::PhantomData;

use crate::json::Doc;
use crate::json::path::Path;
use crate::shape::list::{Label, Order, Visit};
use crate::shape::walk::{Rule, Walk};
use crate::verdict::{Nearest, SHORT_LIST, list};
use kinds::Listed;

/// After this many values, a list is read once for all the values of the reply.
const SINGLE_READINGS: usize = 4;

/// Each hint reads the whole list, and the feedback has no room for more than this many.
const MOST_HINTS: usize = 20;

type Read<'r> = &'r dyn Fn(Visit<'_>) -> Option<Order>;

/// Tests that `value` is on the list that `read` visits.
///
/// `read` captures nothing, so its type names one list for the length of a check.
pub fn one_of<T, C, F>(
    walk: &mut Walk<'_>,
    path: &Path<'_>,
    rule: Rule,
    value: &T,
    context: &C,
    read: F,
) where
    T: Listed + ?Sized,
    C: ?Sized,
    F: Fn(&C, Visit<'_>) -> (Order, PhantomData<T::Kind>) + 'static,
{
    let read = |visit: Visit<'_>| Some(read(context, visit).0);
    walk.with_memo(|lists: &mut HashMap<TypeId, Lookups>, walk| {
        let lookups = lists.entry(TypeId::of::<F>()).or_default();
        lookups.test(walk, path, rule, value.label(), &read);
    });
}

/// What one check has learned of one list.
#[derive(Default)]
struct Lookups {
    readings: usize,
    hints: usize,
    /// For each value of the reply, whether it is on the list.
    texts: HashMap<String, bool>,
    integers: HashMap<i128, bool>,
}

impl Lookups {
    fn test(
        &mut self,
        walk: &mut Walk<'_>,
        path: &Path<'_>,
        rule: Rule,
        value: Label<'_>,
        read: Read<'_>,
    ) {
        if self.is_listed(value, read, walk.json_ahead()) {
            return;
        }
        walk.add(rule, || {
            // The list may be private to one user, so the message for the log names none of it.
            let message = format_args!("must be one of the allowed values");
            let violation = rule.violation(path, "one_of", message);
            let violation = violation.quoting(&shown(value));
            self.hints += 1;
            if rule.warn || self.hints > MOST_HINTS {
                return violation;
            }
            violation.hint(hint(value, read))
        });
    }

    fn is_listed(&mut self, value: Label<'_>, read: Read<'_>, json_ahead: Option<&str>) -> bool {
        if let Some(is_listed) = self.known(value) {
            return *is_listed;
        }
        let mut is_listed = false;
        read(&mut |label, _| is_listed |= label == value);
        self.readings += 1;
        if self.readings == SINGLE_READINGS
            && let Some(json) = json_ahead
        {
            self.look_up_all(json, read);
        }
        is_listed
    }

    fn known(&mut self, label: Label<'_>) -> Option<&mut bool> {
        match label {
            Label::Text(text) => self.texts.get_mut(text),
            Label::Integer(number) => self.integers.get_mut(&number),
        }
    }

    /// Finds out in one reading which of the strings and integers in `json` are on the list.
    fn look_up_all(&mut self, json: &str, read: Read<'_>) {
        let Some(doc) = Doc::trusted(json) else {
            return;
        };
        for item in doc.root().descendants() {
            if let Some(text) = item.str() {
                self.texts.insert(text.into_owned(), false);
            } else if let Ok(number) = item.raw().parse() {
                self.integers.insert(number, false);
            }
        }
        read(&mut |label, _| {
            if let Some(is_listed) = self.known(label) {
                *is_listed = true;
            }
        });
    }
}

/// Names all the values of a short list, or those of a long one that are nearest to `wrong`.
fn hint(wrong: Label<'_>, read: Read<'_>) -> String {
    let mut nearest = match wrong {
        Label::Text(text) => Nearest::to_text(text),
        Label::Integer(number) => Nearest::to_number(number as f64),
    };
    let mut first = Vec::new();
    let order = read(&mut |label, _| {
        if first.len() <= SHORT_LIST {
            first.push(shown(label));
        }
        match label {
            Label::Text(text) => nearest.offer_text(text),
            Label::Integer(number) => nearest.offer_number(number as f64, number),
        }
    });
    if first.is_empty() {
        return "the list is empty, so no value is allowed".to_owned();
    }
    if first.len() > SHORT_LIST {
        return nearest.hint();
    }
    if order == Some(Order::Random) {
        first.sort();
    }
    format!("the allowed values are {}", list(first.into_iter()))
}

fn shown(label: Label<'_>) -> String {
    match label {
        Label::Text(text) => serde_json::Value::from(text).to_string(),
        Label::Integer(number) => number.to_string(),
    }
}
