//! Why a reply was not accepted, for three readers: logs, the model and the developer.

use std::borrow::Cow;
use std::fmt::{self, Write};

use serde::{Serialize, Serializer};

use super::{Findings, Repair, Violation};
use crate::json::path::Path;
use crate::json::visible::excerpt;

/// The step of a check that failed. The layers run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Layer {
    /// The envelope is an error, is still queued, or ends for a reason not known to mean "complete".
    Provider,
    /// The model or a filter declined.
    Refusal,
    /// Nothing, white space, or only reasoning.
    Empty,
    /// Cut or paused by the provider, or the JSON runs off the end of the text.
    Truncation,
    /// No JSON in the text, or two different answers.
    Extract,
    /// The answer is not strict JSON, or passes a limit.
    Parse,
    /// The answer has the wrong shape.
    Schema,
    /// An invariant fails.
    Domain,
}

impl Layer {
    /// Every layer, in order.
    pub const ALL: &[Self] = &[
        Self::Provider,
        Self::Refusal,
        Self::Empty,
        Self::Truncation,
        Self::Extract,
        Self::Parse,
        Self::Schema,
        Self::Domain,
    ];

    /// The name in a verdict, such as `schema`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Provider => "provider",
            Self::Refusal => "refusal",
            Self::Empty => "empty",
            Self::Truncation => "truncation",
            Self::Extract => "extract",
            Self::Parse => "parse",
            Self::Schema => "schema",
            Self::Domain => "domain",
        }
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Layer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// What a layer found, before it is tied to a contract and a reply.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Fault {
    #[serde(rename = "reject_layer")]
    pub(crate) layer: Layer,
    pub(crate) violations: Vec<Violation>,
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) omitted: usize,
    pub(crate) repairs: Vec<Repair>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Fault {
    /// A fault of the reply as a whole.
    pub(crate) fn new(
        layer: Layer,
        code: &'static str,
        message: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self::one(layer, Violation::of(&Path::Root, code, message))
    }

    pub(crate) fn one(layer: Layer, violation: Violation) -> Self {
        Self {
            layer,
            violations: vec![violation],
            omitted: 0,
            repairs: Vec::new(),
        }
    }

    /// Fails if anything was found.
    #[inline]
    pub(crate) fn unless_clean(layer: Layer, findings: Findings) -> Result<(), Self> {
        let Findings { kept, count, .. } = findings;
        match count {
            0 => Ok(()),
            _ => Err(Self {
                layer,
                omitted: count - kept.len(),
                violations: kept,
                repairs: Vec::new(),
            }),
        }
    }
}

/// A reply that is not safe to act on: the layer that failed, and all that it found.
///
/// `Display`, `Debug` and `Serialize` hold no value from the reply, so they can go to a log.
/// [`feedback`](Self::feedback) is for the model, and [`raw`](Self::raw) gives the reply itself.
#[derive(Clone, Serialize)]
pub struct Rejection(Box<Inner>);

#[derive(Clone, Serialize)]
struct Inner {
    #[serde(flatten)]
    fault: Fault,
    schema_hash: String,
    #[serde(skip)]
    raw: String,
    #[serde(skip)]
    refusal: Option<String>,
    #[serde(skip)]
    subject: Subject,
}

/// What was rejected, which decides what the feedback asks the model to do.
#[derive(Clone, Copy)]
enum Subject {
    Answer,
    Call,
    /// A reply with no call, where one was due.
    MissingCall,
}

impl Rejection {
    pub(crate) fn new(fault: Fault, schema_hash: &str, raw: &str) -> Self {
        Self(Box::new(Inner {
            fault,
            schema_hash: schema_hash.to_owned(),
            raw: raw.to_owned(),
            refusal: None,
            subject: Subject::Answer,
        }))
    }

    pub(crate) fn with_refusal(mut self, refusal: Option<&str>) -> Self {
        self.0.refusal = refusal.map(str::to_owned);
        self
    }

