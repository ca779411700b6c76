//! One checked reply with `rig`. Give it a llama.cpp server: `rig BASE_URL MODEL`.

use contract_core::{Completion, Dialect, LlmContract};
use rig_core::completion::{CompletionRequest, FinishReason};
use rig_core::providers::openai::{OpenAIConfig, wire::LLAMACPP};

#[derive(Debug, serde::Deserialize, LlmContract)]
struct Ticket {
    #[invariant(length = 1..=60)]
    title: String,
    urgent: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, url, model] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: rig BASE_URL MODEL".into());
    };
    let model = OpenAIConfig::with_key(&LLAMACPP, "none")
        .with_base_url(url)
        .client()
        .chat(model);

    // As extra fields, so that the schema goes out just as it was written for this server.
    let request = CompletionRequest::new("File a ticket: the printer is on fire.")
        .preamble(Ticket::prompt())
        .additional_params(Ticket::request_fields(Dialect::LlamaCpp)?)
        .temperature(0.0)
        .max_tokens(200);
    let response = model.call(request).await?;

    // Text alone cannot show that a reply was cut or filtered.
    let finish = match response.finish_reason() {
        Some(FinishReason::Stop) => "stop",
        Some(FinishReason::Length) => "length",
        Some(FinishReason::ContentFilter) => "content_filter",
        _ => "unknown",
    };
    let completion = Completion::from_text(response.text()).with_finish_reason(finish);
    let ticket = Ticket::checker().check_completion(&completion)?;
    println!("accepted: {:?}, urgent: {}", ticket.title, ticket.urgent);
    Ok(())
}
