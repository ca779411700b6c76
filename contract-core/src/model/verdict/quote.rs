//! Where a value stands in its source.

use std::ops::Range;

use serde::Serialize;

/// The place in the source text where a value with `quote_of` was found.
///
/// It shows that the words occur there, and not that they support what the reply claims.
///
/// ```
/// use contract_core::LlmContract;
///
/// #[derive(serde::Deserialize, LlmContract)]
/// #[contract(context = String)]
/// struct Claim {
///     #[invariant(quote_of = ctx)]
///     euros: f64,
/// }
///
/// let letter = String::from("Die Reparatur kostete 1.250,50 €.");
/// let claim = Claim::check_with(r#"{"euros": 1250.5}"#, &letter)?;
/// let quote = &claim.quotes()[0];
/// assert_eq!((quote.path(), &letter[quote.range()]), ("$.euros", "1.250,50"));
///
/// assert!(Claim::check_with(r#"{"euros": 250.5}"#, &letter).is_err());
/// # Ok::<(), contract_core::Rejection>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Quote {
    path: String,
    start: usize,
    end: usize,
}

impl Quote {
    pub(crate) fn new(path: String, range: Range<usize>) -> Self {
        Self {
            path,
            start: range.start,
            end: range.end,
        }
    }

    /// Gives the place of the value in the reply, such as `$.evidence[0]`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Gives the bytes of the source where the value first occurs.
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}
