//! The proof that a value was checked.

use std::fmt;
use std::ops::Deref;

use serde::{Serialize, Serializer};

/// A value that has passed every layer.
///
/// Only a check makes one, and it gives no mutable access, so a function that takes an `Accepted<T>` cannot be
/// handed unchecked data. To edit the value, take it out and pass it to
/// [`validate`](crate::LlmContract::validate) afterwards.
#[derive(Clone, Debug)]
pub struct Accepted<T> {
    value: T,
    repairs: Vec<Repair>,
}

impl<T> Accepted<T> {
    pub(crate) fn new(value: T, repairs: Vec<Repair>) -> Self {
        Self { value, repairs }
    }

    /// The value, without the proof.
    pub fn into_inner(self) -> T {
        self.value
    }

    /// The kinds of syntax that were mended. Empty unless repair is on.
    pub fn repairs(&self) -> &[Repair] {
        &self.repairs
    }
}

impl<T> Deref for Accepted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> AsRef<T> for Accepted<T> {
    fn as_ref(&self) -> &T {
        &self.value
    }
}

/// Compares the values.
impl<T: PartialEq> PartialEq for Accepted<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

/// Writes the value. There is no `Deserialize`: that would be a way round the check.
impl<T: Serialize> Serialize for Accepted<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

/// A kind of syntax that repair mends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Repair {
    /// A comma before `}` or `]`.
    TrailingComma,
    /// A string in single quotes.
    SingleQuotes,
    /// A string in curly quotes.
    CurlyQuotes,
    /// A key without quotes.
    UnquotedKey,
    /// A `//` or `/* */` comment.
    Comment,
    /// `True`, `False` or `None`.
    PythonLiteral,
    /// A raw control character in a string.
    ControlCharacter,
}

impl Repair {
    /// The name in a verdict, such as `trailing_comma`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::TrailingComma => "trailing_comma",
            Self::SingleQuotes => "single_quotes",
            Self::CurlyQuotes => "curly_quotes",
            Self::UnquotedKey => "unquoted_key",
            Self::Comment => "comment",
            Self::PythonLiteral => "python_literal",
            Self::ControlCharacter => "control_character",
        }
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Repair {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
