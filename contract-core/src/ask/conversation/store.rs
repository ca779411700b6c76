//! The hook that stores a conversation whenever a crash would otherwise lose what has happened.

use std::error::Error;
use std::ops::Deref;
use std::pin::Pin;

use super::Conversation;
use crate::ask::tools::Callable;
use crate::llm_contract::Checkable;

type BoxedError = Box<dyn Error + Send + Sync>;
pub(super) type Storing = Pin<Box<dyn Future<Output = Result<(), BoxedError>> + Send>>;
pub(super) type Hook = Box<dyn Fn(Checkpoint) -> Storing + Send + Sync>;

/// A conversation to store, for the hook of [`Conversation::store_with`].
#[non_exhaustive]
pub struct Checkpoint {
    /// What [`park`](Conversation::park) gives.
    pub text: String,
    /// The number to store beside the text. It is greater than `replaces`.
    pub revision: u64,
    /// The revision that the store must still have. If it has another, a second worker has taken the
    /// conversation, so write nothing and give an error. It is 0 where no revision has been stored.
    pub replaces: u64,
}

/// Shows none of the text, which may be private.
impl std::fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Checkpoint")
            .field("revision", &self.revision)
            .field("replaces", &self.replaces)
            .finish_non_exhaustive()
    }
}

impl<S, T, P, Q> Conversation<S, T, P, Q>
where
    S: Callable<P::Target>,
    T: Checkable<Q::Target>,
    P: Deref<Target: 'static>,
    Q: Deref<Target: 'static>,
{
    /// Sets the hook that stores the conversation. The client's loops call it before a call is handed
    /// out, after its result, and when they return. If it fails, the call does not run.
    ///
    /// ```
    /// use std::sync::{Arc, Mutex};
    ///
    /// use contract_core::{Api, Conversation, LlmContract, Toolbox};
    ///
    /// // In SQL: UPDATE chats SET text = $text, revision = $revision WHERE id = $id AND revision = $replaces
    /// let row = Arc::new(Mutex::new((0, String::new())));
    /// let talk = Conversation::new(Toolbox::default(), bool::checker(), Api::Chat, "gpt-5", "Hello?")?;
    /// let talk = talk.store_with(move |checkpoint| {
    ///     let row = row.clone();
    ///     async move {
    ///         let mut row = row.lock().unwrap();
    ///         if row.0 != checkpoint.replaces {
    ///             return Err("another worker has this chat");
    ///         }
    ///         *row = (checkpoint.revision, checkpoint.text);
    ///         Ok(())
    ///     }
    /// });
    /// # Ok::<(), contract_core::SchemaError>(())
    /// ```
    pub fn store_with<F, E>(
        mut self,
        hook: impl Fn(Checkpoint) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), E>> + Send + 'static,
        E: Into<BoxedError>,
    {
        self.hook = Some(Box::new(move |checkpoint| {
            let storing = hook(checkpoint);
            Box::pin(async move { storing.await.map_err(Into::into) })
        }));
        self
    }

    /// Calls the [hook](Self::store_with), if there is one and the conversation has changed. In a loop
    /// of your own, do this after each [`Turn::Run`](crate::Turn::Run) and before you run the call.
    ///
    /// If you drop the future, the next one first lets that write end. An answer that could not be
    /// stored is given again by [`advance`](Self::advance).
    ///
    /// # Errors
    /// Gives the hook's error. Run no call then, and resume from what the store has.
    pub async fn store(&mut self) -> Result<(), BoxedError> {
        // Until this has ended well, the caller may lose an answer that it holds, so that is given again.
        let owes_answer = std::mem::replace(&mut self.owes_answer, true);
        // An earlier write that was cut short may have landed. If it has failed, the next replaces it.
        let _ = self.finish_write().await;
        let (revision, replaces) = (self.chat.revision, self.stored_revision);
        if let Some(hook) = self.hook.as_ref().filter(|_| revision != replaces) {
            let text = self.park();
            let storing = hook(Checkpoint {
                text,
                revision,
                replaces,
            });
            self.write = Some((revision, storing));
            self.finish_write().await?;
        }
        self.owes_answer = owes_answer;
        Ok(())
    }

    async fn finish_write(&mut self) -> Result<(), BoxedError> {
        let Some((revision, storing)) = &mut self.write else {
            return Ok(());
        };
        let result = storing.await;
        if result.is_ok() {
            self.stored_revision = *revision;
        }
        self.write = None;
        result
    }

    /// The revision of the text that [`park`](Self::park) would give now, for a row that you write
    /// yourself.
    pub fn revision(&self) -> u64 {
        self.chat.revision
    }
}
