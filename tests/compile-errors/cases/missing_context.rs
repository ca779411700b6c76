use contract_core::LlmContract;
use serde::Deserialize;

#[derive(Deserialize, LlmContract)]
#[contract(context = u8)]
struct Item(#[invariant(value < ctx)] u8);

#[derive(Deserialize, LlmContract)]
struct Basket {
    items: Vec<Item>,
}

fn main() {
    let _ = Item::check("");
    let _ = Basket::check("");
}
