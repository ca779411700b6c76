use contract_core::LlmContract;
use serde::Deserialize;

#[derive(Deserialize, LlmContract)]
struct Invoice {
    #[invariant(range = "1,000.00"..)]
    amount: rust_decimal::Decimal,
    #[invariant(range = "2026-13-45"..)]
    due: chrono::NaiveDate,
}

fn main() {}
