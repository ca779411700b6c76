//! `read` shows the state, text and tool calls of a provider's response or saved stream.

use anyhow::Result;
use contract_core::{Api, Completion, State, ToolCall};
use serde::Serialize;
use serde_json::value::RawValue;

use super::Status;
use crate::args::ReadArgs;
use crate::{input, output};

/// What `read --json` prints.
#[derive(Serialize)]
struct JsonReading<'a> {
    api: Option<Api>,
    state: State,
    text: Option<&'a str>,
    calls: Vec<JsonCall<'a>>,
}

#[derive(Serialize)]
struct JsonCall<'a> {
    name: &'a str,
    /// This is `None` for arguments that are cut or broken.
    arguments: Option<Box<RawValue>>,
}

pub(super) fn run(args: &ReadArgs) -> Result<Status> {
    let body = input::text(args.envelope.as_deref(), input::MAX_ENVELOPE)?;
    let completion = match args.api {
        Some(api) => Completion::read_as(api, &body),
        None => Completion::read(&body),
    };
    if args.json {
        print_json(&completion)?;
    } else {
        print_facts(&completion)?;
    }
    if let Some(error) = completion.error() {
        output::note(output::one_line(&error));
    }
    Ok(Status::passed_if(completion.state() == State::Complete))
}

fn print_json(completion: &Completion) -> Result<()> {
    let state = completion.state();
    let text = completion.text();
    let calls = completion.calls().iter().map(|call| JsonCall {
        name: call.name(),
        arguments: arguments(call, state),
    });
    let reading = JsonReading {
        api: completion.api(),
        state,
        text: if text.is_empty() { None } else { Some(text) },
        calls: calls.collect(),
    };
    output::line(serde_json::to_string(&reading)?)
}

fn arguments(call: &ToolCall, state: State) -> Option<Box<RawValue>> {
    // Absent arguments mean `{}` only in a complete reply. Any other may be cut before them.
    let is_absent = matches!(call.arguments().trim(), "" | "null");
    let text = if is_absent && state == State::Complete {
        "{}"
    } else {
        call.arguments()
    };
    // The output is one line. A line break in valid JSON is only white space, so it can go.
    let on_one_line = output::raw_json(text)?.get().replace(['\n', '\r'], " ");
    RawValue::from_string(on_one_line).ok()
}

/// Prints one fact a line. Only the text may take more, and a bar marks those as its own.
fn print_facts(completion: &Completion) -> Result<()> {
    let fact =
        |name: &str, value: &str| output::line(format_args!("{name}: {}", output::one_line(value)));
    if let Some(api) = completion.api() {
        fact("api", api.as_str())?;
    }
    fact("state", &completion.state().to_string())?;
    if let Some(reason) = completion.finish_reason() {
        fact("finish reason", reason)?;
    }
    if let Some(refusal) = completion.refusal() {
        fact("refusal", refusal)?;
    }
    let usage = completion.usage();
    if let Some((input, output)) = usage.input_tokens.zip(usage.output_tokens) {
        fact("tokens", &format!("{input} in, {output} out"))?;
    }
    if !completion.text().is_empty() {
        output::line(format_args!(
            "text: {}",
            completion.text().replace('\n', "\n    | ")
        ))?;
    }
    for call in completion.calls() {
        fact("call", &format!("{} {}", call.name(), call.arguments()))?;
    }
    Ok(())
}
