//! Who served a reply, and the ids by which the provider knows it.

use serde::{Deserialize, Serialize};

use super::Completion;
use crate::json::Item;
use crate::json::visible::excerpt;

/// The most characters that are kept of each. They are bound for logs.
const LENGTH: usize = 200;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Receipt {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) served_model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) response_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) request_id: Option<String>,
    /// The HTTP status of a request that failed.
    #[serde(skip)]
    pub(crate) status: Option<u16>,
}

impl Receipt {
    /// Every API names the model beside the response's id: in the event, or in the message or the
    /// response that the event holds.
    pub(super) fn read(&mut self, event: Item<'_>) {
        if self.served_model.is_some() {
            return;
        }
        for holder in [event, event.get("message"), event.get("response")] {
            let first_of = |keys: [&str; 2]| {
                let text = keys.into_iter().find_map(|key| holder.get(key).str())?;
                (!text.is_empty()).then(|| excerpt(&text, LENGTH))
            };
            if let Some(model) = first_of(["model", "modelVersion"]) {
                self.served_model = Some(model);
                self.response_id = first_of(["id", "responseId"]);
            }
        }
    }
}

impl Completion {
    /// The model that served the reply, as the provider names it. That is often a dated version of
    /// the one that was asked for.
    pub fn served_model(&self) -> Option<&str> {
        self.draft.receipt.served_model.as_deref()
    }

    /// The id that the response has in its body.
    pub fn response_id(&self) -> Option<&str> {
        self.draft.receipt.response_id.as_deref()
    }

    /// The id that the provider's support asks for, if it was [given](Self::with_request_id).
    pub fn request_id(&self) -> Option<&str> {
        self.draft.receipt.request_id.as_deref()
    }

    /// Adds the id from a header of the response, such as `x-request-id`. The client does this.
    #[must_use]
    pub fn with_request_id(mut self, id: &str) -> Self {
        self.draft.receipt.request_id = Some(excerpt(id, LENGTH));
        self
    }

    /// Adds the HTTP status of a request that failed. A session reads a 400 that follows a raised
    /// budget as a refusal of that budget.
    ///
    /// ```
    /// use contract_core::{Api, Completion, LlmContract, Prompt, Session, Step, Stop};
    ///
    /// let prompt = Prompt::from("Some primes?").max_tokens(100);
    /// let mut session = Session::new(Vec::<u8>::checker(), Api::Chat, "m", prompt)?;
    /// let _retry = session.receive(&Completion::from_text("[2, 3").with_finish_reason("length"));
    /// let step = session.receive(&Completion::from_error("too many tokens").with_http_status(400));
    /// assert!(matches!(step, Step::Failed(failure) if failure.stop() == Stop::Budget));
    /// # Ok::<(), contract_core::SchemaError>(())
    /// ```
    #[must_use]
    pub fn with_http_status(mut self, status: u16) -> Self {
        self.draft.receipt.status = Some(status);
        self
    }
}
