//! Reads an option's value from text.

use std::fmt;

use crate::json::visible::quoted;

/// A name that is no dialect, API, provider or layer. Its message lists the names that are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName(String);

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UnknownName {}

impl UnknownName {
    /// Finds the option among `all` that `name` names, in any letter case and with any `-`, `_` or `.`.
    /// It lets a list of your own, such as one of hosts, be parsed as dialects and APIs are.
    ///
    /// ```
    /// use contract_core::UnknownName;
    ///
    /// let host = |name| UnknownName::look_up("host", name, &["llama-cpp"], |host| host);
    /// assert_eq!(host("Llama.CPP"), Ok("llama-cpp"));
    /// assert!(host("llama").unwrap_err().to_string().starts_with("unknown host"));
    /// ```
    ///
    /// # Errors
    /// If there is no such option. The error calls it a `what`.
    pub fn look_up<T: Copy>(
        what: &str,
        name: &str,
        all: &[T],
        name_of: fn(T) -> &'static str,
    ) -> Result<T, Self> {
        let wanted = letters(name);
        for &option in all {
            if letters(name_of(option)) == wanted {
                return Ok(option);
            }
        }
        let names: Vec<_> = all.iter().copied().map(name_of).collect();
        Err(Self(format!(
            "unknown {what} {}; expected one of {}",
            quoted(name),
            names.join(", ")
        )))
    }
}

/// Leaves out what people spell in different ways.
fn letters(name: &str) -> String {
    name.trim().replace(['-', '_', '.'], "").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_as_people_type_it() {
        let table = [
            ("llama-cpp", Some("llama-cpp")),
            (" Llama.CPP\r\n", Some("llama-cpp")),
            ("open_ai", Some("openai")),
            ("llama", None),
            ("", None),
        ];
        for (name, expected) in table {
            let found =
                UnknownName::look_up("dialect", name, &["llama-cpp", "openai"], |name| name);
            assert_eq!(found.ok(), expected, "{name:?}");
        }
    }
}
