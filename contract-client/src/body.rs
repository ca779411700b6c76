//! Reads a response's body within the size limit, whole or as a stream.

use std::time::Duration;

use contract_core::{Api, Completion, State, Stream};
use reqwest::Response;
use tokio::time::{Instant, timeout, timeout_at};

use crate::error::BoxedError;
use crate::event_stream::EventStream;
use crate::http::header;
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

pub(crate) struct Body {
    clock: Clock,
    response: Response,
    /// How many more bytes the size limit allows.
    room: usize,
}

impl Body {
    pub(crate) fn new(response: Response, max_bytes: usize, clock: Clock) -> Self {
        Self {
            clock,
            response,
            room: max_bytes,
        }
    }

    /// The next bytes, or `None` at the end.
    async fn next(&mut self) -> Result<Option<Vec<u8>>, Unread> {
        let Some(chunk) = self.clock.limit(self.response.chunk()).await? else {
            return Ok(None);
        };
        self.room = self.room.checked_sub(chunk.len()).ok_or(Unread::TooLarge)?;
        Ok(Some(chunk.into()))
    }

    pub(crate) async fn whole(mut self) -> Result<Vec<u8>, Unread> {
        let mut whole = Vec::new();
        while let Some(bytes) = self.next().await? {
            whole.extend_from_slice(&bytes);
        }
        Ok(whole)
    }

    /// Reads a stream, and shows it to `watch` as it grows. That can end it early, by which
    /// the connection is closed. Once the reply is finished, it does not
    /// matter how or whether the connection ends.
    pub(crate) async fn stream(
        self,
        api: Api,
        watch: &mut impl Watch,
    ) -> Result<Completion, Unread> {
        let content_type = header(self.response.headers(), "content-type").unwrap_or_default();
        let frames = content_type
            .contains("amazon.eventstream")
            .then(EventStream::default);
        let mut reader = StreamReader {
            body: self,
            frames,
            stream: Stream::of(api),
            watch,
        };
        match reader.read().await {
            Ok(()) => Ok(reader.stream.finish()),
            Err(Unread::Lost(_) | Unread::Late) if reader.is_finished() => {
                Ok(reader.stream.finish())
            }
            Err(unread) => Err(unread),
        }
    }
}

struct StreamReader<'a, W> {
    body: Body,
    /// The decoder of Bedrock's binary framing, if the response says that it has that framing.
    frames: Option<EventStream>,
    stream: Stream,
    watch: &'a mut W,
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
            let Some(bytes) = next? else { return Ok(()) };
            self.feed(&bytes);
            if self.watch.see(&self.stream).await.is_break() {
                return Ok(());
            }
        }
        timeout(LINGER, self.read_rest()).await.unwrap_or(Ok(()))
    }

    async fn read_rest(&mut self) -> Result<(), Unread> {
        while let Some(bytes) = self.body.next().await? {
            self.feed(&bytes);
        }
        Ok(())
    }

    fn feed(&mut self, bytes: &[u8]) {
        match &mut self.frames {
            Some(frames) => frames.feed(bytes, &mut self.stream),
            None => self.stream.feed(bytes),
        }
    }

    /// Whether nothing more is due. Gemini and some hosts of the Chat API send no closing event, so
    /// a reply that is complete and has its usage counts too. Finding that out copies the stream,
    /// so it is not asked for every chunk.
    fn is_finished(&self) -> bool {
        if self.stream.has_ended() {
            return true;
        }
        let so_far = self.stream.clone().finish();
        so_far.state() == State::Complete && so_far.usage().output_tokens.is_some()
    }
}
