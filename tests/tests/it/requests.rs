//! The first request and the repair turn of each API, against recorded requests.

use std::collections::BTreeSet;

use contract_core::{Api, LlmContract, Mode, Prompt};
use contract_tests::recording;
use contract_tests::server::{Answer, Server};
use serde_json::Value;

use crate::client::{PROVIDERS, builder};

/// The name of a place.
#[derive(Debug, serde::Deserialize, LlmContract)]
struct Place {
    place: String,
}

/// For each API and mode: the requests of a client whose first reply is a recording that does not fit.
pub(crate) fn exchanges(prompt: &Prompt) -> Vec<(Api, Mode, Vec<Value>)> {
    let mut all = Vec::new();
    for (provider, ..) in PROVIDERS {
        let api = provider.target().api();
        let (text, calls) = match api {
            Api::Chat => ("chat/openai-json.json", "chat/mistral-json-and-call.json"),
            Api::Responses => (
                "responses/openai-json.json",
                "responses/openai-parallel-calls.json",
            ),
            Api::Anthropic => (
                "anthropic/thinking-json.json",
                "anthropic/text-and-parallel-calls.json",
            ),
            Api::Gemini => ("gemini/thought-json.json", "gemini/parallel-calls.json"),
            Api::Bedrock => ("bedrock/reasoning-json.json", "bedrock/reasoning-call.json"),
            _ => ("ollama/json.json", "ollama/parallel-calls.json"),
        };
        for (mode, file) in [
            (Mode::Structured, text),
            (Mode::Tool, calls),
            (Mode::Prompt, text),
        ] {
            let server = Server::start([Answer::ok(recording(file))]);
            let client = builder(provider, &server)
                .build()
                .unwrap()
                .into_blocking()
                .unwrap();
            let error = client.ask::<Place>(prompt.clone().mode(mode)).unwrap_err();
            assert_eq!(
                error.failure().unwrap().stop(),
                contract_core::Stop::Repeated,
                "{file}"
            );
            all.push((
                api,
                mode,
                server
                    .requests()
                    .into_iter()
                    .map(|request| request.body)
                    .collect(),
            ));
        }
    }
    all
}

/// Each path to a leaf, down to where a schema or a tool's own data starts.
fn shape(value: &Value, path: &str, paths: &mut BTreeSet<String>) {
    let data = [
        "schema",
        "Schema",
        "parameters",
        ".json",
        ".input.",
        ".args",
        ".arguments",
        "ollama.format",
    ];
    let is_data = data
        .iter()
        .any(|end| path.ends_with(end.trim_end_matches('.')))
        && ![
            "json_schema",
            "jsonSchema",
            "inputSchema",
            "responses.input",
        ]
        .iter()
        .any(|end| path.ends_with(end));
    match value {
        Value::Object(members) if !is_data => members.iter().for_each(|(key, value)| {
            shape(
                value,
                &format!(
                    "{path}.{}",
                    key.replace("parameters_json_schema", "parametersJsonSchema")
                ),
                paths,
            );
        }),
        Value::Array(items) => items
            .iter()
            .for_each(|item| shape(item, &format!("{path}[]"), paths)),
        _ => drop(paths.insert(path.to_owned())),
    }
}

#[test]
#[ignore = "needs ../shared"]
fn requests_have_the_recorded_shapes() {
    for (api, mode, requests) in exchanges(&Prompt::from("Where?")) {
        let of = |body: &Value| {
            let mut paths = BTreeSet::new();
            shape(body, api.as_str(), &mut paths);
            paths
        };
        let recorded = |kind| {
            of(
                &serde_json::from_slice(&recording(&format!("requests/{api}-{kind}.json")))
                    .unwrap(),
            )
        };
        let (wanted, sent) = match mode {
            Mode::Structured => (
                recorded("structured"),
                &of(&requests[0]) & &of(&requests[1]),
            ),
            Mode::Tool => (&recorded("tool") | &recorded("follow-up"), of(&requests[1])),
            _ => continue,
        };
        // What those callers chose to set, and text as a list of parts where a string does as well.
        let optional = [
            "stream",
            "think",
            "tool_choice",
            "toolChoice",
            "temperature",
            "Modalities",
            "defer_loading",
            "status",
            "Instruction.role",
            "Config.mode",
            "tool_calls[].type",
            "functionCall.id",
            "functionResponse.id",
            "content[].text",
            "content[].type",
            "input[].type",
            "system[]",
        ];
        let missing: Vec<_> = wanted
            .difference(&sent)
            .filter(|path| !optional.iter().any(|word| path.contains(word)))
            .collect();
        assert!(
            missing.is_empty(),
            "{api} {mode:?}: {missing:?} in {sent:#?}"
        );
        assert!(requests[1].to_string().contains(if mode == Mode::Tool {
            "unknown tool"
        } else {
            "$.place"
        }));
    }
}
