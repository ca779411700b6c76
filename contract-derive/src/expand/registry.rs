//! Enters a type in the program's list of derived types. Code that has no `LlmContract` bound on a
//! type finds its rules there.

use proc_macro2::TokenStream;
use quote::quote;
use syn::GenericParam;
use syn::ext::IdentExt;

use super::tokens::optional;
use super::types::may_hold_contract;
use crate::parse::{Fields, Model, Style};

/// Writes the entry. A type that is sure to have no rule or `verbatim` inside it needs none, and
/// neither does the struct of a tool's arguments, since no field can hold it.
pub(super) fn entry(model: &Model<'_>) -> Option<TokenStream> {
    let rules = own_rules(model);
    let has_verbatim = model.all_fields().any(|field| field.attrs.is_verbatim);
    let is_needed = rules.is_some() || has_verbatim || may_hold_rules(model);
    if model.attrs.is_tool_arguments || !is_needed {
        return None;
    }
    let rules = rules.unwrap_or_else(|| quote!(None));
    let ident = &model.input.ident;
    let name = ident.unraw().to_string();
    let objects = objects(model).into_iter().map(keys);
    // A generic type has no single instance to list.
    let is_concrete = model.input.generics.params.is_empty();
    let access = optional(is_concrete.then(|| {
        let naming = quote!(__p::Of::<#ident>::new(__p::Known::Whole).naming());
        quote!(|| __p::Access::to::<#ident>(#naming))
    }));
    let flattened = model
        .fields()
        .filter(|field| field.is_flattened)
        .map(|field| field.ty);
    let inlined = flattened
        .chain(&model.converted_from)
        .filter(|_| is_concrete);
    let may_have_schema = may_have_schema(model);
    Some(quote! {
        #[allow(dead_code)]
        struct __Here;
        __p::inventory::submit! {
            __p::Derived {
                name: #name,
                neighbour: ::core::any::type_name::<__Here>,
                rules: __p::OwnRules::#rules,
                objects: &[#(#objects),*],
                inlined: &[#(::core::any::type_name::<#inlined>),*],
                may_have_schema: || #may_have_schema,
                access: #access,
            }
        }
    })
}

/// Asks a generic type whether it has `JsonSchema`, if an instance of it can be named.
fn may_have_schema(model: &Model<'_>) -> TokenStream {
    let (ident, generics) = (&model.input.ident, &model.input.generics);
    let is_free = |param: &GenericParam| matches!(param, GenericParam::Type(param) if param.bounds.is_empty());
    if generics.params.is_empty()
        || generics.where_clause.is_some()
        || !generics.params.iter().all(is_free)
    {
        return quote!(true);
    }
    let arguments = generics.params.iter().map(|_| quote!(()));
    quote!(__p::Of::<#ident<#(#arguments),*>>::new(__p::Known::Whole).has_schema())
}

/// Names the variant of `OwnRules` for a type that has rules of its own.
fn own_rules(model: &Model<'_>) -> Option<TokenStream> {
    let all = model.all_attrs();
    let on_json = all.iter().any(|attrs| {
        attrs.hidden.is_some()
            || attrs.format.is_some()
            || attrs.required.is_some()
            || attrs.as_type.as_ref().is_some_and(may_hold_contract)
    });
    let on_value = all
        .iter()
        .any(|attrs| !attrs.invariants.is_empty() || attrs.garde.is_some());
    match (on_json, on_value) {
        (true, _) => Some(quote!(OnJson)),
        (false, true) => Some(quote!(OnValue)),
        (false, false) => None,
    }
}

fn may_hold_rules(model: &Model<'_>) -> bool {
    let mut types = model
        .all_fields()
        .map(|field| field.ty)
        .chain(model.read_through());
    types.any(may_hold_contract)
}

/// Lists the struct, or the variants, whose JSON has a key for each field.
fn objects<'m, 'a>(model: &'m Model<'a>) -> Vec<&'m Fields<'a>> {
    let variants = model.variants().iter().map(|variant| &variant.fields);
    let named =
        variants.filter(|fields| fields.style == Style::Named && model.read_through().is_none());
    named.chain(model.named_fields()).collect()
}

fn keys(fields: &Fields<'_>) -> TokenStream {
    let keyed = fields.read().filter(|field| !field.is_flattened);
    let (hidden, shown): (Vec<_>, Vec<_>) = keyed.partition(|field| field.attrs.hidden.is_some());
    let [hidden, shown] = [hidden, shown].map(|list| list.into_iter().map(|field| &field.name));
    let verbatim = fields
        .read()
        .filter(|field| field.attrs.is_verbatim && !field.is_flattened);
    let verbatim = verbatim.map(|field| &field.name);
    quote!(__p::Keys { shown: &[#(#shown),*], hidden: &[#(#hidden),*], verbatim: &[#(#verbatim),*] })
}
