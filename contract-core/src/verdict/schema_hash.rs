//! The hash of the schema that a rejection names.

use serde::{Serialize, Serializer};

#[derive(Clone)]
pub(crate) enum SchemaHash {
    Known(String),
    /// Gives the hash of a Rust type. The first call writes and hashes the whole schema, which takes
    /// far longer than a check, so it waits until someone asks.
    OnDemand(fn() -> &'static str),
}

impl SchemaHash {
    pub(super) fn as_str(&self) -> &str {
        match self {
            Self::Known(hash) => hash,
            Self::OnDemand(hash) => hash(),
        }
    }
}

impl From<&str> for SchemaHash {
    fn from(hash: &str) -> Self {
        Self::Known(hash.to_owned())
    }
}

impl Serialize for SchemaHash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
