//! Measuring a contract and a model.
//!
//! [`cases`] tests a contract against a file of saved replies, and [`score`] compares a model's
//! answers with labels. Both ask `differ` where two values differ, and `places` tells it where a
//! decimal stands.

pub(crate) mod cases;
mod differ;
mod places;
pub(crate) mod score;
