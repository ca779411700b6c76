//! Prints an order's strict schema, and takes some replies through the layers. Given a file, checks
//! that reply.

use std::process::ExitCode;

use contract_core::{Accepted, Completion, Dialect, LlmContract, Rejection};
use serde::Deserialize;

/// An order taken from a customer's message.
#[derive(Debug, Deserialize, LlmContract)]
#[invariant(self.shipped.is_none_or(|day| day >= self.ordered), at = shipped,
            message = "cannot be before the order date")]
struct Order {
    /// Catalogue code, such as AB-1234.
    #[invariant(pattern = "^[A-Z]{2}-[0-9]{4}$", retry)]
    sku: String,
    #[invariant(range = 1..=1000)]
    quantity: i32,
    currency: Currency,
    ordered: chrono::NaiveDate,
    shipped: Option<chrono::NaiveDate>,
    #[invariant(length = ..=5, each(length = 1..=20))]
    tags: Vec<String>,
}

#[derive(Debug, Deserialize, LlmContract)]
#[serde(rename_all = "UPPERCASE")]
enum Currency {
    Usd,
    Eur,
    Gbp,
}

/// The side effect. It cannot be called with an order that was not checked.
fn ship(order: &Accepted<Order>) {
    println!(
        "  accepted: {} x {} in {:?}, tags {:?}",
        order.quantity, order.sku, order.currency, order.tags
    );
}

fn report(verdict: &Result<Accepted<Order>, Rejection>) {
    match verdict {
        Ok(order) => ship(order),
        Err(rejection) => {
            println!("  rejected at {}", rejection.layer());
            rejection
                .violations()
                .iter()
                .for_each(|violation| println!("    {violation}"));
        }
    }
}

const GOOD: &str = r#"{"sku": "AB-1234", "quantity": 3, "currency": "EUR", "ordered": "2026-03-02", "shipped": null, "tags": ["gift"]}"#;

/// Replies that pass, and replies that fail at one layer after another.
fn sample_replies() -> Vec<(&'static str, Completion)> {
    vec![
        ("A good reply", Completion::from_text(GOOD)),
        (
            "The same, fenced in prose",
            Completion::from_text(format!("Here you are:\n```json\n{GOOD}\n```")),
        ),
        (
            "A refusal",
            Completion::from_text("").with_refusal("I can't help with that."),
        ),
        (
            "Only reasoning",
            Completion::from_text("<think>Three of them, I suppose"),
        ),
        (
            "Whole JSON, but cut by the budget",
            Completion::from_text(GOOD).with_finish_reason("length"),
        ),
        (
            "Two answers",
            Completion::from_text(format!("{GOOD} or {}", GOOD.replace(": 3", ": 30"))),
        ),
        (
            "A trailing comma",
            Completion::from_text(GOOD.replace("]}", "],}")),
        ),
        (
            "A number as text, and an unknown currency",
            Completion::from_text(GOOD.replace(": 3", r#": "3""#).replace("EUR", "BTC")),
        ),
        (
            "Shipped before it was ordered",
            Completion::from_text(GOOD.replace("null", r#""2026-03-01""#)),
        ),
    ]
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    if let Some(path) = std::env::args_os().nth(1) {
        let reply = std::fs::read_to_string(&path)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        let verdict = Order::check(&reply);
        report(&verdict);
        return Ok(ExitCode::from(u8::from(verdict.is_err())));
    }

    println!(
        "The schema for OpenAI's strict mode:\n{:#}\n",
        Order::schema(Dialect::OpenAi)?
    );
    for (what, completion) in &sample_replies() {
        println!("{what}");
        report(&Order::checker().check_completion(completion));
    }
    Ok(ExitCode::SUCCESS)
}
