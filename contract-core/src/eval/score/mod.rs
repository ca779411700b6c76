//! Compares a model's answers with labels.
//!
//! `fields` says which fields of a value are right, `share` puts an interval on a count, `cutoff`
//! ranks the rows by their probability, and `table` writes it all for a person.

mod cutoff;
mod fields;
mod share;
mod table;

use std::collections::BTreeMap;

use serde::Serialize;
use serde::ser::Error as _;

use crate::check::registry;
use crate::eval::places::Place;
use crate::json::{Doc, Item};
use crate::llm_contract::LlmContract;
use crate::reply::Usage;
use crate::verdict::Accepted;
pub use cutoff::Cutoff;
use cutoff::RankedRow;
use fields::Comparison;
pub use share::{Share, Tally};

/// How often a model's answers are right, accepted and wrong, or rejected.
///
/// [`add`](Self::add) each answer with its label, then read the figures, or print them as a table
/// with `Display`.
///
/// A value is right if it serializes to the same JSON as its label. Numbers and decimals compare by
/// value, the order of keys does not count, and a member that is absent equals one that is `null`.
/// Strings must be the same to the letter, and lists must have the same order.
///
/// ```
/// use contract_core::{LlmContract, Score};
///
/// #[derive(serde::Serialize, serde::Deserialize, LlmContract)]
/// struct Booking {
///     city: Option<String>,
///     guests: u8,
/// }
///
/// let label = Booking { city: None, guests: 9 };
/// let mut score = Score::new();
/// for reply in [r#"{"city": null, "guests": 9}"#, r#"{"city": "Rome", "guests": 9}"#, "Sorry."] {
///     score.add(Booking::check(reply).ok().as_ref(), &label)?;
/// }
///
/// assert_eq!(score.whole().right.count(), 1);
/// assert_eq!(score.whole().accepted_wrong.count(), 1);
/// let right: Vec<_> = score.fields().map(|(path, tally)| (path, tally.right.count())).collect();
/// assert_eq!(right, [("$.city", 1), ("$.guests", 2)]);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Score {
    accepted: usize,
    rejected: usize,
    /// How many of the accepted rows are wrong.
    wrong: usize,
    /// For the path of each field, how many of the accepted rows are wrong there.
    wrong_by_field: BTreeMap<String, usize>,
    ranked: Vec<RankedRow>,
    usage: Usage,
}

impl Score {
    /// Makes a score of no rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts one row. `answer` is `None` if the row was rejected.
    ///
    /// # Errors
    /// Fails, and counts nothing, if the answer or the label cannot be written as JSON.
    pub fn add<T: LlmContract + Serialize>(
        &mut self,
        answer: Option<&Accepted<T>>,
        label: &T,
    ) -> Result<(), serde_json::Error> {
        let probability = answer.and_then(|answer| answer.probability("$"));
        let place = Place::root(registry::compiled::<T>().shape());
        self.count(answer.map(Accepted::as_ref), probability, label, &place)
    }

    /// Counts one row whose value and probability were stored. `value` is `None` if the row was
    /// rejected. The two compare as plain JSON, in which a decimal is a string like any other.
    ///
    /// # Errors
    /// Fails, and counts nothing, if the value or the label cannot be written as JSON, or if the
    /// probability is not from 0 to 1.
    pub fn add_stored<T: Serialize + ?Sized>(
        &mut self,
        value: Option<&T>,
        probability: Option<f64>,
        label: &T,
    ) -> Result<(), serde_json::Error> {
        if probability.is_some_and(|probability| !(0.0..=1.0).contains(&probability)) {
            return Err(serde_json::Error::custom(
                "the probability is not from 0 to 1",
            ));
        }
        self.count(value, probability, label, &Place::default())
    }

    fn count<T: Serialize + ?Sized>(
        &mut self,
        value: Option<&T>,
        probability: Option<f64>,
        label: &T,
        place: &Place<'_>,
    ) -> Result<(), serde_json::Error> {
        let label = serde_json::to_string(label)?;
        let label = parse(&label)?;
        match value {
            Some(value) => {
                let value = serde_json::to_string(value)?;
                let comparison = Comparison::of(parse(&value)?.root(), label.root(), place);
                self.count_accepted(comparison, probability);
            }
            None => self.count_rejected(label.root()),
        }
        Ok(())
    }

    /// Adds the tokens of one [attempt](crate::Attempt::usage), or of one row.
    pub fn add_usage(&mut self, usage: Usage) {
        self.usage = self.usage + usage;
    }

    /// How many rows were counted.
    pub fn rows(&self) -> usize {
        self.accepted + self.rejected
    }

    /// The figures for whole rows. A row is right only if all of it is.
    pub fn whole(&self) -> Tally {
        self.tally(self.wrong)
    }

    /// The figures for each field, with its path and in the order of the paths.
    ///
    /// A field is a member of an object in any label or value, at any depth outside a list. Each is
    /// counted over all rows, so it is right in a row where both sides lack it.
    pub fn fields(&self) -> impl Iterator<Item = (&str, Tally)> {
        let fields = self.wrong_by_field.iter();
        fields.map(|(path, &wrong)| (path.as_str(), self.tally(wrong)))
    }

    /// What each minimum probability would keep, from the highest minimum to the lowest. There is
    /// one for each probability that an accepted row has. A row that has none is never kept.
    pub fn cutoffs(&self) -> Vec<Cutoff> {
        cutoff::all(self.ranked.clone(), self.rows())
    }

    /// The sum of the tokens that were [added](Self::add_usage).
    pub fn usage(&self) -> Usage {
        self.usage
    }

    fn count_accepted(&mut self, comparison: Comparison, probability: Option<f64>) {
        let Comparison { is_right, fields } = comparison;
        self.accepted += 1;
        self.wrong += usize::from(!is_right);
        for (path, is_right) in fields {
            *self.wrong_by_field.entry(path).or_default() += usize::from(!is_right);
        }
        if let Some(probability) = probability {
            self.ranked.push(RankedRow {
                probability,
                is_right,
            });
        }
    }

    fn count_rejected(&mut self, label: Item<'_>) {
        self.rejected += 1;
        // The label's fields are listed even if no row is ever accepted.
        let comparison = Comparison::of(Item::ABSENT, label, &Place::default());
        for path in comparison.fields.into_keys() {
            self.wrong_by_field.entry(path).or_default();
        }
    }

    fn tally(&self, wrong: usize) -> Tally {
        let share = |count| Share::new(count, self.rows());
        Tally {
            right: share(self.accepted - wrong),
            accepted_wrong: share(wrong),
            rejected: share(self.rejected),
        }
    }
}

fn parse(json: &str) -> Result<Doc<'_>, serde_json::Error> {
    Doc::trusted(json).ok_or_else(|| serde_json::Error::custom("a value is nested too deeply"))
}
