//! Writes what an `origin` allows.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::tokens::at;
use crate::parse::{Invariant, Origin};

/// Writes the expression for the rule's `Sources`.
pub(super) fn sources(origin: &Origin, invariant: &Invariant) -> TokenStream {
    let Origin { user, results } = origin;
    let tools = results.iter().map(|field| &field.tool);
    let paths = results.iter().map(|field| &field.path);
    let approval = invariant.approval.is_some();
    quote!((__p::Sources { user: #user, results: &[#((#tools, #paths)),*], approval: #approval }))
}

/// Has the compiler try each path with the parser that will read it.
pub(super) fn verify_paths(origin: &Origin) -> TokenStream {
    let paths = origin.results.iter().map(|field| &field.path);
    let checks = paths.map(|path| {
        quote_spanned!(at(path)=> const _: () = ::core::assert!(__p::is_path(#path), "{}", __p::PATH_USAGE);)
    });
    checks.collect()
}
