//! The name of one call of a conversation.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Names one call of a conversation, with its tool and its arguments. No other call has it, in this
/// chat or in another, and it stays the same across parking. So store it with an approval, and give
/// it to your tool as an idempotency key.
///
/// It serializes, and it parses from its `Display`, which is safe in a URL.
///
/// ```
/// let id: contract_core::CallId = "2.0-00c0ffee00c0ffee00c0ffee".parse()?;
/// assert_eq!(id.to_string(), "2.0-00c0ffee00c0ffee00c0ffee");
/// # Ok::<(), std::num::ParseIntError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallId {
    turn: usize,
    call: usize,
    /// A call that was parked in format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    seal: Option<Seal>,
}

/// 96 bits of a hash of the chat, the tool and the arguments. It is stored as hexadecimal text, which
/// no JSON reader rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Seal(u128);

impl CallId {
    pub(crate) fn unsealed(turn: usize, call: usize) -> Self {
        let seal = None;
        Self { turn, call, seal }
    }

    /// Binds the id to `content`, within the chat that has this `seed`.
    pub(crate) fn sealed(self, seed: &str, content: &str) -> Self {
        let hash = hmac_sha256::HMAC::mac(format!("{self} {content}"), seed);
        let bits = (hash[..12].iter()).fold(0, |bits, byte| bits << 8 | u128::from(*byte));
        let seal = Some(Seal(bits));
        Self { seal, ..self }
    }
}

impl fmt::Display for CallId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.turn, self.call)?;
        self.seal.map_or(Ok(()), |seal| write!(f, "-{seal}"))
    }
}

impl FromStr for CallId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        let (place, seal) = match text.split_once('-') {
            Some((place, seal)) => (place, Some(Seal::parse(seal)?)),
            None => (text, None),
        };
        let (turn, call) = place.split_once('.').unwrap_or((place, ""));
        let (turn, call) = (turn.parse()?, call.parse()?);
        Ok(Self { turn, call, seal })
    }
}

impl Seal {
    fn parse(hex: &str) -> Result<Self, ParseIntError> {
        u128::from_str_radix(hex, 16).map(Self)
    }
}

impl fmt::Display for Seal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:024x}", self.0)
    }
}

impl Serialize for Seal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Seal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
