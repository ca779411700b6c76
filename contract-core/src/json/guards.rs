//! Keeps a set, a map or a decimal from losing data where no shape describes it, which is behind
//! `as` and `opaque`.
//!
//! serde tells a deserializer nothing of the type that it fills, so these go by the type's name.
//! Nothing else can tell: a `TypeId` needs a `'static` type, which serde's methods do not promise,
//! and it names a set only with all its parameters. The standard library does not promise the text
//! of a name, so a test below fails on a compiler that writes it differently.

use std::any::type_name;
use std::collections::HashSet;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;

use super::{Item, Kind, number};

/// The name of a type without its module and its parameters.
fn bare_name(type_name: &str) -> &str {
    let path = type_name.split('<').next().unwrap_or_default();
    path.rsplit(':').next().unwrap_or_default()
}

/// The values given so far to a collection that would keep only one of two equal values.
#[derive(Default)]
pub(super) struct Seen(HashSet<String>);

impl Seen {
    /// Somewhere to note the items of `Collection`, if that is a set.
    pub(super) fn for_set<Collection>() -> Option<Self> {
        let is_set = matches!(
            bare_name(type_name::<Collection>()),
            "BTreeSet" | "HashSet" | "IndexSet"
        );
        is_set.then(Self::default)
    }

    /// Somewhere to note the keys of `Collection`, if that is a map.
    pub(super) fn for_map<Collection>() -> Option<Self> {
        let is_map = matches!(
            bare_name(type_name::<Collection>()),
            "BTreeMap" | "HashMap" | "IndexMap"
        );
        is_map.then(Self::default)
    }

    /// Notes an item of type `T`, and says whether it is new.
    pub(super) fn admits_item<T>(&mut self, item: Item<'_>) -> bool {
        let spelling = match item.kind() {
            Kind::String => one_spelling(type_name::<T>(), &item.text()),
            _ => None,
        };
        self.0
            .insert(spelling.unwrap_or_else(|| item.fingerprint()))
    }

    /// Notes a key of the named type, and says whether it is new. The `parse` layer has already
    /// rejected keys that are equal as text.
    pub(super) fn admits_key(&mut self, type_name: &str, key: &str) -> bool {
        one_spelling(type_name, key).is_none_or(|spelling| self.0.insert(spelling))
    }
}

/// One text for each value, for the well-known types that read the same value from several.
fn one_spelling(type_name: &str, text: &str) -> Option<String> {
    match bare_name(type_name) {
        "PathBuf" => Some(format!(
            "{:?}",
            Path::new(text).components().collect::<Vec<_>>()
        )),
        "IpAddr" | "Ipv6Addr" => Some(text.parse::<IpAddr>().ok()?.to_string()),
        "SocketAddr" => Some(text.parse::<SocketAddr>().ok()?.to_string()),
        "Uuid" if type_name.starts_with("uuid::") => Some(
            text.trim_start_matches("urn:uuid:")
                .replace(['-', '{', '}'], "")
                .to_ascii_lowercase(),
        ),
        "Decimal" if type_name.starts_with("rust_decimal::") && number::is_number(text) => {
            Some(format!("{};", number::Exact::new(text)))
        }
        _ => None,
    }
}

/// Whether `T` is rust_decimal's `Decimal`, which would take a number by way of an `f64`.
pub(super) fn is_decimal<T>() -> bool {
    type_name::<T>().starts_with("rust_decimal::") && bare_name(type_name::<T>()) == "Decimal"
}

/// The digits of a number, if a `Decimal` holds them without rounding.
pub(super) fn decimal_digits(raw: &str) -> Option<String> {
    // A `Decimal` is an integer of 96 bits with its point at most 28 places from the right.
    const MOST_PLACES: usize = 28;
    let digits = if raw.contains(['e', 'E']) {
        number::Exact::new(raw).plain()?
    } else {
        raw.to_owned()
    };
    let (whole, fraction) = digits
        .trim_start_matches('-')
        .split_once('.')
        .unwrap_or((&digits, ""));
    let fraction = fraction.trim_end_matches('0');
    let mantissa: i128 = [whole, fraction].concat().parse().ok()?;
    if fraction.len() > MOST_PLACES || mantissa.unsigned_abs() >= 1 << 96 {
        return None;
    }
    Some(digits)
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet, HashMap};

    use super::*;

    #[test]
    fn the_compiler_writes_the_names_that_the_guards_go_by() {
        assert!(Seen::for_set::<HashSet<Vec<u8>>>().is_some());
        assert!(Seen::for_set::<BTreeSet<String>>().is_some());
        assert!(Seen::for_set::<Vec<HashSet<u8>>>().is_none());
        assert!(Seen::for_map::<HashMap<String, u8>>().is_some());
        assert!(Seen::for_map::<BTreeMap<u8, u8>>().is_some());
        assert!(one_spelling(type_name::<std::path::PathBuf>(), "a").is_some());
        assert!(one_spelling(type_name::<IpAddr>(), "::1").is_some());
        assert!(one_spelling(type_name::<SocketAddr>(), "[::1]:1").is_some());
    }

    #[test]
    fn a_decimal_takes_only_the_digits_that_it_holds() {
        let table = [
            ("19.90", Some("19.90")),
            ("-1.5e2", Some("-150")),
            (
                "79228162514264337593543950335",
                Some("79228162514264337593543950335"),
            ),
            ("79228162514264337593543950336", None),
            ("1e-28", Some("0.0000000000000000000000000001")),
            ("1e-29", None),
        ];
        for (raw, expected) in table {
            assert_eq!(decimal_digits(raw).as_deref(), expected, "{raw}");
        }
    }
}
