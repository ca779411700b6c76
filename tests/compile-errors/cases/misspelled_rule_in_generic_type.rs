use contract_core::LlmContract;
use serde::Deserialize;

#[derive(Deserialize, LlmContract)]
struct Page<T> {
    #[invariant(lenght = 1..)]
    items: Vec<T>,
}

// The mistake above is the only error: the type is still a contract.
fn main() {
    let _ = Page::<u8>::check("");
}
