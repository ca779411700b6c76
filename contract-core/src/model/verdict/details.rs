//! What a check learns about a value that it accepts.

use std::collections::{HashMap, HashSet};

use super::{Quote, Repair, Violation};

/// What a check learns about a value that it accepts.
///
/// Most checks learn nothing, so a `Walk` and an `Accepted` hold an `Option<Box<Details>>`, which
/// is filled on first use.
#[derive(Clone, Default)]
pub(crate) struct Details {
    pub(crate) repairs: Vec<Repair>,
    /// The violations of rules that are marked `warn`.
    pub(crate) warnings: Vec<Violation>,
    pub(crate) quotes: Vec<Quote>,
    /// The probability of each value, by its path.
    pub(crate) probabilities: HashMap<String, f64>,
}

impl Details {
    /// A rule can run twice on one value: on the JSON that it is read from, and on the value.
    #[cold]
    pub(crate) fn drop_repeats(&mut self) {
        let mut warnings = HashSet::new();
        self.warnings
            .retain(|warning| warnings.insert(format!("{warning:?}")));
        let mut quotes = HashSet::new();
        self.quotes.retain(|quote| quotes.insert(quote.clone()));
    }
}
