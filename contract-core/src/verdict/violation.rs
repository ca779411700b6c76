//! One thing that is wrong with a reply.

use std::borrow::Cow;
use std::fmt;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::json::path::{KeySegment, Path};
use crate::json::visible::excerpt;

/// One thing that is wrong, at one place in a reply.
///
/// A [`Rejection`](crate::Rejection) lists them. A `with` function or a check of your own can make
/// one too:
///
/// ```
/// use contract_core::Violation;
///
/// let violation = Violation::new("is out of stock").at("lines").at_index(2).with_code("stock");
/// assert_eq!(violation.path(), "$.lines[2]");
/// assert_eq!(violation.code(), "stock");
/// assert_eq!(violation.to_string(), "$.lines[2]: is out of stock");
/// ```
#[derive(Clone, PartialEq, Eq, Deserialize)]
pub struct Violation {
    path: String,
    code: Cow<'static, str>,
    message: Cow<'static, str>,
    line: Option<usize>,
    column: Option<usize>,
    /// The path for logs, if the reply chose one of its keys.
    #[serde(skip)]
    pub(crate) logged_path: Option<Box<str>>,
    /// If it names a hidden field, the model is told only this many bytes of the path.
    #[serde(skip)]
    pub(crate) sayable_path: Option<usize>,
    /// Text from the reply. It is for the model only, and never for a log.
    #[serde(skip)]
    quote: Option<String>,
    /// Advice from a rule. It too is for the model only.
    #[serde(skip)]
    hint: Option<Box<str>>,
    #[serde(skip)]
    retry: bool,
    /// The rule looks at more than one field, so no field can be blamed alone.
    #[serde(skip)]
    pub(crate) spans_fields: bool,
}

impl Violation {
    /// Makes a violation of the value itself, with the code `invariant`.
    ///
    /// The message goes to logs, so keep the reply's values out of it.
    pub fn new(message: impl Into<Cow<'static, str>>) -> Self {
        Self::of(&Path::Root, "invariant", message)
    }

    /// Moves the violation down to the member with this JSON name.
    #[must_use]
    pub fn at(mut self, key: &str) -> Self {
        self.path += &KeySegment(key).to_string();
        self
    }

    /// Moves the violation down to the element at this index.
    #[must_use]
    pub fn at_index(mut self, index: usize) -> Self {
        self.path += &format!("[{index}]");
        self
    }

    /// Sets the code.
    #[must_use]
    pub fn with_code(mut self, code: impl Into<Cow<'static, str>>) -> Self {
        self.code = code.into();
        self
    }

    /// Adds text for the model alone, such as the sum that was expected.
    ///
    /// A hint is in [`feedback`](crate::Rejection::feedback) and in tool results. It is never in
    /// `Display`, `Debug`, `Serialize` or a trace, so it may hold values. A second hint follows the
    /// first, and the feedback cuts a long one short.
    ///
    /// ```
    /// use contract_core::{LlmContract, Violation};
    ///
    /// #[derive(Debug, serde::Deserialize, LlmContract)]
    /// #[invariant(with = adds_up)]
    /// struct Bill {
    ///     lines: Vec<u16>,
    ///     total: u64,
    /// }
    ///
    /// fn adds_up(bill: &Bill) -> Result<(), Violation> {
    ///     let sum: u64 = bill.lines.iter().copied().map(u64::from).sum();
    ///     if sum == bill.total {
    ///         return Ok(());
    ///     }
    ///     let violation = Violation::new("must be the sum of the lines").at("total");
    ///     Err(violation.hint(format!("the lines add up to {sum}")))
    /// }
    ///
    /// let rejection = Bill::check(r#"{"lines": [40, 2], "total": 50}"#).unwrap_err();
    /// assert!(rejection.feedback().contains("the lines add up to 42"));
    /// assert!(!rejection.to_string().contains("42"));
    /// ```
    #[must_use]
    pub fn hint(mut self, text: impl Into<String>) -> Self {
        let hint = match self.hint {
            Some(earlier) => format!("{earlier}; {}", text.into()),
            None => text.into(),
        };
        self.hint = Some(hint.into());
        self
    }

