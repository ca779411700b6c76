//! Writes the impl that says which contexts a type can be checked with.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::{DeriveInput, GenericParam, Generics, Type, parse_quote};

use super::types::is_scalar;

/// A type that names a `context` fits only that one. Any other type fits each context that all of
/// its `inner` types fit. `__Levels` counts down, so that the question ends for a recursive type.
pub(super) fn fits(input: &DeriveInput, context: Option<&Type>, inner: &[&Type]) -> TokenStream {
    let mut generics = without_defaults(&input.generics);
    generics.params.push(parse_quote!(__Levels));
    generics
        .params
        .push(parse_quote!(__Context: ?::core::marker::Sized));
    if let Some(context) = context {
        let bound = parse_quote!(__Context: __p::IsContextOf<Self, #context>);
        generics.make_where_clause().predicates.push(bound);
    }
    // A bound that is sure to hold, or is already there, would only slow the compiler down.
    let mut seen = HashSet::new();
    for ty in inner {
        let text = ty.to_token_stream().to_string();
        if !is_scalar(&text) && text != "Self" && seen.insert(text) {
            let bound = parse_quote!(#ty: __p::Fits<__Context, __Levels>);
            generics.make_where_clause().predicates.push(bound);
        }
    }

    let ident = &input.ident;
    let (_, type_generics, _) = input.generics.split_for_impl();
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    // With the marks of a derive, the compiler would advise the user to write this impl by hand.
    quote_spanned! {ident.span()=>
        impl #impl_generics __p::Fits<__Context, __p::Deeper<__Levels>>
            for #ident #type_generics #where_clause {}
    }
}

/// Our own parameters are added last, and none may follow one that has a default.
fn without_defaults(generics: &Generics) -> Generics {
    let mut generics = generics.clone();
    for param in &mut generics.params {
        match param {
            GenericParam::Type(param) => param.default = None,
            GenericParam::Const(param) => param.default = None,
            GenericParam::Lifetime(_) => {}
        }
    }
    generics
}
