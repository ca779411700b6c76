//! Drives a conversation with tools: in one call, or turn by turn.

use std::fmt::Display;
use std::ops::Deref;

use contract_core::{
    Call, Callable, Checkable, Checker, Conversation, Outcome, Prompt, Stream, Toolbox, Turn,
};
use serde::Serialize;

use crate::blocking::Waiting;
use crate::spans::Span;
use crate::watch::{Shown, Unwatched, Watch};
use crate::{Client, Error, ErrorKind};

impl Client {
    /// Makes a conversation in which this client's model may call the tools of `toolbox`, and ends
    /// with an answer that passes `checker`.
    ///
    /// # Errors
    /// If the dialect cannot express the tools and the answer.
    pub fn conversation<S, T, P, Q>(
        &self,
        toolbox: Toolbox<S, P>,
        checker: Checker<T, Q>,
        prompt: impl Into<Prompt>,
    ) -> Result<Conversation<S, T, P, Q>, Error>
    where
        S: Callable<P::Target>,
        T: Checkable<Q::Target>,
        P: Deref<Target: 'static>,
        Q: Deref<Target: 'static>,
    {
        Ok(Conversation::new(
            toolbox,
            checker,
            self.target,
            &self.model,
            prompt,
        )?)
    }

    /// Runs a conversation to its answer. `handler` runs each call, one after another.
    ///
    /// What it gives goes to the model as text: a string as it is, any other value as JSON, and an
    /// error as its `Display`.
    ///
    /// ```
    /// use contract_client::{Client, Script};
    /// use contract_core::{Api, Call, LlmContract, LlmTools};
    ///
    /// #[derive(LlmTools)]
    /// enum Shop {
    ///     /// Says how many of an item are in stock.
    ///     Stock { sku: String },
    /// }
    ///
    /// # tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
    /// let script = Script::new().call("stock", r#"{"sku": "MUG"}"#).reply("true");
    /// let client = Client::scripted(Api::Chat, &script);
    ///
    /// let mut talk = client.conversation(Shop::toolbox(), bool::checker(), "Any mugs?")?;
    /// let outcome = client.converse(&mut talk, async |call| match call {
    ///     Call::Typed(tool) => match tool.into_inner() {
    ///         Shop::Stock { sku } => Ok(format!("12 of {sku}")),
    ///     },
    ///     Call::Dynamic { name, .. } => Err(format!("{name} is offline")),
    /// }).await?;
    /// assert!(**outcome.value());
    /// # Ok::<(), contract_client::Error>(())
    /// # }).unwrap();
    /// ```
    ///
    /// Inside a spawned task, write `async move` and let the closure own what it needs, or use
    /// [`turn`](Self::turn). rustc cannot show that the future is `Send` if the closure holds a
    /// reference.
    ///
    /// # Errors
    /// If there is no answer within the limits, or a request failed. If a call waits for approval,
    /// the kind is [`Waiting`](ErrorKind::Waiting): decide on it, and call this again.
    pub async fn converse<S, T, P, Q, R: Serialize, E: Display>(
        &self,
        talk: &mut Conversation<S, T, P, Q>,
        handler: impl AsyncFnMut(Call<S>) -> Result<R, E>,
    ) -> Result<Outcome<T>, Error>
    where
        S: Callable<P::Target>,
        T: Checkable<Q::Target>,
        P: Deref<Target: 'static>,
        Q: Deref<Target: 'static>,
    {
        self.drive_to_answer(Waiting::Async, talk, handler, Unwatched)
            .await
    }

    /// Asks the model until there is something for you to do. That is never [`Turn::Ask`] or
    /// [`Turn::Failed`].
    ///
    /// # Errors
    /// If the conversation has ended with no answer, or a request failed.
    pub async fn turn<S, T, P, Q>(
        &self,
        talk: &mut Conversation<S, T, P, Q>,
    ) -> Result<Turn<S, T>, Error>
    where
        S: Callable<P::Target>,
        T: Checkable<Q::Target>,
        P: Deref<Target: 'static>,
        Q: Deref<Target: 'static>,
    {
        self.drive_turn(talk, &mut Unwatched).await
    }

    /// Like [`turn`](Self::turn), with each reply streamed as by [`stream`](Self::stream).
    ///
    /// # Errors
    /// As for [`turn`](Self::turn).
    pub async fn stream_turn<S, T, P, Q>(
        &self,
        talk: &mut Conversation<S, T, P, Q>,
        watch: impl FnMut(&Stream),
    ) -> Result<Turn<S, T>, Error>
    where
        S: Callable<P::Target>,
        T: Checkable<Q::Target>,
        P: Deref<Target: 'static>,
        Q: Deref<Target: 'static>,
    {
        self.drive_turn(talk, &mut Shown(watch)).await
    }

    pub(crate) async fn drive_to_answer<S, T, P, Q, R: Serialize, E: Display>(
        &self,
        waiting: Waiting<'_>,
        talk: &mut Conversation<S, T, P, Q>,
        mut handler: impl AsyncFnMut(Call<S>) -> Result<R, E>,
        mut watcher: impl Watch,
    ) -> Result<Outcome<T>, Error>
    where
        S: Callable<P::Target>,
        T: Checkable<Q::Target>,
        P: Deref<Target: 'static>,
        Q: Deref<Target: 'static>,
    {
        loop {
            let (id, call) = match waiting.on(self.drive_turn(talk, &mut watcher)).await? {
                Turn::Run(id, call) => (id, call),
                Turn::Answer(outcome) => return Ok(outcome),
                Turn::Failed(failure) => return Err(failure.into()),
                Turn::Ask | Turn::Waiting => {
                    let message = "a call waits for its approval, or for its result";
                    return Err(Error::new(ErrorKind::Waiting, message));
                }
            };
            let span = Span::of_call(talk.tool_of(id), id);
            let result = span.around(handler(call)).await;
            span.note_result(&result);
            talk.finish(id, result)?;
        }
    }

    async fn drive_turn<S, T, P, Q>(
        &self,
        talk: &mut Conversation<S, T, P, Q>,
        watcher: &mut impl Watch,
    ) -> Result<Turn<S, T>, Error>
    where
        S: Callable<P::Target>,
        T: Checkable<Q::Target>,
        P: Deref<Target: 'static>,
        Q: Deref<Target: 'static>,
    {
        let (api, own) = (talk.target().api(), self.target.api());
        if api != own {
            let message = format!(
                "the conversation is written for the {api} API, and this client speaks {own}"
            );
            return Err(Error::config(message));
        }
        match talk.advance() {
            Turn::Ask => {}
            Turn::Failed(failure) => return Err(failure.into()),
            other => return Ok(other),
        }
        loop {
            let body = if watcher.wants_stream() {
                talk.streaming_request()
            } else {
                talk.request()
            };
            let model = talk.model().to_owned();
            let (completion, failed_request) = self.fetch(&model, &body, watcher).await?;
            match (talk.receive(&completion), failed_request) {
                (Turn::Ask, _) => {}
                (Turn::Failed(failure), Some(error)) => return Err(error.ending(failure)),
                (Turn::Failed(failure), None) => return Err(failure.into()),
                (other, _) => return Ok(other),
            }
        }
    }
}
