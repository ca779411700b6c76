//! Who served a reply, and the ids by which the provider knows it.

use serde::{Deserialize, Serialize};

use crate::json::Item;
use crate::json::visible::excerpt;

/// The most characters that are kept of each. They are bound for logs.
pub(super) const LENGTH: usize = 200;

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
