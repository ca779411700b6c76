use contract_core::LlmContract;
use serde::Deserialize;

#[derive(Deserialize, LlmContract)]
#[contract(contxt = u8)]
struct Options {
    #[invariant(rang = 1..=2)]
    a: u8,
    #[invariant(message = "no rule")]
    b: u8,
    #[invariant(range(min = 1))]
    c: u8,
    #[invariant(range = 1.., retyr)]
    d: u8,
}

// The mistakes above are the only errors: the type is still a contract.
fn main() {
    let _ = Options::check("");
}
