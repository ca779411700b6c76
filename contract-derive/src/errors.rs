//! Collects every mistake in the input, so that one build shows them all.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

/// The mistakes found so far. As tokens, each one is a `compile_error!`.
#[derive(Default)]
pub(crate) struct Errors {
    pub(crate) mistakes: Vec<Mistake>,
}

pub(crate) enum Mistake {
    /// A parser gave up, and its error holds the place.
    Syntax(syn::Error),
    /// These tokens were understood, and cannot work.
    Misuse {
        tokens: TokenStream,
        message: String,
    },
}

impl Errors {
    /// Adds an error that underlines `tokens`.
    pub(crate) fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.mistakes.push(Mistake::Misuse {
            tokens: tokens.into_token_stream(),
            message: message.to_string(),
        });
    }

    /// Returns what a parser gave, or adds its error.
    pub(crate) fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.mistakes.push(Mistake::Syntax(error));
                None
            }
        }
    }

    pub(crate) fn into_result(self) -> Result<(), Self> {
        if self.mistakes.is_empty() {
            Ok(())
        } else {
            Err(self)
        }
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, output: &mut TokenStream) {
        for mistake in &self.mistakes {
            let error = match mistake {
                Mistake::Syntax(error) => error.clone(),
                Mistake::Misuse { tokens, message } => syn::Error::new_spanned(tokens, message),
            };
            output.extend(error.into_compile_error());
        }
    }
}
