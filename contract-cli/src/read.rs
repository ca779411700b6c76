//! `read`.

use anyhow::Result;
use contract_core::{Api, Completion, State, ToolCall};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::args::Read;
use crate::{input, output};

#[derive(Serialize)]
struct Reading<'a> {
    api: Option<Api>,
    state: State,
    text: Option<&'a str>,
    calls: Vec<Call<'a>>,
}

#[derive(Serialize)]
struct Call<'a> {
    name: &'a str,
    /// `None` for arguments that are cut or broken.
    arguments: Option<Box<RawValue>>,
}

fn arguments(call: &ToolCall, state: State) -> Option<Box<RawValue>> {
    // No arguments at all may also mean that the reply was cut before them.
    let text = if matches!(call.arguments().trim(), "" | "null") && state == State::Complete {
        "{}"
    } else {
        call.arguments()
    };
    // A line break in JSON is white space, and the output is one line.
    RawValue::from_string(output::raw(text)?.get().replace(['\n', '\r'], " ")).ok()
}

pub(crate) fn run(args: &Read) -> Result<bool> {
    let body = input::text(args.envelope.as_deref(), input::MAX_ENVELOPE)?;
    let completion = args.api.map_or_else(
        || Completion::read(&body),
        |api| Completion::read_as(api, &body),
    );
    let (api, state) = (completion.api(), completion.state());
    let text = Some(completion.text()).filter(|text| !text.is_empty());
    if args.json {
        let calls = completion
            .calls()
            .iter()
            .map(|call| Call {
                name: call.name(),
                arguments: arguments(call, state),
            })
            .collect();
        output::line(serde_json::to_string(&Reading {
            api,
            state,
            text,
            calls,
        })?)?;
    } else {
        describe(&completion)?;
    }
    if let Some(error) = completion.error() {
        output::note(output::one_line(&error));
    }
    Ok(state == State::Complete)
}

/// Prints one fact a line. Only the text may take more, and a bar marks those as its own.
fn describe(completion: &Completion) -> Result<()> {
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
