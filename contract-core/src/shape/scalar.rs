//! What a shape knows of a single value: an integer's range, a string's form, an enum's choices.

use serde_json::Value;

use crate::json::Item;

/// The values of a Rust integer type.
#[derive(Clone, Copy)]
pub(crate) struct Ints {
    pub(crate) min: i128,
    pub(crate) max: u128,
    /// Zero is one of the values, as it is for every type but a `NonZero`.
    pub(crate) zero: bool,
}

impl Ints {
    #[inline]
    pub(crate) fn holds_signed(self, value: i128) -> bool {
        match u128::try_from(value) {
            Ok(unsigned) => value >= self.min && self.holds_unsigned(unsigned),
            Err(_) => value >= self.min,
        }
    }

    /// The minimum needs no test here. It is at most 1, and then `zero` is false.
    #[inline]
    pub(crate) fn holds_unsigned(self, value: u128) -> bool {
        value <= self.max && (value != 0 || self.zero)
    }

    /// Whether the type holds the integer that `digits` has in its one plain spelling.
    pub(crate) fn holds(self, digits: &str) -> bool {
        match digits.parse() {
            Ok(unsigned) => self.holds_unsigned(unsigned),
            Err(_) => digits.parse().is_ok_and(|signed| self.holds_signed(signed)),
        }
    }
}

/// The spelling that a string must have, since most parsers take more than the format that was
/// asked for.
#[derive(Clone, Copy)]
pub(crate) struct Form {
    /// The words that follow "expected" in a violation, such as "a date".
    pub(crate) what: &'static str,
    /// Whether a string has the spelling.
    pub(crate) fits: fn(&str) -> bool,
    /// Whether the type takes a string that fits.
    pub(crate) parses: fn(&str) -> bool,
}

/// One value of an enum.
#[derive(Clone)]
pub struct Choice {
    pub(crate) value: Value,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) description: Option<&'static str>,
}

impl Choice {
    /// A variant's name.
    pub fn new(
        name: &str,
        aliases: &'static [&'static str],
        description: Option<&'static str>,
    ) -> Self {
        Self {
            value: name.into(),
            aliases,
            description,
        }
    }

    pub(crate) fn of(value: Value) -> Self {
        Self {
            value,
            aliases: &[],
            description: None,
        }
    }

    /// Whether `item` is this value, or one of its aliases.
    pub(crate) fn matches(&self, item: Item<'_>) -> bool {
        item.equals(&self.value)
            || item
                .str()
                .is_some_and(|name| self.aliases.contains(&&*name))
    }
}
