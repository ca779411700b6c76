//! Enters a type in the program's list of derived types, where code with no bound on it can find its invariants.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Type;
use syn::ext::IdentExt;

use crate::expand::SCALARS;
use crate::model::{Body, Model};

/// Nothing for a type that is sure to have no invariant inside it, nor for a tool's arguments, which no field holds.
pub(crate) fn entry(model: &Model<'_>) -> Option<TokenStream> {
    if model.attrs.tool || !may_have_rules(model) {
        return None;
    }
    let ident = &model.input.ident;
    let name = ident.unraw().to_string();
    let access = if model.input.generics.params.is_empty() {
        let naming = quote!(__p::Of::<#ident>::new(__p::Known::Whole).naming());
        quote!(::core::option::Option::Some(|| __p::Access::to::<#ident>(#naming)))
    } else {
        quote!(::core::option::Option::None)
    };
    Some(quote!(
        __p::inventory::submit! { __p::Derived::new(::core::module_path!(), #name, #access) }
    ))
}

fn may_have_rules(model: &Model<'_>) -> bool {
    if let Body::Enum(variants) = &model.body
        && variants
            .iter()
            .any(|variant| !variant.attrs.invariants.is_empty())
    {
        return true;
    }
    !model.attrs.invariants.is_empty()
        || model.source().is_some_and(may_hold_contract)
        || model.all_fields().iter().any(|field| {
            !field.attrs.invariants.is_empty()
                || may_hold_contract(field.ty)
                || field.attrs.shape.as_ref().is_some_and(may_hold_contract)
        })
}

/// Whether `ty` names anything but standard scalars, options and lists.
pub(crate) fn may_hold_contract(ty: &Type) -> bool {
    let text = ty.to_token_stream().to_string();
    let mut words = text.split(['<', '>', ' ']).filter(|word| !word.is_empty());
    words.any(|word| !SCALARS.contains(&word) && word != "Option" && word != "Vec")
}
