//! One thing that is wrong with a reply, and the wording that all layers share.

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

use crate::json::path::{KeySegment, Path};
use crate::json::visible::excerpt;
use crate::json::{Doc, Flaw, Item, Kind};

/// One fault, at one place.
///
/// The checks make these. So can a `with` function or a check of your own:
///
/// ```
/// use contract_core::Violation;
///
/// let violation = Violation::new("is out of stock").at("lines").at_index(2).with_code("stock").retry();
/// assert_eq!(violation.to_string(), "$.lines[2]: is out of stock");
/// ```
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Violation {
    path: String,
    code: Cow<'static, str>,
    message: Cow<'static, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
    /// Text from the reply. For the model only, never for a log.
    #[serde(skip)]
    quote: Option<String>,
    #[serde(skip)]
    retry: bool,
}

impl Violation {
    /// A violation of the value itself, with the code `invariant`.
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

    /// Lets the retry loop ask the model again.
    #[must_use]
    pub fn retry(mut self) -> Self {
        self.retry = true;
        self
    }

    /// JSONPath into the type's own JSON, such as `$.lines[2].qty`. Long keys are shortened.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// A stable name for the kind of fault, such as `type` or `required`.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// What was expected. It holds no value from the reply.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The line and column of bad syntax in the reply, counted in characters from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.line.zip(self.column)
    }

    pub(crate) fn of(
        path: &Path<'_>,
        code: &'static str,
        message: impl Into<Cow<'static, str>>,
    ) -> Self {
        let (path, code, message) = (path.to_string(), code.into(), message.into());
        Self {
            path,
            code,
            message,
            line: None,
            column: None,
            quote: None,
            retry: false,
        }
    }

    pub(crate) fn wrong_type(path: &Path<'_>, expected: &[&str], found: Item<'_>) -> Self {
        let phrase = |name: &str| match name {
            "null" => "null".to_owned(),
            "array" | "object" | "integer" => format!("an {name}"),
            _ => format!("a {name}"),
        };
        let fraction = found.kind() == Kind::Number && expected.contains(&"integer");
        let kind = phrase(if fraction {
            "fraction"
        } else {
            found.kind().name()
        });
        let expected: Vec<_> = expected.iter().map(|name| phrase(name)).collect();
        Self::of(
            path,
            "type",
            format!("expected {}, found {kind}", expected.join(" or ")),
        )
        .quoting(found.raw())
    }

    pub(crate) fn flaw(flaw: &Flaw, doc: &Doc<'_>) -> Self {
        Self::of(&Path::Root, flaw.code, flaw.message)
            .under(&doc.root().path_to(flaw.at, &Path::Root))
    }

    pub(crate) fn missing(path: &Path<'_>, key: &str) -> Self {
        Self::of(&path.key(key), "required", "is required, and missing")
    }

    pub(crate) fn unknown_key<'a>(
        path: &Path<'_>,
        key: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        let message = match list(known.map(crate::json::visible::quoted)) {
            known if known.is_empty() => "unknown key; no keys are expected here".to_owned(),
            known => format!("unknown key; expected one of {known}"),
        };
        Self::of(&path.key(key), "unknown_key", message)
    }

    pub(crate) fn not_one_of(
        path: &Path<'_>,
        options: impl Iterator<Item = String>,
        found: Item<'_>,
    ) -> Self {
        Self::of(path, "enum", format!("expected one of {}", list(options))).quoting(found.raw())
    }

    pub(crate) fn quoting(mut self, text: &str) -> Self {
        self.quote = Some(excerpt(text, 80));
        self
    }

    pub(crate) fn quote(&self) -> Option<&str> {
        self.quote.as_deref()
    }

    pub(crate) fn may_retry(&self) -> bool {
        self.retry
    }

    pub(crate) fn with_message(mut self, message: &'static str) -> Self {
        self.message = message.into();
        self
    }

    /// Passes all text that may have come from the reply through `redact`.
    pub(crate) fn redact(&mut self, redact: &dyn Fn(&str) -> String) {
        self.path = redact(&self.path);
        self.message = redact(&self.message).into();
        self.quote = self.quote.as_deref().map(redact);
    }

    /// Takes the path as relative to `parent`.
    pub(crate) fn under(mut self, parent: &str) -> Self {
        self.path.replace_range(..1, parent);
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
        self.quote = (!after.is_empty()).then(|| excerpt(after, 30));
        self
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.message)?;
        self.position().map_or(Ok(()), |(line, column)| {
            write!(f, " at line {line}, column {column}")
        })
    }
}

impl fmt::Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {self}", self.code)
    }
}

/// The first few of `names`, with commas.
pub(crate) fn list(mut names: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<_> = names
        .by_ref()
        .take(20)
        .map(|name| excerpt(&name, 60))
        .collect();
    shown.extend(names.next().map(|_| "…".to_owned()));
    shown.join(", ")
}

/// The violations of one layer: all are counted, and the first `limit` are kept.
pub(crate) struct Findings {
    pub(crate) kept: Vec<Violation>,
    pub(crate) count: usize,
    pub(crate) limit: usize,
}

impl Findings {
    #[inline]
    pub(crate) fn new(limit: usize) -> Self {
        Self {
            kept: Vec::new(),
            count: 0,
            limit,
        }
    }

    pub(crate) fn add(&mut self, violation: impl FnOnce() -> Violation) {
        self.count += 1;
        if self.kept.len() < self.limit {
            self.kept.push(violation());
        }
    }

    /// Forgets all but the first `count`.
    pub(crate) fn rewind(&mut self, count: usize) {
        self.count = count;
        self.kept.truncate(count);
    }
}
