//! Puts together the impls that `#[derive(LlmContract)]` writes.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Generics, Type, parse_quote};

use super::fits::fits;
use super::twin::{self, Twin};
use super::{registry, scoped, shape, walk};
use crate::errors::Errors;
use crate::mention::mention;
use crate::parse::Model;

pub(crate) fn contract(model: &Model<'_>) -> TokenStream {
    let inner = inner_contracts(model);
    let generics = match &model.attrs.bound {
        Some(predicates) => {
            let mut generics = bounded(&model.input.generics, &[]);
            generics
                .make_where_clause()
                .predicates
                .extend(predicates.iter().cloned());
            generics
        }
        None => bounded(&model.input.generics, &inner),
    };
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let ident = &model.input.ident;
    let name = model
        .attrs
        .name
        .as_ref()
        .map_or(model.name.clone(), syn::LitStr::value);
    let shape = shape::shape(model);
    let walk = walk::walk(model);
    let walk_in_context = walk::walk_in_context(model)
        .map(|method| quote!(impl #impl_generics #ident #type_generics #where_clause { #method }));
    let key = shape::key_method(model);
    let cache = cached_contract(model);
    let fits = fits(model.input, model.attrs.context.as_ref(), &inner);
    let entry = registry::entry(model);
    let walk_part = walk::walk_part(model);
    let Twin {
        declaration,
        impls,
        items,
    } = match model.named_fields() {
        Some(fields) if model.attrs.partial.is_some() => twin::of_struct(model, fields),
        _ => Twin::none(twin::appears_whole()),
    };
    let scope = scoped(
        model.input,
        quote! {
            #impls
            #[automatically_derived]
            impl #impl_generics __p::Shaped for #ident #type_generics #where_clause {
                #items
                #walk_part

                fn __shape(__builder: &mut __p::Builder) -> __p::Node {
                    __builder.named::<Self>(#name, |__builder| #shape)
                }

                #[inline]
                fn __walk(&self, __path: &__p::Path<'_>, __walk: &mut __p::Walk<'_>) {
                    #walk
                }

                #key
                #cache
            }
            #walk_in_context
            #fits
            #entry
        },
    );
    quote!(#declaration #scope)
}

/// Writes the errors beside an empty impl. Without it, each use of the type would add an error.
pub(crate) fn contract_stub(input: &DeriveInput, errors: &Errors) -> TokenStream {
    let generics = bounded(&input.generics, &[]);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let ident = &input.ident;
    let fits = fits(input, None, &[]);
    let items = twin::appears_whole();
    scoped(
        input,
        quote! {
            #errors
            impl #impl_generics __p::Shaped for #ident #type_generics #where_clause {
                #items
                fn __shape(_: &mut __p::Builder) -> __p::Node { __p::Node::null() }
            }
            #fits
        },
    )
}

/// Returns the types that this one's JSON is made of. Each of them must be a contract.
fn inner_contracts<'a>(model: &'a Model<'_>) -> Vec<&'a Type> {
    if let Some(source) = model.read_through() {
        return vec![source];
    }
    let mut types = Vec::new();
    for field in model.fields() {
        if let Some(as_type) = &field.attrs.as_type {
            types.push(as_type);
        } else if field.is_plain() {
            types.push(field.ty);
        }
    }
    types
}

/// Adds the bounds that a generic type needs. Only a parameter that appears in `inner` has to be a
/// contract, so that a skipped or opaque field can hold any type.
fn bounded(generics: &Generics, inner: &[&Type]) -> Generics {
    let mut bounded = generics.clone();
    if generics.params.is_empty() {
        return bounded;
    }
    let predicates = &mut bounded.make_where_clause().predicates;
    predicates.push(parse_quote!(Self: __p::serde::de::DeserializeOwned + 'static));
    for param in generics.type_params().map(|param| &param.ident) {
        let name = param.to_string();
        if inner.iter().any(|ty| mention(ty, &name).is_some()) {
            predicates.push(parse_quote!(#param: __core::LlmContract));
        }
    }
    bounded
}

/// Gives the type a `static` for its contract. All instances of a generic type would share that one
/// `static`, so such a type keeps the trait's default, which looks the contract up by type.
fn cached_contract(model: &Model<'_>) -> Option<TokenStream> {
    if !model.input.generics.params.is_empty() {
        return None;
    }
    Some(quote! {
        #[inline]
        fn __slot() -> ::core::option::Option<&'static __p::Slot> {
            static SLOT: __p::Slot = __p::Slot::new();
            ::core::option::Option::Some(&SLOT)
        }
    })
}
