//! Why a reply was not accepted, for three readers: logs, the model and the developer.

use std::fmt;

use serde::Serialize;

use super::feedback::{Subject, Wanted, feedback};
use super::{Fault, Layer, Repair, SchemaHash, Violation};

/// A reply that is not safe to act on. It names the layer that failed, and all that it found.
///
/// `Display`, `Debug` and `Serialize` hold no value from the reply, so they can go to a log.
/// [`feedback`](Self::feedback) is for the model, and [`raw`](Self::raw) gives the reply itself.
///
/// ```
/// use contract_core::{Layer, LlmContract};
///
/// let reply = r#"[1, "secret"]"#;
/// let rejection = Vec::<u8>::check(reply).unwrap_err();
/// assert_eq!(rejection.layer(), Layer::Schema);
/// assert_eq!(rejection.violations()[0].code(), "type");
///
/// assert_eq!(rejection.to_string(), "schema: $[1]: expected an integer, found a string");
/// assert!(rejection.feedback().contains("secret"));
/// assert_eq!(rejection.raw(), reply);
/// ```
#[derive(Clone, Serialize)]
pub struct Rejection(Box<Inner>);

#[derive(Clone, Serialize)]
struct Inner {
    #[serde(flatten)]
    fault: Fault,
    schema_hash: SchemaHash,
    #[serde(skip)]
    raw: String,
    #[serde(skip)]
    refusal: Option<String>,
    #[serde(skip)]
    subject: Subject,
    #[serde(skip)]
    probability: Option<f64>,
}

impl Rejection {
    pub(crate) fn new(fault: Fault, schema_hash: impl Into<SchemaHash>, raw: &str) -> Self {
        Self(Box::new(Inner {
            fault,
            schema_hash: schema_hash.into(),
            raw: raw.to_owned(),
            refusal: None,
            subject: Subject::Answer,
            probability: None,
        }))
    }

    pub(crate) fn with_refusal(mut self, refusal: Option<&str>) -> Self {
        self.0.refusal = refusal.map(str::to_owned);
        self
    }

    pub(crate) fn with_probability(mut self, probability: f64) -> Self {
        self.0.probability = Some(probability);
        self
    }

    pub(crate) fn with_raw(mut self, raw: &str) -> Self {
        raw.clone_into(&mut self.0.raw);
        self
    }

    /// Words the feedback for an answer in plain text.
    pub(crate) fn of_text(mut self) -> Self {
        self.0.subject = Subject::Text;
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

    /// Gives the first layer that failed.
    pub fn layer(&self) -> Layer {
        self.0.fault.layer
    }

    /// Lists what that layer found, up to the checker's limit. The list is never empty.
    pub fn violations(&self) -> &[Violation] {
        &self.0.fault.violations
    }

    /// Says how many more violations were found than are listed.
    pub fn omitted(&self) -> usize {
        self.0.fault.omitted
    }

    /// Whether the model may be given the [`feedback`](Self::feedback) and asked again. It may not
    /// after a provider's error or a refusal, or if an invariant without `retry` has failed.
    pub fn allows_retry(&self) -> bool {
        match self.layer() {
            Layer::Provider | Layer::Refusal => false,
            // A violation that forbids a retry is listed, whatever the limit.
            Layer::Domain => self.violations().iter().all(Violation::may_retry),
            _ => true,
        }
    }

    /// Lists the kinds of syntax that were mended before the failure.
    pub fn repairs(&self) -> &[Repair] {
        &self.0.fault.repairs
    }

    /// Gives the hash of the schema that the reply was checked against.
    pub fn schema_hash(&self) -> &str {
        self.0.schema_hash.as_str()
    }

    /// Gives the whole reply. It may hold anything, so think before you log it.
    pub fn raw(&self) -> &str {
        &self.0.raw
    }

    /// Gives the provider's refusal text, which is fit to show a user.
    pub fn refusal(&self) -> Option<&str> {
        self.0.refusal.as_deref()
    }

    /// Gives the probability of the whole answer, if it was rejected for being below a
    /// [minimum](crate::Checker::min_probability).
    pub fn probability(&self) -> Option<f64> {
        self.0.probability
    }

    /// Gives a message that tells the model what to fix: the paths, what was expected, and short
    /// quotations of what came.
    ///
    /// The message ends by asking for the answer again or, if a tool call was rejected, for the
    /// call. It stays under 4,000 bytes.
    pub fn feedback(&self) -> String {
        self.feedback_for(&Wanted::default())
    }

    /// Gives the feedback that asks for only some parts of the answer.
    pub(crate) fn feedback_for(&self, wanted: &Wanted) -> String {
        feedback(&self.0.fault, self.0.subject, wanted)
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 5;
        write!(f, "{}", self.layer())?;
        for (index, violation) in self.violations().iter().take(SHOWN).enumerate() {
            let separator = if index == 0 { ':' } else { ';' };
            write!(f, "{separator} {violation}")?;
        }
        let more = self.violations().len().saturating_sub(SHOWN) + self.omitted();
        if more > 0 {
            write!(f, "; and {more} more")?;
        }
        Ok(())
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
