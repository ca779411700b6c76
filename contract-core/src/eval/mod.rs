//! Measuring a contract and a model.
//!
//! [`cases`] tests a contract against a file of saved replies, and [`score`] compares a model's
//! answers with labels.

pub(crate) mod cases;
pub(crate) mod score;
