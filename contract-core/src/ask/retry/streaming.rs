//! What a session does while a reply streams.

use std::ops::Deref;

use super::{Mode, Prompt, Session};
use crate::check::Check;
use crate::check::extract::Extract;
use crate::llm_contract::Checkable;
use crate::reply::Completion;
use crate::reply::stream::Stream;
use crate::stream::partial::{Lookout, Partial, Partials};
use crate::verdict::{Fault, Layer, SchemaError};

/// Refuses to stop doomed streams where JSON that is wrong may still be followed by the answer.
pub(super) fn verify_option(prompt: &Prompt, check: Check<'_>) -> Result<(), SchemaError> {
    let is_whole_text = check.options.extractor.mode == Extract::Off
        && !matches!(prompt.mode, Mode::Tool | Mode::Text);
    if !prompt.stop_doomed_streams || (is_whole_text && check.contract.shape().is_derived()) {
        return Ok(());
    }
    Err(SchemaError::setting(
        "a doomed stream can be stopped only where its whole text is the answer, of a derived type",
        "give the checker `extract(Extract::Off)`, and use no tool",
    ))
}

impl<T: Checkable<P::Target>, P: Deref<Target: 'static>> Session<T, P> {
    /// Follows the answer of a streamed reply, whether that is its text or a call.
    pub fn partials(&self) -> Partials<Partial<T>> {
        match self.request.tool() {
            Some(tool) => self.checker.partials_of_tool(tool),
            None if self.is_text() => self.checker.partials().of_words(),
            None => self.checker.partials(),
        }
    }

    /// Whether the reply that is streaming can no longer be accepted. It is always `false` unless
    /// the prompt has [`stop_doomed_streams`](Prompt::stop_doomed_streams).
    ///
    /// Ask whenever the stream has grown. On `true`, close the connection, and give the stream's
    /// completion to [`receive`](Self::receive) as usual.
    ///
    /// ```
    /// use contract_core::{Api, Extract, LlmContract, Prompt, Session, Step, Stream};
    ///
    /// let prompt = Prompt::from("Many small numbers, please.").stop_doomed_streams(true);
    /// let checker = Vec::<u8>::checker().extract(Extract::Off);
    /// let mut session = Session::new(checker, Api::Gemini, "my-model", prompt)?;
    ///
    /// let mut stream = Stream::new();
    /// stream.feed_text("[1, 300");
    /// assert!(!session.is_doomed(&stream)); // This may yet become 300e-2.
    /// stream.feed_text(", 4");
    /// assert!(session.is_doomed(&stream));
    ///
    /// assert!(matches!(session.receive(&stream.finish()), Step::Retry));
    /// assert!(session.request().to_string().contains("$[1]"));
    /// # Ok::<(), contract_core::SchemaError>(())
    /// ```
    pub fn is_doomed(&mut self, stream: &Stream) -> bool {
        // The rest of a paused reply starts in the middle of the answer, and a reply that mends an
        // earlier one is judged only together with that.
        let is_part = !self.paused_text.is_empty() || self.patch.is_some();
        if !self.request.prompt().stop_doomed_streams || is_part {
            return false;
        }
        let check = self.checker.run();
        self.lookout.take_if(|lookout| !lookout.watches(stream));
        let lookout = self
            .lookout
            .get_or_insert_with(|| Lookout::new::<T>(stream, check));
        lookout.look::<T>(stream, check);
        lookout.fault.is_some()
    }

    /// Gives the fault that a reply was stopped for. One that has ended by itself is checked whole.
    pub(super) fn take_doom(&mut self, completion: &Completion) -> Option<Fault> {
        let fault = self.lookout.take()?.fault?;
        (completion.fault()?.layer == Layer::Truncation).then_some(fault)
    }
}
