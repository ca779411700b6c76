//! Writes a bound of `range` or `length`, as a value to compare with or as text to show.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Expr;

use super::source::source;
use crate::mention::mention;
use crate::parse::{Bound, End};

/// Returns the words for an end, as in "must be at least 1".
pub(super) fn words(end: End) -> &'static str {
    match end {
        End::AtLeast => "at least",
        End::AtMost => "at most",
        End::LessThan => "less than",
    }
}

/// Writes a bound of `range`, in the wrapper that tells `Compare` how it was written.
pub(super) fn typed(bound: &Bound) -> TokenStream {
    match bound {
        Bound::Integer(value) => quote!(__p::Integer(#value)),
        Bound::Fraction(digits) => {
            // A literal such as `1e999` parses to infinity, which cannot be written as a token.
            let value = digits.parse::<f64>().unwrap_or_default();
            let value = value.clamp(f64::MIN, f64::MAX);
            quote!(__p::Fraction(#value, #digits))
        }
        Bound::Written(text) => quote!(__p::Written(#text)),
        Bound::Expression(expr) => quote!(__p::Same(#expr)),
    }
}

/// Writes a bound of `length` as a `usize`.
pub(super) fn count(bound: &Bound) -> TokenStream {
    match bound {
        Bound::Integer(value) => usize::try_from(*value)
            .unwrap_or(usize::MAX)
            .to_token_stream(),
        Bound::Expression(expr) => quote!({ let __count: usize = #expr; __count }),
        // Validation has refused these.
        Bound::Fraction(_) | Bound::Written(_) => TokenStream::new(),
    }
}

/// Writes a bound as something that has `Display`. A bound that varies is shown as its source code,
/// since its value may be private.
pub(super) fn shown(bound: &Bound) -> TokenStream {
    match bound {
        Bound::Integer(value) => value.to_string().to_token_stream(),
        Bound::Fraction(text) | Bound::Written(text) => text.to_token_stream(),
        Bound::Expression(expr) if varies(expr) => format!("`{}`", source(expr)).to_token_stream(),
        Bound::Expression(expr) => expr.to_token_stream(),
    }
}

/// Returns whether a bound is known only while a value is being checked.
pub(super) fn varies(bound: &Expr) -> bool {
    ["ctx", "self", "value"]
        .iter()
        .any(|word| mention(bound, word).is_some())
}
