//! Conversations, for code that is not async.

use std::fmt::Display;
use std::ops::Deref;

use contract_core::{
    Call, Callable, Checkable, Checker, Conversation, Outcome, Partial, PartialCall, Prompt,
    Stream, Toolbox, Turn,
};
use serde::Serialize;

use super::Client;
use crate::converse::Work;
use crate::events::Narrator;
use crate::events::Snapshot;
use crate::spans::Span;
use crate::watch::{Unwatched, Watch};
use crate::{Error, Event};

#[expect(clippy::missing_errors_doc, reason = "those of the async methods")]
impl Client {
    /// A conversation for [`converse`](Self::converse) or [`turn`](Self::turn).
    pub fn conversation<S, T, P, Q, C: ?Sized + 'static, D: ?Sized + 'static>(
        &self,
        toolbox: Toolbox<S, P>,
        checker: Checker<T, Q>,
        prompt: impl Into<Prompt>,
    ) -> Result<Conversation<S, T, P, Q>, Error>
    where
        S: Callable<C>,
        T: Checkable<D>,
        P: Deref<Target = C>,
        Q: Deref<Target = D>,
    {
        self.inner.conversation(toolbox, checker, prompt)
    }

    /// Runs a conversation to its answer. `handler` runs outside the client's runtime, so it may block.
    pub fn converse<
        S,
        T,
        P,
        Q,
        C: ?Sized + 'static,
        D: ?Sized + 'static,
        R: Serialize,
        E: Display,
    >(
        &self,
        talk: &mut Conversation<S, T, P, Q>,
        handler: impl FnMut(Call<S>) -> Result<R, E>,
    ) -> Result<Outcome<T>, Error>
    where
        S: Callable<C>,
        T: Checkable<D>,
        P: Deref<Target = C>,
        Q: Deref<Target = D>,
    {
        self.drive_to_answer(talk, handler, Unwatched)
    }

    /// Like [`converse`](Self::converse), with each reply streamed. `watch` gets each event before the
    /// answer.
    pub fn converse_with_events<
        S,
        T,
        P,
        Q,
        C: ?Sized + 'static,
        D: ?Sized + 'static,
        R: Serialize,
        E: Display,
    >(
        &self,
        talk: &mut Conversation<S, T, P, Q>,
        handler: impl FnMut(Call<S>) -> Result<R, E>,
        watch: impl FnMut(Event<T, S>),
    ) -> Result<Outcome<T>, Error>
    where
        S: Callable<C>,
        T: Checkable<D>,
        P: Deref<Target = C>,
        Q: Deref<Target = D>,
        Partial<T>: Snapshot,
        PartialCall<S>: Clone,
    {
        let narrator = Narrator::new(talk.partials(), Some(talk.call_partials(0)), watch);
        self.drive_to_answer(talk, handler, narrator)
    }

    /// Asks the model until there is something for you to do.
    pub fn turn<S, T, P, Q, C: ?Sized + 'static, D: ?Sized + 'static>(
        &self,
        talk: &mut Conversation<S, T, P, Q>,
    ) -> Result<Turn<S, T>, Error>
    where
        S: Callable<C>,
        T: Checkable<D>,
        P: Deref<Target = C>,
        Q: Deref<Target = D>,
    {
        self.wait(self.inner.turn(talk))
    }

    /// Like [`turn`](Self::turn), with each reply streamed.
    pub fn stream_turn<S, T, P, Q, C: ?Sized + 'static, D: ?Sized + 'static>(
        &self,
        talk: &mut Conversation<S, T, P, Q>,
        watch: impl FnMut(&Stream),
    ) -> Result<Turn<S, T>, Error>
    where
        S: Callable<C>,
        T: Checkable<D>,
        P: Deref<Target = C>,
        Q: Deref<Target = D>,
    {
        self.wait(self.inner.stream_turn(talk, watch))
    }

    fn drive_to_answer<
        S,
        T,
        P,
        Q,
        C: ?Sized + 'static,
        D: ?Sized + 'static,
        R: Serialize,
        E: Display,
    >(
        &self,
        talk: &mut Conversation<S, T, P, Q>,
        mut handler: impl FnMut(Call<S>) -> Result<R, E>,
        mut watcher: impl Watch,
    ) -> Result<Outcome<T>, Error>
    where
        S: Callable<C>,
        T: Checkable<D>,
        P: Deref<Target = C>,
        Q: Deref<Target = D>,
    {
        loop {
            match Work::of(self.wait(self.inner.drive_turn(talk, &mut watcher))?)? {
                Work::Run(id, call) => {
                    let span = Span::of_call(talk.tool_of(id), id);
                    let result = span.in_scope(|| handler(call));
                    span.note_result(&result);
                    talk.finish(id, result)?;
                }
                Work::Return(outcome) => return Ok(outcome),
            }
        }
    }
}
