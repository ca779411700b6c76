//! A session as data, for a conversation that is parked. Users store this, so a new field needs
//! a default, and any other change needs a new format version.

use std::ops::Deref;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::attempt::with_probability;
use super::{Attempt, Failure, Mode, Prompt, Session, Stop};
use crate::ask::tools::Toolbox;
use crate::checker::Checker;
use crate::llm_contract::Checkable;
use crate::reply::{Receipt, SavedReply, Usage};
use crate::request::api::Quirks;
use crate::request::api::{Api, Target};
use crate::request::dialect::Dialect;
use crate::verdict::{Fault, Rejection, Repair, SchemaError};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedSession {
    api: Api,
    dialect: Dialect,
    compatible_host: bool,
    #[serde(default)]
    quirks: Quirks,
    model: String,
    fallback_model: Option<String>,
    mode: Mode,
    system: Option<String>,
    messages: Vec<Value>,
    fields: Value,
    max_tokens: Option<u32>,
    max_tokens_cap: u32,
    temperature: Option<f64>,
    probabilities: bool,
    keep_raw: bool,
    retries: u32,
    retries_used: u32,
    paused_text: String,
    #[serde(default)]
    continuation: Option<String>,
    attempts: Vec<SavedAttempt>,
    stop: Option<Stop>,
    /// The reply that gave the answer, once one has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    answer: Option<SavedReply>,
}

#[derive(Serialize, Deserialize)]
struct SavedAttempt {
    model: String,
    usage: Usage,
    #[serde(default)]
    receipt: Receipt,
    repairs: Vec<Repair>,
    rejection: Option<SavedRejection>,
}

#[derive(Serialize, Deserialize)]
struct SavedRejection {
    fault: Fault,
    schema_hash: String,
    raw: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    probability: Option<f64>,
}

impl SavedSession {
    pub(crate) fn target(&self) -> Target {
        Target {
            api: self.api,
            dialect: self.dialect,
            compatible: self.compatible_host,
            quirks: self.quirks,
        }
    }
}

impl<T: Checkable<P::Target>, P: Deref<Target: 'static>> Session<T, P> {
    pub(crate) fn save(&self) -> SavedSession {
        let (request, prompt) = (&self.request, self.request.prompt());
        SavedSession {
            api: request.target.api,
            dialect: request.target.dialect,
            compatible_host: request.target.compatible,
            quirks: request.target.quirks,
            continuation: request.continuation.clone(),
            model: request.model.clone(),
            fallback_model: prompt.fallback_model.clone(),
            mode: prompt.mode,
            system: prompt.system.clone(),
            messages: request.messages.clone(),
            fields: prompt.fields.clone(),
            max_tokens: request.max_tokens,
            max_tokens_cap: prompt.max_tokens_cap,
            temperature: request.temperature,
            probabilities: prompt.probabilities,
            keep_raw: prompt.keep_raw,
            retries: prompt.retries,
            retries_used: self.policy.retries,
            paused_text: self.paused_text.clone(),
            attempts: self.attempts.iter().map(SavedAttempt::of).collect(),
            stop: self.failure().map(Failure::stop),
            answer: self.accepted_reply.as_ref().map(SavedReply::of),
        }
    }

    /// Goes on from `saved`. The schemas are written afresh, from today's tools and contexts.
    pub(crate) fn restore<S, Q>(
        saved: SavedSession,
        toolbox: &Toolbox<S, Q>,
        checker: Checker<T, P>,
    ) -> Result<Self, SchemaError> {
        let target = saved.target();
        let prompt = Prompt {
            system: saved.system,
            mode: saved.mode,
            is_mode_chosen: true,
            max_tokens: saved.max_tokens,
            max_tokens_cap: saved.max_tokens_cap,
            temperature: saved.temperature,
            retries: saved.retries,
            fallback_model: saved.fallback_model,
            keep_raw: saved.keep_raw,
            probabilities: saved.probabilities,
            ..Prompt::new()
        };
        let mut session = Self::with_tools(toolbox, checker, target, &saved.model, prompt)?;
        session.request.restore_fields(saved.fields);
        session.request.messages = saved.messages;
        session.policy.retries = saved.retries_used;
        session.request.continuation = saved.continuation;
        session.paused_text = saved.paused_text;
        session.accepted_reply = saved.answer.map(SavedReply::restore);
        for attempt in saved.attempts {
            session
                .attempts
                .push(attempt.restore(session.request.prompt()));
        }
        if let Some(stop) = saved.stop {
            session.end(stop);
        }
        Ok(session)
    }
}

impl SavedAttempt {
    fn of(attempt: &Attempt) -> Self {
        Self {
            model: attempt.model().to_owned(),
            usage: attempt.usage(),
            receipt: attempt.receipt.clone(),
            repairs: attempt.repairs().to_vec(),
            rejection: attempt.rejection().map(|rejection| SavedRejection {
                fault: rejection.fault().clone(),
                schema_hash: rejection.schema_hash().to_owned(),
                raw: rejection.raw().to_owned(),
                probability: rejection.probability(),
            }),
        }
    }

    fn restore(self, prompt: &Prompt) -> Attempt {
        let mut attempt = Attempt::new(&self.model, self.usage, self.receipt);
        match self.rejection {
            Some(saved) => {
                let rejection = Rejection::new(saved.fault, saved.schema_hash.as_str(), &saved.raw);
                attempt.note_rejection(with_probability(rejection, saved.probability), prompt);
            }
            None => attempt.note_repairs(&self.repairs),
        }
        attempt
    }
}
