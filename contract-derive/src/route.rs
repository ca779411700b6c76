//! Writes the way to the invariants inside a field whose type need not be a contract.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Type;

use crate::model::Model;
use crate::tokens::mention;

/// The most containers that a route opens, one inside the other.
const MAX_CONTAINERS: usize = 8;

/// An expression that implements `Route<ty>`. Which types are containers is left to the compiler.
pub(crate) fn route(model: &Model<'_>, ty: &Type) -> TokenStream {
    let mut parameters = model.input.generics.type_params();
    let is_generic =
        parameters.any(|parameter| mention(ty, &parameter.ident.to_string()).is_some());
    let known = if is_generic {
        quote!(InPart)
    } else {
        quote!(Whole)
    };

    // Each container has a bracket. The two steps more are for the last type, and for a container behind an alias.
    let brackets = ty.to_token_stream().to_string().matches(['<', '[']).count();
    let mut route = quote!(__of.end());
    for _ in 0..brackets.min(MAX_CONTAINERS) + 2 {
        route = quote!((&__of).route(|__of| #route));
    }
    quote!({ let __of = __p::Of::<#ty>::new(__p::Known::#known); #route })
}
