//! A model that says what it is told to, for tests.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use contract_core::{Completion, Stream};
use serde_json::Value;

use crate::http::Watcher;
use crate::{Error, ErrorKind};

/// Replies that a client gives in order, with no network. Clones share them, and the requests that
/// were made.
///
/// ```
/// use contract_client::{Client, Script};
/// use contract_core::Api;
///
/// let script = Script::new().reply("[1, 300]").reply("[1, 30]");
/// let client = Client::scripted(Api::Chat, &script).into_blocking()?;
/// assert_eq!(*client.ask::<Vec<u8>>("Two small numbers?")?.into_accepted(), [1, 30]);
/// assert!(script.requests()[1].to_string().contains("$[1]"));
/// # Ok::<(), contract_client::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Script(Arc<Mutex<Lines>>);

#[derive(Debug, Default)]
struct Lines {
    replies: VecDeque<Completion>,
    requests: Vec<Value>,
}

impl Script {
    /// A script with no replies.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a reply that ends normally.
    #[must_use]
    pub fn reply(self, text: impl Into<String>) -> Self {
        self.completion(Completion::from_text(text))
    }

    /// Adds any reply: a cut one, a refusal, a tool call, or a recorded body.
    #[must_use]
    pub fn completion(self, completion: Completion) -> Self {
        self.lines().replies.push_back(completion);
        self
    }

    /// The bodies of the requests so far.
    pub fn requests(&self) -> Vec<Value> {
        self.lines().requests.clone()
    }

    fn lines(&self) -> MutexGuard<'_, Lines> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn answer(
        &self,
        request: &Value,
        watcher: &mut Watcher<'_>,
    ) -> Result<Completion, Error> {
        self.lines().requests.push(request.clone());
        let reply = self.lines().replies.pop_front();
        let reply = reply
            .ok_or_else(|| Error::new(ErrorKind::Connection, "the script has no reply left"))?;
        if let Some(watch) = watcher {
            let mut stream = Stream::new();
            for piece in reply.text().split_inclusive([' ', ',']) {
                stream.feed_text(piece);
                watch(&stream);
            }
        }
        Ok(reply)
    }
}
