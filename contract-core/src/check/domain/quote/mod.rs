//! The rule `quote_of = ctx.text`, which looks for a value in a source text.
//!
//! [`words`] finds strings, [`mentions`] finds numbers and dates, and [`kinds`] has the types that
//! the rule takes.

pub(crate) mod kinds;
pub(crate) mod mentions;
mod words;

use std::collections::HashMap;

use crate::json::path::Path;
use crate::shape::walk::{Rule, Walk};
use crate::verdict::{LONGEST_SOURCE, Violation};
use kinds::{Quotable, Quoted};
use mentions::Mentions;
use words::{Needle, Words};

/// The searches of one check, by the address and the length of their source.
///
/// An address names a text only while that lives. So every source is borrowed from the context,
/// which outlives the check.
type Searches = (
    HashMap<(usize, usize), Words>,
    HashMap<(usize, usize), Mentions>,
);

/// Tests that `value` occurs in the text that `source` finds in the context.
pub fn quote_of<T: Quotable + ?Sized, C: ?Sized + 'static>(
    walk: &mut Walk<'_>,
    path: &Path<'_>,
    rule: Rule,
    value: &T,
    context: &C,
    source: impl FnOnce(&C) -> Option<&str>,
) {
    match source(context) {
        Some(source) => test(walk, path, rule, &value.quoted(), source),
        None => report_missing_source(walk, path),
    }
}

/// Rejects a value that has no source to be found in. That is no fault of the model's.
pub(crate) fn report_missing_source(walk: &mut Walk<'_>, path: &Path<'_>) {
    let message = "cannot be checked without the source text that is quoted";
    walk.findings
        .add(|| Violation::of(path, "context", message));
}

/// Notes where `value` stands in `source`, or reports that it does not. The source must be a part of
/// the context, since its address names it for the length of a check.
pub(crate) fn test(
    walk: &mut Walk<'_>,
    path: &Path<'_>,
    rule: Rule,
    value: &Quoted<'_>,
    source: &str,
) {
    if source.len() > LONGEST_SOURCE {
        return walk.bad_rule(path, "its source text has more than 4 GiB");
    }
    let locale = match walk.locale {
        Ok(locale) => locale,
        Err(unknown) => return walk.bad_rule(path, &unknown.to_string()),
    };
    let key = (source.as_ptr().addr(), source.len());
    walk.with_memo(|(words, numbers): &mut Searches, walk| {
        let mentions = &*numbers
            .entry(key)
            .or_insert_with(|| Mentions::read(source, locale));
        let (found, words) = match value {
            Quoted::Text(text) => {
                let words = &*words
                    .entry(key)
                    .or_insert_with(|| Words::read(source, mentions));
                let found = Needle::new(text).and_then(|text| words.next(&text, 0..source.len()));
                (found, Some(words))
            }
            Quoted::Number(_) | Quoted::Date(_) => {
                let place = mentions.places(value).first();
                if place.is_none()
                    && let Some(doubt) = mentions.doubt(value, 0..source.len())
                {
                    return doubt.report(walk, path, rule, value);
                }
                (place.map(|it| it.start as usize..it.end as usize), None)
            }
        };
        if let Some(range) = found {
            return walk.details.get_or_insert_default().quotes.add(path, range);
        }
        walk.add(rule, || {
            let message = format_args!("must be copied exactly from the source text");
            let violation = rule.violation(path, "quote", message);
            let text = match value {
                Quoted::Text(text) => text,
                _ => return violation.quoting(&value.to_json()),
            };
            let violation = violation.quoting(&as_json(text));
            let place = words.and_then(|words| words.in_any_case(source, text, 0..source.len()));
            match place.and_then(|range| source.get(range)) {
                Some(spelling) => violation.hint(format!("the source has {}", as_json(spelling))),
                None => violation,
            }
        });
    });
}

fn as_json(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
