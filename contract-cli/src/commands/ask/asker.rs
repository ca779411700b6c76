//! Asks one question, as the flags say.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use contract_client::{Error, ErrorKind, blocking};
use contract_core::{Attempt, Contract, Failure, Json, Outcome, Prompt, Session, Usage};
use indicatif::ProgressBar;

use super::settings::{client, opening};
use crate::args::AskArgs;
use crate::document::{Defaults, Document};
use crate::options::read_source;
use crate::output::{self, JsonVerdict, Verdict};

/// All that the questions of one run share.
pub(super) struct Asker<'a> {
    args: &'a AskArgs,
    client: blocking::Client,
    contract: Contract,
    /// The prompt without a question.
    opening: Prompt,
    pub(super) source: Option<Arc<str>>,
}

/// What came of one question.
pub(super) struct Answer {
    result: Result<Outcome<Json>, Error>,
    /// How many replies the model gave.
    attempts: usize,
    pub(super) usage: Usage,
}

impl<'a> Asker<'a> {
    pub(super) fn new(args: &'a AskArgs) -> Result<Self> {
        let mut contract =
            Document::load(&args.schema)?.contract_with_warnings(Defaults::Strict)?;
        if args.over.is_some() {
            contract = contract.list()?;
        }
        Ok(Self {
            args,
            contract,
            client: client(args)?,
            opening: opening(args)?,
            source: args.source.as_deref().map(read_source).transpose()?,
        })
    }

    pub(super) fn schema_hash(&self) -> &str {
        self.contract.schema_hash()
    }

    pub(super) fn session(&self, question: &str) -> Result<Session<Json>> {
        let source = self.source.clone().unwrap_or_else(|| question.into());
        self.session_for(self.opening.clone().user(question), source)
    }

    pub(super) fn session_over(
        &self,
        question: &str,
        text: Arc<str>,
        document: contract_core::Document,
    ) -> Result<Session<Json>> {
        self.session_for(self.opening.clone().user(question).over(document), text)
    }

    fn session_for(&self, prompt: Prompt, source: Arc<str>) -> Result<Session<Json>> {
        let mut checker = self
            .contract
            .checker()
            .repair(self.args.repair)
            .source(source);
        if let Some(tag) = &self.args.locale {
            checker = checker.locale(tag);
        }
        if let Some(minimum) = self.args.min_probability {
            checker = checker.min_probability(minimum);
        }
        let session = self.client.session(checker, prompt);
        session.map_err(|error| without_sources(&error))
    }

    /// Runs a session to its end.
    pub(super) fn ask(&self, mut session: Session<Json>, progress: &ProgressBar) -> Answer {
        let result = if self.args.stream {
            self.client.stream(&mut session, |stream| {
                progress.set_message(format!("{} bytes", stream.text().len()));
            })
        } else {
            self.client.run(&mut session)
        };
        Answer {
            result,
            attempts: session.attempts().len(),
            usage: session.attempts().iter().map(Attempt::usage).sum(),
        }
    }
}

impl Answer {
    pub(super) fn is_accepted(&self) -> bool {
        self.result.is_ok()
    }

    /// The bytes of a document that were not read.
    pub(super) fn unread(&self) -> &[Range<usize>] {
        let failure = self.result.as_ref().err().and_then(Error::failure);
        failure.map_or(&[], Failure::unread)
    }

    /// The verdict on the last reply. It is an error if there was no reply to check.
    pub(super) fn verdict(&self) -> Result<Verdict<'_>> {
        match &self.result {
            Ok(outcome) => Ok(Ok(outcome.value())),
            Err(error) => match error.failure().and_then(Failure::rejection) {
                Some(rejection) => Ok(Err(rejection)),
                None => Err(without_sources(error)),
            },
        }
    }

    pub(super) fn to_json<'a>(&'a self, schema_hash: &'a str) -> Result<JsonVerdict<'a>> {
        let verdict = JsonVerdict::new(self.verdict()?, schema_hash);
        Ok(verdict
            .with_attempts(self.attempts)
            .with_unread(self.unread()))
    }

    pub(super) fn print(&self) -> Result<()> {
        output::verdict(self.verdict()?, None)?;
        let ended_with_a_check = match &self.result {
            Ok(_) => true,
            Err(error) => error.kind() == ErrorKind::Rejected,
        };
        if self.attempts > 1 && ended_with_a_check {
            output::note(format_args!("the model was asked {} times", self.attempts));
        }
        Ok(())
    }
}

/// Keeps only the message of a client's error. It is complete, so the sources would repeat it.
fn without_sources(error: &Error) -> anyhow::Error {
    anyhow::anyhow!("{error}")
}
