//! The record of one reply in a session.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::Prompt;
use crate::model::verdict::{Rejection, Repair};
use crate::reply::Usage;

/// The record of one reply, with its verdict.
///
/// `Debug` shows no text of the reply. `Serialize` writes the text of a rejected reply only if the
/// prompt has [`keep_raw`](Prompt::keep_raw).
#[derive(Clone, Debug)]
pub struct Attempt {
    model: String,
    usage: Usage,
    rejection: Option<Rejection>,
    repairs: Vec<Repair>,
    keep_raw: bool,
}

impl Attempt {
    pub(super) fn new(model: &str, usage: Usage) -> Self {
        Self {
            model: model.to_owned(),
            usage,
            rejection: None,
            repairs: Vec::new(),
            keep_raw: false,
        }
    }

    pub(super) fn note_repairs(&mut self, repairs: &[Repair]) {
        self.repairs.extend_from_slice(repairs);
    }

    pub(super) fn note_rejection(&mut self, rejection: Rejection, prompt: &Prompt) {
        self.note_repairs(rejection.repairs());
        self.rejection = Some(rejection);
        self.keep_raw = prompt.keep_raw;
    }

    /// The model that was asked.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The tokens that the request and the reply cost.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Why the reply was rejected, or `None` if it was accepted. The rejection has the raw reply.
    pub fn rejection(&self) -> Option<&Rejection> {
        self.rejection.as_ref()
    }

    /// The kinds of syntax that were mended in the reply, whether or not it was then accepted. The
    /// list is empty unless the checker has [`repair`](crate::Checker::repair) on.
    ///
    /// ```
    /// use contract_core::{Api, Completion, LlmContract, Repair, Session};
    ///
    /// let checker = Vec::<u8>::checker().repair(true);
    /// let mut session = Session::new(checker, Api::Chat, "gpt-5", "Two small numbers?")?;
    /// let _ = session.receive(&Completion::from_text("[1, 2,]"));
    /// assert_eq!(session.attempts()[0].repairs(), [Repair::TrailingComma]);
    /// # Ok::<(), contract_core::SchemaError>(())
    /// ```
    pub fn repairs(&self) -> &[Repair] {
        &self.repairs
    }

    /// The text of a rejected reply, if the caller asked to have it serialized.
    fn kept_raw(&self) -> Option<&str> {
        if !self.keep_raw {
            return None;
        }
        self.rejection().map(Rejection::raw)
    }
}

impl Serialize for Attempt {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rejection = self.rejection();
        let violations = rejection.map(Rejection::violations).unwrap_or_default();

        let mut out = serializer.serialize_struct("Attempt", 6)?;
        out.serialize_field("model", &self.model)?;
        out.serialize_field("reject_layer", &rejection.map(Rejection::layer))?;
        out.serialize_field("violations", violations)?;
        out.serialize_field("repairs", &self.repairs)?;
        out.serialize_field("usage", &self.usage)?;
        out.serialize_field("raw", &self.kept_raw())?;
        out.end()
    }
}

pub(super) fn last_rejection(attempts: &[Attempt]) -> Option<&Rejection> {
    attempts.iter().rev().find_map(Attempt::rejection)
}
