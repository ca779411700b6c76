//! Suggests the option that a misspelled one was meant to be.

use syn::{Error, Ident};

/// Makes the error for an option that is not among `options`.
pub(super) fn unknown_option(name: &Ident, options: &[&str]) -> Error {
    let word = name.to_string();
    let meant = match our_name_for(&word) {
        Some(option) if options.contains(&option) => Some(option),
        _ => nearest(&word, options),
    };
    let hint = match meant {
        Some(option) => format!("did you mean `{option}`?"),
        None => format!("expected one of `{}`", options.join("`, `")),
    };
    Error::new(name.span(), format!("unknown option `{word}`; {hint}"))
}

/// Returns the option that is closest to `word`, if it is close enough for `word` to be a typo.
pub(super) fn nearest<'a>(word: &str, options: &[&'a str]) -> Option<&'a str> {
    let lowercase = word.to_lowercase();
    let (edits, option) = options
        .iter()
        .map(|option| (strsim::osa_distance(&lowercase, option), *option))
        .min()?;
    let allowed_edits = 1 + word.len() / 6;
    (edits <= allowed_edits).then_some(option)
}

/// Translates the names that JSON Schema and other validation crates use.
pub(super) fn our_name_for(word: &str) -> Option<&'static str> {
    match word {
        "min" | "max" | "minimum" | "maximum" => Some("range"),
        "len" | "min_length" | "max_length" | "min_items" | "max_items" => Some("length"),
        "regex" => Some("pattern"),
        "enum" | "choices" | "oneof" => Some("one_of"),
        "quote" => Some("quote_of"),
        "custom" => Some("with"),
        "msg" => Some("message"),
        _ => None,
    }
}
