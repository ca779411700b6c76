//! Runs a check of the caller's own, such as a look-up in a database, as the last step of the loop.

use std::ops::Deref;

use contract_core::{Checkable, Outcome, Session, Step, Stream, Violation};

use crate::blocking::Waiting;
use crate::error::BoxedError;
use crate::watch::{Shown, Unwatched, Watch};
use crate::{Client, Error};

impl Client {
    /// Like [`run`](Self::run), with a last check that may do I/O.
    ///
    /// `check` sees each value that has passed every layer, and that of a fallback handler too. It
    /// gives the violations that it finds, and none if the value is good. They count as `domain`
    /// violations, so the model is asked again only if each has [`retry`](Violation::retry) and a
    /// retry is left. You get no `Accepted` until the check has passed.
    ///
    /// The closure is cloned for each value, so let it borrow what it needs, or hold an `Arc`.
    ///
    /// ```
    /// use contract_client::{Client, Script};
    /// use contract_core::{Api, LlmContract, Violation};
    ///
    /// async fn is_free(seat: u8) -> std::io::Result<bool> {
    ///     Ok(seat != 7)
    /// }
    ///
    /// # tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
    /// let client = Client::scripted(Api::Chat, &Script::new().reply("7").reply("8"));
    /// let mut session = client.session(u8::checker(), "Pick a seat.")?;
    /// let check = async |seat: &u8| -> std::io::Result<_> {
    ///     if is_free(*seat).await? {
    ///         return Ok(vec![]);
    ///     }
    ///     Ok(vec![Violation::new("is taken").hint("8 is free").retry()])
    /// };
    /// let outcome = client.run_with_check(&mut session, check).await?;
    /// assert_eq!((**outcome.value(), outcome.validation_attempts()), (8, 2));
    /// # Ok::<(), contract_client::Error>(())
    /// # }).unwrap();
    /// ```
    ///
    /// # Errors
    /// As for [`run`](Self::run). An error of `check` ends the session, and the model never sees it.
    /// It comes back with the kind [`Check`](crate::ErrorKind::Check), and as the error's `source`.
    pub async fn run_with_check<T, P, E>(
        &self,
        session: &mut Session<T, P>,
        check: impl AsyncFnOnce(&T) -> Result<Vec<Violation>, E> + Clone,
    ) -> Result<Outcome<T>, Error>
    where
        T: Checkable<P::Target>,
        P: Deref<Target: 'static>,
        E: Into<BoxedError>,
    {
        self.drive_with_check(Waiting::Async, session, Unwatched, check)
            .await
    }

    /// Like [`run_with_check`](Self::run_with_check), with each reply streamed as by
    /// [`stream`](Self::stream).
    ///
    /// # Errors
    /// As for [`run_with_check`](Self::run_with_check).
    pub async fn stream_with_check<T, P, E>(
        &self,
        session: &mut Session<T, P>,
        watch: impl FnMut(&Stream) + Send,
        check: impl AsyncFnOnce(&T) -> Result<Vec<Violation>, E> + Clone,
    ) -> Result<Outcome<T>, Error>
    where
        T: Checkable<P::Target>,
        P: Deref<Target: 'static>,
        E: Into<BoxedError>,
    {
        self.drive_with_check(Waiting::Async, session, Shown(watch), check)
            .await
    }

    pub(crate) async fn drive_with_check<T, P, E>(
        &self,
        waiting: Waiting<'_>,
        session: &mut Session<T, P>,
        mut watcher: impl Watch,
        check: impl AsyncFnOnce(&T) -> Result<Vec<Violation>, E> + Clone,
    ) -> Result<Outcome<T>, Error>
    where
        T: Checkable<P::Target>,
        P: Deref<Target: 'static>,
        E: Into<BoxedError>,
    {
        session.expect_last_check();
        let mut step = Step::Retry;
        loop {
            // A fallback handler's value comes as `Accepted`, and must pass the check too.
            let outcome = match step {
                Step::Retry => waiting.on(self.drive(session, &mut watcher)).await?,
                Step::Accepted(outcome) => outcome,
                Step::Failed(failure) => return Err(failure.into()),
            };
            // With `AsyncFn` as the bound, rustc cannot show that the future is `Send` if the closure
            // borrows anything, so it could not run in a spawned task.
            let violations = check.clone()(outcome.value()).await.map_err(|error| {
                session.abandon();
                Error::of_last_check(error.into(), session.failure())
            })?;
            if violations.is_empty() {
                session.confirm(&outcome);
                return Ok(outcome);
            }
            step = session.reject(violations);
        }
    }
}
