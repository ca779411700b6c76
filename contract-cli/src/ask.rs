//! `ask`.

use std::time::Duration;

use anyhow::{Result, ensure};
use contract_client::{Client, ErrorKind};
use contract_core::{Mode, Prompt};
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::{Ask, AskMode};
use crate::document::Document;
use crate::input;
use crate::output::{self, Verdict};

fn prompt(args: &Ask) -> Result<Prompt> {
    let question = if args.prompt == "-" {
        input::text(None, 16 << 20)?
    } else {
        args.prompt.clone()
    };
    ensure!(!question.trim().is_empty(), "the prompt is empty");
    let prompt = Prompt::from(question)
        .retries(args.retries)
        .mode(match args.mode {
            AskMode::Structured => Mode::Structured,
            AskMode::Tool => Mode::Tool,
            AskMode::Prompt => Mode::Prompt,
        });
    let prompt = args.system.iter().fold(prompt, Prompt::system);
    Ok(args.temperature.into_iter().fold(
        args.max_tokens.into_iter().fold(prompt, Prompt::max_tokens),
        Prompt::temperature,
    ))
}

pub(crate) fn run(args: Ask) -> Result<bool> {
    let checker = Document::load(&args.schema)?
        .contract_with_warnings(false)?
        .checker()
        .repair(args.repair);
    let (schema_hash, timeout) = (
        checker.schema_hash().to_owned(),
        Duration::from_secs(args.timeout.into()),
    );
    let builder = Client::builder(args.provider, &args.model)
        .timeout(timeout)
        .stall_timeout(timeout);
    let client = args
        .base_url
        .iter()
        .fold(builder, |builder, url| builder.base_url(url))
        .build()?
        .into_blocking()?;
    let mut session = client.session(checker, prompt(&args)?)?;

    // It draws on standard error, and only if that is a terminal.
    let progress = ProgressBar::new_spinner().with_style(ProgressStyle::with_template(
        "{spinner} asking {prefix} {elapsed} {msg}",
    )?);
    progress.set_prefix(output::visible(&args.model));
    progress.enable_steady_tick(Duration::from_millis(100));
    let result = match args.stream {
        true => client.stream(&mut session, |stream| {
            progress.set_message(format!("{} bytes", stream.text().len()))
        }),
        false => client.run(&mut session),
    };
    progress.finish_and_clear();

    let verdict = match &result {
        Ok(outcome) => Ok(outcome.value()),
        Err(error) => Err(error
            .failure()
            .and_then(|failure| failure.rejection())
            .ok_or_else(|| error.clone())?),
    };
    let attempts = session.attempts().len();
    if args.json {
        let mut verdict = Verdict::new(verdict, &schema_hash);
        verdict.validation_attempts = Some(attempts);
        verdict.print()?;
    } else {
        output::verdict(verdict, None)?;
        if attempts > 1
            && result
                .as_ref()
                .err()
                .is_none_or(|error| error.kind() == ErrorKind::Rejected)
        {
            output::note(format_args!("the model was asked {attempts} times"));
        }
    }
    Ok(result.is_ok())
}
