use contract_core::LlmContract;
use serde::Deserialize;

#[derive(Deserialize, LlmContract)]
struct Essay(#[invariant(pattern = "^([a-z]{1,1000} ){1,10000}$")] String);

fn main() {}
