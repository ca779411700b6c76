//! Counts of rows, with their confidence intervals.

/// The point of the normal distribution that leaves 2.5% above it.
const Z: f64 = 1.959_963_984_540_054;

/// How the rows of a [`Score`](crate::Score) ended, as wholes or in one field. Each row is in one
/// of the three shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// The rows that were accepted, and agree with their label.
    pub right: Share,
    /// The rows that were accepted, and differ from their label.
    pub accepted_wrong: Share,
    /// The rows that gave no value.
    pub rejected: Share,
}

/// A count out of a total.
///
/// ```
/// use contract_core::Score;
///
/// let mut score = Score::new();
/// for answer in [7, 7, 7, 8] {
///     score.add_stored(Some(&answer), None, &7)?;
/// }
/// let right = score.whole().right;
/// assert_eq!((right.count(), right.total(), right.rate()), (3, 4, 0.75));
///
/// // Four rows say little.
/// let (low, high) = right.interval();
/// assert_eq!(format!("{low:.2} to {high:.2}"), "0.30 to 0.95");
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    count: usize,
    total: usize,
}

impl Share {
    pub(super) fn new(count: usize, total: usize) -> Self {
        Self { count, total }
    }

    /// How many rows are in the share.
    pub fn count(self) -> usize {
        self.count
    }

    /// How many rows it is a share of.
    pub fn total(self) -> usize {
        self.total
    }

    /// The count divided by the total, or 0 if there are no rows.
    pub fn rate(self) -> f64 {
        self.count as f64 / self.total.max(1) as f64
    }

    /// The low and the high end of the rate's 95% Wilson interval. With no rows, they are 0 and 1.
    pub fn interval(self) -> (f64, f64) {
        let rest = Self::new(self.total - self.count, self.total);
        (self.low_end(), 1.0 - rest.low_end())
    }

    fn low_end(self) -> f64 {
        // The formula gives 0 here too, but only up to rounding.
        if self.count == 0 {
            return 0.0;
        }
        let count = self.count as f64;
        let spread = Z * (count * (1.0 - self.rate()) + Z * Z / 4.0).sqrt();
        (count + Z * Z / 2.0 - spread) / (self.total as f64 + Z * Z)
    }
}
