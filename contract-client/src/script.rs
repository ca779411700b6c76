//! A model that says what it is told to, for tests.

use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use contract_core::{Completion, Stream, ToolCall};
use serde_json::{Value, json};

use crate::watch::Watch;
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
    calls_written: usize,
}

impl Lines {
    fn next_call_id(&mut self) -> String {
        self.calls_written += 1;
        format!("call{:05}", self.calls_written - 1)
    }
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

    /// Adds a reply that calls one tool.
    #[must_use]
    pub fn call(self, name: &str, arguments: impl Display) -> Self {
        self.calls([(name, arguments)])
    }

    /// Adds a reply that calls several tools at once. Each call of a script has an id of its own.
    ///
    /// ```
    /// let script = contract_client::Script::new()
    ///     .calls([("stock", r#"{"sku": "MUG"}"#), ("stock", r#"{"sku": "CUP"}"#)])
    ///     .reply("true");
    /// ```
    #[must_use]
    pub fn calls<'a>(self, calls: impl IntoIterator<Item = (&'a str, impl Display)>) -> Self {
        let mut reply = Completion::from_text("");
        for (name, arguments) in calls {
            let id = self.lines().next_call_id();
            reply = reply.with_call(ToolCall::new(id, name, arguments.to_string()));
        }
        self.completion(reply)
    }

    /// Says how many tokens went into and came out of the reply that was added last.
    ///
    /// ```
    /// use contract_client::{Client, Script};
    /// use contract_core::Api;
    ///
    /// let script = Script::new().reply("300").usage(20, 1).reply("30").usage(45, 1);
    /// let outcome = Client::scripted(Api::Chat, &script).into_blocking()?.ask::<u8>("A number?")?;
    /// assert_eq!(outcome.usage().input_tokens, Some(65));
    /// # Ok::<(), contract_client::Error>(())
    /// ```
    #[must_use]
    pub fn usage(self, input_tokens: u64, output_tokens: u64) -> Self {
        if let Some(reply) = self.lines().replies.back_mut() {
            let mut usage = reply.usage();
            usage.input_tokens = Some(input_tokens);
            usage.output_tokens = Some(output_tokens);
            *reply = reply.clone().with_usage(usage);
        }
        self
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

    pub(crate) async fn answer(
        &self,
        request: &Value,
        watcher: &mut impl Watch,
    ) -> Result<Completion, Error> {
        self.lines().requests.push(request.clone());
        let reply = self.lines().replies.pop_front();
        let reply = reply
            .ok_or_else(|| Error::new(ErrorKind::Connection, "the script has no reply left"))?;
        if !watcher.wants_stream() {
            return Ok(reply);
        }
        let mut stream = Stream::new();
        for piece in pieces(reply.text()) {
            stream.feed_text(&piece);
            if watcher.see(&stream).await.is_break() {
                return Ok(stream.finish());
            }
        }
        for (index, call) in reply.calls().iter().enumerate() {
            stream.feed_event(&call_event(index, json!({ "name": call.name() })));
            for piece in pieces(call.arguments()) {
                stream.feed_event(&call_event(index, json!({ "arguments": piece })));
                let _ = watcher.see(&stream).await;
            }
        }
        Ok(reply)
    }
}

/// Writes a piece of a call as the Chat API streams it.
fn call_event(index: usize, function: Value) -> String {
    let call = json!({ "index": index, "function": function });
    json!({ "choices": [{ "delta": { "tool_calls": [call] } }] }).to_string()
}

/// Cuts a text as a model might stream it.
fn pieces(text: &str) -> Vec<String> {
    text.split_inclusive([' ', ','])
        .map(str::to_owned)
        .collect()
}
