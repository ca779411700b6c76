//! The loop's `tracing` events. They go to logs, so none of them holds text from a reply.
#![cfg_attr(not(feature = "tracing"), expect(unused_variables))]

use super::{Failure, Outcome};
use crate::verdict::Rejection;

pub(super) fn rejected(rejection: &Rejection, validation_attempts: usize) {
    #[cfg(feature = "tracing")]
    tracing::info!(
        target: "llm_contract",
        reject_layer = rejection.layer().as_str(),
        validation_attempts,
        schema_hash = rejection.schema_hash(),
        repairs = ?rejection.repairs(),
        violations = rejection.violations().len() + rejection.omitted(),
        "reply rejected"
    );
}

pub(super) fn accepted<T>(outcome: &Outcome<T>) {
    #[cfg(feature = "tracing")]
    tracing::info!(
        target: "llm_contract",
        reject_layer = outcome.reject_layer().map(|layer| layer.as_str()),
        validation_attempts = outcome.validation_attempts(),
        schema_hash = outcome.schema_hash(),
        repairs = ?outcome.repairs(),
        "value accepted"
    );
}

pub(super) fn failed(failure: &Failure) {
    #[cfg(feature = "tracing")]
    tracing::warn!(
        target: "llm_contract",
        reject_layer = failure.reject_layer().as_str(),
        validation_attempts = failure.validation_attempts(),
        schema_hash = failure.schema_hash(),
        stop = ?failure.stop(),
        "no value"
    );
}
