//! `ask` asks a model until its reply fits a schema.

use std::time::Duration;

use anyhow::{Result, ensure};
use contract_client::{Client, Error, ErrorKind, blocking};
use contract_core::{Checker, Failure, Json, Mode, Outcome, Prompt, Session};
use indicatif::{ProgressBar, ProgressStyle};

use super::Status;
use crate::args::{AskArgs, AskMode};
use crate::document::{Defaults, Document};
use crate::input;
use crate::output::{self, JsonVerdict, Verdict};

/// The most that is read of a question on standard input.
const MAX_QUESTION: usize = 16 << 20;

/// What came of one question.
struct Answer {
    result: Result<Outcome<Json>, Error>,
    /// How many replies the model gave.
    attempts: usize,
}

pub(super) fn run(args: &AskArgs) -> Result<Status> {
    let checker = checker(args)?;
    let schema_hash = checker.schema_hash().to_owned();
    let client = client(args)?;
    let session = client
        .session(checker, prompt(args, question(args)?))
        .map_err(|error| without_sources(&error))?;

    let progress = spinner(&args.model)?;
    let answer = Answer::ask(&client, session, args, &progress);
    progress.finish_and_clear();

    if args.json {
        answer.to_json(&schema_hash)?.print()?;
    } else {
        answer.print()?;
    }
    Ok(Status::passed_if(answer.result.is_ok()))
}

fn checker(args: &AskArgs) -> Result<Checker<Json>> {
    let contract = Document::load(&args.schema)?.contract_with_warnings(Defaults::Strict)?;
    Ok(contract.checker().repair(args.repair))
}

fn client(args: &AskArgs) -> Result<blocking::Client> {
    let timeout = Duration::from_secs(args.timeout.into());
    let mut builder = Client::builder(args.provider, &args.model)
        .timeout(timeout)
        .stall_timeout(timeout);
    if let Some(url) = &args.base_url {
        builder = builder.base_url(url);
    }
    Ok(builder.build()?.into_blocking()?)
}

fn question(args: &AskArgs) -> Result<String> {
    let question = if args.prompt == "-" {
        input::text(None, MAX_QUESTION)?
    } else {
        args.prompt.clone()
    };
    ensure!(!question.trim().is_empty(), "the prompt is empty");
    Ok(question)
}

fn prompt(args: &AskArgs, question: String) -> Prompt {
    let mode = match args.mode {
        AskMode::Structured => Mode::Structured,
        AskMode::Tool => Mode::Tool,
        AskMode::Prompt => Mode::Prompt,
    };
    let mut prompt = Prompt::from(question).retries(args.retries).mode(mode);
    if let Some(system) = &args.system {
        prompt = prompt.system(system);
    }
    if let Some(max_tokens) = args.max_tokens {
        prompt = prompt.max_tokens(max_tokens);
    }
    if let Some(temperature) = args.temperature {
        prompt = prompt.temperature(temperature);
    }
    prompt
}

/// Starts a spinner. It draws on standard error, and only if that is a terminal.
fn spinner(model: &str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} asking {prefix} {elapsed} {msg}")?;
    let spinner = ProgressBar::new_spinner().with_style(style);
    spinner.set_prefix(output::visible(model));
    spinner.enable_steady_tick(Duration::from_millis(100));
    Ok(spinner)
}

impl Answer {
    /// Runs a session to its end.
    fn ask(
        client: &blocking::Client,
        mut session: Session<Json>,
        args: &AskArgs,
        progress: &ProgressBar,
    ) -> Self {
        let result = if args.stream {
            client.stream(&mut session, |stream| {
                progress.set_message(format!("{} bytes", stream.text().len()));
            })
        } else {
            client.run(&mut session)
        };
        Self {
            result,
            attempts: session.attempts().len(),
        }
    }

    /// The verdict on the last reply. It is an error if there was no reply to check.
    fn verdict(&self) -> Result<Verdict<'_>> {
        match &self.result {
            Ok(outcome) => Ok(Ok(outcome.value())),
            Err(error) => match error.failure().and_then(Failure::rejection) {
                Some(rejection) => Ok(Err(rejection)),
                None => Err(without_sources(error)),
            },
        }
    }

    fn to_json<'a>(&'a self, schema_hash: &'a str) -> Result<JsonVerdict<'a>> {
        Ok(JsonVerdict::new(self.verdict()?, schema_hash).with_attempts(self.attempts))
    }

    fn print(&self) -> Result<()> {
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
