//! Asks many questions, several at a time.

use std::ops::Deref;

use contract_core::{Checkable, Checker, Outcome, Prompt};
use futures_util::{StreamExt, stream};

use crate::{Client, Error};

impl Client {
    /// Asks every question, `jobs` at a time, and gives the results in the order of the questions.
    ///
    /// Each question has its own checker, and so its own context. One that fails does not stop the
    /// others. A `jobs` of 0 counts as 1.
    ///
    /// ```
    /// use contract_client::{Client, Script};
    /// use contract_core::{Api, LlmContract, Prompt};
    ///
    /// let script = Script::new().reply("300").reply("8");
    /// let client = Client::scripted(Api::Chat, &script).into_blocking()?;
    /// let questions = ["Legs of a millipede?", "Legs of a spider?"]
    ///     .map(|text| (u8::checker(), Prompt::from(text).retries(0)));
    ///
    /// let results = client.ask_all(questions, 4);
    /// assert!(results[0].is_err());
    /// assert_eq!(**results[1].as_ref().unwrap().value(), 8);
    /// # Ok::<(), contract_client::Error>(())
    /// ```
    pub async fn ask_all<T: Checkable<P::Target>, P: Deref<Target: 'static>>(
        &self,
        questions: impl IntoIterator<Item = (Checker<T, P>, Prompt)>,
        jobs: usize,
    ) -> Vec<Result<Outcome<T>, Error>> {
        let mut asking = Vec::new();
        for (index, (checker, prompt)) in questions.into_iter().enumerate() {
            asking.push(async move {
                match self.session(checker, prompt) {
                    Ok(mut session) => (index, self.run(&mut session).await),
                    Err(error) => (index, Err(error)),
                }
            });
        }
        // The results are taken as they come, so that one slow question holds up no other.
        let mut results: Vec<_> = stream::iter(asking)
            .buffer_unordered(jobs.max(1))
            .collect()
            .await;
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
