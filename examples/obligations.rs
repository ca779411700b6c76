//! Reads every obligation out of a contract of any length, with the words that state it.
//!
//! `cargo run --example obligations -- CONTRACT.txt BASE_URL MODEL` asks a server with OpenAI's API.

use chrono::NaiveDate;
use contract_client::{Client, Provider};
use contract_core::{LlmContract, Prompt};
use rust_decimal::Decimal;

#[derive(serde::Serialize, serde::Deserialize, LlmContract)]
#[contract(context = str)]
struct Obligation {
    /// The sentence that states the obligation.
    #[invariant(quote_of = ctx, retry)]
    evidence: String,
    /// Who must pay or act.
    #[invariant(quote_of = self.evidence, retry)]
    party: String,
    #[invariant(quote_of = self.evidence, retry)]
    amount: Option<Decimal>,
    #[invariant(quote_of = self.evidence, retry)]
    due: Option<NaiveDate>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args = <[String; 4]>::try_from(Vec::from_iter(std::env::args()));
    let [_, path, url, model] = args.map_err(|_| "give a file, a base URL and a model")?;
    let text = std::fs::read_to_string(path)?;
    let client = Client::builder(Provider::Compatible, model).base_url(url);
    let client = client.build()?.into_blocking()?;
    let prompt = Prompt::from("List the obligations.").over(&text);
    let obligations = client.ask_with::<Vec<Obligation>, str>(prompt, &text)?;
    Ok(serde_json::to_writer(std::io::stdout(), &obligations)?)
}
