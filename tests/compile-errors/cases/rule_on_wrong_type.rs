use contract_core::LlmContract;
use serde::Deserialize;

#[derive(Deserialize, LlmContract)]
struct Rules {
    #[invariant(length = 1..=2)]
    a: u32,
    #[invariant(range = 1..)]
    b: String,
    #[invariant(pattern = "a")]
    c: Vec<String>,
    #[invariant(each(range = 1..))]
    d: u8,
    #[invariant(value + 1)]
    e: u8,
}

fn main() {}
