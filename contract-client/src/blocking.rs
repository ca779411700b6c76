//! The client for code that is not async.

use std::any::Any;
use std::ops::Deref;

use contract_core::{Checkable, Checker, Completion, Outcome, Prompt, Session, Stream, Target};
use serde_json::Value;
use tokio::runtime::{Builder, Handle, Runtime};

use crate::{Error, Provider};

/// The blocking form of [`crate::Client`], whose methods of the same names say more.
///
/// For other settings, build that one and call [`into_blocking`](crate::Client::into_blocking).
///
/// ```
/// use contract_client::{Client, Script};
/// use contract_core::Api;
///
/// let client = Client::scripted(Api::Chat, &Script::new().reply("[2, 3]")).into_blocking()?;
/// assert_eq!(*client.ask::<Vec<u8>>("The first two primes?")?.into_accepted(), [2, 3]);
/// # Ok::<(), contract_client::Error>(())
/// ```
#[derive(Debug)]
pub struct Client {
    inner: crate::Client,
    /// This is `None` only while the client is being dropped.
    runtime: Option<Runtime>,
}

impl crate::Client {
    /// The same client, for code that is not async.
    ///
    /// # Errors
    /// If its runtime cannot start.
    pub fn into_blocking(self) -> Result<Client, Error> {
        let runtime = Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|error| Error::config(format!("no runtime: {error}")))?;
        Ok(Client {
            inner: self,
            runtime: Some(runtime),
        })
    }
}

#[expect(clippy::missing_errors_doc, reason = "those of the async methods")]
impl Client {
    /// A client with the default settings, and the key from the provider's usual variable.
    pub fn new(provider: Provider, model: impl Into<String>) -> Result<Self, Error> {
        crate::Client::new(provider, model)?.into_blocking()
    }

    /// The API and the dialect that requests are written for.
    pub fn target(&self) -> Target {
        self.inner.target()
    }

    /// Asks until a reply passes, or the loop gives up.
    pub fn ask<T: Checkable>(&self, prompt: impl Into<Prompt>) -> Result<Outcome<T>, Error> {
        self.wait(self.inner.ask(prompt))
    }

    /// A session for [`run`](Self::run).
    pub fn session<T: Checkable<C>, C: Any, P: Deref<Target = C>>(
        &self,
        checker: Checker<T, P>,
        prompt: impl Into<Prompt>,
    ) -> Result<Session<T, P>, Error> {
        self.inner.session(checker, prompt)
    }

    /// Runs a session until a reply passes.
    pub fn run<T: Checkable<C>, C: Any, P: Deref<Target = C>>(
        &self,
        session: &mut Session<T, P>,
    ) -> Result<Outcome<T>, Error> {
        self.wait(self.inner.run(session))
    }

    /// Like [`run`](Self::run), with each reply streamed.
    pub fn stream<T: Checkable<C>, C: Any, P: Deref<Target = C>>(
        &self,
        session: &mut Session<T, P>,
        watch: impl FnMut(&Stream) + Send,
    ) -> Result<Outcome<T>, Error> {
        self.wait(self.inner.stream(session, watch))
    }

    /// Sends a body that you wrote.
    pub fn send(&self, body: &Value) -> Result<Completion, Error> {
        self.wait(self.inner.send(body))
    }

    fn wait<T>(&self, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        // Tokio panics when a thread that runs one runtime blocks on another.
        let is_inside_runtime = Handle::try_current().is_ok();
        match &self.runtime {
            Some(runtime) if !is_inside_runtime => runtime.block_on(work),
            _ => Err(Error::config(
                "the blocking client was called inside a Tokio runtime; use the async one",
            )),
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Dropping a runtime in the usual way panics inside another runtime.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
