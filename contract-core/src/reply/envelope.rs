//! Sends each body or event to the API whose shape it has.

use super::draft::Problem;
use super::error::error_in;
use super::{Completion, Draft, ProviderError};
use crate::json::visible::{excerpt, quoted};
use crate::json::{Item, Kind};
use crate::model::verdict::list;
use crate::request::api::Api;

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
        // Gemini streams as one array unless it is asked for SSE, and sometimes wraps an error in one.
        if event.kind() == Kind::Array && event.at(0).kind() == Kind::Object {
            return event.items().for_each(|event| self.add(event));
        } else if event.get("custom_id").exists() {
            return self.batch_line(event);
        }
        let ours = |api: &Api| api.reader().recognises(event);
        let api = self.api.map_or_else(
            || Api::ALL.iter().copied().find(ours),
            |api| Some(api).filter(ours),
        );
        if let Some(api) = api {
            (self.api, self.recognised, self.has_events) = (Some(api), true, true);
            self.read(api, event);
        } else if self.has_events && holds_a_reply(event) {
            self.draft.not_understood("an event of another API");
        }
        match error_in(event) {
            Some(error) => self.draft.fail_with(error),
            None if !self.recognised && self.stranger.is_none() => {
                self.stranger = Some(describe(event))
            }
            None => {}
        }
    }

    fn read(&mut self, api: Api, event: Item<'_>) {
        let was_closed = self.draft.closed;
        let before = self.draft.extent();
        api.reader().read(event, &mut self.draft);
        if was_closed && self.draft.extent() != before {
            self.draft.fail(
                "not_an_envelope",
                "expected one reply, found more after its end".to_owned(),
            );
        }
    }

    fn batch_line(&mut self, line: Item<'_>) {
        if self
            .draft
            .id
            .replace(line.get("custom_id").text().into())
            .is_some()
        {
            return self.draft.fail(
                "not_an_envelope",
                "expected one batch line, found several".to_owned(),
            );
        }
        let (response, result) = (line.get("response"), line.get("result"));
        let status = response
            .get("status_code")
            .u64()
            .filter(|status| !(200..300).contains(status));
        if let Some(error) = error_in(line).or(error_in(result)) {
            self.draft.fail_with(error);
        } else if response.get("body").kind() == Kind::Object {
            self.add(response.get("body"));
        } else if result.get("type").text() == "succeeded" {
            self.add(result.get("message"));
        } else {
            let outcome = result
                .get("type")
                .str()
                .map_or("no response".to_owned(), |kind| quoted(&kind));
            self.draft
                .fail("error", format!("the batch request did not run: {outcome}"));
        }
        if let Some(status) = status.filter(|_| !self.draft.is_refused()) {
            self.draft.fail(
                "error",
                format!("the batch request ended with HTTP {status}"),
            );
        }
    }

    /// Notes a body that is not JSON. Only its kind is named, since it may be the reply itself.
    pub(crate) fn not_json(&mut self, text: &str) {
        let text = text.trim();
        let start = text.get(..text.len().min(2000)).unwrap_or(text);
        let lower = start.to_ascii_lowercase();
        let title = lower
            .find("<title>")
            .and_then(|at| start[at + 7..].split('<').next());
        self.stranger.get_or_insert(match title {
            _ if text.is_empty() => "an empty body".to_owned(),
            Some(title) if text.starts_with('<') => {
                format!("an HTML page titled \"{}\"", excerpt(title.trim(), 100))
            }
            _ if text.starts_with('<') => "an HTML or XML page".to_owned(),
            _ if text.starts_with(['{', '[']) => "JSON that is broken or cut".to_owned(),
            _ => format!("{} bytes of plain text", text.len()),
        });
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
        if !self.recognised && !self.draft.is_refused() {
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

/// Whether some API reads text, a call or a fault in the event. Pings and a gateway's own counts hold none.
fn holds_a_reply(event: Item<'_>) -> bool {
    let mut draft = Draft::default();
    if let Some(api) = Api::ALL.iter().find(|api| api.reader().recognises(event)) {
        api.reader().read(event, &mut draft);
    }
    draft.has_content() || draft.is_refused() || draft.end.is_some_and(|(end, _)| !end.is_normal())
}

fn describe(event: Item<'_>) -> String {
    match event.members().next() {
        Some(_) => format!(
            "a JSON object with the keys {}",
            list(event.members().take(8).map(|(key, _)| quoted(&key)))
        ),
        None => format!("a JSON {}", event.kind().name()),
    }
}
