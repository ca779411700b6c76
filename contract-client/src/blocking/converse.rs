//! Conversations, for code that is not async.

use std::fmt::Display;
use std::ops::Deref;

use contract_core::{
    Call, Callable, Checkable, Checker, Conversation, Outcome, Partial, PartialCall, Prompt,
    Stream, Toolbox, Turn,
};
use serde::Serialize;

use super::{Client, Waiting, at_once};
use crate::events::{Narrator, Snapshot};
use crate::watch::{Shown, Unwatched};
use crate::{Error, Event};

#[expect(clippy::missing_errors_doc, reason = "those of the async methods")]
impl Client {
    /// A conversation for [`converse`](Self::converse) or [`turn`](Self::turn).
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
        self.inner.conversation(toolbox, checker, prompt)
    }

    /// Runs a conversation to its answer. `handler` runs outside the client's runtime, so it may block.
    /// The conversation's [store](Conversation::store_with) may block too, or await.
    pub fn converse<S, T, P, Q, R: Serialize, E: Display>(
        &self,
        talk: &mut Conversation<S, T, P, Q>,
        mut handler: impl FnMut(Call<S>) -> Result<R, E>,
    ) -> Result<Outcome<T>, Error>
    where
        S: Callable<P::Target>,
        T: Checkable<Q::Target>,
        P: Deref<Target: 'static>,
        Q: Deref<Target: 'static>,
    {
        let handler = async |call| handler(call);
        at_once(
            self.inner
                .drive_to_answer(Waiting::Blocking(self), talk, handler, Unwatched),
        )
    }

    /// Like [`converse`](Self::converse), with each reply streamed. `watch` gets each event before the
    /// answer.
    pub fn converse_with_events<S, T, P, Q, R: Serialize, E: Display>(
        &self,
        talk: &mut Conversation<S, T, P, Q>,
        mut handler: impl FnMut(Call<S>) -> Result<R, E>,
        watch: impl FnMut(Event<T, S>),
    ) -> Result<Outcome<T>, Error>
    where
        S: Callable<P::Target>,
        T: Checkable<Q::Target>,
        P: Deref<Target: 'static>,
        Q: Deref<Target: 'static>,
        Partial<T>: Snapshot,
        PartialCall<S>: Clone,
    {
        let narrator = Narrator::new(talk.partials(), Some(talk.call_partials(0)), watch);
        let handler = async |call| handler(call);
        at_once(
            self.inner
                .drive_to_answer(Waiting::Blocking(self), talk, handler, narrator),
        )
    }

    /// Asks the model until there is something for you to do.
    pub fn turn<S, T, P, Q>(&self, talk: &mut Conversation<S, T, P, Q>) -> Result<Turn<S, T>, Error>
    where
        S: Callable<P::Target>,
        T: Checkable<Q::Target>,
        P: Deref<Target: 'static>,
        Q: Deref<Target: 'static>,
    {
        at_once(
            self.inner
                .drive_turn(Waiting::Blocking(self), talk, &mut Unwatched),
        )
    }

    /// Like [`turn`](Self::turn), with each reply streamed.
    pub fn stream_turn<S, T, P, Q>(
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
        at_once(
            self.inner
                .drive_turn(Waiting::Blocking(self), talk, &mut Shown(watch)),
        )
    }
}
