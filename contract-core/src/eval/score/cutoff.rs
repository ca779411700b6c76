//! What a minimum probability would keep.

use super::Share;

/// An accepted row that has a probability.
#[derive(Clone, Copy, Debug)]
pub(super) struct RankedRow {
    pub(super) probability: f64,
    pub(super) is_right: bool,
}

/// One minimum probability, and the rows of a [`Score`](crate::Score) that reach it.
///
/// ```
/// use contract_core::Score;
///
/// let mut score = Score::new();
/// for (topic, probability) in [("card", 0.9), ("card", 0.8), ("loan", 0.4), ("card", 0.3)] {
///     score.add_stored(Some(topic), Some(probability), "card")?;
/// }
///
/// // This is the lowest minimum that keeps only right rows.
/// let cutoff = score.cutoffs().into_iter().rfind(|cutoff| cutoff.right.rate() == 1.0).unwrap();
/// assert_eq!((cutoff.min_probability, cutoff.kept.rate()), (0.8, 0.5));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cutoff {
    /// The lowest probability among the rows that are kept.
    pub min_probability: f64,
    /// The rows that are kept, out of all rows.
    pub kept: Share,
    /// The rows that are right, out of those that are kept.
    pub right: Share,
}

/// Gives a cutoff for each probability, the highest first. No minimum can part rows whose
/// probabilities are equal, so they are kept together.
pub(super) fn all(mut ranked: Vec<RankedRow>, rows: usize) -> Vec<Cutoff> {
    ranked.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let mut cutoffs = Vec::new();
    let mut kept = 0;
    let mut right = 0;
    for tied in ranked.chunk_by(|a, b| a.probability == b.probability) {
        kept += tied.len();
        right += tied.iter().filter(|row| row.is_right).count();
        cutoffs.push(Cutoff {
            min_probability: tied[0].probability,
            kept: Share::new(kept, rows),
            right: Share::new(right, kept),
        });
    }
    cutoffs
}
