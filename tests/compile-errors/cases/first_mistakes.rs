use contract_core::{Checkable, LlmContract};
use serde::Deserialize;

#[derive(Deserialize)]
struct Underived;

fn ask<T: Checkable>() {}

#[derive(Deserialize, LlmContract)]
struct Basket {
    items: Vec<Underived>,
}

struct Stock;
struct Account;

#[derive(Deserialize, LlmContract)]
#[contract(context = Stock)]
struct Line;

#[derive(Deserialize, LlmContract)]
#[contract(context = Account)]
struct Order {
    line: Line,
}

async fn is_known(_: &String) -> bool {
    true
}

#[derive(Deserialize, LlmContract)]
struct Lookup {
    #[invariant(with = is_known)]
    id: String,
}

fn main() {
    ask::<Underived>();
    let _ = Order::check_with("", &Account);
}
