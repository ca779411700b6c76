//! The names of the steps of a check.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

use crate::verdict::name::UnknownName;

/// The step of a check that failed. The layers run in this order, and compare in it.
///
/// ```
/// use contract_core::{Layer, LlmContract};
///
/// let layer = Vec::<u8>::check("[1, 2").unwrap_err().layer();
/// assert_eq!(layer, Layer::Truncation);
/// assert!(layer < Layer::Schema);
/// assert_eq!(layer.to_string(), "truncation");
/// assert_eq!("Truncation".parse(), Ok(layer));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layer {
    /// The envelope is an error, is still queued, or ends for a reason not known to mean
    /// "complete".
    Provider,
    /// The model or a filter declined.
    Refusal,
    /// The reply holds nothing, only white space, or only reasoning.
    Empty,
    /// The provider cut or paused the reply, or the JSON runs off the end of the text.
    Truncation,
    /// The text has no JSON, or two different answers.
    Extract,
    /// The answer is not strict JSON, or passes a limit.
    Parse,
    /// The answer has the wrong shape.
    Schema,
    /// An invariant fails.
    Domain,
}

impl Layer {
    /// Every layer, in order.
    pub const ALL: &[Self] = &[
        Self::Provider,
        Self::Refusal,
        Self::Empty,
        Self::Truncation,
        Self::Extract,
        Self::Parse,
        Self::Schema,
        Self::Domain,
    ];

    /// Gives the name in a verdict, such as `schema`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Provider => "provider",
            Self::Refusal => "refusal",
            Self::Empty => "empty",
            Self::Truncation => "truncation",
            Self::Extract => "extract",
            Self::Parse => "parse",
            Self::Schema => "schema",
            Self::Domain => "domain",
        }
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Layer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// Reads the name that [`as_str`](Layer::as_str) gives, in any letter case.
impl FromStr for Layer {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::look_up("layer", name, Self::ALL, Self::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layer_is_read_from_its_name_in_any_case() {
        for &layer in Layer::ALL {
            assert_eq!(layer.as_str().parse(), Ok(layer));
            assert_eq!(layer.as_str().to_uppercase().parse(), Ok(layer));
        }
        let error = "shape".parse::<Layer>().unwrap_err().to_string();
        assert!(error.starts_with("unknown layer \"shape\""), "{error}");
    }
}