    /// Words the feedback for a tool call.
    pub(crate) fn of_call(mut self) -> Self {
        self.0.subject = Subject::Call;
        self
    }

    /// Words the feedback for a reply that should have called a tool.
    pub(crate) fn of_missing_call(mut self) -> Self {
        self.0.subject = Subject::MissingCall;
        self
    }

    /// Passes all text that may have come from the reply through `redact`.
    pub(crate) fn redact(&mut self, redact: &dyn Fn(&str) -> String) {
        for violation in &mut self.0.fault.violations {
            violation.redact(redact);
        }
        self.0.raw = redact(&self.0.raw);
        self.0.refusal = self.0.refusal.as_deref().map(redact);
    }

    /// The first layer that failed.
    pub fn layer(&self) -> Layer {
        self.0.fault.layer
    }

    /// What that layer found, up to the checker's limit. Never empty.
    pub fn violations(&self) -> &[Violation] {
        &self.0.fault.violations
    }

    /// How many more violations were found than are listed.
    pub fn omitted(&self) -> usize {
        self.0.fault.omitted
    }

    /// The kinds of syntax that were mended before the failure.
    pub fn repairs(&self) -> &[Repair] {
        &self.0.fault.repairs
    }

    /// The hash of the schema that the reply was checked against.
    pub fn schema_hash(&self) -> &str {
        &self.0.schema_hash
    }

    /// The whole reply. It may hold anything, so think before you log it.
    pub fn raw(&self) -> &str {
        &self.0.raw
    }

    /// The provider's refusal text, fit to show a user.
    pub fn refusal(&self) -> Option<&str> {
        self.0.refusal.as_deref()
    }

    /// A message that tells the model what to fix: paths, what was expected, and short quotations of what came.
    ///
    /// It ends by asking for the answer again or, if a tool call was rejected, for the call. It stays under 4,000 bytes.
    pub fn feedback(&self) -> String {
        let mut out = String::from(match self.0.subject {
            Subject::Answer | Subject::MissingCall => "Your reply was not accepted:\n",
            Subject::Call => "The call was not accepted, so the tool did not run:\n",
        });
        let mut left = self.violations().len() + self.omitted();
        for violation in self.violations() {
            let mut line = format!("- {}", excerpt(&violation.to_string(), 500));
            if let Some(quote) = violation.quote() {
                // For a value that its type refused, this is the type's own message.
                let label = if violation.code() == "invalid_value" {
                    "reason"
                } else {
                    "got"
                };
                let _ = write!(line, " ({label}: {quote})");
            }
            if out.len() + line.len() > 3800 {
                break;
            }
            out.extend([&line, "\n"]);
            left -= 1;
        }
        if left > 0 {
            let _ = writeln!(out, "- and {left} more");
        }
        out + self.instruction()
    }

    /// The last sentence of the feedback.
    fn instruction(&self) -> &'static str {
        let first_code = self.violations().first().map(Violation::code);
        match (self.0.subject, first_code) {
            (Subject::Answer, _) => {
                "Send the whole answer again, corrected, as one JSON value that fits the schema."
            }
            (Subject::Call, Some("unknown_tool")) => "Correct the name, and call the tool again.",
            (Subject::Call, _) => {
                "Correct the arguments, and call the tool again with all of them."
            }
            (Subject::MissingCall, _) => "Call the tool, with arguments that fit its schema.",
        }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 5;
        write!(f, "{}", self.layer())?;
        for (index, violation) in self.violations().iter().take(SHOWN).enumerate() {
            write!(f, "{} {violation}", if index == 0 { ':' } else { ';' })?;
        }
        match self.violations().len().saturating_sub(SHOWN) + self.omitted() {
            0 => Ok(()),
            more => write!(f, "; and {more} more"),
        }
    }
}

impl fmt::Debug for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rejection")
            .field("layer", &self.layer())
            .field("violations", &self.violations())
            .field("repairs", &self.repairs())
            .field("schema_hash", &self.schema_hash())
            .finish_non_exhaustive()
    }
}

impl std::error::Error for Rejection {}
