//! The types and replies that are timed. Each type has the same rules in `LlmContract` and in rstructor.

use std::collections::BTreeMap;

use contract_core::LlmContract;
use rstructor::{Instructor, RStructorError};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Serialize, Deserialize, LlmContract, Instructor)]
pub enum Currency {
    Usd,
    Eur,
    Gbp,
}

#[derive(Serialize, Deserialize, LlmContract, Instructor)]
#[llm(validate = "line_rules")]
#[contract(partial)]
pub struct Line {
    #[invariant(length = 1..=20)]
    sku: String,
    #[invariant(range = 1..=1000)]
    quantity: u32,
    price: f64,
}

fn line_rules(line: &Line) -> rstructor::Result<()> {
    let fits = (1..=20).contains(&line.sku.chars().count()) && (1..=1000).contains(&line.quantity);
    fits.then_some(())
        .ok_or_else(|| RStructorError::ValidationError("out of range".into()))
}

#[derive(Serialize, Deserialize, LlmContract, Instructor)]
#[contract(partial)]
pub struct Address {
    street: String,
    city: String,
    postcode: Option<String>,
}

#[derive(Serialize, Deserialize, LlmContract, Instructor)]
#[contract(partial)]
pub struct Order {
    id: u64,
    customer: String,
    currency: Currency,
    gift: bool,
    address: Address,
    lines: Vec<Line>,
    tags: Vec<String>,
    note: Option<String>,
}

#[derive(Serialize, Deserialize, LlmContract, Instructor)]
#[contract(partial)]
pub struct Region {
    name: String,
    pub orders: Vec<Order>,
}

#[derive(Serialize, Deserialize, LlmContract, Instructor)]
pub struct Report {
    title: String,
    regions: Vec<Region>,
}

#[derive(Deserialize, LlmContract)]
pub struct Stock {
    pub by_sku: BTreeMap<String, Line>,
}

#[derive(Deserialize, LlmContract)]
#[serde(tag = "kind")]
pub enum Event {
    Add { line: Line },
    Move { to: Address },
    Close,
}

#[derive(Deserialize, LlmContract)]
pub struct Events {
    pub events: Vec<Event>,
}

#[derive(Deserialize, LlmContract)]
pub struct Row {
    pub id: u64,
    #[serde(flatten)]
    pub line: Line,
}

#[derive(Deserialize, LlmContract)]
pub struct Rows {
    pub rows: Vec<Row>,
}

fn line(n: usize) -> Value {
    json!({ "sku": format!("AB-{:04}", n % 10_000), "quantity": n % 9 + 1, "price": (n % 5000 + 199) as f64 / 100.0 })
}

fn address(n: usize) -> Value {
    json!({ "street": format!("{} Harbour Street", n % 200 + 1), "city": "Lisbon", "postcode": "1100-148" })
}

pub fn order(n: usize) -> Value {
    json!({
        "id": 100_000 + n, "customer": "Example Trading Ltd", "currency": "Eur", "gift": n % 2 == 1,
        "address": address(n), "lines": [line(n), line(n + 1)], "tags": ["priority", "fragile"],
        "note": "Leave it with the front desk, please.",
    })
}

pub fn region(orders: usize) -> Value {
    json!({ "name": "South", "orders": (0..orders).map(order).collect::<Value>() })
}

pub fn report() -> Value {
    json!({ "title": "Orders of the week", "regions": [region(10), region(10), region(9)] })
}

pub fn stock(size: usize) -> Value {
    json!({ "by_sku": (0..size).map(|n| (format!("sku-{n}"), line(n))).collect::<Value>() })
}

pub fn events(size: usize) -> Value {
    let event = |n| match n % 3 {
        0 => json!({ "kind": "Add", "line": line(n) }),
        1 => json!({ "kind": "Move", "to": address(n) }),
        _ => json!({ "kind": "Close" }),
    };
    json!({ "events": (0..size).map(event).collect::<Value>() })
}

pub fn rows(size: usize) -> Value {
    let row = |n| {
        let mut row = line(n);
        row["id"] = json!(n);
        row
    };
    json!({ "rows": (0..size).map(row).collect::<Value>() })
}

/// A reply with a string for a number near its start, and a misnamed key near its end.
pub fn with_two_faults(reply: &str) -> String {
    let (head, tail) = reply.rsplit_once("\"price\":").unwrap();
    format!("{head}\"cost\":{tail}").replacen("\"quantity\":1", "\"quantity\":\"1\"", 1)
}
