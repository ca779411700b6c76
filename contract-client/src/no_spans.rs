//! Stands in for `spans` without the feature `tracing`.

use contract_core::{CallId, Completion};
use serde_json::Value;

use crate::Error;
use crate::http::Http;

pub(crate) struct Span;

impl Span {
    pub(crate) fn of_request(_: &Http, _model: &str, _body: &Value, _is_stream: bool) -> Self {
        Self
    }

    pub(crate) fn of_call(_tool: &str, _: CallId) -> Self {
        Self
    }

    pub(crate) fn around<F: Future>(&self, work: F) -> F {
        work
    }

    pub(crate) fn note_reply(&self, _: &Result<Completion, Error>) {}

    pub(crate) fn note_result<R, E>(&self, _: &Result<R, E>) {}
}
