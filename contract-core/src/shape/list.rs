//! The list of a `one_of` rule, which is known only at run time.

use std::fmt;

use serde_json::Value;

use crate::shape::context::Context;

/// One value on a list.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Label<'a> {
    /// A string.
    Text(&'a str),
    /// An integer.
    Integer(i128),
}

impl Label<'_> {
    /// Gives `None` for an integer beyond 64 bits, which no schema can hold.
    pub(crate) fn to_value(self) -> Option<Value> {
        match self {
            Self::Text(text) => Some(text.into()),
            Self::Integer(number) => match u64::try_from(number) {
                Ok(unsigned) => Some(unsigned.into()),
                Err(_) => i64::try_from(number).ok().map(Value::from),
            },
        }
    }
}

/// Takes each value of a list, with its description if it has one.
pub(crate) type Visit<'v> = &'v mut dyn FnMut(Label<'_>, Option<&dyn fmt::Display>);

/// Whether a list gives its values in the same order in every run.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// It does.
    Steady,
    /// It is a hash table, so a schema sorts its values.
    Random,
}

/// Visits the list that a rule names in a context. Gives `None` if the context is of another type.
pub(crate) type ReadList = fn(&dyn Context, Visit<'_>) -> Option<Order>;

/// Says where a node's allowed values come from.
#[derive(Clone, Copy)]
pub(crate) struct ListRule {
    pub(crate) read: ReadList,
    /// A rule with `warn` only advises, so its list must not become an `enum`.
    pub(crate) is_advice: bool,
}
