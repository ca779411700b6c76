use contract_core::LlmContract;
use serde::Deserialize;

#[derive(Deserialize)]
struct Address;

#[derive(Deserialize, LlmContract)]
struct Customer {
    address: Address,
}

fn main() {}
