//! Hands each body or event to the reader of the API whose shape it has.
//!
//! An envelope is all that a provider puts round the model's text. What is no API's envelope is
//! rejected, with a description that does not quote it.

use super::batch;
use super::draft::Problem;
use super::error::error_in;
use super::error::exception_in;
use super::{Completion, Draft, ProviderError};
use crate::json::visible::{excerpt, quoted};
use crate::json::{Item, Kind};
use crate::request::api::Api;
use crate::verdict::list;

/// How much of the start of a page is searched for its title, in bytes.
const PAGE_HEAD: usize = 2000;

/// The events of one reply.
#[derive(Clone, Debug, Default)]
pub(crate) struct Envelope {
    pub(crate) api: Option<Api>,
    pub(crate) draft: Draft,
    /// Whether any event was of the API, or any text was fed.
    pub(crate) recognised: bool,
    /// Whether any event was of the API. Then only another such event can finish the reply.
    has_events: bool,
    /// What the first event that was of no API looked like.
    stranger: Option<String>,
}

impl Envelope {
    pub(crate) fn add(&mut self, event: Item<'_>) {
        // Gemini streams as one array unless it is asked for SSE, and sometimes wraps an error in
        // one.
        if event.kind() == Kind::Array && event.at(0).kind() == Kind::Object {
            for event in event.items() {
                self.add(event);
            }
            return;
        }
        if let Some(id) = batch::id_of_line(event) {
            return self.add_batch_line(id, event);
        }
        if let Some(api) = self.api_of(event) {
            self.api = Some(api);
            self.recognised = true;
            self.has_events = true;
            self.read(api, event);
        } else if self.has_events && holds_a_reply(event) {
            self.draft.not_understood("an event of another API");
        }
        if let Some(error) = error_in(event) {
            self.draft.fail_with(error);
            if let Some((name, _)) = exception_in(event)
                && let Some(Problem::Sent(error)) = &mut self.draft.problem
            {
                error.name(&name);
            }
        } else if !self.recognised && self.stranger.is_none() {
            self.stranger = Some(describe_json(event));
        }
    }

    /// The API that should read the event. Once a reply has an API, no other is considered.
    fn api_of(&self, event: Item<'_>) -> Option<Api> {
        match self.api {
            Some(api) if api.reader().recognises(event) => Some(api),
            Some(_) => None,
            None => detect_api(event),
        }
    }

    fn read(&mut self, api: Api, event: Item<'_>) {
        let was_closed = self.draft.closed;
        let before = self.draft.extent();
        self.draft.receipt.read(event);
        api.reader().read(event, &mut self.draft);
        if was_closed && self.draft.extent() != before {
            self.draft.fail(
                "not_an_envelope",
                "expected one reply, found more after its end",
            );
        }
    }

    /// Notes a body that is not JSON. Only its kind is named, since it may be the reply itself.
    pub(crate) fn not_json(&mut self, text: &str) {
        self.stranger
            .get_or_insert_with(|| describe_text(text.trim()));
    }

    /// Notes that the framing marked an event as an error, whatever that event held.
    pub(crate) fn marked_as_error(&mut self) {
        if !self.draft.is_refused() {
            let error = Problem::Sent(ProviderError::UNEXPLAINED);
            self.draft.problem.get_or_insert(error);
        }
    }

    pub(crate) fn finish(mut self) -> Completion {
        self.draft.settle();
        if let Some(api) = self.api {
            api.reader().conclude(&mut self.draft);
        }
        self.draft.unfinished |= self.has_events && self.draft.end.is_none();
        // An error may have turned out to be a refusal or a cut.
        if !self.recognised
            && !self.draft.is_refused()
            && self.draft.ending() != Some(super::End::Cut)
        {
            let expected = self.api.map_or("a provider's response".to_owned(), |api| {
                format!("a response of the {api} API")
            });
            let seen = self.stranger.unwrap_or_else(|| "no event".to_owned());
            self.draft.fail(
                "not_an_envelope",
                format!("expected {expected}, found {seen}"),
            );
        }
        Completion {
            api: self.api,
            draft: self.draft,
        }
    }
}

/// The first API that recognises the event.
fn detect_api(event: Item<'_>) -> Option<Api> {
    Api::ALL
        .iter()
        .copied()
        .find(|api| api.reader().recognises(event))
}

/// Whether some API reads text, a call or a fault in the event. Pings and a gateway's own counts
/// hold none.
fn holds_a_reply(event: Item<'_>) -> bool {
    let mut draft = Draft::default();
    if let Some(api) = detect_api(event) {
        api.reader().read(event, &mut draft);
    }
    draft.has_content() || draft.is_refused() || draft.ending().is_some_and(|end| !end.is_normal())
}

fn describe_json(event: Item<'_>) -> String {
    match event.members().next() {
        Some(_) => format!(
            "a JSON object with the keys {}",
            list(event.members().take(8).map(|(key, _)| quoted(&key)))
        ),
        None => format!("a JSON {}", event.kind().name()),
    }
}

fn describe_text(text: &str) -> String {
    match text.chars().next() {
        None => "an empty body".to_owned(),
        Some('<') => match title_of(text) {
            Some(title) => format!("an HTML page titled \"{}\"", excerpt(title.trim(), 100)),
            None => "an HTML or XML page".to_owned(),
        },
        Some('{' | '[') => "JSON that is broken or cut".to_owned(),
        Some(_) => format!("{} bytes of plain text", text.len()),
    }
}

fn title_of(page: &str) -> Option<&str> {
    const TAG: &str = "<title>";
    let head = page.get(..PAGE_HEAD).unwrap_or(page);
    let start = head.to_ascii_lowercase().find(TAG)? + TAG.len();
    head[start..].split('<').next()
}

#[cfg(test)]
mod tests {
    use super::describe_text;

    #[test]
    fn a_body_that_is_not_json_is_described_and_not_quoted() {
        for (body, expected) in [
            ("", "an empty body"),
            (
                "<html><TITLE> Down </TITLE>",
                "an HTML page titled \"Down\"",
            ),
            ("<?xml?>", "an HTML or XML page"),
            ("{\"a\": ", "JSON that is broken or cut"),
            ("a <title>b", "10 bytes of plain text"),
        ] {
            assert_eq!(describe_text(body), expected);
        }
    }
}
