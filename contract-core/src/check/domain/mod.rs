//! The `domain` layer: the rules that `#[invariant]` offers.

pub(crate) mod audit;
pub(crate) mod rules;
