//! Writes the route to the invariants inside a field whose type need not be a contract.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Type;

use crate::mention::mention;
use crate::parse::{Field, Model};

/// The most containers that a route opens, one inside the other.
const MAX_CONTAINERS: usize = 8;

/// Writes an expression that implements `Route<ty>`. It is a chain of calls to `route`, at each of
/// which the compiler decides whether the type is a contract, a container or neither.
pub(super) fn route(model: &Model<'_>, ty: &Type) -> TokenStream {
    let mut params = model.input.generics.type_params();
    let is_generic = params.any(|param| mention(ty, &param.ident.to_string()).is_some());
    let known = if is_generic {
        quote!(InPart)
    } else {
        quote!(Whole)
    };

    // Each container is written with a bracket. One more step is for the innermost type, and one is
    // for a container behind an alias.
    let brackets = ty.to_token_stream().to_string().matches(['<', '[']).count();
    let mut route = quote!(__of.end());
    for _ in 0..brackets.min(MAX_CONTAINERS) + 2 {
        route = quote!((&__of).route(|__of| #route));
    }
    quote!({ let __of = __p::Of::<#ty>::new(__p::Known::#known); #route })
}

/// Writes where the route into `ty` leads.
pub(super) fn destination(model: &Model<'_>, ty: &Type) -> TokenStream {
    let route = route(model, ty);
    quote!(__p::Route::<#ty>::destination(&#route))
}

/// Writes what reads a `ty` for a survey, if it has `Deserialize`.
pub(super) fn own_reader(ty: &Type) -> TokenStream {
    quote!(__p::Of::<#ty>::new(__p::Known::Whole).reader())
}

/// Describes a value of the type `ty` that `reader` reads, as a `Place`.
pub(super) fn place(model: &Model<'_>, ty: &Type, reader: &TokenStream) -> TokenStream {
    let walked = destination(model, ty);
    quote!(__p::Place::field::<#ty>(#reader, #walked))
}

/// Describes a field as serde reads it.
pub(super) fn place_of(model: &Model<'_>, field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    let reader = match &field.deserialize_with {
        Some(function) => {
            quote!(::core::option::Option::Some(|__json| #function(__json).map(|_: #ty| ())))
        }
        None => own_reader(ty),
    };
    place(model, ty, &reader)
}
