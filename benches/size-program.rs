//! The small program that `size.sh` builds twice: with the feature `check`, and with serde alone.
#![allow(dead_code)]

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "check", derive(contract_core::LlmContract))]
struct Order {
    id: u64,
    customer: String,
    lines: Vec<Line>,
    note: Option<String>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "check", derive(contract_core::LlmContract))]
struct Line {
    #[cfg_attr(feature = "check", invariant(length = 1..=20))]
    sku: String,
    #[cfg_attr(feature = "check", invariant(range = 1..=1000))]
    quantity: u32,
    price: f64,
}

fn main() {
    let reply = std::env::args().nth(1).unwrap_or_default();
    #[cfg(feature = "check")]
    let order =
        <Order as contract_core::LlmContract>::check(&reply).map(|order| order.into_inner());
    #[cfg(not(feature = "check"))]
    let order = serde_json::from_str::<Order>(&reply);
    match order {
        Ok(order) => println!("{order:?}"),
        Err(error) => println!("{error}"),
    }
}
