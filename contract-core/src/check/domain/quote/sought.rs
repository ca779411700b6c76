//! A value to look for, with what its field says of it.

use super::kinds::{Quotable, Quoted, QuotedNumber};
use super::mentions::{Date, Precision};
use crate::json::number;

/// A value or a key that must be a quote.
pub struct Sought<'a> {
    pub(super) value: Quoted<'a>,
    pub(super) is_key: bool,
}

impl<'a> Sought<'a> {
    /// Looks for the value of a field or an item.
    pub fn value<T: Quotable + ?Sized>(value: &'a T) -> Self {
        Self::of(value.quoted())
    }

    /// Looks for the key of a map.
    pub fn key(key: &'a str) -> Self {
        Self {
            value: Quoted::Text(key),
            is_key: true,
        }
    }

    pub(crate) fn of(value: Quoted<'a>) -> Self {
        Self {
            value,
            is_key: false,
        }
    }

    /// Says whether a rule keeps a number from being negative.
    #[must_use]
    pub fn unsigned(mut self, is_unsigned: bool) -> Self {
        if let Quoted::Number(number) = &mut self.value {
            number.is_never_negative |= is_unsigned;
        }
        self
    }

    /// Says whether a string has the format `date`.
    #[must_use]
    pub fn date(mut self, is_date: bool) -> Self {
        if let Quoted::Text(text) = self.value
            && is_date
            && let Some(date) = Date::parse(text)
        {
            self.value = Quoted::Date(date);
        }
        self
    }

    /// Every key is a string, so one that spells a number or a date may also be found as that.
    pub(super) fn other_reading(&self) -> Option<Quoted<'a>> {
        match self.value {
            Quoted::Text(key) if self.is_key && number::is_number(key) => {
                Some(Quoted::number(key.to_owned(), false))
            }
            Quoted::Text(key) if self.is_key => Date::parse(key).map(Quoted::Date),
            _ => None,
        }
    }
}

/// What tells one value from another, once the value is gone.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Text(Box<str>),
    Number(Box<str>, Precision, bool),
    Date(Date),
}

impl Identity {
    pub(super) fn of(value: &Quoted<'_>) -> Self {
        match value {
            Quoted::Text(text) => Self::Text((*text).into()),
            Quoted::Number(QuotedNumber {
                printed,
                precision,
                is_never_negative,
            }) => Self::Number(printed.as_str().into(), *precision, *is_never_negative),
            Quoted::Date(date) => Self::Date(*date),
        }
    }
}
