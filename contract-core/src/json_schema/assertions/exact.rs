//! Holds a reply's numbers to a schema's by their digits, where `jsonschema` would round both to
//! floats.

use std::cmp::Ordering;
use std::collections::HashSet;

use serde_json::{Number, Value};

use crate::json::number::Exact;
use crate::json::{Doc, Item};
use crate::json_schema::judge::budget;

/// A float keeps any decimal of this many digits.
const FLOAT_DIGITS: usize = 15;

/// Whether rounding a reply's number to a float could change how it compares.
pub(crate) fn may_round(raw: &str) -> bool {
    raw.len() > FLOAT_DIGITS || raw.contains(['e', 'E'])
}

/// Gives the value of a schema's number. That of a float is the shortest decimal that reads as it,
/// which is also what the model is sent.
pub(crate) fn as_written(number: &Number) -> Exact {
    Exact::new(&number.to_string())
}

/// A `minimum`, a `maximum`, or the exclusive form of one.
pub(crate) struct Bound {
    limit: Exact,
    /// Takes how a number compares with the limit, and says whether the number is allowed.
    allows: fn(Ordering) -> bool,
}

impl Bound {
    pub(crate) fn new(limit: &Number, allows: fn(Ordering) -> bool) -> Self {
        Self {
            limit: as_written(limit),
            allows,
        }
    }

    pub(crate) fn holds(&self, raw: &str) -> bool {
        (self.allows)(Exact::new(raw).compare(&self.limit))
    }
}

/// The values of an `enum`, or the one of a `const`.
#[derive(Default)]
pub(crate) struct Choices {
    strings: HashSet<String>,
    fingerprints: HashSet<String>,
}

impl Choices {
    pub(crate) fn new(values: &[Value]) -> Self {
        let mut choices = Self::default();
        for value in values {
            if let Value::String(text) = value {
                choices.strings.insert(text.clone());
            } else if let Some(doc) = Doc::trusted(&value.to_string()) {
                choices.fingerprints.insert(doc.root().fingerprint());
            }
        }
        choices
    }

    pub(crate) fn contains(&self, item: Item<'_>) -> bool {
        if let Some(text) = item.str() {
            return self.strings.contains(&*text);
        }
        !self.fingerprints.is_empty()
            && budget::spend_on(item.raw())
            && self.fingerprints.contains(&item.fingerprint())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_maximum_is_compared_by_its_digits() {
        let maximum = Bound::new(&Number::from(100), Ordering::is_le);
        for (raw, holds) in [
            ("100", true),
            ("1e2", true),
            ("99.99999999999999999999", true),
            ("100.00000000000000000001", false),
        ] {
            assert_eq!(maximum.holds(raw), holds, "{raw}");
        }
    }
}
