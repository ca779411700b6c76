//! Collects every misuse, so that one build shows them all.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Error, Ident};

#[derive(Default)]
pub(crate) struct Errors(Vec<Error>);

impl Errors {
    pub(crate) fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.0.push(Error::new_spanned(tokens, message));
    }

    pub(crate) fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    /// The errors as code, if there are any.
    pub(crate) fn into_tokens(self) -> Option<TokenStream> {
        (!self.0.is_empty()).then(|| self.0.iter().map(Error::to_compile_error).collect())
    }
}

/// The option that `name` is most likely a slip for.
pub(crate) fn nearest<'a>(name: &str, options: &[&'a str]) -> Option<&'a str> {
    let scored = options
        .iter()
        .map(|option| (strsim::osa_distance(&name.to_lowercase(), option), *option));
    scored
        .min()
        .filter(|(distance, _)| *distance <= 1 + name.len() / 6)
        .map(|(_, option)| option)
}

pub(crate) fn unknown(what: &str, name: &Ident, options: &[&str]) -> Error {
    let word = name.to_string();
    let known_as = match &*word {
        "min" | "max" | "minimum" | "maximum" => Some("range"),
        "len" | "min_length" | "max_length" | "min_items" | "max_items" => Some("length"),
        "regex" => Some("pattern"),
        "custom" => Some("with"),
        "msg" => Some("message"),
        _ => None,
    };
    let hint = match known_as
        .filter(|option| options.contains(option))
        .or_else(|| nearest(&word, options))
    {
        Some(option) => format!("did you mean `{option}`?"),
        None => format!("expected one of `{}`", options.join("`, `")),
    };
    Error::new(name.span(), format!("unknown {what} `{word}`; {hint}"))
}
