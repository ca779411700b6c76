//! How a session ends, with every attempt on the way.

use std::fmt;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::model::verdict::{Accepted, Layer, Rejection, Repair};
use crate::reply::Usage;

/// One reply and its verdict. `Debug` holds no text of the reply, and `Serialize` only with
/// [`keep_raw`](crate::Prompt::keep_raw).
#[derive(Clone, Debug)]
pub struct Attempt {
    model: String,
    usage: Usage,
    rejection: Option<Rejection>,
    pub(super) repairs: Vec<Repair>,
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

    pub(super) fn reject(&mut self, rejection: &Rejection, keep_raw: bool) {
        self.repairs.extend_from_slice(rejection.repairs());
        (self.rejection, self.keep_raw) = (Some(rejection.clone()), keep_raw);
    }

    /// The model that was asked.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The tokens that it cost.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Why it was rejected, with the raw reply; `None` if it was accepted.
    pub fn rejection(&self) -> Option<&Rejection> {
        self.rejection.as_ref()
    }
}

impl Serialize for Attempt {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut out = serializer.serialize_struct("Attempt", 6)?;
        out.serialize_field("model", &self.model)?;
        out.serialize_field("reject_layer", &self.rejection().map(Rejection::layer))?;
        out.serialize_field(
            "violations",
            self.rejection().map_or(&[][..], Rejection::violations),
        )?;
        out.serialize_field("repairs", &self.repairs)?;
        out.serialize_field("usage", &self.usage)?;
        out.serialize_field(
            "raw",
            &self
                .rejection()
                .filter(|_| self.keep_raw)
                .map(Rejection::raw),
        )?;
        out.end()
    }
}

fn last_rejection(attempts: &[Attempt]) -> Option<&Rejection> {
    attempts.iter().rev().find_map(Attempt::rejection)
}

/// A checked value, and what it took to get it.
#[derive(Clone, Debug)]
pub struct Outcome<T> {
    value: Accepted<T>,
    attempts: Vec<Attempt>,
    schema_hash: String,
    from_fallback: bool,
}

impl<T> Outcome<T> {
    pub(super) fn new(
        value: Accepted<T>,
        attempts: Vec<Attempt>,
        schema_hash: &str,
        from_fallback: bool,
    ) -> Self {
        Self {
            value,
            attempts,
            schema_hash: schema_hash.to_owned(),
            from_fallback,
        }
    }

    /// The value.
    pub fn value(&self) -> &Accepted<T> {
        &self.value
    }

    /// The value, without the record.
    pub fn into_accepted(self) -> Accepted<T> {
        self.value
    }

    /// Every reply, in order.
    pub fn attempts(&self) -> &[Attempt] {
        &self.attempts
    }

    /// How many replies were checked. Resends after HTTP errors do not count.
    pub fn validation_attempts(&self) -> usize {
        self.attempts.len()
    }

    /// The layer of the last reply that was rejected on the way, if any was.
    pub fn reject_layer(&self) -> Option<Layer> {
        last_rejection(&self.attempts).map(Rejection::layer)
    }

    /// The kinds of syntax that were mended in the accepted reply.
    pub fn repairs(&self) -> &[Repair] {
        self.value.repairs()
    }

    /// The hash of the contract's schema.
    pub fn schema_hash(&self) -> &str {
        &self.schema_hash
    }

    /// Whether the value came from the fallback handler, and not from a model.
    pub fn is_from_fallback(&self) -> bool {
        self.from_fallback
    }
}

/// Why a session gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The retries ran out.
    Retries,
    /// The model gave the same bad reply again after feedback.
    Repeated,
    /// The reply was cut, and the budget is at its cap.
    Budget,
    /// The model or a filter declined.
    Refusal,
    /// An invariant without `retry` failed.
    Domain,
    /// The provider failed, and did not say to try again.
    Provider,
}

/// A question that got no value. It keeps every attempt, and serializes for a human queue.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    stop: Stop,
    reject_layer: Option<Layer>,
    validation_attempts: usize,
    schema_hash: String,
    attempts: Vec<Attempt>,
}

impl Failure {
    pub(super) fn new(stop: Stop, attempts: Vec<Attempt>, schema_hash: &str) -> Self {
        let reject_layer = last_rejection(&attempts).map(Rejection::layer);
        Self {
            stop,
            reject_layer,
            validation_attempts: attempts.len(),
            schema_hash: schema_hash.to_owned(),
            attempts,
        }
    }

    /// Why the session gave up.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// The last rejection. There is none only if [`reject`](crate::Session::reject) came before any reply.
    pub fn rejection(&self) -> Option<&Rejection> {
        last_rejection(&self.attempts)
    }

    /// The layer of the last rejection.
    pub fn reject_layer(&self) -> Layer {
        self.reject_layer.unwrap_or(Layer::Domain)
    }

    /// Every reply, in order.
    pub fn attempts(&self) -> &[Attempt] {
        &self.attempts
    }

    /// How many replies were checked. Resends after HTTP errors do not count.
    pub fn validation_attempts(&self) -> usize {
        self.validation_attempts
    }

    /// The hash of the contract's schema.
    pub fn schema_hash(&self) -> &str {
        &self.schema_hash
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = match self.stop {
            Stop::Retries => "no retries are left",
            Stop::Repeated => "the model repeated its reply",
            Stop::Budget => "the token budget is at its cap",
            Stop::Refusal => "a refusal is not retried",
            Stop::Domain => "an invariant without `retry` failed",
            Stop::Provider => "the provider failed",
        };
        let plural = if self.validation_attempts == 1 {
            ""
        } else {
            "s"
        };
        write!(
            f,
            "no value after {} attempt{plural} ({why})",
            self.validation_attempts
        )?;
        self.rejection()
            .map_or(Ok(()), |rejection| write!(f, ": {rejection}"))
    }
}

impl std::error::Error for Failure {}
