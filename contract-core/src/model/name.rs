//! Reading an option's value from text.

use std::fmt;

/// A name that is no dialect, API or provider. It lists those that are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName(String);

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UnknownName {}

/// The option that `name` names, in any letter case and with any `-`, `_` or `.`.
pub fn parse_name<T: Copy>(
    what: &str,
    name: &str,
    all: &[T],
    name_of: fn(T) -> &'static str,
) -> Result<T, UnknownName> {
    let letters = |name: &str| name.trim().replace(['-', '_', '.'], "").to_lowercase();
    all.iter()
        .copied()
        .find(|&option| letters(name_of(option)) == letters(name))
        .ok_or_else(|| {
            let names: Vec<_> = all.iter().copied().map(name_of).collect();
            UnknownName(format!(
                "unknown {what} {}; expected one of {}",
                crate::json::visible::quoted(name),
                names.join(", ")
            ))
        })
}
