//! Turns the bytes of a response into a [`Completion`], whether they come at once or in pieces.
//!
//! `frames` cuts the bytes into events, and a new text framing goes there. `growing` reads the JSON
//! of a reply that has not finished, and `preview` shows it.

mod frames;
pub(crate) mod growing;
pub(crate) mod preview;

use std::fmt;

pub use preview::Preview;

use crate::json::{Doc, Json};
use crate::reply::envelope::Envelope;
use crate::reply::join::Joiner;
use crate::reply::text::trim;
use crate::reply::{Completion, TextId};
use crate::request::api::Api;
use frames::Frames;

/// Puts a streamed reply together.
///
/// Feed it the body's bytes in any split (SSE or NDJSON), decoded events, or plain text deltas.
/// While it runs there are only [`Preview`]s; [`finish`](Self::finish) gives the [`Completion`] to
/// check. A stream that ends early is `truncation`, even when its JSON parses.
///
/// ```
/// use contract_core::{LlmContract, Stream};
///
/// let mut stream = Stream::new();
/// stream.feed(br#"data: {"choices": [{"delta": {"content": "[1, 2, "}}]}"#);
/// stream.feed(b"\n\n");
/// assert_eq!(stream.preview().unwrap().as_str(), "[1,2]");
///
/// stream.feed(br#"data: {"choices": [{"delta": {"content": "3]"}, "finish_reason": "stop"}]}"#);
/// stream.feed(b"\n\n");
/// assert_eq!(*Vec::<u8>::checker().check_completion(&stream.finish())?, [1, 2, 3]);
/// # Ok::<(), contract_core::Rejection>(())
/// ```
#[derive(Clone)]
pub struct Stream {
    frames: Frames,
    envelope: Envelope,
    first_text: TextId,
}

impl Default for Stream {
    fn default() -> Self {
        Self {
            frames: Frames::default(),
            envelope: Envelope::default(),
            first_text: TextId::fresh(),
        }
    }
}

impl Stream {
    /// A stream whose API is told by the shape of its events.
    pub fn new() -> Self {
        Self::default()
    }

    /// A stream that must be of this API.
    pub fn of(api: Api) -> Self {
        let mut stream = Self::new();
        stream.envelope.api = Some(api);
        stream
    }

    /// Adds the next bytes of the response body.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.frames.feed(bytes, &mut self.envelope);
    }

    /// Adds one decoded event, as JSON text. Bedrock's are `{"contentBlockDelta": {..}}` and so on.
    pub fn feed_event(&mut self, event: &str) {
        frames::event(event, &mut self.envelope);
    }

    /// Adds a text delta from another client. Say how it ended with
    /// [`Completion::with_finish_reason`].
    pub fn feed_text(&mut self, delta: &str) {
        self.envelope.recognised = true;
        self.envelope.draft.text += delta;
    }

    /// The text so far, unchecked.
    pub fn text(&self) -> &str {
        &self.envelope.draft.text
    }

    /// How many tool calls have begun so far.
    pub fn call_count(&self) -> usize {
        self.calls().count()
    }

    /// The name and the arguments so far of one of those calls, unchecked.
    ///
    /// ```
    /// let mut stream = contract_core::Stream::new();
    /// stream.feed_event(r#"{"choices": [{"delta": {"tool_calls": [
    ///     {"index": 0, "function": {"name": "pay", "arguments": "{"}}
    /// ]}}]}"#);
    /// assert_eq!(stream.call(0), Some(("pay", "{")));
    /// ```
    pub fn call(&self, index: usize) -> Option<(&str, &str)> {
        self.calls().so_far(index)
    }

    /// Some streams show their calls only in their last event.
    fn calls(&self) -> &Joiner {
        let draft = &self.envelope.draft;
        if draft.joiner.count() == 0 {
            &draft.restated
        } else {
            &draft.joiner
        }
    }

    pub(crate) fn text_id(&self) -> TextId {
        self.envelope.draft.rewritten.unwrap_or(self.first_text)
    }

    /// The JSON so far, with its open strings and brackets closed; `None` until some has come.
    ///
    /// Each call reads all the text, so call it when the screen is drawn, and not for every delta.
    pub fn preview(&self) -> Option<Preview<Json>> {
        preview::so_far(self.text())
    }

    /// Whether the event that closes the stream has come, so that there is no need to wait for more
    /// bytes.
    ///
    /// That event is Chat's `[DONE]`, Anthropic's `message_stop`, the last event of Responses,
    /// Bedrock's `metadata`, or Ollama's line with `done`. The usage has come by then. Gemini has
    /// no such event, so read its stream to the end of the body. Only [`finish`](Self::finish) says
    /// whether the reply is complete.
    ///
    /// ```
    /// let mut stream = contract_core::Stream::new();
    /// stream.feed_event(r#"{"choices": [{"delta": {"content": "7"}, "finish_reason": "stop"}]}"#);
    /// assert!(!stream.has_ended()); // The usage may still come.
    /// stream.feed(b"data: [DONE]\n\n");
    /// assert!(stream.has_ended());
    /// ```
    pub fn has_ended(&self) -> bool {
        self.envelope.draft.closed
    }

    /// Ends the stream, and gives the reply to check.
    pub fn finish(mut self) -> Completion {
        self.frames.finish(&mut self.envelope);
        self.envelope.finish()
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("text_bytes", &self.text().len())
            .finish_non_exhaustive()
    }
}

impl Completion {
    /// Reads a response body, a saved stream or a batch line of any API.
    ///
    /// This never fails. What is no known envelope, such as a proxy's error page, has the state
    /// `provider`, and a check of it says what was seen.
    ///
    /// ```
    /// use contract_core::{Api, Completion, State};
    ///
    /// let body = r#"{"message": {"content": "[1, 2"}, "done": true, "done_reason": "length"}"#;
    /// let cut = Completion::read(body);
    /// assert_eq!(cut.api(), Some(Api::Ollama));
    /// assert_eq!(cut.state(), State::Truncation);
    ///
    /// let page = Completion::read("<html><title>502 Bad Gateway</title></html>");
    /// assert_eq!(page.state(), State::Provider);
    /// assert!(page.error().unwrap().contains("502 Bad Gateway"));
    /// ```
    pub fn read(body: impl AsRef<[u8]>) -> Self {
        read(Stream::new(), body.as_ref())
    }

    /// Like [`read`](Self::read), for a body that must be of this API.
    pub fn read_as(api: Api, body: impl AsRef<[u8]>) -> Self {
        read(Stream::of(api), body.as_ref())
    }
}

fn read(mut stream: Stream, body: &[u8]) -> Completion {
    // Most bodies are one JSON value, which needs no cutting into lines.
    if let Ok(text) = str::from_utf8(body)
        && let Some(doc) = Doc::trusted(trim(text))
    {
        stream.envelope.add(doc.root());
    } else {
        stream.feed(body);
    }
    stream.finish()
}
