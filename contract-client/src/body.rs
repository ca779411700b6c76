//! Reads a response's body within the size limit, whole or as a stream, and takes the keys out of it.

use std::time::Duration;

use contract_core::{Api, Completion, State, Stream};
use reqwest::Response;
use tokio::time::{Instant, timeout, timeout_at};

use crate::error::BoxedError;
use crate::event_stream::EventStream;
use crate::http::header;
use crate::secrets::Secrets;
use crate::watch::Watch;

/// How long a finished stream is still read. What the server has sent by then is judged too, and a
/// body that is read to its end leaves the connection fit for the next request.
const LINGER: Duration = Duration::from_millis(250);

/// Why a body was not read to its end.
pub(crate) enum Unread {
    Lost(BoxedError),
    Late,
    TooLarge,
}

/// The time limits of one request.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    end: Instant,
    silence: Duration,
}

impl Clock {
    pub(crate) fn start(in_all: Duration, silence: Duration) -> Self {
        Self {
            end: Instant::now() + in_all,
            silence,
        }
    }

    /// Waits for the server's next sign of life.
    pub(crate) async fn limit<T, E: Into<BoxedError>>(
        self,
        next: impl Future<Output = Result<T, E>>,
    ) -> Result<T, Unread> {
        let now = Instant::now();
        // A server that never pauses would never let the timer fire.
        if now > self.end {
            return Err(Unread::Late);
        }
        let result = timeout_at(self.end.min(now + self.silence), next).await;
        result
            .map_err(|_| Unread::Late)?
            .map_err(|error| Unread::Lost(error.into()))
    }
}

pub(crate) struct Body<'a> {
    clock: Clock,
    response: Response,
    /// How many more bytes the size limit allows.
    room: usize,
    /// The decoder of Bedrock's binary framing, if the response says that it has that framing.
    frames: Option<EventStream>,
    secrets: &'a Secrets,
    /// The line that has not ended yet. It is held back, since it may end in the start of a key.
    open_line: Vec<u8>,
    /// Whether a key has been taken out.
    was_cleaned: bool,
}

impl<'a> Body<'a> {
    pub(crate) fn new(
        response: Response,
        max_bytes: usize,
        clock: Clock,
        secrets: &'a Secrets,
    ) -> Self {
        let content_type = header(response.headers(), "content-type").unwrap_or_default();
        let has_frames = content_type.contains("amazon.eventstream");
        Self {
            clock,
            response,
            room: max_bytes,
            frames: has_frames.then(EventStream::default),
            secrets,
            open_line: Vec::new(),
            was_cleaned: false,
        }
    }

    /// The lines that the next bytes complete, without the keys, or `None` at the end. No key has a
    /// line break, and a `Stream` reads no line before its end, so holding one back delays nothing.
    async fn next(&mut self) -> Result<Option<Vec<u8>>, Unread> {
        let Some(chunk) = self.clock.limit(self.response.chunk()).await? else {
            return Ok(None);
        };
        self.room = self.room.checked_sub(chunk.len()).ok_or(Unread::TooLarge)?;
        let bytes = match &mut self.frames {
            Some(frames) => frames.decode_events(&chunk),
            None => chunk.into(),
        };
        let Some(last_break) = bytes.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')) else {
            self.open_line.extend(bytes);
            return Ok(Some(Vec::new()));
        };
        let (ended, open) = bytes.split_at(last_break + 1);
        let mut lines = std::mem::replace(&mut self.open_line, open.to_vec());
        lines.extend_from_slice(ended);
        Ok(Some(self.clean(lines)))
    }

    /// What has come after the last line break, without the keys.
    fn last_line(&mut self) -> Vec<u8> {
        self.clean(self.open_line.clone())
    }

    fn clean(&mut self, bytes: Vec<u8>) -> Vec<u8> {
        let clean = self.secrets.without_keys(&bytes);
        self.was_cleaned |= clean.is_some();
        clean.unwrap_or(bytes)
    }

    /// Reads all of the body, and gives it with the reply that it holds.
    pub(crate) async fn whole(mut self, api: Api) -> Result<(Vec<u8>, Completion), Unread> {
        let mut whole = Vec::new();
        while let Some(lines) = self.next().await? {
            whole.extend(lines);
        }
        whole.extend(self.last_line());
        let completion = Completion::read_as(api, &whole);
        Ok((whole, self.secrets.screen(completion, self.was_cleaned)))
    }

    /// Reads a stream, and shows it to `watch` as it grows. That can end it early, by which
    /// the connection is closed. Once the reply is finished, it does not
    /// matter how or whether the connection ends.
    pub(crate) async fn stream(
        self,
        api: Api,
        watch: &mut impl Watch,
    ) -> Result<Completion, Unread> {
        let mut reader = StreamReader {
            body: self,
            stream: Stream::of(api),
            watch,
            shows_key: false,
        };
        match reader.read().await {
            Ok(()) => Ok(reader.finish()),
            Err(Unread::Lost(_) | Unread::Late) if reader.is_finished() => Ok(reader.finish()),
            Err(unread) => Err(unread),
        }
    }
}

struct StreamReader<'a, W> {
    body: Body<'a>,
    stream: Stream,
    watch: &'a mut W,
    /// The pieces of several events have made up a key, so the stream is shown no more.
    shows_key: bool,
}

impl<W: Watch> StreamReader<'_, W> {
    async fn read(&mut self) -> Result<(), Unread> {
        while !self.stream.has_ended() {
            let next = match timeout(LINGER, self.body.next()).await {
                Ok(next) => next,
                // The server has gone quiet, which matters only if more is due.
                Err(_) if self.is_finished() => return Ok(()),
                Err(_) => self.body.next().await,
            };
            let Some(lines) = next? else { return Ok(()) };
            self.feed(&lines);
            if !self.shows_key && self.watch.see(&self.stream).await.is_break() {
                return Ok(());
            }
        }
        timeout(LINGER, self.read_rest()).await.unwrap_or(Ok(()))
    }

    async fn read_rest(&mut self) -> Result<(), Unread> {
        while let Some(lines) = self.body.next().await? {
            self.stream.feed(&lines);
        }
        Ok(())
    }

    /// Adds to the stream, and looks for a key in what a watcher would see of that.
    fn feed(&mut self, lines: &[u8]) {
        let open_call = self.stream.call_count().saturating_sub(1);
        self.stream.feed(lines);
        let arguments = (open_call..).map_while(|index| Some(self.stream.call(index)?.1));
        let texts = [self.stream.text()].into_iter().chain(arguments);
        self.shows_key |= self.body.secrets.has_new_key(texts, lines.len());
    }

    fn finish(mut self) -> Completion {
        self.stream.feed(&self.body.last_line());
        let body = self.body;
        body.secrets.screen(self.stream.finish(), body.was_cleaned)
    }

    /// Whether nothing more is due. Gemini and some hosts of the Chat API send no closing event, so
    /// a reply that is complete and has its usage counts too. Finding that out copies the stream,
    /// so it is not asked for every chunk.
    fn is_finished(&mut self) -> bool {
        if self.stream.has_ended() {
            return true;
        }
        let mut so_far = self.stream.clone();
        so_far.feed(&self.body.last_line());
        let so_far = so_far.finish();
        so_far.state() == State::Complete && so_far.usage().output_tokens.is_some()
    }
}
