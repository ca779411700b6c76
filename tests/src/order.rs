//! The order of the README.
#![allow(missing_docs)]

use contract_core::LlmContract;
use serde::{Deserialize, Serialize};

/// An order taken from a customer's message.
#[derive(Debug, PartialEq, Serialize, Deserialize, LlmContract)]
#[invariant(self.shipped.is_none_or(|day| day >= self.ordered), at = shipped,
            message = "cannot be before the order date")]
pub struct Order {
    /// Catalogue code, such as AB-1234.
    #[invariant(pattern = "^[A-Z]{2}-[0-9]{4}$", retry)]
    pub sku: String,
    #[invariant(range = 1..=1000)]
    pub quantity: i32,
    pub currency: Currency,
    pub ordered: chrono::NaiveDate,
    pub shipped: Option<chrono::NaiveDate>,
    #[invariant(length = ..=5, each(length = 1..=20))]
    pub tags: Vec<String>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, LlmContract,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Currency {
    Usd,
    Eur,
    Gbp,
}

pub const GOOD: &str = r#"{"sku": "AB-1234", "quantity": 3, "currency": "EUR", "ordered": "2026-03-02", "shipped": null, "tags": ["gift"]}"#;
