//! The kinds of syntax that a check can mend.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

/// A kind of syntax that repair mends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// Gives the name in a verdict, such as `trailing_comma`.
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
