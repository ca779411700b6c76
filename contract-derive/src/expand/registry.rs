//! Enters a type in the program's list of derived types. Code that has no `LlmContract` bound on a
//! type finds its invariants there.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::types::may_hold_contract;
use crate::parse::Model;

/// Writes the entry. A type that is sure to have no invariant inside it needs none, and neither
/// does the struct of a tool's arguments, since no field can hold it.
pub(super) fn entry(model: &Model<'_>) -> Option<TokenStream> {
    if model.attrs.is_tool_arguments || !may_have_rules(model) {
        return None;
    }
    let ident = &model.input.ident;
    let name = ident.unraw().to_string();
    // A generic type has no single instance to list, so only its name is entered, for `lint`.
    let access = if model.input.generics.params.is_empty() {
        let naming = quote!(__p::Of::<#ident>::new(__p::Known::Whole).naming());
        quote!(::core::option::Option::Some(|| __p::Access::to::<#ident>(#naming)))
    } else {
        quote!(::core::option::Option::None)
    };
    Some(quote! {
        __p::inventory::submit! { __p::Derived::new(::core::module_path!(), #name, #access) }
    })
}

fn may_have_rules(model: &Model<'_>) -> bool {
    let attrs = model.all_attrs();
    let has_invariants = attrs.iter().any(|attrs| {
        !attrs.invariants.is_empty() || attrs.garde.is_some() || attrs.hidden.is_some()
    });
    let mut types = Vec::from_iter(model.read_through());
    for field in model.all_fields() {
        types.push(field.ty);
        types.extend(&field.attrs.as_type);
    }
    has_invariants || types.into_iter().any(may_hold_contract)
}
