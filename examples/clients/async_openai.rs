//! The retry loop with `async-openai` doing the HTTP. Give it a llama.cpp server:
//! `async_openai BASE_URL MODEL`.

use async_openai::{Client, config::OpenAIConfig};
use contract_core::{Completion, Dialect, LlmContract, Prompt, Session, Step};

#[derive(Debug, serde::Deserialize, LlmContract)]
struct Order {
    #[invariant(pattern = "^[A-Z]{2}-[0-9]{4}$", retry)]
    sku: String,
    #[invariant(range = 1..=1000, retry)]
    quantity: u32,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, url, model] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: async_openai BASE_URL MODEL".into());
    };
    let client = Client::with_config(OpenAIConfig::new().with_api_base(url).with_api_key("none"));

    // For OpenAI itself, the target is `Api::Chat`.
    let prompt = Prompt::from("Order 3 of AB-1234.")
        .temperature(0.0)
        .max_tokens(100);
    let mut session = Session::new(Order::checker(), Dialect::LlamaCpp, model, prompt)?;
    loop {
        let response = client
            .chat()
            .create(serde_json::from_value(session.request())?)
            .await?;
        // The whole response, so that a refusal or a cut is seen.
        match session.receive(&Completion::read(serde_json::to_vec(&response)?)) {
            Step::Retry => {}
            Step::Accepted(outcome) => {
                println!(
                    "accepted: {} x {}",
                    outcome.value().quantity,
                    outcome.value().sku
                );
                return Ok(());
            }
            Step::Failed(failure) => return Err(failure.into()),
        }
    }
}