    /// Lets the retry loop ask the model again.
    #[must_use]
    pub fn retry(mut self) -> Self {
        self.retry = true;
        self
    }

    /// Gives the place as a JSONPath into the type's own JSON, such as `$.lines[2].qty`. Long keys
    /// are shortened.
    ///
    /// The key of a map, or an unknown key, is text from the reply. So `Display`, `Debug` and
    /// `Serialize` have `*` in its place, as in `$.scores.*`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Gives a stable name for the kind of fault, such as `type` or `required`.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// Says what was expected. The message holds no value from the reply.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Gives the line and column of bad syntax in the reply, counted in characters from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.line.zip(self.column)
    }

    pub(crate) fn of(
        path: &Path<'_>,
        code: &'static str,
        message: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self {
            path: path.written(),
            code: code.into(),
            message: message.into(),
            line: None,
            column: None,
            logged_path: None,
            sayable_path: None,
            quote: None,
            hint: None,
            retry: false,
            spans_fields: false,
        }
    }

    /// Keeps the start of `text` to show to the model.
    pub(crate) fn quoting(mut self, text: &str) -> Self {
        self.quote = Some(excerpt(text, 80));
        self
    }

    pub(crate) fn quote(&self) -> Option<&str> {
        self.quote.as_deref()
    }

    pub(crate) fn hint_text(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    pub(crate) fn may_retry(&self) -> bool {
        self.retry
    }

    pub(crate) fn with_message(mut self, message: &'static str) -> Self {
        self.message = message.into();
        self
    }

    /// Takes the path as relative to `parent`.
    pub(crate) fn under(mut self, parent: &str) -> Self {
        self.path = [parent, self.path.strip_prefix('$').unwrap_or(&self.path)].concat();
        self
    }

    /// Takes the violation from a place under the path `from` to the same place under `to`.
    pub(crate) fn moved(mut self, from: &str, to: &str) -> Self {
        self.path = self.path.replacen(from, to, 1);
        self.logged_path = self
            .logged_path
            .map(|path| path.replacen(from, to, 1).into());
        self
    }

    /// Points at the byte `offset` of `reply`.
    pub(crate) fn located(mut self, reply: &str, offset: usize) -> Self {
        let (before, after) = reply.split_at_checked(offset).unwrap_or((reply, ""));
        let line = before
            .trim_start_matches('\u{feff}')
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        self.line = Some(memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1);
        self.column = Some(line.chars().count() + 1);
        self.quote = match after {
            "" => None,
            rest => Some(excerpt(rest, 30)),
        };
        self
    }

    fn logged_path(&self) -> &str {
        self.logged_path.as_deref().unwrap_or(&self.path)
    }

    /// Says what is wrong, with `path` for its place.
    pub(super) fn worded(&self, path: &str, out: &mut impl fmt::Write) -> fmt::Result {
        write!(out, "{path}: {}", self.message)?;
        if let Some((line, column)) = self.position() {
            write!(out, " at line {line}, column {column}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.worded(self.logged_path(), f)
    }
}

impl Serialize for Violation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let length = if self.position().is_some() { 5 } else { 3 };
        let mut fields = serializer.serialize_struct("Violation", length)?;
        fields.serialize_field("path", self.logged_path())?;
        fields.serialize_field("code", &self.code)?;
        fields.serialize_field("message", &self.message)?;
        if self.position().is_some() {
            fields.serialize_field("line", &self.line)?;
            fields.serialize_field("column", &self.column)?;
        }
        fields.end()
    }
}

impl fmt::Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {self}", self.code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_counts_characters_from_one() {
        let table = [
            ("abc", 0, (1, 1)),
            ("a\r\nbc", 4, (2, 2)),
            ("\u{e9}x", 2, (1, 2)),
            ("\u{feff}ab", 4, (1, 2)),
            ("ab", 9, (1, 3)),
        ];
        for (reply, offset, expected) in table {
            let violation = Violation::new("is wrong").located(reply, offset);
            assert_eq!(violation.position(), Some(expected), "{reply:?}");
        }
    }
}
