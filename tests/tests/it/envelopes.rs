//! Response bodies: recordings of real providers, and shapes that none was recorded for.

mod reported;

use contract_core::{Api, Completion, LlmContract, Prompt, Session, State};
use contract_tests::gallery::Line;
use contract_tests::{brief, recording, recordings};
use serde::Deserialize;
use serde_json::{Value, json};

#[test]
#[ignore = "needs ../shared"]
fn every_recording_reads_as_its_index_says() {
    let (recordings, mut wrong) = (recordings(), Vec::new());
    for (row, bytes) in &recordings {
        for completion in [
            Completion::read(bytes),
            Completion::read_as(row["api"].as_str().unwrap().parse().unwrap(), bytes),
        ] {
            let call = |call: &contract_core::ToolCall| {
                let absent = matches!(call.arguments(), "" | "null")
                    && completion.state() == State::Complete;
                json!({ "name": call.name(), "arguments": if absent { json!({}) } else { call.arguments().parse().unwrap_or(Value::Null) } })
            };
            let got = json!({
                "state": completion.state(),
                "text": Some(completion.text()).filter(|text| !text.is_empty()),
                "calls": completion.calls().iter().map(call).collect::<Value>(),
            });
            let same = ["state", "text", "calls"]
                .iter()
                .all(|key| got[key] == row[key])
                && completion
                    .api()
                    .is_none_or(|api| row["api"] == api.as_str());
            wrong.extend((!same).then(|| format!("{row}\n{got}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    assert_eq!(recordings.len(), 100);
}

#[test]
#[ignore = "needs ../shared"]
fn recorded_answers_fit_types_derived_for_them() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct Place {
        #[invariant(length = 1..)]
        city: String,
        country: Option<String>,
    }
    #[derive(Debug, Deserialize, LlmContract)]
    struct Sum {
        total: u32,
    }
    let read = |name: &str| Completion::read(recording(&format!("chat/{name}")));
    for name in [
        "openai-json",
        "groq-reasoning-json",
        "snowflake-blank-finish-json",
        "llamacpp-fenced-json",
    ] {
        let completion = read(&format!("{name}.json"));
        let place = Place::checker().check_completion(&completion).unwrap();
        assert!(
            completion.text().contains(&place.city)
                && place.country.is_some() != name.starts_with("llama")
        );
        assert!(completion.usage().output_tokens > Some(0));
    }
    assert!(
        Sum::checker()
            .check_completion(&read("mistral-json.sse"))
            .unwrap()
            .total
            > 0
    );
    assert_eq!(
        brief(Sum::checker().check_completion(&read("mistral-json-and-call.json"))),
        "extract: $ pending_call"
    );
    assert_eq!(
        brief(Sum::checker().check_completion(&read("openai-json.json"))),
        "schema: $.total required, $.city unknown_key, $.country unknown_key"
    );
}

const LINE: &str = r#"{"name":"a","qty":1}"#;

fn verdict(body: impl ToString) -> String {
    brief(Line::checker().check_completion(&Completion::read(body.to_string())))
}

fn chat(reason: Value) -> Value {
    json!({ "choices": [{ "message": { "content": LINE }, "finish_reason": reason }] })
}

#[test]
fn an_unknown_or_missing_finish_reason_is_never_complete() {
    let bodies = |reason: Value| {
        [
            chat(reason.clone()),
            json!({ "status": reason, "output": [{ "type": "message", "content": [{ "type": "output_text", "text": LINE }] }] }),
            json!({ "type": "message", "stop_reason": reason, "content": [{ "type": "text", "text": LINE }] }),
            json!({ "candidates": [{ "finishReason": reason, "content": { "parts": [{ "text": LINE }] } }] }),
            json!({ "stopReason": reason, "output": { "message": { "content": [{ "text": LINE }] } } }),
            json!({ "done": !reason.is_null(), "done_reason": reason, "message": { "content": LINE } }),
        ]
    };
    bodies(json!("new_reason"))
        .iter()
        .chain(&bodies(json!(7)))
        .for_each(|body| assert_eq!(verdict(body), "provider: $ unknown_finish_reason"));
    bodies(Value::Null)
        .iter()
        .for_each(|body| assert_eq!(verdict(body), "truncation: $ unfinished"));
}

#[test]
fn batch_lines() {
    let openai = |status, body| json!({ "custom_id": "r1", "response": { "status_code": status, "body": body }, "error": null });
    assert_eq!(verdict(openai(200, chat(json!("stop")))), "accept");
    assert_eq!(
        verdict(openai(500, chat(json!("stop")))),
        "provider: $ error"
    );
    assert_eq!(
        verdict(
            json!({ "custom_id": "r", "response": null, "error": { "code": "batch_expired" } })
        ),
        "provider: $ error"
    );
    let anthropic = |result| json!({ "custom_id": "r2", "result": result });
    let message = json!({ "type": "message", "stop_reason": "end_turn", "content": [{ "type": "text", "text": LINE }] });
    let good = anthropic(json!({ "type": "succeeded", "message": message }));
    assert_eq!(
        (
            &*verdict(&good),
            Completion::read(good.to_string()).custom_id()
        ),
        ("accept", Some("r2"))
    );
    assert_eq!(
        verdict(anthropic(json!({ "type": "expired" }))),
        "provider: $ error"
    );
    let errored = anthropic(
        json!({ "type": "errored", "error": { "type": "error", "error": { "message": "Overloaded" } } }),
    );
    assert!(
        Line::checker()
            .check_completion(&Completion::read(errored.to_string()))
            .unwrap_err()
            .to_string()
            .contains("Overloaded")
    );
}

#[test]
fn mcp_results() {
    assert_eq!(
        verdict(format!(
            r#"{{"jsonrpc": "2.0", "id": 1, "result": {{"content": [], "structuredContent": {LINE}}}}}"#
        )),
        "accept"
    );
    assert_eq!(
        verdict(json!({ "content": [{ "type": "text", "text": LINE }] })),
        "accept"
    );
    assert_eq!(
        verdict(json!({ "content": [{ "type": "text", "text": LINE }], "isError": true })),
        "provider: $ error"
    );
    assert_eq!(
        verdict(
            json!({ "content": [{ "type": "text", "text": LINE }], "resultType": "input_required" })
        ),
        "provider: $ unknown_finish_reason"
    );
    assert_eq!(
        verdict(r#"{"structuredContent": {"name": "a", "qty": 1, "qty": 2}}"#),
        "parse: $.qty duplicate_key"
    );
}

#[test]
fn what_is_no_envelope_says_what_it_is() {
    let message = |completion| {
        Line::checker()
            .check_completion(&completion)
            .unwrap_err()
            .to_string()
    };
    let page = "<html>\r\n<head><title>502 Bad Gateway</title></head></html>";
    assert_eq!(
        message(Completion::read(page)),
        "provider: $: expected a provider's response, found an HTML page titled \"502 Bad Gateway\""
    );
    assert!(
        message(Completion::read(LINE)).ends_with(r#"a JSON object with the keys "name", "qty""#)
    );
    assert!(message(Completion::read("")).ends_with("an empty body"));
    assert!(message(Completion::read([0xff, 0xfe])).contains("not UTF-8"));
    assert!(
        message(Completion::read_as(
            Api::Gemini,
            chat(json!("stop")).to_string()
        ))
        .contains("of the gemini API")
    );
}

#[test]
fn a_filter_that_comes_as_an_error_is_a_refusal() {
    assert_eq!(
        verdict(json!({ "error": { "code": "content_filter", "message": "Filtered." } })),
        "refusal: $ refusal"
    );
    assert_eq!(
        verdict(
            json!({ "status": "failed", "output": [], "error": { "code": "bio_policy", "message": "No." } })
        ),
        "refusal: $ refusal"
    );
}

#[test]
fn a_lone_surrogate_in_the_envelope_reaches_the_parse_layer() {
    let body = chat(json!("stop"))
        .to_string()
        .replace(r#"\"a\""#, r#"\"\ud83d\""#);
    assert_eq!(verdict(body), "parse: $.name lone_surrogate");
}

#[test]
fn a_finish_reason_from_the_caller_undoes_no_fault() {
    let cut = json!({ "choices": [{ "delta": { "content": LINE } }] });
    assert_eq!(
        Completion::read(cut.to_string())
            .with_finish_reason("stop")
            .state(),
        State::Truncation
    );
    let calls = Completion::read(chat(json!("tool_calls")).to_string());
    assert_eq!(
        calls.with_finish_reason("length").state(),
        State::Truncation
    );
}

#[test]
fn an_upstream_fault_counts_beside_a_normal_finish_reason() {
    for (native, expected) in [
        ("end_turn", "accept"),
        ("eos", "accept"),
        ("model_context_window_exceeded", "truncation: $ max_tokens"),
        ("SAFETY", "refusal: $ refusal"),
        ("error", "provider: $ failed"),
    ] {
        let mut body = chat(json!("stop"));
        body["choices"][0]["native_finish_reason"] = native.into();
        assert_eq!(verdict(body), expected, "{native}");
    }
}

#[test]
fn the_items_of_a_completed_response_have_a_say() {
    let message =
        json!({ "type": "message", "content": [{ "type": "output_text", "text": LINE }] });
    let with = |item| verdict(json!({ "status": "completed", "output": [message, item] }));
    assert_eq!(with(json!({ "type": "web_search_call" })), "accept");
    for kind in ["custom_tool_call", "mcp_approval_request", "shell_call"] {
        assert_eq!(with(json!({ "type": kind })), "extract: $ pending_call");
    }
    let call =
        json!({ "type": "function_call", "name": "f", "arguments": "", "status": "in_progress" });
    assert_eq!(with(call), "truncation: $ max_tokens");
}

#[test]
fn no_text_is_lost_or_glued() {
    let text = |body: Value| Completion::read(body.to_string()).text().to_owned();
    assert_eq!(
        text(json!({ "content": [{ "text": "1" }, { "text": "2" }] })),
        "1\n2"
    );
    let cited = json!([{ "text": "1" }, { "citationsContent": { "content": [{ "text": "00" }] } }]);
    assert_eq!(
        text(json!({ "output": { "message": { "content": cited } } })),
        "100"
    );
    let mut beside = chat(json!("stop"));
    beside["choices"][0]["delta"] = json!({ "content": "" });
    assert_eq!(verdict(beside), "accept");
}

#[test]
fn an_error_names_its_cause_and_quotes_no_reply() {
    let error = |body: Value| Completion::read(body.to_string()).error().unwrap();
    assert!(
        error(json!({ "error": "error parsing tool call: raw='4111'" }))
            .ends_with("parsing tool call")
    );
    assert!(
        error(json!({ "object": "error", "message": { "detail": [{ "msg": "Extra" }] } }))
            .ends_with("Extra")
    );
}

#[test]
fn finish_reasons_of_other_hosts_are_read_in_any_letter_case() {
    for (reason, expected) in [
        ("Eos", "accept"),
        ("eos_token", "accept"),
        ("STOP_SEQUENCE", "accept"),
        ("Max_Tokens", "truncation: $ max_tokens"),
        ("LENGTH", "truncation: $ max_tokens"),
        ("safety", "refusal: $ refusal"),
        ("TOOL_USE", "extract: $ pending_call"),
    ] {
        assert_eq!(verdict(chat(json!(reason))), expected, "{reason}");
    }
    let message =
        json!({ "type": "message", "content": [{ "type": "output_text", "text": LINE }] });
    let odd = json!({ "status": "incomplete", "incomplete_details": { "reason": "stop" }, "output": [message] });
    assert_eq!(verdict(odd), "truncation: $ max_tokens");
}

#[test]
fn text_beside_an_item_that_waits_for_the_client_is_no_answer() {
    let message =
        json!({ "type": "message", "content": [{ "type": "output_text", "text": LINE }] });
    let with = |first, second| {
        verdict(json!({ "status": "completed", "output": [first, second, message] }))
    };
    let thought = json!({ "type": "reasoning" });
    let search =
        |execution| json!({ "type": "tool_search_call", "call_id": "a", "execution": execution });
    let future = json!({ "type": "future_call", "call_id": "a" });
    assert_eq!(with(&thought, search("client")), "extract: $ pending_call");
    assert_eq!(with(&thought, search("server")), "accept");
    assert_eq!(with(&thought, future.clone()), "extract: $ pending_call");
    assert_eq!(
        with(
            &future,
            json!({ "type": "future_call_output", "call_id": "a" })
        ),
        "accept"
    );
}

#[test]
fn texts_on_both_sides_of_a_tool_are_not_glued() {
    let block = |text| json!({ "type": "text", "text": text });
    let message =
        |text| json!({ "type": "message", "content": [{ "type": "output_text", "text": text }] });
    let around = |tool| json!([{ "text": "1" }, tool, { "text": "2" }]);
    for body in [
        json!({ "type": "message", "content": [block("1"), { "type": "server_tool_use" }, block("2")] }),
        json!({ "output": [message("1"), { "type": "web_search_call" }, message("2")] }),
        json!({ "candidates": [{ "content": { "parts": around(json!({ "executableCode": {} })) } }] }),
        json!({ "output": { "message": { "content": around(json!({ "toolResult": {} })) } } }),
    ] {
        assert_eq!(Completion::read(body.to_string()).text(), "1\n2", "{body}");
    }
    let cited = json!({ "type": "message", "content": [block("1"), block("2")] });
    assert_eq!(Completion::read(cited.to_string()).text(), "12");
}

#[test]
fn ollama_is_told_not_to_drop_any_of_the_prompt_unless_the_caller_allows_it() {
    let request = |prompt: Prompt| {
        Session::new(Line::checker(), Api::Ollama, "m", prompt)
            .unwrap()
            .request()
    };
    let body = request(Prompt::from("Hello"));
    assert_eq!([&body["truncate"], &body["shift"]], [false, false]);
    let body = request(Prompt::from("Hello").field("truncate", true));
    assert_eq!([&body["truncate"], &body["shift"]], [true, false]);
}
